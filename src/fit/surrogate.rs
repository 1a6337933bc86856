//! A quadratic fitted to noisy log-likelihoods, and trusted within a region of the unit cube.

use crate::{math::minimize::minimize, rng::SimRng};
use nalgebra::{DMatrix, DVector};

/// How many standard deviations beyond its typical radius a region reaches.
const REACH: f64 = 1.5;
/// A region around fewer points could shrink until noise hides the slope.
const FEWEST_POINTS: usize = 16;
/// Metropolis steps between the draws that are kept.
const THINNING: usize = 60;

/// A log-likelihood that was measured at a position in the unit cube.
pub(super) struct Observation {
    pub position: Vec<f64>,
    pub score: f64,
    /// The point that it belongs to. Observations of one point share their noise.
    pub point: usize,
}

/// The best observation of each point, best first.
pub(super) fn ranked(observations: &[Observation]) -> Vec<&Observation> {
    let points = observations.chunk_by(|a, b| a.point == b.point);
    let mut best: Vec<_> = points.filter_map(|point| point.iter().max_by(|a, b| a.score.total_cmp(&b.score))).collect();
    best.sort_by(|a, b| b.score.total_cmp(&a.score));
    best
}

/// An ellipsoid: the mean and covariance of the positions that are still of interest.
pub(super) struct Region {
    centre: DVector<f64>,
    /// The Cholesky factor of the covariance.
    shape: DMatrix<f64>,
}

impl Region {
    /// The whole cube.
    pub fn everything(axes: usize) -> Self {
        Self { centre: DVector::repeat(axes, 0.5), shape: DMatrix::identity(axes, axes) / 12_f64.sqrt() }
    }

    /// Around a few more points than a quadratic has terms, and any others that the data cannot tell from the best.
    pub fn of_the_best(observations: &[Observation]) -> Self {
        let (mut best, axes) = (ranked(observations), observations[0].position.len());
        let plausible = best.partition_point(|other| best[0].score - other.score <= (axes + 3) as f64);
        best.truncate(plausible.max(terms(axes) + 3).max(FEWEST_POINTS));
        let mut deviations = DMatrix::from_fn(axes, best.len(), |axis, index| best[index].position[axis]);
        let centre = deviations.column_mean();
        deviations.column_iter_mut().for_each(|mut column| column -= &centre);
        let covariance = &deviations * deviations.transpose() / best.len() as f64;
        // The ridge leaves the region some width even if every position is the same.
        let widened = covariance + DMatrix::identity(axes, axes) * 1e-12;
        widened.cholesky().map_or_else(|| Self::everything(axes), |factor| Self { centre, shape: factor.l() })
    }

    /// The standard deviation along `axis`.
    pub fn width(&self, axis: usize) -> f64 {
        self.shape.row(axis).norm()
    }

    /// `position` in standard deviations from the centre.
    fn standardise(&self, position: &[f64]) -> DVector<f64> {
        self.shape.solve_lower_triangular_unchecked(&(DVector::from_column_slice(position) - &self.centre))
    }

    fn position(&self, standard: &DVector<f64>) -> Vec<f64> {
        (&self.centre + &self.shape * standard).data.into()
    }

    fn typical_radius(&self) -> f64 {
        (self.centre.len() as f64).sqrt()
    }

    /// How far `position` lies beyond the region's reach, in standard deviations; 0 within it.
    fn excess(&self, standard: &DVector<f64>) -> f64 {
        (standard.norm() - self.typical_radius() - REACH).max(0.0)
    }
}

/// The number of coefficients of a quadratic in so many `axes`.
pub(super) fn terms(axes: usize) -> usize {
    (axes + 1) * (axes + 2) / 2
}

fn monomials(x: &DVector<f64>) -> impl Iterator<Item = f64> {
    let factor = move |index: usize| if index == 0 { 1.0 } else { x[index - 1] };
    (0..=x.len()).flat_map(move |first| (0..=first).map(move |second| factor(first) * factor(second)))
}

pub(super) struct Surrogate<'a> {
    region: &'a Region,
    coefficients: DVector<f64>,
    /// The typical residual: simulation noise, and whatever a quadratic cannot follow.
    pub noise: f64,
}

