//! The aDDM's own likelihood for two items, with lapses and time-outs.

use super::{AddmModel, rating_sd};
use crate::{
    behaviour::addm::{FixationProcess, Parameters},
    error::{Error, Result},
    fit::{Observation, Scorer, Simulation, Values, likelihood::censoring_ms},
    math::stats::Estimate,
    rng::SimRng,
    trial::{Dataset, TimeOut, Trial},
};

/// The share of lapses that run out of time, where there is a deadline.
const LATE_LAPSES: f64 = 0.05;
/// The sequences of fixations that stand in for those of a time-out that has none.
const STAND_INS: usize = 16;

enum Ending {
    Choice(Trial),
    /// Each as likely.
    TimeOut(Vec<TimeOut>),
}

pub(super) struct FirstPassage<'a> {
    model: &'a AddmModel,
    dataset: &'a Dataset,
    rating_sd: f64,
    /// A lapse is either choice, at any time up to the longest trial's: this density a second.
    lapse_density: f64,
    /// The fixations to draw from, and how long they must last; made only if a time-out needs them.
    stand_ins: Option<(FixationProcess, f64)>,
    endings: Vec<Ending>,
}

impl<'a> FirstPassage<'a> {
    pub fn new(model: &'a AddmModel, dataset: &'a Dataset) -> Self {
        let longest_ms = dataset.trials().iter().map(Trial::total_fixation_ms).fold(1.0, f64::max);
        let in_time = if dataset.deadline_ms().is_some() { 1.0 - LATE_LAPSES } else { 1.0 };
        let lapse_density = in_time * 500.0 / longest_ms;
        Self { model, dataset, rating_sd: rating_sd(dataset), lapse_density, stand_ins: None, endings: Vec::new() }
    }

    fn stand_ins(&mut self, ratings: &[f64]) -> Result<Vec<TimeOut>> {
        let (fixations, until_ms) = match self.stand_ins.take() {
            Some(made) => made,
            None => (self.model.fixations(self.dataset)?, censoring_ms(self.dataset).unwrap_or(0.0)),
        };
        let rng = &mut SimRng::new(self.endings.len() as u64);
        let drawn = (0..STAND_INS).map(|_| TimeOut::new(ratings, fixations.draw(ratings, until_ms, rng))).collect();
        self.stand_ins = Some((fixations, until_ms));
        drawn
    }
}

impl Scorer for FirstPassage<'_> {
    fn method(&self) -> &str {
        "first-passage"
    }

    fn add(&mut self, observation: Observation<'_>) -> Result<usize> {
        let ending = match observation {
            Observation::Choice(trial) => Ending::Choice(trial.clone()),
            Observation::TimeOut(late) if late.fixations().is_empty() => {
                Ending::TimeOut(self.stand_ins(late.ratings())?)
            }
            Observation::TimeOut(late) => Ending::TimeOut(vec![late.clone()]),
            _ => return Err(Error::parameter("method", "first-passage needs whole trials; use direct")),
        };
        self.endings.push(ending);
        Ok(self.endings.len() - 1)
    }

    fn score(&self, settings: &[Values], _: Simulation) -> Result<Vec<Vec<Estimate>>> {
        let at = |values: &Values| {
            let parameters = self.model.parameters_at(values, self.rating_sd)?.in_continuous_time();
            self.endings
                .iter()
                .map(|ending| ending.log_likelihood(parameters).map(|log| Estimate::new(log, 0.0)))
                .collect()
        };
        settings.iter().map(at).collect()
    }

    fn chance(&self, outcome: usize) -> Option<f64> {
        Some(if matches!(self.endings[outcome], Ending::Choice(_)) { self.lapse_density } else { LATE_LAPSES })
    }
}

impl Ending {
    fn log_likelihood(&self, parameters: Parameters) -> Result<f64> {
        match self {
            Self::Choice(trial) => parameters.log_likelihood(trial),
            Self::TimeOut(all) => {
                let survivals = all.iter().map(|late| parameters.log_survival(late).map(f64::exp));
                Ok((survivals.sum::<Result<f64>>()? / all.len() as f64).ln())
            }
        }
    }
}
