//! The last passes of a step: stopping, or sampling an item and updating the belief about it.

use super::{
    column::{Column, Groups, LaneList},
    decision::Decision,
    features::Features,
    pool::{NO_ITEM, Pool},
    problem::Problem,
};
use fearless_simd::{i32x16, prelude::*};

/// What each lane does in this step.
#[derive(Default)]
pub struct Actions {
    pub stopped: LaneList,
    /// The item sampled, or [`NO_ITEM`].
    item: Column<u32>,
    /// How often it was sampled before.
    count: Column<f32>,
    noise: Column<f32>,
}

impl Actions {
    /// Settles each lane's `decision`, given its `full` VOI, and books the sample if it takes one.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, groups: Groups<S>, pool: &mut Pool, decision: &Decision, full: &Column<f32>) {
        self.stopped.clear();
        for at in groups {
            let goes_on = (pool.weights.full.get(at) * full.get(at)).simd_gt(decision.hurdle.get(at));
            self.stopped.push(groups, at, !goes_on);
            let item = goes_on.select(decision.item.get(at), at.splat(NO_ITEM));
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
    pub fn sample<S: Simd>(&mut self, groups: Groups<S>, problem: &Problem, pool: &mut Pool, features: &Features) {
        for at in groups {
            let count = self.count.get(at).to_int::<i32x16<S>>().cast_unsigned();
            self.noise.set(at, pool.key(at).noise(self.item.get(at), count));
        }
        for (index, (lanes, features)) in pool.items.iter_mut().zip(&features.items).enumerate() {
            let prior_precision = problem.items[index].prior_precision;
            for at in groups {
                let sampled = self.item.get(at).simd_eq(index as u32);
                let (mean, count, gain) = (lanes.mean.get(at), lanes.count.get(at), pool.expected_gain.get(at));
                let surprise = (lanes.value.get(at) - mean) + self.noise.get(at);
                lanes.mean.set(at, sampled.select(mean + surprise / (count + 1.0 + prior_precision), mean));
                lanes.count.set(at, sampled.select(count + 1.0, count));
                pool.expected_gain.set(at, sampled.select(gain + features.myopic.get(at), gain));
            }
        }
    }
}
