//! Widening a posterior by the errors that it does not know of: differences between subjects, and the emulators' own.
//!
//! Adding a little of any function to the log-likelihood moves a posterior mean by their posterior covariance. So
//! the effect of drawing a subject once more, or of a point's noise, follows from the draws without another fit. This
//! is the bootstrap in its linear form, the infinitesimal jackknife (Giordano & Broderick, 2023).

use super::{cloud::Cloud, emulator::Emulator};
use nalgebra::DMatrix;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The least share of the posterior's variance that resampling may leave in any direction. A few clusters can agree
/// by chance, and none moves an estimate that a limit holds.
const NARROWEST: f64 = 0.6;

/// How far each cluster and each point pull on the means of some draws.
pub(super) struct Pulls {
    cloud: Cloud,
    /// The draws as columns, in standard deviations from their mean.
    standard: DMatrix<f64>,
    of_clusters: DMatrix<f64>,
    of_points: DMatrix<f64>,
    /// What the scores were divided by, for the draws.
    temperature: f64,
}

impl Pulls {
    /// None yet, on `draws` that are columns, and were made at this `temperature`.
    pub fn on(draws: &DMatrix<f64>, clusters: usize, points: usize, temperature: f64) -> Self {
        let (cloud, mut standard, size) = (Cloud::of(draws), draws.clone(), draws.nrows());
        standard.column_iter_mut().for_each(|mut draw| draw -= &cloud.centre);
        cloud.shape.solve_lower_triangular_unchecked_mut(&mut standard);
        Self {
            cloud,
            standard,
            of_clusters: DMatrix::zeros(size, clusters),
            of_points: DMatrix::zeros(size, points),
            temperature,
        }
    }

    /// Adds those through one block, whose `emulator` has these `terms` at each draw, and these `clusters`.
    pub fn add(&mut self, emulator: &Emulator, terms: &DMatrix<f64>, clusters: impl Iterator<Item = usize>) {
        let moves = &self.standard / (terms.ncols() as f64 * self.temperature);
        emulator.surface().add_pulls(&moves, terms, &mut self.of_points);
        for (pull, cluster) in (moves * terms.transpose() * emulator.parts()).column_iter().zip(clusters) {
            self.of_clusters.column_mut(cluster).axpy(1.0, &pull, 1.0);
        }
    }

    /// The draws, stretched about their mean to the whole error. So many means were `estimated` from the clusters.
    pub fn widened(self, estimated: usize) -> DMatrix<f64> {
        let whole = self.of_sampling(estimated) + &self.of_points * self.of_points.transpose();
        let mut draws = &self.cloud.shape * map_eigenvalues(whole, f64::sqrt) * self.standard;
        draws.column_iter_mut().for_each(|mut draw| draw += &self.cloud.centre);
        draws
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

fn map_eigenvalues(symmetric: DMatrix<f64>, map: impl Fn(f64) -> f64) -> DMatrix<f64> {
    let mut eigen = symmetric.symmetric_eigen();
    eigen.eigenvalues.apply(|eigenvalue| *eigenvalue = map(*eigenvalue));
    eigen.recompose()
}
