//! Running a fit, and showing what it found.

use super::{Outcome, Work};
use crate::{
    cli::predictor::BuiltIn,
    error::Result,
    files::{Cell, Table},
    fit::{Fit, Fitting, GroupFit, ParameterEstimate},
    observer::warn,
    workspace::{Shard, Workspace},
};
use serde_json::{Map, Value, json};
use std::{collections::BTreeMap, path::Path};

/// The most groups that a warning names.
const NAMED: usize = 5;

impl Work for (&BuiltIn, Fitting<'_>) {
    fn shared_tasks(&self) -> Result<usize> {
        self.1.shared_tasks()
    }

    fn tasks(&self, shard: Option<Shard>) -> Result<usize> {
        shard.map_or(Ok(self.1.tasks()), |shard| Ok(shard.tasks(self.1.shared_tasks()?).count()))
    }

    fn is_finished(&self, workspace: &Workspace) -> bool {
        Fitting::is_finished(workspace)
    }

    fn run_shard(&self, workspace: &Workspace) -> Result<()> {
        self.1.run_shard(workspace)
    }

    fn finish(&self, workspace: &Workspace, out: &Path) -> Result<Outcome> {
        let (model, fitting) = self;
        let fit = fitting.run(workspace)?;
        warn_of_doubts(&fit);
        let json = json!({
            "model": model.name(),
            "estimates": estimates_json(&fit.estimates()),
            "log_likelihood": fit.log_likelihood(),
            "groups": fit.groups.iter().map(group_json).collect::<Value>(),
        });
        let details = match &fit.groups[..] {
            [only] => scores_text(only),
            _ => format!("The mean and sd are across these groups:\n\n{}", groups_table(&fit)),
        };
        Ok(Outcome { json, text: format!("{}\n{details}\nSaved in {}", estimates_table(&fit), out.display()) })
    }
}

/// Gives each kind of doubt once, however many groups it concerns.
fn warn_of_doubts(fit: &Fit) {
    let mut doubts: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for group in &fit.groups {
        let at_bound = group.estimates.iter().filter(|estimate| estimate.at_bound);
        let at_bound = at_bound.map(|estimate| format!("{} is at or near a bound of its range", estimate.name));
        for doubt in group.warning.clone().into_iter().chain(at_bound) {
            doubts.entry(doubt).or_default().push(group.group.to_string());
        }
    }
    for (doubt, groups) in doubts {
        match groups.len() {
            _ if fit.groups.len() == 1 => warn(doubt),
            ..=NAMED => warn(format_args!("{doubt} ({})", groups.join(", "))),
            count => warn(format_args!("{doubt} ({count} of {} groups; see estimates.csv)", fit.groups.len())),
        }
    }
}

fn estimates_json(estimates: &[ParameterEstimate]) -> Value {
    let entry = |ParameterEstimate { name, mean, sd, at_bound, .. }: &ParameterEstimate| {
        (name.clone(), json!({ "mean": mean, "sd": sd, "at_bound": at_bound }))
    };
    estimates.iter().map(entry).collect::<Map<_, _>>().into()
}

fn group_json(fit: &GroupFit) -> Value {
    let is_fitted = fit.is_fitted();
    json!({
        "dataset": fit.group.dataset,
        "group": fit.group.value,
        "trials": fit.trials,
        "estimates": is_fitted.then(|| estimates_json(&fit.estimates)),
        "log_likelihood": is_fitted.then(|| fit.log_likelihood()),
        "datasets": fit.datasets,
        "warning": fit.warning,
    })
}

pub fn estimates_table(fit: &Fit) -> Table {
    let mut table = Table::new(["parameter", "mean", "sd", "range", ""]);
    for (estimate, parameter) in fit.estimates().iter().zip(fit.parameters()) {
        let range =
            if parameter.is_free() { format!("{} to {}", parameter.low, parameter.high) } else { "fixed".into() };
        let flag = if estimate.at_bound { "at bound" } else { "" };
        table.push([
            parameter.name.as_str().into(),
            estimate.mean.into(),
            estimate.sd.into(),
            range.into(),
            flag.into(),
        ]);
    }
    table
}

fn scores_text(fit: &GroupFit) -> String {
    let mut table = Table::new(["data set", "half", "trials", "log-likelihood", "baseline", "lapse share"]);
    let mut exact = String::new();
    for scores in &fit.datasets {
        for (half, score) in [("train", scores.train), ("test", scores.test)] {
            let Some(score) = score else { continue };
            let figures = [score.trials as f64, score.log_likelihood, score.baseline, score.epsilon].map(Cell::from);
            table.push([scores.name.as_str().into(), half.into()].into_iter().chain(figures));
        }
        if let Some(sums) = scores.exact_log_likelihood {
            let (name, train, test) = (&scores.name, Cell::from(sums.train), Cell::from(sums.test));
            exact += &format!(
                "\nThe fit maximised the first-passage log-likelihood of {name}: train {train}, test {test}.\n"
            );
        }
    }
    format!("{table}{exact}")
}

fn groups_table(fit: &Fit) -> Table {
    let names = fit.parameters().iter().map(|parameter| &*parameter.name);
    let mut table = Table::new(["group", "trials", "train", "test"].into_iter().chain(names));
    for group in &fit.groups {
        let sums = Some(group.log_likelihood()).filter(|_| group.is_fitted());
        let (train, test) = (sums.map(|sums| sums.train), sums.and_then(|sums| sums.test));
        let labels = [group.group.to_string().into(), group.trials.into(), train.into(), test.into()];
        table.push(labels.into_iter().chain(group.values().into_iter().map(Cell::from)));
    }
    table
}
