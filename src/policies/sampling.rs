//! What the baselines need to know of a model whose computations sample items.

use crate::{
    item::ItemBelief,
    mdp::Voi,
    models::{Correlated, Costs, Sample, Selection, Stopping, Tornado, Unattended},
};

/// A model whose computations are samples of its options: a [`Selection`] of any items, [`Correlated`], or
/// your own. It unlocks [`LookAhead`](crate::LookAhead), [`Thompson`](crate::Thompson) and
/// [`EqualAllocation`](crate::EqualAllocation).
pub trait Sampling: Voi<Computation = Sample> {
    /// How often each item has been sampled.
    fn counts(belief: &Self::Belief) -> &[usize];

    /// The costs of sampling each item.
    fn costs(&self) -> &[Costs];

    /// The most samples in one episode.
    fn max_samples(&self) -> usize;
}

impl<I: ItemBelief> Sampling for Selection<I> {
    fn counts(belief: &Self::Belief) -> &[usize] {
        belief.counts()
    }

    fn costs(&self) -> &[Costs] {
        Selection::costs(self)
    }

    fn max_samples(&self) -> usize {
        Selection::max_samples(self)
    }
}

/// For models whose own methods give these, by way of `$items`.
macro_rules! sampling {
    ($($model:ty $(, through $items:ident)?;)*) => {$(
        impl Sampling for $model {
            fn counts(belief: &Self::Belief) -> &[usize] {
                belief.counts()
            }

            fn costs(&self) -> &[Costs] {
                self$(.$items())?.costs()
            }

            fn max_samples(&self) -> usize {
                self$(.$items())?.max_samples()
            }
        }
    )*};
}

sampling! { Correlated; Stopping; Tornado; Unattended, through items; }
