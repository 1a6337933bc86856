//! Trials that belong together.

use super::Trial;
use crate::{
    error::{Error, Result},
    math::stats::Moments,
};
use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
};

/// Which of a data set's trials to use, by the parity of their ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "data", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Subset {
    /// Every trial.
    #[default]
    All,
    /// Trials with even ids, which the paper fits.
    Even,
    /// Trials with odd ids, which the paper predicts.
    Odd,
}

impl Subset {
    /// Whether `trial` is among these.
    pub fn contains(self, trial: &Trial) -> bool {
        match self {
            Self::All => true,
            Self::Even => trial.id % 2 == 0,
            Self::Odd => trial.id % 2 != 0,
        }
    }
}

/// One experiment's trials: at least one, all with the same number of items.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    name: String,
    condition_names: Vec<String>,
    trials: Vec<Trial>,
}

impl Dataset {
    /// A data set whose trials have no conditions.
    pub fn new(name: impl Into<String>, trials: Vec<Trial>) -> Result<Self> {
        Self::with_conditions(name, Vec::new(), trials)
    }

    /// A data set whose trials each have a value for every one of `condition_names`.
    pub fn with_conditions(name: impl Into<String>, condition_names: Vec<String>, trials: Vec<Trial>) -> Result<Self> {
        let name = name.into();
        let first = trials.first().ok_or_else(|| Error::Data(format!("{name} has no trials")))?;
        let mut seen = HashSet::new();
        if let Some(twice) = condition_names.iter().find(|&condition| !seen.insert(condition)) {
            return Err(Error::Data(format!("{name} has two conditions called {twice}; give each its own name")));
        }
        trials.iter().try_for_each(|trial| trial.check_shape(first.ratings.len(), condition_names.len()))?;
        Ok(Self { name, condition_names, trials })
    }

    /// What to call it in tables and figures.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same trials under another name.
    #[must_use]
    pub fn renamed(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The number of items in each trial.
    pub fn items(&self) -> usize {
        self.trials[0].ratings.len()
    }

    /// The trials, in the order given.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The names of the further columns that describe each trial.
    pub fn condition_names(&self) -> &[String] {
        &self.condition_names
    }

    /// The mean rating, taking each item once a trial.
    pub fn rating_mean(&self) -> f64 {
        self.rating_moments().mean
    }

    /// The standard deviation of the ratings, with n − 1 in the denominator.
    pub fn rating_sd(&self) -> f64 {
        self.rating_moments().variance().sqrt()
    }

    fn rating_moments(&self) -> Moments {
        self.trials.iter().flat_map(|trial| trial.ratings.iter().copied()).collect()
    }

    /// The trials in `subset`, as a data set of the same name; an error if there are none.
    pub fn select(&self, subset: Subset) -> Result<Self> {
        self.with_trials(self.trials.iter().filter(|trial| subset.contains(trial)).cloned().collect()).map_err(|_| {
            let half = format!("{subset:?}").to_lowercase();
            Error::Data(format!("{} has no trial with an {half} id; use all trials, or renumber them", self.name))
        })
    }

    /// A data set of the same name and conditions that holds other trials.
    pub fn with_trials(&self, trials: Vec<Trial>) -> Result<Self> {
        Self::with_conditions(self.name.clone(), self.condition_names.clone(), trials)
    }

    /// Each subject with their trials, in order of first appearance.
    pub fn by_subject(&self) -> Vec<(&str, Vec<&Trial>)> {
        let groups = self.group_by(Trial::subject).into_iter();
        groups
            .map(|group| (self.trials[group[0]].subject(), group.iter().map(|&at| &self.trials[at]).collect()))
            .collect()
    }

    /// The positions of the trials that share each `key`, in order of first appearance.
    pub(crate) fn group_by<'a, K: Eq + Hash>(&'a self, key: impl Fn(&'a Trial) -> K) -> Vec<Vec<usize>> {
        positions_by_key(self.trials.iter().map(key))
    }
}

/// The positions of each distinct key among `keys`, in order of first appearance.
pub(crate) fn positions_by_key<K: Eq + Hash>(keys: impl IntoIterator<Item = K>) -> Vec<Vec<usize>> {
    let mut known = HashMap::new();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (position, key) in keys.into_iter().enumerate() {
        let group = *known.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(position);
    }
    groups
}
