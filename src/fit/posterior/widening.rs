//! Widening a posterior by the errors that it does not know of: differences between subjects, and the emulators' own.
//!
//! Adding a little of any function to the log-likelihood moves a posterior mean by their posterior covariance. So
//! the effect of drawing a subject once more, or of a point's noise, follows from the draws without another fit. This
//! is the bootstrap in its linear form, the infinitesimal jackknife (Giordano & Broderick, 2023).

use super::{cloud::Cloud, emulator::Emulator};
use crate::math::stats::quantile;
use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The least share of the posterior's variance that resampling may leave in any direction. A few clusters can agree
/// by chance, and none moves an estimate that a limit holds.
const NARROWEST: f64 = 0.6;
/// How far the bulk of the draws reaches from their median, in interquartile ranges: four standard deviations of a normal.
const BULK: f64 = 3.0;

/// How far each cluster and each point pull on the means of the bulk of some draws.
///
/// No pull is linear as far as a second peak or a long plateau, where a few draws would outweigh all the rest.
pub(super) struct Pulls {
    /// That of the bulk, and how many draws it holds.
    cloud: Cloud,
    count: f64,
    /// The draws as columns, in standard deviations from the bulk's mean; 0 for those beyond it.
    standard: DMatrix<f64>,
    of_clusters: DMatrix<f64>,
    of_points: DMatrix<f64>,
    /// What the scores were divided by, for the draws.
    temperature: f64,
}

impl Pulls {
    /// None yet, on `draws` that are columns, and were made at this `temperature`.
    pub fn on(draws: &DMatrix<f64>, clusters: usize, points: usize, temperature: f64) -> Self {
        let (is_in_bulk, mut standard, size) = (bulk(draws), draws.clone(), draws.nrows());
        let cloud = Cloud::weighted(draws, &is_in_bulk, 0.0, &DMatrix::zeros(size, size));
        for (mut draw, &is_in_bulk) in standard.column_iter_mut().zip(&is_in_bulk) {
            draw -= &cloud.centre;
            draw *= is_in_bulk;
        }
        cloud.shape.solve_lower_triangular_unchecked_mut(&mut standard);
        Self {
            cloud,
            count: is_in_bulk.sum(),
            standard,
            of_clusters: DMatrix::zeros(size, clusters),
            of_points: DMatrix::zeros(size, points),
            temperature,
        }
    }

    /// Adds those through one block, whose `emulator` has these `terms` at each draw, and these `clusters`.
    pub fn add(&mut self, emulator: &Emulator, terms: &DMatrix<f64>, clusters: impl Iterator<Item = usize>) {
        let moves = &self.standard / (self.count * self.temperature);
        emulator.surface().add_pulls(&moves, terms, &mut self.of_points);
        for (pull, cluster) in (moves * terms.transpose() * emulator.parts()).column_iter().zip(clusters) {
            self.of_clusters.column_mut(cluster).axpy(1.0, &pull, 1.0);
        }
    }

    /// The `draws`, with their bulk stretched to the whole error. So many means were `estimated` from the clusters.
    pub fn widened(self, draws: &DMatrix<f64>, estimated: usize) -> DMatrix<f64> {
        let whole = self.of_sampling(estimated) + &self.of_points * self.of_points.transpose();
        draws + &self.cloud.shape * map_eigenvalues(whole, |variance| variance.sqrt() - 1.0) * self.standard
    }

    /// The most variance that the points give any coordinate, against what the clusters give it. Beyond the
    /// `widths` of the points' own cloud no pull is linear, so the clusters count for no more.
    pub fn blur(&self, widths: impl Iterator<Item = f64>, estimated: usize) -> f64 {
        let shape = &self.cloud.shape;
        let (of_points, of_sampling) =
            (shape * &self.of_points, shape * self.of_sampling(estimated) * shape.transpose());
        let ratio =
            |(at, width): (usize, f64)| of_points.row(at).norm_squared() / of_sampling[(at, at)].min(width * width);
        widths.enumerate().map(ratio).fold(0.0, f64::max)
    }

    /// The covariance that comes of drawing the clusters, in standard deviations of the draws.
    fn of_sampling(&self, estimated: usize) -> DMatrix<f64> {
        let (clusters, mean, mut pulls) =
            (self.of_clusters.ncols() as f64, self.of_clusters.column_mean(), self.of_clusters.clone());
        pulls.column_iter_mut().for_each(|mut pull| pull -= &mean);
        let freedom = (clusters - estimated as f64).max(1.0);
        let between = &pulls * pulls.transpose() * (clusters / freedom * caution(freedom).powi(2));
        // No cluster moves what the prior holds, and no temperature widens it.
        let (of_prior, cooled) = (self.cloud.shape.tr_mul(&self.cloud.shape), self.temperature.recip());
        match self.of_clusters.ncols() {
            1 => map_eigenvalues(of_prior, |share| cooled + (1.0 - cooled) * share.min(1.0)),
            _ => map_eigenvalues(between + of_prior, |own| own.max(NARROWEST * cooled)),
        }
    }
}

/// How much wider a 95% interval is for a spread that was estimated with so many degrees of `freedom`.
pub(crate) fn caution(freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom).map_or(1.0, |t| t.inverse_cdf(0.975) / Normal::standard().inverse_cdf(0.975))
}

/// For each of the `draws`, 1 if it is in their bulk along every coordinate, and otherwise 0. Draws so scattered
/// that most would be left out are all in it.
fn bulk(draws: &DMatrix<f64>) -> DVector<f64> {
    let mut is_in_bulk = DVector::repeat(draws.ncols(), 1.0);
    for values in draws.row_iter() {
        let mut sorted = Vec::from_iter(values.iter().copied());
        sorted.sort_by(f64::total_cmp);
        let [lower, median, upper] = [0.25, 0.5, 0.75].map(|share| quantile(&sorted, share));
        for (is_in_bulk, value) in is_in_bulk.iter_mut().zip(&values) {
            *is_in_bulk *= f64::from((value - median).abs() <= BULK * (upper - lower));
        }
    }
    if is_in_bulk.mean() > 0.5 { is_in_bulk } else { is_in_bulk.map(|_| 1.0) }
}

fn map_eigenvalues(symmetric: DMatrix<f64>, map: impl Fn(f64) -> f64) -> DMatrix<f64> {
    let mut eigen = symmetric.symmetric_eigen();
    eigen.eigenvalues.apply(|eigenvalue| *eigenvalue = map(*eigenvalue));
    eigen.recompose()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::SimRng;
    use approx::assert_abs_diff_eq;

    #[test]
    fn a_far_peak_does_not_stretch_the_bulk() {
        let (rng, clusters) = (&mut SimRng::new(1), 400);
        let draws = DMatrix::from_fn(1, 4000, |_, draw| 0.01 * (rng.normal() + if draw < 400 { 20.0 } else { 0.0 }));
        let mut pulls = Pulls::on(&draws, clusters, 0, 1.0);
        // Each cluster's score rises or falls by a tenth in a standard deviation, so together they double the error.
        let pull = (&pulls.standard * draws.transpose())[0] * 10.0 / pulls.count;
        pulls.of_clusters = DMatrix::from_fn(1, clusters, |_, cluster| if cluster % 2 == 0 { pull } else { -pull });
        let widened = pulls.widened(&draws, 1);
        assert_abs_diff_eq!(widened.columns_range(400..).variance().sqrt(), 0.02, epsilon = 0.001);
        assert_eq!(widened.columns_range(..400), draws.columns_range(..400));
    }
}
