//! The regularised incomplete beta function.
//!
//! statrs has one, but it panics on NaN and stops converging at counts near 10,000.

use std::f64::consts::TAU;

/// How far ln Γ(x) exceeds Stirling's approximation.
fn stirling_error(x: f64) -> f64 {
    if x < 15.0 {
        return libm::lgamma(x) - (x - 0.5) * x.ln() + x - 0.5 * TAU.ln();
    }
    let series = [1.0 / 1188.0, -1.0 / 1680.0, 1.0 / 1260.0, -1.0 / 360.0, 1.0 / 12.0];
    series.iter().fold(0.0, |sum, term| sum / (x * x) + term) / x
}

/// The logarithm of xᵃ(1 − x)ᵇ / B(a, b) at the mean, x = a/(a + b).
fn ln_kernel_at_mean(a: f64, b: f64) -> f64 {
    0.5 * (a * b / (TAU * (a + b))).ln() + stirling_error(a + b) - stirling_error(a) - stirling_error(b)
}

/// Written about the mean, because three log-gammas of large counts would cancel.
pub(crate) fn ln_beta(a: f64, b: f64) -> f64 {
    -a * (b / a).ln_1p() - b * (a / b).ln_1p() - ln_kernel_at_mean(a, b)
}

/// The Beta(a, b) distribution split at a point.
pub(crate) struct Split {
    pub below: f64,
    pub above: f64,
    /// xᵃ(1 − x)ᵇ / B(a, b).
    pub kernel: f64,
}

/// Splits Beta(a, b) at `x`. `rest` is 1 − x, which a caller may know more exactly.
/// The smaller of the two probabilities has full relative accuracy.
pub(crate) fn split(a: f64, b: f64, x: f64, rest: f64) -> Split {
    if x <= 0.0 || rest <= 0.0 {
        return Split { below: f64::from(x > 0.0), above: f64::from(x <= 0.0), kernel: 0.0 };
    }
    let ln_ratio = |count: f64, share: f64, excess: f64| {
        count * if excess.abs() < 0.5 * count { (excess / count).ln_1p() } else { (share * (a + b) / count).ln() }
    };
    let excess = b * x - a * rest;
    let kernel = (ln_ratio(a, x, excess) + ln_ratio(b, rest, -excess) + ln_kernel_at_mean(a, b)).exp();
    if x * (a + b + 2.0) < a + 1.0 {
        let below = kernel * continued_fraction(a, b, x) / a;
        Split { below, above: 1.0 - below, kernel }
    } else {
        let above = kernel * continued_fraction(b, a, rest) / b;
        Split { below: 1.0 - above, above, kernel }
    }
}

/// DLMF 8.17.22 by Lentz's method, which needs about √max(a, b) terms.
fn continued_fraction(a: f64, b: f64, x: f64) -> f64 {
    let off_zero = |value: f64| if value == 0.0 { f64::MIN_POSITIVE } else { value };
    let (mut numerator, mut denominator) = (1.0, 1.0 / off_zero(1.0 - (a + b) * x / (a + 1.0)));
    let mut fraction = denominator;
    for m in (1..100_000).map(f64::from) {
        let top = a + 2.0 * m;
        let before = fraction;
        for term in [m * (b - m) * x / ((top - 1.0) * top), -(a + m) * (a + b + m) * x / (top * (top + 1.0))] {
            denominator = 1.0 / off_zero(1.0 + term * denominator);
            numerator = off_zero(1.0 + term / numerator);
            fraction *= numerator * denominator;
        }
        if fraction.is_nan() || (fraction - before).abs() <= 1e-15 * fraction {
            break;
        }
    }
    fraction
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn agrees_with_statrs_and_survives_large_counts() {
        for (a, b, x) in [(0.5, 0.5, 0.1), (3.0, 7.0, 0.6), (40.0, 2.5, 0.8)] {
            let expected = statrs::function::beta::beta_reg(a, b, x);
            assert_relative_eq!(split(a, b, x, 1.0 - x).below, expected, max_relative = 1e-11);
        }
        assert_relative_eq!(split(1e6, 1e6, 0.5, 0.5).below, 0.5, max_relative = 1e-12);
        assert_relative_eq!(ln_beta(1e7, 2.0), -(1e7_f64 * (1e7 + 1.0)).ln(), max_relative = 1e-14);
    }
}
