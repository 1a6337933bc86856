//! A fit's results as tables.

use super::{Draws, Fit, GroupFit, ParameterEstimate, Side};
use crate::{
    error::Result,
    files::{Cell, Table, table::spreadsheet_text, write_atomically},
    fit::{parameter::Parameter, points::Row},
    math::stats::quantile,
    trial::Dataset,
};
use std::{ops::Range, path::Path};

impl Fit {
    /// A row a parameter, for a person to read. For groups that were fitted apart it tells the spread between them
    /// from a group's own error.
    pub fn parameters_table(&self) -> Table {
        if !self.is_by_group() {
            let estimates = self.estimates();
            return readable("parameter", estimates.iter().zip(self.parameters().iter().map(Parameter::is_free)));
        }
        let mut table =
            Table::new(["parameter", "mean of groups", "spread between groups (sd)", "a group's error (median sd)"]);
        for (index, estimate) in self.estimates().into_iter().enumerate() {
            let mut errors: Vec<f64> =
                self.fitted_groups().filter_map(|group| Some(group.estimates.get(index)?.sd)).collect();
            errors.sort_by(f64::total_cmp);
            table.push([estimate.name.into(), estimate.mean.into(), estimate.sd.into(), quantile(&errors, 0.5).into()]);
        }
        table
    }

    /// A row an effect, if there are any.
    pub fn effects_table(&self) -> Option<Table> {
        let differences = self.effects.iter().map(|effect| (&effect.difference, true));
        (!self.effects.is_empty()).then(|| readable("difference from the first level", differences))
    }

    /// A row for each spread between subjects, if the fit is hierarchical.
    pub fn spreads_table(&self) -> Option<Table> {
        let of_effects = self.effects.iter().flat_map(|effect| &effect.between_subjects);
        let spreads = self.population.as_ref()?.between_subjects.iter().chain(of_effects);
        Some(readable("sd between subjects, on its scale", spreads.map(|spread| (spread, true))))
    }

    /// A row a group: each parameter's estimate and `_sd`, the log-likelihoods, the parameters at a bound, any
    /// warning, and each interval's `_low` and `_high`.
    pub fn estimates_table(&self) -> Table {
        let names =
            |suffix: &'static str| self.parameters().iter().map(move |parameter| parameter.name.clone() + suffix);
        let labels = ["dataset", self.by().unwrap_or("group"), "trials"].map(String::from);
        let scores = ["log_likelihood_train", "log_likelihood_test", "at_bound", "warning"].map(String::from);
        let ends = names("_low").chain(names("_high")).filter(|_| !self.settings.is_format_1());
        let mut table = Table::new(labels.into_iter().chain(names("")).chain(names("_sd")).chain(scores).chain(ends));
        for fit @ GroupFit { group, trials, estimates, warning, .. } in &self.groups {
            let label = |name: &Option<String>| Cell::from(name.as_deref().unwrap_or("all"));
            let each = |of: fn(&ParameterEstimate) -> Option<f64>| {
                (0..self.parameters().len()).map(move |index| Cell::from(estimates.get(index).and_then(of)))
            };
            let log_likelihood = Some(fit.log_likelihood()).filter(|_| fit.is_fitted());
            let at_bound: Vec<&str> = estimates.iter().filter(|one| one.at_bound).map(|one| &*one.name).collect();
            table.push(
                [label(&group.dataset), label(&group.value), (*trials).into()]
                    .into_iter()
                    .chain(each(|estimate| Some(estimate.mean)).chain(each(|estimate| Some(estimate.sd))))
                    .chain([log_likelihood.map(|sum| sum.train).into(), log_likelihood.and_then(|sum| sum.test).into()])
                    .chain([Some(at_bound.join(" ")).filter(|names| !names.is_empty()).into(), warning.clone().into()])
                    .chain(
                        each(|estimate| Some(estimate.interval?[0]))
                            .chain(each(|estimate| Some(estimate.interval?[1]))),
                    ),
            );
        }
        table
    }

