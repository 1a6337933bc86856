//! A smooth stand-in for the log-likelihood of one block of trials.

use super::{
    basis::MAX_TERMS,
    cloud::Cloud,
    focus::{COOLEST, Focus, enough_points},
    regression::{Heights, Regression},
};
use crate::fit::{
    points::{Rows, Tabled},
    space::{MAX_FREE, Space},
};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use std::ops::Range;

/// The temperature of a focus against the noise. In a cooler one, luck would decide which points score well.
const WARMTH: f64 = 1.5;
/// The same for the posterior that further points are drawn from, and for the one that gives the estimates.
const EXPLORING_WARMTH: f64 = 1.1;
const RESOLVING_WARMTH: f64 = 0.3;
/// How far below the best, against the noise, scores still count. With less, the lucky ones would count for more.
const REACH_OF_NOISE: f64 = 9.0;
/// How many times too shallow a focus may be for that, before it is worth another fit.
const SLACK: f64 = 1.3;
/// The most times that a polynomial is fitted again, and what calls for that: a score that should count so many times
/// more than it did, and more than faintly.
const REFITS: usize = 3;
const REFUTING: f64 = 5.0;
const FAINT: f64 = 0.02;
/// How far beyond the core of the basis the polynomial is believed, in standard deviations of the focus.
const MARGIN: f64 = 1.0;
/// The standard errors by which a doubtful score is lowered. Across a cliff a polynomial can rise again.
const PESSIMISM: f64 = 4.0;
/// Fresh scores are missed if they are off by this many times the noise, and by this much at all.
const MISS_IN_NOISE: f64 = 2.5;
const MISS: f64 = 0.5;

pub(crate) struct Emulator {
    focus: Focus,
    regression: Regression,
}

impl Emulator {
    /// One for each block of `tabled`.
    pub fn of_blocks(tabled: &Tabled<'_>, points: &[Rows], space: &Space) -> Vec<Self> {
        tabled.columns.par_iter().map(|columns| Self::new(points, columns, space)).collect()
    }

    /// Follows the total of `columns` around its best `points`.
    pub fn new(points: &[Rows], columns: &Range<usize>, space: &Space) -> Self {
        let beside = |noise: f64, heights: &Heights| {
            let mut focus = Focus::new(points, columns, space, COOLEST.max(WARMTH * noise));
            focus.floor = focus.floor.max(REACH_OF_NOISE * noise);
            let regression = match points.len() < enough_points(space) {
                true => Regression::vague(columns.len(), space),
                false => Regression::new(points, heights, columns, &focus, space),
            };
            Self { focus, regression }
        };
        let mut heights: Heights =
            points.iter().map(|rows| rows.iter().map(|row| row.total(columns)).collect()).collect();
        let mut emulator = beside(0.0, &heights);
        let noise = emulator.regression.noise;
        for _ in 0..REFITS {
            let is_too_shallow = REACH_OF_NOISE * noise >= SLACK * emulator.focus.floor;
            if !emulator.raise(points, &mut heights) && !is_too_shallow {
                break;
            }
            emulator = beside(noise, &heights);
        }
        emulator
    }

    /// Raises the `heights` of the rows to the polynomial, so that a low score counts wherever it refutes a false
    /// peak. Says whether one does.
    fn raise(&self, points: &[Rows], heights: &mut Heights) -> bool {
        let (mut terms, mut is_refuted) = ([0.0; MAX_TERMS], false);
        for (row, height) in points.iter().flatten().zip(heights.iter_mut().flatten()) {
            let relevance = |height: f64| self.focus.relevance(&row.position, height);
            if !self.regression.points.is_empty() && self.fill(&row.position, &mut terms) < self.reach() {
                let raised = self.regression.value_at(&terms).max(*height);
                is_refuted |= relevance(raised) > REFUTING * relevance(*height) + FAINT;
                *height = raised;
            }
        }
        is_refuted
    }

    pub(super) fn cloud(&self) -> &Cloud {
        &self.focus.cloud
    }

