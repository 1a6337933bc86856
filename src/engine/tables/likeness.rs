//! The skewed Gaussian that a belief is most like. Two of them have full VOI in closed form, which settles most
//! decisions between two items.

use super::{curve::Curve, fit};
use crate::{
    engine::simd::math::{exp2, loss},
    math::normal::{PEAK, density, tail},
};
use fearless_simd::{f32x16, prelude::*};
use std::{f32::consts::LOG2_E, sync::LazyLock};

/// The curve of item VOI for a standard Gaussian.
static GAUSSIAN: LazyLock<Curve> = LazyLock::new(|| {
    let side = || fit::integrated(&tail, f64::INFINITY).map(|area| area.pieces);
    side().zip(side()).map(|sides| Curve::new(sides.into(), 1.0)).expect("a Gaussian is smooth")
});

/// The density φ(u)·(1 + `skew`·(u³ − 3u)) of u = z/`sd`: the first terms of a Gram-Charlier series.
#[derive(Clone, Copy)]
pub struct Likeness<T = f32> {
    pub sd: T,
    pub skew: T,
    /// The most that its item VOI differs from the belief's.
    pub error: T,
}

impl Likeness {
    /// One that says nothing.
    pub const NONE: Self = Self { sd: 1.0, skew: 0.0, error: 1e30 };

    /// For the belief with this curve of `item` VOI, in its spreads.
    pub fn of(item: &Curve) -> Self {
        let (gaussian, sd) = (&*GAUSSIAN, item.gaussian_sd().max(1e-10));
        let skew = (item.at(sd).gain - item.at(-sd).gain) / (2.0 * sd * density(1.0_f32));
        let gain = |u: f32| gaussian.at(u).gain + skew * u * density(u);
        // The margins are for the places between those that are seen, and for the vector functions.
        Self { sd, skew, error: 1.1 * item.distance_from(|z| sd * gain((z / sd).clamp(-9.0, 9.0))) + 2e-5 * sd }
    }
}

/// The full VOI of two items like these, of which the second is `ahead`, and the most that the true one differs by.
/// Replacing an item moves the expected maximum by no more than it moves that item's VOI, times the total variation
/// of the other.
#[inline(always)]
pub fn full_voi<S: Simd>([first, second]: [Likeness<f32x16<S>>; 2], ahead: f32x16<S>) -> [f32x16<S>; 2] {
    let sd = first.sd.mul_add(first.sd, second.sd * second.sd).sqrt();
    let inverse_sd = sd.recip();
    let (a, b, u) = (first.sd * inverse_sd, second.sd * inverse_sd, (ahead * inverse_sd).max(-8.0).min(8.0));
    let (of_first, of_second, square) = (first.skew * a * a * a, second.skew * b * b * b, u * u);
    let hermite = (of_first - of_second) * u - of_first * of_second * (square - 6.0).mul_add(square, 3.0);
    let gain = (exp2(square * (-0.5 * LOG2_E)) * PEAK as f32).mul_add(hermite, loss(u.abs()));
    [sd * gain, first.skew.abs().mul_add(1.6, 1.0).mul_add(second.error, first.error)]
}
