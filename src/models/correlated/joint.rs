//! A multivariate Gaussian, and what learning about it is worth.

use super::points;
use crate::{
    error::{Error, Result, finite},
    math::{
        argmax::{Leaders, maximum},
        envelope::{Line, expected_rise},
        expected_maximum::pair_term,
        normal::expected_gain,
    },
};
use nalgebra::{DMatrix, DVector};

/// How far, as a correlation, rounding may leave a covariance from symmetric and positive semi-definite.
const ROUNDING: f64 = 1e-9;
/// The share of full VOI that may be lost by ignoring distant rivals.
const NEGLIGIBLE: f64 = 5e-4;

#[derive(Clone, Debug)]
pub(super) struct Joint {
    pub mean: DVector<f64>,
    pub covariance: DMatrix<f64>,
}

impl Joint {
    pub fn new(mean: &[f64], rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let n = mean.len();
        let fault = |problem: String| Err(Error::parameter("covariance", problem));
        if rows.len() != n || rows.iter().any(|row| row.as_ref().len() != n) {
            return fault(format!("must have {n} rows of {n} numbers, one row and column for each item"));
        }
        let given = DMatrix::from_fn(n, n, |i, j| rows[i].as_ref()[j]);
        mean.iter().try_for_each(|&mean| finite("mean", mean).map(drop))?;
        given.iter().try_for_each(|&entry| finite("covariance", entry).map(drop))?;
        if let Some(i) = (0..n).find(|&i| given[(i, i)] < 0.0) {
            return fault(format!("is not positive semi-definite: item {} has a variance of {}", i + 1, given[(i, i)]));
        }
        let sd = given.diagonal().map(f64::sqrt);
        for (i, j) in (0..n).flat_map(|i| (i + 1..n).map(move |j| (i, j))) {
            let (entry, mirrored, limit, row, column) = (given[(i, j)], given[(j, i)], sd[i] * sd[j], i + 1, j + 1);
            if (entry - mirrored).abs() > ROUNDING * limit {
                return fault(format!(
                    "is not symmetric: row {row}, column {column} is {entry}, but row {column}, column {row} is {mirrored}"
                ));
            }
            if entry.abs() > (1.0 + ROUNDING) * limit {
                let correlation = entry / limit;
                return fault(format!(
                    "is not positive semi-definite: it gives items {row} and {column} a correlation of {correlation}"
                ));
            }
        }
        let covariance = (&given + given.transpose()) / 2.0;
        let correlation =
            covariance.map_with_location(|i, j, entry| if entry == 0.0 { 0.0 } else { entry / sd[i] / sd[j] });
        let lowest = correlation.symmetric_eigenvalues().min();
        if lowest < -ROUNDING * n as f64 {
            return fault(format!(
                "is not positive semi-definite: no values can have all of these correlations at once \
                 (their matrix has an eigenvalue of {lowest:.3e}); weaken the strongest"
            ));
        }
        Ok(Self { mean: DVector::from_column_slice(mean), covariance })
    }

    /// Conditions on an `observation` of `item` whose error has this `noise` variance.
    pub fn observe(&mut self, item: usize, observation: f64, noise: f64) {
        let shared = self.covariance.column(item).clone_owned();
        let total = shared[item] + noise;
        self.mean.axpy((observation - self.mean[item]) / total, &shared, 1.0);
        self.covariance.ger(-1.0 / total, &shared, &shared, 1.0);
        // The subtraction cancels when noise is slight. This product is the same, and does not.
        self.covariance.set_column(item, &(shared * (noise / total)));
        self.covariance.set_row(item, &self.covariance.column(item).transpose());
        // Nor may rounding leave any other variance below 0, or correlation beyond 1.
        let variance = self.covariance.diagonal().map(|variance| variance.max(0.0));
        for (j, mut column) in self.covariance.column_iter_mut().enumerate() {
            for (entry, limit) in column.iter_mut().zip(variance.iter().map(|own| own * variance[j])) {
                if *entry * *entry > limit {
                    *entry = limit.sqrt().copysign(*entry);
                }
            }
        }
    }

