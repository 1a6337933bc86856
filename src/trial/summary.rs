//! The headline figures of a set of trials.

use super::Trial;
use std::borrow::Borrow;

/// How people, or a model, looked and chose in some trials. No figure is ever NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "data", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TrialSummary {
    /// The number of trials.
    pub trials: usize,
    /// The number of fixations in all; `None` for totals or shares.
    pub fixations: Option<usize>,
    /// The time spent on items in a trial, counting 0 for a trial without fixations. For shares it is the response
    /// time.
    pub mean_total_fixation_ms: f64,
    /// The number of fixations in a trial; `None` for totals or shares.
    pub mean_fixations: Option<f64>,
    /// The response time of the trials that have one; `None` if none has.
    pub mean_rt_ms: Option<f64>,
    /// The share of trials with one best-rated item in which it was chosen; `None` if there is no such trial.
    pub p_best_ties_excluded: Option<f64>,
    /// The share of trials with fixations in which the item fixated last was chosen; `None` if there is no
    /// such trial.
    pub p_last_fixated_chosen: Option<f64>,
    /// The share of items that were looked at; `None` if there is no trial.
    pub share_of_items_seen: Option<f64>,
    /// The share of fixations that return to an item seen before; `None` if no fixation is known.
    pub share_of_returning_looks: Option<f64>,
}

impl TrialSummary {
    /// The summary of `trials`, whose means are 0 if there are none.
    pub fn of(trials: impl IntoIterator<Item = impl Borrow<Trial>>) -> Self {
        let (mut count, mut fixations, mut total_ms) = (0, Some(0), 0.0);
        let (mut timed, mut rt_ms) = (0, 0.0);
        // Each counts the noes, then the yeses.
        let (mut best, mut last) = ([0usize; 2], [0usize; 2]);
        let (mut seen, mut items, mut is_seen) = (0, 0, Vec::new());
        for trial in trials {
            let trial = trial.borrow();
            count += 1;
            is_seen.clear();
            is_seen.extend((0..trial.ratings.len()).map(|item| trial.summed.is_some() && trial.dwell_ms(item) > 0.0));
            trial.fixations.iter().for_each(|look| is_seen[look.item] = true);
            (seen, items) = (seen + is_seen.iter().filter(|&&yes| yes).count(), items + is_seen.len());
            fixations = fixations.zip(trial.sequence()).map(|(so_far, own)| so_far + own.len());
            timed += usize::from(trial.rt_ms.is_some());
            rt_ms += trial.rt_ms.unwrap_or(0.0);
            total_ms += trial.total_fixation_ms();
            trial.chose_best().into_iter().for_each(|yes| best[usize::from(yes)] += 1);
            trial.chose_last_fixated().into_iter().for_each(|yes| last[usize::from(yes)] += 1);
        }
        let share = |[no, yes]: [usize; 2]| (no + yes > 0).then(|| yes as f64 / (no + yes) as f64);
        Self {
            trials: count,
            fixations,
            mean_total_fixation_ms: total_ms / count.max(1) as f64,
            mean_fixations: fixations.map(|all| all as f64 / count.max(1) as f64),
            mean_rt_ms: (timed > 0).then(|| rt_ms / timed as f64),
            p_best_ties_excluded: share(best),
            p_last_fixated_chosen: share(last),
            share_of_items_seen: share([items - seen, seen]),
            share_of_returning_looks: fixations.and_then(|all| share([seen, all - seen])),
        }
    }
}
