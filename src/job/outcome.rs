//! What a job has to show, as text and as JSON.

use crate::{
    files::{Cell, Table},
    fit::{Effect, Fit, GroupFit, ParameterEstimate, RecoveredDesign, RecoveredParameter, Recovery, Resampled},
    math::stats::Estimate,
    paper::GridRewards,
    workspace::{Shard, Submission},
};
use serde_json::{Map, Value, json};
use std::{fmt, path::PathBuf};

/// How a run of a [`Job`](super::Job) ended. A path is `None` if the job had no folder.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's fields are what it names")]
pub enum Outcome {
    /// The finished fit of the model with this name, and the folder that it is saved in.
    Fit { fit: Box<Fit>, model: String, folder: Option<PathBuf> },
    /// A finished recovery from so many studies, and its figure.
    Recovery { recovery: Recovery, studies: usize, figure: Option<PathBuf> },
    /// The same, where what matters is how often its effects were found.
    Power { recovery: Recovery, studies: usize, figure: Option<PathBuf> },
    /// Figure E, and its rewards.
    FigureE { rewards: GridRewards, figure: Option<PathBuf> },
    /// A shard has done its share of a round in a folder, or found that no round is left to divide.
    Shard { shard: Shard, is_last: bool, folder: PathBuf },
    /// Slurm has the job.
    Submitted(Submission),
}

impl Outcome {
    /// What a user should know before trusting it, the gravest first.
    pub fn warnings(&self) -> Vec<String> {
        let Self::Fit { fit, .. } = self else { return Vec::new() };
        fit.failure().into_iter().chain(fit.warnings()).collect()
    }

    /// The document that the command line prints under `--json`.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Fit { fit, model, .. } => fit_json(fit, model),
            Self::Recovery { recovery, studies, .. } => {
                json!({ "truths": studies, "designs": Value::from_iter(recovery.designs.iter().map(design_json)) })
            }
            Self::Power { recovery, studies, figure } => {
                let power = |(design, effect, power): (&RecoveredDesign, _, Estimate)| json!({ "effect": effect, "subjects": design.subjects, "trials": design.trials, "power": power.mean, "se": power.se });
                json!({ "studies": studies, "power": Value::from_iter(recovery.powers().map(power)), "figure": figure })
            }
            Self::FigureE { rewards, figure } => {
                let [best, top_80] = rewards.lowest_shares();
                json!({ "figure": figure, "lowest_share": { "best": best, "top_80": top_80 }, "cells": rewards.cells })
            }
            Self::Shard { shard, is_last, folder } => {
                json!({ "shard": shard.number(), "shards": shard.count(), "out": folder, "nothing_left_to_divide": is_last })
            }
            Self::Submitted(submission) => json!(submission),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let saved = |what: &str, path: &Option<PathBuf>| {
            path.as_ref().map_or(String::new(), |path| format!("{what} {}", path.display()))
        };
        match self {
            Self::Fit { fit, folder, .. } => write!(f, "{}\n{}", fit_text(fit), saved("Saved in", folder)),
            Self::Recovery { recovery, figure, .. } => {
                writeln!(f, "{}", recovery.table())?;
                for (name, coverage) in
                    recovery.designs.iter().filter_map(|design| Some((&design.name, design.coverage()?)))
                {
                    writeln!(
                        f,
                        "With {name}, 95% intervals hold the truth {:.1}% of the time over all parameters.",
                        100.0 * coverage
                    )?;
                }
                f.write_str(&saved("Saved with its tables:", figure))
            }
            Self::Power { recovery, studies, figure } => {
                let plot = if figure.is_some() { saved("Saved", figure) } else { "Give `out` for a plot.".into() };
                write!(
                    f,
                    "{}\nPower is the share of {studies} simulated studies whose 95% interval excludes 0. {plot}",
                    recovery.power_table()
                )
            }
            Self::FigureE { rewards, figure } => {
                let [best, top_80] = rewards.lowest_shares().map(|share| 100.0 * share);
                write!(
                    f,
                    "{}\nAt worst, the best policy earns {best:.1}% of the optimum and the top 80 earn {top_80:.1}%. \
                     The first look pays the switch cost.\n{}",
                    rewards.table(),
                    saved("Saved", figure)
                )
            }
            Self::Shard { shard, is_last: true, folder } => {
                write!(f, "Shard {shard} has nothing left to do; merge {}.", folder.display())
            }
            Self::Shard { shard, folder, .. } => write!(
                f,
                "Shard {shard} is done. When all are, merge {} to finish, or run them all again to divide any next round.",
                folder.display()
            ),
            Self::Submitted(submission) => submission.fmt(f),
        }
    }
}

