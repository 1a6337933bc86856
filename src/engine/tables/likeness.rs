//! The skewed Gaussian that a belief is most like. Two of them have full VOI in closed form, which settles most
//! decisions between two items.

use super::{curve::Curve, fit, probe::Place};
use crate::math::normal::{density, tail};
use std::sync::LazyLock;

/// The curve of item VOI for a standard Gaussian.
pub static GAUSSIAN: LazyLock<Curve> = LazyLock::new(|| {
    let side = || fit::integrated(&tail, f64::INFINITY).map(|area| area.pieces);
    side().zip(side()).and_then(|sides| Curve::new(sides.into(), 1.0)).expect("a Gaussian is smooth")
});

/// The density φ(u)·(1 + `skew`·(u³ − 3u)) of u = z/`sd`, in spreads: the first terms of a Gram-Charlier series.
#[derive(Clone, Copy)]
pub struct Likeness {
    sd: f32,
    skew: f32,
    /// The most that its item VOI differs from the belief's.
    error: f32,
}

impl Likeness {
    /// For the belief with this curve of `item` VOI.
    pub fn of(item: &Curve) -> Self {
        let (gaussian, sd) = (&*GAUSSIAN, item.gaussian_sd().max(1e-10));
        let skew = (item.at(sd).gain - item.at(-sd).gain) / (2.0 * sd * density(1.0_f32));
        let seen = item.distance_from(|z| sd * skewed_gain(gaussian, z / sd, skew, 0.0));
        // The margins are for the places between those that were seen, and for the curve's rough density.
        Self { sd, skew, error: 1.1 * seen + 0.01 * sd * skew.abs() }
    }

    /// The full VOI of two items like these, and the most that the true one differs by. Replacing an item moves the
    /// expected maximum by no more than it moves that item's VOI, times the other's total variation.
    #[inline(always)]
    pub fn full_voi(gaussian: &Curve, (first, here): (Self, Place), (second, there): (Self, Place)) -> (f64, f64) {
        // Ratios alone are taken to `f32`, so that no scale is out of its range.
        let (a, b) = (f64::from(first.sd) * here.spread, f64::from(second.sd) * there.spread);
        let sd = (a * a + b * b).sqrt();
        let inverse_sd = sd.recip();
        let [a, b, u] = [a, b, there.mean - here.mean].map(|length| (length * inverse_sd) as f32);
        let (of_first, of_second) = (first.skew * a * a * a, second.skew * b * b * b);
        let gain = skewed_gain(gaussian, u, of_first - of_second, -of_first * of_second);
        let variation = 1.0 + 1.6 * first.skew.abs();
        (
            sd * f64::from(gain),
            f64::from(first.error) * here.spread + f64::from(second.error * variation) * there.spread,
        )
    }
}

/// Item VOI against `u` for a standard Gaussian with these weights on its `third` and `sixth` Hermite polynomials.
#[inline(always)]
fn skewed_gain(gaussian: &Curve, u: f32, third: f32, sixth: f32) -> f32 {
    let u = u.clamp(-100.0, 100.0);
    let (gain, density) = gaussian.gain_and_density(u);
    gain + density * (third * u + sixth * ((u * u - 6.0) * u * u + 3.0))
}
