//! A model of people with its values, whether given or fitted.

use super::{
    registry::{NamedModel, Registry},
    saved::Saved,
    sequences::SavedPolicies,
};
use crate::{
    behaviour::Tracer,
    error::{Error, Result},
    files::Cell,
    fit::{DatasetLikelihood, Fit, LikelihoodSettings, NON_DECISION, Parameter, RecoverySettings, Simulators, Values},
    observer::warn,
    report::summarise_repeats,
    rng::SimRng,
    trial::{Dataset, Gaze, ResponseTimes, Subset, TrialSummary},
};
use serde::Serialize;
use serde_json::{Map, Value};
use std::{collections::BTreeMap, path::Path};

/// The trials that a prediction simulates by default, and the most items among them.
const SIMULATED_TRIALS: usize = 100_000;
const SIMULATED_ITEMS: usize = 10_000_000;

/// A model that is ready to be set beside any data.
#[derive(Clone)]
pub struct Predictor {
    model: NamedModel,
    /// The values that were given. The rest are defaults, which follow the data.
    given: BTreeMap<String, f64>,
    fitted: Option<(Fit, Vec<Dataset>)>,
    pub(super) policies: SavedPolicies,
}

/// People's trials beside a model's.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The data set's name.
    pub name: String,
    /// The items in a trial.
    pub items: usize,
    /// The model's values for these data.
    pub parameters: Map<String, Value>,
    /// What people did.
    pub human: TrialSummary,
    /// What the model does.
    pub model: TrialSummary,
    /// What is added to the model's time on the items, where the people's trials show that.
    pub response_times: Option<ResponseTimes>,
}

impl Predictor {
    /// `model` at the `given` values, and otherwise at its defaults. `registry` tells whose any others are.
    pub fn at(model: NamedModel, given: BTreeMap<String, f64>, registry: &Registry) -> Result<Self> {
        let parameters = model.parameters();
        match given.keys().find(|&name| parameters.iter().all(|own| own.name != *name)) {
            Some(foreign) => Err(registry.misplaced(foreign)),
            None => Ok(Self { model, given, fitted: None, policies: SavedPolicies::default() }),
        }
    }

    /// The `fit` of `model` to `datasets`.
    pub fn fitted(model: NamedModel, fit: Fit, datasets: Vec<Dataset>) -> Self {
        let given = fit.estimates().into_iter().map(|estimate| (estimate.name, estimate.mean)).collect();
        Self { model, given, fitted: Some((fit, datasets)), policies: SavedPolicies::default() }
    }

    /// The finished fit in `folder`, whose model `registry` must have.
    pub fn load(folder: &Path, registry: &Registry) -> Result<Self> {
        let (fit, saved) = (Fit::load(folder)?, Saved::load(folder)?);
        let (model, datasets) = (registry.restore(saved.model().flatten())?, saved.datasets(folder)?);
        if !fit.is_of(&*model, &datasets[0])? {
            return Err(Error::Data(format!(
                "{} is a fit of {} before that was changed; fit it again",
                folder.display(),
                model.name()
            )));
        }
        fit.failure().into_iter().for_each(|failure| warn(format_args!("{}: {failure}", folder.display())));
        Ok(Self { policies: SavedPolicies::load(folder)?, ..Self::fitted(model, fit, datasets) })
    }

    /// The model.
    pub fn model(&self) -> &NamedModel {
        &self.model
    }

    /// The fit, if the values came from one.
    pub fn fit(&self) -> Option<&Fit> {
        self.fitted.as_ref().map(|(fit, _)| fit)
    }

    /// Every trial of the data that the fit was made from.
    pub fn fitted_data(&self) -> Option<&[Dataset]> {
        self.fitted.as_ref().map(|(_, datasets)| &datasets[..])
    }

    /// The values that were given or fitted, by name.
    pub fn given(&self) -> &BTreeMap<String, f64> {
        &self.given
    }

    /// The values for `dataset`; an error if a default does not suit it. For a fit by group, they are means.
    pub fn values(&self, dataset: &Dataset) -> Result<Values> {
        let parameters = self.model.parameters_for(std::slice::from_ref(dataset));
        let value = |parameter: &Parameter| {
            self.given.get(&parameter.name).copied().or(parameter.default).ok_or_else(|| {
                let why = parameter.note.as_deref().unwrap_or_default();
                Error::parameter(
                    &parameter.name,
                    format!("has no default for these data; give it, or `rating_scale`, or `fit`. {why}"),
                )
            })
        };
        Values::new(&parameters, &parameters.iter().map(value).collect::<Result<Vec<_>>>()?)
    }

    /// The [`values`](Self::values) as a JSON object.
    pub fn values_json(&self, dataset: &Dataset) -> Result<Map<String, Value>> {
        Ok(self.values(dataset)?.pairs().map(|(name, value)| (name.to_owned(), value.into())).collect())
    }

    /// What the model says of `datasets`, and of the defaults that it uses for them.
    pub fn notes(&self, datasets: &[Dataset]) -> Vec<String> {
        let parameters = datasets.chunks(1).flat_map(|dataset| self.model.parameters_for(dataset));
        let is_untimed = |dataset: &&Dataset| dataset.gaze() == Gaze::Shares && !self.times_its_responses(dataset);
        let untimed = |dataset: &Dataset| {
            format!(
                "This fit has no non-decision time, so its times are too short for {}; fit the shares.",
                dataset.name()
            )
        };
        parameters
            .filter(|parameter| !self.given.contains_key(&parameter.name))
            .filter_map(|parameter| parameter.note)
            .chain(self.model.notes(datasets))
            .chain(datasets.iter().filter(is_untimed).map(untimed))
            .collect()
    }

