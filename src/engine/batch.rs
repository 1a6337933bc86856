//! Many episodes: threads, seeds and the choice of engine.

use super::Runner;
use crate::{
    error::{Result, within},
    math::stats::{Estimate, Moments},
    mdp::{Block, Detail, Engine, Episode, Job, MetalevelMdp, Worlds},
    policy::Policy,
    rng::SimRng,
};

/// How many episodes to run, and on which random numbers. One seed gives the same result on any
/// number of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batch {
    rollouts: u64,
    seed: u64,
    engine: Engine,
}

impl Batch {
    /// The most episodes in one batch.
    pub const MAX_ROLLOUTS: u64 = 10_000_000_000;

    /// So many episodes, from 1 to [`MAX_ROLLOUTS`](Self::MAX_ROLLOUTS).
    pub fn new(rollouts: u64, seed: u64) -> Self {
        Self { rollouts, seed, engine: Engine::Auto }
    }

    /// The same episodes on `engine`.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }
}

/// A policy's average performance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The stop value less the costs.
    pub reward: Estimate,
    /// The number of computations.
    pub samples: Estimate,
    /// The number of unbroken runs of computations on one item.
    pub fixations: Estimate,
    /// How often each option is chosen.
    pub choice_probability: Vec<Estimate>,
    /// The engine that ran; never [`Engine::Auto`].
    pub engine: Engine,
    /// Why that one, and why no faster one.
    pub engine_reason: String,
}

/// Estimates the performance of `policy`, on all of rayon's threads and in constant memory.
///
/// ```
/// use metamdp::{Batch, Bmps, Costs, Gaussian, Selection, Worlds, evaluate};
/// let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 2], Costs::new(0.00373, 0.00995)?, 199)?;
/// let policy = Bmps::new([0.21, 0.1, 0.69], 0.082, 364.0)?;
/// let evaluation = evaluate(&mdp, &policy, Worlds::Prior, Batch::new(20_000, 1))?;
/// assert!((evaluation.reward.mean - 0.377).abs() < 0.02);
/// # Ok::<(), metamdp::Error>(())
/// ```
pub fn evaluate<M: MetalevelMdp, P: Policy<M> + ?Sized>(
    mdp: &M,
    policy: &P,
    worlds: Worlds<'_, M>,
    batch: Batch,
) -> Result<Evaluation> {
    evaluate_mixture(mdp, &[policy], worlds, batch)
}

/// As [`evaluate`], for an agent that follows each of `policies` in an equal share of the episodes.
pub fn evaluate_mixture<M: MetalevelMdp, P: Policy<M>>(
    mdp: &M,
    policies: &[P],
    worlds: Worlds<'_, M>,
    batch: Batch,
) -> Result<Evaluation> {
    let rollouts = within("rollouts", batch.rollouts, 1..=Batch::MAX_ROLLOUTS)?;
    let runner = Runner::new(mdp, policies, worlds, batch.engine, Detail::Outcome)?;
    let mut moments = [Moments::default(); 3];
    let mut choices = vec![0_u64; runner.options()];
    let tally = |_, block: Block| {
        let of = |measure: fn(&Episode) -> f64| block.episodes.iter().map(measure).collect::<Moments>();
        let mut chosen = vec![0_u64; runner.options()];
        block.episodes.iter().for_each(|episode| chosen[episode.choice] += 1);
        ([of(Episode::reward), of(|episode| episode.samples as f64), of(|episode| episode.fixations as f64)], chosen)
    };
    runner.run(batch.seed, rollouts, in_turn(policies.len(), batch.seed), tally, |(block, chosen)| {
        moments.iter_mut().zip(block).for_each(|(total, part)| total.merge(part));
        choices.iter_mut().zip(chosen).for_each(|(total, part)| *total += part);
    })?;
    let [reward, samples, fixations] = moments.map(|moments| moments.estimate());
    let choice_probability =
        choices.iter().map(|&count| Moments::of_successes(count as f64, rollouts as f64).estimate()).collect();
    Ok(Evaluation {
        reward,
        samples,
        fixations,
        choice_probability,
        engine: runner.engine(),
        engine_reason: runner.reason(),
    })
}

/// Gives episodes to `policies` policies in turn. The seed picks who starts, so that many short
/// batches are fair too.
pub(crate) fn in_turn(policies: usize, seed: u64) -> impl Fn(u64) -> Job + Sync {
    let first = SimRng::new(seed).index(policies) as u64;
    move |index| Job {
        policy: if policies == 1 { 0 } else { ((first + index) % policies as u64) as usize },
        stream: index,
    }
}
