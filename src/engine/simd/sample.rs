//! The last passes of a step: stopping, or sampling an item and updating the belief about it.

use super::{
    column::{Column, Groups, LaneSet},
    decision::Decision,
    math::{depth, masked, quantile_at_depth},
    pool::{ItemLanes, NO_ITEM, Pool},
    problem::Problem,
};
use fearless_simd::{i32x16, prelude::*};

/// What each lane does in this step.
#[derive(Default)]
pub struct Actions {
    pub stopped: LaneSet,
    /// Of the item sampled: how often it was before, its next precision, and how far its mean is from its value.
    count: Column<f32>,
    precision: Column<f32>,
    error: Column<f32>,
    noise: Column<f32>,
    depth: Column<f32>,
}

impl Actions {
    /// Carries out each lane's `decision`, given its `full` VOI. A lane that stops has nothing in focus.
    #[inline(always)]
    pub fn take<S: Simd>(
        &mut self,
        groups: Groups<S>,
        problem: &Problem,
        pool: &mut Pool,
        decision: &Decision,
        full: &Column<f32>,
    ) {
        self.settle(groups, problem, pool, decision, full);
        self.sample(groups, pool);
    }

    #[inline(always)]
    fn settle<S: Simd>(
        &mut self,
        groups: Groups<S>,
        problem: &Problem,
        pool: &mut Pool,
        decision: &Decision,
        full: &Column<f32>,
    ) {
        for at in groups {
            let goes_on = (pool.weights.full.get(at) * full.get(at)).simd_gt(decision.hurdle.get(at));
            self.stopped.set(at, !goes_on);
            let item = goes_on.select(decision.softmax.item.get(at), at.splat(NO_ITEM));

            let (samples, fixations) = (pool.samples.get(at), pool.fixations.get(at));
            let switches = goes_on & item.simd_ne(pool.focus.get(at));
            pool.samples.set(at, goes_on.select(samples + 1, samples));
            pool.fixations.set(at, switches.select(fixations + 1, fixations));
            pool.focus.set(at, item);

            let ItemLanes { mean, count, value } = &pool.items[0];
            let (mut count, mut error) = (count.get(at), value.get(at) - mean.get(at));
            let mut precision = at.splat(problem.items[0].prior_precision);
            for index in 1..pool.items.len() {
                let (lanes, sampled) = (&pool.items[index], item.simd_eq(index as u32));
                count = sampled.select(lanes.count.get(at), count);
                error = sampled.select(lanes.value.get(at) - lanes.mean.get(at), error);
                precision = sampled.select(at.splat(problem.items[index].prior_precision), precision);
            }
            self.count.set(at, count);
            self.precision.set(at, precision + count + 1.0);
            self.error.set(at, error);
        }
    }

    #[inline(always)]
    fn sample<S: Simd>(&mut self, groups: Groups<S>, pool: &mut Pool) {
        for at in groups {
            let count = self.count.get(at).to_int::<i32x16<S>>().cast_unsigned();
            self.noise.set(at, pool.key(at).noise(pool.focus.get(at), count));
        }
        for at in groups {
            self.depth.set(at, depth(self.noise.get(at)));
        }
        for at in groups {
            let surprise = self.error.get(at) + quantile_at_depth(self.noise.get(at), self.depth.get(at));
            self.error.set(at, surprise / self.precision.get(at));
        }
        for (index, lanes) in pool.items.iter_mut().enumerate() {
            for at in groups {
                let sampled = pool.focus.get(at).simd_eq(index as u32);
                lanes.mean.set(at, lanes.mean.get(at) + masked(sampled, self.error.get(at)));
                lanes.count.set(at, lanes.count.get(at) + masked(sampled, at.splat(1.0_f32)));
            }
        }
    }
}
