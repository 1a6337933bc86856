//! The metalevel MDP: beliefs, computations, and what a model may offer besides.

mod episodes;
mod features;
mod offer;
mod parts;

pub(crate) use episodes::same_options;
pub use episodes::{Block, Detail, Episode, Job, Worlds};
pub use features::Features;
pub(crate) use features::{Measure, VOI_NAMES};
pub use offer::{BlockRunner, BmpsWeights, Engine, Offer, Request};
pub use parts::{Combination, Layout, Part, Parts};

use crate::{
    error::{Error, Result},
    math::argmax::{argmax, maximum},
    rng::SimRng,
};
use std::{fmt::Debug, hash::Hash};

/// What the agent knows: a distribution over worlds, plus any memory (focus, steps taken).
pub trait Belief: Clone + Debug + Send + Sync + 'static {
    /// The hidden truth that computations give evidence about.
    type World: Clone + Debug + Send + Sync + 'static;

    /// The expected utility of each option, in option order.
    fn expected_utilities(&self) -> impl Iterator<Item = f64>;

    /// Draws a world from this belief.
    fn sample_world(&self, rng: &mut SimRng) -> Self::World;

    /// Draws a world whose options have these true values; needed only to simulate rated items.
    fn sample_world_given(&self, _values: &[f64], _rng: &mut SimRng) -> Result<Self::World> {
        Err(Error::Unsupported("this model cannot be given option values: implement `sample_world_given`".into()))
    }
}

/// One mental operation. Stopping is not one: see [`Action`].
pub trait Computation: Copy + Eq + Hash + Debug + Send + Sync + 'static {
    /// The option that an eye tracker would see being looked at, if any.
    fn item(self) -> Option<usize> {
        None
    }
}

/// What a policy decides at each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action<C> {
    /// Pay for one more computation.
    Compute(C),
    /// Choose an option now (the papers' ⊥).
    Stop,
}

/// The world type of a model.
pub type World<M> = <<M as MetalevelMdp>::Belief as Belief>::World;

/// The problem of deciding what to think about and when to stop.
pub trait MetalevelMdp: Send + Sync + 'static {
    /// The agent's state.
    type Belief: Belief;
    /// The agent's operations.
    type Computation: Computation;

    /// Whether each option is the same act in every belief, so that expected utilities are martingales. If not,
    /// as when thinking makes an answer or an option stands for a whole plan, override [`earned`](Self::earned).
    const HAS_FIXED_OPTIONS: bool = true;

    /// The prior.
    fn initial_belief(&self) -> Self::Belief;

    /// The computations on offer. They must run out eventually, so the horizon lives in the model.
    fn computations(&self, belief: &Self::Belief) -> impl Iterator<Item = Self::Computation>;

    /// The price of `computation`, including any switch cost; never negative.
    fn cost(&self, belief: &Self::Belief, computation: Self::Computation) -> f64;

    /// Performs `computation` in `world` and updates the belief.
    fn transition(
        &self,
        belief: &mut Self::Belief,
        computation: Self::Computation,
        world: &World<Self>,
        rng: &mut SimRng,
    );

    /// What `option` is really worth.
    fn utility(&self, world: &World<Self>, option: usize) -> f64;

    /// What `option` really earns if it is taken in `belief`. Where that depends on the belief,
    /// [`utility`](Self::utility) is what it would earn after every computation, with the world known.
    fn earned(&self, _belief: &Self::Belief, world: &World<Self>, option: usize) -> f64 {
        self.utility(world, option)
    }

    /// The option taken on stopping: the best looking, ties broken at random.
    fn choose(&self, belief: &Self::Belief, rng: &mut SimRng) -> usize {
        argmax(belief.expected_utilities(), rng)
    }

    /// The expected utility of [`choose`](Self::choose); override the two together.
    fn stop_value(&self, belief: &Self::Belief) -> f64 {
        maximum(belief.expected_utilities())
    }

    /// As [`transition`](Self::transition), also adding to `evidence` the log-likelihood of the outcome: for each
    /// option in turn, had it each of these `values`. Needed only to reweight episodes from one world to another.
    fn weigh_transition(
        &self,
        _belief: &mut Self::Belief,
        _computation: Self::Computation,
        _world: &World<Self>,
        _rng: &mut SimRng,
        _values: &[f64],
        _evidence: &mut [f64],
    ) -> Result<()> {
        Err(Error::Unsupported("this model's episodes cannot be reweighted: implement `weigh_transition`".into()))
    }

    /// Engines that may run these episodes faster than the reference engine does, the best first.
    fn offers<'a>(&'a self, _request: Request<'a, Self>) -> Vec<Offer<'a>>
    where
        Self: Sized,
    {
        Vec::new()
    }
}

