//! What a parameter recovery found.

use super::{Parameter, ParameterEstimate, space::Space};
use crate::{
    error::Result,
    files::{Table, save_json},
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecoveredDesign {
    /// The design's name.
    pub name: String,
    /// The trials in one simulated experiment.
    pub trials: usize,
    /// Each free parameter.
    pub parameters: Vec<RecoveredParameter>,
}

/// How well one parameter comes back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecoveredParameter {
    /// The parameter, and the range that its truths cover.
    #[serde(flatten)]
    pub parameter: Parameter,
    /// Pearson's correlation of estimate and truth; `None` if the estimates never vary.
    pub correlation: Option<f64>,
    /// The mean of estimate less truth.
    pub bias: f64,
    /// The root mean square of estimate less truth.
    pub rmse: f64,
    /// Each true value.
    pub truths: Vec<f64>,
    /// The estimate of each.
    pub estimates: Vec<f64>,
}

impl RecoveredDesign {
    pub(super) fn new(
        name: &str,
        trials: usize,
        space: &Space,
        truths: &[Vec<f64>],
        estimates: &[&Vec<ParameterEstimate>],
    ) -> Self {
        let recovered = |&index: &usize| {
            let truths: Vec<f64> = truths.iter().map(|values| values[index]).collect();
            let estimates: Vec<f64> = estimates.iter().map(|estimates| estimates[index].mean).collect();
            let errors: Vec<f64> = estimates.iter().zip(&truths).map(|(estimate, truth)| estimate - truth).collect();
            let varies = estimates.iter().any(|&estimate| estimate != estimates[0]);
            let spread = truths.iter().std_dev() * estimates.iter().std_dev();
            RecoveredParameter {
                parameter: space.parameters[index].clone(),
                correlation: varies.then(|| truths.iter().covariance(estimates.iter()) / spread),
                bias: errors.iter().mean(),
                rmse: errors.iter().quadratic_mean(),
                truths,
                estimates,
            }
        };
        Self { name: name.to_owned(), trials, parameters: space.free.iter().map(recovered).collect() }
    }
}

impl Recovery {
    /// A row for each design and parameter, with its correlation, bias and error.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["design", "trials", "parameter", "correlation", "bias", "rmse"]);
        for (design, one) in self.parameters() {
            let labels = [design.name.as_str().into(), design.trials.into(), one.parameter.name.as_str().into()];
            table.push(labels.into_iter().chain([one.correlation.into(), one.bias.into(), one.rmse.into()]));
        }
        table
    }

    pub(super) fn save(&self, folder: &Path) -> Result<()> {
        let mut estimates = Table::new(["design", "parameter", "setting", "truth", "estimate"]);
        for (design, one) in self.parameters() {
            for (setting, (&truth, &estimate)) in (1_usize..).zip(one.truths.iter().zip(&one.estimates)) {
                let (design, parameter) = (design.name.as_str(), one.parameter.name.as_str());
                estimates.push([design.into(), parameter.into(), setting.into(), truth.into(), estimate.into()]);
            }
        }
        estimates.save_csv(folder.join("estimates.csv"))?;
        self.table().save_csv(folder.join("recovery.csv"))?;
        save_json(folder.join(RECOVERY_FILE), self)
    }

    fn parameters(&self) -> impl Iterator<Item = (&RecoveredDesign, &RecoveredParameter)> {
        self.designs.iter().flat_map(|design| design.parameters.iter().map(move |parameter| (design, parameter)))
    }
}
