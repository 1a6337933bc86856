//! A selection among items with finitely many observations.

use super::{Sample, Selection, SelectionBelief};
use crate::{
    item::FiniteItem,
    mdp::{Combination, Finite, Layout, Parts},
};

/// The [`Finite::Key`] of a [`Selection`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SelectionKey<K>(Box<[ItemKey<K>]>);

/// Items are interchangeable only if their costs are too.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct ItemKey<K> {
    belief: K,
    count: u32,
    first_with_these_costs: u16,
    in_focus: bool,
}

impl<I: FiniteItem> Finite for Selection<I> {
    type Key = SelectionKey<I::Key>;

    const SIZES: &'static str = "`max_samples` or `items`";

    fn outcomes(&self, belief: &Self::Belief, Sample(item): Sample) -> impl Iterator<Item = (Self::Belief, f64)> {
        belief.items[item].observations().map(move |(observation, probability)| {
            let mut next = belief.clone();
            next.observe(item, observation);
            (next, probability)
        })
    }

    fn key(&self, belief: &Self::Belief) -> Self::Key {
        let key = |(index, item): (usize, &I)| ItemKey {
            belief: item.key(),
            count: belief.counts[index] as u32,
            first_with_these_costs: self.costs.iter().take_while(|&costs| *costs != self.costs[index]).count() as u16,
            in_focus: belief.focus == Some(index),
        };
        SelectionKey(belief.items.iter().enumerate().map(key).collect())
    }

    fn symmetric_key(&self, belief: &Self::Belief) -> Self::Key {
        let mut key = self.key(belief);
        key.0.sort_unstable();
        key
    }

    fn parts(&self) -> Option<&dyn Parts<Self::Belief, Sample, Self::Key>> {
        Some(self)
    }
}

impl<I: FiniteItem> Parts<SelectionBelief<I>, Sample, SelectionKey<I::Key>> for Selection<I> {
    fn count(&self) -> usize {
        self.costs.len()
    }

    fn layout(&self) -> Layout {
        let items: Vec<_> = self.priors().iter().map(I::key).zip(&self.costs).collect();
        let parts = items.iter().map(|item| item.1.of_part(items.iter().take_while(|&other| other != item).count()));
        Layout { parts: parts.collect(), combination: Combination::Highest, limit: Some(self.max_samples) }
    }

    fn part_of(&self, Sample(item): Sample) -> usize {
        item
    }

    fn part_key(&self, belief: &SelectionBelief<I>, item: usize) -> SelectionKey<I::Key> {
        let (belief, count) = (belief.items[item].key(), belief.counts[item] as u32);
        SelectionKey([ItemKey { belief, count, first_with_these_costs: 0, in_focus: false }].into())
    }

    fn part_value(&self, belief: &SelectionBelief<I>, item: usize) -> f64 {
        belief.items[item].mean()
    }

    fn focus(&self, belief: &SelectionBelief<I>) -> Option<usize> {
        belief.focus
    }
}
