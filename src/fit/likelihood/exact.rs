//! A likelihood that a model computes trial by trial.

use super::{Observation, Scorer, Simulation};
use crate::{
    error::{Error, Result},
    fit::parameter::Values,
    math::stats::Estimate,
    trial::Trial,
};

/// Scores each trial by `log_likelihood`, with no lapses.
pub(crate) struct Exact<F> {
    pub trials: Vec<Trial>,
    pub log_likelihood: F,
}

impl<F: Fn(&[f64], &Trial) -> Option<f64> + Send + Sync> Scorer for Exact<F> {
    fn method(&self) -> &str {
        "exact"
    }

    fn add(&mut self, observation: Observation<'_>) -> Result<usize> {
        let Observation::Choice(trial) = observation else {
            return Err(Error::parameter("method", "exact scores only trials with a choice; use direct"));
        };
        self.trials.push(trial.clone());
        Ok(self.trials.len() - 1)
    }

    fn score(&self, settings: &[Values], _: Simulation) -> Result<Vec<Vec<Estimate>>> {
        let of_trial = |values: &Values, trial| match (self.log_likelihood)(values, trial) {
            Some(log_likelihood) => Ok(Estimate::new(log_likelihood, 0.0)),
            None => Err(Error::Model("the model has an exact likelihood for some trials or values only".into())),
        };
        settings.iter().map(|values| self.trials.iter().map(|trial| of_trial(values, trial)).collect()).collect()
    }
}
