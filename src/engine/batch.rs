//! Many episodes: threads, seeds and the choice of engine.

use super::{Detail, Runner};
use crate::{
    engine::{
        Episode,
        rollout::{Block, Job},
    },
    error::{Error, Result, within},
    math::stats::{Estimate, Moments},
    mdp::{Belief, MetalevelMdp, World},
    policy::Policy,
    rng::SimRng,
};
use std::fmt;

/// Where the hidden truth of each episode comes from.
#[non_exhaustive]
pub enum Worlds<'a, M: MetalevelMdp> {
    /// Drawn from the agent's own prior.
    Prior,
    /// Drawn from this belief, which need not be the agent's.
    DrawnFrom(&'a M::Belief),
    /// Always this world.
    Fixed(&'a World<M>),
    /// Drawn from the prior, given that the options have these true values.
    Values(&'a [f64]),
}

impl<M: MetalevelMdp> Worlds<'_, M> {
    /// Refuses worlds that do not fit a model with this `prior`, as far as that can be seen.
    pub(super) fn check(self, prior: &M::Belief) -> Result<()> {
        match self {
            Self::Prior | Self::Fixed(_) => Ok(()),
            Self::Values(values) => prior.sample_world_given(values, &mut SimRng::new(0)).map(drop),
            Self::DrawnFrom(belief) => {
                same_options(belief.expected_utilities().count(), prior.expected_utilities().count())
            }
        }
    }
}

pub(super) fn same_options(of_worlds: usize, of_model: usize) -> Result<()> {
    if of_worlds == of_model {
        return Ok(());
    }
    Err(Error::parameter("worlds", format!("must have the model's {of_model} options, but have {of_worlds}")))
}

impl<M: MetalevelMdp> Clone for Worlds<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: MetalevelMdp> Copy for Worlds<'_, M> {}

/// The code that runs episodes. The engines draw different random numbers, and agree in distribution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "data", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Engine {
    /// The fastest engine that can carry the model and policy. Results name the one that ran instead.
    #[default]
    Auto,
    /// The plain `f64` [`rollout`](crate::rollout()), which serves every model and policy.
    Reference,
    /// The `f32` vector engine for [`Bmps`](crate::Bmps) on [`Gaussian`](crate::Gaussian) items. Asking
    /// for it is an error where it cannot run.
    Simd,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Reference => "reference",
            Self::Simd => "simd",
        })
    }
}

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
    Ok(Evaluation { reward, samples, fixations, choice_probability, engine: runner.engine() })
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