/// A `fit` of the `model` with this name, as the command line prints it under `--json`.
pub fn fit_json(fit: &Fit, model: &str) -> Value {
    let only = fit.fitted_groups().next().filter(|_| !fit.is_by_group() && fit.population.is_none());
    let covariance = fit.population.as_ref().map(|all| &all.covariance).or(only.map(|only| &only.covariance));
    let fields = [
        ("failure", fit.failure().map(Value::from)),
        ("model", Some(model.into())),
        ("estimates", Some(estimates_json(&fit.estimates()))),
        ("between_subjects", fit.population.as_ref().map(|all| estimates_json(&all.between_subjects))),
        ("effects", Some(fit.effects.iter().map(effect_json).collect())),
        ("converged", fit.population.as_ref().map(|_| fit.has_converged().into())),
        ("resampled", only.and_then(|only| only.resampled).map(|resampled| json!(resampled))),
        ("covariance", covariance.filter(|rows| !rows.is_empty()).map(|rows| json!(rows))),
        ("log_likelihood", Some(json!(fit.log_likelihood()))),
        ("rating_scales", Some(json!(fit.rating_scales))),
        ("warnings", Some(fit.warnings().into())),
        ("notes", Some(fit.notes.clone().into())),
        ("groups", Some(fit.groups.iter().map(group_json).collect())),
    ];
    Map::from_iter(fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)))).into()
}

fn estimate_json(estimate: &ParameterEstimate) -> Value {
    let mut fields = json!(estimate);
    fields.as_object_mut().and_then(|fields| fields.shift_remove("name"));
    fields
}

fn estimates_json(estimates: &[ParameterEstimate]) -> Value {
    Map::from_iter(estimates.iter().map(|estimate| (estimate.name.clone(), estimate_json(estimate)))).into()
}

fn effect_json(effect: &Effect) -> Value {
    json!({
        "parameter": effect.parameter,
        "column": effect.column,
        "level": effect.level,
        "reference": effect.reference,
        "difference": estimate_json(&effect.difference),
        "between_subjects": effect.between_subjects.as_ref().map(estimate_json),
    })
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

fn design_json(design: &RecoveredDesign) -> Value {
    let by_name = |all: &[RecoveredParameter]| {
        let entry = |one: &RecoveredParameter| {
            let mut figures =
                json!({ "correlation": one.correlation, "bias": one.bias, "rmse": one.rmse, "coverage": one.coverage });
            one.detected.into_iter().for_each(|share| figures["detected"] = share.into());
            (one.parameter.name.clone(), figures)
        };
        Map::from_iter(all.iter().map(entry))
    };
    json!({
        "name": design.name,
        "trials": design.trials,
        "coverage": design.coverage(),
        "parameters": by_name(&design.parameters),
        "effects": by_name(&design.effects),
        "between_subjects": by_name(&design.between_subjects),
    })
}

fn fit_text(fit: &Fit) -> String {
    let tables = [Some(fit.parameters_table()), fit.effects_table(), fit.spreads_table()];
    let (details, errors) = match &fit.groups[..] {
        [only] => (scores_text(only), only.resampled),
        _ => (groups_table(fit).to_string(), None),
    };
    let errors = errors.map(|resampled| match resampled {
        Resampled::Subjects => "Errors resample subjects.\n".to_owned(),
        _ => "Errors resample trials.\n".to_owned(),
    });
    let failure = fit.failure().map(|failure| failure + "\n");
    let parts = failure.into_iter().chain(tables.iter().flatten().map(Table::to_string)).chain(errors).chain([details]);
    Vec::from_iter(parts.chain(fit.notes.iter().map(|note| format!("{note}\n")))).join("\n")
}

fn scores_text(fit: &GroupFit) -> String {
    let mut table = Table::new(["data set", "half", "trials", "log-likelihood", "baseline", "lapse share"]);
    let mut own = String::new();
    for scores in &fit.datasets {
        for (half, score) in [("train", scores.train), ("test", scores.test)] {
            let Some(score) = score else { continue };
            let figures = [score.trials as f64, score.log_likelihood, score.baseline, score.epsilon].map(Cell::from);
            table.push([scores.name.as_str().into(), half.into()].into_iter().chain(figures));
        }
        if let Some(sums) = scores.exact_log_likelihood {
            let (method, train, test) =
                (scores.method.as_deref().unwrap_or("exact"), Cell::from(sums.train), Cell::from(sums.test));
            own += &format!(
                "\nThe fit climbed the {method} log-likelihood of {}: train {train}, test {test}.\n",
                scores.name
            );
        }
    }
    format!("{table}{own}")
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
