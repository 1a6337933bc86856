//! The best number of samples to commit to (Tolpin & Shimony, 2012).

use super::{
    sampling::Sampling,
    softmax::{Softmax, acts_on_advantages},
};
use crate::{
    error::{Error, Result},
    models::Sample,
};

/// The most samples that are looked ahead.
const HORIZON: usize = 200;

/// The policy that values a sample as the first of the most profitable run of samples of that item, up to
/// 200. It serves any [`Sampling`] model that has [n-sample VOI](crate::Voi::voi_samples).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookAhead {
    softmax: Softmax,
}

impl LookAhead {
    /// The policy at inverse temperature `beta`, which may be [`GREEDY`](crate::GREEDY). It is an error if
    /// `mdp` cannot value several samples.
    pub fn new<M: Sampling>(mdp: &M, beta: f64) -> Result<Self> {
        if mdp.voi_samples(&mdp.initial_belief(), Sample(0), 2).is_none() {
            return Err(Error::Unsupported("looking ahead needs n-sample VOI: implement `voi_samples`".into()));
        }
        Ok(Self { softmax: Softmax::new(beta)? })
    }

    /// For each item, the highest n-sample VOI less the cost of those samples.
    pub fn advantages<M: Sampling>(&self, mdp: &M, belief: &M::Belief) -> impl Iterator<Item = (Sample, f64)> {
        let horizon = mdp.max_samples().saturating_sub(M::counts(belief).iter().sum()).min(HORIZON);
        mdp.computations(belief).map(move |sample| {
            let (ceiling, mut best) = (mdp.voi_item(belief, sample), mdp.voi_myopic(belief, sample));
            for samples in 2..=horizon {
                let further_cost = (samples - 1) as f64 * mdp.costs()[sample.0].sample_cost();
                if ceiling - further_cost <= best {
                    break;
                }
                best = mdp.voi_samples(belief, sample, samples).map_or(best, |voi| best.max(voi - further_cost));
            }
            (sample, best - mdp.cost(belief, sample))
        })
    }
}

acts_on_advantages!(impl[M: Sampling] Policy<M> for LookAhead);
