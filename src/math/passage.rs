//! First passage of Brownian motion of unit variance between bounds at 0 and 2.
//!
//! A short time takes the series of mirror images, and a long one the series of sines (Navarro & Fuss, 2009).
//! The leading term is factored out and results are logarithms, so nothing underflows.

use super::{argmax::maximum, normal::ln_between};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

/// The time at which the sines take over from the images, whose terms start to cancel.
pub(crate) const LONG_TIME: f64 = 0.5;
/// The rate at which the slowest sine dies away.
const DECAY: f64 = PI * PI / 8.0;
/// Terms that are smaller than the first by this many powers of e are left out.
const NEGLIGIBLE: f64 = 30.0;

/// Each wave number that matters after a long `time`, with its weight relative to the first.
fn sines(time: f64) -> impl Iterator<Item = (f64, f64)> {
    let exponents = (1..).map(f64::from).map(move |k| (k, DECAY * time * (k * k - 1.0)));
    exponents.take_while(|term| term.1 < NEGLIGIBLE).map(|(k, exponent)| (k, (-exponent).exp()))
}

/// Each image of `distance` that matters after a short `time`, with its Gaussian weight relative to the nearest.
fn images(distance: f64, time: f64) -> impl Iterator<Item = (f64, f64)> {
    let exponent = move |image: f64| (image, 0.5 * (image * image - distance * distance) / time);
    let others = [distance - 4.0, distance + 4.0].into_iter().map(exponent).filter(|term| term.1 < NEGLIGIBLE);
    std::iter::once((distance, 1.0)).chain(others.map(|(image, exponent)| (image, (-exponent).exp())))
}

/// The log density of a driftless path first touching a bound at `time`, and that bound being `distance` away.
pub(crate) fn ln_density(distance: f64, time: f64) -> f64 {
    ln_density_and_slopes(distance, time)[0]
}

/// [`ln_density`], and its derivatives by the log of the time and by the distance.
#[inline(always)]
pub(crate) fn ln_density_and_slopes(distance: f64, time: f64) -> [f64; 3] {
    let add = |sum: [f64; 3], term: [f64; 3]| [sum[0] + term[0], sum[1] + term[1], sum[2] + term[2]];
    let (scale, exponent, [sum, by_ln_time, by_distance]) = if time > LONG_TIME {
        let term = |(k, weight): (f64, f64)| {
            let (sin, cos) = (k * FRAC_PI_2 * distance).sin_cos();
            [k * weight * sin, -k * weight * sin * k * k * DECAY * time, k * weight * cos * k * FRAC_PI_2]
        };
        (FRAC_PI_4, DECAY * time, sines(time).map(term).fold([0.0; 3], add))
    } else {
        let term = |(image, weight): (f64, f64)| {
            let ratio = image * image / time;
            [image * weight, image * weight * (0.5 * ratio - 1.5), weight * (1.0 - ratio)]
        };
        let scale = (time * (TAU * time).sqrt()).recip();
        (scale, 0.5 * distance * distance / time, images(distance, time).map(term).fold([0.0; 3], add))
    };
    // A start within rounding of the other bound cancels the sum.
    let sum = sum.max(f64::MIN_POSITIVE);
    [(scale * sum).ln() - exponent, by_ln_time / sum, by_distance / sum]
}

/// The log probability of touching neither bound within `time`, from `distance` above 0 and with a `drift`
/// towards 0.
pub(crate) fn ln_survival(distance: f64, drift: f64, time: f64) -> f64 {
    if drift < 0.0 {
        return ln_survival(2.0 - distance, -drift, time);
    }
    let (ln_scale, sum) = if time > LONG_TIME {
        let term = |(k, weight): (f64, f64)| {
            let (wave, far_end) = (k * FRAC_PI_2, (-2.0 * drift).exp() * if k % 2.0 == 0.0 { -1.0 } else { 1.0 });
            weight * (wave * distance).sin() * wave * (1.0 + far_end) / (wave * wave + drift * drift)
        };
        (drift * distance - (0.5 * drift * drift + DECAY) * time, sines(time).map(term).sum::<f64>())
    } else {
        // Each image's share between the bounds, less that of its reflection.
        let ln_share = |image: f64| {
            let [low, high] = [0.0, 2.0].map(|bound| (bound - image + drift * time) / time.sqrt());
            drift * (distance - image) + ln_between(low, high)
        };
        let shares = [-4.0, 0.0, 4.0, 8.0].map(|shift| [ln_share(shift + distance), ln_share(shift - distance)]);
        let top = maximum(shares.as_flattened().iter().copied());
        (top, shares.iter().map(|[image, reflection]| (image - top).exp() - (reflection - top).exp()).sum())
    };
    (ln_scale + sum.max(f64::MIN_POSITIVE).ln()).min(0.0)
}

/// The driftless density of moving between two points in `time` without touching a bound is a function of
/// their distance, less the same function of the distance to the nearer mirror image. This gives a log scale,
/// and the log of that function over it at each of `distances`.
pub(crate) fn ln_kernel_profile(time: f64, distances: impl Iterator<Item = f64>) -> (f64, Vec<f64>) {
    if time > LONG_TIME {
        // The constant cancels in the difference, and keeps the function positive.
        let cosines = |u: f64| sines(time).map(|(k, weight)| weight * (k * FRAC_PI_2 * u).cos()).sum::<f64>();
        return (-DECAY * time, distances.map(|u| (1.0 + 0.5 * cosines(u)).ln()).collect());
    }
    let profile = |u: f64| images(u, time).map(|image| image.1).sum::<f64>().ln() - 0.5 * u * u / time;
    (-0.5 * (TAU * time).ln(), distances.map(profile).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::quadrature::integrate_tail;
    use approx::assert_abs_diff_eq;

    #[test]
    fn the_images_and_the_sines_meet() {
        for distance in (1..20).map(|tenths| 0.1 * f64::from(tenths)) {
            let [short, long] = [LONG_TIME, LONG_TIME.next_up()].map(|time| ln_density_and_slopes(distance, time));
            assert_abs_diff_eq!(short[..], long[..], epsilon = 1e-9);
        }
    }

    #[test]
    fn what_survives_passes_later() {
        for (distance, drift) in [(1.0, 0.0), (0.02, 0.7), (1.9, 3.0), (0.6, -9.0), (1.3, 200.0)] {
            for time in [0.004, 0.1, 0.5, 0.51, 7.0] {
                let survival = ln_survival(distance, drift, time);
                let through = |distance, drift: f64, later| {
                    (ln_density(distance, later) + drift * distance - 0.5 * drift * drift * later - survival).exp()
                };
                let passing = |later| through(distance, drift, later) + through(2.0 - distance, -drift, later);
                assert_abs_diff_eq!(
                    integrate_tail(&passing, time, 1.0 / (1.0 + drift.abs()), 1e-11),
                    1.0,
                    epsilon = 1e-8
                );
            }
        }
    }
}
