//! The two-item optimum, applied to the leader's contest with each other item.

use super::{contests::Contests, gaussian::Rule, solved::SolvedSelection};
use crate::{
    error::Result,
    item::ItemBelief,
    mdp::{MetalevelMdp, Offer, Request},
    models::{Gaussian, Sample, Selection, SelectionBelief},
    policies::softmax::{Softmax, acts_on_advantages},
};

/// A near-optimal policy for any number of alike items, which needs no search.
///
/// It solves the two-item problem once, and values a sample as that solution would if only the leader and
/// one other item existed. With two items it is optimal. The items may be of any kind, and the sample limit
/// can be up to 1,000. [`Gaussian`] items may differ in their prior means, and have up to 2,000. Clones share the table.
///
/// ```
/// use metamdp::{Batch, Costs, Gaussian, Selection, Worlds, evaluate, exact::Pairwise};
/// let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 4], Costs::new(0.00373, 0.00995)?, 199)?;
/// let evaluation = evaluate(&mdp, &Pairwise::new(&mdp)?, Worlds::Prior, Batch::new(20_000, 1))?;
/// assert!(evaluation.reward.mean > 0.66);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pairwise<I = Gaussian> {
    contests: Contests,
    solved: SolvedSelection<I>,
    softmax: Softmax,
}

impl<I: ItemBelief> Pairwise<I> {
    /// The greedy policy for `mdp`, or for any other number of the same items at the same costs.
    pub fn new(mdp: &Selection<I>) -> Result<Self> {
        let (contests, solved) = Contests::new(mdp)?;
        Ok(Self { contests, solved, softmax: Softmax::GREEDY })
    }

    /// The policy that takes a softmax of the same advantages, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// How much more than stopping each sample earns, in the contest where it earns most.
    pub fn advantages(&self, mdp: &Selection<I>, belief: &SelectionBelief<I>) -> impl Iterator<Item = (Sample, f64)> {
        let gains = self.contests.with_leader(belief);
        let of_leader = gains.iter().map(|gains| gains[1]).fold(0.0, f64::max);
        mdp.computations(belief).map(move |sample @ Sample(item)| {
            let gain = if item == belief.leader() { of_leader } else { gains[item][0] };
            (sample, gain - mdp.cost(belief, sample))
        })
    }
}

acts_on_advantages!(impl[I: ItemBelief] Policy<Selection<I>> for Pairwise<I>, checked by solved, with
    fn offers<'a>(&'a self, mdp: &'a Selection<I>, request: Request<'a, Selection<I>>) -> Vec<Offer<'a>> {
        let rule = self.contests.of_gaussians().map(Rule::Pairwise);
        Vec::from_iter(rule.map(|rule| rule.offer(self.softmax, &self.solved, mdp, request)))
    }
);
