//! A smooth stand-in for the log-likelihood of one block of trials.

use super::{
    cloud::Cloud,
    focus::{Focus, enough_points},
    surface::{Heights, ROOM, Surface},
};
use crate::{
    fit::{
        points::{Rows, Tabled},
        space::{MAX_FREE, Space},
    },
    parallel,
};
use nalgebra::{DMatrix, DVector};
use std::ops::Range;

/// The temperature of the posterior that gives the estimates, against the noise.
const RESOLVING_WARMTH: f64 = 0.15;
/// How many times too shallow a focus may be for its noise, before it is worth another fit.
const SLACK: f64 = 1.3;
/// The most times that a polynomial is fitted again, and what calls for that: a score that should count so many times
/// more than it did, and more than faintly.
const REFITS: usize = 3;
const REFUTING: f64 = 5.0;
const FAINT: f64 = 0.02;
/// How far beyond the core of the basis the polynomial is believed, in standard deviations of the focus.
const MARGIN: f64 = 1.0;
/// An estimate's draws may go so far beyond the typical radius of the focus, or else so far beyond their peak.
const RIM: [f64; 2] = [0.5, 1.0];
/// The standard errors by which a doubtful score is lowered. Across a cliff a polynomial can rise again.
const PESSIMISM: f64 = 4.0;
/// Fresh scores are missed if they are off by this many times the noise, and by this much at all.
const MISS_IN_NOISE: f64 = 2.5;
const MISS: f64 = 0.5;

pub(crate) struct Emulator {
    focus: Focus,
    surface: Surface,
}

impl Emulator {
    /// One for each block of `tabled`.
    pub fn of_blocks(tabled: &Tabled<'_>, points: &[Rows], space: &Space) -> Vec<Self> {
        parallel::map(&tabled.columns, |columns| Self::new(points, columns, space))
    }

    /// Follows the total of `columns` around its best `points`.
    pub fn new(points: &[Rows], columns: &Range<usize>, space: &Space) -> Self {
        let within = |focus: Focus, heights: &Heights| {
            let has_enough = points.len() >= enough_points(space);
            let fitted = has_enough.then(|| Surface::new(points, heights, columns, &focus, space)).flatten();
            Self { surface: fitted.unwrap_or_else(|| Surface::vague(columns.len(), space)), focus }
        };
        let mut heights: Heights =
            points.iter().map(|rows| rows.iter().map(|row| row.total(columns)).collect()).collect();
        let mut emulator = within(Focus::new(points, columns, space, [0.0; 2]), &heights);
        let focus = Focus::new(points, columns, space, [emulator.surface.regression.noise, emulator.surface.scatter]);
        for _ in 0..REFITS {
            let is_too_shallow = focus.floor >= SLACK * emulator.focus.floor;
            if !emulator.raise(points, &mut heights) && !is_too_shallow {
                break;
            }
            emulator = within(focus.clone(), &heights);
        }
        emulator
    }

    /// Raises the `heights` of the rows to the surface, so that a low score counts wherever it refutes a false
    /// peak. Says whether one does.
    fn raise(&self, points: &[Rows], heights: &mut Heights) -> bool {
        let (mut terms, mut is_refuted) = ([0.0; ROOM], false);
        for (row, height) in points.iter().flatten().zip(heights.iter_mut().flatten()) {
            let relevance = |height: f64| self.focus.relevance(&row.position, height);
            if self.surface.regression.has_points() && self.fill(&row.position, &mut terms) < self.reach() {
                let raised = self.surface.value_at(&terms).max(*height);
                is_refuted |= relevance(raised) > REFUTING * relevance(*height) + FAINT;
                *height = raised;
            }
        }
        is_refuted
    }

    pub(super) fn cloud(&self) -> &Cloud {
        &self.focus.cloud
    }

    /// Where the very best points lie.
    pub(super) fn summit(&self) -> &Cloud {
        &self.focus.summit
    }

    pub(super) fn surface(&self) -> &Surface {
        &self.surface
    }

