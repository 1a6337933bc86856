//! First passage of a Wiener process between two thresholds.

use super::{Decision, Prediction};
use crate::error::{Error, Result, finite, positive};
use std::f64::consts::{PI, TAU};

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

    pub(super) fn ln_density(&self, Decision { choice, time }: Decision) -> LnDensity {
        let Self { variance, threshold, .. } = *self;
        // Reflected, if need be, so that the threshold reached is the lower one.
        let sign = if choice == 0 { -1.0 } else { 1.0 };
        let (drift, start) = (sign * self.drift, sign * self.start);
        let (distance, width) = (threshold + start, 2.0 * threshold);
        let rate = variance / (width * width);
        let [standard, by_ln_time, by_position] = standard_passage(rate * time, distance / width);
        let tilt = (drift * distance + 0.5 * drift * drift * time) / variance;
        LnDensity {
            value: rate.ln() - tilt + standard,
            by_drift: -sign * (distance + drift * time) / variance,
            by_variance: (1.0 + tilt + by_ln_time) / variance,
            by_threshold: -(2.0 * (1.0 + by_ln_time) + by_position * start / width) / threshold - drift / variance,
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

/// For standard Brownian motion from `position` in (0, 1): the log density of leaving through 0 at `time`,
/// and its derivatives by log time and by position. The leading term is factored out, so nothing underflows.
fn standard_passage(time: f64, position: f64) -> [f64; 3] {
    let add = |sum: [f64; 3], term: [f64; 3]| [0, 1, 2].map(|index| sum[index] + term[index]);
    let (ln_scale, [sum, by_ln_time, by_position]) = if time < 0.3 {
        let image = |index: i32| {
            let shift = 2.0 * f64::from(index);
            let distance = position + shift;
            let (weight, ratio) = ((-shift * (position + 0.5 * shift) / time).exp(), distance * distance / time);
            [distance * weight, distance * weight * (0.5 * ratio - 1.5), weight * (1.0 - ratio)]
        };
        let ln_scale = -0.5 * (TAU.ln() + 3.0 * time.ln() + position * position / time);
        (ln_scale, (-3..=3).map(image).fold([0.0; 3], add))
    } else {
        let decay = 0.5 * PI * PI * time;
        let mode = |index: i32| {
            let order = f64::from(index);
            let weight = order * ((1.0 - order * order) * decay).exp();
            let (sin, cos) = (order * PI * position).sin_cos();
            [weight * sin, -weight * sin * order * order * decay, weight * cos * order * PI]
        };
        (PI.ln() - decay, (1..=5).map(mode).fold([0.0; 3], add))
    };
    // A start within rounding of the other threshold cancels the sum.
    let sum = sum.max(f64::MIN_POSITIVE);
    [ln_scale + sum.ln(), by_ln_time / sum, by_position / sum]
}
