//! The softmax: which item each lane would sample, and how much full VOI it takes not to stop instead.

use super::{
    column::{Column, Groups},
    features::Features,
    math::{exp2, log2},
    pool::Pool,
    problem::Problem,
};
use fearless_simd::prelude::*;

/// Each lane's draw from its softmax, as far as it can be made without full VOI.
#[derive(Default)]
pub struct Decision {
    /// The item to sample, unless the lane stops.
    pub item: Column<u32>,
    /// The lane stops unless its weighted full VOI exceeds this.
    pub hurdle: Column<f32>,
    /// The highest advantage.
    top: Column<f32>,
    /// For each item, the sum of the softmax weights up to its own. The top item weighs 1.
    cumulative: Vec<Column<f32>>,
    total: Column<f32>,
    odds: Column<f32>,
}

impl Decision {
    pub fn new(items: usize) -> Self {
        Self { cumulative: vec![Column::default(); items], ..Self::default() }
    }

    #[inline(always)]
    pub fn update<S: Simd>(&mut self, groups: Groups<S>, problem: &Problem, pool: &Pool, features: &Features) {
        self.weigh(groups, pool, features);
        self.draw(groups, problem, pool);
    }

    #[inline(always)]
    fn weigh<S: Simd>(&mut self, groups: Groups<S>, pool: &Pool, features: &Features) {
        for at in groups {
            let mut top = features.items[0].advantage.get(at);
            for item in &features.items[1..] {
                top = top.max(item.advantage.get(at));
            }
            self.top.set(at, top);
            self.total.set(at, at.splat(0.0_f32));
        }
        for (item, cumulative) in features.items.iter().zip(&mut self.cumulative) {
            for at in groups {
                let weight = exp2(pool.weights.beta.get(at) * (item.advantage.get(at) - self.top.get(at)));
                cumulative.set(at, self.total.get(at) + weight);
                self.total.set(at, cumulative.get(at));
            }
        }
    }

    /// The odds of going on are `total × 2^(beta × the best VOC)`. A lane goes on if they beat the odds of
    /// a uniform number, and that inequality is solved for the full VOI term.
    #[inline(always)]
    fn draw<S: Simd>(&mut self, groups: Groups<S>, problem: &Problem, pool: &Pool) {
        let Some((_, all_but_last)) = self.cumulative.split_last() else { return };
        for at in groups {
            let (total, samples) = (self.total.get(at), pool.samples.get(at));
            let [for_stopping, for_item] = pool.key(at).decision(samples);

            let (mark, mut item) = (for_item.abs() * total, at.splat(0_u32));
            for cumulative in all_but_last {
                item = cumulative.get(at).simd_lt(mark).select(item + 1, item);
            }
            self.item.set(at, item);

            self.odds.set(at, (1.0 + for_stopping) / ((1.0 - for_stopping) * total));
        }
        for at in groups {
            let samples = pool.samples.get(at);
            let to_switch =
                samples.simd_eq(0).select(at.splat(problem.first_switch_cost), at.splat(problem.switch_cost));
            let deficit = pool.weights.cost.get(at) + (to_switch - self.top.get(at));
            let hurdle = log2(self.odds.get(at)) / pool.weights.beta.get(at) + deficit;
            self.hurdle.set(at, samples.simd_lt(problem.max_samples).select(hurdle, at.splat(f32::INFINITY)));
        }
    }
}
