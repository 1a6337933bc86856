//! What to fit, and how hard to try.

use super::Parameter;
use crate::trial::Subset;
use serde::{Deserialize, Serialize};

/// How a fit looks for the best parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Search {
    /// Sobol points to start, then rounds that close in on the peak of a quadratic fitted through the noise.
    /// The estimate is that peak. Its `sd` joins the sampling error of the trials, from the quadratic's
    /// curvature, and the error of simulation, from a bootstrap over the points.
    Adaptive,
    /// The paper's search: Sobol points alone, which all groups share and machines can divide. The estimate
    /// and its `sd` are the mean and standard deviation of the best 30 settings.
    Sobol,
}

/// The settings of a [`Fitting`](super::Fitting), or of the fits in a [`Recovering`](super::Recovering).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FitSettings {
    pub(super) seed: u64,
    pub(super) search: Option<Search>,
    pub(super) points: Option<usize>,
    pub(super) simulations: Option<usize>,
    pub(super) quick: bool,
    pub(super) trials: Subset,
    pub(super) by: Option<String>,
    pub(super) separate: bool,
    pub(super) ranges: Vec<Parameter>,
}

impl FitSettings {
    /// One adaptive fit to the even trials of all data sets, scored on the odd ones too.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            search: None,
            points: None,
            simulations: None,
            quick: false,
            trials: Subset::Even,
            by: None,
            separate: false,
            ranges: Vec::new(),
        }
    }

    /// The seed of all random numbers.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Sets the search. The default is adaptive, or Sobol for a fit [`by`](Self::by) group.
    #[must_use]
    pub fn search(self, search: Search) -> Self {
        Self { search: Some(search), ..self }
    }

    /// Sets how many points the search tries, up to 65,536. An adaptive search rounds it to whole rounds.
    #[must_use]
    pub fn points(self, points: usize) -> Self {
        Self { points: Some(points), ..self }
    }

    /// Sets the simulations for each set of ratings at each point. By default they are the paper's 50,000
    /// where a bank is reweighted, and otherwise share a fixed budget.
    #[must_use]
    pub fn simulations(self, simulations: usize) -> Self {
        Self { simulations: Some(simulations), ..self }
    }

    /// Sets whether the default points and simulations are cut, for a first look.
    #[must_use]
    pub fn quick(self, quick: bool) -> Self {
        Self { quick, ..self }
    }

    /// Sets the trials to fit. The others are held out.
    #[must_use]
    pub fn trials(self, trials: Subset) -> Self {
        Self { trials, ..self }
    }

    /// Fits each `"subject"` of each data set, or each value of the condition of this name.
    #[must_use]
    pub fn by(self, column: impl Into<String>) -> Self {
        Self { by: Some(column.into()), ..self }
    }

    /// Sets whether each data set has parameters of its own.
    #[must_use]
    pub fn separate(self, separate: bool) -> Self {
        Self { separate, ..self }
    }

    /// Seeks the parameter `name` from `low` to `high`.
    #[must_use]
    pub fn range(mut self, name: impl Into<String>, low: f64, high: f64) -> Self {
        self.ranges.push(Parameter::new(name, low, high));
        self
    }

    /// Holds the parameter `name` at `value`.
    #[must_use]
    pub fn fix(self, name: impl Into<String>, value: f64) -> Self {
        self.range(name, value, value)
    }
}
