//! How a data set differs from the published ones, whose scales the default values and ranges assume.

use crate::{
    files::Cell,
    fit::Parameter,
    math::stats::quantile,
    trial::{Dataset, Trial},
};
use std::ops::RangeInclusive;

/// The mean ratings, in their standard deviations, at which a rating of 0 can pass for neutral.
const NEUTRAL: RangeInclusive<f64> = -0.5..=3.0;
/// Trials within this factor of the published lengths need no other ranges.
const USUAL_LENGTH: f64 = 3.0;

/// The mean rating of `dataset`, in standard deviations above 0.
pub(super) fn elevation(dataset: &Dataset) -> f64 {
    dataset.rating_scale().map_or(1.0, |scale| scale.origin() / scale.unit())
}

/// The data set whose ratings lie farthest from 0.
pub(super) fn most_elevated(datasets: &[Dataset]) -> Option<&Dataset> {
    datasets.iter().max_by(|a, b| elevation(a).abs().total_cmp(&elevation(b).abs()))
}

/// `parameter`, whose published value takes a rating of 0 for neutral, without that default where it cannot be.
pub(super) fn assuming_neutral_zero(parameter: Parameter, datasets: &[Dataset], what_depends: &str) -> Parameter {
    let Some(odd) = datasets.iter().find(|dataset| !NEUTRAL.contains(&elevation(dataset))) else { return parameter };
    let (name, elevation) = (odd.name(), Cell::from(elevation(odd)));
    let note = format!(
        "The mean rating of {name} is {elevation} standard deviations from 0, so 0 may not be a neutral rating. \
         {what_depends} on where the scale's zero lies."
    );
    let default = parameter.default.filter(|_| odd.has_pinned_scale());
    parameter.with_default(default).with_note(note)
}

/// The total fixation time that this `share` of the trials of `dataset` stay below.
pub(super) fn length_ms(dataset: &Dataset, share: f64) -> f64 {
    let mut totals: Vec<f64> = dataset.started().map(Trial::total_fixation_ms).collect();
    totals.sort_by(f64::total_cmp);
    quantile(&totals, share)
}

/// How many times as many steps of `step_ms` the trials take as the published ones took of 100 ms; 1 unless that is
/// far from 1.
pub(super) fn slowness(datasets: &[Dataset], step_ms: f64) -> f64 {
    // People took about 15 such steps for two items, and 20 for three.
    let ratio = |dataset: &Dataset| length_ms(dataset, 0.5) / step_ms / (10.0 * (dataset.items() as f64).powf(0.6));
    let logs: Vec<f64> = datasets.iter().map(|dataset| ratio(dataset).ln()).filter(|log| log.is_finite()).collect();
    let slowness = (logs.iter().sum::<f64>() / logs.len().max(1) as f64).exp().clamp(0.1, 1000.0);
    if (1.0 / USUAL_LENGTH..=USUAL_LENGTH).contains(&slowness) { 1.0 } else { slowness }
}

/// A positive parameter whose range and limits are these, times `factor`.
pub(super) fn scaled(name: &str, [low, high]: [f64; 2], [lowest, highest]: [f64; 2], factor: f64) -> Parameter {
    Parameter::new(name, factor * low, factor * high).with_limits(factor * lowest, factor * highest)
}
