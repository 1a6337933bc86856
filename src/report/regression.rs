//! Bayesian straight-line fits: conjugate for a number, and by Laplace's approximation for a yes or no.
//!
//! The priors are weak. With x standardised, both coefficients are N(0, 2.5²): in log odds for a yes or no,
//! and otherwise in residual standard deviations about the mean of y, with p(σ²) ∝ 1/σ².

use crate::math::stats::Moments;
use nalgebra::{Matrix2, Vector2};
use statrs::distribution::{ContinuousCDF, StudentsT};

const PRIOR_PRECISION: f64 = 1.0 / (2.5 * 2.5);
/// The half-width of a normal 95% interval, in standard deviations.
const NORMAL_REACH: f64 = 1.959_963_984_540_054;
const MIN_OBSERVATIONS: usize = 5;

/// A posterior mean and its 95% credible interval.
#[derive(Clone, Copy, Debug)]
pub(super) struct Credible {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

/// The posterior over the intercept and slope of a line in standardised x.
#[derive(Clone, Debug)]
pub(super) struct Regression {
    x: Standard,
    mean: Vector2<f64>,
    covariance: Matrix2<f64>,
    reach: f64,
    is_logistic: bool,
}

#[derive(Clone, Copy, Debug)]
struct Standard {
    mean: f64,
    sd: f64,
}

impl Standard {
    /// `None` unless there are enough points, and x varies.
    fn of(points: &[(f64, f64)]) -> Option<Self> {
        let moments: Moments = points.iter().map(|point| point.0).collect();
        let (mean, sd) = (moments.mean, moments.variance().sqrt());
        (points.len() >= MIN_OBSERVATIONS && sd > 1e-9 * mean.abs()).then_some(Self { mean, sd })
    }

    fn row(self, x: f64) -> Vector2<f64> {
        Vector2::new(1.0, (x - self.mean) / self.sd)
    }
}

impl Regression {
    pub fn linear(points: &[(f64, f64)]) -> Option<Self> {
        let x = Standard::of(points)?;
        let y: Moments = points.iter().map(|point| point.1).collect();
        let (mut precision, mut projection) = (Matrix2::identity() * PRIOR_PRECISION, Vector2::zeros());
        for (row, centred) in points.iter().map(|point| (x.row(point.0), point.1 - y.mean)) {
            precision += row * row.transpose();
            projection += row * centred;
        }
        let inverse = precision.try_inverse()?;
        let mean = inverse * projection;
        let residual_variance = (y.variance() * (y.count - 1.0) - mean.dot(&projection)).max(0.0) / y.count;
        Some(Self {
            x,
            mean: mean + Vector2::x() * y.mean,
            covariance: inverse * residual_variance,
            reach: StudentsT::new(0.0, 1.0, y.count).ok()?.inverse_cdf(0.975),
            is_logistic: false,
        })
    }

    /// Each point counts for `weight` of an independent observation.
    pub fn logistic(points: &[(f64, f64)], weight: f64) -> Option<Self> {
        let x = Standard::of(points)?;
        let mut mean = Vector2::zeros();
        for _ in 0..100 {
            let (mut precision, mut gradient) = (Matrix2::identity() * PRIOR_PRECISION, -mean * PRIOR_PRECISION);
            for (row, y) in points.iter().map(|point| (x.row(point.0), point.1)) {
                let probability = sigmoid(row.dot(&mean));
                precision += row * row.transpose() * (weight * probability * (1.0 - probability));
                gradient += row * (weight * (y - probability));
            }
            let covariance = precision.try_inverse()?;
            let step: Vector2<f64> = covariance * gradient;
            // A full Newton step can overshoot when the outcomes are nearly separated.
            mean += step.cap_magnitude(2.0);
            if step.norm() < 1e-6 {
                return Some(Self { x, mean, covariance, reach: NORMAL_REACH, is_logistic: true });
            }
        }
        None
    }

    /// The change in y, or in its log odds, for one unit of x.
    pub fn slope(&self) -> Credible {
        self.along(Vector2::y() / self.x.sd)
    }

    /// The expected y at `x`.
    pub fn at(&self, x: f64) -> Credible {
        let line @ Credible { mean, low, high } = self.along(self.x.row(x));
        if self.is_logistic { Credible { mean: sigmoid(mean), low: sigmoid(low), high: sigmoid(high) } } else { line }
    }

    fn along(&self, direction: Vector2<f64>) -> Credible {
        let (mean, reach) =
            (direction.dot(&self.mean), self.reach * direction.dot(&(self.covariance * direction)).sqrt());
        Credible { mean, low: mean - reach, high: mean + reach }
    }
}

fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
