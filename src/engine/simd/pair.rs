//! The step of BMPS on two items.
//!
//! Their full VOI is cheap, so no lane needs the hurdle that it must clear. Two exponentials give all three odds.

use super::{
    Step,
    column::{Column, Groups},
    features::Features,
    math::{loss, powers_of_two},
    pool::Pool,
    problem::Problem,
    sample::Actions,
};
use fearless_simd::prelude::*;

/// Odds of more than 2 to this power are certainty, and the product of two such is still finite.
const CERTAIN: f32 = 60.0;

#[derive(Default)]
pub struct Pair {
    features: Features,
    /// The standard deviation of the difference of the two values, and the gap between the means in that unit.
    sd: Column<f32>,
    gap: Column<f32>,
    /// The odds, or at first their logarithms, of the second item against the first, and of the better against stopping.
    of_second: Column<f32>,
    of_better: Column<f32>,
    for_stopping: Column<f32>,
    for_item: Column<f32>,
}

impl<S: Simd> Step<S> for Pair {
    #[inline(always)]
    fn take(&mut self, groups: Groups<S>, problem: &Problem, pool: &mut Pool, actions: &mut Actions) {
        self.features.update(groups, problem, pool);
        self.measure_and_draw(groups, pool);
        self.weigh(groups, problem, pool);
        self.decide(groups, problem, pool, actions);
        actions.sample(groups, pool);
        self.features.credit(groups, problem, pool);
    }
}

impl Pair {
    pub fn new() -> Self {
        Self { features: Features::new(2), ..Self::default() }
    }

    /// The draws are made while the divider is busy.
    #[inline(always)]
    fn measure_and_draw<S: Simd>(&mut self, groups: Groups<S>, pool: &Pool) {
        let Features { best, second, items, .. } = &self.features;
        let sds = [&items[0].sd, &items[1].sd];
        for at in groups {
            let sd = sds[0].get(at).mul_add(sds[0].get(at), sds[1].get(at) * sds[1].get(at)).sqrt();
            let [for_stopping, for_item] = pool.key(at).decision(pool.samples.get(at));
            self.for_stopping.set(at, for_stopping);
            self.for_item.set(at, for_item.abs());
            self.sd.set(at, sd);
            self.gap.set(at, (best.get(at) - second.get(at)) / sd);
        }
    }

    #[inline(always)]
    fn weigh<S: Simd>(&mut self, groups: Groups<S>, problem: &Problem, pool: &Pool) {
        let (weights, advantages) = (&pool.weights, &self.features.advantages[..2]);
        for at in groups {
            let (first, second) = (advantages[0].get(at), advantages[1].get(at));
            let without_full = first.max(second) - (weights.cost.get(at) + pool.switch_cost(at, problem));
            let voc = loss(self.gap.get(at)).mul_add(self.sd.get(at) * weights.full.get(at), without_full);
            self.of_second.set(at, ((second - first) * weights.beta.get(at)).min(CERTAIN));
            self.of_better.set(at, (voc * weights.beta.get(at)).min(CERTAIN));
        }
        for at in groups {
            let [of_second, of_better] = powers_of_two([self.of_second.get(at), self.of_better.get(at)]);
            self.of_second.set(at, of_second);
            self.of_better.set(at, of_better);
        }
    }

    /// A lane goes on if the odds of both items together beat those of a uniform number, as in the
    /// [`Softmax`](super::softmax::Softmax).
    #[inline(always)]
    fn decide<S: Simd>(&self, groups: Groups<S>, problem: &Problem, pool: &mut Pool, actions: &mut Actions) {
        let items = &problem.items[..2];
        for at in groups {
            let (of_second, for_stopping) = (self.of_second.get(at), self.for_stopping.get(at));
            let (both, better) = (of_second + 1.0, of_second.max(1.0));
            let beats = (self.of_better.get(at) * both * (1.0 - for_stopping)).simd_gt(better * (1.0 + for_stopping));
            let item = (self.for_item.get(at) * both).simd_gt(1.0).select(at.splat(1_u32), at.splat(0_u32));
            actions.settle(at, items, pool, beats & pool.samples.get(at).simd_lt(problem.max_samples), item);
        }
    }
}
