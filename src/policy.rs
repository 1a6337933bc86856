//! Strategies for thinking.

use crate::{
    error::Result,
    mdp::{Action, MetalevelMdp},
    rng::SimRng,
};
use std::{any::Any, sync::Arc};

/// Every action that can be taken, with its probability.
pub type ActionProbabilities<M> = Vec<(Action<<M as MetalevelMdp>::Computation>, f64)>;

/// The inverse temperature `beta` of a policy that always takes the action it rates best.
pub const GREEDY: f64 = f64::INFINITY;

/// Cannot be named outside the crate, so only the crate's own policies can claim a fast path.
pub struct Token;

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

    /// Whether the policy ignores labels, so that exact evaluation may merge symmetric beliefs.
    fn is_symmetric(&self) -> bool {
        false
    }

    #[doc(hidden)]
    fn as_any(&self, _: Token) -> Option<&dyn Any> {
        None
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

            fn is_symmetric(&self) -> bool {
                (**self).is_symmetric()
            }

            fn as_any(&self, token: Token) -> Option<&dyn Any> {
                (**self).as_any(token)
            }
        }
    )*};
}

forward_policy!(&P, Box<P>, Arc<P>);
