//! The aDDM's account of when a person stops and what they choose, in the steps of a model that samples.

use super::Parameters;
use crate::{
    behaviour::sequence::Steps,
    error::{Error, Result, within},
    trial::{TimeOut, Trial},
};

/// The times within the last step at which the two choices' densities are compared.
const NODES: usize = 4;

impl Parameters {
    /// The [`decision`](crate::sequence::SequenceScore::decision) part of the log-likelihood of a trial of two items.
    ///
    /// The person stops after a step if a bound was first reached during it. Lapses at the rate `lapse` act on each
    /// step and on the choice as they do for an [`Agent`](crate::Agent).
    pub fn decision_log_likelihood(&self, steps: Steps<'_>, lapse: f64) -> Result<f64> {
        if steps.trial.ratings().len() != 2 {
            return Err(Error::Unsupported("the aDDM's decisions can be scored for two items only".into()));
        }
        let lapse = within("lapse", lapse, 0.0..=1.0)?;
        let with_lapses = |chance: f64, by_lapse: f64| ((1.0 - lapse) * chance + lapse * by_lapse).ln();
        let mut so_far = TimeOut(steps.trial.unanswered());
        let (mut sum, mut log_survival, mut stop) = (0.0, 0.0, 0.0);
        for item in steps.iter().filter_map(|step| step.look) {
            sum += with_lapses(1.0 - stop, 2.0 / 3.0);
            so_far.0.look(item, steps.step_ms());
            let earlier = std::mem::replace(&mut log_survival, self.log_survival(&so_far)?);
            // Once closing bounds have met, only a lapse goes on.
            stop = if log_survival == f64::NEG_INFINITY { 1.0 } else { -(log_survival - earlier).min(0.0).exp_m1() };
        }
        let Some(choice) = steps.choice() else { return Ok(sum) };
        let chosen = self.chance_of(choice, so_far.0, steps.step_ms())?;
        Ok(sum + with_lapses(stop, 1.0 / 3.0) + with_lapses(chosen, 0.5))
    }

    /// The chance of `choice`, given that a bound is first reached in the last `step_ms` of `trial`.
    fn chance_of(&self, choice: usize, mut trial: Trial, step_ms: f64) -> Result<f64> {
        let Some(last) = trial.fixations.len().checked_sub(1) else { return Ok(0.5) };
        let (end_ms, mut logs) = (trial.fixations[last].duration_ms, Vec::new());
        for (item, node) in (0..2).flat_map(|item| (0..NODES).map(move |node| (item, node))) {
            trial.choice = item;
            trial.fixations[last].duration_ms = end_ms - step_ms * (node as f64 + 0.5) / NODES as f64;
            logs.push(self.log_likelihood(&trial)?);
        }
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        let mass = |item: usize| logs[item * NODES..][..NODES].iter().map(|log| (log - top).exp()).sum::<f64>();
        let total = mass(0) + mass(1);
        Ok(if total > 0.0 { mass(choice) / total } else { 0.5 })
    }
}
