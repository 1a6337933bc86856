//! The summary-statistic likelihood of one data set.

use super::{
    Bins, Score, Summary,
    outcomes::{FINAL_BUDGET, Outcomes},
    reweight::reweight,
};
use crate::{
    behaviour::Agent,
    error::{Result, within},
    models::{Gaussian, Selection},
    policy::Policy,
    trial::{Dataset, Simulator, Subset},
};
use std::sync::Arc;

/// The most simulations for each distinct set of ratings.
const MAX_SIMULATIONS: usize = 10_000_000;

pub(super) fn checked_simulations(simulations: usize) -> Result<usize> {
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
    outcomes: Outcomes,
    observed: Vec<usize>,
}

impl Likelihood {
    /// For the trials of `dataset` in `subset`, under the [`Bins`] of all its trials.
    pub fn new(dataset: &Dataset, subset: Subset) -> Result<Self> {
        Self::of(Outcomes::binned(Bins::of(dataset)), dataset, subset)
    }

    /// As [`new`](Self::new), under a summary of one's own.
    pub fn with_summary(dataset: &Dataset, subset: Subset, summary: Arc<dyn Summary>) -> Result<Self> {
        Self::of(Outcomes::new(summary), dataset, subset)
    }

    fn of(mut outcomes: Outcomes, dataset: &Dataset, subset: Subset) -> Result<Self> {
        let observed =
            dataset.select(subset)?.trials().iter().map(|trial| outcomes.add(trial)).collect::<Result<_>>()?;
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

    /// Whether [`reweight`](Self::reweight) can serve these trials: two or three items, under [`Bins`].
    pub fn can_reweight(&self) -> bool {
        super::reweight::serves(&self.outcomes)
    }

    /// The probability of each trial's cell, from so many `simulations` of each rating set. They are
    /// spread over the orders in which the trials show those ratings.
    pub fn simulate(&self, simulator: &dyn Simulator, simulations: usize, seed: u64) -> Result<Vec<f64>> {
        Ok(self.by_trial(&self.outcomes.simulate(simulator, checked_simulations(simulations)?, seed)?))
    }

    /// As [`simulate`](Self::simulate) and as precise, but far faster: one bank of episodes is reweighted
    /// for every rating set. The agent's items must be alike, and its policies symmetric.
    pub fn reweight<P: Policy<Selection<Gaussian>>>(
        &self,
        agent: &Agent<Selection<Gaussian>, P>,
        simulations: usize,
        seed: u64,
    ) -> Result<Vec<f64>> {
        let by_scale = reweight(&self.outcomes, agent, &[agent.scale()], checked_simulations(simulations)?, seed)?;
        Ok(self.by_trial(&by_scale[0]))
    }

    /// The score of the trials, given the `probabilities` of their cells.
    pub fn score(&self, probabilities: &[f64]) -> Score {
        Score::of(probabilities, self.outcomes.cells())
    }

    fn by_trial(&self, probabilities: &[f64]) -> Vec<f64> {
        self.observed.iter().map(|&outcome| probabilities[outcome]).collect()
    }
}