impl<'a> Surrogate<'a> {
    /// Fits by least squares, giving each point the weight that `emphasis` gives it.
    pub fn fit(region: &'a Region, observations: &[Observation], emphasis: impl Fn(usize) -> f64) -> Self {
        let size = terms(region.centre.len());
        let top = observations.iter().map(|observation| observation.score).fold(f64::MIN, f64::max);
        // Far from its peak a likelihood with lapses levels out. A logarithm undoes that, and leaves the peak alone.
        let depth = 1.05 * observations.iter().map(|observation| top - observation.score).fold(1.0, f64::max);
        let row = |observation: &Observation| {
            let standard = region.standardise(&observation.position);
            // A quadratic's error grows as the cube of the distance, so its variance as the sixth power.
            let distance = standard.norm() / (region.typical_radius() + 1.0);
            let height = 1.0 + (observation.score - top) / depth;
            let weight = emphasis(observation.point) * (height / (1.0 + distance.powi(6))).powi(2);
            (DVector::from_iterator(size, monomials(&standard)), depth * height.ln(), weight)
        };
        let rows: Vec<_> = observations.iter().map(row).collect();
        let (mut gram, mut moment) = (DMatrix::identity(size, size) * 1e-9, DVector::zeros(size));
        for (monomials, score, weight) in &rows {
            gram.ger(*weight, monomials, monomials, 1.0);
            moment.axpy(weight * score, monomials, 1.0);
        }
        let coefficients = gram.cholesky().map_or_else(|| DVector::zeros(size), |factor| factor.solve(&moment));
        let (total, squares) = rows.iter().fold((0.0, 0.0), |(total, squares), (monomials, score, weight)| {
            (total + weight, squares + weight * (score - monomials.dot(&coefficients)).powi(2))
        });
        let freedom = f64::max(total - size as f64, total / 4.0).max(f64::MIN_POSITIVE);
        Self { region, coefficients, noise: (squares / freedom).sqrt() }
    }

    /// The highest position in the cube and the region.
    pub fn peak(&self) -> Vec<f64> {
        let inside = |standard: &[f64]| -> (Vec<f64>, f64) {
            let position = self.region.position(&DVector::from_column_slice(standard));
            let clamped: Vec<f64> = position.iter().map(|x| x.clamp(0.0, 1.0)).collect();
            let strayed = position.iter().zip(&clamped).map(|(x, clamped)| (x - clamped).abs()).sum();
            (clamped, strayed)
        };
        let steepness = 100.0 * self.coefficients.norm();
        let cost = |standard: &[f64]| {
            let (position, strayed) = inside(standard);
            let standard = self.region.standardise(&position);
            strayed + steepness * self.region.excess(&standard).powi(2) - self.height(&standard)
        };
        // A simplex can collapse against a wall, so it gets a second start from where it ended.
        let first = minimize(cost, &vec![0.0; self.region.centre.len()], 0.5, 1e-9);
        inside(&minimize(cost, &first, -0.25, 1e-9)).0
    }

    /// Positions drawn in proportion to exp(height / `temperature`), by a Metropolis walk from `start`.
    pub fn draws(&self, start: &[f64], temperature: f64, count: usize, rng: &mut SimRng) -> Vec<Vec<f64>> {
        let density = |standard: &DVector<f64>| {
            self.height(standard) / temperature - (10.0 * self.region.excess(standard)).powi(2)
        };
        let (mut here, mut position) = (self.region.standardise(start), start.to_vec());
        let mut level = density(&here);
        let draw = |_| {
            for stride in [1.0, 0.5, 0.15].into_iter().cycle().take(THINNING) {
                let there = here.map(|x| x + stride * rng.normal());
                let (moved, proposed) = (self.region.position(&there), density(&there));
                if moved.iter().all(|x| (0.0..=1.0).contains(x)) && rng.uniform().ln() < proposed - level {
                    (here, position, level) = (there, moved, proposed);
                }
            }
            position.clone()
        };
        (0..count).map(draw).collect()
    }

    fn height(&self, standard: &DVector<f64>) -> f64 {
        monomials(standard).zip(&self.coefficients).map(|(monomial, coefficient)| monomial * coefficient).sum()
    }
}
