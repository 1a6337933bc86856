//! The first passes of a step: myopic and item VOI, and the advantage that they give each item.

use super::{
    column::{Column, Group, Groups},
    math::{losses, masked},
    pool::Pool,
    problem::Problem,
    record::Extra,
};
use fearless_simd::prelude::*;

/// What a step works out about one item.
#[derive(Clone, Default)]
pub struct ItemFeatures {
    pub sd: Column<f32>,
    pub inverse_sd: Column<f32>,
    pub myopic: Column<f32>,
    /// The standard deviation of the move that a sample makes in the mean, and its inverse.
    move_sd: Column<f32>,
    inverse_move_sd: Column<f32>,
}

/// What a step works out about each lane's belief.
#[derive(Default)]
pub struct Features {
    /// The highest mean and the next.
    pub best: Column<f32>,
    pub second: Column<f32>,
    pub items: Vec<ItemFeatures>,
    /// The part of the value of computation that differs between items. The one in focus is spared the switch cost.
    pub advantages: Vec<Column<f32>>,
}

impl ItemFeatures {
    /// One sample moves the mean with a standard deviation of 1/√(precision × (precision + 1)).
    #[inline(always)]
    fn measure<S: Simd>(&mut self, at: Group<S>, count: &Column<f32>, prior_precision: f32) {
        let precision = count.get(at) + prior_precision;
        let (inverse_sd, next_inverse_sd) = (precision.sqrt(), (precision + 1.0).sqrt());
        let inverse_move_sd = inverse_sd * next_inverse_sd;
        let move_sd = inverse_move_sd.recip();
        self.sd.set(at, move_sd * next_inverse_sd);
        self.inverse_sd.set(at, inverse_sd);
        self.move_sd.set(at, move_sd);
        self.inverse_move_sd.set(at, inverse_move_sd);
    }
}

impl Features {
    pub fn new(items: usize) -> Self {
        Self {
            items: vec![ItemFeatures::default(); items],
            advantages: vec![Column::default(); items],
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn update<S: Simd>(&mut self, groups: Groups<S>, problem: &Problem, pool: &Pool) {
        self.rank(groups, pool);
        for item in 0..pool.items.len() {
            self.rate(groups, problem, pool, item);
        }
    }

    /// Adds the myopic VOI of each lane's last sample to its expected gain, if that is wanted.
    #[inline(always)]
    pub fn credit<S: Simd>(&self, groups: Groups<S>, problem: &Problem, pool: &mut Pool) {
        if problem.extra != Extra::ExpectedGain {
            return;
        }
        for (item, own) in self.items.iter().enumerate() {
            for at in groups {
                let gain = masked(pool.focus.get(at).simd_eq(item as u32), own.myopic.get(at));
                pool.expected_gain.set(at, pool.expected_gain.get(at) + gain);
            }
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
        let (lanes, features, advantage) = (&pool.items[item], &mut self.items[item], &mut self.advantages[item]);
        let prior_precision = problem.items[item].prior_precision;
        features.measure(groups.first(), &lanes.count, prior_precision);
        for at in groups {
            // The divider works on the next group while the multipliers work on this one.
            features.measure(at.ahead(), &lanes.count, prior_precision);
            // The first distance is 0 for the leader, and the second at most 0 for any other item.
            let mean = lanes.mean.get(at);
            let gap = (self.best.get(at) - mean).max(mean - self.second.get(at));
            let [of_move, of_value] =
                losses([gap * features.inverse_move_sd.get(at), gap * features.inverse_sd.get(at)]);
            let (myopic, voi_item) = (features.move_sd.get(at) * of_move, features.sd.get(at) * of_value);
            let spared = pool.spared(at, problem, item);
            features.myopic.set(at, myopic);
            advantage.set(
                at,
                myopic.mul_add(pool.weights.myopic.get(at), voi_item.mul_add(pool.weights.item.get(at), spared)),
            );
        }
    }
}
