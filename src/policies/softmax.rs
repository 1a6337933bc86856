//! Turning the advantages of computations over stopping into an action, greedily or by a softmax.

use crate::{Action, Error, GREEDY, Result, SimRng, error::HUGE, math::argmax::best};

/// A validated inverse temperature. The greedy rule breaks ties between computations at random, and
/// stops unless one of them has a positive advantage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Softmax {
    beta: f64,
}

impl Softmax {
    pub fn new(beta: f64) -> Result<Self> {
        if beta >= 1.0 / HUGE {
            return Ok(Self { beta });
        }
        Err(Error::parameter("beta", format!("must be a positive number, but is {beta:?}")))
    }

    pub fn beta(self) -> f64 {
        self.beta
    }

    /// The Gumbel-max trick: the computation to take if any is, and the margin by which it beats stopping.
    /// A term common to all computations can be added to the margin afterwards.
    pub fn contender<C>(self, advantages: impl Iterator<Item = (C, f64)>, rng: &mut SimRng) -> Option<(C, f64)> {
        if self.beta == GREEDY {
            return best(advantages, rng);
        }
        let stopping = rng.gumbel();
        let noisy =
            advantages.map(|(computation, advantage)| (computation, advantage + (rng.gumbel() - stopping) / self.beta));
        noisy.reduce(|best, next| if next.1 > best.1 { next } else { best })
    }

    /// Draws an action.
    pub fn act<C>(self, advantages: impl Iterator<Item = (C, f64)>, rng: &mut SimRng) -> Action<C> {
        match self.contender(advantages, rng) {
            Some((computation, margin)) if margin > 0.0 => Action::Compute(computation),
            _ => Action::Stop,
        }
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
