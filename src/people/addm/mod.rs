//! The aDDM, as a model to fit.

mod first_passage;
mod options;

use super::scales::{assuming_neutral_zero, elevation, most_elevated, scaled, slowness};
use crate::{
    behaviour::{
        addm::{Addm, FixationProcess, Parameters},
        sequence::{DEFAULT_LAPSE, Steps},
    },
    engine::Engine,
    error::{Error, Result},
    files::Cell,
    fit::{Family, Identity, Model, ModelOption, ModelRequest, Outcomes, Parameter, Roles, Scale, Scorer, SharedModel},
    parallel,
    trial::{Dataset, Gaze, Simulator, Subset},
};
use first_passage::FirstPassage;
use options::Options;
use serde::{Deserialize, Serialize};
use std::{ops::RangeInclusive, sync::Arc};

/// The standard deviation of the ratings that the published `d` belongs to, and those near enough to keep it.
const PUBLISHED_SD: f64 = 2.6;
const USUAL_SD: RangeInclusive<f64> = 2.0..=3.3;
/// The discount of an unattended item that the range of `theta` allows for, in standard deviations of the ratings.
const DISCOUNT: f64 = 3.0;

/// The [aDDM](crate::addm), with the parameters `d`, `theta` and `sigma`, and the optional `eta`, `collapse`,
/// `start` and `fixation_ms`. Two items are fitted by the
/// first-passage likelihood, and more by the summary likelihood.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddmModel {
    fixations_from: Subset,
    #[serde(default)]
    engine: Engine,
    #[serde(flatten)]
    options: Options,
    #[serde(skip)]
    parameters: Option<Vec<Parameter>>,
}

impl AddmModel {
    /// The model whose parameters suit the ratings of `datasets`. It draws fixations from the trials in
    /// `fixations_from`, which should be those that are fitted, so that the others stay held out.
    pub fn new(datasets: &[Dataset], fixations_from: Subset) -> Self {
        let options = Options::default().for_gaze_in(datasets);
        Self { fixations_from, engine: Engine::Auto, options, parameters: Some(parameters(datasets, options)) }
    }

    fn fixations(&self, dataset: &Dataset) -> Result<FixationProcess> {
        FixationProcess::of(&dataset.select(self.fixations_from)?)
    }

    /// The parameters at `values`, where the ratings have this standard deviation.
    fn parameters_at(&self, values: &[f64], rating_sd: f64) -> Result<Parameters> {
        match values {
            &[d, theta, sigma, ref more @ ..] if more.len() >= self.options.count() => {
                self.options.apply(Parameters::for_ratings(d, theta, sigma, rating_sd / PUBLISHED_SD)?, more)
            }
            _ => Err(Error::parameter("values", "must have an entry for each parameter")),
        }
    }
}

fn parameters(datasets: &[Dataset], options: Options) -> Vec<Parameter> {
    let (published, slowness) = (Parameters::PUBLISHED, slowness(datasets, 100.0));
    let sd = datasets.iter().filter_map(|dataset| Some(dataset.rating_scale().ok()?.unit())).reduce(f64::max);
    let factor = PUBLISHED_SD / sd.unwrap_or(PUBLISHED_SD);
    let d = scaled("d", [2e-5, 1e-3], [1e-7, 0.02], factor / slowness)
        .with_meaning("The aDDM's drift a millisecond for each point of rating, which by default follows their spread")
        .with_default(published.d());
    let d = match sd.filter(|sd| !USUAL_SD.contains(sd)).map(Cell::from) {
        Some(sd) => d.with_default(factor * published.d()).with_note(format!(
            "The ratings have a standard deviation of {sd}, so the default d and its range are multiplied by {PUBLISHED_SD}/{sd}."
        )),
        None => d,
    };
    let lowest = 1.0 - DISCOUNT / most_elevated(datasets).map_or(1.0, elevation).abs().max(DISCOUNT);
    let theta = Parameter::new("theta", if options.eta { 0.0 } else { lowest }, 1.0)
        .with_limits(0.0, 1.0)
        .with_scale(Scale::Linear)
        .with_meaning("The aDDM's weight of an item that is not fixated")
        .with_default(published.theta());
    let sigma = scaled("sigma", [0.01, 0.05], [0.004, 0.3], slowness.sqrt().recip())
        .with_meaning("The aDDM's noise over a millisecond")
        .with_default(published.sigma());
    let theta = match options.eta {
        true => theta,
        false => assuming_neutral_zero(theta, datasets, "The whole aDDM, and theta most of all, depends"),
    };
    [d, theta, sigma].into_iter().chain(options.parameters(datasets, sd.unwrap_or(PUBLISHED_SD))).collect()
}

