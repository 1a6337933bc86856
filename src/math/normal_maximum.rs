//! The expected maximum of any number of independent Gaussians, some of which may be certain.

use super::{
    argmax::maximum,
    expected_maximum::excess_of_two,
    normal::{density, tail},
    quadrature::gauss_legendre,
};
use std::sync::LazyLock;

/// Standard deviations beyond which a Gaussian is taken never to fall.
const REACH: f64 = 6.25;
/// Pieces of the tabulated cdf in a standard deviation.
const PIECES: f64 = 64.0;
const NODES: usize = 14;

/// The cdf as cubic Hermite pieces, good to 1e-10 and several times as quick as `erfc`.
static CDF: LazyLock<Vec<[f64; 4]>> = LazyLock::new(|| {
    let piece = |index: usize| {
        let ends = [0.0, 1.0].map(|end| (index as f64 + end) / PIECES - REACH);
        let ([low, high], [from, to]) = (ends.map(|z| tail(-z)), ends.map(|z| density(z) / PIECES));
        [low, from, 3.0 * (high - low) - 2.0 * from - to, 2.0 * (low - high) + from + to]
    };
    (0..=(2.0 * REACH * PIECES) as usize).map(piece).collect()
});

/// How far the expected maximum of independent `(mean, sd)` values exceeds their highest mean, to about 1e-9 of
/// the widest sd.
pub(crate) fn expected_excess(values: impl Iterator<Item = (f64, f64)>) -> f64 {
    static RULE: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| gauss_legendre(NODES));
    let mut values = Vec::from_iter(values);
    if let [first, second] = values[..] {
        return excess_of_two([first.0, second.0], [first.1.powi(2), second.1.powi(2)]);
    }
    let best = maximum(values.iter().map(|value| value.0));
    values.iter_mut().for_each(|value| value.0 -= best);
    // The maximum of many is narrower than any one of them.
    let width = 5.0 / (values.len().max(3) as f64).ln().sqrt();
    let start = maximum(values.iter().map(|(mean, sd)| mean - REACH * sd));
    let (mut low, mut excess, cdf, rule) = (start, start, &CDF[..], &RULE[..]);
    loop {
        values.retain(|(mean, sd)| mean + REACH * sd > low);
        let Some(narrowest) = values.iter().map(|value| value.1).reduce(f64::min) else { return excess.max(0.0) };
        let (half, mut all_below) = (0.5 * width * narrowest, [1.0; NODES]);
        for &(mean, sd) in &values {
            let (centre, stride) = (((low + half - mean) / sd + REACH) * PIECES, half / sd * PIECES);
            for (below, (node, _)) in all_below.iter_mut().zip(rule) {
                let position = centre + stride * node;
                let (index, within) = (position as u32, position - f64::from(position as u32));
                *below *=
                    cdf.get(index as usize).map_or(1.0, |[a, b, c, d]| a + within * (b + within * (c + within * d)));
            }
        }
        excess += half * all_below.iter().zip(rule).map(|(below, (_, weight))| weight * (1.0 - below)).sum::<f64>();
        low = (low + 2.0 * half).max(low.next_up());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{math::quadrature::integrate, rng::SimRng};
    use approx::assert_abs_diff_eq;

    #[test]
    fn agrees_with_adaptive_quadrature() {
        let rng = &mut SimRng::new(1);
        for (count, is_even) in [3, 4, 6, 20, 100].into_iter().flat_map(|count| [(count, true), (count, false)]) {
            let draw = |_| if is_even { (0.0, 1.0) } else { (0.5 * rng.normal(), rng.uniform().powi(3)) };
            let values: Vec<(f64, f64)> = (0..count).map(draw).collect();
            let above = |x: f64| 1.0 - values.iter().map(|(mean, sd)| tail((mean - x) / sd)).product::<f64>();
            let area: f64 =
                (-80..80).map(|at| integrate(&above, f64::from(at) / 8.0, f64::from(at + 1) / 8.0, 1e-12)).sum();
            let expected = area - 10.0 - maximum(values.iter().map(|value| value.0));
            assert_abs_diff_eq!(expected_excess(values.iter().copied()), expected, epsilon = 1e-8);
        }
        assert_eq!(expected_excess([(1.0, 0.0), (2.0, 0.0), (0.0, 0.1)].into_iter()), 0.0);
    }
}
