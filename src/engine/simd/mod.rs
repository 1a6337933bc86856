//! The vector engine for BMPS on Gaussian items.
//!
//! A [`Pool`] holds 128 episodes, one a lane. A step is a series of short passes over the pool,
//! because a processor overlaps the rounds of a short loop far better than those of a long one. An episode
//! depends on its seed, stream and policy alone, never on its lane or its neighbours.
//!
//! Whatever touches a vector is `#[inline(always)]` and avoids closures, so that it is compiled for the
//! instruction set that `dispatch!` picks at run time.

mod bounds;
#[cfg(feature = "data")]
mod bump;
mod column;
mod decision;
mod expected_maximum;
mod features;
mod full;
mod math;
mod pool;
mod problem;
mod random;
mod record;
mod sample;
#[cfg(test)]
mod tests;

#[cfg(feature = "data")]
pub(crate) use bump::{Bump, BumpSums};
pub(crate) use problem::{Obstacle, Problem, Truth};
pub(crate) use record::Extra;

use crate::engine::rollout::{Block, Job};
use column::Groups;
use decision::Decision;
use fearless_simd::{Level, Simd, dispatch};
use features::Features;
use full::FullVoi;
use pool::Pool;
use record::Record;
use sample::Actions;

/// How many jobs to [`run`] at a time: enough that the pool is mostly full, within a bound on memory.
pub(crate) fn block_size(problem: &Problem, extra: Extra) -> u64 {
    let looks = if extra == Extra::Looks { u64::from(problem.max_samples).max(1) } else { 1 };
    (16_384 / problem.items.len() as u64).min((1 << 20) / looks).clamp(16, 4096)
}

/// Runs `jobs` on the widest instructions that the processor has.
pub(crate) fn run(problem: &Problem, seed: u64, jobs: &[Job], extra: Extra) -> Block {
    dispatch!(Level::new(), simd => run_on(simd, problem, seed, jobs, extra))
}

#[inline(always)]
fn run_on<S: Simd>(simd: S, problem: &Problem, seed: u64, jobs: &[Job], extra: Extra) -> Block {
    let items = problem.items.len();
    let (mut pool, mut features, mut decision) = (Pool::new(items), Features::new(items), Decision::new(items));
    let (mut full, mut actions) = (FullVoi::new(problem), Actions::default());
    let (mut record, mut started) = (Record::new(problem, jobs.len(), extra), 0);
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
