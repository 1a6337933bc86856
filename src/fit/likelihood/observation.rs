//! What is known of how a trial ended.

use crate::{
    math::stats::quantile,
    trial::{Dataset, TimeOut, Trial},
};

/// The share of time-outs whose recorded fixations may fall short of the censoring time, as after a blink.
const SHORT_TIME_OUTS: f64 = 0.05;

/// One trial, as a [`Scorer`](super::Scorer) is given it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Observation<'a> {
    /// It ended in a choice.
    Choice(&'a Trial),
    /// It lasted past the deadline.
    TimeOut(&'a TimeOut),
    /// Only its cell of the summary was kept. This is given only to a scorer that has cells.
    Cell {
        /// Each item's rating.
        ratings: &'a [f64],
        /// The cell.
        cell: usize,
    },
}

impl<'a> Observation<'a> {
    /// The one at `position` among the trials of `dataset`, which its time-outs follow.
    pub(crate) fn at(dataset: &'a Dataset, position: usize) -> Self {
        let time_out = || Self::TimeOut(&dataset.time_outs()[position - dataset.trials().len()]);
        dataset.trials().get(position).map_or_else(time_out, Self::Choice)
    }
}

/// The fixation time past which a trial of `dataset` counts as timed out, if the task had a deadline.
///
/// The deadline runs on the clock, but models count only time on the items. So it is brought forward to what
/// the time-outs' own fixations add up to, and the few choices that took longer join them.
pub(crate) fn censoring_ms(dataset: &Dataset) -> Option<f64> {
    let mut totals: Vec<f64> = dataset.time_outs().iter().map(|late| late.0.total_fixation_ms()).collect();
    totals.retain(|&total| total > 0.0);
    totals.sort_by(f64::total_cmp);
    dataset.deadline_ms().map(|deadline_ms| deadline_ms.min(quantile(&totals, SHORT_TIME_OUTS)))
}
