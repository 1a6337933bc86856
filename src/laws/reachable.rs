//! Beliefs that a model can reach, with the way there.

use crate::{
    mdp::{Belief, MetalevelMdp},
    rng::SimRng,
};
use proptest::{collection::vec, strategy::Strategy};
use std::fmt;

/// The most steps in a history.
const MAX_STEPS: usize = 10_000;
/// Seeds stay short enough to type.
const SEEDS: u64 = 10_000;

/// The way from the prior to a belief. Each step is a computation's position among those on offer, wrapping
/// round, and the seed of its outcome. It prints as the code that makes it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct History(pub Vec<(usize, u64)>);

impl History {
    /// The belief that the steps lead to. Steps beyond the last computation on offer do nothing.
    pub fn replay<M: MetalevelMdp>(&self, mdp: &M) -> M::Belief {
        let mut belief = mdp.initial_belief();
        for &(position, seed) in &self.0 {
            let offered = mdp.computations(&belief).count().max(1);
            let Some(computation) = mdp.computations(&belief).nth(position % offered) else { break };
            // A fresh world for each step lets a step be dropped without making the others implausible.
            let rng = &mut SimRng::new(seed);
            let world = belief.sample_world(rng);
            mdp.transition(&mut belief, computation, &world, rng);
        }
        belief
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "History(vec!{:?})", self.0)
    }
}

/// A belief, and how to get it again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reached<B> {
    /// The belief.
    pub belief: B,
    /// The steps that [replay](History::replay) it.
    pub history: History,
}

/// A proptest strategy for the beliefs that `mdp` can reach in up to `max_steps` computations (at most 10,000).
/// They shrink towards the prior.
pub fn reachable<M: MetalevelMdp>(mdp: &M, max_steps: usize) -> impl Strategy<Value = Reached<M::Belief>> {
    let offered = mdp.computations(&mdp.initial_belief()).count().max(1);
    let histories = vec((0..offered, 0..SEEDS), 0..=max_steps.min(MAX_STEPS)).prop_map(History);
    histories.prop_map(|history| Reached { belief: history.replay(mdp), history })
}
