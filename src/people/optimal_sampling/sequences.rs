//! What optimal sampling needs to follow whole trials: lapses, given policies, and room for the longest trial.

use super::{ItemFamily, OptimalSampling, Settings, search::Luck};
use crate::{
    behaviour::sequence::{DEFAULT_LAPSE, ParticleFilter, Steps},
    error::{Error, Result},
    fit::{Parameter, PolicySource, Values},
    policies::Bmps,
    trial::Dataset,
};

pub(super) const LAPSE: &str = "lapse";

impl<F: ItemFamily> OptimalSampling<F> {
    /// The model for the sequence likelihood. It has the further parameter `lapse`, and unless a sample limit is set,
    /// one that no trial reaches.
    #[must_use]
    pub fn for_sequences(self) -> Self {
        Self { settings: Settings { lapse: true, is_for_sequences: true, ..self.settings }, ..self }
    }

    /// Sets one BMPS policy in place of a search, by its weights on myopic, item and full VOI and on the cost.
    #[must_use]
    pub fn weights(self, weights: [f64; 4]) -> Self {
        Self { settings: Settings { weights: Some(weights), ..self.settings }, ..self }
    }

    pub(super) fn lapse_parameter(&self) -> Option<Parameter> {
        let parameter = Parameter::new(LAPSE, 0.005, 0.1)
            .with_limits(1e-4, 0.5)
            .with_meaning(
                "The chance of a random action, in each step and in the choice; 0.01 where trials are followed",
            )
            .with_default(if self.settings.is_for_sequences { DEFAULT_LAPSE } else { 0.0 });
        self.settings.lapse.then_some(parameter)
    }

    /// The samples in the longest trial of `dataset`.
    pub(super) fn longest_trial(&self, dataset: &Dataset) -> usize {
        let all = dataset.started().filter_map(|trial| Steps::of(trial, self.settings.sample_ms).ok());
        all.map(Steps::samples).max().unwrap_or(0)
    }

    /// Refuses a sample limit that was asked for, if trials are to be followed beyond it.
    pub(super) fn check_room(&self, dataset: &Dataset) -> Result<()> {
        match (self.settings.max_samples, self.settings.is_for_sequences.then(|| self.longest_trial(dataset))) {
            (Some(limit), Some(longest)) if limit < longest => Err(Error::parameter(
                "max_samples",
                format!("is {limit}, but a trial of {} takes {longest}; raise it, or leave it out", dataset.name()),
            )),
            _ => Ok(()),
        }
    }

    /// A fit's sample limit gives way to a longer trial, which would otherwise be impossible.
    pub(super) fn filter(
        &self,
        values: &Values,
        dataset: &Dataset,
        source: PolicySource<'_>,
    ) -> Result<ParticleFilter> {
        let max_samples = self.settings.max_samples.filter(|&limit| limit >= self.longest_trial(dataset));
        let settings = Settings { max_samples, is_for_sequences: true, ..self.settings };
        let agent = Self { items: self.items.clone(), settings }.agent_from(values, dataset, source, Luck::Averaged)?;
        ParticleFilter::new(agent.lapsing(values.named(LAPSE).unwrap_or(DEFAULT_LAPSE))?)
    }
}

/// The four weights in `text`, which must be those of a policy.
pub(super) fn parse_weights(text: &str) -> Result<[f64; 4]> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let Some(&[myopic, item, full, cost]) = numbers.as_deref() else {
        return Err(Error::parameter(
            "weights",
            format!("must be four numbers, as in 0.2,0.1,0.7,0.12, but is {text}"),
        ));
    };
    Bmps::new([myopic, item, full], cost, 1.0).map(|_| [myopic, item, full, cost])
}
