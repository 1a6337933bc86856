//! What the user should know of a reading, though it need not be wrong.

use super::{Exclusion, MOST_LEVELS, gaze::GazeRows};
use crate::{
    data::sheet::{cell::is_failed_formula, excerpt, quoted},
    trial::{Dataset, Trial},
};
use std::collections::{BTreeMap, HashMap};
use unicode_normalization::UnicodeNormalization;

/// `1 trial`, `2 trials`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The warnings that only the rows of `source` can give. `untimed` trials have a response time of 0 or less.
pub fn about_rows(gaze: &GazeRows, untimed: usize, source: &str) -> impl Iterator<Item = String> {
    let gaps = gaze.gaps.as_ref().map(|(place, trials)| {
        format!("{place}: the item's gaze is missing, and counts as none, as in {} in all", count(*trials, "trial"))
    });
    let absent = Some(gaze.looks_at_absent_items).filter(|&looks| looks > 0).map(|looks| {
        format!("{source}: dropped {} at positions that `absent_codes` marks as empty", count(looks, "look"))
    });
    let untimed = (untimed > 0).then(|| {
        let cure = "if that marks a time-out, leave them out, as with `keep` 'rt>0'";
        format!("{source}: the response time is zero or negative in {}; {cure}", count(untimed, "trial"))
    });
    [gaps, absent, untimed].into_iter().flatten()
}

pub fn about(dataset: &Dataset, excluded: &BTreeMap<Exclusion, usize>) -> Vec<String> {
    let unasked = excluded.iter().filter(|(reason, _)| **reason != Exclusion::Filtered);
    let left_out = unasked.map(|(reason, trials)| format!("left out {} for {reason}", count(*trials, "trial")));
    left_out
        .chain([looks, zero_durations, similar_subjects, similar_values].into_iter().filter_map(|check| check(dataset)))
        .collect()
}

/// How often something happened, beside the chance of one item among all.
pub struct Share {
    trials: usize,
    share: f64,
    chance: f64,
}

impl Share {
    pub fn new(times: usize, trials: usize, items: usize) -> Option<Self> {
        (trials > 0 && items > 1).then(|| Self {
            trials,
            share: times as f64 / trials as f64,
            chance: 1.0 / items as f64,
        })
    }

    pub fn standard_errors_above_chance(&self) -> f64 {
        (self.share - self.chance) / (self.chance * (1.0 - self.chance) / self.trials as f64).sqrt()
    }

    pub fn describe(&self, item: &str) -> String {
        let (share, chance) = (100.0 * self.share, 100.0 * self.chance);
        format!("the {item} is chosen in {share:.1}% of {}, where chance is {chance:.1}%", count(self.trials, "trial"))
    }
}

fn looks(dataset: &Dataset) -> Option<String> {
    let outcomes = dataset.trials().iter().filter_map(Trial::chose_last_fixated);
    let (times, trials) = outcomes.fold((0, 0), |(times, trials), yes| (times + usize::from(yes), trials + 1));
    let last = Share::new(times, trials, dataset.items())?;
    (last.standard_errors_above_chance() < -3.0).then(|| {
        let cure = "people mostly choose it, so check that `item_codes` and `choice_codes` list the items in one order";
        format!("{}; {cure}", last.describe("item fixated last"))
    })
}

fn zero_durations(dataset: &Dataset) -> Option<String> {
    let zeros = dataset.trials().iter().flat_map(Trial::fixations).filter(|look| look.duration_ms == 0.0).count();
    let cure = "if zero marks a time-out, leave such rows out with `keep` 'COLUMN!=0'";
    (zeros > 0).then(|| format!("kept {} of zero duration; {cure}", count(zeros, "fixation")))
}

/// A slip in one row's subject splits a trial in two, and nothing else would show it.
fn similar_subjects(dataset: &Dataset) -> Option<String> {
    let names = dataset.trials().chunk_by(|one, next| one.subject() == next.subject()).map(|run| run[0].subject());
    if let Some(name) = names.clone().find(|name| is_failed_formula(name)) {
        return Some(format!("{} counts as one subject; correct the formula that gave it", quoted(name)));
    }
    similar(names).map(|pair| format!("{pair} count as two subjects; if they are one person, spell them alike"))
}

fn similar_values(dataset: &Dataset) -> Option<String> {
    dataset.condition_names().iter().enumerate().find_map(|(at, name)| {
        let mut values: Vec<&str> = Vec::new();
        for value in dataset.trials().iter().map(|trial| &*trial.conditions[at]) {
            if !values.contains(&value) {
                values.push(value);
            }
            if values.len() > MOST_LEVELS {
                return None;
            }
        }
        let pair = similar(values.into_iter())?;
        Some(format!("{pair} count as two values of {}; if they are one, spell them alike", excerpt(name)))
    })
}

/// The first two of `labels` that differ only in case, width or a final stop.
fn similar<'a>(mut labels: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut spellings = HashMap::new();
    labels.find_map(|label| {
        let plain = label.trim_end_matches(|symbol: char| symbol == '.' || symbol.is_control());
        let first = *spellings.entry(plain.nfkc().flat_map(char::to_lowercase).collect::<String>()).or_insert(label);
        (first != label).then(|| format!("{} and {}", quoted(first), quoted(label)))
    })
}
