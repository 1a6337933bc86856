//! Full VOI on sixteen lanes: how far the expected maximum of independent Gaussians exceeds their highest mean.

use super::{
    math::{exp2, loss, powers_of_two, tail, tails},
    problem::MAX_PRECISION_RATIO,
};
use crate::math::{normal::PEAK, quadrature::gauss_legendre};
use fearless_simd::{f32x16, prelude::*};
use std::{
    f32::consts::{LOG2_E, TAU},
    sync::LazyLock,
};

/// One item's belief in each lane.
#[derive(Clone, Copy)]
pub struct Normal<S: Simd> {
    pub mean: f32x16<S>,
    pub sd: f32x16<S>,
    pub inverse_sd: f32x16<S>,
}

/// For two items that are `gap` apart, and whose variances sum to `variance`.
#[inline(always)]
pub fn excess_of_two<S: Simd>(gap: f32x16<S>, variance: f32x16<S>) -> f32x16<S> {
    let sd = variance.sqrt();
    sd * loss(gap / sd)
}

/// For three items, as in [`crate::math::expected_maximum::excess_of_three`].
#[inline(always)]
pub fn excess_of_three<S: Simd>(items: &[Normal<S>; 3]) -> f32x16<S> {
    let [a, b, c] = items;
    let (mean, variance) = ([a.mean, b.mean, c.mean], [a.sd * a.sd, b.sd * b.sd, c.sd * c.sd]);
    let inverse_root = variance[0].mul_add(variance[1] + variance[2], variance[1] * variance[2]).sqrt().recip();
    let mut excess = f32x16::splat(a.mean.simd, 0.0);
    for (i, j, k) in [(0, 1, 2), (0, 2, 1), (1, 2, 0)] {
        let sd = (variance[i] + variance[j]).sqrt();
        let inverse_sd = sd.recip();
        let lead = variance[j].mul_add(mean[i] - mean[k], variance[i] * (mean[j] - mean[k]));
        excess += sd * pair_term((mean[i] - mean[j]).abs() * inverse_sd, lead * inverse_sd * inverse_root);
    }
    excess
}

/// [`crate::math::expected_maximum::pair_term`], without its branches.
#[inline(always)]
fn pair_term<S: Simd>(gap: f32x16<S>, clearance: f32x16<S>) -> f32x16<S> {
    // Further out nothing is left of the term, and the tail's error would be multiplied.
    let (h, k) = (gap.min(6.0), clearance.abs());
    let larger = h.max(k).max(1e-10);
    let owens_t = owens_t(larger, h.min(k) / larger);
    let [tail_h, tail_k] = tails([h, k]);
    let wedge = k.simd_le(h).select(tail_h.mul_sub(0.5, owens_t), tail_k.mul_add(tail_h - 0.5, owens_t));
    let below = (bell(h * h) * PEAK as f32).mul_sub(tail_k, h * wedge);
    clearance.simd_gt(0.0).select(loss(h) - below, below)
}

/// Owen's T function for a `ratio` from 0 to 1, on the positive half of the 8-point Gauss-Legendre rule.
#[inline(always)]
fn owens_t<S: Simd>(h: f32x16<S>, ratio: f32x16<S>) -> f32x16<S> {
    const RULE: [(f32, f32); 4] =
        [(0.18343464, 0.36268377), (0.5255324, 0.31370664), (0.7966665, 0.22238104), (0.96028984, 0.101228535)];
    let (mut sum, mut exponents, mut weights) = (f32x16::splat(h.simd, 0.0), [h; 4], [h; 4]);
    for (at, (node, weight)) in RULE.into_iter().enumerate() {
        let stretch = (ratio * ratio).mul_add(node * node, 1.0);
        (exponents[at], weights[at]) = (h * h * stretch * (-0.5 * LOG2_E), weight / TAU / stretch);
    }
    let bells = powers_of_two(exponents);
    for at in 0..4 {
        sum += bells[at] * weights[at];
    }
    ratio * sum
}

/// exp(−z²/2), given z².
#[inline(always)]
fn bell<S: Simd>(square: f32x16<S>) -> f32x16<S> {
    exp2(square * (-0.5 * LOG2_E))
}

/// Nodes and weights on [0, 1] for [`excess_of_many`].
pub type Rule = &'static [(f32, f32)];

/// The shortest rule that serves items whose precisions differ by up to `precision_ratio`. Its nodes crowd
/// towards 0, which is where a narrow belief can make the integrand steep.
pub fn rule(precision_ratio: f64) -> Rule {
    const POINTS: [(f64, usize); 3] = [(250.0, 40), (1e4, 56), (MAX_PRECISION_RATIO, 96)];
    static RULES: LazyLock<[Vec<(f32, f32)>; 3]> = LazyLock::new(|| {
        let squared = |(node, weight): (f64, f64)| {
            let root = 0.5 * (node + 1.0);
            ((root * root) as f32, (weight * root) as f32)
        };
        POINTS.map(|(_, points)| gauss_legendre(points).into_iter().map(squared).collect())
    });
    &RULES[POINTS.iter().position(|&(ratio, _)| precision_ratio <= ratio).unwrap_or(POINTS.len() - 1)]
}

/// For any number of items: the integral of the chance that the maximum lies above each level.
#[inline(always)]
pub fn excess_of_many<S: Simd>(items: &[Normal<S>], rule: Rule) -> f32x16<S> {
    const REACH: f32 = 5.0;
    let zero = f32x16::splat(items[0].mean.simd, 0.0);
    let [mut low, mut best, mut high] = [zero + f32::NEG_INFINITY; 3];
    for item in items {
        low = low.max(item.sd.mul_add(-REACH, item.mean));
        best = best.max(item.mean);
        high = high.max(item.sd.mul_add(REACH, item.mean));
    }
    let mut integral = zero;
    for &(node, weight) in rule {
        let (level, mut any_above) = ((high - low).mul_add(node, low), zero);
        for item in items {
            let z = (level - item.mean) * item.inverse_sd;
            let beyond = tail(z.abs());
            let above = z.simd_gt(0.0).select(beyond, 1.0 - beyond);
            any_above = any_above.mul_add(1.0 - above, above);
        }
        integral = any_above.mul_add(weight, integral);
    }
    integral.mul_add(high - low, low - best)
}
