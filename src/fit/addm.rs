//! The aDDM, as a model to fit.

use super::{Model, Parameter, space::values_of};
use crate::{
    behaviour::addm::{Addm, FixationProcess, Parameters},
    error::Result,
    trial::{Dataset, Simulator, Subset, Trial},
};
use serde::{Deserialize, Serialize};

/// The standard deviation of the ratings that the published `d` belongs to.
const PUBLISHED_RATING_SD: f64 = 2.6;

/// The [aDDM](crate::addm), with the parameters `d`, `theta` and `sigma`. Two items are fitted by the
/// first-passage likelihood, and more by the summary likelihood.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddmModel {
    fixations_from: Subset,
    /// The power of ten by which the ratings are smaller than ratings from 0 to 10.
    magnitude: i32,
}

impl AddmModel {
    /// The model whose range of `d` suits the ratings of `datasets`. It draws fixations from the trials in
    /// `fixations_from`, which should be those that are fitted, so that the others stay held out.
    pub fn new(datasets: &[Dataset], fixations_from: Subset) -> Self {
        let rating_sd = datasets.iter().map(Dataset::rating_sd).fold(0.0, f64::max);
        let magnitude = if rating_sd > 0.0 { (PUBLISHED_RATING_SD / rating_sd).log10().round().min(3.0) } else { 0.0 };
        Self { fixations_from, magnitude: magnitude as i32 }
    }
}

fn parameters_of(values: &[f64]) -> Result<Parameters> {
    let [d, theta, sigma] = values_of(values)?;
    Parameters::new(d, theta, sigma)
}

impl Model for AddmModel {
    fn parameters(&self) -> Vec<Parameter> {
        let points_a_unit = 10_f64.powi(3 - self.magnitude);
        vec![
            Parameter::new("d", 0.02 / points_a_unit, 1.0 / points_a_unit),
            Parameter::new("theta", 0.0, 1.0),
            Parameter::new("sigma", 0.01, 0.05),
        ]
    }

    fn simulator(&self, values: &[f64], dataset: &Dataset, _seed: u64) -> Result<Box<dyn Simulator>> {
        let fixations = FixationProcess::of(&dataset.select(self.fixations_from)?)?;
        Ok(Box::new(Addm::new(parameters_of(values)?, fixations)))
    }

    fn check(&self, values: &[f64], dataset: &Dataset) -> Result<()> {
        self.simulator(values, dataset, 0).map(drop)
    }

    fn exact_log_likelihood(&self, values: &[f64], trial: &Trial) -> Option<f64> {
        parameters_of(values).and_then(|parameters| parameters.log_likelihood(trial)).ok()
    }
}
