//! Gaze in the wrong unit, codes or layout.

use super::{
    Finding,
    ratings::is_never_seen_by_design,
    tally::{Tallies, Tally, exceeds_response, times},
};
use crate::{
    data::{
        Doubt, DoubtKind,
        read::{excess::Pairs, times::quantile},
        sheet::excerpt,
    },
    trial::{Dataset, Fixation, Gaze, Trial},
};

/// Fewer trials than this give a warning, and no doubt.
const ENOUGH_TRIALS: usize = 6;

const ONE_ROW_EACH: &str =
    "each fixation must have one row, so select one eye with `keep`, or export fixations in place of samples";

pub fn time_unit(dataset: &Dataset, tallies: &Tallies) -> Option<Finding> {
    let is_off = |tally: &Tally| 2 * tally.short.max(tally.long) > tally.times;
    let part = tallies.find(|tally| is_off(tally) && (tally.trials >= 3 || tally.trials == tallies.all.trials));
    let part = part.or_else(|| tallies.find(is_off))?;
    let median = quantile(dataset.trials().iter().filter(|trial| part.contains(trial)).flat_map(times), 0.5)?;
    let what = match dataset.gaze() {
        Gaze::Sequences => "fixation",
        Gaze::Totals => "trial's gaze",
        Gaze::Shares => "response",
    };
    let cure = match part.tally.short > part.tally.long {
        _ if !part.is_all() => "all times must share the `time_unit`, so convert those or leave them out with `keep`",
        true => "if the times are in seconds, give `time_unit` s",
        false => "if the times are in milliseconds or microseconds, give `time_unit` ms or us",
    };
    let evidence = format!("{}the median {what} lasts {median} ms, which is implausible", part.describe());
    let Tally { trials, times, short, long, .. } = *part.tally;
    let is_clear = trials >= 3 && (tallies.all.trials >= ENOUGH_TRIALS || times >= 5 && short.max(long) == times);
    Some(Finding::new(DoubtKind::TimeUnit, is_clear, evidence, cure))
}

/// Response times in too large a unit. Too small a one makes the gaze outlast them.
pub fn rt_unit(dataset: &Dataset, tallies: &Tallies) -> Option<Finding> {
    let part = tallies.find(|tally| tally.slow >= 3 && 2 * tally.slow > tally.timed)?;
    let median = quantile(dataset.trials().iter().filter(|trial| part.contains(trial)).filter_map(Trial::rt_ms), 0.5)?;
    let evidence = format!("{}the median response takes {median} ms, which is implausible", part.describe());
    Some(Finding::new(
        DoubtKind::TimeUnit,
        true,
        evidence,
        "check `rt_column`, and that all its times are in the `rt_unit`",
    ))
}

/// Totals that add up to 1 s or to 100 ms in every trial are shares or percentages.
pub fn shares_as_times(dataset: &Dataset) -> Option<Finding> {
    let trials = dataset.trials();
    let always = |whole: &f64| trials.iter().all(|trial| (trial.total_fixation_ms() / whole - 1.0).abs() <= 0.02);
    let whole = [100.0, 1000.0, 100_000.0].into_iter().filter(|_| dataset.gaze() == Gaze::Totals).find(always)?;
    let evidence = format!("the dwell times of every trial add up to {whole} ms, as shares or percentages would");
    let cure = "name shares, from 0 to 1, with `share_columns`";
    (trials.len() >= ENOUGH_TRIALS).then(|| Finding::new(DoubtKind::TimeUnit, true, evidence, cure))
}

