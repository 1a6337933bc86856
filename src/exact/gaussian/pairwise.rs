//! The two-item optimum, applied to the leader's contest with each other item.

use super::{Gains, SolvedSelection, Standing, problem, refine, solved, standing};
use crate::{
    error::Result,
    mdp::MetalevelMdp,
    models::{Gaussian, Sample, Selection, SelectionBelief},
    policies::softmax::{Softmax, acts_on_advantages},
};
use std::sync::Arc;

/// The solution of the two-item problem.
#[derive(Clone, Debug)]
pub(super) struct Contests(Arc<Gains>);

impl Contests {
    pub fn new(mdp: &Selection<Gaussian>) -> Result<Self> {
        Ok(Self(Arc::new(refine(&problem(mdp, 2)?, &[0.0; 2], true)?.1)))
    }

    /// What sampling `item` is worth, before that sample's cost, if `other` is its only rival.
    pub fn gain(&self, belief: &SelectionBelief<Gaussian>, item: usize, other: usize) -> f64 {
        self.0.of(standing(belief, item), [standing(belief, other), Standing::ABSENT])
    }
}

/// A near-optimal policy for any number of [`Gaussian`] items, which needs no search.
///
/// It solves the two-item problem once, and values a sample as that solution would if only the leader and
/// one other item existed. With two items it is optimal. The items may differ only in their prior means, and
/// the sample limit can be up to 2,000. Clones share the table.
///
/// ```
/// use metamdp::{Batch, Costs, Gaussian, Selection, Worlds, evaluate, exact::Pairwise};
/// let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 4], Costs::new(0.00373, 0.00995)?, 199)?;
/// let evaluation = evaluate(&mdp, &Pairwise::new(&mdp)?, Worlds::Prior, Batch::new(20_000, 1))?;
/// assert!(evaluation.reward.mean > 0.66);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pairwise {
    contests: Contests,
    solved: SolvedSelection<Gaussian>,
    softmax: Softmax,
}

impl Pairwise {
    /// The greedy policy for `mdp`, or for any other number of the same items at the same costs.
    pub fn new(mdp: &Selection<Gaussian>) -> Result<Self> {
        Ok(Self { contests: Contests::new(mdp)?, solved: solved(mdp).of_any_number(), softmax: Softmax::GREEDY })
    }

    /// The policy that takes a softmax of the same advantages, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// How much more than stopping each sample earns, in the contest where it earns most.
    pub fn advantages(
        &self,
        mdp: &Selection<Gaussian>,
        belief: &SelectionBelief<Gaussian>,
    ) -> impl Iterator<Item = (Sample, f64)> {
        let leader = belief.leader();
        mdp.computations(belief).map(move |sample @ Sample(item)| {
            let against = |other| self.contests.gain(belief, item, other);
            let others = (0..belief.items().len()).filter(|&other| other != leader);
            let gain = if item == leader { others.map(against).fold(0.0, f64::max) } else { against(leader) };
            (sample, gain - mdp.cost(belief, sample))
        })
    }
}

acts_on_advantages!(impl[] Policy<Selection<Gaussian>> for Pairwise, checked by solved);
