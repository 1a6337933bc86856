//! Turning the advantages of computations over stopping into an action, greedily or by a softmax.

use crate::{
    error::{Error, HUGE, Result},
    math::argmax::best,
    mdp::Action,
    policy::GREEDY,
    rng::SimRng,
};

/// The rule by which the built-in policies act on the advantages of computations over stopping. The greedy rule
/// breaks ties between computations at random, and stops unless one of them has a positive advantage.
///
/// ```
/// use metamdp::{Action, Sample, Softmax};
/// let chances = Softmax::new(2.0)?.probabilities([(Sample(0), 0.0)].into_iter());
/// assert_eq!(chances, [(Action::Compute(Sample(0)), 0.5), (Action::Stop, 0.5)]);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Softmax {
    beta: f64,
}

impl Softmax {
    /// The rule that always takes the best action.
    pub const GREEDY: Self = Self { beta: GREEDY };

    /// The softmax at inverse temperature `beta`, which may be [`GREEDY`].
    pub fn new(beta: f64) -> Result<Self> {
        if beta >= 1.0 / HUGE {
            return Ok(Self { beta });
        }
        Err(Error::parameter("beta", format!("must be at least 1e-50, but is {beta:?}")))
    }

    /// The inverse temperature.
    pub fn beta(self) -> f64 {
        self.beta
    }

    /// The Gumbel-max trick: the computation to take if any is, and the margin by which it beats stopping.
    /// A term common to all computations can be added to the margin afterwards.
    pub(crate) fn contender<C>(self, advantages: impl Iterator<Item = (C, f64)>, rng: &mut SimRng) -> Option<(C, f64)> {
        if self.beta == GREEDY {
            return best(advantages, rng);
        }
        let stopping = rng.gumbel();
        let noisy =
            advantages.map(|(computation, advantage)| (computation, advantage + (rng.gumbel() - stopping) / self.beta));
        noisy.reduce(|best, next| if next.1 > best.1 { next } else { best })
    }

    /// Draws an action in one pass: each computation replaces the choice so far with its share of the weight
    /// so far. That takes one exponential where Gumbel noise takes two logarithms.
    pub fn act<C>(self, advantages: impl Iterator<Item = (C, f64)>, rng: &mut SimRng) -> Action<C> {
        if self.beta == GREEDY {
            let worthwhile = best(advantages, rng).filter(|&(_, advantage)| advantage > 0.0);
            return worthwhile.map_or(Action::Stop, |(computation, _)| Action::Compute(computation));
        }
        let (mut action, mut top, mut total) = (Action::Stop, 0.0, 1.0);
        for (computation, advantage) in advantages {
            let ratio = (-self.beta * (advantage - top).abs()).exp();
            let weight;
            (top, weight, total) =
                if advantage > top { (advantage, 1.0, total * ratio + 1.0) } else { (top, ratio, total + ratio) };
            if rng.uniform() * total < weight {
                action = Action::Compute(computation);
            }
        }
        action
    }

    /// The distribution of [`act`](Self::act), with stopping last.
    pub fn probabilities<C>(self, advantages: impl Iterator<Item = (C, f64)>) -> Vec<(Action<C>, f64)> {
        let mut actions: Vec<_> =
            advantages.map(|(computation, advantage)| (Action::Compute(computation), advantage)).collect();
        actions.push((Action::Stop, 0.0));
        let top = actions.iter().map(|&(_, advantage)| advantage).fold(0.0, f64::max);
        for (action, score) in &mut actions {
            *score = match action {
                _ if self.beta != GREEDY => (self.beta * (*score - top)).exp(),
                Action::Compute(_) => f64::from(*score == top && top > 0.0),
                Action::Stop => f64::from(top == 0.0),
            };
        }
        let total: f64 = actions.iter().map(|&(_, weight)| weight).sum();
        actions.iter_mut().for_each(|(_, weight)| *weight /= total);
        actions
    }
}

/// Implements [`Policy`](crate::Policy) for a type that has an `advantages` method and a `softmax` field,
/// and that ignores labels. A policy that serves only some models names the field that checks them, and
/// may add a method.
macro_rules! acts_on_advantages {
    (impl[$($generics:tt)*] Policy<$mdp:ty> for $policy:ty $(, checked by $solved:ident $(, with $extra:item)?)?) => {
        impl<$($generics)*> $crate::policy::Policy<$mdp> for $policy {
            fn act(
                &self,
                mdp: &$mdp,
                belief: &<$mdp as $crate::mdp::MetalevelMdp>::Belief,
                rng: &mut $crate::rng::SimRng,
            ) -> $crate::mdp::Action<<$mdp as $crate::mdp::MetalevelMdp>::Computation> {
                self.try_act(mdp, belief, rng).unwrap_or($crate::mdp::Action::Stop)
            }

            fn try_act(
                &self,
                mdp: &$mdp,
                belief: &<$mdp as $crate::mdp::MetalevelMdp>::Belief,
                rng: &mut $crate::rng::SimRng,
            ) -> $crate::error::Result<$crate::mdp::Action<<$mdp as $crate::mdp::MetalevelMdp>::Computation>> {
                $(self.$solved.check(mdp, belief)?;)?
                Ok(self.softmax.act(self.advantages(mdp, belief), rng))
            }

            fn probabilities(
                &self,
                mdp: &$mdp,
                belief: &<$mdp as $crate::mdp::MetalevelMdp>::Belief,
            ) -> Option<$crate::policy::ActionProbabilities<$mdp>> {
                $(self.$solved.check(mdp, belief).ok()?;)?
                Some(self.softmax.probabilities(self.advantages(mdp, belief)))
            }

            fn values_of_computation(
                &self,
                mdp: &$mdp,
                belief: &<$mdp as $crate::mdp::MetalevelMdp>::Belief,
            ) -> Option<Vec<(<$mdp as $crate::mdp::MetalevelMdp>::Computation, f64)>> {
                $(self.$solved.check(mdp, belief).ok()?;)?
                Some(self.advantages(mdp, belief).collect())
            }

            fn is_symmetric(&self) -> bool {
                true
            }

            $($($extra)?)?
        }
    };
}
pub(crate) use acts_on_advantages;
