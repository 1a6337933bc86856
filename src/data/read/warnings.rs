//! Signs that a file was read in the wrong codes or units.

use crate::{
    data::sheet::excerpt,
    trial::{Dataset, Trial},
};
use std::collections::HashMap;

/// No eye tracker's fixations have a median outside this range, and a factor of 1,000 leaves it.
const PLAUSIBLE_MEDIAN_MS: std::ops::RangeInclusive<f64> = 20.0..=10_000.0;

/// `1 trial`, `2 trials`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn about(dataset: &Dataset) -> impl Iterator<Item = String> {
    [choices, looks, time_unit, zero_durations, missing_ratings, similar_subjects]
        .into_iter()
        .filter_map(|check| check(dataset))
}

/// How often something happened, beside the chance of one item among all.
struct Share {
    trials: usize,
    share: f64,
    chance: f64,
    standard_errors_above_chance: f64,
}

impl Share {
    fn of(dataset: &Dataset, happened: fn(&Trial) -> Option<bool>) -> Option<Self> {
        let outcomes = dataset.trials().iter().filter_map(happened);
        let (trials, times) = outcomes.fold((0, 0), |(trials, times), yes| (trials + 1, times + usize::from(yes)));
        let (share, chance) = (times as f64 / trials as f64, 1.0 / dataset.items() as f64);
        let standard_errors_above_chance = (share - chance) / (chance * (1.0 - chance) / trials as f64).sqrt();
        (trials > 0 && dataset.items() > 1).then_some(Self { trials, share, chance, standard_errors_above_chance })
    }

    fn describe(&self, item: &str) -> String {
        let (share, chance) = (100.0 * self.share, 100.0 * self.chance);
        format!("the {item} is chosen in {share:.1}% of {}, where chance is {chance:.1}%", count(self.trials, "trial"))
    }
}

fn choices(dataset: &Dataset) -> Option<String> {
    let best = Share::of(dataset, Trial::chose_best)?;
    // Unrelated choices land just above chance half of the time. A few trials cannot tell that from skill.
    let margin = if best.trials >= 100 { 2.0 } else { 0.0 };
    (best.standard_errors_above_chance <= margin).then(|| {
        let cure = "check --choice-codes, and that the ratings are values, higher for better items";
        format!("{}; {cure}", best.describe("best-rated item"))
    })
}

fn looks(dataset: &Dataset) -> Option<String> {
    let last = Share::of(dataset, Trial::chose_last_fixated)?;
    (last.standard_errors_above_chance < -3.0).then(|| {
        let cure = "people mostly choose it, so check that --item-codes and --choice-codes list the items in one order";
        format!("{}; {cure}", last.describe("item fixated last"))
    })
}

fn durations(dataset: &Dataset) -> impl Iterator<Item = f64> {
    dataset.trials().iter().flat_map(Trial::fixations).map(|fixation| fixation.duration_ms)
}

fn time_unit(dataset: &Dataset) -> Option<String> {
    let mut durations: Vec<f64> = durations(dataset).collect();
    let middle = durations.len().checked_sub(1)? / 2;
    let median = *durations.select_nth_unstable_by(middle, f64::total_cmp).1;
    (!PLAUSIBLE_MEDIAN_MS.contains(&median)).then(|| {
        let cure = match median < *PLAUSIBLE_MEDIAN_MS.start() {
            true => "if the durations are in seconds, give --time-unit s",
            false => "if the durations are in milliseconds or microseconds, give --time-unit ms or us",
        };
        format!("the median fixation lasts {median} ms, which is implausible; {cure}")
    })
}

fn zero_durations(dataset: &Dataset) -> Option<String> {
    let zeros = durations(dataset).filter(|&duration| duration == 0.0).count();
    let cure = "if zero marks a time-out, leave such rows out with --keep 'COLUMN!=0'";
    (zeros > 0).then(|| format!("kept {} of zero duration; {cure}", count(zeros, "fixation")))
}

fn missing_ratings(dataset: &Dataset) -> Option<String> {
    let trials = dataset.trials().iter().filter(|trial| trial.ratings().contains(&-999.0)).count();
    let cure = "if that marks a missing rating, leave them out with --keep 'COLUMN!=-999'";
    (trials > 0).then(|| format!("a rating is -999 in {}; {cure}", count(trials, "trial")))
}

/// A slip in one row's subject splits a trial in two, and nothing else would show it.
fn similar_subjects(dataset: &Dataset) -> Option<String> {
    let mut spellings = HashMap::new();
    dataset.trials().chunk_by(|one, next| one.subject() == next.subject()).find_map(|trials| {
        let name = trials[0].subject();
        let plain = name.trim_end_matches(|symbol: char| symbol == '.' || symbol.is_control()).to_lowercase();
        let first = *spellings.entry(plain).or_insert(name);
        (first != name).then(|| {
            let [first, name] = [first, name].map(excerpt);
            format!("`{first}` and `{name}` count as two subjects; if they are one person, spell them alike")
        })
    })
}
