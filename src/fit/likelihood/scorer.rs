//! The seam between models and everything that fits them.

use super::Observation;
use crate::{error::Result, fit::parameter::Values, math::stats::Estimate, rng::SimRng};

/// One way to score the trials of one data set under one model.
///
/// A fit [`add`](Self::add)s its trials once, and then has them [`score`](Self::score)d at many values. Trials
/// that must have the same score can share an *outcome*, and so share the work.
pub trait Scorer: Send + Sync {
    /// The name by which users choose it, such as `direct`.
    fn method(&self) -> &str;

    /// Adds a trial, and gives the number of its outcome. Outcomes count up from 0 as they are met.
    fn add(&mut self, observation: Observation<'_>) -> Result<usize>;

    /// For each of `settings`, the log-likelihood of every outcome with its simulation error. There are several
    /// settings only if they differ in the [`swept`](Self::swept) parameter alone.
    fn score(&self, settings: &[Values], simulation: Simulation) -> Result<Vec<Vec<Estimate>>>;

    /// The default [count](Simulation::count), where there is time to simulate `budget` trials in all; 0 if
    /// nothing is simulated.
    fn simulations(&self, _budget: usize) -> usize {
        0
    }

    /// The fewest that even a quick job should have. The log of a rough frequency favours some values over others.
    fn fewest_simulations(&self) -> usize {
        0
    }

    /// The probability, or density, of `outcome` in a lapse. If every outcome has one, a share ε of the trials is
    /// put down to lapses, and a log-likelihood may be −∞. Otherwise each must be finite.
    fn chance(&self, _outcome: usize) -> Option<f64> {
        self.cells().map(|cells| 1.0 / cells as f64)
    }

    /// The number of cells, if it scores the cells of the data set's [`Summary`](super::Summary).
    fn cells(&self) -> Option<usize> {
        None
    }

    /// Says, before any trial is added, that a search will smooth the scores of many points. Noise then matters less,
    /// and the scorer may trade some precision for speed.
    fn expect_smoothing(&mut self) {}

    /// How many times the usual number of points a fit should score, where they are noisy but cheap.
    fn point_factor(&self) -> usize {
        1
    }

    /// Whether it adds the last of its values to each trial's time, where [`Delayed`](crate::fit::Delayed) has put a
    /// non-decision time after the model's own. If not, it is left out on gaze shares.
    fn adds_non_decision_time(&self) -> bool {
        false
    }

    /// A parameter of which further values cost next to nothing, once one setting is scored.
    fn swept(&self) -> Option<&str> {
        None
    }
}

/// How much to simulate for a score, and from which seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Simulation {
    /// The simulations for each set of ratings, or whatever else decides the scorer's precision.
    pub count: usize,
    /// The seed of any search for policies.
    pub policy_seed: u64,
    /// The seed of the simulated trials.
    pub trial_seed: u64,
}

impl Simulation {
    /// So many simulations, with both seeds made from `seed`.
    pub fn new(count: usize, seed: u64) -> Self {
        Self { count, policy_seed: SimRng::subseed(seed, 0), trial_seed: SimRng::subseed(seed, 1) }
    }
}

/// The logs of `frequencies` in so many `simulations`, with their binomial errors.
pub fn log_frequencies(frequencies: &[f64], simulations: usize) -> Vec<Estimate> {
    let hits = |frequency: f64| (frequency * simulations as f64).max(1.0);
    frequencies.iter().map(|&share| Estimate::new(share.ln(), ((1.0 - share) / hits(share)).sqrt())).collect()
}
