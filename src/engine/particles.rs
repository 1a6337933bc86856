//! Many episodes that all take the same, observed, actions: the particles of a filter.

use crate::{error::Result, rng::SimRng};

/// Something that each particle has a number for. Chances are its policy's, before any lapse.
#[derive(Clone, Copy)]
pub(crate) enum Quantity {
    /// The chance of stopping.
    Stop,
    /// The chance of not stopping, which keeps its digits where it is small.
    GoOn,
    /// The chance of sampling this item.
    Look(usize),
    /// The chance of choosing this item on stopping.
    Choice(usize),
    Mean(usize),
    Precision(usize),
    /// The value of sampling this item; NaN if the policy has none.
    Voc(usize),
}

/// The particles of one trial. Each has a policy and a belief.
pub(crate) trait Particles {
    /// Has each policy rate the actions on offer, as chances and values of computation need.
    fn rate(&mut self) -> Result<()>;

    fn read(&mut self, quantity: Quantity, column: &mut [f64]);

    /// Makes each particle a copy of its parent.
    fn resample(&mut self, parents: &[u32]);

    /// Gives each particle a sample of `item` of its own.
    fn sample(&mut self, item: usize, rng: &mut SimRng);
}

/// A model and its policies, as a filter uses them.
pub(crate) trait ParticleSource: Send + Sync {
    /// A particle at the prior for each of `policies`, a multiple of 16, where the items have these true `values`.
    fn start(&self, values: &[f64], policies: &[u32], rng: &mut SimRng) -> Result<Box<dyn Particles + '_>>;
}
