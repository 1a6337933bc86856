//! Acting at random now and then. At a rate of 0 no random number is drawn.

use crate::{
    error::Result,
    mdp::{Action, MetalevelMdp},
    policy::Policy,
    rng::SimRng,
};

/// A policy that, at this `rate`, takes any computation or stops, each as likely.
pub(crate) struct Lapsing<'a, M: MetalevelMdp> {
    pub policy: &'a dyn Policy<M>,
    pub rate: f64,
}

impl<M: MetalevelMdp> Lapsing<'_, M> {
    /// The `intended` choice or, at the same rate, any of so many `options`.
    pub fn choice(&self, intended: usize, options: usize, rng: &mut SimRng) -> usize {
        if self.lapses(rng) { rng.index(options) } else { intended }
    }

    fn lapses(&self, rng: &mut SimRng) -> bool {
        self.rate > 0.0 && rng.uniform() < self.rate
    }
}

impl<M: MetalevelMdp> Policy<M> for Lapsing<'_, M> {
    fn act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Action<M::Computation> {
        self.try_act(mdp, belief, rng).unwrap_or(Action::Stop)
    }

    fn try_act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Result<Action<M::Computation>> {
        if !self.lapses(rng) {
            return self.policy.try_act(mdp, belief, rng);
        }
        let drawn = rng.index(mdp.computations(belief).count() + 1);
        Ok(mdp.computations(belief).nth(drawn).map_or(Action::Stop, Action::Compute))
    }
}
