//! The expected maximum of Beta variables with small whole counts.
//!
//! Their cdfs are polynomials, so a Gauss-Legendre rule integrates the product exactly.

use super::quadrature::gauss_legendre;
use std::{array, sync::LazyLock};

const NODES: usize = 48;
const MAX_DEGREE: usize = 2 * NODES - 1;

type AtNodes = [f64; NODES];

struct Table {
    weights: AtNodes,
    /// By degree and then by alpha: the chance of at least alpha successes in `degree` flips, which is the cdf of
    /// Beta(alpha, degree + 1 − alpha).
    cdfs: Vec<Vec<AtNodes>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let rule = gauss_legendre(NODES);
    let mut cdfs = vec![vec![[1.0; NODES], [0.0; NODES]]];
    for degree in 1..=MAX_DEGREE {
        let one_more_flip = |pair: &[AtNodes]| {
            array::from_fn(|node| pair[1][node] + 0.5 * (1.0 + rule[node].0) * (pair[0][node] - pair[1][node]))
        };
        let inner = cdfs[degree - 1].windows(2).map(one_more_flip);
        cdfs.push([[1.0; NODES]].into_iter().chain(inner).chain([[0.0; NODES]]).collect());
    }
    Table { weights: array::from_fn(|node| 0.5 * rule[node].1), cdfs }
});

/// The expected maximum of independent Beta(alpha, beta) variables, to 1e-15; `None` beyond the table.
pub(crate) fn expected_maximum(counts: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let (mut all_below, mut total_degree) = (TABLE.weights, 0);
    for (alpha, beta) in counts {
        let (successes, failures) = (alpha as usize, beta as usize);
        if (successes as f64, failures as f64) != (alpha, beta) {
            return None;
        }
        let degree = successes + failures - 1;
        total_degree += degree;
        let cdf = (total_degree <= MAX_DEGREE).then(|| &TABLE.cdfs[degree][successes])?;
        all_below.iter_mut().zip(cdf).for_each(|(product, below)| *product *= below);
    }
    Some(1.0 - all_below.iter().sum::<f64>())
}
