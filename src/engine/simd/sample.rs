//! The last passes of a step: stopping, or sampling an item and updating the belief about it.

use super::{
    column::{Column, Groups, LaneSet},
    decision::Decision,
    features::Features,
    math::{depth, masked, quantile_at_depth},
    pool::{NO_ITEM, Pool},
};
use fearless_simd::{i32x16, prelude::*};

/// What each lane does in this step.
#[derive(Default)]
pub struct Actions {
    pub stopped: LaneSet,
    /// The item sampled, or [`NO_ITEM`].
    item: Column<u32>,
    /// How often it was sampled before.
    count: Column<f32>,
    noise: Column<f32>,
    depth: Column<f32>,
}

impl Actions {
    /// Settles each lane's `decision`, given its `full` VOI, and books the sample if it takes one.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, groups: Groups<S>, pool: &mut Pool, decision: &Decision, full: &Column<f32>) {
        for at in groups {
            let goes_on = (pool.weights.full.get(at) * full.get(at)).simd_gt(decision.hurdle.get(at));
            self.stopped.set(at, !goes_on);
            let item = goes_on.select(decision.softmax.item.get(at), at.splat(NO_ITEM));
            self.item.set(at, item);

            let (samples, fixations) = (pool.samples.get(at), pool.fixations.get(at));
            let switches = goes_on & item.simd_ne(pool.focus.get(at));
            pool.samples.set(at, goes_on.select(samples + 1, samples));
            pool.fixations.set(at, switches.select(fixations + 1, fixations));
            pool.focus.set(at, item);

            let mut count = pool.items[0].count.get(at);
            for (index, lanes) in pool.items.iter().enumerate().skip(1) {
                count = item.simd_eq(index as u32).select(lanes.count.get(at), count);
            }
            self.count.set(at, count);
        }
    }

    /// Takes the samples that were booked.
    #[inline(always)]
    pub fn sample<S: Simd>(&mut self, groups: Groups<S>, pool: &mut Pool, features: &Features) {
        for at in groups {
            let count = self.count.get(at).to_int::<i32x16<S>>().cast_unsigned();
            self.noise.set(at, pool.key(at).noise(self.item.get(at), count));
        }
        for at in groups {
            self.depth.set(at, depth(self.noise.get(at)));
        }
        for at in groups {
            self.noise.set(at, quantile_at_depth(self.noise.get(at), self.depth.get(at)));
        }
        for (index, (lanes, features)) in pool.items.iter_mut().zip(&features.items).enumerate() {
            for at in groups {
                let (sampled, mean) = (self.item.get(at).simd_eq(index as u32), lanes.mean.get(at));
                let surprise = (lanes.value.get(at) - mean) + self.noise.get(at);
                // The sample's weight is the next variance, which this gets without a division.
                let next_sd = features.move_sd.get(at) * features.inverse_sd.get(at);
                lanes.mean.set(at, masked(sampled, next_sd * next_sd).mul_add(surprise, mean));
                lanes.count.set(at, lanes.count.get(at) + masked(sampled, at.splat(1.0_f32)));
                pool.expected_gain.set(at, pool.expected_gain.get(at) + masked(sampled, features.myopic.get(at)));
            }
        }
    }
}
