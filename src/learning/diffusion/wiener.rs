//! First passage of a Wiener process between two thresholds.

use super::{Decision, Prediction};
use crate::{
    error::{Error, Result, finite, non_negative, positive},
    math::passage,
};

/// Evidence that drifts and diffuses until it reaches `threshold`, which chooses action 0, or
/// −`threshold`, which chooses action 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wiener {
    pub(super) drift: f64,
    pub(super) variance: f64,
    pub(super) threshold: f64,
    pub(super) start: f64,
}

/// A log density, and its derivatives with respect to the parameters of the process.
#[derive(Clone, Copy, Debug)]
pub(super) struct LnDensity {
    pub value: f64,
    pub by_drift: f64,
    pub by_variance: f64,
    pub by_threshold: f64,
    pub by_start: f64,
}

/// Checks that evidence starts between the thresholds.
pub(super) fn between_thresholds(start: f64, threshold: f64) -> Result<f64> {
    if start.abs() < threshold {
        return Ok(start);
    }
    Err(Error::parameter("start", format!("must lie between the thresholds at ±{threshold}, but is {start}")))
}

impl Wiener {
    /// The process with this `drift` and `variance` in a unit of time, from evidence `start`.
    pub fn new(drift: f64, variance: f64, threshold: f64, start: f64) -> Result<Self> {
        Ok(Self {
            drift: finite("drift", drift)?,
            variance: positive("variance", variance)?,
            threshold: positive("threshold", threshold)?,
            start: between_thresholds(start, threshold)?,
        })
    }

    /// The probability of each choice, and the mean time.
    pub fn predict(&self) -> Prediction {
        let width = 2.0 * self.threshold;
        let (below, above) = ((self.threshold + self.start) / width, (self.threshold - self.start) / width);
        let tilt = 2.0 * self.drift * width / self.variance;
        let (upper, lower) = (escape(tilt, below, above), escape(-tilt, above, below));
        let mean_time = if tilt.abs() < 1e-3 {
            // The closed form is 0/0 without drift.
            let correction = tilt * (above - below) / 6.0 - tilt * tilt * above * below / 12.0;
            width * width / self.variance * above * below * (1.0 + correction)
        } else {
            width * (upper * above - lower * below) / self.drift
        };
        Prediction { choice_probability: [upper, lower], mean_time }
    }

    /// The density of making this choice at this time. Over all times it integrates to the choice's probability.
    pub fn density(&self, decision: Decision) -> f64 {
        self.ln_density(decision).value.exp()
    }

    /// The probability that no choice has been made by `time`: of missing a deadline, say.
    pub fn survival(&self, time: f64) -> Result<f64> {
        let Self { drift, variance, threshold, start } = *self;
        let time = non_negative("time", time)? * variance / (threshold * threshold);
        let ln_survival = || passage::ln_survival(1.0 - start / threshold, drift * threshold / variance, time);
        Ok(if time == 0.0 { 1.0 } else { ln_survival().exp() })
    }

    pub(super) fn ln_density(&self, Decision { choice, time }: Decision) -> LnDensity {
        let Self { variance, threshold, .. } = *self;
        // Reflected, if need be, so that the threshold reached is the lower one.
        let sign = if choice == 0 { -1.0 } else { 1.0 };
        let (drift, start) = (sign * self.drift, sign * self.start);
        let (distance, rate) = (threshold + start, variance / (threshold * threshold));
        let [standard, by_ln_time, by_distance] = passage::ln_density_and_slopes(distance / threshold, rate * time);
        let tilt = (drift * distance + 0.5 * drift * drift * time) / variance;
        LnDensity {
            value: rate.ln() - tilt + standard,
            by_drift: -sign * (distance + drift * time) / variance,
            by_variance: (1.0 + tilt + by_ln_time) / variance,
            by_threshold: -(2.0 * (1.0 + by_ln_time) + by_distance * start / threshold) / threshold - drift / variance,
            by_start: sign * (by_distance / threshold - drift / variance),
        }
    }
}

/// The probability of leaving a unit interval at the end that is `ahead` away, with the other end `behind`.
fn escape(tilt: f64, behind: f64, ahead: f64) -> f64 {
    if tilt.abs() < f64::EPSILON {
        return behind;
    }
    (tilt.min(0.0) * ahead).exp() * (-tilt.abs() * behind).exp_m1() / (-tilt.abs()).exp_m1()
}
