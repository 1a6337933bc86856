//! The solution of the two-item problem, for policies that apply it among more items.

use super::{
    gaussian::{self, PairGains},
    lattice::Pair,
    solved::{SolvedSelection, behaviour},
};
use crate::{
    error::Result,
    item::ItemBelief,
    models::{Gaussian, Selection, SelectionBelief},
};
use std::{any::Any, sync::Arc};

#[derive(Clone, Debug)]
pub(super) enum Contests {
    /// Only the difference of the means matters, which is faster, and holds for any prior means.
    Gaussian(PairGains),
    Lattice(Arc<Pair>),
}

impl Contests {
    /// Also the models that they serve.
    pub fn new<I: ItemBelief>(mdp: &Selection<I>) -> Result<(Self, SolvedSelection<I>)> {
        let (contests, solved) = match (mdp as &dyn Any).downcast_ref::<Selection<Gaussian>>() {
            Some(gaussians) => (Self::Gaussian(PairGains::new(gaussians)?), gaussian::solved(mdp)),
            None => (Self::Lattice(Arc::new(Pair::of_alike(mdp)?)), SolvedSelection::new(mdp, behaviour)),
        };
        Ok((contests, solved.of_any_number()))
    }

    /// What sampling `item` is worth, and what sampling `other`, before that sample's cost, if there are no others.
    fn gains<I: ItemBelief>(&self, belief: &SelectionBelief<I>, item: usize, other: usize) -> [f64; 2] {
        match self {
            Self::Gaussian(gains) => gains.of(gaussian::standing(belief, item), gaussian::standing(belief, other)),
            Self::Lattice(pair) => pair.gains(belief, item, other),
        }
    }

    /// For each item's contest, the gains from sampling it and from sampling the leader.
    pub fn with_leader<I: ItemBelief>(&self, belief: &SelectionBelief<I>) -> Vec<[f64; 2]> {
        let gains = |item| if item == belief.leader() { [0.0; 2] } else { self.gains(belief, item, belief.leader()) };
        (0..belief.items().len()).map(gains).collect()
    }

    pub fn of_gaussians(&self) -> Option<&PairGains> {
        if let Self::Gaussian(gains) = self { Some(gains) } else { None }
    }
}
