//! The aDDM's optional parameters.

use crate::{
    behaviour::addm::Parameters,
    error::Result,
    fit::{ModelRequest, Parameter},
    people::scales::{elevation, length_ms, most_elevated},
    trial::{Dataset, Gaze},
};
use serde::{Deserialize, Serialize};

/// The median fixation where the data hold none and it was not fitted.
const FIXATION_MS: f64 = 400.0;

/// Which of them a model has. The others keep their defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Options {
    pub eta: bool,
    collapse: bool,
    start: bool,
    pub fixation_ms: bool,
}

impl Options {
    pub const NAMES: [&str; 4] = ["eta", "collapse", "start", "fixation_ms"];

    pub fn of(request: &ModelRequest<'_>) -> Self {
        let [eta, collapse, start, fixation_ms] = Self::NAMES.map(|name| request.names(name));
        Self { eta, collapse, start, fixation_ms }.for_gaze_in(request.datasets)
    }

    /// The other estimates lean on how long fixations last, so that is fitted too where `datasets` do not tell.
    pub fn for_gaze_in(self, datasets: &[Dataset]) -> Self {
        let is_unknown = datasets.iter().any(|dataset| dataset.gaze() != Gaze::Sequences);
        Self { fixation_ms: self.fixation_ms || is_unknown, ..self }
    }

    /// Those of `all`, which is in the order of the names, that the model has.
    fn among<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        all.into_iter()
            .zip([self.eta, self.collapse, self.start, self.fixation_ms])
            .filter_map(|(own, has)| has.then_some(own))
    }

    pub fn count(self) -> usize {
        self.among(Self::NAMES).count()
    }

    /// `parameters` with the `values` of these options.
    pub fn apply(self, parameters: Parameters, values: &[f64]) -> Result<Parameters> {
        let setters = self.among([Parameters::with_eta, Parameters::with_collapse, Parameters::with_start]);
        setters.zip(values).try_fold(parameters, |parameters, (set, &value)| set(parameters, value))
    }

    /// The median fixation at the `values` of these options.
    pub fn median_fixation_ms(self, values: &[f64]) -> f64 {
        values.get(self.count().saturating_sub(1)).filter(|_| self.fixation_ms).copied().unwrap_or(FIXATION_MS)
    }

    /// The parameters, for `datasets` whose ratings have the standard deviation `sd`.
    pub fn parameters(self, datasets: &[Dataset], sd: f64) -> impl Iterator<Item = Parameter> {
        // Moving the ratings up by c moves eta down by c·(1 − theta).
        let mean = sd * most_elevated(datasets).map_or(1.0, elevation);
        let (low, high) = (-mean.max(0.0), 2.0 * sd - mean.min(0.0));
        let long_ms = datasets.iter().map(|dataset| length_ms(dataset, 0.95)).fold(0.0, f64::max);
        let meeting = 1000.0 / if long_ms > 0.0 { long_ms } else { 5000.0 };
        let [eta, collapse, start, fixation_ms] = Self::NAMES;
        let of_walk = [
            Parameter::new(eta, low, high)
                .with_limits(low - 20.0 * sd, high + 20.0 * sd)
                .with_meaning("The aDDM's bonus for the fixated item, in points of rating"),
            Parameter::new(collapse, 0.0, 0.5 * meeting)
                .with_limits(0.0, 2.0 * meeting)
                .with_meaning("How far the aDDM's bounds close in a second, from 1"),
            Parameter::new(start, -0.25, 0.25)
                .with_limits(-0.9, 0.9)
                .with_meaning("The aDDM's lead of the first item before any look"),
        ];
        let of_gaze = Parameter::new(fixation_ms, 150.0, 800.0)
            .with_limits(80.0, 5000.0)
            .with_meaning("The aDDM's median fixation, where the data hold only totals or shares")
            .with_default(FIXATION_MS);
        self.among(of_walk.map(|parameter| parameter.with_default(0.0)).into_iter().chain([of_gaze]))
    }
}
