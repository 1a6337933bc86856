//! Sums of many Gaussian bumps at many places: the arithmetic of reweighting a bank of episodes.

use super::{column::WIDTH, math::exp2};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use std::array;

/// The bumps that are added in `f32` before their sum is carried into `f64`.
const RUN: usize = 1024;

/// A run of squares of this power of two cannot overflow.
const HIGHEST_POWER: f32 = 55.0;

/// The function 2^(`log2_height` − Σ (slope·x + offset)²), with a slope and an offset for each axis.
#[derive(Clone, Copy)]
pub(crate) struct Bump<const AXES: usize> {
    pub axes: [[f32; 2]; AXES],
    pub log2_height: f32,
}

impl<const AXES: usize> Bump<AXES> {
    pub const FLAT: Self = Self { axes: [[0.0; 2]; AXES], log2_height: 0.0 };
}

/// At each of some places, the sum of the bumps so far, and that of their squares.
pub(crate) struct BumpSums<const AXES: usize> {
    /// Sixteen places at a time, axis by axis.
    places: Vec<[[f32; WIDTH]; AXES]>,
    sums: Vec<(f64, f64)>,
}

impl<const AXES: usize> BumpSums<AXES> {
    pub fn at(places: impl Iterator<Item = [f64; AXES]>) -> Self {
        let places: Vec<[f64; AXES]> = places.collect();
        let by_axis = |group: &[[f64; AXES]]| {
            array::from_fn(|axis| array::from_fn(|lane| group.get(lane).map_or(0.0, |place| place[axis] as f32)))
        };
        Self { places: places.chunks(WIDTH).map(by_axis).collect(), sums: vec![(0.0, 0.0); places.len()] }
    }

    pub fn add(&mut self, bumps: &[Bump<AXES>]) {
        dispatch!(Level::new(), simd => self.add_on(simd, bumps));
    }

    /// The sum and the sum of squares at the place with this index.
    pub fn get(&self, place: usize) -> (f64, f64) {
        self.sums[place]
    }

    #[inline(always)]
    fn add_on<S: Simd>(&mut self, simd: S, bumps: &[Bump<AXES>]) {
        for run in bumps.chunks(RUN) {
            for (places, totals) in self.places.iter().zip(self.sums.chunks_mut(WIDTH)) {
                let [mut sum, mut squares] = [f32x16::splat(simd, 0.0); 2];
                for bump in run {
                    let mut power = f32x16::splat(simd, bump.log2_height);
                    for (axis, &[slope, offset]) in bump.axes.iter().enumerate() {
                        let distance = f32x16::load_array(simd, places[axis]).mul_add(slope, offset);
                        power = distance.mul_add(-distance, power);
                    }
                    let height = exp2(power.min(HIGHEST_POWER));
                    (sum, squares) = (sum + height, height.mul_add(height, squares));
                }
                for (total, (&sum, &squares)) in totals.iter_mut().zip(sum.as_slice().iter().zip(squares.as_slice())) {
                    *total = (total.0 + f64::from(sum), total.1 + f64::from(squares));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::SimRng;
    use approx::assert_relative_eq;

    #[test]
    fn sums_equal_the_plain_ones() {
        let rng = &mut SimRng::new(1);
        let places: Vec<[f64; 3]> = (0..37).map(|_| array::from_fn(|_| rng.normal())).collect();
        let mut draw = || rng.normal() as f32;
        let bumps: Vec<Bump<3>> =
            (0..2500).map(|_| Bump { axes: array::from_fn(|_| [draw(), draw()]), log2_height: draw() }).collect();
        let mut sums = BumpSums::at(places.iter().copied());
        bumps.chunks(2000).for_each(|part| sums.add(part));
        for (index, place) in places.iter().enumerate() {
            let heights = bumps.iter().map(|bump| {
                let square =
                    |([slope, offset], x): (&[f32; 2], &f64)| (f64::from(*slope) * x + f64::from(*offset)).powi(2);
                (f64::from(bump.log2_height) - bump.axes.iter().zip(place).map(square).sum::<f64>()).exp2()
            });
            assert_relative_eq!(sums.get(index).0, heights.clone().sum(), max_relative = 2e-5);
            assert_relative_eq!(sums.get(index).1, heights.map(|height| height * height).sum(), max_relative = 2e-5);
        }
    }
}
