//! How far the expected maximum of two or three Gaussians exceeds their highest mean.

use super::{
    normal::{density, expected_gain, float, loss, tail},
    quadrature::{fixed, gauss_legendre},
};
use num_traits::Float;
use std::{f64::consts::TAU, sync::LazyLock};

/// For two independent Gaussians.
pub(crate) fn excess_of_two<F: Float>(mean: [F; 2], variance: [F; 2]) -> F {
    expected_gain(mean[0] - mean[1], (variance[0] + variance[1]).sqrt())
}

/// For three independent Gaussians: a sum over pairs of the chance that the two cross above the third.
pub(crate) fn excess_of_three<F: Float>(mean: [F; 3], variance: [F; 3]) -> F {
    let [a, b, c] = variance;
    let root = (a * b + a * c + b * c).sqrt();
    [(0, 1, 2), (0, 2, 1), (1, 2, 0)].into_iter().fold(F::zero(), |sum, (i, j, k)| {
        let sd = (variance[i] + variance[j]).sqrt();
        let clearance = (variance[j] * (mean[i] - mean[k]) + variance[i] * (mean[j] - mean[k])) / (sd * root);
        sum + sd * pair_term((mean[i] - mean[j]).abs() / sd, clearance)
    })
}

/// G(h, c) = φ(h) ∫ φ(t) t²/(t² + h²) dt from −∞ to c, for a pair that is `gap` standard deviations
/// apart and, were they equal, `clearance` standard deviations above the third.
pub(crate) fn pair_term<F: Float>(gap: F, clearance: F) -> F {
    let [h, k] = [gap, clearance.abs()].map(|x| x.to_f64().unwrap_or(f64::NAN));
    let below: F = float(if h.hypot(k) < 3.0 { by_owens_t(h, k) } else { by_integral(h, k) });
    if clearance > F::zero() { loss(gap) - below } else { below }
}

/// G(h, −k), to 5e-16 absolute.
fn by_owens_t(h: f64, k: f64) -> f64 {
    static RULE: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| gauss_legendre(20));
    let larger = h.max(k).max(f64::MIN_POSITIVE);
    let ratio = h.min(k) / larger;
    let term = |&(node, weight): &(f64, f64)| {
        let stretch = 1.0 + (ratio * node).powi(2);
        weight * (-0.5 * larger * larger * stretch).exp() / stretch
    };
    let owens_t = ratio / TAU * RULE[..10].iter().map(term).sum::<f64>();
    let wedge = if k <= h { 0.5 * tail(h) - owens_t } else { owens_t - tail(k) * (0.5 - tail(h)) };
    density(h) * tail(k) - h * wedge
}

/// G(h, −k) far from the origin, where Owen's T would cancel.
fn by_integral(h: f64, k: f64) -> f64 {
    static RULE: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| gauss_legendre(24));
    if h.max(k) > 40.0 {
        return 0.0;
    }
    density(h) * fixed(&RULE, k, (k * k + 76.0).sqrt(), |t| density(t) * t * t / (t * t + h * h))
}
