//! One episode: the loop that serves every model and policy.

use crate::{
    error::Result,
    mdp::{Action, Computation, MetalevelMdp, World},
    policy::Policy,
    rng::SimRng,
};

/// How one episode ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Episode {
    /// The option chosen, counted from 0.
    pub choice: usize,
    /// What the agent expected the chosen option to be worth.
    pub stop_value: f64,
    /// What the chosen option is really worth.
    pub utility: f64,
    /// The cost of all computations.
    pub cost: f64,
    /// The number of computations.
    pub samples: usize,
    /// The number of unbroken runs of computations on one item.
    pub fixations: usize,
}

impl Episode {
    /// The metalevel reward: the stop value less the costs.
    pub fn reward(&self) -> f64 {
        self.stop_value - self.cost
    }
}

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
    mut watch: impl FnMut(&M::Belief, Action<M::Computation>),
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
        mdp.transition(&mut belief, computation, world, rng);
    }
    let choice = mdp.choose(&belief, rng);
    Ok(Episode { choice, stop_value: mdp.stop_value(&belief), utility: mdp.utility(world, choice), ..episode })
}

/// One episode of a batch: which policy acts, and which random numbers it meets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Job {
    pub policy: usize,
    pub stream: u64,
}

/// What either engine reports of a block of jobs, in job order.
#[derive(Debug, Default)]
pub(crate) struct Block {
    pub episodes: Vec<Episode>,
    /// If asked for: each episode's sum of the myopic VOI of its computations.
    pub expected_gains: Vec<f64>,
    /// If asked for: the item of every look, with each episode's range in `look_ranges`.
    pub looks: Vec<u32>,
    pub look_ranges: Vec<std::ops::Range<usize>>,
    /// If looks are asked for: each episode's final expected utilities, one after another.
    pub final_means: Vec<f64>,
}

impl Block {
    pub fn looks_of(&self, position: usize) -> &[u32] {
        &self.looks[self.look_ranges[position].clone()]
    }
}
