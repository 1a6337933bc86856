//! The vector forms of two functions, for callers that have plain slices.

use super::{column::WIDTH, math};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// Replaces each of `values` with 2 to its power, which is at least 2⁻⁶⁰.
pub(in crate::engine) fn exp2_each(values: &mut Vec<f32>) {
    in_vectors(values, |vectors| dispatch!(Level::new(), simd => apply::<_, true>(simd, vectors)));
}

/// Replaces each of the positive `values` with its logarithm to base 2.
pub(in crate::engine) fn log2_each(values: &mut Vec<f32>) {
    in_vectors(values, |vectors| dispatch!(Level::new(), simd => apply::<_, false>(simd, vectors)));
}

fn in_vectors(values: &mut Vec<f32>, change: impl FnOnce(&mut [f32])) {
    let count = values.len();
    values.resize(count.next_multiple_of(WIDTH), 1.0);
    change(values);
    values.truncate(count);
}

#[inline(always)]
fn apply<S: Simd, const IS_EXP: bool>(simd: S, values: &mut [f32]) {
    for lanes in values.chunks_exact_mut(WIDTH) {
        let x = f32x16::from_slice(simd, lanes);
        let y = if IS_EXP { math::exp2(x) } else { math::log2(x) };
        y.store_slice(lanes);
    }
}
