//! Ratings that are codes for a missing value, or for no item.

use crate::{
    data::{
        Doubt, DoubtKind,
        read::{goal::range, warnings::count},
    },
    trial::Trial,
};

pub fn about_ratings(trials: &[Trial]) -> Vec<Doubt> {
    let [lowest, highest] = range(trials.iter());
    let empty = [lowest, highest, 0.0].into_iter().find_map(|rating| Some((rating, empty_slots(trials, rating)?)));
    let missing =
        [lowest, highest].into_iter().filter(|&rating| empty.as_ref().is_none_or(|(known, _)| *known != rating));
    let missing = missing.filter_map(|rating| missing_rating(trials, rating)).next();
    empty.map(|(_, doubt)| doubt).into_iter().chain(missing).collect()
}

/// A doubt if nothing with this `rating` is ever seen or chosen, while other items that lose are seen.
fn empty_slots(trials: &[Trial], rating: f64) -> Option<Doubt> {
    let (mut slots, mut losers, mut seen_losers) = (0, 0, 0);
    for trial in trials.iter().filter(|trial| trial.ratings().contains(&rating)) {
        for (item, (&own, dwell_ms)) in trial.ratings().iter().zip(trial.dwell_times_ms()).enumerate() {
            if own == rating && (dwell_ms > 0.0 || item == trial.choice()) {
                return None;
            }
            let is_loser = own != rating && item != trial.choice();
            slots += usize::from(own == rating);
            losers += usize::from(is_loser);
            seen_losers += usize::from(is_loser && dwell_ms > 0.0);
        }
    }
    is_never_seen_by_design(seen_losers as f64 / losers.max(1) as f64, slots, 1).then(|| {
        let evidence = format!("none of the {slots} items rated {rating} is ever seen or chosen");
        DoubtKind::EmptySlot.raise(evidence, format!("if that marks an empty position, give `absent_codes` {rating}"))
    })
}

/// Whether it is beyond chance that one of so many `tries` went unseen so many `times`, where others are seen at `rate`.
pub(super) fn is_never_seen_by_design(rate: f64, times: usize, tries: usize) -> bool {
    (1.0 - rate.min(0.8)).powf(times as f64) * (tries as f64) < 1e-4
}

/// A doubt if `rating` is a usual code for a missing value, and lies far from the others.
fn missing_rating(trials: &[Trial], rating: f64) -> Option<Doubt> {
    const CODES: [f64; 10] = [77.0, 88.0, 98.0, 99.0, 777.0, 888.0, 998.0, 999.0, 9999.0, 99999.0];
    let is_code = |rating: &f64| CODES.contains(&rating.abs());
    if !is_code(&rating) {
        return None;
    }
    let others = || trials.iter().flat_map(Trial::ratings).copied().filter(|own| !is_code(own));
    let (lowest, highest) = (others().reduce(f64::min)?, others().reduce(f64::max)?);
    // A percentage of 99 may well be the highest by some way.
    let spans = if rating.abs() < 100.0 { 3.0 } else { 0.5 };
    ((lowest - rating).max(rating - highest) > spans * (highest - lowest)).then(|| {
        let affected = count(trials.iter().filter(|trial| trial.ratings().contains(&rating)).count(), "trial");
        let evidence = format!("a rating is {rating} in {affected}, where the others run from {lowest} to {highest}");
        let cure = format!(
            "if that marks a missing rating, leave those out with `keep` 'COLUMN!={rating}', and if an empty position, \
             give `absent_codes` {rating}"
        );
        DoubtKind::MissingRating.raise(evidence, cure)
    })
}
