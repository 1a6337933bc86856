//! What to fit, and how hard to try.

use super::parameter::Parameter;
use crate::trial::Subset;
use serde::{Deserialize, Serialize};

/// Where a fit puts the points at which it scores the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Search {
    /// Sobol points to start, then rounds of points drawn from the posterior so far. They may leave the ranges.
    Adaptive,
    /// The paper's search: Sobol points alone, within the ranges.
    Sobol,
}

/// How a fit turns the scores of its points into estimates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Estimator {
    /// The posterior under a smooth emulator of the scores, with errors that count differences between subjects.
    Posterior,
    /// The paper's: the mean and standard deviation of the best 30 settings of a Sobol search. It is biased
    /// towards the middle of the ranges, and its spread is no measure of error.
    BestPoints,
}

/// A parameter that differs by the levels of a condition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Variation {
    pub parameter: String,
    pub column: String,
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
    /// Only format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) estimator: Option<Estimator>,
    /// The points in an ordinary round of an adaptive search.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) round: Option<usize>,
    /// Whether the search may add rounds beyond its `points`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) refines: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) method: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) hierarchical: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) vary: Vec<Variation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) draws: Option<usize>,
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
            estimator: Some(Estimator::Posterior),
            round: None,
            refines: false,
            method: None,
            hierarchical: false,
            vary: Vec::new(),
            draws: None,
        }
    }

    /// The seed of all random numbers.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Sets the search. The default is adaptive, or Sobol for [`Estimator::BestPoints`].
    #[must_use]
    pub fn search(self, search: Search) -> Self {
        Self { search: Some(search), ..self }
    }

    /// Sets the estimator.
    #[must_use]
    pub fn estimator(self, estimator: Estimator) -> Self {
        Self { estimator: Some(estimator), ..self }
    }

    /// Sets the likelihood by its [name](super::Scorer::method), in place of the one that the model prefers.
    #[must_use]
    pub fn method(self, method: impl Into<String>) -> Self {
        Self { method: Some(method.into()), ..self }
    }

    /// Sets how many points the search tries, up to 65,536. An adaptive search rounds it up to whole rounds, and
    /// then adds no more of its own accord.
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

    /// Sets the draws that each of the four chains keeps, from 10 to 10,000. The default is 1,000.
    #[must_use]
    pub fn draws(self, draws: usize) -> Self {
        Self { draws: Some(draws), ..self }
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

    /// Fits each `"subject"` of each data set, or each value of the condition of this name. Several `columns`,
    /// with commas between them, are crossed.
    #[must_use]
    pub fn by(self, columns: impl Into<String>) -> Self {
        Self { by: Some(columns.into()), ..self }
    }

    /// Sets whether each data set has parameters of its own.
    #[must_use]
    pub fn separate(self, separate: bool) -> Self {
        Self { separate, ..self }
    }

    /// Sets whether subjects have parameters of their own, which are normal around the population's.
    #[must_use]
    pub fn hierarchical(self, hierarchical: bool) -> Self {
        Self { hierarchical, ..self }
    }

    /// Lets `parameter` alone differ by the levels of the condition `column`.
    #[must_use]
    pub fn vary(mut self, parameter: impl Into<String>, column: impl Into<String>) -> Self {
        self.vary.push(Variation { parameter: parameter.into(), column: column.into() });
        self
    }

    /// Seeks the parameter `name` from `low` to `high`, and never beyond.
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

    /// The names of the conditions that the fit may use.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        let by = self.by.iter().flat_map(|by| by.split(',').map(str::trim).chain([by.as_str()]));
        by.chain(self.vary.iter().map(|variation| &*variation.column))
    }

    pub(crate) fn is_format_1(&self) -> bool {
        self.estimator.is_none()
    }

    /// Settings of format 1 as they are run today. A Sobol search keeps its points and its estimator.
    pub(super) fn migrated(self) -> Self {
        match self.search {
            _ if !self.is_format_1() => self,
            Some(Search::Sobol) => self.estimator(Estimator::BestPoints),
            _ => Self { points: None, ..self.estimator(Estimator::Posterior) },
        }
    }

    /// Whether these, with their defaults filled in, ask for the job that format 1 saved as `earlier`. The defaults
    /// of the two formats differ, so only what the user chose is compared.
    pub(super) fn continues(&self, earlier: &Self) -> bool {
        let common = |one: &Self| (one.seed, one.simulations, one.quick, one.trials, one.by.clone(), one.separate);
        let is_kept = |(own, old): (&Parameter, &Parameter)| {
            let is_alike = (own.low, own.high) == (old.low, old.high) || (own.limits.is_some() && old.is_free());
            own.name == old.name && is_alike
        };
        let has_its_points = self.search == earlier.search && self.points == earlier.points;
        earlier.is_format_1()
            && common(self) == common(earlier)
            && !(self.hierarchical || self.method.is_some() || !self.vary.is_empty())
            && self.ranges.len() == earlier.ranges.len()
            && self.ranges.iter().zip(&earlier.ranges).all(is_kept)
            && (self.search == Some(Search::Adaptive) || has_its_points)
    }
}