    /// Whether the model gives response times of its own.
    fn times_its_responses(&self, dataset: &Dataset) -> bool {
        self.model.roles(dataset).is_given_gaze || self.model.parameters().iter().any(|own| own.name == NON_DECISION)
    }

    /// The model and its values for `datasets`, with its [`notes`](Self::notes).
    pub fn describe(&self, datasets: &[Dataset]) -> Result<String> {
        let at = if self.has_one_set() { "at" } else { "at each group's or condition's estimates, around" };
        let line = |dataset| {
            let values = Vec::from_iter(
                self.values(dataset)?.pairs().map(|(name, value)| format!("{name} {}", Cell::from(value))),
            );
            Ok(format!("{} {at} {}", self.model.name(), values.join(", ")))
        };
        let mut lines = datasets.iter().map(line).collect::<Result<Vec<_>>>()?;
        lines.dedup();
        Ok([lines, self.notes(datasets)].concat().join("\n"))
    }

    /// The simulators for the trials of `dataset` in `subset`, over at least so many `searches` for policies.
    pub fn simulators(
        &self,
        dataset: &Dataset,
        subset: Subset,
        searches: usize,
        seed: u64,
    ) -> Result<Simulators<'static>> {
        match self.fit() {
            Some(fit) => fit.simulators(&*self.model, dataset, subset, searches, seed),
            None => self.simulators_of(&dataset.select(subset)?, dataset, searches, seed),
        }
    }

    /// The same for any `design`, and the people of `dataset`. It needs one set of values.
    pub(super) fn simulators_of(
        &self,
        design: &Dataset,
        dataset: &Dataset,
        searches: usize,
        seed: u64,
    ) -> Result<Simulators<'static>> {
        let (values, dataset) = self.one_set(dataset)?;
        Simulators::at(&*self.model, &values, &dataset, design, searches, seed)
    }

    /// The model as it meets `dataset` in [`simulators`](Self::simulators), if it has beliefs and one set of values.
    pub fn tracer(&self, dataset: &Dataset, seed: u64) -> Result<Option<Box<dyn Tracer>>> {
        if !self.has_one_set() {
            return Ok(None);
        }
        let (values, dataset) = self.one_set(dataset)?;
        self.model.tracer(&values, &dataset, SimRng::subseed(seed, 1))
    }

    /// Simulates each trial of `dataset` in `subset` so many times, or else 100,000 trials in all.
    pub fn predict(&self, dataset: &Dataset, subset: Subset, repeats: Option<usize>, seed: u64) -> Result<Prediction> {
        let (human, simulators) =
            (TrialSummary::of(dataset.select(subset)?.trials()), self.simulators(dataset, subset, 1, seed)?);
        let repeats = repeats.unwrap_or(SIMULATED_TRIALS.min(SIMULATED_ITEMS / dataset.items()).div_ceil(human.trials));
        let model =
            summarise_repeats(simulators.design(), repeats, seed, |repeats, seed| simulators.simulate(repeats, seed))?;
        Ok(Prediction {
            name: dataset.name().to_owned(),
            items: dataset.items(),
            parameters: self.values_json(dataset)?,
            human,
            model,
            response_times: ResponseTimes::of(dataset).filter(|_| !self.times_its_responses(dataset)),
        })
    }

    /// The likelihood of `dataset`. It needs one set of values.
    pub fn likelihood(&self, dataset: &Dataset, settings: &LikelihoodSettings, seed: u64) -> Result<DatasetLikelihood> {
        let (values, dataset) = self.one_set(dataset)?;
        DatasetLikelihood::new(&*self.model, &values, &dataset, settings, seed)
    }

    /// `settings` for studies of people like the fit's, if there is one, and `datasets` on its scale.
    pub fn as_truth(
        &self,
        settings: RecoverySettings,
        datasets: &[Dataset],
    ) -> Result<(RecoverySettings, Vec<Dataset>)> {
        match self.fit() {
            Some(fit) => {
                Ok((settings.like(fit)?, datasets.iter().map(|dataset| fit.scaled(dataset)).collect::<Result<_>>()?))
            }
            None => Ok((settings, datasets.to_vec())),
        }
    }

    /// Whether all trials have the same values.
    fn has_one_set(&self) -> bool {
        self.fit().is_none_or(|fit| fit.groups.len() == 1 && fit.effects.is_empty())
    }

    /// The values for all trials of `dataset`, and that on the scale which they belong to.
    pub fn one_set(&self, dataset: &Dataset) -> Result<(Values, Dataset)> {
        if !self.has_one_set() {
            return Err(Error::parameter(
                "fit",
                "has values for each group or condition, and this needs one set; use a plain pooled fit",
            ));
        }
        let dataset = self.fit().map_or_else(|| Ok(dataset.clone()), |fit| fit.scaled(dataset))?;
        Ok((self.values(&dataset)?, dataset))
    }
}
