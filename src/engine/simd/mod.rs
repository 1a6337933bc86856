//! The vector engine for Gaussian items, under BMPS or a solved policy.
//!
//! A [`Pool`] holds 128 episodes, one a lane. A step is a series of short passes over the pool,
//! because a processor overlaps the rounds of a short loop far better than those of a long one. An episode
//! depends on its seed, stream and policy alone, never on its lane or its neighbours. [Two items](pair) have
//! a shorter step, and many alike ones [a kernel of their own](many).
//!
//! Whatever touches a vector is `#[inline(always)]` and avoids closures, so that it is compiled for the
//! instruction set that `dispatch!` picks at run time.

mod bmps;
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
mod pair;
mod particles;
mod pool;
mod problem;
mod queue;
pub(crate) mod random;
mod record;
mod sample;
pub(super) mod softmax;
mod solved;
#[cfg(test)]
mod tests;

#[cfg(feature = "data")]
pub(crate) use bump::{Bump, BumpSums};
pub(crate) use particles::Kernel;
pub(crate) use pool::ItemLanes;
pub(crate) use problem::Prior;
pub(crate) use solved::{LaneGains, Solved};

use crate::{
    item::{ItemBelief, ItemRequest},
    mdp::{Block, Engine, Job, Offer},
};
use column::{CAPACITY, Groups};
use fearless_simd::Simd;
use many::ManyItems;
use pool::Pool;
use problem::Problem;
use queue::Queue;
use record::{Extra, record};
use sample::Actions;

/// The offer of this engine for Gaussian items, whose parameters `describe` gives.
pub(crate) fn offer<I: ItemBelief>(request: ItemRequest<'_, I>, describe: fn(&I) -> Prior) -> Offer<'_> {
    let start = move || Problem::new(&request, describe).map(ManyItems::or_pool);
    Offer::new(Engine::Simd, "it is the fastest for BMPS on Gaussian items", start)
}

/// Enough that the pool is mostly full, within a bound on memory.
fn block_size(problem: &Problem) -> u64 {
    let looks = if problem.extra == Extra::Looks { u64::from(problem.max_samples).max(1) } else { 1 };
    (16_384 / problem.items.len() as u64).min((1 << 20) / looks).clamp(16, 4096)
}

/// One step of a policy, in every lane.
trait Step<S: Simd> {
    fn take(&mut self, groups: Groups<S>, problem: &Problem, pool: &mut Pool, actions: &mut Actions);
}

#[inline(always)]
fn run_on<S: Simd>(simd: S, mut step: impl Step<S>, problem: &Problem, seed: u64, jobs: &[Job]) -> Block {
    let (mut pool, mut actions) = (Pool::new(problem.items.len()), Actions::default());
    let (mut block, mut queue) = (problem.blank_block(jobs.len()), Queue::new(problem, seed, jobs));
    while pool.len < CAPACITY && pool.admit(simd, problem, &mut queue, pool.len) {
        pool.len += 1;
    }
    while pool.len > 0 {
        step.take(Groups::new(simd, 0..pool.len), problem, &mut pool, &mut actions);
        if problem.extra == Extra::Looks {
            pool.note_looks();
        }
        // From the last lane down, so that the episode that fills a gap is never one that has stopped.
        for lane in actions.stopped.among(pool.len) {
            record(&mut block, problem, &pool, lane);
            if !pool.admit(simd, problem, &mut queue, lane) {
                pool.swap_remove(lane);
            }
        }
    }
    block
}
