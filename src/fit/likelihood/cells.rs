//! The summary-statistic likelihood of one data set.

use super::{FINAL_BUDGET, Observation, Outcomes, Score, Summary};
use crate::{
    error::{Result, within},
    trial::{Dataset, Simulator, Subset},
};
use std::sync::Arc;

/// The most simulations for each distinct set of ratings.
const MAX_SIMULATIONS: usize = 10_000_000;

pub(crate) fn checked_simulations(simulations: usize) -> Result<usize> {
    within("simulations", simulations, 1..=MAX_SIMULATIONS)
}

/// Trials, ready to be scored against any model.
///
/// A model first gives each trial's cell a probability, by [`simulate`](Self::simulate) or
/// [`reweight`](Self::reweight), and [`score`](Self::score) then adds them up.
///
/// ```
/// use metamdp::Subset;
/// use metamdp::fit::{Likelihood, OptimalSampling, SamplingParameters, simulated_dataset};
/// let dataset = simulated_dataset(2, 1)?;
/// let agent = OptimalSampling::new().agent(SamplingParameters::PUBLISHED, &dataset, 2)?;
/// let likelihood = Likelihood::new(&dataset, Subset::Even)?;
/// let score = likelihood.score(&likelihood.reweight(&agent, 10_000, 3)?);
/// assert!(score.log_likelihood > score.baseline);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone)]
pub struct Likelihood {
    pub(crate) outcomes: Outcomes,
    observed: Vec<usize>,
}

impl Likelihood {
    /// For the trials of `dataset` in `subset`, under the [`Bins`](super::Bins) of all its trials.
    pub fn new(dataset: &Dataset, subset: Subset) -> Result<Self> {
        Self::of(Outcomes::new(dataset, None), dataset, subset)
    }

    /// As [`new`](Self::new), under a summary of one's own.
    pub fn with_summary(dataset: &Dataset, subset: Subset, summary: Arc<dyn Summary>) -> Result<Self> {
        Self::of(Outcomes::new(dataset, Some(summary)), dataset, subset)
    }

    fn of(mut outcomes: Outcomes, dataset: &Dataset, subset: Subset) -> Result<Self> {
        let chosen = dataset.select(subset)?;
        let add = |position| outcomes.add(Observation::at(&chosen, position));
        let observed = (0..chosen.started().count()).map(add).collect::<Result<_>>()?;
        Ok(Self { outcomes, observed })
    }

    /// The number of distinct sets of ratings, whatever their order on the screen.
    pub fn rating_sets(&self) -> usize {
        self.outcomes.sets.len()
    }

    /// The simulations for each rating set with which a fit [`simulate`](Self::simulate)s its final scores: the
    /// paper's 50,000, or fewer if there are over 120 sets.
    pub fn affordable_simulations(&self) -> usize {
        self.outcomes.affordable(FINAL_BUDGET)
    }

    /// The probability of each trial's cell, from so many `simulations` of each rating set. They are
    /// spread over the orders in which the trials show those ratings.
    pub fn simulate(&self, simulator: &dyn Simulator, simulations: usize, seed: u64) -> Result<Vec<f64>> {
        Ok(self.by_trial(&self.outcomes.simulate(simulator, checked_simulations(simulations)?, seed)?))
    }

    /// The score of the trials, given the `probabilities` of their cells.
    pub fn score(&self, probabilities: &[f64]) -> Score {
        Score::of(probabilities, self.outcomes.cells())
    }

    pub(crate) fn by_trial(&self, probabilities: &[f64]) -> Vec<f64> {
        self.observed.iter().map(|&outcome| probabilities[outcome]).collect()
    }
}
