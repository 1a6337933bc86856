//! Which studies to simulate.

use crate::{
    error::{Error, Result},
    fit::{Fit, FitSettings, Fits, parameter::Parameter},
    math::stats::Moments,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Which of the trials one simulated study has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub(super) name: String,
    pub(super) dataset: Option<usize>,
    pub(super) trials: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) subjects: Option<usize>,
}

impl Design {
    /// All the trials that would be fitted, in every data set.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), dataset: None, trials: None, subjects: None }
    }

    /// Only the data set at this position.
    #[must_use]
    pub fn dataset(self, dataset: usize) -> Self {
        Self { dataset: Some(dataset), ..self }
    }

    /// Only so many trials of each data set, spread evenly over it.
    #[must_use]
    pub fn trials(self, trials: usize) -> Self {
        Self { trials: Some(trials), ..self }
    }

    /// So many subjects, each with the trials of a real one. There may be more than the data have.
    #[must_use]
    pub fn subjects(self, subjects: usize) -> Self {
        Self { subjects: Some(subjects), ..self }
    }
}

/// The people of the simulated studies. Each map is by the names of parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct People {
    /// If there are none, each study has its own.
    pub medians: BTreeMap<String, f64>,
    /// How much subjects differ in the parameters that `spreads` leaves out.
    pub spread: Option<f64>,
    /// Standard deviations between subjects on the parameters' scales, of their values and of their effects.
    pub spreads: BTreeMap<String, f64>,
    pub effect_spreads: BTreeMap<String, f64>,
    /// What a parameter is multiplied by, at every level but the first.
    pub ratios: BTreeMap<String, f64>,
}

/// The settings of a [`Recovering`](super::Recovering).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecoverySettings {
    pub(super) truths: usize,
    pub(super) designs: Vec<Design>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) people: Option<People>,
    #[serde(flatten)]
    pub(super) fit: FitSettings,
}

impl RecoverySettings {
    /// How much subjects differ by default, where they do.
    pub const SPREAD: f64 = 0.25;

    /// So many studies, up to 65,536, whose true values are spread over the ranges of `fit`.
    pub fn new(truths: usize, fit: FitSettings) -> Self {
        Self { truths, designs: vec![Design::new("all trials")], people: None, fit }
    }

    /// So many `studies` of each number of `subjects`, from one population whose subjects differ.
    pub fn of_sizes(studies: usize, subjects: &[usize], fit: FitSettings) -> Self {
        let designs = subjects.iter().map(|&count| Design::new(format!("{count} subjects")).subjects(count));
        Self::new(studies, fit).designs(designs).spread(Self::SPREAD)
    }

    /// Sets the designs to recover from. They share the truths and their simulated trials.
    #[must_use]
    pub fn designs(self, designs: impl IntoIterator<Item = Design>) -> Self {
        Self { designs: designs.into_iter().collect(), ..self }
    }

    /// Makes subjects differ: by this standard deviation on a log scale, by twice as much on a logit scale, and by
    /// that share of half the range on a linear one. It is [`SPREAD`](Self::SPREAD) for fits that tell subjects apart.
    #[must_use]
    pub fn spread(mut self, spread: f64) -> Self {
        let people = self.people.get_or_insert_default();
        (people.spread, people.spreads, people.effect_spreads) = (Some(spread), BTreeMap::new(), BTreeMap::new());
        self
    }

    /// Multiplies `parameter` by `ratio` at every level but the first of the column that it
    /// [varies](FitSettings::vary) by. If there is none, every other trial of each subject is in a second condition.
    #[must_use]
    pub fn effect(mut self, parameter: impl Into<String>, ratio: f64) -> Self {
        self.people.get_or_insert_default().ratios.insert(parameter.into(), ratio);
        self
    }

    /// Gives every study these true values, which are medians if subjects differ.
    #[must_use]
    pub fn medians(mut self, values: impl IntoIterator<Item = (String, f64)>) -> Self {
        self.people.get_or_insert_default().medians.extend(values);
        self
    }

    /// Gives every study the estimates of `fit`. If that is hierarchical or by subject, subjects differ as they do there.
    pub fn like(self, fit: &Fit) -> Result<Self> {
        let mut settings = self.medians(fit.estimates().into_iter().map(|estimate| (estimate.name, estimate.mean)));
        let people = settings.people.get_or_insert_default();
        if let Some(population) = &fit.population {
            people.spreads.extend(population.between_subjects.iter().map(|spread| (spread.name.clone(), spread.mean)));
            let spreads =
                fit.effects.iter().filter_map(|one| Some((one.parameter.clone(), one.between_subjects.as_ref()?.mean)));
            people.effect_spreads.extend(spreads);
        } else if fit.is_by_group() && fit.settings.grouping().is_by_subject() {
            for (index, parameter) in fit.parameters().iter().enumerate().filter(|(_, parameter)| parameter.is_free()) {
                let (median, spread) = across_subjects(fit, index, parameter);
                people.medians.insert(parameter.name.clone(), median);
                people.spreads.insert(parameter.name.clone(), spread);
            }
        } else if fit.is_by_group() {
            return Err(Error::parameter("fit", "has values for each group; use a pooled or hierarchical fit"));
        }
        Ok(settings)
    }

    /// The seed of all random numbers.
    pub fn seed(&self) -> u64 {
        self.fit.seed()
    }
}

/// The median of the subjects' estimates of one parameter, and their spread beyond what their errors explain.
fn across_subjects(fit: &Fit, index: usize, parameter: &Parameter) -> (f64, f64) {
    let (scale, estimates) = (parameter.scale(), || fit.fitted_groups().filter_map(|group| group.estimates.get(index)));
    let places: Moments = estimates().map(|own| scale.place(own.mean)).collect();
    let error = |mean: f64, sd: f64| 1e3 * (scale.place(mean + 1e-3 * sd) - scale.place(mean));
    let errors: Moments = estimates().map(|own| error(own.mean, own.sd).powi(2)).collect();
    (scale.value(places.mean), (places.variance() - errors.mean).max(0.0).sqrt())
}

impl Fits for RecoverySettings {
    fn fit(&self) -> &FitSettings {
        &self.fit
    }

    fn is_otherwise(&self, other: &Self) -> bool {
        (self.truths, &self.designs, &self.people) == (other.truths, &other.designs, &other.people)
    }
}
