//! Polynomials in several variables, orthonormal under the standard normal.

use crate::fit::space::MAX_FREE;
use std::ops::Range;

/// The most terms in a basis.
pub(super) const MAX_TERMS: usize = 250;
const MAX_DEGREE: usize = 6;
/// How far beyond the typical radius the terms above the second degree still change. Past the last points they
/// would soar, and raise false peaks.
const CORE: f64 = 1.25;

/// The number of terms up to `degree` in so many `axes`.
pub(crate) fn terms(axes: usize, degree: usize) -> usize {
    (1..=degree).fold(1, |count, step| count * (axes + step) / step)
}

/// An earlier term times a Hermite polynomial along a later axis.
#[derive(Clone, Copy)]
struct Term {
    parent: usize,
    axis: usize,
    power: usize,
}

/// Products of Hermite polynomials, in order of degree.
pub(super) struct Basis {
    axes: usize,
    pub degree: usize,
    /// All but the constant.
    terms: Vec<Term>,
}

impl Basis {
    /// The highest degree that so many `points` can support, if only the `costly_axes` need points of their own.
    /// Beyond a cubic it has at most so many `fine_terms`.
    pub fn supported(axes: usize, costly_axes: usize, points: f64, fine_terms: usize) -> Self {
        let is_supported = |&degree: &usize| {
            terms(axes, degree) <= if degree > 3 { fine_terms } else { MAX_TERMS }
                && 1.4 * terms(costly_axes, degree) as f64 <= points
        };
        let mut basis = Self { axes, degree: (3..=MAX_DEGREE).rfind(is_supported).unwrap_or(2), terms: Vec::new() };
        for degree in 1..=basis.degree {
            for lower in 0..degree {
                for parent in basis.of_degree(lower) {
                    let first = parent.checked_sub(1).map_or(0, |term| basis.terms[term].axis + 1);
                    basis.terms.extend((first..axes).map(|axis| Term { parent, axis, power: degree - lower }));
                }
            }
        }
        basis
    }

    pub fn len(&self) -> usize {
        self.terms.len() + 1
    }

    /// The positions of the terms of this `degree`.
    pub fn of_degree(&self, degree: usize) -> Range<usize> {
        degree.checked_sub(1).map_or(0, |lower| terms(self.axes, lower))..terms(self.axes, degree)
    }

    /// The terms above the second degree, in families that should be alike in size: each degree's that change along
    /// the `swept` axis, and its others. Each comes with its degree.
    pub fn families(&self, swept: Option<usize>) -> impl Iterator<Item = (usize, Vec<usize>)> {
        // Standardising mixes an axis into all later ones.
        let is_swept = move |term: &usize| swept.is_some_and(|swept| self.terms[term - 1].axis >= swept);
        let halves = move |degree| {
            <[Vec<usize>; 2]>::from(self.of_degree(degree).partition(is_swept)).map(|half| (degree, half))
        };
        (3..=self.degree).flat_map(halves).filter(|(_, family)| !family.is_empty())
    }

    /// The radius within which the basis is a true polynomial.
    pub fn core(&self) -> f64 {
        (self.axes as f64).sqrt() + CORE
    }

    /// Writes the value of each term at `place`.
    pub fn fill(&self, place: &[f64], values: &mut [f64]) {
        let radius = place.iter().map(|x| x * x).sum::<f64>().sqrt();
        self.fill_scaled(place, (self.core() / radius).min(1.0), &mut values[..self.len()]);
        if radius > self.core() {
            self.fill_scaled(place, 1.0, &mut values[..terms(self.axes, 2)]);
        }
    }

    fn fill_scaled(&self, place: &[f64], factor: f64, values: &mut [f64]) {
        let mut hermite = [[1.0; MAX_DEGREE + 1]; MAX_FREE];
        for (powers, x) in hermite.iter_mut().zip(place) {
            powers[1] = factor * x;
            for k in 1..self.degree {
                powers[k + 1] = (powers[1] * powers[k] - ROOTS[k] * powers[k - 1]) / ROOTS[k + 1];
            }
        }
        values[0] = 1.0;
        for (index, term) in (1..values.len()).zip(&self.terms) {
            values[index] = values[term.parent] * hermite[term.axis][term.power];
        }
    }
}

/// The square roots of 0 to 6.
const ROOTS: [f64; MAX_DEGREE + 1] =
    [0.0, 1.0, std::f64::consts::SQRT_2, 1.732_050_807_568_877_2, 2.0, 2.236_067_977_499_79, 2.449_489_742_783_178];

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_abs_diff_eq;

    #[test]
    fn the_terms_are_the_hermite_products_in_order_of_degree() {
        let (basis, mut values) = (Basis::supported(2, 2, 14.0, 0), [0.0; 10]);
        assert_eq!((basis.degree, basis.len()), (3, 10));
        let [x, y] = [0.5, -1.5];
        basis.fill(&[x, y], &mut values);
        let [second, third] = [|x: f64| (x * x - 1.0) / ROOTS[2], |x: f64| (x.powi(3) - 3.0 * x) / ROOTS[6]];
        let expected = [1.0, x, y, second(x), second(y), x * y, third(x), third(y), x * second(y), second(x) * y];
        assert_abs_diff_eq!(values[..], expected[..], epsilon = 1e-14);
    }
}
