//! The root of a function of one variable.

use argmin::{
    core::{CostFunction, Error, Executor},
    solver::brent::BrentRoot,
};

struct Function<F>(F);

impl<F: Fn(f64) -> f64> CostFunction for Function<F> {
    type Param = f64;
    type Output = f64;

    fn cost(&self, x: &f64) -> Result<f64, Error> {
        Ok(self.0(*x))
    }
}

/// Where `f` crosses zero between `low` and `high`, by Brent's method; `None` if it has one sign at both.
pub(crate) fn root(f: impl Fn(f64) -> f64, low: f64, high: f64, tolerance: f64) -> Option<f64> {
    let search = Executor::new(Function(f), BrentRoot::new(low, high, tolerance));
    search.configure(|state| state.max_iters(200)).run().ok()?.state.param
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn finds_a_bracketed_root_and_no_other() {
        assert_relative_eq!(root(|x| 2.0 - x * x, 0.0, 9.0, 1e-12).unwrap(), 2f64.sqrt(), max_relative = 1e-11);
        assert_eq!(root(|x| 2.0 - x * x, 2.0, 9.0, 1e-12), None);
    }
}
