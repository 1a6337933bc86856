//! The logarithm of the gamma function, with its first three derivatives.
//!
//! statrs stops at the first derivative, and the four share nearly all of their work.

use std::f64::consts::TAU;

/// From here on, Stirling's series is good to about 1e-15.
const ASYMPTOTIC: f64 = 10.0;
/// The Bernoulli numbers B₂ₙ, each after its index 2n.
const BERNOULLI: [(f64, f64); 6] = [
    (2.0, 1.0 / 6.0),
    (4.0, -1.0 / 30.0),
    (6.0, 1.0 / 42.0),
    (8.0, -1.0 / 30.0),
    (10.0, 5.0 / 66.0),
    (12.0, -691.0 / 2730.0),
];

/// ln Γ and its derivatives at one point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Polygamma {
    pub ln_gamma: f64,
    pub digamma: f64,
    pub trigamma: f64,
    pub tetragamma: f64,
}

impl Polygamma {
    /// At a positive `x`, by stepping up to where Stirling's series holds.
    pub fn at(mut x: f64) -> Self {
        let (mut product, mut inverses, mut squares, mut cubes) = (1.0, 0.0, 0.0, 0.0);
        while x > 0.0 && x < ASYMPTOTIC {
            let inverse = x.recip();
            product *= x;
            inverses += inverse;
            squares += inverse * inverse;
            cubes += inverse * inverse * inverse;
            x += 1.0;
        }
        let (ln, inverse) = (x.ln(), x.recip());
        let square = inverse * inverse;
        let series = |factor: fn(f64) -> f64| {
            BERNOULLI.iter().rev().fold(0.0, |sum, &(index, number)| (sum + number * factor(index)) * square)
        };
        let stirling = (x - 0.5) * ln - x + 0.5 * TAU.ln() + x * series(|index| 1.0 / (index * (index - 1.0)));
        Self {
            ln_gamma: stirling - product.ln(),
            digamma: ln - 0.5 * inverse - series(f64::recip) - inverses,
            trigamma: inverse * (1.0 + 0.5 * inverse + series(|_| 1.0)) + squares,
            tetragamma: -square * (1.0 + inverse + series(|index| index + 1.0)) - 2.0 * cubes,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;
    use std::f64::consts::PI;

    #[test]
    fn matches_known_values_and_its_own_recurrence() {
        let one = Polygamma::at(1.0);
        assert_relative_eq!(one.digamma, -0.577_215_664_901_532_9, max_relative = 1e-14);
        assert_relative_eq!(one.trigamma, PI * PI / 6.0, max_relative = 1e-14);
        assert_relative_eq!(one.tetragamma, -2.0 * 1.202_056_903_159_594_2, max_relative = 1e-14);
        for x in [1e-6, 0.1, 2.5, 9.5, 10.0, 300.0] {
            let (here, next) = (Polygamma::at(x), Polygamma::at(x + 1.0));
            assert_relative_eq!(here.ln_gamma, libm::lgamma(x), max_relative = 1e-13);
            assert_relative_eq!(here.digamma, next.digamma - x.recip(), max_relative = 1e-13);
            assert_relative_eq!(here.trigamma, next.trigamma + x.powi(-2), max_relative = 1e-13);
            assert_relative_eq!(here.tetragamma, next.tetragamma - 2.0 * x.powi(-3), max_relative = 1e-12);
        }
    }
}