    /// What to divide the score by, for the next points to close in on the peak and still see through the noise.
    pub(super) fn exploring_temperature(&self) -> f64 {
        if self.regression.points.is_empty() {
            1.0
        } else {
            (0.5 * self.focus.temperature).max(EXPLORING_WARMTH * self.regression.noise)
        }
    }

    /// What to divide the score by, for a posterior that is no narrower than the points can resolve. At a finer
    /// scale, the peak's place and curvature would be those of a ripple in their noise.
    pub(super) fn resolving_temperature(&self) -> f64 {
        (RESOLVING_WARMTH * self.regression.noise).max(1.0)
    }

    /// The emulated log-likelihood. It is lowered where the points leave it in doubt, and falls steeply beyond the
    /// focus, so that no estimate goes where no point has.
    pub fn score(&self, position: &[f64]) -> f64 {
        let (regression, mut terms) = (&self.regression, [0.0; MAX_TERMS]);
        let radius = self.fill(position, &mut terms);
        // The inner half of the focus is never short of points, and the error is slow to compute.
        let error = if radius * radius < position.len() as f64 { 0.0 } else { regression.error_at(&terms) };
        let (doubt, excess) = ((error - MISS.max(2.0 * regression.noise)).max(0.0), (radius - self.reach()).max(0.0));
        regression.value_at(&terms) - PESSIMISM * doubt - 2.0 * self.focus.temperature * excess * excess
    }

    /// The terms at each of `positions`, as columns.
    pub(super) fn terms(&self, positions: &DMatrix<f64>) -> DMatrix<f64> {
        let size = self.regression.basis.len();
        let mut terms = DMatrix::zeros(size, positions.ncols());
        for (position, terms) in
            positions.as_slice().chunks(positions.nrows()).zip(terms.as_mut_slice().chunks_mut(size))
        {
            self.fill(position, terms);
        }
        terms
    }

    /// The coefficients for each of the block's clusters, as columns.
    pub(super) fn parts(&self) -> &DMatrix<f64> {
        &self.regression.parts
    }

    /// Adds to each point's column of `pulls` how far its noise moved some estimates, given their `leverage`: their
    /// covariance with each term.
    pub(super) fn add_pulls(&self, leverage: &DMatrix<f64>, pulls: &mut DMatrix<f64>) {
        for (pull, &point) in (leverage * &self.regression.errors).column_iter().zip(&self.regression.points) {
            pulls.column_mut(point).axpy(1.0, &pull, 1.0);
        }
    }

    /// Whether `position` is among the points that the emulator rests on.
    pub(super) fn covers(&self, position: &[f64]) -> bool {
        self.focus.cloud.distance(position) <= self.regression.basis.core()
    }

    /// Whether it fails to foresee the total of `columns` at `fresh` points, which it was not fitted to.
    pub fn misses(&self, fresh: &[Rows], columns: &Range<usize>) -> bool {
        let errors = fresh.iter().flatten().filter(|row| self.covers(&row.position)).map(|row| {
            let (observed, foreseen) = (row.total(columns), self.score(&row.position));
            (observed - foreseen) / self.focus.noisiness(observed.max(foreseen))
        });
        let errors = DVector::from_vec(errors.collect());
        errors.norm() > (errors.len() as f64).sqrt() * MISS.max(MISS_IN_NOISE * self.regression.noise)
    }

    /// Writes the terms at `position`, or at the nearest that is believed, and gives its distance from the centre.
    fn fill(&self, position: &[f64], terms: &mut [f64]) -> f64 {
        let standard = &mut [0.0; MAX_FREE][..position.len()];
        self.focus.cloud.standardise(position, standard);
        let radius = standard.iter().map(|x| x * x).sum::<f64>().sqrt();
        if radius > self.reach() {
            standard.iter_mut().for_each(|x| *x *= self.reach() / radius);
        }
        self.regression.basis.fill(standard, terms);
        radius
    }

    fn reach(&self) -> f64 {
        self.regression.basis.core() + MARGIN
    }
}
