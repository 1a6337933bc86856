//! Models as a search sees them: named, bounded parameters that give a simulator.

use super::{OptimalSampling, Summary};
use crate::{
    error::Result,
    trial::{Dataset, Simulator, Trial},
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Cannot be named outside the crate, so only the crate's own models can claim a fast path.
pub struct Token;

/// A parameter, with the range in which it is sought. It is fixed if the two ends are equal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in settings and results.
    pub name: String,
    /// The lowest value.
    pub low: f64,
    /// The highest value.
    pub high: f64,
}

impl Parameter {
    /// The parameter `name`, from `low` to `high`.
    pub fn new(name: impl Into<String>, low: f64, high: f64) -> Self {
        Self { name: name.into(), low, high }
    }

    /// Whether it has a range to search.
    pub fn is_free(&self) -> bool {
        self.low < self.high
    }
}

/// Anything that can be fitted and recovered. `values` are always in the order of
/// [`parameters`](Self::parameters), and `dataset` holds all trials, whichever are being fitted.
pub trait Model: Sync {
    /// The parameters, with their default ranges.
    fn parameters(&self) -> Vec<Parameter>;

    /// The model at `values`, for the people of `dataset`. Any search for policies should use `seed`.
    fn simulator(&self, values: &[f64], dataset: &Dataset, seed: u64) -> Result<Box<dyn Simulator>>;

    /// Cheaply refuses `values` or a `dataset` that the model cannot take. A fit calls it with the ends of
    /// the ranges before it writes anything.
    fn check(&self, _values: &[f64], _dataset: &Dataset) -> Result<()> {
        Ok(())
    }

    /// The summary to score `dataset` by, if not its [`Bins`](super::Bins).
    fn summary(&self, _dataset: &Dataset) -> Option<Arc<dyn Summary>> {
        None
    }

    /// The finite log-likelihood of `trial`, if the model can compute one without simulation. A fit then
    /// maximises that, and uses the summary only for the scores that it reports. Whether there is one may
    /// depend on the number of items, and on nothing else.
    fn exact_log_likelihood(&self, _values: &[f64], _trial: &Trial) -> Option<f64> {
        None
    }

    #[doc(hidden)]
    fn as_optimal_sampling(&self, _: Token) -> Option<&OptimalSampling> {
        None
    }
}
