//! Runs jobs in fixed blocks, on whichever engine suits them.

use super::{Engine, Worlds, choice::simd_problem};
use crate::{
    engine::{
        rollout::{Block, Job},
        rollout_with,
        simd::{self, Extra, Problem},
    },
    error::{Error, Result},
    mdp::{Action, Belief, Computation, MetalevelMdp},
    observer::Progress,
    policy::Policy,
    rng::SimRng,
};
use rayon::prelude::*;
use std::borrow::Cow;

/// The jobs in a block of the reference engine.
const REFERENCE_BLOCK: u64 = 64;

/// The blocks that each thread runs before their results are folded, which bounds the memory in use.
const BLOCKS_A_THREAD: u64 = 64;

/// What to record of each episode besides how it ended.
pub(crate) enum Detail<M: MetalevelMdp> {
    Outcome,
    /// The sum of this function, which must be myopic VOI, over the computations.
    ExpectedGain(fn(&M, &M::Belief, M::Computation) -> f64),
    /// The item of each computation, and the final means.
    Looks,
}

/// A model, its candidate policies and its worlds, checked and ready to run.
pub(crate) struct Runner<'a, M: MetalevelMdp, P> {
    mdp: &'a M,
    policies: &'a [P],
    worlds: Worlds<'a, M>,
    detail: Detail<M>,
    prior: M::Belief,
    /// Present if the SIMD engine is to run.
    simd: Option<Problem>,
}

impl<'a, M: MetalevelMdp, P: Policy<M>> Runner<'a, M, P> {
    pub fn new(
        mdp: &'a M,
        policies: &'a [P],
        worlds: Worlds<'a, M>,
        engine: Engine,
        detail: Detail<M>,
    ) -> Result<Self> {
        if policies.is_empty() {
            return Err(Error::parameter("policies", "must hold at least one policy"));
        }
        let prior = mdp.initial_belief();
        worlds.check(&prior)?;
        let simd = simd_problem(mdp, policies, worlds, engine)?;
        Ok(Self { mdp, policies, worlds, detail, prior, simd })
    }

    pub fn engine(&self) -> Engine {
        if self.simd.is_some() { Engine::Simd } else { Engine::Reference }
    }

    pub fn options(&self) -> usize {
        self.prior.expected_utilities().count()
    }

    /// Runs jobs `0..count`. Each block, with the index of its first job, is reduced by `summarise` on any
    /// thread; `fold` gets the summaries in order, so the thread count cannot show in a sum.
    pub fn run<T: Send>(
        &self,
        seed: u64,
        count: u64,
        job: impl Fn(u64) -> Job + Sync,
        summarise: impl Fn(u64, Block) -> T + Sync,
        mut fold: impl FnMut(T),
    ) -> Result<()> {
        let extra = match self.detail {
            Detail::Outcome => Extra::Nothing,
            Detail::ExpectedGain(_) => Extra::ExpectedGain,
            Detail::Looks => Extra::Looks,
        };
        let size = self.simd.as_ref().map_or(REFERENCE_BLOCK, |problem| simd::block_size(problem, extra));
        let blocks = count.div_ceil(size);
        let progress = Progress::start("Simulating", blocks);
        let run_block = |block: u64| {
            let jobs: Vec<Job> = (block * size..count.min((block + 1) * size)).map(&job).collect();
            let results = match &self.simd {
                Some(problem) => simd::run(problem, seed, &jobs, extra),
                None => self.run_reference(seed, &jobs)?,
            };
            progress.advance(1)?;
            Ok(summarise(block * size, results))
        };
        let at_once = BLOCKS_A_THREAD * rayon::current_num_threads() as u64;
        for first in (0..blocks).step_by(at_once as usize) {
            let summaries: Vec<Result<T>> =
                (first..blocks.min(first + at_once)).into_par_iter().map(run_block).collect();
            for summary in summaries {
                fold(summary?);
            }
        }
        Ok(())
    }

    fn run_reference(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        let mut block = Block::default();
        for job in jobs {
            let rng = &mut SimRng::stream(seed, job.stream);
            let world = match self.worlds {
                Worlds::Prior => Cow::Owned(self.prior.sample_world(rng)),
                Worlds::DrawnFrom(belief) => Cow::Owned(belief.sample_world(rng)),
                Worlds::Fixed(world) => Cow::Borrowed(world),
                Worlds::Values(values) => Cow::Owned(self.prior.sample_world_given(values, rng)?),
            };
            let (first_look, mut gain) = (block.looks.len(), 0.0);
            let record = |belief: &M::Belief, action| match (&self.detail, action) {
                (Detail::ExpectedGain(myopic), Action::Compute(computation)) => {
                    gain += myopic(self.mdp, belief, computation)
                }
                (Detail::ExpectedGain(_), Action::Stop) => block.expected_gains.push(gain),
                (Detail::Looks, Action::Compute(computation)) => {
                    block.looks.extend(computation.item().map(|item| item as u32))
                }
                (Detail::Looks, Action::Stop) => {
                    block.look_ranges.push(first_look..block.looks.len());
                    block.final_means.extend(belief.expected_utilities());
                }
                (Detail::Outcome, _) => {}
            };
            let episode = rollout_with(self.mdp, &self.policies[job.policy], &world, rng, record)?;
            for (what, value) in [("stop value", episode.stop_value), ("cost", episode.cost), ("myopic VOI", gain)] {
                if !value.is_finite() {
                    return Err(Error::Model(format!(
                        "the model gave a {what} of {value} in the world {world:?}; run its laws to find the cause"
                    )));
                }
            }
            block.episodes.push(episode);
        }
        Ok(block)
    }
}
