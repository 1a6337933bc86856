//! The short way to a new sampling model: a belief about one item.

mod costs;
pub(crate) mod numeric;
mod request;

pub use costs::Costs;
pub use request::{ItemRequest, ItemWorlds, MAX_SAMPLES};

use crate::{
    error::{Error, Result},
    mdp::{Offer, checked},
    rng::SimRng,
};
use std::{fmt::Debug, hash::Hash};

/// The support of an unbounded quantity.
pub(crate) const EVERYWHERE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

/// A belief about one item's value. [`Selection`](crate::Selection) turns it into a metalevel MDP
/// with VOI features.
///
/// The VOI methods have numerical defaults; override those that have a closed form.
/// `laws::check` tests that the methods agree with one another, and `docs/tutorial.md` builds a model
/// step by step.
pub trait ItemBelief: Clone + Debug + Send + Sync + 'static {
    /// What one sample shows.
    type Observation;
    /// Hidden facts besides the value (an unknown variance, say); usually `()`.
    type Nuisance: Clone + Debug + Send + Sync + 'static;

    /// The expected value of the item.
    fn mean(&self) -> f64;

    /// A finite width such as the standard deviation; it only guides numerical integration.
    fn spread(&self) -> f64;

    /// The probability that the value is at most `x`.
    fn cdf(&self, x: f64) -> f64;

    /// The belief after one observation.
    fn update(&self, observation: Self::Observation) -> Self;

    /// The average of `f` over the next observation: a sum over the predictive distribution, or an
    /// integral by [`expectation`](crate::expectation).
    fn average(&self, f: impl Fn(Self::Observation) -> f64) -> f64;

    /// Draws a true value.
    fn sample_value(&self, rng: &mut SimRng) -> f64;

    /// Draws the other hidden facts, given the true value.
    fn sample_nuisance(&self, value: f64, rng: &mut SimRng) -> Self::Nuisance;

    /// Draws an observation, given the truth.
    fn sample_observation(&self, value: f64, nuisance: &Self::Nuisance, rng: &mut SimRng) -> Self::Observation;

    /// Draws a true value and its nuisance together, where that is easier than drawing one given the other.
    /// [`sample_nuisance`](Self::sample_nuisance) then serves only where true values are given.
    fn sample_truth(&self, _rng: &mut SimRng) -> Option<(f64, Self::Nuisance)> {
        None
    }

    /// The log density (or log probability) of `observation`, were `value` the truth, with any nuisance averaged
    /// as this belief sees it. Terms that are free of `value` may be left out. With it a fit can reweight one
    /// set of episodes for all trials.
    fn ln_density(&self, _observation: &Self::Observation, _value: f64) -> Option<f64> {
        None
    }

    /// The lowest and highest possible value; given values outside it are an error.
    fn support(&self) -> (f64, f64) {
        EVERYWHERE
    }

    /// The value of one sample when the best other item is worth `rival`.
    fn voi_myopic(&self, rival: f64) -> f64 {
        self.average(|observation| numeric::gain(self.mean(), self.update(observation).mean(), rival))
    }

    /// The value of so many `samples` against `rival`, if known. There is no default beyond one
    /// sample, because nesting [`average`](Self::average) takes exponential time.
    fn voi_samples(&self, rival: f64, samples: usize) -> Option<f64> {
        (samples == 1).then(|| self.voi_myopic(rival))
    }

    /// The value of learning this item's value, against `rival`.
    fn voi_item(&self, rival: f64) -> f64 {
        numeric::voi_item(self, rival)
    }

    /// The value of learning every item's value.
    fn voi_full(items: &[Self]) -> f64 {
        numeric::voi_full(items)
    }

    /// Lower and upper bounds on [`voi_full`](Self::voi_full), if there are better ones than item VOI gives.
    fn voi_full_bounds(_items: &[Self]) -> Option<(f64, f64)> {
        None
    }

    /// Its mean, its precision and the noise of a sample, if it behaves just as a [`Gaussian`](crate::Gaussian) does.
    /// A vector kernel can then follow people's trials in its place.
    fn as_gaussian(&self) -> Option<[f64; 3]> {
        None
    }

    /// Engines for a [`Selection`](crate::Selection) of such items, to be tried before its own.
    fn offers(_request: ItemRequest<'_, Self>) -> Vec<Offer<'_>> {
        Vec::new()
    }
}

/// Adds the log density of `observation` at each of the `values` to the matching entry of `evidence`.
pub(crate) fn weigh<I: ItemBelief>(
    item: &I,
    observation: &I::Observation,
    values: &[f64],
    evidence: &mut [f64],
) -> Result<()> {
    for (&value, sum) in values.iter().zip(evidence) {
        match item.ln_density(observation, value) {
            Some(f64::NEG_INFINITY) => *sum = f64::NEG_INFINITY,
            Some(ln_density) => *sum += checked("`ln_density`", ln_density, item)?,
            None => return Err(Error::Unsupported("these items cannot be reweighted: implement `ln_density`".into())),
        }
    }
    Ok(())
}

/// An item with finitely many observations. It makes a [`Selection`](crate::Selection)
/// [`Finite`](crate::Finite), symmetry included.
pub trait FiniteItem: ItemBelief {
    /// A sortable stand-in, equal only for items that behave identically.
    type Key: Ord + Hash + Send + Sync + 'static;

    /// Every possible next observation, with its probability.
    fn observations(&self) -> impl Iterator<Item = (Self::Observation, f64)>;

    /// This belief's key.
    fn key(&self) -> Self::Key;
}
