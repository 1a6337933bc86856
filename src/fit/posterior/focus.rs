//! Where an emulator is trusted: among the points that score well.

use super::{basis::terms, cloud::Cloud};
use crate::fit::{points::Rows, space::Space};
use nalgebra::{DMatrix, DVector};
use std::ops::Range;

/// The lowest temperature: a focus then reaches well into the tails of the posterior.
pub(super) const COOLEST: f64 = 4.0;
/// The points that a focus holds, as a share of all and within these bounds. Among fewer, noise hides the slope.
const SHARE: f64 = 0.2;
const FEWEST: f64 = 16.0;
const MOST: f64 = 80.0;

/// How far beyond the typical radius a score counts for half, in standard deviations.
const EDGE: f64 = 0.8;
/// How far below the best a score is twice as noisy, in temperatures.
const DEPTH: f64 = 2.5;
/// How far below the best a score counts for half, in temperatures, unless noise reaches further.
const FLOOR: f64 = 1.5;

/// The points, each weighted by exp(score / temperature).
pub(super) struct Focus {
    pub cloud: Cloud,
    pub temperature: f64,
    /// The highest score.
    pub top: f64,
    /// How far below it a score counts for half. A peak is often a narrow, curved ridge, and a polynomial that had to
    /// follow its slopes far down would miss its crest.
    pub floor: f64,
}

/// The fewest points that show the curvature in every direction.
pub(crate) fn enough_points(space: &Space) -> usize {
    terms(space.costly_axes(), 2) + 4
}

impl Focus {
    /// The narrowest focus on the total of `columns` that holds enough points, and is at least as warm as `coolest`.
    pub fn new(points: &[Rows], columns: &Range<usize>, space: &Space, coolest: f64) -> Self {
        let best = |rows: &Rows| rows.iter().map(|row| row.total(columns)).fold(f64::MIN, f64::max);
        let bests: Vec<f64> = points.iter().map(best).collect();
        let (top, count) = (bests.iter().copied().fold(f64::MIN, f64::max), points.len() as f64);
        let wanted = (SHARE * count).clamp(FEWEST, MOST).max(enough_points(space) as f64).min(0.6 * count);
        // Kish's effective number of points, which grows with the temperature.
        let held = |temperature: f64| {
            let weights = bests.iter().map(|best| ((best - top) / temperature).exp());
            let (sum, squares) =
                weights.fold((0.0, 0.0), |(sum, squares), weight| (sum + weight, squares + weight * weight));
            sum * sum / squares
        };
        let mut temperature = coolest;
        while held(temperature) < wanted && temperature.is_finite() {
            temperature *= 1.15;
        }

        let (rows, axes) = (Vec::from_iter(points.iter().flatten()), space.axes());
        let positions = DMatrix::from_fn(axes, rows.len(), |axis, row| rows[row].position[axis]);
        let weights = DVector::from_fn(rows.len(), |row, _| ((rows[row].total(columns) - top) / temperature).exp());
        // Too few points rule out little of the ranges, whose own variance is 1/12.
        let unseen = if points.len() < enough_points(space) { 1.0 / (12.0 * count.sqrt()) } else { 0.0 };
        let cloud = Cloud::weighted(&positions, &weights, 0.5 / wanted, &(DMatrix::identity(axes, axes) * unseen));
        Self { cloud, temperature, top, floor: FLOOR * temperature }
    }

    /// How much a `score` at `position` counts, from 1 inside the focus to 0 far outside or below it.
    pub fn relevance(&self, position: &[f64], score: f64) -> f64 {
        let (edge, depth) = ((position.len() as f64).sqrt() + EDGE, (self.top - score).max(0.0) / self.floor);
        1.0 / ((1.0 + (self.cloud.distance(position) / edge).powi(8)) * (1.0 + depth.powi(4)))
    }

    /// The noise of a `score`, against that of the best. The worse the fit, the more a change of policies moves it.
    pub fn noisiness(&self, score: f64) -> f64 {
        1.0 + (self.top - score).max(0.0) / (DEPTH * self.temperature)
    }
}
