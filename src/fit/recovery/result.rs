//! What a parameter recovery found.

use crate::{
    error::Result,
    files::{Cell, Table},
    fit::{Parameter, ParameterEstimate},
    math::stats::Estimate,
};
use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;
use std::path::Path;

/// The file that holds a [`Recovery`]. It is written last, so a folder that has it is finished.
pub(super) const RECOVERY_FILE: &str = "recovery.json";

/// A finished parameter recovery.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recovery {
    /// The result for each design.
    pub designs: Vec<RecoveredDesign>,
}

/// How well one design gives the parameters back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecoveredDesign {
    /// The design's name.
    pub name: String,
    /// The trials in one simulated study.
    pub trials: usize,
    /// Its subjects, if they were counted out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subjects: Option<usize>,
    /// Each free parameter.
    pub parameters: Vec<RecoveredParameter>,
    /// Each difference between conditions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<RecoveredParameter>,
    /// Each free parameter's spread between subjects, if the fits are hierarchical.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub between_subjects: Vec<RecoveredParameter>,
}

/// How well one quantity comes back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecoveredParameter {
    /// Its name, and the range that its truths cover.
    #[serde(flatten)]
    pub parameter: Parameter,
    /// Pearson's correlation of estimate and truth; `None` if either never varies.
    pub correlation: Option<f64>,
    /// The mean of estimate less truth.
    pub bias: f64,
    /// The root mean square of estimate less truth.
    pub rmse: f64,
    /// The share of 95% intervals that hold the truth. Format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<f64>,
    /// For an effect, the share of intervals that exclude 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detected: Option<f64>,
    /// Each true value.
    pub truths: Vec<f64>,
    /// The estimate of each.
    pub estimates: Vec<f64>,
}

impl RecoveredParameter {
    /// From `pairs` of a truth and its estimate, of which there are several.
    pub(super) fn new(name: &str, pairs: &[(f64, &ParameterEstimate)], is_effect: bool) -> Self {
        let (truths, estimates): (Vec<f64>, Vec<f64>) = pairs.iter().map(|(truth, own)| (*truth, own.mean)).unzip();
        let errors: Vec<f64> = estimates.iter().zip(&truths).map(|(estimate, truth)| estimate - truth).collect();
        let varies = |values: &[f64]| values.iter().any(|&value| value != values[0]);
        let spread = truths.iter().std_dev() * estimates.iter().std_dev();
        let share = |holds: fn(&&(f64, &ParameterEstimate)) -> bool| {
            pairs.iter().filter(holds).count() as f64 / pairs.len() as f64
        };
        Self {
            parameter: Parameter::new(name, Statistics::min(&truths), Statistics::max(&truths)).as_saved(),
            correlation: (varies(&truths) && varies(&estimates))
                .then(|| truths.iter().covariance(estimates.iter()) / spread),
            bias: errors.iter().mean(),
            rmse: errors.iter().quadratic_mean(),
            coverage: Some(share(|(truth, own)| own.covers(*truth))),
            detected: is_effect.then(|| share(|(_, own)| !own.covers(0.0))),
            truths,
            estimates,
        }
    }
}

impl RecoveredDesign {
    /// The coverage over all its parameters.
    pub fn coverage(&self) -> Option<f64> {
        self.parameters
            .iter()
            .map(|one| one.coverage)
            .sum::<Option<f64>>()
            .map(|sum| sum / self.parameters.len() as f64)
    }

    /// Every quantity, with its name in a table.
    pub fn quantities(&self) -> impl Iterator<Item = (String, &RecoveredParameter)> {
        let plain = self.parameters.iter().chain(&self.effects).map(|one| (one.parameter.name.clone(), one));
        plain.chain(self.between_subjects.iter().map(|one| (format!("{}_between_subjects", one.parameter.name), one)))
    }
}

impl Recovery {
    /// A row for each design and quantity, with its correlation, bias, error and coverage.
    pub fn table(&self) -> Table {
        let has = |of: fn(&RecoveredParameter) -> Option<f64>| self.quantities().any(|(_, _, one)| of(one).is_some());
        let shown = 6 + usize::from(has(|one| one.coverage)) + usize::from(has(|one| one.detected));
        let columns = ["design", "trials", "parameter", "correlation", "bias", "rmse", "coverage", "detected"];
        let mut table = Table::new(columns.into_iter().take(shown));
        for (design, name, one) in self.quantities() {
            let figures = [one.correlation, Some(one.bias), Some(one.rmse), one.coverage, one.detected].map(Cell::from);
            table.push([design.name.as_str().into(), design.trials.into(), name.into()].into_iter().chain(figures));
        }
        table
    }

    /// For each design and effect, the share of studies that found it, with the standard error of that share.
    pub fn powers(&self) -> impl Iterator<Item = (&RecoveredDesign, &str, Estimate)> {
        self.quantities().filter_map(|(design, _, one)| {
            let (power, studies) = (one.detected?, one.truths.len() as f64);
            Some((design, &*one.parameter.name, Estimate::new(power, (power * (1.0 - power) / studies).sqrt())))
        })
    }

    /// The [`powers`](Self::powers) as a table.
    pub fn power_table(&self) -> Table {
        let mut table = Table::new(["effect", "subjects", "trials", "power", "se"]);
        for (design, name, power) in self.powers() {
            table.push([name.into(), design.subjects.into(), design.trials.into(), power.mean.into(), power.se.into()]);
        }
        table
    }

    pub(super) fn save_tables(&self, folder: &Path) -> Result<()> {
        let mut estimates = Table::new(["design", "parameter", "setting", "truth", "estimate"]);
        for (design, name, one) in self.quantities() {
            for (setting, (&truth, &estimate)) in (1_usize..).zip(one.truths.iter().zip(&one.estimates)) {
                estimates.push([
                    design.name.as_str().into(),
                    name.as_str().into(),
                    setting.into(),
                    truth.into(),
                    estimate.into(),
                ]);
            }
        }
        let tables = [("estimates.csv", estimates), ("recovery.csv", self.table())];
        tables
            .iter()
            .filter(|(name, _)| !folder.join(name).exists())
            .try_for_each(|(name, all)| all.save_csv(folder.join(name)))
    }

    fn quantities(&self) -> impl Iterator<Item = (&RecoveredDesign, String, &RecoveredParameter)> {
        self.designs.iter().flat_map(|design| design.quantities().map(move |(name, one)| (design, name, one)))
    }
}
