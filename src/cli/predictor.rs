//! A built-in model of people with its parameter values, whether typed or fitted.

use crate::{
    behaviour::addm,
    cli::jobs::Job,
    error::{Error, Result},
    fit::{AddmModel, Fit, Model, OptimalSampling, SamplingAgent, SamplingParameters},
    rng::SimRng,
    trial::{Dataset, Subset, simulate_like},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::Path;

/// A model that the command line can fit.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
pub enum BuiltIn {
    OptimalSampling(OptimalSampling),
    Addm(AddmModel),
}

impl BuiltIn {
    pub fn model(&self) -> &dyn Model {
        match self {
            Self::OptimalSampling(model) => model,
            Self::Addm(model) => model,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::OptimalSampling(_) => "optimal-sampling",
            Self::Addm(_) => "addm",
        }
    }

    /// Its name in a figure.
    pub fn title(&self) -> &'static str {
        match self {
            Self::OptimalSampling(_) => "Optimal sampling",
            Self::Addm(_) => "aDDM",
        }
    }

    /// The published value of each parameter.
    pub fn published(&self) -> Vec<f64> {
        let addm = addm::Parameters::PUBLISHED;
        match self {
            Self::OptimalSampling(_) => SamplingParameters::PUBLISHED.values().to_vec(),
            Self::Addm(_) => vec![addm.d(), addm.theta(), addm.sigma()],
        }
    }
}

pub struct Predictor {
    pub model: BuiltIn,
    /// For a fit by group, the means of the groups' estimates.
    values: Vec<f64>,
    fitted: Option<(Fit, Vec<Dataset>)>,
}

impl Predictor {
    pub fn at(model: BuiltIn, values: Vec<f64>) -> Self {
        Self { model, values, fitted: None }
    }

    /// The optimal-sampling model and the aDDM, at their published parameters.
    pub fn published() -> [Self; 2] {
        let models =
            [BuiltIn::OptimalSampling(OptimalSampling::new()), BuiltIn::Addm(AddmModel::new(&[], Subset::All))];
        models.map(|model| Self::at(model, model.published()))
    }

    /// The `fit` of `model` to `datasets`.
    pub fn fitted(model: BuiltIn, fit: Fit, datasets: Vec<Dataset>) -> Self {
        let values = fit.estimates().iter().map(|estimate| estimate.mean).collect();
        Self { model, values, fitted: Some((fit, datasets)) }
    }

    /// The finished fit in `folder`.
    pub fn load(folder: &Path) -> Result<Self> {
        let (fit, job) = (Fit::load(folder)?, Job::load(folder)?);
        let Job::Fit { model, .. } = job else {
            return Err(Error::Data(format!("{} holds another job than a fit", folder.display())));
        };
        Ok(Self::fitted(model, fit, job.load_trials(folder)?))
    }

    pub fn fit(&self) -> Option<&Fit> {
        self.fitted.as_ref().map(|(fit, _)| fit)
    }

    /// Every trial of the data that the fit was made from.
    pub fn fitted_data(&self) -> Option<&[Dataset]> {
        self.fitted.as_ref().map(|(_, datasets)| &datasets[..])
    }

    /// Each parameter's name and value.
    pub fn parameters(&self) -> impl Iterator<Item = (String, f64)> {
        self.model.model().parameters().into_iter().map(|parameter| parameter.name).zip(self.values.iter().copied())
    }

    pub fn parameters_json(&self) -> Value {
        self.parameters().map(|(name, value)| (name, value.into())).collect::<Map<_, _>>().into()
    }

    /// The model and its values, in a line.
    pub fn describe(&self) -> String {
        let values: Vec<String> =
            self.parameters().map(|(name, value)| format!("{name} {}", crate::files::Cell::from(value))).collect();
        let at = if self.is_by_group() { "at each group's estimates, on average" } else { "at" };
        format!("{} {at} {}", self.model.name(), values.join(", "))
    }

    /// Simulates each trial of `dataset` in `subset` so many times. A fit by group gives each its own values.
    pub fn simulate_like(&self, dataset: &Dataset, subset: Subset, repeats: usize, seed: u64) -> Result<Dataset> {
        match self.fit() {
            Some(fit) => fit.simulate_like(self.model.model(), dataset, subset, repeats, seed),
            None => self.simulate_design(dataset, &dataset.select(subset)?, repeats, seed),
        }
    }

    /// Simulates the trials of `design` for the people of `dataset`.
    pub fn simulate_design(&self, dataset: &Dataset, design: &Dataset, repeats: usize, seed: u64) -> Result<Dataset> {
        let simulator = self.model.model().simulator(self.shared_values()?, dataset, SimRng::subseed(seed, 1))?;
        simulate_like(&simulator, design, repeats, SimRng::subseed(seed, 0))
    }

    /// The agent for the people of `dataset`, if the model is optimal sampling with one set of values.
    pub fn agent(&self, dataset: &Dataset, seed: u64) -> Result<Option<SamplingAgent>> {
        match self.model {
            BuiltIn::OptimalSampling(model) if !self.is_by_group() => {
                model.agent(SamplingParameters::from_values(&self.values)?, dataset, SimRng::subseed(seed, 1)).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The values, if all trials have the same.
    pub fn shared_values(&self) -> Result<&[f64]> {
        if self.is_by_group() {
            return Err(Error::parameter("fit", "has values for each group, and this needs one set; use a joint fit"));
        }
        Ok(&self.values)
    }

    fn is_by_group(&self) -> bool {
        self.fit().is_some_and(|fit| fit.groups.len() > 1)
    }
}