    /// A row for each trial of `datasets`, which are those that were fitted.
    pub(crate) fn trials_table(&self, datasets: &[Dataset]) -> Result<Table> {
        let mut table = Table::new(["dataset", "subject", "trial", "group", "half", "log_likelihood"]);
        for (dataset, log_likelihoods) in datasets.iter().zip(&self.trial_log_likelihoods) {
            let groups = self.settings.grouping().of_trials(dataset.name(), dataset)?;
            for ((trial, group), &log_likelihood) in dataset.started().zip(groups).zip(log_likelihoods) {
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

/// A row for each of `estimates`, which comes with whether it was free.
fn readable<'a>(heading: &str, estimates: impl Iterator<Item = (&'a ParameterEstimate, bool)> + Clone) -> Table {
    let has_chains = estimates.clone().any(|(estimate, _)| estimate.r_hat.is_some());
    let columns = [heading, "mean", "sd", "95% interval", "R-hat", "ESS"];
    let mut table = Table::new(columns.into_iter().take(if has_chains { 6 } else { 4 }));
    for (estimate, is_free) in estimates {
        let interval = match (estimate.interval.map(|ends| ends.map(Cell::from)), estimate.unbounded) {
            _ if !is_free => "fixed".into(),
            (None, _) => estimate.at_bound.then_some("at bound").into(),
            (Some([low, high]), None) => format!("{low} to {high}").into(),
            (Some([low, high]), Some(Side::Both)) => format!("{low} to {high}, unbounded").into(),
            (Some([low, _]), Some(Side::Above)) => format!("at least {low}, one-sided").into(),
            (Some([_, high]), Some(Side::Below)) => format!("at most {high}, one-sided").into(),
        };
        let [r_hat, ess] = [estimate.r_hat, estimate.ess.map(f64::round)].map(Cell::from);
        table.push([estimate.name.as_str().into(), estimate.mean.into(), estimate.sd.into(), interval, r_hat, ess]);
    }
    table
}

/// Writes a row a draw, under `chain`, `draw` and each quantity's name.
pub(crate) fn save_draws(path: impl AsRef<Path>, draws: &Draws) -> Result<()> {
    write_atomically(path, |file| {
        let (mut csv, count) = (csv::Writer::from_writer(file), draws.values.first().map_or(0, Vec::len));
        let names = draws.names.iter().map(|name| spreadsheet_text(name).into_owned());
        csv.write_record(["chain".into(), "draw".into()].into_iter().chain(names))?;
        for row in 0..count {
            let place = [row / (count / draws.chains), row % (count / draws.chains)].map(|at| (at + 1).to_string());
            csv.write_record(place.into_iter().chain(draws.values.iter().map(|values| values[row].to_string())))?;
        }
        csv.flush()
    })
}

/// Every setting that a search tried, with a column of log-likelihoods for each block of trials.
pub(crate) struct PointsTable {
    pub table: Table,
    blocks: Vec<Range<usize>>,
    points: usize,
}

impl PointsTable {
    /// Each of `blocks` is a label, with the columns of scores that it totals.
    pub fn new(parameters: &[Parameter], blocks: Vec<(String, Range<usize>)>) -> Self {
        let names = parameters.iter().map(|parameter| parameter.name.clone());
        let scores = blocks.iter().map(|(label, _)| match blocks.len() {
            1 => "log_likelihood".to_owned(),
            _ => format!("log_likelihood {label}"),
        });
        let table = Table::new(["point".to_owned()].into_iter().chain(names).chain(scores));
        Self { table, blocks: blocks.into_iter().map(|block| block.1).collect(), points: 0 }
    }

    pub fn push(&mut self, point: &[Row]) {
        self.points += 1;
        for row in point {
            let settings = [self.points as f64].into_iter().chain(row.values.iter().copied());
            self.table.push(settings.chain(self.blocks.iter().map(|columns| row.total(columns))).map(Cell::from));
        }
    }
}
