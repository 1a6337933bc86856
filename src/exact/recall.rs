//! The optimal time to give up a memory search.

use super::{Optimum, solved::another_model};
use crate::{
    error::Result,
    mdp::{MetalevelMdp, Voi},
    models::{Gaussian, Prospects, Recall, RecallBelief, Sample},
    policies::softmax::{Softmax, acts_on_advantages},
};
use std::{fmt, sync::Arc};

/// The lattice, in points to a standard deviation of the noise.
const POINTS: f64 = 12.0;

/// The optimal policy of a [`Recall`] problem. Clones share its table.
#[derive(Clone)]
pub struct RecallOptimum {
    optimum: Optimum,
    prospects: Arc<Prospects>,
    solved: Solved,
    softmax: Softmax,
}

#[derive(Clone, PartialEq)]
struct Solved(Gaussian, f64, usize);

impl Solved {
    fn new(mdp: &Recall) -> Self {
        Self(mdp.prior(), mdp.sample_cost(), mdp.max_samples())
    }

    fn check(&self, mdp: &Recall, _: &RecallBelief) -> Result<()> {
        if *self == Self::new(mdp) { Ok(()) } else { Err(another_model("another prior, cost or limit")) }
    }
}

fn advantage(prospects: &Prospects, mdp: &Recall, belief: &RecallBelief) -> f64 {
    mdp.voi_myopic(belief, Sample(0)) + prospects.of(belief.steps(), belief.progress()) - mdp.sample_cost()
}

impl RecallOptimum {
    /// Solves `mdp`. The policy is greedy.
    pub fn new(mdp: &Recall) -> Result<Self> {
        let solve = |points| Prospects::new(&mdp.prior(), mdp.sample_cost(), mdp.max_samples(), points);
        let (coarse, prospects) = (solve(POINTS / 2.0)?, solve(POINTS)?);
        let [rough, value] = [&coarse, &prospects].map(|table| advantage(table, mdp, &mdp.initial_belief()).max(0.0));
        let optimum = Optimum::new(value, (value - rough).abs());
        Ok(Self { optimum, prospects: Arc::new(prospects), solved: Solved::new(mdp), softmax: Softmax::GREEDY })
    }

    /// The policy that takes a softmax of the same advantages, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// The expected reward of the greedy policy, from the prior.
    pub fn optimum(&self) -> Optimum {
        self.optimum
    }

    /// How much more than giving up the next step earns, if all later actions are optimal.
    pub fn advantages(&self, mdp: &Recall, belief: &RecallBelief) -> impl Iterator<Item = (Sample, f64)> {
        mdp.computations(belief).map(move |step| (step, advantage(&self.prospects, mdp, belief)))
    }
}

acts_on_advantages!(impl[] Policy<Recall> for RecallOptimum, checked by solved);

impl fmt::Debug for RecallOptimum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecallOptimum").field("optimum", &self.optimum).finish_non_exhaustive()
    }
}
