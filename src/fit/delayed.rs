//! A fitted non-decision time for any model, where the data hold response times but no time on the items.

use super::{
    Identity, Model, Parameter, PolicySource, Roles, SharedModel,
    likelihood::{Outcomes, Scorer, Summary, lag_ms},
    parameter::NON_DECISION,
};
use crate::{
    behaviour::{
        ItemState, Tracer,
        sequence::{ParticleFilter, Steps},
    },
    error::{Error, Result, non_negative},
    math::stats::quantile,
    rng::SimRng,
    trial::{Dataset, Gaze, Simulator, Trial},
};
use std::sync::Arc;

/// The default, unless over 1% of the responses are faster.
const USUAL_MS: f64 = 300.0;

/// A model with one more parameter, `non_decision_ms`, by which its response comes after its last look. That time
/// varies evenly between trials, by a quarter either way. A registry gives it to every model of gaze shares.
#[derive(Clone)]
pub struct Delayed(SharedModel);

impl Delayed {
    /// `model`, with a non-decision time.
    pub fn new(model: SharedModel) -> Self {
        Self(model)
    }
}

/// The model's own values, and the non-decision time.
fn split(values: &[f64]) -> Result<(&[f64], f64)> {
    let (&last, own) = values.split_last().ok_or_else(|| Error::parameter(NON_DECISION, "must be given"))?;
    Ok((own, non_negative(NON_DECISION, last)?))
}

/// Only shares make the summary depend on it, so it is fixed on other data.
fn parameter(datasets: &[Dataset]) -> Parameter {
    let of_shares = datasets.iter().filter(|dataset| dataset.gaze() == Gaze::Shares);
    let mut times = Vec::from_iter(of_shares.flat_map(Dataset::trials).map(Trial::time_ms));
    times.sort_by(f64::total_cmp);
    let [fastest, fast, median] = [0.01, 0.1, 0.5].map(|share| quantile(&times, share));
    let parameter = match times.is_empty() {
        true => Parameter::new(NON_DECISION, 0.0, 0.0),
        false => Parameter::new(NON_DECISION, 0.0, fast).with_limits(0.0, median).with_default(USUAL_MS.min(fastest)),
    };
    parameter.with_meaning("The part of a response time that is not spent deciding")
}

impl Model for Delayed {
    fn parameters(&self) -> Vec<Parameter> {
        [self.0.parameters(), vec![parameter(&[])]].concat()
    }

    fn parameters_for(&self, datasets: &[Dataset]) -> Vec<Parameter> {
        [self.0.parameters_for(datasets), vec![parameter(datasets)]].concat()
    }

    fn simulator(&self, values: &[f64], dataset: &Dataset, seed: u64) -> Result<Box<dyn Simulator>> {
        let (own, mean_ms) = split(values)?;
        Ok(Box::new(Late { inner: self.0.simulator(own, dataset, seed)?, mean_ms, gaze: dataset.gaze() }))
    }

    fn tracer(&self, values: &[f64], dataset: &Dataset, seed: u64) -> Result<Option<Box<dyn Tracer>>> {
        let (own, mean_ms) = split(values)?;
        Ok(self.0.tracer(own, dataset, seed)?.map(|inner| Box::new(Late { inner, mean_ms, gaze: dataset.gaze() }) as _))
    }

    fn check(&self, values: &[f64], dataset: &Dataset) -> Result<()> {
        self.0.check(split(values)?.0, dataset)
    }

    fn summary(&self, dataset: &Dataset) -> Option<Arc<dyn Summary>> {
        self.0.summary(dataset)
    }

    fn exact_log_likelihood(&self, values: &[f64], trial: &Trial) -> Option<f64> {
        self.0.exact_log_likelihood(split(values).ok().filter(|_| trial.gaze() != Gaze::Shares)?.0, trial)
    }

    fn scorers<'a>(&'a self, dataset: &'a Dataset, outcomes: &Outcomes) -> Vec<Box<dyn Scorer + 'a>> {
        let mut scorers = self.0.scorers(dataset, outcomes);
        scorers.retain(|scorer| dataset.gaze() != Gaze::Shares || scorer.adds_non_decision_time());
        scorers
    }

    fn searches(&self, dataset: &Dataset) -> usize {
        self.0.searches(dataset)
    }

    fn step_ms(&self) -> Option<f64> {
        self.0.step_ms()
    }

    fn particle_filter(&self, values: &[f64], dataset: &Dataset, policies: PolicySource<'_>) -> Result<ParticleFilter> {
        self.0.particle_filter(split(values)?.0, dataset, policies)
    }

    fn decision_log_likelihoods(&self, values: &[f64], dataset: &Dataset, trials: &[Steps<'_>]) -> Result<Vec<f64>> {
        self.0.decision_log_likelihoods(split(values)?.0, dataset, trials)
    }

    fn roles(&self, dataset: &Dataset) -> Roles {
        self.0.roles(dataset)
    }

    fn notes(&self, datasets: &[Dataset]) -> Vec<String> {
        self.0.notes(datasets)
    }

    fn identity(&self) -> Result<Option<Identity>> {
        self.0.identity()
    }
}

/// A simulator whose responses come later, and whose trials hold no more `gaze` than the data do.
struct Late<S> {
    inner: S,
    mean_ms: f64,
    gaze: Gaze,
}

impl<S> Late<S> {
    fn delay(&self, trial: &Trial, rng: &mut SimRng) -> Trial {
        trial.delayed(lag_ms(self.mean_ms, rng.uniform()), self.gaze)
    }
}

impl<S: Simulator> Simulator for Late<S> {
    fn simulate(&self, ratings: &[f64], count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        let rng = &mut SimRng::stream(seed, u64::MAX);
        self.inner.simulate(ratings, count, seed, &mut |trial| each(&self.delay(trial, rng)))
    }

    fn answer(&self, design: &[&Trial], repeats: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        let rng = &mut SimRng::stream(seed, u64::MAX);
        self.inner.answer(design, repeats, seed, &mut |trial| each(&self.delay(trial, rng)))
    }
}

impl Tracer for Late<Box<dyn Tracer>> {
    fn trace(
        &self,
        design: &Trial,
        number: usize,
        rng: &mut SimRng,
        watch: &mut dyn FnMut(&[ItemState]),
    ) -> Result<Trial> {
        let trial = self.inner.trace(design, number, rng, watch)?;
        Ok(self.delay(&trial, rng))
    }
}
