//! The vector engine's kernel for many alike items, which gives the lanes to the items of one episode.
//!
//! Most of them are never seen, and a sample changes only one, so a step costs little more with 100 items than with 20.
//! Each part of a step waits for the last, so a few episodes take turns at every part.

mod levels;
mod rollout;
mod slots;

use super::{column::WIDTH, problem::Problem};
use crate::{
    error::Result,
    mdp::{Block, BlockRunner, Job},
    rng::SimRng,
};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use levels::Levels;
use rollout::Rollout;
use slots::Slots;

/// With fewer items, the pool of episodes is faster.
const FEWEST_ITEMS: usize = 17;
/// The episodes that take turns.
const TURNS: usize = 4;

type Row = [f32; WIDTH];

#[inline(always)]
fn load<S: Simd>(simd: S, row: &Row) -> f32x16<S> {
    f32x16::from_slice(simd, row)
}

pub struct ManyItems {
    problem: Problem,
    /// From the fewest to the most.
    levels: Vec<Levels>,
    prior: Slots,
    /// For each number of unseen items, their expected maximum.
    of_unseen: Vec<f32>,
}

impl ManyItems {
    /// The faster kernel for `problem`.
    pub fn or_pool(problem: Problem) -> Box<dyn BlockRunner> {
        let (items, precision) = (problem.items.len(), problem.items[0].prior_precision);
        let are_alike = problem.items.iter().all(|item| (item.prior_mean, item.prior_precision) == (0.0, precision));
        match (are_alike && items >= FEWEST_ITEMS).then(|| Levels::of(&problem)).flatten() {
            Some(levels) => {
                // The first levels reach low enough only for a crowd.
                let of_unseen = (0..=items).map(|unseen| levels[1].expected_maximum(unseen)).collect();
                Box::new(Self { problem, levels, prior: Slots::new(items, precision), of_unseen })
            }
            None => Box::new(problem),
        }
    }

    #[inline(always)]
    fn run_on<S: Simd>(&self, simd: S, seed: u64, jobs: &[Job], block: &mut Block) {
        let mut waiting = jobs.iter().enumerate();
        let mut start = |rollout: &mut Rollout<'_>| {
            waiting.next().map(|(at, job)| rollout.start(at, job.policy, SimRng::subseed(seed, job.stream))).is_some()
        };
        let mut rollouts = Vec::from_iter((0..TURNS).map(|_| Rollout::new(self)));
        rollouts.retain_mut(&mut start);
        while !rollouts.is_empty() {
            for rollout in &mut rollouts {
                rollout.slots.rank(simd);
            }
            for rollout in &mut rollouts {
                rollout.rate(simd);
            }
            for rollout in &mut rollouts {
                rollout.weigh(simd);
            }
            for rollout in &mut rollouts {
                rollout.decide(simd);
            }
            for turn in (0..rollouts.len()).rev() {
                if !rollouts[turn].act() {
                    rollouts[turn].record(block);
                    if !start(&mut rollouts[turn]) {
                        rollouts.swap_remove(turn);
                    }
                }
            }
        }
    }
}

impl BlockRunner for ManyItems {
    fn block_size(&self) -> u64 {
        self.problem.block_size()
    }

    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        let mut block = self.problem.blank_block(jobs.len());
        dispatch!(Level::new(), simd => self.run_on(simd, seed, jobs, &mut block));
        Ok(block)
    }
}