pub fn beyond_response(dataset: &Dataset, tallies: &Tallies, place: &dyn Fn(usize) -> String) -> Option<Finding> {
    let is_common = |tally: &Tally| tally.excess >= tally.timed.clamp(3, 5) && tally.excess * 3 >= tally.timed;
    let part = tallies.find(is_common).or_else(|| tallies.find(|tally| tally.excess > 0))?;
    let position = dataset.trials().iter().position(|trial| part.contains(trial) && exceeds_response(trial))?;
    let (first, Tally { excess, timed, .. }) = (&dataset.trials()[position], part.tally);
    let evidence = format!(
        "{}gaze outlasts the response in {excess} of {timed} trials, first at {} (subject {}, trial {}), with {:.0} ms \
         against {:.0} ms",
        part.describe(),
        place(position),
        excerpt(first.subject()),
        first.id(),
        first.total_fixation_ms(),
        first.rt_ms()?
    );
    let is_sequence = dataset.gaze() == Gaze::Sequences;
    let cure = if is_sequence { ONE_ROW_EACH } else { "correct the totals, or leave such trials out with `keep`" };
    let cure = format!("{cure}; check `time_unit` and `rt_unit` too");
    Some(Finding::new(DoubtKind::ExcessGaze, is_common(part.tally) || !is_sequence, evidence, cure))
}

/// A doubt if fixations overlap in time, or if rows repeat and no response times show that they add up rightly.
pub fn counted_twice(overlaps: &Pairs, repeats: &Pairs, trials: &[&[Trial]]) -> Option<Doubt> {
    let fits = |trial: &Trial| trial.rt_ms().is_some_and(|rt| trial.total_fixation_ms() <= rt);
    let evidence = match (overlaps.verdict(), repeats.verdict()) {
        (Some((place, share)), _) => {
            format!("{place}: the fixation overlaps the one before it, as {:.0}% do", 100.0 * share)
        }
        (_, Some((place, share))) if !trials.iter().copied().flatten().all(fits) => {
            format!("{place}: the row repeats the item and duration of the one before it, as {:.0}% do", 100.0 * share)
        }
        _ => return None,
    };
    Some(DoubtKind::ExcessGaze.raise(evidence, ONE_ROW_EACH))
}

pub fn unseen_item(dataset: &Dataset) -> Option<Finding> {
    let (mut seen, mut trials) = (vec![0; dataset.items()], 0);
    for trial in dataset.trials().iter().filter(|trial| trial.total_fixation_ms() > 0.0) {
        seen.iter_mut().zip(trial.dwell_times_ms()).for_each(|(count, dwell_ms)| *count += usize::from(dwell_ms > 0.0));
        trials += 1;
        if !seen.contains(&0) {
            return None;
        }
    }
    let unseen = seen.iter().position(|&count| count == 0)?;
    let rate = seen.iter().sum::<usize>() as f64 / (trials * (seen.len() - 1)).max(1) as f64;
    is_never_seen_by_design(rate, trials, seen.len()).then(|| {
        let evidence = format!("item {} is never seen in {trials} trials", unseen + 1);
        let cure = match dataset.gaze() {
            Gaze::Sequences => "check `item_codes` and `off_item_codes`, since the file may count its items from 0",
            _ => "check the codes or columns of the gaze",
        };
        Finding::new(DoubtKind::UnseenItem, true, evidence, cure)
    })
}

/// People return to items, and start on either side.
pub fn totals_as_fixations(dataset: &Dataset) -> Option<Finding> {
    let sequences = || dataset.trials().iter().map(Trial::fixations).filter(|looks| looks.len() > 1);
    let items = |looks: &[Fixation]| looks.iter().map(|look| look.item).collect::<Vec<_>>();
    let first = items(sequences().next()?);
    let has_each_once = first.len() == dataset.items() && (0..first.len()).all(|item| first.contains(&item));
    let has_one_order = sequences().all(|looks| looks.is_sorted_by_key(|look| look.item))
        || sequences().all(|looks| looks.iter().rev().is_sorted_by_key(|look| look.item))
        || has_each_once && sequences().all(|looks| items(looks) == first);
    let trials = has_one_order.then(|| sequences().count()).filter(|&trials| trials >= 8)?;
    let evidence =
        format!("all {trials} trials with several looks take the items in one order, and none returns to an item");
    let cure = "if a row is an item's total, give `totals`, and if the rows were sorted by item, give `order_column`";
    Some(Finding::new(DoubtKind::Totals, true, evidence, cure))
}
