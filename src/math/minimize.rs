//! Local minimisation without derivatives.

use argmin::{
    core::{CostFunction, Executor},
    solver::neldermead::NelderMead,
};
use argmin_math::{ArgminAdd, ArgminMul, ArgminSub};

/// The most steps of the simplex, for each dimension.
const STEPS: u64 = 400;

/// The point near `start` at which `cost` is lowest, by Nelder-Mead from a simplex of edge `step`.
/// It stops once the costs at the corners agree within `tolerance`.
pub(crate) fn minimize(cost: impl Fn(&[f64]) -> f64, start: &[f64], step: f64, tolerance: f64) -> Vec<f64> {
    let corner = |moved: usize| {
        Corner(start.iter().enumerate().map(|(axis, x)| if axis == moved { x + step } else { *x }).collect())
    };
    let solve = || {
        let solver = NelderMead::new((0..=start.len()).map(corner).collect()).with_sd_tolerance(tolerance)?;
        Executor::new(Cost(cost), solver).configure(|state| state.max_iters(STEPS * start.len() as u64)).run()
    };
    solve().ok().and_then(|result| result.state.best_param).map_or_else(|| start.to_vec(), |best| best.0)
}

struct Cost<F>(F);

impl<F: Fn(&[f64]) -> f64> CostFunction for Cost<F> {
    type Param = Corner;
    type Output = f64;

    fn cost(&self, corner: &Corner) -> Result<f64, argmin::core::Error> {
        let cost = self.0(&corner.0);
        Ok(if cost.is_nan() { f64::INFINITY } else { cost })
    }
}

/// argmin's own arithmetic on vectors would bring in a second version of rand.
#[derive(Clone)]
struct Corner(Vec<f64>);

impl ArgminAdd<Self, Self> for Corner {
    fn add(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a + b).collect())
    }
}

impl ArgminSub<Self, Self> for Corner {
    fn sub(&self, other: &Self) -> Self {
        self.add(&other.mul(&-1.0))
    }
}

impl ArgminMul<f64, Self> for Corner {
    fn mul(&self, factor: &f64) -> Self {
        Self(self.0.iter().map(|x| x * factor).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_abs_diff_eq;

    #[test]
    fn finds_the_floor_of_rosenbrocks_valley() {
        let valley = |x: &[f64]| (1.0 - x[0]).powi(2) + 100.0 * (x[1] - x[0] * x[0]).powi(2);
        assert_abs_diff_eq!(minimize(valley, &[-1.2, 1.0], 0.5, 1e-14)[..], [1.0, 1.0], epsilon = 1e-5);
    }
}
