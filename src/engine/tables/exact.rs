//! The features of beliefs that have no shape in the tables.

use super::probe::Probe;
use crate::{error::Result, item::ItemBelief, math::argmax::Leaders, mdp::checked};

/// An episode's own beliefs.
pub trait Beliefs {
    fn probe(&self, item: usize) -> &dyn Probe;
    fn full_bounds(&self) -> Option<(f64, f64)>;
    fn full(&self) -> Result<f64>;
}

impl<I: ItemBelief> Beliefs for Vec<I> {
    fn probe(&self, item: usize) -> &dyn Probe {
        &self[item]
    }

    fn full_bounds(&self) -> Option<(f64, f64)> {
        I::voi_full_bounds(self)
    }

    fn full(&self) -> Result<f64> {
        checked("full VOI (`voi_full`)", I::voi_full(self), self)
            .or_else(|error| (0..self.len()).try_for_each(|item| self.probe(item).check_cdf()).and(Err(error)))
    }
}

/// Whether full VOI exceeds what is `needed`. `of_others` is the sum of the item VOIs of all but the leader.
pub fn full_exceeds(beliefs: &dyn Beliefs, leaders: Leaders, of_others: f64, needed: f64) -> Result<bool> {
    let (lower, upper) = match beliefs.full_bounds() {
        Some(bounds) => bounds,
        None => (0.0, of_others + beliefs.probe(leaders.leader).checked_item(leaders.best)?),
    };
    Ok(if lower > needed || upper <= needed { lower > needed } else { beliefs.full()? > needed })
}
