//! The few ways in which a model's behaviour differs from point to point.
//!
//! Along a curved ridge, a log-likelihood is far from any short polynomial in the parameters. But it is nearly
//! quadratic in the behaviour, and the behaviour is smooth in the parameters (Bates & Watts, 1980). A point's own
//! behaviour also shows the luck of its policies, which so counts neither as noise nor against its parameters.

use super::regression::{Family, Observed, Regression, Weight};
use nalgebra::{DMatrix, DVector};

/// The modes beyond one for each axis, and the most in all.
const SPARE: usize = 2;
const MAX_MODES: usize = 10;
pub(super) const MAX_MODE_TERMS: usize = terms(MAX_MODES);
/// Enough to find the space that the leading components span, which is all that matters.
const POWER_ITERATIONS: usize = 1;

/// Each mode, the sum of their squares, and the product of each pair.
const fn terms(modes: usize) -> usize {
    modes + 1 + modes * (modes + 1) / 2
}

/// The principal components of the rows' sketches, each as a polynomial in the position.
pub(super) struct Modes {
    pub regression: Regression,
}

impl Modes {
    /// The modes of `sketches` at rows with these `polynomial` terms, and each row's own values of them.
    pub fn new(
        mut sketches: DMatrix<f64>,
        polynomial: &DMatrix<f64>,
        families: &[Family],
        weights: &[Weight],
        axes: usize,
    ) -> Option<(Self, DMatrix<f64>)> {
        // Behaviour is no noisier where it fits badly.
        let weights = Vec::from_iter(weights.iter().map(|&row| Weight { weight: row.relevance, ..row }));
        let mut shares = DVector::from_iterator(weights.len(), weights.iter().map(|row| row.weight));
        shares /= shares.sum();
        let centre = &sketches * &shares;
        sketches.column_iter_mut().for_each(|mut sketch| sketch -= &centre);

        let count = (axes + SPARE).min(MAX_MODES).min(polynomial.nrows() - 1);
        let mut values = polynomial.rows(1, count).into_owned();
        for _ in 0..=POWER_ITERATIONS {
            values.column_iter_mut().zip(&shares).for_each(|(mut own, share)| own *= *share);
            values = (&sketches * values.transpose()).qr().q().transpose() * &sketches;
        }
        let variance: f64 = values.column_iter().zip(&shares).map(|(own, share)| share * own.norm_squared()).sum();
        values /= Some(variance.sqrt()).filter(|sd| sd.is_normal())?;
        let observed = Observed { weights: &weights, terms: polynomial, targets: &values, leading: count, scale: 1.0 };
        Some((Self { regression: Regression::new(&observed, families)? }, values))
    }

    pub fn count(&self) -> usize {
        self.regression.coefficients.ncols()
    }

    /// The number of terms that they add to the polynomial's.
    pub fn terms(&self) -> usize {
        terms(self.count())
    }

    /// The products, numbered from the `first` of those terms. They matter as far as the modes' units are not those
    /// of the log-likelihood.
    pub fn products(&self, first: usize) -> Vec<usize> {
        (first + self.count() + 1..first + self.terms()).collect()
    }

    /// Writes the `terms` of the behaviour that is expected at these `polynomial` terms.
    pub fn fill(&self, polynomial: &[f64], terms: &mut [f64]) {
        (0..self.count()).for_each(|mode| terms[mode] = self.regression.value_at(polynomial, mode));
        self.complete(terms);
    }

    /// Writes the rest of `terms` that begin with the modes' values.
    pub fn complete(&self, terms: &mut [f64]) {
        let (values, rest) = terms.split_at_mut(self.count());
        rest[0] = values.iter().map(|value| value * value).sum();
        self.pairs().enumerate().for_each(|(at, (a, b))| rest[1 + at] = values[a] * values[b]);
    }

    /// The slope along each mode, at each column of `values`, of a score whose terms have these `coefficients`.
    pub fn slopes(&self, coefficients: &[f64], values: &DMatrix<f64>) -> DMatrix<f64> {
        let (linear, rest) = coefficients.split_at(self.count());
        let mut bend = DMatrix::identity(self.count(), self.count()) * rest[0];
        self.pairs().zip(&rest[1..]).for_each(|(pair, coefficient)| bend[pair] += coefficient);
        let mut slopes = (bend.transpose() + bend) * values;
        slopes.row_iter_mut().zip(linear).for_each(|(mut row, &own)| row.add_scalar_mut(own));
        slopes
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.count()).flat_map(|a| (0..=a).map(move |b| (a, b)))
    }
}