/// Value-of-information features: deterministic, free of costs, and ordered
/// `0 <= myopic <= item <= full`. They unlock [`Bmps`](crate::Bmps).
pub trait Voi: MetalevelMdp {
    /// The gain in stop value expected from performing `computation` once.
    fn voi_myopic(&self, belief: &Self::Belief, computation: Self::Computation) -> f64;

    /// The gain expected from learning everything about the part of the world that `computation` examines.
    fn voi_item(&self, belief: &Self::Belief, computation: Self::Computation) -> f64;

    /// The gain expected from learning the whole world.
    fn voi_full(&self, belief: &Self::Belief) -> f64;

    /// The gain expected from performing `computation` `samples` times, if the model can say.
    fn voi_samples(&self, belief: &Self::Belief, computation: Self::Computation, samples: usize) -> Option<f64> {
        (samples == 1).then(|| self.voi_myopic(belief, computation))
    }

    /// Cheap lower and upper bounds on [`voi_full`](Self::voi_full), which often spare a policy computing it.
    fn voi_full_bounds(&self, belief: &Self::Belief) -> (f64, f64) {
        let items = self.computations(belief).map(|computation| self.voi_item(belief, computation));
        (maximum(items.chain([0.0])), f64::INFINITY)
    }

    /// The features that suit this model, for [`optimize_over`](crate::optimize_over) and the command line.
    fn features(&self) -> Features<Self>
    where
        Self: Sized,
    {
        Features::voi()
    }
}

/// `value`, or an error that names the `quantity` if the model gave no finite number for it in `belief`.
#[inline]
pub(crate) fn checked(quantity: &str, value: f64, belief: &impl Debug) -> Result<f64> {
    if value.is_finite() { Ok(value) } else { Err(not_a_number(quantity, value, belief)) }
}

#[cold]
fn not_a_number(quantity: &str, value: f64, belief: &dyn Debug) -> Error {
    Error::Model(format!(
        "the model gave {value} as its {quantity} in the belief {belief:?}; run `laws::check` on it to find the cause"
    ))
}

/// A model whose computations have finitely many outcomes. It can be solved exactly.
pub trait Finite: MetalevelMdp {
    /// A hashable stand-in for a belief (beliefs hold floats).
    type Key: Eq + Hash + Send + Sync + 'static;

    /// The settings that make a problem large, as a refusal should name them.
    const SIZES: &'static str = "its size";

    /// Every belief that `computation` can lead to, with its probability.
    fn outcomes(
        &self,
        belief: &Self::Belief,
        computation: Self::Computation,
    ) -> impl Iterator<Item = (Self::Belief, f64)>;

    /// Equal only for identical beliefs.
    fn key(&self, belief: &Self::Belief) -> Self::Key;

    /// Equal also for beliefs that differ only by relabelling.
    fn symmetric_key(&self, belief: &Self::Belief) -> Self::Key {
        self.key(belief)
    }

    /// `Some(self)` for a model that implements [`Parts`], which lets the solver go much further.
    fn parts(&self) -> Option<&dyn Parts<Self::Belief, Self::Computation, Self::Key>> {
        None
    }
}
