//! The gaze-weighted linear accumulator model of Thomas, Molter, Krajbich, Heekeren & Mohr (2019).

mod race;
mod subjects;

use crate::{
    error::{Error, Result, finite, non_negative, positive},
    files::Cell,
    fit::{Family, Identity, Model, ModelRequest, NON_DECISION, Outcomes, Parameter, Roles, Scorer, SharedModel},
    math::stats::quantile,
    people::scales::scaled,
    trial::{Dataset, Simulator, Trial},
};
use race::Race;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use subjects::{Density, Ranges, Responder, seconds};

/// The median time in seconds, and the standard deviation of the ratings, that the plain defaults suit.
const USUAL_TIME: f64 = 2.0;
const USUAL_SD: f64 = 2.6;

/// GLAM, with the parameters `v`, `gamma`, `s` and `tau`, and perhaps `non_decision_ms`. It is given each trial's
/// shares of gaze, and predicts the choice and its time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Glam {
    /// The ratings that count as 1 and 10, if they are not used as they are.
    mapped_from: Option<[f64; 2]>,
    has_non_decision_time: bool,
}

impl Glam {
    /// The model for `datasets`, whose ratings it maps to 1 to 10 if any is negative.
    pub fn new(datasets: &[Dataset]) -> Self {
        let ratings = datasets.iter().flat_map(Dataset::trials).flat_map(Trial::ratings);
        let ends = ratings.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], &r| [low.min(r), high.max(r)]);
        Self { mapped_from: Some(ends).filter(|&[low, high]| low < high.min(0.0)), has_non_decision_time: false }
    }

    fn rating(&self, rating: f64) -> f64 {
        self.mapped_from.map_or(rating, |[low, high]| 1.0 + 9.0 * (rating - low) / (high - low))
    }

    /// Each item's rating as the model takes it, with its share of gaze.
    fn items(&self, ratings: &[f64], shares: &[f64]) -> Vec<(f64, f64)> {
        ratings.iter().map(|&rating| self.rating(rating)).zip(shares.iter().copied()).collect()
    }

    fn race(&self, values: &[f64]) -> Result<Race> {
        let (v, gamma, s, tau, non_decision_ms) = match (values, self.has_non_decision_time) {
            (&[v, gamma, s, tau], false) => (v, gamma, s, tau, 0.0),
            (&[v, gamma, s, tau, ms], true) => (v, gamma, s, tau, ms),
            _ => return Err(Error::parameter("values", "must have one entry for each parameter")),
        };
        Ok(Race {
            v: positive("v", v)?,
            gamma: finite("gamma", gamma)?,
            s: positive("s", s)?,
            tau: positive("tau", tau)?,
            non_decision: non_negative(NON_DECISION, non_decision_ms)? / 1000.0,
        })
    }
}

impl Model for Glam {
    fn parameters(&self) -> Vec<Parameter> {
        self.parameters_for(&[])
    }

    fn parameters_for(&self, datasets: &[Dataset]) -> Vec<Parameter> {
        let mut times =
            Vec::from_iter(datasets.iter().flat_map(Dataset::trials).map(seconds).filter(|&time| time > 0.0));
        times.sort_by(f64::total_cmp);
        let median = if times.is_empty() { USUAL_TIME } else { quantile(&times, 0.5) };
        let sd = datasets.iter().filter_map(|dataset| Some(dataset.rating_scale().ok()?.unit())).reduce(f64::max);
        let (pace, keenness) =
            (USUAL_TIME / median, sd.map_or(1.0, |sd| USUAL_SD / (self.rating(sd) - self.rating(0.0))));
        let mut parameters = vec![
            scaled("v", [0.3, 1.5], [0.01, 20.0], pace)
                .with_meaning("GLAM's highest drift a second, which by default follows the response times")
                .with_default(0.6 * pace),
            Parameter::new("gamma", -0.5, 1.0)
                .with_limits(-10.0, 1.0)
                .with_meaning("GLAM's weight of an item while it is not looked at")
                .with_default(0.3),
            scaled("s", [0.1, 0.6], [0.005, 5.0], pace.sqrt())
                .with_meaning("GLAM's noise over a second, which by default follows the response times")
                .with_default(0.27 * pace.sqrt()),
            scaled("tau", [0.15, 3.0], [0.001, 50.0], keenness)
                .with_meaning(
                    "GLAM's sensitivity to a lead of one point of rating, which by default follows their spread",
                )
                .with_default(keenness),
        ];
        parameters.extend(self.has_non_decision_time.then(|| {
            Parameter::new(NON_DECISION, 0.0, 300.0 * median)
                .with_limits(0.0, 1000.0 * median)
                .with_meaning(
                    "The part of a response time that is not spent deciding; other models have it on gaze shares",
                )
                .with_default(0.0)
        }));
        parameters
    }

    fn simulator(&self, values: &[f64], dataset: &Dataset, _seed: u64) -> Result<Box<dyn Simulator>> {
        self.check(values, dataset)?;
        Ok(Box::new(Responder { model: *self, race: self.race(values)?, ranges: Ranges::of(dataset) }))
    }

    fn check(&self, values: &[f64], dataset: &Dataset) -> Result<()> {
        let name = dataset.name();
        if dataset.deadline_ms().is_some() {
            return Err(Error::Unsupported(format!(
                "{name} has a deadline, but GLAM is given the gaze of whole trials and has no time-outs; use another model"
            )));
        }
        if self.mapped_from.is_none() && Self::new(std::slice::from_ref(dataset)).mapped_from.is_some() {
            return Err(Error::Data(format!(
                "{name} has negative ratings, and this GLAM is for data with none; fit it again"
            )));
        }
        self.race(values).map(drop)
    }

    fn scorers<'a>(&'a self, dataset: &'a Dataset, _: &Outcomes) -> Vec<Box<dyn Scorer + 'a>> {
        vec![Box::new(Density::new(*self, dataset))]
    }

    fn roles(&self, _: &Dataset) -> Roles {
        Roles::given_gaze()
    }

    fn notes(&self, datasets: &[Dataset]) -> Vec<String> {
        let mapped = self.mapped_from.map(|ends| ends.map(Cell::from)).map(|[low, high]| {
            format!("Some ratings are negative, so GLAM maps those from {low} to {high} to 1 to 10.")
        });
        let is_untimed = |trial: &Trial| trial.rt_ms().is_none() && trial.total_fixation_ms() > 0.0;
        let untimed = datasets.iter().filter(|dataset| dataset.trials().iter().any(is_untimed)).map(|dataset| {
            format!("Where {} has no response time, GLAM takes the time on the items for it.", dataset.name())
        });
        mapped.into_iter().chain(untimed).collect()
    }

    fn identity(&self) -> Result<Option<Identity>> {
        Identity::new(self.name(), self).map(Some)
    }
}

impl Family for Glam {
    fn name(&self) -> &str {
        "glam"
    }

    fn title(&self) -> &str {
        "GLAM"
    }

    fn description(&self) -> &str {
        "The gaze-weighted linear accumulator model, which is given each trial's gaze"
    }

    fn optional_parameters(&self) -> Vec<&str> {
        vec![NON_DECISION]
    }

    fn is_drawn_unfitted(&self) -> bool {
        false
    }

    fn build(&self, request: &ModelRequest<'_>) -> Result<SharedModel> {
        Ok(Arc::new(Self { has_non_decision_time: request.names(NON_DECISION), ..Self::new(request.datasets) }))
    }

    fn restore(&self, identity: &Identity) -> Result<SharedModel> {
        Ok(Arc::new(identity.settings::<Self>()?))
    }
}
