//! Response times, for models that give only the time spent on the items.

use super::{Dataset, Trial};
use crate::{math::stats::Moments, rng::SimRng};

/// The shortest response, since a response time is positive.
const SHORTEST_MS: f64 = 1.0;

/// The part of people's response times that is spent on no item: a non-decision time plus a time for each switch
/// between items, with gamma noise.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "data", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ResponseTimes {
    /// The mean of that part in a trial without a switch.
    pub non_decision_ms: f64,
    /// What each switch adds; 0 where only totals are known.
    pub switch_ms: f64,
    /// Its standard deviation, as a share of its mean.
    pub noise: f64,
}

impl ResponseTimes {
    /// Those of the people in `dataset`, by least squares with neither time below 0. `None` unless some trial has
    /// both a response time and a time on the items.
    pub fn of(dataset: &Dataset) -> Option<Self> {
        let rest = |trial: &Trial| Some((switches(trial), (trial.rt_ms? - trial.total_fixation_ms()).max(0.0)));
        let rests = Vec::from_iter(dataset.trials().iter().filter_map(rest));
        if rests.is_empty() || dataset.gaze() == super::Gaze::Shares {
            return None;
        }
        let mean =
            |of: &dyn Fn(f64, f64) -> f64| rests.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / rests.len() as f64;
        let (count, rest_ms) = (mean(&|x, _| x), mean(&|_, y| y));
        let (variance, covariance) = (mean(&|x, _| (x - count).powi(2)), mean(&|x, y| (x - count) * y));
        let switch_ms = if variance > 0.0 { (covariance / variance).clamp(0.0, rest_ms / count) } else { 0.0 };
        let own = Self { non_decision_ms: (rest_ms - switch_ms * count).max(0.0), switch_ms, noise: 0.0 };
        let errors: Moments = rests.iter().map(|&(x, y)| y - own.mean_ms(x)).collect();
        let size = mean(&|x, _| own.mean_ms(x).powi(2));
        Some(Self { noise: if size > 0.0 { (errors.variance() / size).sqrt() } else { 0.0 }, ..own })
    }

    /// A response time for `trial`: its own, if it has one.
    pub fn draw(&self, trial: &Trial, rng: &mut SimRng) -> f64 {
        trial.rt_ms.unwrap_or_else(|| {
            let shape = self.noise.powi(-2);
            let factor = if shape.is_finite() { rng.gamma(shape, shape) } else { 1.0 };
            (trial.total_fixation_ms() + factor * self.mean_ms(switches(trial))).max(SHORTEST_MS)
        })
    }

    /// The `simulated` trials, each with a response time. None is after the deadline.
    pub fn added_to(&self, mut simulated: Dataset, seed: u64) -> Dataset {
        let (latest_ms, rng) = (simulated.deadline_ms().unwrap_or(f64::INFINITY), &mut SimRng::new(seed));
        for trial in simulated.trials_mut() {
            trial.rt_ms = Some(self.draw(trial, rng).min(latest_ms));
        }
        simulated
    }

    fn mean_ms(&self, switches: f64) -> f64 {
        self.non_decision_ms + self.switch_ms * switches
    }
}

fn switches(trial: &Trial) -> f64 {
    trial.fixations.len().saturating_sub(1) as f64
}

impl Trial {
    /// The response time or, where that is unknown, the time spent on the items.
    pub fn time_ms(&self) -> f64 {
        self.rt_ms.unwrap_or_else(|| self.total_fixation_ms())
    }

    /// The same trial with a response that comes `lag_ms` later, and with no more than `gaze` holds.
    #[cfg(feature = "data")]
    pub(crate) fn delayed(&self, lag_ms: f64, gaze: super::Gaze) -> Self {
        let mut trial = Self { rt_ms: Some((self.time_ms() + lag_ms).max(SHORTEST_MS)), ..self.clone() };
        trial.reduce_to(gaze);
        trial
    }
}
