//! The summary likelihood by reweighting, which serves every rating set and every prior bias from one bank.

use super::{ItemFamily, OptimalSampling, PRIOR_BIAS, search::Luck, tally};
use crate::{
    behaviour::Agent,
    error::Result,
    fit::{
        Likelihood, Model, Observation, Outcomes, PolicySource, Scorer, Simulation, Values,
        likelihood::checked_simulations, likelihood::summary::MAX_RANKED_ITEMS, log_frequencies,
    },
    math::stats::Estimate,
    models::{Gaussian, Selection},
    policy::Policy,
    trial::Dataset,
};

/// The noise of so many is still well below the luck of a search for policies.
const SMOOTHED_SIMULATIONS: usize = 15_000;
/// With 3,000, the sample cost of three items comes out a fifth too low.
const FEWEST_SIMULATIONS: usize = 10_000;
/// How many times the usual points are scored where they are cheap.
const CHEAP_POINTS: usize = 4;

pub(super) struct Reweighted<'a, F: ItemFamily> {
    pub model: &'a OptimalSampling<F>,
    pub dataset: &'a Dataset,
    pub outcomes: Outcomes,
    /// The problem at some values, which shows whether the items can be reweighted.
    pub sample: Selection<F::Item>,
    pub luck: Luck,
}

pub(super) fn serves(outcomes: &Outcomes, items: usize) -> bool {
    outcomes.bins.is_some() && (2..=MAX_RANKED_ITEMS).contains(&items)
}

impl<F: ItemFamily> Scorer for Reweighted<'_, F> {
    fn method(&self) -> &str {
        "reweight"
    }

    fn add(&mut self, observation: Observation<'_>) -> Result<usize> {
        self.outcomes.add(observation)
    }

    fn score(&self, settings: &[Values], simulation: Simulation) -> Result<Vec<Vec<Estimate>>> {
        let Simulation { count, policy_seed, trial_seed, .. } = simulation;
        let agent = self.model.agent_from(&settings[0], self.dataset, PolicySource::Search(policy_seed), self.luck)?;
        let scale = |values| super::scale(self.dataset, values, &agent.mdp().priors()[0]);
        let scales = settings.iter().map(scale).collect::<Result<Vec<_>>>()?;
        let outcomes = self.outcomes.delayed_as(&settings[0]);
        let by_scale = self.model.items.reweight(&outcomes, &agent, &scales, count, trial_seed)?;
        Ok(by_scale.iter().map(|probabilities| log_frequencies(probabilities, count)).collect())
    }

    fn simulations(&self, budget: usize) -> usize {
        let simulations = self.model.items.reweighted_simulations(&self.sample, budget).unwrap_or(0);
        if self.luck == Luck::Smoothed { simulations.min(SMOOTHED_SIMULATIONS) } else { simulations }
    }

    fn fewest_simulations(&self) -> usize {
        self.simulations(0).min(FEWEST_SIMULATIONS)
    }

    fn expect_smoothing(&mut self) {
        self.luck = Luck::Smoothed;
    }

    fn cells(&self) -> Option<usize> {
        Some(self.outcomes.cells())
    }

    /// The luck of a search hides the peak along a ridge, and two Gaussian items are cheap.
    fn point_factor(&self) -> usize {
        let is_cheap = self.dataset.items() == 2 && self.simulations(0) >= SMOOTHED_SIMULATIONS;
        if is_cheap && self.model.searches(self.dataset) > 1 { CHEAP_POINTS } else { 1 }
    }

    fn adds_non_decision_time(&self) -> bool {
        true
    }

    /// Policies do not depend on it.
    fn swept(&self) -> Option<&str> {
        Some(PRIOR_BIAS)
    }
}

impl Likelihood {
    /// Whether [`reweight`](Self::reweight) can serve these trials: two or three items, under
    /// [`Bins`](crate::fit::Bins).
    pub fn can_reweight(&self) -> bool {
        self.outcomes.sets.iter().all(|set| serves(&self.outcomes, set.ratings.len()))
    }

    /// As [`simulate`](Self::simulate) and as precise, but far faster: one bank of episodes is reweighted
    /// for every rating set. The agent's items must be alike, and its policies symmetric.
    pub fn reweight<P: Policy<Selection<Gaussian>>>(
        &self,
        agent: &Agent<Selection<Gaussian>, P>,
        simulations: usize,
        seed: u64,
    ) -> Result<Vec<f64>> {
        let by_scale =
            tally::reweight(&self.outcomes, agent, &[agent.scale()], checked_simulations(simulations)?, seed)?;
        Ok(self.by_trial(&by_scale[0]))
    }
}
