//! The centre and shape of a set of positions.

use nalgebra::{DMatrix, DVector};

/// A mean, and the Cholesky factor of a covariance.
#[derive(Clone)]
pub(crate) struct Cloud {
    pub centre: DVector<f64>,
    pub shape: DMatrix<f64>,
}

impl Cloud {
    /// Around `centre`, with these standard deviations.
    pub fn upright(centre: DVector<f64>, widths: &DVector<f64>) -> Self {
        Self { centre, shape: DMatrix::from_diagonal(widths) }
    }

    /// That of the columns of `positions` under `weights`. Correlations shrink by the share `doubt`, and `floor` is
    /// added to the covariance, so that a few positions never make a flat cloud.
    pub fn weighted(positions: &DMatrix<f64>, weights: &DVector<f64>, doubt: f64, floor: &DMatrix<f64>) -> Self {
        let weights = weights / weights.sum();
        let (centre, mut deviations) = (positions * &weights, positions.clone());
        for (mut column, weight) in deviations.column_iter_mut().zip(&weights) {
            column -= &centre;
            column *= weight.sqrt();
        }
        let mut covariance = &deviations * deviations.transpose() + floor;
        let variances = covariance.diagonal().map(|variance| variance * (1.0 + doubt + 1e-9) + 1e-18);
        covariance.set_diagonal(&variances);
        let shape =
            covariance.cholesky().map_or_else(|| DMatrix::from_diagonal(&variances.map(f64::sqrt)), |l| l.unpack());
        Self { centre, shape }
    }

    /// The standard deviation along `axis`.
    pub fn width(&self, axis: usize) -> f64 {
        self.shape.row(axis).norm()
    }

    /// Writes `position` in standard deviations from the centre.
    pub fn standardise(&self, position: &[f64], standard: &mut [f64]) {
        let (axes, shape) = (position.len(), self.shape.as_slice());
        for (axis, (at, centre)) in position.iter().zip(self.centre.as_slice()).enumerate() {
            let explained: f64 = (0..axis).map(|earlier| shape[earlier * axes + axis] * standard[earlier]).sum();
            standard[axis] = (at - centre - explained) / shape[axis * axes + axis];
        }
    }

    /// The distance of `position` from the centre, in standard deviations.
    pub fn distance(&self, position: &[f64]) -> f64 {
        let mut standard = vec![0.0; position.len()];
        self.standardise(position, &mut standard);
        standard.iter().map(|x| x * x).sum::<f64>().sqrt()
    }

    /// The log of its normal density at `position`, but for a constant.
    pub fn log_density(&self, position: &[f64]) -> f64 {
        -0.5 * self.distance(position).powi(2) - self.shape.diagonal().product().ln()
    }

    /// The position at `standard` deviations from the centre.
    pub fn position(&self, standard: &DVector<f64>) -> DVector<f64> {
        &self.centre + &self.shape * standard
    }
}
