//! Models as a fit sees them: named parameters that give a simulator.

use super::{
    identity::Identity,
    likelihood::{Outcomes, Scorer, Summary},
    parameter::Parameter,
};
use crate::{
    behaviour::{
        Tracer,
        sequence::{ParticleFilter, Steps},
    },
    error::{Error, Result},
    mdp::BmpsWeights,
    trial::{Dataset, Simulator, Trial},
};
use std::sync::Arc;

/// Where a model's policies come from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum PolicySource<'a> {
    /// Any search for them uses this seed.
    Search(u64),
    /// They are these, which its [filter](ParticleFilter::bmps) had at the same values.
    Saved(&'a [BmpsWeights]),
}

/// Anything that can be fitted and recovered. Only the first two methods are needed.
///
/// `values` are always in the order of [`parameters`](Self::parameters), and `dataset` holds all trials,
/// whichever are being fitted.
pub trait Model: Sync {
    /// The parameters, with their default ranges.
    fn parameters(&self) -> Vec<Parameter>;

    /// The model at `values`, for the people of `dataset`. Any search for policies should use `seed`.
    fn simulator(&self, values: &[f64], dataset: &Dataset, seed: u64) -> Result<Box<dyn Simulator>>;

    /// The same parameters, with ranges, defaults and notes that suit `datasets`.
    fn parameters_for(&self, _datasets: &[Dataset]) -> Vec<Parameter> {
        self.parameters()
    }

    /// Cheaply refuses `values` or a `dataset` that the model cannot take. A fit calls it with the limits of
    /// the parameters before it writes anything.
    fn check(&self, _values: &[f64], _dataset: &Dataset) -> Result<()> {
        Ok(())
    }

    /// The summary to score `dataset` by, if not its [`Bins`](super::Bins).
    fn summary(&self, _dataset: &Dataset) -> Option<Arc<dyn Summary>> {
        None
    }

    /// The finite log-likelihood of `trial`, if the model can compute one without simulation. A fit then
    /// maximises that, and uses the summary only for the scores that it reports. Whether there is one may
    /// depend on the number of items, and on nothing else.
    fn exact_log_likelihood(&self, _values: &[f64], _trial: &Trial) -> Option<f64> {
        None
    }

    /// The model's own ways to score `dataset`, with no trial added yet. A fit uses the first unless it is told
    /// otherwise. One that scores the summary starts from a clone of `outcomes`.
    fn scorers<'a>(&'a self, _dataset: &'a Dataset, _outcomes: &Outcomes) -> Vec<Box<dyn Scorer + 'a>> {
        Vec::new()
    }

    /// How many simulators of different seeds it takes to average out their luck, if the seed matters.
    fn searches(&self, _dataset: &Dataset) -> usize {
        1
    }

    /// As [`simulator`](Self::simulator), if the model has beliefs to show. Traces and the policy map need it.
    fn tracer(&self, _values: &[f64], _dataset: &Dataset, _seed: u64) -> Result<Option<Box<dyn Tracer>>> {
        Ok(None)
    }

    /// How long a step takes, if the model has a [`particle_filter`](Self::particle_filter).
    fn step_ms(&self) -> Option<f64> {
        None
    }

    /// The filter that follows the trials of `dataset` at `values`. It brings the sequence likelihood, and beliefs.
    fn particle_filter(
        &self,
        _values: &[f64],
        _dataset: &Dataset,
        _policies: PolicySource<'_>,
    ) -> Result<ParticleFilter> {
        Err(Error::Unsupported("this model cannot follow trials: implement `particle_filter`".into()))
    }

    /// For a model that is given the gaze, the [`decision`](crate::sequence::SequenceScore::decision) part of the
    /// log-likelihood of each of `trials`.
    fn decision_log_likelihoods(&self, _values: &[f64], _dataset: &Dataset, _trials: &[Steps<'_>]) -> Result<Vec<f64>> {
        Err(Error::Unsupported("its model gives no chance of stopping in each step".into()))
    }

    /// What it takes from `dataset`, and what it predicts.
    fn roles(&self, _dataset: &Dataset) -> Roles {
        Roles::predicting_gaze("ratings")
    }

    /// What a user should know of how it treats `datasets`, whatever its values.
    fn notes(&self, _datasets: &[Dataset]) -> Vec<String> {
        Vec::new()
    }

    /// The name and settings that tell this model from every other. Without them, a job records the hash of a
    /// small seeded simulation.
    fn identity(&self) -> Result<Option<Identity>> {
        Ok(None)
    }
}

/// What a [`Model`] takes from the data, and what it predicts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Roles {
    /// What it takes, in words.
    pub takes: String,
    /// Whether that includes each trial's own gaze, in [`Simulator::answer`]. It is then scored on the rest alone.
    pub is_given_gaze: bool,
}

impl Roles {
    /// Those of a model that `takes` this, and predicts the gaze too.
    pub fn predicting_gaze(takes: impl Into<String>) -> Self {
        Self { takes: takes.into(), is_given_gaze: false }
    }

    /// Those of a model that is given each trial's gaze.
    pub fn given_gaze() -> Self {
        Self { takes: "ratings, and each trial's gaze".into(), is_given_gaze: true }
    }

    /// What it predicts, in words.
    pub fn predicts(&self) -> &'static str {
        if self.is_given_gaze { "choice and time" } else { "choice, time and gaze" }
    }
}
