//! Thinking at random.

use crate::{
    mdp::{Action, MetalevelMdp},
    policy::{ActionProbabilities, Policy},
    rng::SimRng,
};

/// The policy that stops with a fixed probability, and otherwise takes any computation. It serves every model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Random {
    stops: f64,
}

impl Random {
    /// The policy that takes `budget` computations on average, unless the model's run out.
    pub fn new(budget: usize) -> Self {
        Self { stops: 1.0 / (budget as f64 + 1.0) }
    }
}

impl<M: MetalevelMdp> Policy<M> for Random {
    fn act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Action<M::Computation> {
        let computation = mdp.computations(belief).nth(rng.index(mdp.computations(belief).count()));
        computation.filter(|_| rng.uniform() >= self.stops).map_or(Action::Stop, Action::Compute)
    }

    fn probabilities(&self, mdp: &M, belief: &M::Belief) -> Option<ActionProbabilities<M>> {
        let offered = mdp.computations(belief).count();
        let each = |computation| (Action::Compute(computation), (1.0 - self.stops) / offered as f64);
        let stop = (Action::Stop, if offered == 0 { 1.0 } else { self.stops });
        Some(mdp.computations(belief).map(each).chain([stop]).collect())
    }

    fn is_symmetric(&self) -> bool {
        true
    }
}
