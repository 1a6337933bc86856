//! The design that the original aDDM papers simulate.

use crate::{
    error::{Error, Result},
    trial::{Dataset, Trial},
};

const MAX_COMBINATIONS: usize = 1_000_000;

/// A design for [`simulate_like`](crate::simulate_like) with one trial, without fixations, for every way to
/// give the items ratings that occur in `dataset`. With `max_gap`, no two of a trial's ratings differ by more.
///
/// Refuses more than a million combinations, counted before `max_gap` is applied.
pub fn every_combination(dataset: &Dataset, max_gap: Option<f64>) -> Result<Dataset> {
    let max_gap = max_gap.map_or(Ok(f64::INFINITY), |gap| crate::error::non_negative("max_gap", gap))?;
    let mut levels: Vec<f64> = dataset.trials().iter().flat_map(Trial::ratings).copied().collect();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    let (name, base, items) = (dataset.name(), levels.len(), dataset.items() as u32);
    let count = base.checked_pow(items).filter(|&count| count <= MAX_COMBINATIONS).ok_or_else(|| {
        Error::TooLarge(format!(
            "the {base} different ratings of {name} have over {MAX_COMBINATIONS} combinations for {items} items; \
             round the ratings, or simulate the data set's own trials"
        ))
    })?;
    let combination = |index: usize| (0..items).rev().map(|item| levels[index / base.pow(item) % base]).collect();
    let is_close = |ratings: &Vec<f64>| ratings.iter().all(|a| ratings.iter().all(|b| a - b <= max_gap * (1.0 + 1e-9)));
    let trials = (0..count).map(combination).filter(is_close).zip(1..);
    let trials = trials.map(|(ratings, id)| Ok(Trial { id, ..Trial::new(&ratings, 0, [])? }));
    Dataset::new(name, trials.collect::<Result<_>>()?)
}
