//! The pairwise policy, allowing for the contest that can follow.

use super::{contests::Contests, gaussian::Rule, solved::SolvedSelection};
use crate::{
    error::Result,
    item::ItemBelief,
    math::argmax::Leaders,
    mdp::{MetalevelMdp, Offer, Request},
    models::{Gaussian, Sample, Selection, SelectionBelief},
    policies::softmax::{Softmax, acts_on_advantages},
};

/// A policy for any number of alike items that needs no search, and earns more than
/// [`Pairwise`](super::Pairwise) from the same table unless samples run short. It serves the same models.
///
/// Pairwise leaves a contest as soon as another is worth more, although that one would keep. Here a sample is
/// worth its own contest with the leader plus the best of the other contests, so contests get finished.
#[derive(Clone, Debug)]
pub struct Tournament<I = Gaussian> {
    contests: Contests,
    solved: SolvedSelection<I>,
    softmax: Softmax,
}

impl<I: ItemBelief> Tournament<I> {
    /// The greedy policy for `mdp`, or for any other number of the same items at the same costs.
    pub fn new(mdp: &Selection<I>) -> Result<Self> {
        let (contests, solved) = Contests::new(mdp)?;
        Ok(Self { contests, solved, softmax: Softmax::GREEDY })
    }

    /// The policy that takes a softmax of the same advantages, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// How much more than stopping each sample earns, over its own contest and the best other one.
    pub fn advantages(&self, mdp: &Selection<I>, belief: &SelectionBelief<I>) -> impl Iterator<Item = (Sample, f64)> {
        let (leader, gains) = (belief.leader(), self.contests.with_leader(belief));
        let to_open = mdp.costs()[0].sample_cost() + mdp.costs()[0].switch_cost();
        let contests = Leaders::of(gains.iter().map(|gains| gains[0].max(gains[1]) - to_open));
        let later = move |item| contests.rival(item).max(0.0);
        let rivals = (0..gains.len()).filter(|&item| item != leader);
        let of_leader = rivals.map(|item| gains[item][1] + later(item)).fold(0.0, f64::max);
        mdp.computations(belief).map(move |sample @ Sample(item)| {
            let gain = if item == leader { of_leader } else { gains[item][0] + later(item) };
            (sample, gain - mdp.cost(belief, sample))
        })
    }
}

acts_on_advantages!(impl[I: ItemBelief] Policy<Selection<I>> for Tournament<I>, checked by solved, with
    fn offers<'a>(&'a self, mdp: &'a Selection<I>, request: Request<'a, Selection<I>>) -> Vec<Offer<'a>> {
        let rule = self.contests.of_gaussians().map(Rule::Tournament);
        Vec::from_iter(rule.map(|rule| rule.offer(self.softmax, &self.solved, mdp, request)))
    }
);
