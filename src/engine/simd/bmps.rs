//! The step of BMPS.

use super::{
    Step, block_size, column::Groups, decision::Decision, features::Features, full::FullVoi, pair::Pair, pool::Pool,
    problem::Problem, run_on, sample::Actions,
};
use crate::{
    error::Result,
    mdp::{Block, BlockRunner, Job},
};
use fearless_simd::{Level, dispatch, prelude::*};

struct Weighing<S: Simd> {
    features: Features,
    decision: Decision,
    full: FullVoi<S>,
}

impl BlockRunner for Problem {
    fn block_size(&self) -> u64 {
        block_size(self)
    }

    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        if self.items.len() == 2 {
            return Ok(dispatch!(Level::new(), simd => run_on(simd, Pair::new(), self, seed, jobs)));
        }
        let (features, decision) = (Features::new(self.items.len()), Decision::new(self.items.len()));
        Ok(dispatch!(Level::new(), simd => {
            run_on(simd, Weighing { features, decision, full: FullVoi::new(self) }, self, seed, jobs)
        }))
    }
}

impl<S: Simd> Step<S> for Weighing<S> {
    #[inline(always)]
    fn take(&mut self, groups: Groups<S>, problem: &Problem, pool: &mut Pool, actions: &mut Actions) {
        let Self { features, decision, full } = self;
        features.update(groups, problem, pool);
        decision.update(groups, problem, pool, &features.advantages);
        full.update(groups, pool, features, decision);
        actions.take(groups, problem, pool, decision, &full.value);
        features.credit(groups, problem, pool);
    }
}
