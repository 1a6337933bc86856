//! Runs jobs in fixed blocks, on whichever engine suits them.

use super::{
    choice::{Choice, choose},
    reference::{Myopic, Reference},
};
use crate::{
    error::{Error, Result},
    mdp::{Belief, Block, BlockRunner, BmpsWeights, Detail, Engine, Job, MetalevelMdp, Request, Voi, Worlds},
    observer::Progress,
    parallel,
    policy::Policy,
};
use std::sync::Arc;

/// The blocks that each thread runs before their results are folded, which bounds the memory in use.
const BLOCKS_A_THREAD: u64 = 64;

/// A model, its candidate policies and its worlds, checked and ready to run.
pub(crate) struct Runner<'a> {
    choice: Choice<Box<dyn BlockRunner + 'a>>,
    /// Present if the chosen engine leaves some policies to the reference engine, with their number.
    fallback: Option<(Box<dyn BlockRunner + 'a>, usize)>,
    detail: Detail<'a>,
    options: usize,
}

impl<'a> Runner<'a> {
    /// For any `detail` but expected gains.
    pub fn new<M: MetalevelMdp, P: Policy<M>>(
        mdp: &'a M,
        policies: &'a [P],
        worlds: Worlds<'a, M>,
        engine: Engine,
        detail: Detail<'a>,
    ) -> Result<Self> {
        Self::lapsing(mdp, policies, worlds, engine, detail, 0.0)
    }

    /// The same, where each action and the choice are at random with the chance `lapse`. An episode's utility stays
    /// that of the intended choice.
    pub fn lapsing<M: MetalevelMdp, P: Policy<M>>(
        mdp: &'a M,
        policies: &'a [P],
        worlds: Worlds<'a, M>,
        engine: Engine,
        detail: Detail<'a>,
        lapse: f64,
    ) -> Result<Self> {
        Self::start(mdp, policies.iter().map(|policy| policy as _).collect(), worlds, engine, detail, None, lapse)
    }

    /// For expected gains, in worlds from the prior.
    pub fn of_gains<M: Voi, P: Policy<M>>(mdp: &'a M, policies: &'a [P], engine: Engine) -> Result<Self> {
        let policies = policies.iter().map(|policy| policy as _).collect();
        Self::start(mdp, policies, Worlds::Prior, engine, Detail::ExpectedGain, Some(M::voi_myopic), 0.0)
    }

    fn start<M: MetalevelMdp>(
        mdp: &'a M,
        policies: Vec<&'a dyn Policy<M>>,
        worlds: Worlds<'a, M>,
        engine: Engine,
        detail: Detail<'a>,
        myopic: Option<Myopic<M>>,
        lapse: f64,
    ) -> Result<Self> {
        if policies.is_empty() {
            return Err(Error::parameter("policies", "must hold at least one policy"));
        }
        let prior = mdp.initial_belief();
        worlds.check(&prior)?;
        let options = prior.expected_utilities().count();
        let bmps: Option<Arc<[BmpsWeights]>> = policies.iter().map(|policy| policy.as_bmps()).collect();
        let request = Request { worlds, detail, bmps };
        let mut offers = if let [only] = policies[..] { only.offers(mdp, request.clone()) } else { Vec::new() };
        offers.extend(mdp.offers(request));
        // Only the reference engine lapses.
        offers.retain(|_| lapse == 0.0);
        let reference = || -> Box<dyn BlockRunner + 'a> {
            Box::new(Reference { mdp, policies: policies.clone(), worlds, detail, myopic, prior: prior.clone(), lapse })
        };
        let choice = choose(engine, offers, reference)?;
        let left = (0..policies.len()).filter(|&policy| !choice.runner.serves(policy)).count();
        Ok(Self { choice, fallback: (left > 0).then(|| (reference(), left)), detail, options })
    }

    pub fn engine(&self) -> Engine {
        self.choice.engine
    }

    /// Why that engine runs, and how it has fared.
    pub fn reason(&self) -> String {
        let left = self.fallback.as_ref().map(|(_, left)| format!("the reference engine runs {left} of the policies"));
        Vec::from_iter([Some(self.choice.reason.clone()), left, self.choice.runner.remark()].into_iter().flatten())
            .join("; ")
    }

    pub fn options(&self) -> usize {
        self.options
    }

    /// Runs jobs `0..count`. Each block, with the index of its first job, is reduced by `summarise` on any
    /// thread; `fold` gets the summaries in order, so the thread count cannot show in a sum.
    pub fn run<T: Send>(
        &self,
        seed: u64,
        count: u64,
        job: impl Fn(u64) -> Job + Sync,
        summarise: impl Fn(u64, Block) -> T + Sync,
        fold: impl FnMut(T),
    ) -> Result<()> {
        self.run_within(&Progress::start("Simulating", count), seed, count, &job, &summarise, fold)
    }

    /// As [`run`](Self::run), as part of a task whose steps are jobs.
    pub fn run_within<T: Send>(
        &self,
        progress: &Progress,
        seed: u64,
        count: u64,
        job: &(impl Fn(u64) -> Job + Sync),
        summarise: &(impl Fn(u64, Block) -> T + Sync),
        mut fold: impl FnMut(T),
    ) -> Result<()> {
        let size = self.choice.runner.block_size().max(1);
        let blocks = count.div_ceil(size);
        let run_block = |block: u64| {
            let jobs: Vec<Job> = (block * size..count.min((block + 1) * size)).map(job).collect();
            Ok(summarise(block * size, self.run_block(progress, seed, &jobs)?))
        };
        let at_once = BLOCKS_A_THREAD * rayon::current_num_threads() as u64;
        for first in (0..blocks).step_by(at_once as usize) {
            let summaries: Vec<Result<T>> = parallel::map(first..blocks.min(first + at_once), run_block);
            for summary in summaries {
                fold(summary?);
            }
        }
        Ok(())
    }

    fn run_block(&self, progress: &Progress, seed: u64, jobs: &[Job]) -> Result<Block> {
        // Blocks that were waiting when the work was cancelled end here.
        progress.advance(0)?;
        let chosen = &*self.choice.runner;
        let block = match &self.fallback {
            None => self.run_on(chosen, seed, jobs)?,
            Some((reference, _)) => {
                let (served, left): (Vec<Job>, Vec<Job>) = jobs.iter().partition(|job| chosen.serves(job.policy));
                let mut parts =
                    [(self.run_on(&**reference, seed, &left)?, 0), (self.run_on(chosen, seed, &served)?, 0)];
                let mut block = Block::default();
                for job in jobs {
                    let (part, taken) = &mut parts[usize::from(chosen.serves(job.policy))];
                    block.push_from(part, *taken);
                    *taken += 1;
                }
                block
            }
        };
        progress.advance(jobs.len() as u64)?;
        Ok(block)
    }

    fn run_on(&self, runner: &dyn BlockRunner, seed: u64, jobs: &[Job]) -> Result<Block> {
        let block = runner.run(seed, jobs)?;
        if !block.is_whole(jobs.len(), self.detail, self.options) {
            return Err(Error::Model(format!(
                "the {} engine must report, for each job, an episode that chooses one of the {} options, and the \
                 detail {:?}; it should decline a request that it cannot meet",
                self.engine(),
                self.options,
                self.detail
            )));
        }
        Ok(block)
    }
}
