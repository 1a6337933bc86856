//! The trials that share one set of parameters.

use crate::{
    error::{Error, Result},
    trial::{Dataset, Trial},
};
use serde::{Deserialize, Serialize};
use std::{collections::HashSet, fmt};

const SUBJECT: &str = "subject";

/// The most groups in one fit.
const MAX_GROUPS: usize = 5000;

/// The trials that share one set of parameters: all of them, unless a field narrows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// The name of their data set.
    pub dataset: Option<String>,
    /// Their subject, or their value of the condition that the fit is by.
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
pub(super) struct Grouping<'a> {
    pub by: Option<&'a str>,
    pub separate: bool,
}

impl Grouping<'_> {
    /// The group of each trial in `dataset`, which goes by `name`. A subject belongs to one data set.
    pub fn of_trials(self, name: &str, dataset: &Dataset) -> Result<Vec<Group>> {
        let condition = self.by.filter(|&by| by != SUBJECT).map(|by| column(dataset, by)).transpose()?;
        let group = |trial: &Trial| Group {
            dataset: (self.separate || self.by == Some(SUBJECT)).then(|| name.to_owned()),
            value: match condition {
                Some(column) => trial.conditions().nth(column).map(str::to_owned),
                None => self.by.map(|_| trial.subject().to_owned()),
            },
        };
        Ok(dataset.trials().iter().map(group).collect())
    }

    /// The distinct groups among `of_trials`, in order of first appearance.
    pub fn distinct(of_trials: &[Vec<Group>]) -> Result<Vec<Group>> {
        let mut seen = HashSet::new();
        let groups: Vec<Group> = of_trials.iter().flatten().filter(|&group| seen.insert(group)).cloned().collect();
        if groups.len() > MAX_GROUPS {
            let problem =
                format!("makes {} groups, and the limit is {MAX_GROUPS}; choose a coarser column", groups.len());
            return Err(Error::parameter("by", problem));
        }
        Ok(groups)
    }
}

fn column(dataset: &Dataset, name: &str) -> Result<usize> {
    let known = dataset.condition_names();
    known.iter().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let choices = [&[SUBJECT.to_owned()], known].concat().join(", ");
        Error::parameter("by", format!("names `{name}`, which {} lacks; choose from {choices}", dataset.name()))
    })
}
