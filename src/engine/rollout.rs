//! One episode: the loop that serves every model and policy.

use crate::{
    error::Result,
    mdp::{Action, Computation, Episode, MetalevelMdp, World},
    policy::Policy,
    rng::SimRng,
};

/// Follows `policy` in `world` from the prior until it stops or no computation is left.
///
/// It is an error if the model leaves the policy no sound choice, as a VOI feature of NaN does.
pub fn rollout<M: MetalevelMdp, P: Policy<M> + ?Sized>(
    mdp: &M,
    policy: &P,
    world: &World<M>,
    rng: &mut SimRng,
) -> Result<Episode> {
    rollout_with(mdp, policy, world, rng, |_, _| {})
}

/// As [`rollout`], showing `watch` each belief with the action taken in it. The last action is
/// always [`Action::Stop`].
pub fn rollout_with<M: MetalevelMdp, P: Policy<M> + ?Sized>(
    mdp: &M,
    policy: &P,
    world: &World<M>,
    rng: &mut SimRng,
    watch: impl FnMut(&M::Belief, Action<M::Computation>),
) -> Result<Episode> {
    follow(mdp, policy, world, rng, watch, |belief, computation, rng| {
        mdp.transition(belief, computation, world, rng);
        Ok(())
    })
}

/// As [`rollout_with`], with `compute` making each transition.
pub(super) fn follow<M: MetalevelMdp, P: Policy<M> + ?Sized>(
    mdp: &M,
    policy: &P,
    world: &World<M>,
    rng: &mut SimRng,
    mut watch: impl FnMut(&M::Belief, Action<M::Computation>),
    mut compute: impl FnMut(&mut M::Belief, M::Computation, &mut SimRng) -> Result<()>,
) -> Result<Episode> {
    let mut belief = mdp.initial_belief();
    let mut episode = Episode::default();
    let mut focus = None;
    loop {
        let exhausted = mdp.computations(&belief).next().is_none();
        let action = if exhausted { Action::Stop } else { policy.try_act(mdp, &belief, rng)? };
        watch(&belief, action);
        let Action::Compute(computation) = action else { break };
        episode.cost += mdp.cost(&belief, computation);
        episode.samples += 1;
        if let Some(item) = computation.item() {
            episode.fixations += usize::from(focus.replace(item) != Some(item));
        }
        compute(&mut belief, computation, rng)?;
    }
    let choice = mdp.choose(&belief, rng);
    Ok(Episode { choice, stop_value: mdp.stop_value(&belief), utility: mdp.earned(&belief, world, choice), ..episode })
}
