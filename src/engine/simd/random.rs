//! Random numbers as a hash of the episode and of what they are for.
//!
//! No lane keeps a generator, so an episode is the same in any lane, and the third sample of an item has
//! the same noise whichever policy asks for it, and whenever.

use super::math::normal_quantile;
use crate::item::MAX_SAMPLES;
use fearless_simd::{f32x16, prelude::*, u32x16};

const GOLDEN_RATIO: u32 = 0x9e37_79b9;

/// Each purpose has its own run of counters, one for each sample and one to spare.
const COUNTER_BITS: u32 = (MAX_SAMPLES + 1).ilog2() + 1;

/// The 64 bits that fix all the random numbers of each lane's episode.
#[derive(Clone, Copy)]
pub struct Key<S: Simd>(pub u32x16<S>, pub u32x16<S>);

impl<S: Simd> Key<S> {
    /// Two rounds of xorshift and multiplication, with the second half of the key mixed in between them. The
    /// usual last xorshift is left out, since it improves only the low bits.
    #[inline(always)]
    fn bits(self, purpose: u32x16<S>, counter: u32x16<S>) -> u32x16<S> {
        let x = self.0 + (purpose << COUNTER_BITS) + counter;
        let x = ((x ^ (x >> 16)) * 0x21f0_aaad) ^ self.1;
        (x ^ (x >> 15)) * 0x735a_2d97
    }

    /// Two uniform numbers between −1 and 1 for the decision after so many `samples`. The pairs lie on
    /// a lattice of 2³² evenly spread points.
    #[inline(always)]
    pub fn decision(self, samples: u32x16<S>) -> [f32x16<S>; 2] {
        let bits = self.bits(u32x16::splat(samples.simd, u32::MAX), samples);
        [uniform(bits), uniform(bits * GOLDEN_RATIO)]
    }

    /// The standard normal number that sets the true value of `item`.
    #[inline(always)]
    pub fn value(self, item: u32x16<S>) -> f32x16<S> {
        normal_quantile(uniform(self.bits(item, u32x16::splat(item.simd, 0))))
    }

    /// The uniform number behind the noise in a sample of `item` that follows `count` others of it.
    #[inline(always)]
    pub fn noise(self, item: u32x16<S>, count: u32x16<S>) -> f32x16<S> {
        uniform(self.bits(item, count + 1))
    }
}

/// One of the 2²⁴ odd multiples of 2⁻²⁴ between −1 and 1.
#[inline(always)]
fn uniform<S: Simd>(bits: u32x16<S>) -> f32x16<S> {
    ((bits.cast_signed() >> 7) | 1).to_float::<f32x16<S>>() * (0.5 * f32::EPSILON)
}
