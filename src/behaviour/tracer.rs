//! Simulators that can show the beliefs behind a trial.

use super::Agent;
use crate::{
    engine::{Lapsing, rollout_with},
    error::Result,
    item::ItemBelief,
    mdp::{Action, Belief, MetalevelMdp},
    models::{Sample, Selection, SelectionBelief},
    policy::Policy,
    rng::SimRng,
    trial::{Simulator, Trial},
};

/// What an agent believes about one item, before it acts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ItemState {
    /// The item's true value.
    pub value: f64,
    /// The mean of the belief.
    pub mean: f64,
    /// Its spread.
    pub spread: f64,
    /// Whether the item is sampled next.
    pub is_sampled: bool,
}

/// A [`Simulator`] whose beliefs can be watched, as traces and the policy map need.
pub trait Tracer: Simulator {
    /// Answers `design` as its trial with this `number`. `watch` sees every item before each sample, and at the end.
    fn trace(
        &self,
        design: &Trial,
        number: usize,
        rng: &mut SimRng,
        watch: &mut dyn FnMut(&[ItemState]),
    ) -> Result<Trial>;
}

impl<I: ItemBelief, P: Policy<Selection<I>>> Tracer for Agent<Selection<I>, P> {
    fn trace(
        &self,
        design: &Trial,
        number: usize,
        rng: &mut SimRng,
        watch: &mut dyn FnMut(&[ItemState]),
    ) -> Result<Trial> {
        let (values, mut trial) = (self.values(design.ratings()), design.unanswered());
        let world = self.mdp().initial_belief().sample_world_given(&values, rng)?;
        let look = |belief: &SelectionBelief<I>, action: Action<Sample>| {
            let state = |(index, (item, &value)): (usize, (&I, &f64))| ItemState {
                value,
                mean: item.mean(),
                spread: item.spread(),
                is_sampled: action == Action::Compute(Sample(index)),
            };
            watch(&Vec::from_iter(belief.items().iter().zip(&values).enumerate().map(state)));
            if let Action::Compute(Sample(item)) = action {
                trial.look(item, self.ms_per_sample());
            }
        };
        let policy =
            Lapsing::<Selection<I>> { policy: &self.policies()[number % self.policies().len()], rate: self.lapse() };
        let episode = rollout_with(self.mdp(), &policy, &world, rng, look)?;
        Ok(Trial { choice: policy.choice(episode.choice, values.len(), rng), ..trial })
    }
}
