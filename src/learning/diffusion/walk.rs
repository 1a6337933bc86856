//! The probability of a decision that takes whole samples, of which there may be very few.
//!
//! It is estimated without bias from one path, each of whose steps is drawn on condition that the sum stays
//! between the thresholds (the simulator of Geweke, Hajivassiliou and Keane). With its random numbers held
//! fixed, the estimate is continuous in the threshold.

use super::{Decision, Diffusion, Wiener, evidence::Evidence};
use crate::{
    math::normal::{ln_tail, tail},
    rng::SimRng,
};
use statrs::function::erf::erfc_inv;
use std::f64::consts::SQRT_2;

/// How far beyond the thresholds those of the guiding Wiener process lie, in standard deviations of a step.
const MARGIN: f64 = 1.0;

impl Diffusion {
    /// The log of an estimate of the probability of `decision`, whose time is a whole number.
    pub(super) fn ln_walk(&self, evidence: &Evidence, decision: Decision, rng: &mut SimRng) -> f64 {
        let wiener = self.wiener(&evidence.terms());
        let guide = Wiener { threshold: self.threshold + MARGIN * wiener.variance.sqrt(), ..wiener };
        let (mut sum, mut ln_weight) = (self.start, 0.0);
        for left in (2..=decision.time as u32).rev() {
            let sample = evidence.given_across(rng.normal());
            let [low, high] = [-self.threshold, self.threshold].map(|bound| sample.normal_for(bound - sum));
            let pull = pull(Wiener { start: sum, ..guide }, decision.choice, f64::from(left));
            // Within reach of the interval, so that its probability cannot underflow.
            let shift = pull.max(low - 5.0).min(high + 5.0);
            let (offset, probability) = truncated_normal(low - shift, high - shift, rng.uniform());
            ln_weight += probability.ln() - shift * (offset + 0.5 * shift);
            sum = (sum + sample.at(shift + offset)).clamp(-self.threshold, self.threshold);
        }
        let sign = if decision.choice == 0 { 1.0 } else { -1.0 };
        ln_weight + ln_tail(sign * evidence.given_across(rng.normal()).normal_for(sign * self.threshold - sum))
    }
}

/// How many standard deviations the next step of `guide` gains from knowing that `choice` is made with the
/// last of the samples that are `left`. Steps drawn with this pull have weights that vary little.
fn pull(guide: Wiener, choice: usize, left: f64) -> f64 {
    let sign = if choice == 0 { 1.0 } else { -1.0 };
    // Any time within the last sample will do, so a strong drift is not held to its middle.
    let time = ((guide.threshold - sign * guide.start) / (sign * guide.drift).max(0.0)).clamp(left - 0.5, left + 0.5);
    guide.variance.sqrt() * guide.ln_density(Decision { choice, time }).by_start
}

/// The standard normal number at this `quantile` of those between `low` and `high`, and their probability.
fn truncated_normal(low: f64, high: f64, quantile: f64) -> (f64, f64) {
    if low + high < 0.0 {
        let (mirrored, probability) = truncated_normal(-high, -low, 1.0 - quantile);
        return (-mirrored, probability);
    }
    let (above, beyond) = (tail(low), tail(high));
    (SQRT_2 * erfc_inv(2.0 * (above - quantile * (above - beyond))), above - beyond)
}
