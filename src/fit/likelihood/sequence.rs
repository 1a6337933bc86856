//! The likelihood of whole trials, for any model that has a particle filter.

use super::{Observation, Scorer, Simulation};
use crate::{
    behaviour::sequence::Steps,
    error::{Error, Result},
    fit::{Model, PolicySource, parameter::Values},
    math::stats::Estimate,
    observer::Progress,
    parallel,
    rng::SimRng,
    trial::{Dataset, Trial},
};

/// The [method](Scorer::method) that follows each trial's fixations.
pub const SEQUENCE: &str = "sequence";

/// The particles times steps that are worth one simulated trial of a budget, and the bounds on a trial's particles.
const STEPS_A_SIMULATION: usize = 100;
const PARTICLES: [usize; 2] = [512, 2048];

pub(crate) struct Sequence<'a> {
    model: &'a dyn Model,
    dataset: &'a Dataset,
    step_ms: f64,
    /// Each with whether it ended in a choice.
    trials: Vec<(Trial, bool)>,
    steps: usize,
}

impl<'a> Sequence<'a> {
    pub fn new(model: &'a dyn Model, dataset: &'a Dataset, step_ms: f64) -> Self {
        Self { model, dataset, step_ms, trials: Vec::new(), steps: 0 }
    }
}

/// The steps of every trial of `dataset` and then of every time-out; an error unless all can be followed.
pub(crate) fn steps_of(dataset: &Dataset, step_ms: f64) -> Result<Vec<Steps<'_>>> {
    dataset.require_sequences("the sequence likelihood")?;
    dataset.started().enumerate().map(|(at, trial)| Steps::new(trial, step_ms, at < dataset.trials().len())).collect()
}

impl Scorer for Sequence<'_> {
    fn method(&self) -> &str {
        SEQUENCE
    }

    fn add(&mut self, observation: Observation<'_>) -> Result<usize> {
        let steps = match observation {
            Observation::Choice(trial) => Steps::of(trial, self.step_ms)?,
            Observation::TimeOut(late) => Steps::of_time_out(late, self.step_ms)?,
            Observation::Cell { .. } => return Err(Error::parameter("method", "sequence needs whole trials")),
        };
        self.steps = self.steps.saturating_add(steps.samples());
        self.trials.push((steps.trial.clone(), steps.choice().is_some()));
        Ok(self.trials.len() - 1)
    }

    fn score(&self, settings: &[Values], simulation: Simulation) -> Result<Vec<Vec<Estimate>>> {
        let Simulation { count, policy_seed, trial_seed } = simulation;
        let at = |values: &Values| {
            let filter = self.model.particle_filter(values, self.dataset, PolicySource::Search(policy_seed))?;
            let progress = Progress::start("Following trials", self.trials.len() as u64);
            let score = |(number, (trial, has_choice)): (usize, &(Trial, bool))| {
                let steps = Steps::new(trial, self.step_ms, *has_choice)?;
                let score = filter.score(steps, count, SimRng::subseed(trial_seed, number as u64))?;
                progress.advance(1).map(|()| Estimate::new(score.log_likelihood, score.se))
            };
            parallel::try_map(self.trials.iter().enumerate(), score)
        };
        settings.iter().map(at).collect()
    }

    fn simulations(&self, budget: usize) -> usize {
        (budget.saturating_mul(STEPS_A_SIMULATION) / self.steps.max(1)).clamp(PARTICLES[0], PARTICLES[1])
    }
}
