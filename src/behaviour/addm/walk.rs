//! The aDDM's walk among items with given ratings, step by step.

use super::{Parameters, fixations::Scanner};
use crate::{
    math::argmax::Leaders,
    rng::SimRng,
    trial::{Fixation, Trial},
};
use std::f64::consts::FRAC_1_SQRT_2;

/// A trial that is still undecided after so many fixations ends with the leader.
pub(super) const MAX_FIXATIONS: usize = 1000;

pub(super) struct Walk<'a> {
    pub parameters: Parameters,
    pub step_ms: f64,
    pub ratings: &'a [f64],
    pub scanner: Scanner<'a>,
}

impl Walk<'_> {
    /// Each item's evidence before any look.
    pub fn starts(&self) -> impl Iterator<Item = f64> {
        (0..self.ratings.len()).map(|item| if item == 0 { self.parameters.start } else { 0.0 })
    }

    /// What each item gains in a step, while the eyes are on the `fixated` one.
    pub fn drifts(&self, fixated: usize) -> impl Iterator<Item = f64> {
        let drift = move |(item, &rating)| self.step_ms * self.parameters.drift(rating, item == fixated);
        self.ratings.iter().enumerate().map(drift)
    }

    /// The standard deviation of what a step adds to any item's lead over another.
    pub fn noise(&self) -> f64 {
        self.parameters.sigma * self.step_ms.sqrt()
    }

    /// How far the bound falls in so many `ms`.
    pub fn closed_in(&self, ms: f64) -> f64 {
        self.parameters.collapse * ms / 1000.0
    }

    /// The steps in `fixation`, unless a choice cuts it short.
    pub fn steps_in(&self, fixation: Fixation) -> u64 {
        ((fixation.duration_ms / self.step_ms).round() as u64).max(1)
    }

    /// Gives `trial` the fixations and the choice of a walk that takes every step.
    pub fn step_through(&mut self, trial: &mut Trial, rng: &mut SimRng) {
        let (mut levels, mut elapsed_ms) = (Vec::from_iter(self.starts()), 0.0);
        self.scanner.start_trial();
        trial.fixations.clear();
        for _ in 0..MAX_FIXATIONS {
            let (fixation, mut duration_ms, mut is_settled) = (self.scanner.next(rng), 0.0, false);
            for step in 1..=self.steps_in(fixation) {
                for (level, drift) in levels.iter_mut().zip(self.drifts(fixation.item)) {
                    *level += drift + FRAC_1_SQRT_2 * self.noise() * rng.normal();
                }
                let Leaders { leader, best, second } = Leaders::of(levels.iter().copied());
                (trial.choice, duration_ms) = (leader, step as f64 * self.step_ms);
                is_settled = best - second >= 1.0 - self.closed_in(elapsed_ms + duration_ms);
                if is_settled {
                    break;
                }
            }
            elapsed_ms += duration_ms;
            trial.look(fixation.item, duration_ms);
            if is_settled {
                return;
            }
        }
    }
}
