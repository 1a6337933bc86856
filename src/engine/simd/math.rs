//! Special functions on sixteen lanes, by minimax polynomials.
//!
//! Each step of one waits for the last, so the forms that take several vectors at once give them turns at every step.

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
fn polynomials<S: Simd, const M: usize, const N: usize>(x: [f32x16<S>; M], coefficients: [f32; N]) -> [f32x16<S>; M] {
    let mut sums = [f32x16::splat(x[0].simd, coefficients[N - 1]); M];
    for power in (0..N - 1).rev() {
        for turn in 0..M {
            sums[turn] = sums[turn].mul_add(x[turn], coefficients[power]);
        }
    }
    sums
}

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    polynomials([x], coefficients)[0]
}

/// The sixteenth root of a Gaussian tail is nearly straight, so four squarings replace an exponential.
#[inline(always)]
fn from_root<S: Simd, const M: usize>(mut z: [f32x16<S>; M], root: [f32; 6]) -> [f32x16<S>; M] {
    for z in &mut z {
        *z = z.min(FAR);
    }
    let mut powers = polynomials(z, root);
    for _ in 0..4 {
        for power in &mut powers {
            *power *= *power;
        }
    }
    powers
}

/// The loss function L(z) for z ≥ 0: to 6e-6, and to 0.1% as far as z = 4.
#[inline(always)]
pub fn loss<S: Simd>(z: f32x16<S>) -> f32x16<S> {
    losses([z])[0]
}

/// The same of several vectors.
#[inline(always)]
pub fn losses<S: Simd, const M: usize>(z: [f32x16<S>; M]) -> [f32x16<S>; M] {
    from_root(z, [0.9441852, -0.073982045, -0.013836249, -0.0006916435, 0.00049751054, -3.2337084e-5])
}

/// The upper tail Q(z) for z ≥ 0, to 3e-6.
#[inline(always)]
pub fn tail<S: Simd>(z: f32x16<S>) -> f32x16<S> {
    tails([z])[0]
}

/// The same of several vectors.
#[inline(always)]
pub fn tails<S: Simd, const M: usize>(z: [f32x16<S>; M]) -> [f32x16<S>; M] {
    from_root(z, [0.95760345, -0.047761515, -0.017810656, -0.0013553394, 0.00067611015, -4.3311815e-5])
}

/// 2ˣ for x up to 127, to 3e-6 of itself. It stops at 2⁻⁶⁰, well short of the slow subnormal numbers.
#[inline(always)]
pub fn exp2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    powers_of_two([x])[0]
}

/// The same of several vectors.
#[inline(always)]
pub fn powers_of_two<S: Simd, const M: usize>(mut x: [f32x16<S>; M]) -> [f32x16<S>; M] {
    /// Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    const OF_FRACTION: [f32; 5] = [0.9999993, 0.6931218, 0.24024744, 0.05591797, 0.0095701385];
    let mut rounded = x;
    for turn in 0..M {
        x[turn] = x[turn].max(-60.0);
        rounded[turn] = x[turn] + ROUNDER;
        x[turn] -= rounded[turn] - ROUNDER;
    }
    let mut powers = polynomials(x, OF_FRACTION);
    for turn in 0..M {
        powers[turn] = (powers[turn].bitcast::<i32x16<S>>() + (rounded[turn].bitcast::<i32x16<S>>() << 23)).bitcast();
    }
    powers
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
