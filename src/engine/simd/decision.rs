//! Which item each lane would sample, and how much full VOI it takes not to stop instead.

use super::{
    column::{Column, Groups},
    pool::Pool,
    problem::Problem,
    softmax::{Draw, Softmax},
};
use fearless_simd::prelude::*;

pub struct Decision {
    pub softmax: Softmax,
    /// The lane stops unless its weighted full VOI exceeds this.
    pub hurdle: Column<f32>,
}

impl Decision {
    pub fn new(items: usize) -> Self {
        Self { softmax: Softmax::new(items), hurdle: Column::default() }
    }

    #[inline(always)]
    pub fn update<S: Simd>(&mut self, groups: Groups<S>, problem: &Problem, pool: &Pool, advantages: &[Column<f32>]) {
        let draw = Draw { beta: &pool.weights.beta, key: &pool.key, samples: &pool.samples };
        self.softmax.update(groups, advantages, draw);
        for at in groups {
            let samples = pool.samples.get(at);
            let deficit = pool.weights.cost.get(at) + (pool.switch_cost(at, problem) - self.softmax.top.get(at));
            let hurdle = self.softmax.noise.get(at) + deficit;
            self.hurdle.set(at, samples.simd_lt(problem.max_samples).select(hurdle, at.splat(f32::INFINITY)));
        }
    }
}
