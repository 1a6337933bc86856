//! The optimal policy for two Gaussian items that are both sampled at every look.

use super::{Gains, Optimum, Problem, Standing, problem, refine};
use crate::{
    error::{Error, Result},
    exact::solved::another_model,
    mdp::MetalevelMdp,
    models::{Costs, Gaussian, Sample, Unattended, UnattendedBelief},
    policies::softmax::{Softmax, acts_on_advantages},
};
use std::sync::Arc;

/// The optimal policy for an [`Unattended`] model of two items that differ at most in their prior means, with
/// up to 2,000 samples. Clones share the tables.
#[derive(Clone, Debug)]
pub struct UnattendedOptimum {
    optimum: Optimum,
    gains: Arc<Gains>,
    solved: Solved,
    softmax: Softmax,
}

#[derive(Clone, Debug)]
struct Solved(Vec<Gaussian>, Vec<Costs>, usize, f64);

impl Solved {
    fn check(&self, mdp: &Unattended, _: &UnattendedBelief) -> Result<()> {
        let items = mdp.items();
        if (&self.0[..], &self.1[..], self.2, self.3)
            == (items.priors(), items.costs(), items.max_samples(), mdp.share())
        {
            return Ok(());
        }
        Err(another_model("other priors, noise, costs or limits"))
    }
}

impl UnattendedOptimum {
    /// Solves `mdp`. The policy is greedy.
    pub fn new(mdp: &Unattended) -> Result<Self> {
        let (items, prior) = (mdp.items(), mdp.initial_belief());
        if items.priors().len() != 2 {
            return Err(Error::Unsupported(
                "with `unattended` above 0 the optimum is known only for two items; set `items` to 2, or search for \
                 near-optimal policies"
                    .into(),
            ));
        }
        let (gain, gains) = refine(&Problem { unattended: mdp.share(), ..problem(items, 2)? }, prior.means(), true)?;
        let solved = Solved(items.priors().to_vec(), items.costs().to_vec(), items.max_samples(), mdp.share());
        let optimum = Optimum::new(mdp.stop_value(&prior) + gain.value, gain.error);
        Ok(Self { optimum, gains: Arc::new(gains), solved, softmax: Softmax::GREEDY })
    }

    /// The policy that takes a softmax of the same advantages, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// The expected reward of the greedy policy, from the prior.
    pub fn optimum(&self) -> Optimum {
        self.optimum
    }

    /// How much more than stopping each look earns, if all later actions are optimal.
    pub fn advantages(&self, mdp: &Unattended, belief: &UnattendedBelief) -> impl Iterator<Item = (Sample, f64)> {
        let standing = |item: usize| Standing { count: belief.counts()[item], mean: belief.means()[item] };
        mdp.computations(belief).map(move |look @ Sample(item)| {
            (look, self.gains.of(standing(item), [standing(1 - item), Standing::ABSENT]) - mdp.cost(belief, look))
        })
    }
}

acts_on_advantages!(impl[] Policy<Unattended> for UnattendedOptimum, checked by solved);
