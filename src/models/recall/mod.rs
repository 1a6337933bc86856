//! How long to search one's memory before giving up (Callaway, Griffiths, Norman & Zhang, 2023).

mod prospects;

pub(crate) use prospects::Prospects;

use super::{Gaussian, Sample};
use crate::{
    error::{Error, Result, finite, non_negative, within},
    item::ItemBelief,
    mdp::{Belief, MetalevelMdp, Voi},
    rng::SimRng,
};
use prospects::{at_once, strength};
use std::{fmt, sync::Arc};

/// The progress at which the memory is recalled, and what that earns.
const THRESHOLD: f64 = 1.0;
const REWARD: f64 = 3.0;
const MAX_STEPS: usize = 2000;
/// The lattice of full VOI, in points to a standard deviation of the noise.
const POINTS: f64 = 6.0;

/// The metalevel MDP in which each computation adds N(strength, sigma²) to the progress of a memory search.
/// Reaching 1 ends the trial and earns 3 (option 1); giving up earns 0 (option 0).
///
/// Thinking here makes the answer, so the VOI features are rewards: myopic VOI is that of the next step, and
/// item and full VOI that of going on for free to the last. They come from a lattice, good to about 1e-4.
///
/// ```
/// use metamdp::{Gaussian, Recall, exact::RecallOptimum};
/// let mdp = Recall::new(Gaussian::new(-0.002, 0.186_f64.powi(-2), 0.139)?, 0.014, 150)?;
/// assert!((RecallOptimum::new(&mdp)?.optimum().value - 1.289).abs() < 1e-3);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone)]
pub struct Recall {
    prior: Gaussian,
    sample_cost: f64,
    max_samples: usize,
    when_free: Arc<Prospects>,
}

/// The state of a [`Recall`] problem.
#[derive(Clone, Copy, Debug)]
pub struct RecallBelief {
    prior: Gaussian,
    steps: usize,
    progress: f64,
}

/// The truth of a [`Recall`] problem: the memory's strength, and the noise of each step still to come.
#[derive(Clone, Debug)]
pub struct RecallWorld {
    strength: f64,
    noise_seed: u64,
    drawn_in: RecallBelief,
}

impl Recall {
    /// A search of at most `max_samples` steps (up to 2,000) at `sample_cost` each. `strength` is the prior, with
    /// the noise of a step as its `sigma`, which must be at least 0.002.
    pub fn new(strength: Gaussian, sample_cost: f64, max_samples: usize) -> Result<Self> {
        let (sample_cost, max_samples) =
            (non_negative("sample_cost", sample_cost)?, within("max_samples", max_samples, 0..=MAX_STEPS)?);
        within("sigma", strength.sigma(), 0.002..=1000.0)?;
        within("mean", strength.mean(), -1000.0..=1000.0)?;
        let when_free = Arc::new(Prospects::new(&strength, 0.0, max_samples, POINTS)?);
        Ok(Self { prior: strength, sample_cost, max_samples, when_free })
    }

    /// The prior over the strength, with the noise of a step.
    pub fn prior(&self) -> Gaussian {
        self.prior
    }

    /// The cost of a step.
    pub fn sample_cost(&self) -> f64 {
        self.sample_cost
    }

    /// The most steps.
    pub fn max_samples(&self) -> usize {
        self.max_samples
    }

    fn can_go_on(&self, belief: &RecallBelief) -> bool {
        !belief.is_recalled() && belief.steps < self.max_samples
    }
}

impl fmt::Debug for Recall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Recall");
        fields.field("prior", &self.prior).field("sample_cost", &self.sample_cost);
        fields.field("max_samples", &self.max_samples).finish()
    }
}

impl RecallBelief {
    /// The steps so far.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// The progress so far.
    pub fn progress(&self) -> f64 {
        self.progress
    }

    /// Whether the progress has reached 1.
    pub fn is_recalled(&self) -> bool {
        self.progress >= THRESHOLD
    }

    fn step(&mut self, world: &RecallWorld) {
        let noise = SimRng::stream(world.noise_seed, self.steps as u64).normal();
        (self.steps, self.progress) = (self.steps + 1, self.progress + world.strength + self.prior.sigma() * noise);
    }

    fn world(&self, strength: f64, rng: &mut SimRng) -> RecallWorld {
        RecallWorld { strength, noise_seed: rng.index(usize::MAX) as u64, drawn_in: *self }
    }

    fn worth(&self, option: usize) -> f64 {
        if option == 1 && self.is_recalled() { REWARD } else { 0.0 }
    }
}

impl Belief for RecallBelief {
    type World = RecallWorld;

    fn expected_utilities(&self) -> impl Iterator<Item = f64> {
        [self.worth(0), self.worth(1)].into_iter()
    }

    fn sample_world(&self, rng: &mut SimRng) -> RecallWorld {
        let (mean, variance) = strength(&self.prior, self.steps, self.progress);
        self.world(mean + variance.sqrt() * rng.normal(), rng)
    }

    fn sample_world_given(&self, values: &[f64], rng: &mut SimRng) -> Result<RecallWorld> {
        let &[strength] = values else { return Err(Error::parameter("values", "must be one number, the strength")) };
        Ok(self.world(finite("values", strength)?, rng))
    }
}

impl MetalevelMdp for Recall {
    type Belief = RecallBelief;
    type Computation = Sample;

    const HAS_FIXED_OPTIONS: bool = false;

    fn initial_belief(&self) -> RecallBelief {
        RecallBelief { prior: self.prior, steps: 0, progress: 0.0 }
    }

    fn computations(&self, belief: &RecallBelief) -> impl Iterator<Item = Sample> {
        self.can_go_on(belief).then_some(Sample(0)).into_iter()
    }

    fn cost(&self, _: &RecallBelief, _: Sample) -> f64 {
        self.sample_cost
    }

    fn transition(&self, belief: &mut RecallBelief, _: Sample, world: &RecallWorld, _: &mut SimRng) {
        belief.step(world);
    }

    fn utility(&self, world: &RecallWorld, option: usize) -> f64 {
        let mut belief = world.drawn_in;
        while self.can_go_on(&belief) {
            belief.step(world);
        }
        belief.worth(option)
    }

    fn earned(&self, belief: &RecallBelief, _: &RecallWorld, option: usize) -> f64 {
        belief.worth(option)
    }

    fn choose(&self, belief: &RecallBelief, _: &mut SimRng) -> usize {
        usize::from(belief.is_recalled())
    }
}

impl Voi for Recall {
    fn voi_myopic(&self, belief: &RecallBelief, _: Sample) -> f64 {
        if self.can_go_on(belief) { at_once(&self.prior, belief.steps, belief.progress) } else { 0.0 }
    }

    fn voi_item(&self, belief: &RecallBelief, _: Sample) -> f64 {
        self.voi_full(belief)
    }

    fn voi_full(&self, belief: &RecallBelief) -> f64 {
        let later = if self.can_go_on(belief) { self.when_free.of(belief.steps, belief.progress) } else { 0.0 };
        (self.voi_myopic(belief, Sample(0)) + later).min(REWARD)
    }

    fn voi_full_bounds(&self, _: &RecallBelief) -> (f64, f64) {
        (0.0, REWARD)
    }
}
