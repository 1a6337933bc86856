//! One data set of people, beside what each model does.

use super::{Figure, Measure, Panel, policy_map::policy_map};
use crate::{
    behaviour::Tracer,
    error::{Error, Result},
    trial::{Dataset, Simulator, Trial, simulate_like},
};
use std::collections::HashMap;

/// A model is simulated on about this many items, over all trials: enough for smooth curves.
const SIMULATED_ITEMS: usize = 200_000;

/// People's trials, and those that each model simulates in their place: one column of a
/// [`Report`](super::Report).
#[derive(Clone, Debug)]
pub struct Study {
    people: Dataset,
    /// The name of the people's series in tables and figures.
    pub(super) label: &'static str,
    pub(super) models: Vec<Prediction>,
    pub(super) policies: Vec<(String, Panel)>,
}

#[derive(Clone, Debug)]
pub(super) struct Prediction {
    pub name: String,
    pub trials: Dataset,
    /// Its place in the palette.
    pub colour: usize,
    pub is_given_gaze: bool,
}

/// The trials of all subjects or of one, with each model's.
pub(super) struct Sample<'a> {
    pub label: &'static str,
    pub people: Vec<&'a Trial>,
    pub models: Vec<(&'a Prediction, Vec<&'a Trial>)>,
    pub is_one_subject: bool,
}

impl Study {
    /// A study of `people`, with no model yet.
    pub fn new(people: Dataset) -> Self {
        Self { people, label: "People", models: Vec::new(), policies: Vec::new() }
    }

    /// A study in which simulated `trials` stand in for people's. Its figures and tables say so.
    pub fn of_simulated(trials: Dataset) -> Self {
        Self { label: "Simulated subjects", ..Self::new(trials) }
    }

    /// How often to simulate each of the people's trials for smooth curves.
    pub fn repeats(&self) -> usize {
        SIMULATED_ITEMS.div_ceil(self.people.trials().len() * self.people.items()).min(1000)
    }

    /// Adds a model, simulating each of the people's trials [`repeats`](Self::repeats) times.
    pub fn with_model(self, name: impl Into<String>, simulator: &dyn Simulator, seed: u64) -> Result<Self> {
        let trials = simulate_like(simulator, &self.people, self.repeats(), seed)?;
        self.with_simulated(name, trials)
    }

    /// Adds a model by its simulated `trials`, of any design. Those that carry a subject's name are set
    /// beside that subject's.
    pub fn with_simulated(mut self, name: impl Into<String>, trials: Dataset) -> Result<Self> {
        let name = name.into();
        if name.is_empty() || self.names().any(|taken| taken == name) {
            return Err(Error::parameter(
                "name",
                format!("must tell this model from the other series, but is {name:?}"),
            ));
        }
        if trials.items() != self.people.items() {
            let (simulated, people, items) = (trials.items(), self.people.name(), self.people.items());
            return Err(Error::Data(format!("the trials of {name} have {simulated} items, but {people} has {items}")));
        }
        self.models.push(Prediction { name, trials, colour: self.models.len(), is_given_gaze: false });
        Ok(self)
    }

    /// Sets whether the model that was added last took its gaze from the people. If so it is left out of the
    /// measures of gaze alone, which it would seem to predict perfectly.
    #[must_use]
    pub fn given_gaze(mut self, is_given: bool) -> Self {
        self.models.last_mut().into_iter().for_each(|model| model.is_given_gaze = is_given);
        self
    }

    /// Adds the map of how often `agent` samples an item, by its precision and relative mean, on the
    /// people's trials.
    pub fn with_policy(mut self, name: impl Into<String>, agent: &dyn Tracer, seed: u64) -> Result<Self> {
        self.policies.extend(policy_map(agent, &self.people, seed)?.map(|panel| (name.into(), panel)));
        Ok(self)
    }

    /// The people's trials.
    pub fn people(&self) -> &Dataset {
        &self.people
    }

    /// A figure of these `measures`, without any that the people's trials do not give. `seed` fixes the bootstrap.
    pub fn figure<'a>(
        &self,
        title: impl Into<String>,
        measures: impl IntoIterator<Item = &'a Measure>,
        seed: u64,
    ) -> Figure {
        let sample = self.whole();
        Figure::new(
            title,
            measures.into_iter().filter_map(|measure| measure.binned_panel(measure.title, &sample, seed)),
        )
    }

    /// The name and trials of the people, then of each model.
    pub fn series(&self) -> impl Iterator<Item = (&str, &Dataset)> {
        let models = self.models.iter().map(|model| (model.name.as_str(), &model.trials));
        std::iter::once((self.label, &self.people)).chain(models)
    }

    /// A sentence for each series that holds too little gaze for some measures, naming them.
    pub(super) fn omissions(&self) -> Vec<String> {
        let (people, items) = (&self.people, self.people.items());
        let of_people = Measure::left_out(people.gaze(), items);
        let of_models = self.models.iter().map(|Prediction { name, trials, .. }| {
            let mut measures = Measure::left_out(trials.gaze(), items);
            measures.retain(|measure| !of_people.contains(measure));
            (format!("{name} gives only {} for {}, so it is", trials.gaze(), people.name()), measures)
        });
        let own = (format!("{} holds only {}, so it is", people.name(), people.gaze()), of_people.clone());
        let all = std::iter::once(own).chain(of_models).filter(|(_, measures)| !measures.is_empty());
        all.map(|(why, measures)| format!("{why} left out of these measures: {}.", measures.join(", "))).collect()
    }

    /// The trials of the people and of all models.
    pub(super) fn size(&self) -> u64 {
        self.series().map(|(_, series)| series.trials().len() as u64).sum()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.series().map(|(name, _)| name)
    }

    pub(super) fn whole(&self) -> Sample<'_> {
        let models = self.models.iter().map(|model| (model, model.trials.trials().iter().collect())).collect();
        Sample { label: self.label, people: self.people.trials().iter().collect(), models, is_one_subject: false }
    }

    pub(super) fn by_subject(&self) -> Vec<(&str, Sample<'_>)> {
        let mut simulated: Vec<HashMap<_, _>> =
            self.models.iter().map(|model| model.trials.by_subject().into_iter().collect()).collect();
        let sample = |(subject, people)| {
            let trials = simulated.iter_mut().map(|subjects| subjects.remove(subject).unwrap_or_default());
            (
                subject,
                Sample {
                    label: self.label,
                    people,
                    models: self.models.iter().zip(trials).collect(),
                    is_one_subject: true,
                },
            )
        };
        self.people.by_subject().into_iter().map(sample).collect()
    }
}
