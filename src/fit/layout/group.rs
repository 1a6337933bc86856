//! The trials that share one set of estimates.

use crate::{
    error::{Error, Result},
    trial::{Dataset, Trial},
};
use serde::{Deserialize, Serialize};
use std::fmt;

pub(crate) const SUBJECT: &str = "subject";

/// The trials that share one set of estimates: all of them, unless a field narrows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// The name of their data set.
    pub dataset: Option<String>,
    /// Their subject, or their value of each column that the fit is by.
    pub value: Option<String>,
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.dataset, &self.value) {
            (Some(dataset), Some(value)) => write!(f, "{dataset} {value}"),
            (Some(name), None) | (None, Some(name)) => f.write_str(name),
            (None, None) => f.write_str("all"),
        }
    }
}

/// How trials are divided into groups.
#[derive(Clone, Copy)]
pub(crate) struct Grouping<'a> {
    pub by: Option<&'a str>,
    pub separate: bool,
}

impl Grouping<'_> {
    /// The group of each trial and then each time-out of `dataset`, which goes by `name`. A subject belongs to one
    /// data set.
    pub fn of_trials(self, name: &str, dataset: &Dataset) -> Result<Vec<Group>> {
        let columns = self.names(dataset).into_iter().map(|by| Column::of(dataset, by, "by"));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let group = |trial: &Trial| Group {
            dataset: (self.separate || columns.contains(&Column::Subject)).then(|| name.to_owned()),
            value: self.by.map(|_| Vec::from_iter(columns.iter().map(|column| column.value(trial))).join(", ")),
        };
        Ok(dataset.started().map(group).collect())
    }

    pub fn is_by_subject(self) -> bool {
        self.by.is_some_and(|by| by.split(',').any(|name| name.trim().eq_ignore_ascii_case(SUBJECT)))
    }

    fn names(&self, dataset: &Dataset) -> Vec<&str> {
        match self.by {
            Some(by) if dataset.condition_names().iter().any(|own| own == by) => vec![by],
            by => by.iter().flat_map(|by| by.split(',')).map(str::trim).collect(),
        }
    }
}

/// Where a data set holds what a user names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Column {
    Subject,
    Condition(usize),
}

impl Column {
    /// The column that the `setting` calls `name`.
    pub fn of(dataset: &Dataset, name: &str, setting: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case(SUBJECT) {
            return Ok(Self::Subject);
        }
        dataset.find_condition(name).map(Self::Condition).ok_or_else(|| {
            let choices = [&[SUBJECT.to_owned()], dataset.condition_names()].concat().join(", ");
            Error::parameter(
                setting,
                format!("names \"{name}\", which {} lacks; choose from {choices}", dataset.name()),
            )
        })
    }

    pub fn value(self, trial: &Trial) -> &str {
        match self {
            Self::Subject => trial.subject(),
            Self::Condition(at) => trial.conditions().nth(at).unwrap_or_default(),
        }
    }
}
