//! The optimum for up to three Bernoulli items, at sizes beyond the generic solver.

mod layers;

use super::{Optimum, alike, solved::SolvedSelection};
use crate::{
    error::{Error, Result},
    mdp::MetalevelMdp,
    models::{Bernoulli, Sample, Selection, SelectionBelief},
    policies::softmax::{Softmax, acts_on_advantages},
};
use layers::{Each, Gains, ITEMS, Problem};
use std::{array, fmt, hint::black_box, sync::Arc};

const MAX_BYTES: f64 = 4e9;
const MAX_DENSE_BELIEFS: f64 = 2e9;

/// The optimal policy for up to three alike [`Bernoulli`] items, from dense tables of up to 4 GB. Clones
/// share the tables.
///
/// For the value alone, [`bernoulli_value`] needs far less memory. [`solve`](super::solve) serves more
/// items and unlike ones, with fewer samples.
///
/// ```
/// use metamdp::{Bernoulli, Costs, Selection, exact};
/// let mdp = Selection::new(vec![Bernoulli::UNIFORM; 3], Costs::new(0.01, 0.02)?, 30)?;
/// let policy = exact::BernoulliOptimum::new(&mdp)?;
/// assert!((exact::reward(&mdp, &policy)? - policy.optimum().value).abs() < 1e-9);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone)]
pub struct BernoulliOptimum {
    optimum: Optimum,
    prior: Bernoulli,
    layers: Arc<[Gains]>,
    solved: SolvedSelection<Bernoulli>,
    softmax: Softmax,
}

/// The optimal expected reward of any model that [`BernoulliOptimum`] serves, without keeping the policy.
pub fn bernoulli_value(mdp: &Selection<Bernoulli>) -> Result<Optimum> {
    Ok(Optimum::new(problem(mdp, false)?.sweep(false)?.0, 0.0))
}

fn problem(mdp: &Selection<Bernoulli>, keeps_gains: bool) -> Result<Problem> {
    let (&prior, costs) = alike(mdp, "prior", |item| *item)?;
    let problem = Problem { items: mdp.priors().len(), prior, costs, max_samples: mdp.max_samples() };
    if problem.items > ITEMS {
        return Err(Error::Unsupported(format!("the dense solver serves up to {ITEMS} items; use `exact::solve`")));
    }
    // Nothing is worth learning about an only item.
    let problem = if problem.items == 1 { Problem { max_samples: 0, ..problem } } else { problem };
    let (all, last) = problem.beliefs();
    let kept = if keeps_gains { all * size_of::<Each<f32>>() as f64 } else { 0.0 };
    let bytes = 2.0 * last * size_of::<Each<f64>>() as f64 + kept;
    let obstacle = if bytes > MAX_BYTES || all > MAX_DENSE_BELIEFS {
        format!("the limits are {MAX_DENSE_BELIEFS:.0e} and {} GB", MAX_BYTES / 1e9)
    } else if !can_allocate(bytes as usize) {
        "that much memory is not available".into()
    } else {
        return Ok(problem);
    };
    Err(Error::TooLarge(format!(
        "this problem has an estimated {all:.1e} beliefs and needs {:.1} GB, and {obstacle}; \
         reduce `max_samples`",
        bytes / 1e9
    )))
}

/// Reserves the bytes without touching them, since an allocation that fails in a sweep would abort.
fn can_allocate(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    black_box(&mut probe).try_reserve_exact(bytes).is_ok()
}

impl BernoulliOptimum {
    /// Solves `mdp`. The policy is greedy.
    pub fn new(mdp: &Selection<Bernoulli>) -> Result<Self> {
        let problem = problem(mdp, true)?;
        let (value, layers) = problem.sweep(true)?;
        let optimum = Optimum::new(value, 0.0);
        let solved = SolvedSelection::new(mdp, |prior| [prior.alpha(), prior.beta(), 0.0, 0.0].map(f64::to_bits));
        Ok(Self { optimum, prior: problem.prior, layers: layers.into(), solved, softmax: Softmax::GREEDY })
    }

    /// The policy that takes a softmax of the same advantages, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// The expected reward of the greedy policy, from the prior.
    pub fn optimum(&self) -> Optimum {
        self.optimum
    }

    /// How much more than stopping each sample earns, if all later actions are optimal; to seven digits.
    pub fn advantages(
        &self,
        mdp: &Selection<Bernoulli>,
        belief: &SelectionBelief<Bernoulli>,
    ) -> impl Iterator<Item = (Sample, f64)> {
        let gains = self.gains(belief).unwrap_or_default();
        let gain = move |item: usize| gains.get(item).map_or(0.0, |&gain| f64::from(gain));
        mdp.computations(belief).map(move |sample| (sample, gain(sample.0) - mdp.cost(belief, sample)))
    }

    /// `None` for a belief of another model than the one that was solved.
    fn gains(&self, belief: &SelectionBelief<Bernoulli>) -> Option<Each<f32>> {
        let counts: Each = array::from_fn(|item| belief.counts().get(item).copied().unwrap_or(0));
        let successes = |item: &Bernoulli| (item.alpha() - self.prior.alpha()).round() as usize;
        let successes = array::from_fn(|item| belief.items().get(item).map_or(0, successes).min(counts[item]));
        let layer = self.layers.get(counts.iter().sum::<usize>()).filter(|layer| layer.layout.holds(counts))?;
        let place = layer.layout.place(counts);
        Some(place.ranks.map(|rank| layer.cells[place.cell(successes)][rank]))
    }
}

acts_on_advantages!(impl[] Policy<Selection<Bernoulli>> for BernoulliOptimum, checked by solved);

impl fmt::Debug for BernoulliOptimum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BernoulliOptimum").field("optimum", &self.optimum).finish_non_exhaustive()
    }
}
