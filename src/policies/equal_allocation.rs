//! The same number of samples for every item.

use super::sampling::Sampling;
use crate::{
    mdp::Action,
    models::Sample,
    policy::{ActionProbabilities, Policy},
    rng::SimRng,
};

/// The policy that shares a budget of samples equally, with any left over going to the first items. It gives
/// each item its share in one run, since taking turns would learn the same and pay for more switches.
/// It serves any [`Sampling`] model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EqualAllocation {
    budget: usize,
}

impl EqualAllocation {
    /// The policy that takes `budget` samples in all.
    pub fn new(budget: usize) -> Self {
        Self { budget }
    }

    fn action<M: Sampling>(self, mdp: &M, belief: &M::Belief) -> Action<Sample> {
        let (counts, budget) = (M::counts(belief), self.budget.min(mdp.max_samples()));
        let share = |item: usize| budget / counts.len() + usize::from(item < budget % counts.len());
        (0..counts.len()).find(|&item| counts[item] < share(item)).map(Sample).map_or(Action::Stop, Action::Compute)
    }
}

impl<M: Sampling> Policy<M> for EqualAllocation {
    fn act(&self, mdp: &M, belief: &M::Belief, _: &mut SimRng) -> Action<Sample> {
        self.action(mdp, belief)
    }

    fn probabilities(&self, mdp: &M, belief: &M::Belief) -> Option<ActionProbabilities<M>> {
        Some(vec![(self.action(mdp, belief), 1.0)])
    }
}
