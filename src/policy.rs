//! Strategies for thinking.

use crate::{
    error::Result,
    mdp::{Action, BmpsWeights, MetalevelMdp, Offer, Request},
    rng::SimRng,
};
use std::sync::Arc;

/// Every action that can be taken, with its probability.
pub type ActionProbabilities<M> = Vec<(Action<<M as MetalevelMdp>::Computation>, f64)>;

/// The inverse temperature `beta` of a policy that always takes the action it rates best.
pub const GREEDY: f64 = f64::INFINITY;

/// A memoryless strategy for thinking. Usable as `dyn Policy<M>`.
pub trait Policy<M: MetalevelMdp>: Send + Sync {
    /// Picks an action; called only while some computation is on offer.
    fn act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Action<M::Computation>;

    /// As [`act`](Self::act), but an error where the model leaves the policy no sound choice, as a VOI
    /// feature of NaN does. Rollouts call this one.
    fn try_act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Result<Action<M::Computation>> {
        Ok(self.act(mdp, belief, rng))
    }

    /// The distribution of [`act`](Self::act), if known; exact evaluation needs it.
    fn probabilities(&self, _mdp: &M, _belief: &M::Belief) -> Option<ActionProbabilities<M>> {
        None
    }

    /// What it takes each computation to be worth, over stopping, if it acts on such values.
    fn values_of_computation(&self, _mdp: &M, _belief: &M::Belief) -> Option<Vec<(M::Computation, f64)>> {
        None
    }

    /// Whether the policy ignores labels, so that exact evaluation may merge symmetric beliefs.
    fn is_symmetric(&self) -> bool {
        false
    }

    /// Its weights, if it acts just as [`Bmps`](crate::Bmps) does over VOI's three features. A model's engines
    /// may then act in its place.
    fn as_bmps(&self) -> Option<BmpsWeights> {
        None
    }

    /// Engines that may run these episodes faster than the reference engine does, the best first. A batch asks
    /// its policy if it has only one, and prefers those offers to the model's.
    fn offers<'a>(&'a self, _mdp: &'a M, _request: Request<'a, M>) -> Vec<Offer<'a>> {
        Vec::new()
    }
}

macro_rules! forward_policy {
    ($($pointer:ty),*) => {$(
        impl<M: MetalevelMdp, P: Policy<M> + ?Sized> Policy<M> for $pointer {
            fn act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Action<M::Computation> {
                (**self).act(mdp, belief, rng)
            }

            fn try_act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Result<Action<M::Computation>> {
                (**self).try_act(mdp, belief, rng)
            }

            fn probabilities(&self, mdp: &M, belief: &M::Belief) -> Option<ActionProbabilities<M>> {
                (**self).probabilities(mdp, belief)
            }

            fn values_of_computation(&self, mdp: &M, belief: &M::Belief) -> Option<Vec<(M::Computation, f64)>> {
                (**self).values_of_computation(mdp, belief)
            }

            fn is_symmetric(&self) -> bool {
                (**self).is_symmetric()
            }

            fn as_bmps(&self) -> Option<BmpsWeights> {
                (**self).as_bmps()
            }

            fn offers<'a>(&'a self, mdp: &'a M, request: Request<'a, M>) -> Vec<Offer<'a>> {
                (**self).offers(mdp, request)
            }
        }
    )*};
}

forward_policy!(&P, Box<P>, Arc<P>);