    /// The gain from one observation of `item` with this `noise` variance, which moves all means along a line.
    pub fn voi(&self, item: usize, noise: f64) -> f64 {
        let sd = (self.covariance[(item, item)] + noise).sqrt();
        if sd == 0.0 {
            return 0.0;
        }
        let line = |(&height, shared): (&f64, &f64)| Line { height, slope: shared / sd };
        expected_rise(&mut self.mean.iter().zip(&self.covariance.column(item)).map(line).collect::<Vec<_>>())
    }

    /// The covariance of uᵢ − uⱼ with uᵢ − uₖ, in an order that is exact when the three nearly coincide.
    pub fn of_differences(&self, i: usize, j: usize, k: usize) -> f64 {
        let covariance = &self.covariance;
        (covariance[(i, i)] - covariance[(i, k)]) + (covariance[(j, k)] - covariance[(j, i)])
    }

    /// For each item, the gain from learning whether it beats the leader.
    fn contests(&self) -> impl Iterator<Item = f64> {
        let Leaders { leader, best, .. } = Leaders::of(self.mean.iter().copied());
        (0..self.mean.len()).map(move |other| {
            expected_gain(best - self.mean[other], self.of_differences(leader, other, other).max(0.0).sqrt())
        })
    }

    /// Full VOI is at least any item's VOI and any one contest, and at most the sum of the contests.
    pub fn full_bounds(&self) -> (f64, f64) {
        let lower = maximum(self.contests().chain((0..self.mean.len()).map(|item| self.voi(item, 0.0))));
        (lower, self.contests().sum::<f64>().max(lower))
    }

    pub fn full(&self) -> f64 {
        let (lower, upper) = self.full_bounds();
        if lower == upper {
            return lower;
        }
        let contenders = (self.mean.len() > 3).then(|| self.contenders());
        let contenders = contenders.as_ref().unwrap_or(self);
        let full = match contenders.mean.len() {
            ..=2 => lower,
            3 => contenders.full_of_three(),
            _ => points::full_voi(contenders),
        };
        full.max(lower).min(upper)
    }

    /// The belief without the rivals whose contests are negligible, even all together.
    fn contenders(&self) -> Self {
        let mut contests: Vec<(usize, f64)> = self.contests().enumerate().collect();
        contests.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut spare = NEGLIGIBLE * contests[0].1;
        while let Some((_, least)) = contests.pop_if(|(_, least)| *least <= spare) {
            spare -= least;
        }
        let leader = Leaders::of(self.mean.iter().copied()).leader;
        let kept: Vec<usize> = [leader].into_iter().chain(contests.iter().map(|&(item, _)| item)).collect();
        Self {
            mean: self.mean.select_rows(&kept),
            covariance: self.covariance.select_rows(&kept).select_columns(&kept),
        }
    }

    /// A sum over pairs of the chance that the two cross above the third.
    fn full_of_three(&self) -> f64 {
        let pairs = [(0, 1, 2), (0, 2, 1), (1, 2, 0)];
        let [a, b, c] = pairs.map(|(i, j, k)| self.of_differences(k, i, j));
        // The floor is what rounding leaves of the determinant when the three move along one line.
        let root = (a * b + a * c + b * c).max(f64::EPSILON * (a + b + c).powi(2)).sqrt();
        let term = |(i, j, k): (usize, usize, usize)| {
            let sd = self.of_differences(i, j, j).max(0.0).sqrt();
            let lead = |over: usize| self.mean[over] - self.mean[k];
            let clearance = self.of_differences(j, i, k) * lead(i) + self.of_differences(i, j, k) * lead(j);
            if sd == 0.0 {
                0.0
            } else {
                sd * pair_term((self.mean[i] - self.mean[j]).abs() / sd, clearance / (sd * root))
            }
        };
        pairs.into_iter().map(term).sum()
    }
}

/// A matrix R with R·Rᵀ = `covariance`, whose columns are the principal axes, longest first.
pub(super) fn root(covariance: DMatrix<f64>) -> DMatrix<f64> {
    let (n, eigen) = (covariance.nrows(), covariance.symmetric_eigen());
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    DMatrix::from_fn(n, n, |i, j| eigen.eigenvectors[(i, order[j])] * eigen.eigenvalues[order[j]].max(0.0).sqrt())
}
