//! The reference engine: blocks of plain rollouts.

use super::{lapse::Lapsing, rollout::follow};
use crate::{
    error::{Error, Result},
    mdp::{Action, Belief, Block, BlockRunner, Computation, Detail, Job, MetalevelMdp, Worlds},
    policy::Policy,
    rng::SimRng,
};

pub(super) type Myopic<M> = fn(&M, &<M as MetalevelMdp>::Belief, <M as MetalevelMdp>::Computation) -> f64;

pub(super) struct Reference<'a, M: MetalevelMdp> {
    pub mdp: &'a M,
    pub policies: Vec<&'a dyn Policy<M>>,
    pub worlds: Worlds<'a, M>,
    pub detail: Detail<'a>,
    /// Myopic VOI, if expected gains are to be recorded.
    pub myopic: Option<Myopic<M>>,
    pub prior: M::Belief,
    /// The chance of a random action, in each step and in the choice.
    pub lapse: f64,
}

impl<M: MetalevelMdp> BlockRunner for Reference<'_, M> {
    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        let mut block = Block::default();
        jobs.iter().try_for_each(|job| self.run_one(&mut SimRng::stream(seed, job.stream), job.policy, &mut block))?;
        Ok(block)
    }
}

impl<M: MetalevelMdp> Reference<'_, M> {
    fn run_one(&self, rng: &mut SimRng, policy: usize, block: &mut Block) -> Result<()> {
        let Self { mdp, detail, .. } = *self;
        let world = self.worlds.draw(&self.prior, rng)?;
        let (first_look, first_evidence, mut gain) = (block.looks.len(), block.evidence.len(), 0.0);
        if let Detail::Evidence(values) = detail {
            block.evidence.resize(first_evidence + self.prior.expected_utilities().count() * values.len(), 0.0);
        }
        let record = |belief: &M::Belief, action: Action<M::Computation>| match (action, self.myopic) {
            (Action::Compute(computation), Some(myopic)) => gain += myopic(mdp, belief, computation),
            (Action::Stop, Some(_)) => block.expected_gains.push(gain),
            _ if !detail.has_looks() => {}
            (Action::Compute(computation), None) => block.looks.extend(computation.item().map(|item| item as u32)),
            (Action::Stop, None) => {
                block.look_ranges.push(first_look..block.looks.len());
                block.final_means.extend(belief.expected_utilities());
            }
        };
        let compute = |belief: &mut M::Belief, computation, rng: &mut SimRng| {
            if let Detail::Evidence(values) = detail {
                return mdp.weigh_transition(
                    belief,
                    computation,
                    &world,
                    rng,
                    values,
                    &mut block.evidence[first_evidence..],
                );
            }
            mdp.transition(belief, computation, &world, rng);
            Ok(())
        };
        let policy = Lapsing { policy: self.policies[policy], rate: self.lapse };
        let mut episode = follow(mdp, &policy, &world, rng, record, compute)?;
        episode.choice = policy.choice(episode.choice, self.prior.expected_utilities().count(), rng);
        for (what, value) in [("stop value", episode.stop_value), ("cost", episode.cost), ("myopic VOI", gain)] {
            if !value.is_finite() {
                return Err(Error::Model(format!(
                    "the model gave a {what} of {value} in the world {world:?}; run its laws to find the cause"
                )));
            }
        }
        block.episodes.push(episode);
        Ok(())
    }
}
