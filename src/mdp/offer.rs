//! The door through which a model or a policy offers a faster way to run its episodes.

use super::{Block, Detail, Job, MetalevelMdp, Worlds};
use crate::error::Result;
use std::{fmt, sync::Arc};

/// The code that runs episodes. The engines draw different random numbers, and agree in distribution.
///
/// Asking for any but the first two is an error where it cannot run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "data", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Engine {
    /// The first [`Offer`] that can carry the batch, or else the reference engine. Results name the one that ran.
    #[default]
    Auto,
    /// The plain `f64` [`rollout`](crate::rollout()), which serves every model and policy.
    Reference,
    /// The `f32` vector engine for [`Bmps`](crate::Bmps) on [`Gaussian`](crate::Gaussian) items.
    Simd,
    /// [`Bmps`](crate::Bmps) on a [`Selection`](crate::Selection) of any items, with features from tables.
    Tables,
    /// An engine that a model or policy brings of its own.
    Own,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Reference => "reference",
            Self::Simd => "simd",
            Self::Tables => "tables",
            Self::Own => "own",
        })
    }
}

/// All that an engine needs to know of a [`Bmps`](crate::Bmps) policy over VOI's three features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BmpsWeights {
    /// The weights on myopic, item and full VOI.
    pub voi: [f64; 3],
    /// The cost of future computations.
    pub cost: f64,
    /// The inverse temperature.
    pub beta: f64,
}

/// The episodes that a batch is about to run.
#[non_exhaustive]
pub struct Request<'a, M: MetalevelMdp> {
    /// Where their truth comes from.
    pub worlds: Worlds<'a, M>,
    /// What to record of them.
    pub detail: Detail<'a>,
    /// The policies, if every one of them [is BMPS](crate::Policy::as_bmps).
    pub bmps: Option<Arc<[BmpsWeights]>>,
}

impl<M: MetalevelMdp> Clone for Request<'_, M> {
    fn clone(&self) -> Self {
        Self { bmps: self.bmps.clone(), ..*self }
    }
}

/// Runs the episodes of a [`Request`], a block at a time and on any thread.
pub trait BlockRunner: Send + Sync {
    /// How many jobs to give it at a time. Progress is shown, and work cancelled, between blocks.
    fn block_size(&self) -> u64 {
        64
    }

    /// Whether it can run the policy at this position. The jobs of any other go to the reference engine.
    fn serves(&self, _policy: usize) -> bool {
        true
    }

    /// Runs `jobs`. An episode must depend on nothing but the `seed` and its job.
    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block>;

    /// Anything that users should know of the blocks run so far, as a clause.
    fn remark(&self) -> Option<String> {
        None
    }
}

/// An engine that is on offer. Nothing is set up until the offer is taken.
///
/// ```
/// use metamdp::*;
///
/// /// Stopping at once needs no simulation of beliefs.
/// struct Hasty;
///
/// impl Policy<Selection<Bernoulli>> for Hasty {
///     fn act(&self, _: &Selection<Bernoulli>, _: &SelectionBelief<Bernoulli>, _: &mut SimRng) -> Action<Sample> {
///         Action::Stop
///     }
///
///     fn offers<'a>(&'a self, mdp: &'a Selection<Bernoulli>, request: Request<'a, Selection<Bernoulli>>) -> Vec<Offer<'a>> {
///         vec![Offer::new(Engine::Own, "it takes the only item", move || match (mdp.priors(), request.worlds, request.detail) {
///             (&[only], Worlds::Prior, Detail::Outcome) => Ok(Box::new(TakeIt(only)) as _),
///             _ => Err(Error::Unsupported("it serves only the outcomes of one item".into())),
///         })]
///     }
/// }
///
/// struct TakeIt(Bernoulli);
///
/// impl BlockRunner for TakeIt {
///     fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
///         let mut block = Block::default();
///         for job in jobs {
///             let mut episode = Episode::default();
///             episode.stop_value = self.0.mean();
///             episode.utility = self.0.sample_value(&mut SimRng::stream(seed, job.stream));
///             block.episodes.push(episode);
///         }
///         Ok(block)
///     }
/// }
///
/// let mdp = Selection::new(vec![Bernoulli::UNIFORM], Costs::new(0.01, 0.0)?, 10)?;
/// assert_eq!(evaluate(&mdp, &Hasty, Worlds::Prior, Batch::new(100, 1))?.engine, Engine::Own);
/// # Ok::<(), Error>(())
/// ```
pub struct Offer<'a, R = Box<dyn BlockRunner + 'a>> {
    pub(crate) engine: Engine,
    pub(crate) merit: &'static str,
    pub(crate) start: Box<dyn FnOnce() -> Result<R> + 'a>,
}

impl<'a, R> Offer<'a, R> {
    /// An offer of `engine`, whose `merit` is a clause that results give as the reason for it.
    ///
    /// `start` sets it up. It declines with [`Error::Unsupported`](crate::Error::Unsupported) and a clause that says
    /// why, and the next offer is tried. Any other error ends the work.
    pub fn new(engine: Engine, merit: &'static str, start: impl FnOnce() -> Result<R> + 'a) -> Self {
        Self { engine, merit, start: Box::new(start) }
    }
}
