//! The standard normal distribution, in forms that stay accurate far into the tail.

use num_traits::Float;
use std::f64::consts::FRAC_1_SQRT_2;

/// The density at 0.
pub(crate) const PEAK: f64 = 0.398_942_280_401_432_7;

/// `value` at the precision of `F`.
pub(crate) fn float<F: Float>(value: f64) -> F {
    F::from(value).unwrap_or_else(F::nan)
}

/// The density φ(z).
pub(crate) fn density<F: Float>(z: F) -> F {
    float::<F>(PEAK) * (z * z * float(-0.5)).exp()
}

/// The upper tail Q(z) = Φ(−z).
pub(crate) fn tail<F: Float>(z: F) -> F {
    float(0.5 * libm::erfc(z.to_f64().unwrap_or(f64::NAN) * FRAC_1_SQRT_2))
}

/// ln Q(z), also where Q underflows.
pub(crate) fn ln_tail(z: f64) -> f64 {
    if z < 30.0 {
        return tail(z).ln();
    }
    let denominator = (1..=8).rev().fold(z, |rest, term| z + f64::from(term) / rest);
    (PEAK / denominator).ln() - 0.5 * z * z
}

/// The log probability of lying between `low` and `high`, however far out they are.
pub(crate) fn ln_between(low: f64, high: f64) -> f64 {
    let (near, far) = if low + high < 0.0 { (ln_tail(-high), ln_tail(-low)) } else { (ln_tail(low), ln_tail(high)) };
    near + (-(far - near).exp_m1()).ln()
}

/// The loss function L(z) = E[(Z − z)⁺] = φ(z) − z·Q(z).
pub(crate) fn loss<F: Float>(z: F) -> F {
    if z < float(4.0) {
        return density(z) - z * tail(z);
    }
    // The two terms cancel out here, so use Laplace's continued fraction.
    let rest = (2..=30).rev().fold(F::zero(), |rest, term| float::<F>(f64::from(term)) / (z + rest));
    density(z) / (z * (z + rest) + F::one())
}

/// The standard normal loss function E[(Z − z)⁺], accurate far into the tail. Resolving a Gaussian uncertainty
/// of width `sd`, `gap` away from the best rival, is worth `sd * normal_loss(gap / sd)`.
pub fn normal_loss(z: f64) -> f64 {
    loss(z)
}

/// Expected gain from resolving a Gaussian uncertainty of width `sd` when the
/// item is `gap` away from its best rival.
///
/// Written through the loss function because the textbook form divides by a
/// tail probability that underflows in ordinary beliefs.
pub(crate) fn expected_gain<F: Float>(gap: F, sd: F) -> F {
    if sd == F::zero() { sd } else { sd * loss(gap.abs() / sd) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn the_two_forms_of_the_loss_meet() {
        assert_relative_eq!(loss(4.0), density(4.0) - 4.0 * tail(4.0), max_relative = 1e-12, epsilon = 0.0);
        assert_eq!(loss(f64::INFINITY), 0.0);
    }
}
