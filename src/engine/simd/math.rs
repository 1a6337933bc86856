//! Special functions on sixteen lanes, by minimax polynomials.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};

/// Beyond this many standard deviations the tail and the loss, both below 2e-9, are held constant.
const FAR: f32 = 6.0;

/// `value` where `mask` is set, and elsewhere 0.
#[inline(always)]
pub fn masked<S: Simd>(mask: mask32x16<S>, value: f32x16<S>) -> f32x16<S> {
    mask.select(value, f32x16::splat(value.simd, 0.0))
}

/// Horner's rule, on coefficients in rising order.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    let mut sum = f32x16::splat(x.simd, coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}

/// The sixteenth root of a Gaussian tail is nearly straight, so four squarings replace an exponential.
#[inline(always)]
fn sixteenth_power<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let square = x * x;
    let fourth = square * square;
    let eighth = fourth * fourth;
    eighth * eighth
}

/// The loss function L(z) for z ≥ 0: to 6e-6, and to 0.1% as far as z = 4.
#[inline(always)]
pub fn loss<S: Simd>(z: f32x16<S>) -> f32x16<S> {
    const ROOT: [f32; 6] = [0.9441852, -0.073982045, -0.013836249, -0.0006916435, 0.00049751054, -3.2337084e-5];
    sixteenth_power(polynomial(z.min(FAR), ROOT))
}

/// The upper tail Q(z) for z ≥ 0, to 3e-6.
#[inline(always)]
pub fn tail<S: Simd>(z: f32x16<S>) -> f32x16<S> {
    const ROOT: [f32; 6] = [0.95760345, -0.047761515, -0.017810656, -0.0013553394, 0.00067611015, -4.3311815e-5];
    sixteenth_power(polynomial(z.min(FAR), ROOT))
}

/// 2ˣ for x up to 127, to 3e-6 of itself. It stops at 2⁻⁶⁰, well short of the slow subnormal numbers.
#[inline(always)]
pub fn exp2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    /// Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    const OF_FRACTION: [f32; 5] = [0.9999993, 0.6931218, 0.24024744, 0.05591797, 0.0095701385];
    let x = x.max(-60.0);
    let rounded = x + ROUNDER;
    let of_fraction = polynomial(x - (rounded - ROUNDER), OF_FRACTION);
    (of_fraction.bitcast::<i32x16<S>>() + (rounded.bitcast::<i32x16<S>>() << 23)).bitcast()
}

/// log₂ x for positive x, to 4e-6 beyond rounding. Its sign is always right.
#[inline(always)]
pub fn log2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    const SLOPE: [f32; 6] = [1.4427054, -0.72140425, 0.47925028, -0.35751078, 0.3267358, -0.28631955];
    // Split x into a power of two and a factor from 2/3 to 4/3.
    let bits: i32x16<S> = x.bitcast();
    let exponent = (bits - (2.0_f32 / 3.0).to_bits() as i32) >> 23;
    let excess = (bits - (exponent << 23)).bitcast::<f32x16<S>>() - 1.0;
    polynomial(excess, SLOPE).mul_add(excess, exponent.to_float::<f32x16<S>>())
}

/// The standard normal quantile of (1 + x)/2 for −1 < x < 1: to 5e-5 within two standard deviations,
/// and to 3e-4 within four.
#[inline(always)]
pub fn normal_quantile<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    quantile_at_depth(x, depth(x))
}

/// How far into the tail [`normal_quantile`] lies: the first half of its work.
#[inline(always)]
pub fn depth<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    log2(x.mul_add(-x, 1.0)).abs().sqrt()
}

/// The second half.
#[inline(always)]
pub fn quantile_at_depth<S: Simd>(x: f32x16<S>, depth: f32x16<S>) -> f32x16<S> {
    const RATIO: [f32; 10] = [
        1.2533349,
        0.0002454267,
        0.22199735,
        0.024031794,
        -0.03812025,
        0.045619052,
        -0.025776682,
        0.00698471,
        -0.00091605616,
        4.7129535e-5,
    ];
    x * polynomial(depth, RATIO)
}
