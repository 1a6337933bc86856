//! The first passes of a step: myopic and item VOI, and the advantage that they give each item.

use super::{
    column::{Column, Groups},
    math::loss,
    pool::{NO_ITEM, Pool},
    problem::Problem,
};
use fearless_simd::prelude::*;

/// What a step works out about one item.
#[derive(Clone, Default)]
pub struct ItemFeatures {
    pub sd: Column<f32>,
    pub inverse_sd: Column<f32>,
    pub myopic: Column<f32>,
    /// The part of the value of computation that differs between items.
    pub advantage: Column<f32>,
}

/// What a step works out about each lane's belief.
#[derive(Default)]
pub struct Features {
    /// The highest mean and the next.
    pub best: Column<f32>,
    second: Column<f32>,
    pub items: Vec<ItemFeatures>,
}

impl Features {
    pub fn new(items: usize) -> Self {
        Self { items: vec![ItemFeatures::default(); items], ..Self::default() }
    }

    #[inline(always)]
    pub fn update<S: Simd>(&mut self, groups: Groups<S>, problem: &Problem, pool: &Pool) {
        self.rank(groups, pool);
        for item in 0..pool.items.len() {
            self.rate(groups, problem, pool, item);
        }
    }

    #[inline(always)]
    fn rank<S: Simd>(&mut self, groups: Groups<S>, pool: &Pool) {
        for at in groups {
            let (mut best, mut second) = (pool.items[0].mean.get(at), at.splat(f32::NEG_INFINITY));
            for item in &pool.items[1..] {
                let mean = item.mean.get(at);
                (best, second) = (best.max(mean), second.max(best.min(mean)));
            }
            self.best.set(at, best);
            self.second.set(at, second);
        }
    }

    #[inline(always)]
    fn rate<S: Simd>(&mut self, groups: Groups<S>, problem: &Problem, pool: &Pool, item: usize) {
        let (lanes, features) = (&pool.items[item], &mut self.items[item]);
        let (prior_precision, Problem { switch_cost, first_switch_cost, .. }) =
            (problem.items[item].prior_precision, problem);
        for at in groups {
            // The first distance is 0 for the leader, and the second at most 0 for any other item.
            let mean = lanes.mean.get(at);
            let gap = (self.best.get(at) - mean).max(mean - self.second.get(at));

            // One sample moves the mean with a standard deviation of 1/√(precision × (precision + 1)).
            let precision = lanes.count.get(at) + prior_precision;
            let (inverse_sd, next_inverse_sd) = (precision.sqrt(), (precision + 1.0).sqrt());
            let inverse_move_sd = inverse_sd * next_inverse_sd;
            let move_sd = inverse_move_sd.recip();
            let sd = move_sd * next_inverse_sd;
            let (myopic, voi_item) = (move_sd * loss(gap * inverse_move_sd), sd * loss(gap * inverse_sd));

            let focus = pool.focus.get(at);
            let to_switch = focus.simd_eq(NO_ITEM).select(at.splat(*first_switch_cost), at.splat(*switch_cost));
            let cost = focus.simd_eq(item as u32).select(at.splat(0.0_f32), to_switch);
            let advantage =
                myopic.mul_add(pool.weights.myopic.get(at), voi_item.mul_sub(pool.weights.item.get(at), cost));

            features.sd.set(at, sd);
            features.inverse_sd.set(at, inverse_sd);
            features.myopic.set(at, myopic);
            features.advantage.set(at, advantage);
        }
    }
}