    /// What to divide the score by, for the next points to close in on the peak and still see through the noise.
    pub(super) fn exploring_temperature(&self) -> f64 {
        match self.surface.regression.has_points() {
            true => (0.5 * self.focus.temperature).max(self.focus.reach.warmth * self.surface.regression.noise),
            false => 1.0,
        }
    }

    /// What to divide the score by, for a posterior that is no narrower than the points can resolve. At a finer
    /// scale, the peak's place and curvature would be those of a ripple in their noise.
    pub(super) fn resolving_temperature(&self) -> f64 {
        (RESOLVING_WARMTH * self.surface.regression.noise).max(1.0)
    }

    /// The emulated log-likelihood. It is lowered where the points leave it in doubt, and falls steeply beyond the
    /// focus, so that no estimate goes where no point has.
    pub fn score(&self, position: &[f64]) -> f64 {
        self.score_within(position, self.reach())
    }

    /// The radius that bounds a posterior with this `peak`. A polynomial cannot level off, so along a plateau it may
    /// rise again among the last few points.
    pub(super) fn rim(&self, peak: &[f64]) -> f64 {
        ((peak.len() as f64).sqrt() + RIM[0]).max(self.focus.cloud.distance(peak) + RIM[1]).min(self.reach())
    }

    /// The score, if it falls steeply beyond the radius `rim`.
    pub(super) fn score_within(&self, position: &[f64], rim: f64) -> f64 {
        let (surface, mut terms) = (&self.surface, [0.0; ROOM]);
        let radius = self.fill(position, &mut terms);
        // The inner half of the focus is never short of points, and the error is slow to compute.
        let error = if radius * radius < position.len() as f64 { 0.0 } else { surface.error_at(&terms) };
        let (doubt, excess) = ((error - MISS.max(2.0 * surface.scatter)).max(0.0), (radius - rim).max(0.0));
        surface.value_at(&terms) - PESSIMISM * doubt - 2.0 * self.focus.temperature * excess * excess
    }

    /// The terms at each of `positions`, as columns.
    pub(super) fn terms(&self, positions: &DMatrix<f64>) -> DMatrix<f64> {
        let size = self.surface.len();
        let mut terms = DMatrix::zeros(size, positions.ncols());
        for (position, terms) in
            positions.as_slice().chunks(positions.nrows()).zip(terms.as_mut_slice().chunks_mut(size))
        {
            self.fill(position, terms);
        }
        terms
    }

    /// The coefficients for each of the block's clusters, as columns.
    pub(super) fn parts(&self) -> DMatrix<f64> {
        self.surface.regression.coefficients.columns_range(1..).into_owned()
    }

    /// Whether `position` is among the points that the emulator rests on.
    pub(super) fn covers(&self, position: &[f64]) -> bool {
        self.focus.cloud.distance(position) <= self.surface.basis.core()
    }

    /// Whether it fails to foresee the total of `columns` at `fresh` points, which it was not fitted to.
    pub fn misses(&self, fresh: &[Rows], columns: &Range<usize>) -> bool {
        let errors = fresh.iter().flatten().filter(|row| self.covers(&row.position)).map(|row| {
            let (observed, foreseen) = (row.total(columns), self.score(&row.position));
            (observed - foreseen) / self.focus.noisiness(observed.max(foreseen))
        });
        let errors = DVector::from_vec(errors.collect());
        errors.norm() > (errors.len() as f64).sqrt() * MISS.max(MISS_IN_NOISE * self.surface.scatter)
    }

    /// Writes the terms at `position`, or at the nearest that is believed, and gives its distance from the centre.
    fn fill(&self, position: &[f64], terms: &mut [f64]) -> f64 {
        let standard = &mut [0.0; MAX_FREE][..position.len()];
        self.focus.cloud.standardise(position, standard);
        let radius = standard.iter().map(|x| x * x).sum::<f64>().sqrt();
        if radius > self.reach() {
            standard.iter_mut().for_each(|x| *x *= self.reach() / radius);
        }
        self.surface.fill(standard, terms);
        radius
    }

    pub(super) fn reach(&self) -> f64 {
        self.surface.basis.core() + MARGIN
    }
}
