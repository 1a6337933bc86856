//! What a fit found.

mod assessment;
mod compare;
mod estimate;
mod inferred;
mod sequences;
mod simulators;
mod tables;
mod verdict;

pub use assessment::{DatasetScore, Halves};
pub use compare::{Comparison, Difference, compare};
#[cfg(feature = "report")]
pub(crate) use compare::{compare_as_scored, difference};
pub use estimate::{Effect, ParameterEstimate, Side};
pub use inferred::Draws;
pub(crate) use inferred::Inferred;
pub use simulators::Simulators;
pub(crate) use tables::{PointsTable, save_draws};
pub(crate) use verdict::group_warning;

use super::{
    Fingerprint, FitSettings, Identity, Model, SavedScale,
    copies::{copy_path, load_copies},
    layout::{Group, MIN_TRIALS, Resampled},
    parameter::Parameter,
    posterior::caution,
    scoring::Scoring,
};
use crate::{
    error::{Error, Result},
    files::load_json,
    math::stats::Moments,
    trial::{Dataset, Subset},
};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The file that holds a [`Fit`]. It is written last, so a folder that has it is finished.
pub(crate) const FIT_FILE: &str = "fit.json";

/// The fit to one group of trials.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupFit {
    /// Which trials.
    pub group: Group,
    /// How many of them there were to fit.
    pub trials: usize,
    /// Every parameter, in the model's order; none if the group could not be fitted. Where a parameter varies
    /// within the group, this is its value at the first level.
    pub estimates: Vec<ParameterEstimate>,
    /// The scores in each data set that the group has trials in.
    pub datasets: Vec<DatasetScore>,
    /// Why the estimates are missing, or should be read with care.
    pub warning: Option<String>,
    /// What the errors treat as independent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resampled: Option<Resampled>,
    /// The covariance of the estimates, followed by any effects.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covariance: Vec<Vec<f64>>,
    /// The group's own [`shift`](Effect::shift) for each of the fit's effects.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shifts: Vec<f64>,
    /// In a hierarchical fit, what the subject's own trials suggest for each parameter, without the population.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unpooled: Vec<f64>,
}

impl GroupFit {
    /// Whether the group had enough trials to get estimates.
    pub fn is_fitted(&self) -> bool {
        self.trials >= MIN_TRIALS || !self.estimates.is_empty()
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

/// The population of a hierarchical fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Population {
    /// The median of every parameter.
    pub estimates: Vec<ParameterEstimate>,
    /// The standard deviation of each free parameter between subjects, on its scale.
    pub between_subjects: Vec<ParameterEstimate>,
    /// The covariance of the medians, followed by any effects.
    pub covariance: Vec<Vec<f64>>,
}

/// A finished fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fit {
    /// The model that was fitted. A fit of format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Identity>,
    pub(super) settings: FitSettings,
    /// The data that it was made from.
    pub datasets: Vec<Fingerprint>,
    /// The scale of each data set's ratings, which the fit keeps on any data; `None` where they never vary.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rating_scales: Vec<Option<SavedScale>>,
    /// The population, if the fit is hierarchical.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub population: Option<Population>,
    /// The differences between conditions that were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Effect>,
    /// What the model and the search have to say of this fit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The groups: one, unless the fit was separate, by a column or hierarchical.
    pub groups: Vec<GroupFit>,
    /// For each data set, the summary log-likelihood of each trial and then each time-out; `None` where its group
    /// could not be fitted.
    pub trial_log_likelihoods: Vec<Vec<Option<f64>>>,
    /// Draws of the free parameters, effects and spreads, unless the fit is of several groups apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draws: Option<Draws>,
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
        let mut fit: Self = load_json(path)?;
        if fit.rating_scales.is_empty() && copy_path(folder, 0).exists() {
            fit.rating_scales = load_copies(folder, &fit.datasets, &[])?.iter().map(SavedScale::of).collect();
        }
        Ok(fit)
    }

    /// Whether `model` is the one that was fitted, as far as the fit recorded it. `dataset` is its first.
    pub fn is_of(&self, model: &dyn Model, dataset: &Dataset) -> Result<bool> {
        if !model.parameters().iter().map(|own| &own.name).eq(self.parameters().iter().map(|saved| &saved.name)) {
            return Ok(false);
        }
        let values = Vec::from_iter(self.estimates().iter().map(|estimate| estimate.mean));
        let is_own = |saved: &Identity| Ok(Scoring::new(model, dataset, &values).identity()?.behaves_as(saved));
        self.model.as_ref().map_or(Ok(true), is_own)
    }

    /// The trials that were fitted.
    pub fn trained_on(&self) -> Subset {
        self.settings.trials
    }

    /// The columns that the groups are by, if any.
    pub fn by(&self) -> Option<&str> {
        self.settings.grouping().by
    }

    /// Every parameter, with the range in which its search started.
    pub fn parameters(&self) -> &[Parameter] {
        &self.settings.ranges
    }

    /// The groups that got estimates.
    pub fn fitted_groups(&self) -> impl Iterator<Item = &GroupFit> {
        self.groups.iter().filter(|group| group.is_fitted())
    }

    /// Whether it has several groups that were fitted apart.
    pub fn is_by_group(&self) -> bool {
        self.population.is_none() && self.fitted_groups().count() > 1
    }

    /// The estimates of the population or of the only group. For groups that were fitted apart, they are the mean
    /// and standard deviation of the groups' estimates, with the interval of that mean.
    pub fn estimates(&self) -> Vec<ParameterEstimate> {
        let fitted: Vec<&GroupFit> = self.fitted_groups().collect();
        let across_groups = |(index, parameter): (usize, &Parameter)| {
            let moments: Moments = fitted.iter().filter_map(|group| Some(group.estimates.get(index)?.mean)).collect();
            let reach = 1.96 * caution(moments.count - 1.0) * moments.estimate().se;
            ParameterEstimate {
                sd: moments.variance().sqrt(),
                ..ParameterEstimate::normal(parameter, moments.mean, 0.0, reach)
            }
        };
        match (&self.population, &fitted[..]) {
            (Some(population), _) => population.estimates.clone(),
            (None, [only]) => only.estimates.clone(),
            _ => self.parameters().iter().enumerate().map(across_groups).collect(),
        }
    }

    /// The number of values that were estimated.
    pub fn free_parameters(&self) -> usize {
        let free = self.parameters().iter().filter(|parameter| parameter.is_free()).count();
        free * self.fitted_groups().count() + self.effects.len()
    }

    /// The summary log-likelihood over all groups and data sets.
    pub fn log_likelihood(&self) -> Halves {
        Halves::total(self.groups.iter().map(GroupFit::log_likelihood))
    }
}
