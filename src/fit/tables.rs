//! A fit's results as tables.

use super::{Fit, Group, GroupFit, Parameter, scorer::Scored};
use crate::{
    error::Result,
    files::{Cell, Table},
    trial::Dataset,
};

impl Fit {
    /// A row a group: each parameter's estimate and `_sd`, the log-likelihoods, the parameters at a bound,
    /// and any warning.
    pub fn estimates_table(&self) -> Table {
        let names = || self.parameters().iter().map(|parameter| parameter.name.clone());
        let labels = ["dataset", self.by().unwrap_or("group"), "trials"].map(String::from);
        let scores = ["log_likelihood_train", "log_likelihood_test", "at_bound", "warning"].map(String::from);
        let mut table =
            Table::new(labels.into_iter().chain(names()).chain(names().map(|name| name + "_sd")).chain(scores));
        for fit @ GroupFit { group, trials, estimates, warning, .. } in &self.groups {
            let label = |name: &Option<String>| Cell::from(name.as_deref().unwrap_or("all"));
            let each = || (0..self.parameters().len()).map(|index| estimates.get(index));
            let log_likelihood = Some(fit.log_likelihood()).filter(|_| fit.is_fitted());
            let at_bound: Vec<&str> = estimates.iter().filter(|one| one.at_bound).map(|one| &*one.name).collect();
            table.push(
                [label(&group.dataset), label(&group.value), (*trials).into()]
                    .into_iter()
                    .chain(each().map(|estimate| estimate.map(|estimate| estimate.mean).into()))
                    .chain(each().map(|estimate| estimate.map(|estimate| estimate.sd).into()))
                    .chain([log_likelihood.map(|sum| sum.train).into(), log_likelihood.and_then(|sum| sum.test).into()])
                    .chain([Some(at_bound.join(" ")).filter(|names| !names.is_empty()).into(), warning.clone().into()]),
            );
        }
        table
    }

    /// A row for each trial of `datasets`, which are those that were fitted.
    pub(super) fn trials_table(&self, datasets: &[Dataset]) -> Result<Table> {
        let mut table = Table::new(["dataset", "subject", "trial", "group", "half", "log_likelihood"]);
        for (dataset, log_likelihoods) in datasets.iter().zip(&self.trial_log_likelihoods) {
            let groups = self.grouping().of_trials(dataset.name(), dataset)?;
            for ((trial, group), &log_likelihood) in dataset.trials().iter().zip(groups).zip(log_likelihoods) {
                let half = if self.trained_on().contains(trial) { "train" } else { "test" };
                table.push([
                    dataset.name().into(),
                    trial.subject().into(),
                    (trial.id() as f64).into(),
                    group.to_string().into(),
                    half.into(),
                    log_likelihood.into(),
                ]);
            }
        }
        Ok(table)
    }
}

/// Every setting that a search tried, with a column of log-likelihoods for each group.
pub(super) struct PointsTable {
    pub table: Table,
    points: usize,
}

impl PointsTable {
    pub fn new(parameters: &[Parameter], groups: &[&Group]) -> Self {
        let names = parameters.iter().map(|parameter| parameter.name.clone());
        let scores = groups.iter().map(|group| match groups.len() {
            1 => "log_likelihood".to_owned(),
            _ => format!("log_likelihood {group}"),
        });
        Self { table: Table::new(["point".to_owned()].into_iter().chain(names).chain(scores)), points: 0 }
    }

    /// Adds a point that was scored for the groups from `first_group` on.
    pub fn push(&mut self, scored: &Scored, first_group: usize) {
        self.points += 1;
        for (values, scores) in scored.values.iter().zip(&scored.log_likelihoods) {
            let settings = [self.points as f64].into_iter().chain(values.iter().copied()).map(Cell::from);
            let others = std::iter::repeat_n(Cell::Empty, first_group);
            self.table.push(settings.chain(others).chain(scores.iter().map(|&score| score.into())));
        }
    }
}
