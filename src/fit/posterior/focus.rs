//! Where an emulator is trusted: among the points that score well.

use super::{basis::terms, cloud::Cloud};
use crate::fit::{points::Rows, space::Space};
use nalgebra::{DMatrix, DVector};
use std::ops::Range;

/// The lowest temperature: a focus then reaches well into the tails of the posterior.
const COOLEST: f64 = 4.0;
/// The points that a focus holds, as a share of all and within these bounds. Among fewer, noise hides the slope.
const SHARE: f64 = 0.2;
const FEWEST: f64 = 16.0;
const MOST: f64 = 80.0;

/// The temperature of a focus against the noise. In a cooler one, noise would decide which points score well.
const WARMTH: f64 = 1.5;
/// How far below the best, against the scatter, scores still count. With less, the lucky ones would count for more.
const DEPTH_OF_SCATTER: f64 = 5.0;
/// How far below the best a score is twice as noisy, in temperatures.
const DEPTH: f64 = 2.5;
/// How far below the best a score counts for half, in temperatures, unless noise reaches further.
const FLOOR: f64 = 1.5;

/// The temperature of the summit, and its least width against the focus.
const SUMMIT_TEMPERATURE: f64 = 2.0;
const NARROWEST_SUMMIT: f64 = 0.3;

/// How much an emulator takes on.
pub(super) struct Reach {
    /// How far beyond the typical radius a score counts for half, in standard deviations.
    edge: f64,
    /// How far below the best scores still count, against the noise.
    depth: f64,
    /// The temperature of the posterior that further points are drawn from, against the noise.
    pub warmth: f64,
    /// The most terms in a polynomial that is beyond a cubic.
    pub fine_terms: usize,
}

/// A polynomial alone can follow only the crest of a ridge. Modes follow its slopes too, and wide points show its course.
const ALONE: Reach = Reach { edge: 0.8, depth: 9.0, warmth: 1.1, fine_terms: 130 };
const WITH_MODES: Reach = Reach { edge: 1.6, depth: 25.0, warmth: 3.0, fine_terms: 60 };

/// The points, each weighted by exp(score / temperature).
#[derive(Clone)]
pub(super) struct Focus {
    pub cloud: Cloud,
    /// That of the very best, which may be a lone peak far from the rest.
    pub summit: Cloud,
    pub temperature: f64,
    /// The highest score.
    pub top: f64,
    /// How far below it a score counts for half. A peak is often a narrow, curved ridge, and a polynomial that had to
    /// follow its slopes far down would miss its crest.
    pub floor: f64,
    pub reach: &'static Reach,
}

/// The fewest points that show the curvature in every direction.
pub(crate) fn enough_points(space: &Space) -> usize {
    terms(space.costly_axes(), 2) + 4
}

impl Focus {
    /// The narrowest focus on the total of `columns` that holds enough points, and suits their `noise` and `scatter`.
    pub fn new(points: &[Rows], columns: &Range<usize>, space: &Space, [noise, scatter]: [f64; 2]) -> Self {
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
        let mut temperature = COOLEST.max(WARMTH * noise);
        while held(temperature) < wanted && temperature.is_finite() {
            temperature *= 1.15;
        }

        let (rows, axes) = (Vec::from_iter(points.iter().flatten()), space.axes());
        let positions = DMatrix::from_fn(axes, rows.len(), |axis, row| rows[row].position[axis]);
        let heights = DVector::from_fn(rows.len(), |row, _| rows[row].total(columns) - top);
        let weights = |temperature: f64| heights.map(|height| (height / temperature).exp());
        // Too few points rule out little of the ranges, whose own variance is 1/12.
        let unseen = if points.len() < enough_points(space) { 1.0 / (12.0 * count.sqrt()) } else { 0.0 };
        let cloud =
            Cloud::weighted(&positions, &weights(temperature), 0.5 / wanted, &(DMatrix::identity(axes, axes) * unseen));
        let narrowest = &cloud.shape * cloud.shape.transpose() * NARROWEST_SUMMIT.powi(2);
        let summit = Cloud::weighted(&positions, &weights(SUMMIT_TEMPERATURE), 0.0, &narrowest);
        let reach = if rows.iter().any(|row| row.sketch.is_empty()) { &ALONE } else { &WITH_MODES };
        let floor = (FLOOR * temperature).max(reach.depth * noise).max(DEPTH_OF_SCATTER * scatter);
        Self { cloud, summit, temperature, top, floor, reach }
    }

    /// How much a `score` at `position` counts, from 1 inside the focus to 0 far outside or below it.
    pub fn relevance(&self, position: &[f64], score: f64) -> f64 {
        let (edge, depth) =
            ((position.len() as f64).sqrt() + self.reach.edge, (self.top - score).max(0.0) / self.floor);
        1.0 / ((1.0 + (self.cloud.distance(position) / edge).powi(8)) * (1.0 + depth.powi(4)))
    }

    /// The noise of a `score`, against that of the best. The worse the fit, the more a change of policies moves it.
    pub fn noisiness(&self, score: f64) -> f64 {
        1.0 + (self.top - score).max(0.0) / (DEPTH * self.temperature)
    }
}
