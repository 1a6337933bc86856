//! The vector engine for BMPS on Gaussian items.
//!
//! A [`Pool`] holds 128 episodes, one a lane. A step is a series of short passes over the pool,
//! because a processor overlaps the rounds of a short loop far better than those of a long one. An episode
//! depends on its seed, stream and policy alone, never on its lane or its neighbours. Many alike items have
//! [a kernel of their own](many).
//!
//! Whatever touches a vector is `#[inline(always)]` and avoids closures, so that it is compiled for the
//! instruction set that `dispatch!` picks at run time.

mod bounds;
#[cfg(feature = "data")]
mod bump;
pub(crate) mod column;
mod decision;
mod expected_maximum;
mod features;
mod full;
mod many;
pub(crate) mod math;
mod particles;
mod pool;
mod problem;
pub(crate) mod random;
mod record;
mod sample;
pub(super) mod softmax;
#[cfg(test)]
mod tests;

#[cfg(feature = "data")]
pub(crate) use bump::{Bump, BumpSums};
pub(crate) use particles::Kernel;
pub(crate) use problem::Prior;

use crate::{
    error::Result,
    item::{ItemBelief, ItemRequest},
    mdp::{Block, BlockRunner, Engine, Job, Offer},
};
use column::Groups;
use decision::Decision;
use fearless_simd::{Level, Simd, dispatch};
use features::Features;
use full::FullVoi;
use many::ManyItems;
use pool::Pool;
use problem::Problem;
use record::{Extra, Record};
use sample::Actions;

/// The offer of this engine for Gaussian items, whose parameters `describe` gives.
pub(crate) fn offer<I: ItemBelief>(request: ItemRequest<'_, I>, describe: fn(&I) -> Prior) -> Offer<'_> {
    let start = move || Problem::new(&request, describe).map(ManyItems::or_pool);
    Offer::new(Engine::Simd, "it is the fastest for BMPS on Gaussian items", start)
}

impl BlockRunner for Problem {
    /// Enough that the pool is mostly full, within a bound on memory.
    fn block_size(&self) -> u64 {
        let looks = if self.extra == Extra::Looks { u64::from(self.max_samples).max(1) } else { 1 };
        (16_384 / self.items.len() as u64).min((1 << 20) / looks).clamp(16, 4096)
    }

    /// Runs `jobs` on the widest instructions that the processor has.
    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        Ok(dispatch!(Level::new(), simd => run_on(simd, self, seed, jobs)))
    }
}

#[inline(always)]
fn run_on<S: Simd>(simd: S, problem: &Problem, seed: u64, jobs: &[Job]) -> Block {
    let items = problem.items.len();
    let (mut pool, mut features, mut decision) = (Pool::new(items), Features::new(items), Decision::new(items));
    let (mut full, mut actions) = (FullVoi::new(problem), Actions::default());
    let (mut record, mut started) = (Record::new(problem, jobs.len(), problem.extra), 0);
    while started < jobs.len() || pool.len > 0 {
        started += pool.admit(simd, problem, seed, jobs, started);
        let groups = Groups::new(simd, 0..pool.len);
        features.update(groups, problem, &pool);
        decision.update(groups, problem, &pool, &features);
        full.update(groups, &pool, &features, &decision);
        actions.settle(groups, &mut pool, &decision, &full.value);
        actions.sample(groups, &mut pool, &features);
        // From the last lane down, so that the episode that fills a gap is never one that has stopped.
        for lane in actions.stopped.among(pool.len) {
            record.stop(problem, &pool, lane);
            pool.swap_remove(lane);
        }
        record.step(&pool);
    }
    record.finish()
}
