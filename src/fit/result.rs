//! What a fit found.

use super::{Fingerprint, FitSettings, Group, Model, Parameter, Score, group::Grouping};
use crate::{
    error::{Error, Result},
    files::load_json,
    math::stats::Moments,
    rng::SimRng,
    trial::{Dataset, Simulator, Subset, simulate_by_group},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The file that holds a [`Fit`]. It is written last, so a folder that has it is finished.
pub(super) const FIT_FILE: &str = "fit.json";

/// One parameter's fitted value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ParameterEstimate {
    /// The parameter's name.
    pub name: String,
    /// The estimate.
    pub mean: f64,
    /// Its uncertainty, as the [`Search`](super::Search) defines it; 0 if the parameter was fixed.
    pub sd: f64,
    /// Whether an end of the range is within one `sd` or 1% of the range, so that the best value may lie beyond.
    pub at_bound: bool,
}

impl ParameterEstimate {
    pub(super) fn new(parameter: &Parameter, mean: f64, sd: f64) -> Self {
        let Parameter { name, low, high } = parameter;
        let at_bound = parameter.is_free() && f64::min(mean - low, high - mean) <= sd.max(0.01 * (high - low));
        Self { name: name.clone(), mean, sd, at_bound }
    }
}

/// A figure for the trials that were fitted, and for those held out, if any were.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Halves {
    /// For the fitted trials.
    pub train: f64,
    /// For the held-out trials.
    pub test: Option<f64>,
}

impl Halves {
    fn total(parts: impl Iterator<Item = Self>) -> Self {
        parts.fold(Self { train: 0.0, test: None }, |sum, part| Self {
            train: sum.train + part.train,
            test: [sum.test, part.test].into_iter().flatten().reduce(|a, b| a + b),
        })
    }
}

/// How well a group's estimates describe its trials in one data set, on fresh simulations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DatasetScore {
    /// The data set's name.
    pub name: String,
    /// The simulations for each set of ratings.
    pub simulations: usize,
    /// The summary likelihood of the fitted trials, if the group has any here.
    pub train: Option<Score>,
    /// That of the held-out trials.
    pub test: Option<Score>,
    /// The model's [own likelihood](Model::exact_log_likelihood), which cannot be ranked against a summary's.
    pub exact_log_likelihood: Option<Halves>,
}

/// The fit to one group of trials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupFit {
    /// Which trials.
    pub group: Group,
    /// How many of them there were to fit.
    pub trials: usize,
    /// Every parameter, in the model's order; none if the group could not be fitted.
    pub estimates: Vec<ParameterEstimate>,
    /// The scores in each data set that the group has trials in.
    pub datasets: Vec<DatasetScore>,
    /// Why the estimates are missing, or should be read with care.
    pub warning: Option<String>,
}

impl GroupFit {
    /// Whether the group had enough trials to get estimates.
    pub fn is_fitted(&self) -> bool {
        !self.datasets.is_empty()
    }

    /// The estimates as a [`Model`] takes them.
    pub fn values(&self) -> Vec<f64> {
        self.estimates.iter().map(|estimate| estimate.mean).collect()
    }

    /// The summary log-likelihood over all data sets.
    pub fn log_likelihood(&self) -> Halves {
        Halves::total(self.datasets.iter().map(|scores| Halves {
            train: scores.train.map_or(0.0, |score| score.log_likelihood),
            test: scores.test.map(|score| score.log_likelihood),
        }))
    }
}

/// A finished fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fit {
    pub(super) settings: FitSettings,
    /// The data that it was made from.
    pub datasets: Vec<Fingerprint>,
    /// The groups: one, unless the fit was separate or by a column.
    pub groups: Vec<GroupFit>,
    /// For each data set, each trial's summary log-likelihood; `None` where its group could not be fitted.
    pub trial_log_likelihoods: Vec<Vec<Option<f64>>>,
}

impl Fit {
    /// Loads the fit that was finished in `folder`.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let (folder, path) = (folder.as_ref(), folder.as_ref().join(FIT_FILE));
        if !path.exists() {
            let folder = folder.display();
            return Err(Error::Data(format!(
                "{folder} holds no finished fit; run the fit to its end, or check the path"
            )));
        }
        load_json(path)
    }

    /// The trials that were fitted.
    pub fn trained_on(&self) -> Subset {
        self.settings.trials
    }

    /// The column that the groups are by, if any.
    pub fn by(&self) -> Option<&str> {
        self.settings.by.as_deref()
    }

    /// Every parameter, with the range that was searched.
    pub fn parameters(&self) -> &[Parameter] {
        &self.settings.ranges
    }

    /// The estimates of the only group, or else the mean and standard deviation of the groups' estimates.
    pub fn estimates(&self) -> Vec<ParameterEstimate> {
        let fitted: Vec<&GroupFit> = self.groups.iter().filter(|group| group.is_fitted()).collect();
        if let [only] = fitted[..] {
            return only.estimates.clone();
        }
        let across_groups = |(index, parameter): (usize, &Parameter)| {
            let moments: Moments = fitted.iter().filter_map(|group| Some(group.estimates.get(index)?.mean)).collect();
            ParameterEstimate { sd: moments.variance().sqrt(), ..ParameterEstimate::new(parameter, moments.mean, 0.0) }
        };
        self.parameters().iter().enumerate().map(across_groups).collect()
    }

    /// The summary log-likelihood over all groups and data sets.
    pub fn log_likelihood(&self) -> Halves {
        Halves::total(self.groups.iter().map(GroupFit::log_likelihood))
    }

    /// Simulates the trials of `dataset` in `subset` as [`simulate_like`](crate::simulate_like) does, each at
    /// its own group's estimates. Trials of a group that has none are left out.
    pub fn simulate_like(
        &self,
        model: &dyn Model,
        dataset: &Dataset,
        subset: Subset,
        repeats: usize,
        seed: u64,
    ) -> Result<Dataset> {
        let (hash, design) = (Fingerprint::of(dataset).sha256, dataset.select(subset)?);
        let name = self.datasets.iter().find(|known| known.sha256 == hash).map_or(dataset.name(), |known| &known.name);
        let group_of = self.grouping().of_trials(name, &design)?;
        let fitted: Vec<&GroupFit> =
            self.groups.iter().filter(|fit| fit.is_fitted() && group_of.contains(&fit.group)).collect();
        if fitted.is_empty() {
            return Err(Error::Data(format!("the fit is by group, and has none of the groups in {}", dataset.name())));
        }
        let simulator = |(index, fit): (usize, &&GroupFit)| {
            model.simulator(&fit.values(), dataset, SimRng::subseed(seed, 1 + index as u64))
        };
        let simulators: Vec<Box<dyn Simulator>> =
            fitted.par_iter().enumerate().map(simulator).collect::<Result<_>>()?;
        let simulator_of: Vec<_> =
            group_of.iter().map(|group| fitted.iter().position(|fit| fit.group == *group)).collect();
        simulate_by_group(&simulators, &simulator_of, &design, repeats, SimRng::subseed(seed, 0))
    }

    pub(super) fn grouping(&self) -> Grouping<'_> {
        Grouping { by: self.by(), separate: self.settings.separate }
    }
}
