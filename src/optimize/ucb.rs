//! The upper confidence bound search of Callaway, Rangel & Griffiths (2021).

use super::{Finalist, PolicySearch, TASK, finalists, keep_best, moments_by_candidate};
use crate::{
    engine::{Block, Detail, Episode, Job, Runner, Worlds},
    error::Result,
    math::stats::Moments,
    mdp::MetalevelMdp,
    observer::Progress,
    policy::Policy,
    rng::SimRng,
};
use std::{cmp::Ordering, collections::BinaryHeap};

const FIRST_ROLLOUTS: f64 = 100.0;
const ROUNDS: f64 = 5000.0;
const ROLLOUTS_A_ROUND: u64 = 10;
const STANDARD_ERRORS: f64 = 3.0;

/// Finds the best of any `candidates` as the paper does, best first.
///
/// Each gets 100 rollouts. Then, 5,000 times, the 80 (the number to keep) with the highest mean plus three
/// standard errors get 10 more.
pub fn ucb<M: MetalevelMdp, P: Policy<M>>(mdp: &M, candidates: &[P], search: PolicySearch) -> Result<Vec<Finalist>> {
    let keep = search.checked_keep(candidates.len())?;
    let runner = Runner::new(mdp, candidates, Worlds::Prior, search.engine, Detail::Outcome)?;
    run_rounds(&runner, candidates.len(), keep, search)
}

fn run_rounds(runner: &Runner<'_>, candidates: usize, keep: usize, search: PolicySearch) -> Result<Vec<Finalist>> {
    let (at_first, rounds) = (search.scaled(FIRST_ROLLOUTS).max(2), search.scaled(ROUNDS));
    let progress = Progress::start(TASK, candidates as u64 * at_first + rounds * keep as u64 * ROLLOUTS_A_ROUND);
    let mut chosen: Vec<Arm> = (0..candidates).map(|index| Arm { index, ..Arm::default() }).collect();
    let mut waiting = BinaryHeap::new();
    for round in 0..=rounds {
        let each = if round == 0 { at_first } else { ROLLOUTS_A_ROUND };
        let indices: Vec<usize> = chosen.iter().map(|arm| arm.index).collect();
        let job = |stream: u64| Job { policy: indices[(stream / each) as usize], stream };
        let by_arm = |first, block: Block| moments_by_candidate(first, each, &block.episodes, Episode::reward);
        let seed = SimRng::subseed(search.seed, round);
        runner.run_within(&progress, seed, indices.len() as u64 * each, &job, &by_arm, |parts| {
            parts.into_iter().for_each(|(position, rewards)| chosen[position].add(rewards));
        })?;
        waiting.extend(chosen.drain(..));
        chosen.extend(std::iter::from_fn(|| waiting.pop()).take(keep));
    }
    let arms = chosen.iter().chain(&waiting);
    let mut field = arms.map(|arm| (arm.index, arm.rewards)).collect();
    keep_best(&mut field, keep);
    Ok(finalists(field))
}

/// A candidate, ordered by its upper confidence bound.
#[derive(Default, PartialEq)]
struct Arm {
    index: usize,
    rewards: Moments,
    bound: f64,
}

impl Arm {
    fn add(&mut self, rewards: Moments) {
        self.rewards.merge(rewards);
        self.bound = self.rewards.mean + STANDARD_ERRORS * self.rewards.estimate().se;
    }
}

impl Eq for Arm {}

impl Ord for Arm {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bound.total_cmp(&other.bound).then(other.index.cmp(&self.index))
    }
}

impl PartialOrd for Arm {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
