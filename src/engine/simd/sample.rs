//! The last passes of a step: stopping, or sampling an item and updating the belief about it.

use super::{
    column::{Column, Group, Groups, LaneSet},
    decision::Decision,
    math::{depth, masked, quantile_at_depth},
    pool::{ItemLanes, NO_ITEM, Pool},
    problem::{Item, Problem},
};
use fearless_simd::{i32x16, mask32x16, prelude::*, u32x16};

/// What each lane does in this step.
#[derive(Default)]
pub struct Actions {
    pub stopped: LaneSet,
    /// Of the item sampled: its next precision, and how far its mean is from its value.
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
        for at in groups {
            let goes_on = (pool.weights.full.get(at) * full.get(at)).simd_gt(decision.hurdle.get(at));
            self.settle(at, &problem.items, pool, goes_on, decision.softmax.item.get(at));
        }
        self.sample(groups, pool);
    }

    /// Turns the lanes that go on to their `item`, which is one of `items`, and stops the rest.
    #[inline(always)]
    pub fn settle<S: Simd>(
        &mut self,
        at: Group<S>,
        items: &[Item],
        pool: &mut Pool,
        goes_on: mask32x16<S>,
        item: u32x16<S>,
    ) {
        self.stopped.set(at, !goes_on);
        let (samples, fixations) = (pool.samples.get(at), pool.fixations.get(at));
        let switches = goes_on & item.simd_ne(pool.focus.get(at));
        pool.samples.set(at, goes_on.select(samples + 1, samples));
        pool.fixations.set(at, switches.select(fixations + 1, fixations));
        pool.focus.set(at, goes_on.select(item, at.splat(NO_ITEM)));

        let ItemLanes { mean, count, value } = &pool.items[0];
        let (mut count, mut error) = (count.get(at), value.get(at) - mean.get(at));
        let mut precision = at.splat(items[0].prior_precision);
        for (index, Item { prior_precision, .. }) in (1..).zip(&items[1..]) {
            let (lanes, sampled) = (&pool.items[index], item.simd_eq(index as u32));
            count = sampled.select(lanes.count.get(at), count);
            error = sampled.select(lanes.value.get(at) - lanes.mean.get(at), error);
            precision = sampled.select(at.splat(*prior_precision), precision);
        }
        self.precision.set(at, precision + count + 1.0);
        self.error.set(at, error);
        self.noise.set(at, pool.key(at).noise(item, count.to_int::<i32x16<S>>().cast_unsigned()));
    }

    /// Samples the items that were [settled](Self::settle) on, and updates the beliefs about them.
    #[inline(always)]
    pub fn sample<S: Simd>(&mut self, groups: Groups<S>, pool: &mut Pool) {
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
