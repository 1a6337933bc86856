//! The summary likelihood by plain simulation, which serves every model.

use super::{Observation, Outcomes, Scorer, Simulation, log_frequencies};
use crate::{
    error::Result,
    fit::parameter::Values,
    math::stats::Estimate,
    trial::{Dataset, Simulator},
};

/// Counts the cells that a simulator lands in. `simulator` makes one for some values and a seed.
pub(crate) struct Direct<'a, F> {
    pub dataset: &'a Dataset,
    pub outcomes: Outcomes,
    pub simulator: F,
}

impl<F: Fn(&[f64], u64) -> Result<Box<dyn Simulator>> + Send + Sync> Scorer for Direct<'_, F> {
    fn method(&self) -> &str {
        "direct"
    }

    fn add(&mut self, observation: Observation<'_>) -> Result<usize> {
        self.outcomes.add(observation)
    }

    fn score(&self, settings: &[Values], simulation: Simulation) -> Result<Vec<Vec<Estimate>>> {
        let Simulation { count, policy_seed, trial_seed } = simulation;
        let at = |values: &Values| {
            let frequencies = self.outcomes.simulate(&(self.simulator)(values, policy_seed)?, count, trial_seed)?;
            Ok(log_frequencies(&frequencies, count))
        };
        settings.iter().map(at).collect()
    }

    fn simulations(&self, budget: usize) -> usize {
        self.outcomes.affordable(budget)
    }

    fn expect_smoothing(&mut self) {
        self.outcomes.pool_sets_of(self.dataset);
    }

    fn cells(&self) -> Option<usize> {
        Some(self.outcomes.cells())
    }
}