fn rating_sd(dataset: &Dataset) -> f64 {
    dataset.rating_scale().map_or(PUBLISHED_SD, |scale| scale.unit())
}

impl Model for AddmModel {
    fn parameters(&self) -> Vec<Parameter> {
        self.parameters.clone().unwrap_or_else(|| parameters(&[], self.options))
    }

    fn parameters_for(&self, datasets: &[Dataset]) -> Vec<Parameter> {
        parameters(datasets, self.options)
    }

    fn simulator(&self, values: &[f64], dataset: &Dataset, _seed: u64) -> Result<Box<dyn Simulator>> {
        let parameters = self.parameters_at(values, rating_sd(dataset))?;
        let fixations = match dataset.gaze() {
            Gaze::Sequences => self.fixations(dataset)?,
            _ => FixationProcess::standard(dataset.items(), self.options.median_fixation_ms(&values[3..]))?,
        };
        Ok(Box::new(Addm::new(parameters, fixations).engine(self.engine)))
    }

    fn check(&self, values: &[f64], dataset: &Dataset) -> Result<()> {
        self.simulator(values, dataset, 0).map(drop)
    }

    fn scorers<'a>(&'a self, dataset: &'a Dataset, _: &Outcomes) -> Vec<Box<dyn Scorer + 'a>> {
        let is_served = dataset.items() == 2 && dataset.gaze() == Gaze::Sequences;
        is_served.then(|| Box::new(FirstPassage::new(self, dataset)) as _).into_iter().collect()
    }

    fn decision_log_likelihoods(&self, values: &[f64], dataset: &Dataset, trials: &[Steps<'_>]) -> Result<Vec<f64>> {
        let parameters = self.parameters_at(values, rating_sd(dataset))?.in_continuous_time();
        parallel::try_map(trials, |&steps| parameters.decision_log_likelihood(steps, DEFAULT_LAPSE))
    }

    fn roles(&self, dataset: &Dataset) -> Roles {
        match dataset.gaze() {
            Gaze::Sequences => Roles::predicting_gaze("ratings, and the durations and targets of fixations"),
            _ => Roles::predicting_gaze("ratings"),
        }
    }

    fn notes(&self, datasets: &[Dataset]) -> Vec<String> {
        let note = |dataset: &Dataset| {
            let name = dataset.name();
            format!(
                "{name} holds no fixations, so the aDDM looks at random items for log-normal times. Their median is fixation_ms."
            )
        };
        datasets.iter().filter(|dataset| dataset.gaze() != Gaze::Sequences).map(note).collect()
    }

    fn identity(&self) -> Result<Option<Identity>> {
        Identity::new(self.name(), self).map(Some)
    }
}

impl Family for AddmModel {
    fn name(&self) -> &str {
        "addm"
    }

    fn title(&self) -> &str {
        "aDDM"
    }

    fn description(&self) -> &str {
        "The attentional drift-diffusion model, with fixations drawn from the data"
    }

    fn options(&self) -> Vec<ModelOption> {
        vec![ModelOption::new("engine", "The aDDM's reference engine takes every step", &["auto", "reference"])]
    }

    fn optional_parameters(&self) -> Vec<&str> {
        Options::NAMES.to_vec()
    }

    fn build(&self, request: &ModelRequest<'_>) -> Result<SharedModel> {
        let engine = request.option("engine")?.unwrap_or(self.engine);
        let options = Options::of(request);
        if options.fixation_ms && request.datasets.iter().map(Dataset::gaze).max() == Some(Gaze::Sequences) {
            return Err(Error::parameter(
                "fixation_ms",
                "is for totals and shares, and these data have fixations; leave it out",
            ));
        }
        let parameters = Some(parameters(request.datasets, options));
        Ok(Arc::new(Self { fixations_from: request.fitted, engine, options, parameters }))
    }

    fn restore(&self, identity: &Identity) -> Result<SharedModel> {
        Ok(Arc::new(identity.settings::<Self>()?))
    }
}
