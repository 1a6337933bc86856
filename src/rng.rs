//! Reproducible random numbers.

use rand::{RngExt, TryRng};
use std::convert::Infallible;

/// The random number generator of every simulation: xoshiro256++.
///
/// It implements the traits of rand 0.10, so any `rand_distr` distribution can draw from it.
///
/// ```
/// use metamdp::SimRng;
/// assert_eq!(SimRng::stream(7, 3).normal(), SimRng::stream(7, 3).normal());
/// assert_ne!(SimRng::stream(7, 3).normal(), SimRng::stream(7, 4).normal());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SimRng {
    state: [u64; 4],
}

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// The output function of SplitMix64, a bijection.
#[inline]
fn scramble(x: u64) -> u64 {
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

impl SimRng {
    /// The generator for `seed`.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self { state: [1, 2, 3, 4].map(|step| scramble(seed.wrapping_add(GOLDEN_RATIO.wrapping_mul(step)))) }
    }

    /// The generator of episode, run or trial number `index` under `seed`, independent of the others.
    #[inline]
    pub fn stream(seed: u64, index: u64) -> Self {
        Self::new(Self::subseed(seed, index))
    }

    /// The seed of part `index` of a job, unrelated to `seed` and to the seeds of the other parts.
    #[inline]
    pub fn subseed(seed: u64, index: u64) -> u64 {
        scramble(scramble(seed ^ GOLDEN_RATIO).wrapping_add(index.wrapping_mul(GOLDEN_RATIO)))
    }

    /// A uniform number strictly between 0 and 1.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        ((self.bits() >> 12) as f64 + 0.5) * f64::EPSILON
    }

    /// A standard normal number.
    #[inline]
    pub fn normal(&mut self) -> f64 {
        self.sample(rand_distr::StandardNormal)
    }

    /// A Gamma number of this `shape` and **rate** (its mean is `shape / rate`); NaN unless both are positive.
    pub fn gamma(&mut self, shape: f64, rate: f64) -> f64 {
        rand_distr::Gamma::new(shape, 1.0 / rate).map_or(f64::NAN, |gamma| self.sample(gamma))
    }

    /// A uniform index below `count`; 0 if `count` is 0.
    #[inline]
    pub fn index(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// Puts `items` in a random order.
    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.index(last + 1)));
    }

    pub(crate) fn gumbel(&mut self) -> f64 {
        -(-self.uniform().ln()).ln()
    }

    #[inline]
    fn bits(&mut self) -> u64 {
        let [a, b, c, d] = self.state;
        self.state = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 17), (d ^ b).rotate_left(45)];
        a.wrapping_add(d).rotate_left(23).wrapping_add(a)
    }
}

impl TryRng for SimRng {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.bits() >> 32) as u32)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.bits())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        for chunk in bytes.chunks_mut(8) {
            chunk.copy_from_slice(&self.bits().to_le_bytes()[..chunk.len()]);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_published_xoshiro_sequence() {
        let mut rng = SimRng { state: [1, 2, 3, 4] };
        let drawn = [(); 4].map(|()| rng.bits());
        assert_eq!(drawn, [41943041, 58720359, 3588806011781223, 3591011842654386]);
    }
}
