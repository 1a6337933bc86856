//! A batch of episodes in the terms of its items.

use super::{Costs, ItemBelief};
use crate::{
    error::{Error, Result},
    mdp::{BmpsWeights, Detail, same_options},
};
use std::sync::Arc;

/// The highest sample limit of a model.
pub const MAX_SAMPLES: usize = 100_000;

/// A [`Request`](crate::Request) for episodes of a [`Selection`](crate::Selection), as its items see it.
#[non_exhaustive]
pub struct ItemRequest<'a, I: ItemBelief> {
    /// The prior belief about each item.
    pub priors: &'a [I],
    /// The costs of sampling each item.
    pub costs: &'a [Costs],
    /// The most samples in one episode.
    pub max_samples: usize,
    /// Where the truth about the items comes from.
    pub worlds: ItemWorlds<'a, I>,
    /// What to record of each episode.
    pub detail: Detail<'a>,
    /// The policies, if every one of them [is BMPS](crate::Policy::as_bmps).
    pub bmps: Option<Arc<[BmpsWeights]>>,
}

/// The [`Worlds`](crate::Worlds) of a [`Selection`](crate::Selection).
#[non_exhaustive]
pub enum ItemWorlds<'a, I: ItemBelief> {
    /// Drawn from these beliefs, one an item.
    DrawnFrom(&'a [I]),
    /// Always these values and nuisances.
    Fixed(&'a [f64], &'a [I::Nuisance]),
    /// These values, with nuisances drawn from the priors.
    Values(&'a [f64]),
    /// For each item a value picked at random from these, with a nuisance drawn from its prior.
    Among(&'a [f64]),
}

impl<I: ItemBelief> ItemRequest<'_, I> {
    /// The policies, for an engine that serves only BMPS; an error if the worlds are of another model.
    pub(crate) fn checked_bmps(&self) -> Result<&[BmpsWeights]> {
        if let ItemWorlds::Fixed(values, _) = self.worlds {
            same_options(values.len(), self.priors.len())?;
        }
        self.bmps
            .as_deref()
            .ok_or_else(|| Error::Unsupported("it serves only BMPS policies over VOI's three features".into()))
    }
}

impl<I: ItemBelief> Clone for ItemRequest<'_, I> {
    fn clone(&self) -> Self {
        Self { bmps: self.bmps.clone(), ..*self }
    }
}

impl<I: ItemBelief> Clone for ItemWorlds<'_, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I: ItemBelief> Copy for ItemWorlds<'_, I> {}
