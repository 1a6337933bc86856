//! Particles for any model, and any policy that gives its probabilities.

use crate::{
    behaviour::Agent,
    engine::particles::{ParticleSource, Particles, Quantity},
    error::{Error, Result},
    mdp::{Action, Belief, Computation, MetalevelMdp, World},
    policy::Policy,
    rng::SimRng,
};
use std::sync::Arc;

pub(super) struct Plain<M: MetalevelMdp, P> {
    agent: Arc<Agent<M, P>>,
    /// The computation that samples each item.
    looks: Vec<M::Computation>,
    spread: fn(&M::Belief, usize) -> f64,
}

impl<M: MetalevelMdp, P: Policy<M>> Plain<M, P> {
    /// Refuses an `agent` whose actions an eye tracker cannot tell apart, or that leaves real trials no chance.
    pub fn new(agent: Arc<Agent<M, P>>, spread: fn(&M::Belief, usize) -> f64) -> Result<Self> {
        let (mdp, prior) = (agent.mdp(), agent.mdp().initial_belief());
        let mut looks = Vec::from_iter(mdp.computations(&prior));
        looks.sort_by_key(|look| look.item());
        if !looks.is_empty()
            && !looks.iter().map(|look| look.item()).eq((0..prior.expected_utilities().count()).map(Some))
        {
            return Err(Error::Unsupported("following a trial needs a model with one computation an item".into()));
        }
        for policy in agent.policies().iter().filter(|_| agent.lapse() == 0.0) {
            let chances = policy.probabilities(mdp, &prior).ok_or_else(unknown_chances)?;
            if chances.iter().filter(|chance| chance.1 > 0.0).count() <= looks.len() {
                let problem = "is 0 and the policy is greedy, so most trials have no chance at all; give a `lapse` \
                               above 0, or a lower `beta`";
                return Err(Error::parameter("lapse", problem));
            }
        }
        Ok(Self { agent, looks, spread })
    }
}

fn unknown_chances() -> Error {
    Error::Unsupported("following a trial needs a policy that gives its probabilities in every belief".into())
}

impl<M: MetalevelMdp, P: Policy<M>> ParticleSource for Plain<M, P> {
    fn start(&self, values: &[f64], policies: &[u32], rng: &mut SimRng) -> Result<Box<dyn Particles + '_>> {
        let prior = self.agent.mdp().initial_belief();
        let particle = |&policy: &u32| {
            Ok(Particle::<M> { policy, belief: prior.clone(), world: prior.sample_world_given(values, rng)? })
        };
        Ok(Box::new(Cloud {
            model: self,
            particles: policies.iter().map(particle).collect::<Result<_>>()?,
            chances: vec![0.0; policies.len() * (values.len() + 1)],
            items: values.len(),
            vocs: Vec::new(),
        }))
    }
}

struct Particle<M: MetalevelMdp> {
    policy: u32,
    belief: M::Belief,
    /// The values are given, but any other hidden facts are the particle's own.
    world: World<M>,
}

struct Cloud<'a, M: MetalevelMdp, P> {
    model: &'a Plain<M, P>,
    particles: Vec<Particle<M>>,
    items: usize,
    /// For each particle, the chance of sampling each item and then that of stopping.
    chances: Vec<f64>,
    /// The values of those actions; empty until they are asked for.
    vocs: Vec<f64>,
}

impl<M: MetalevelMdp, P: Policy<M>> Cloud<'_, M, P> {
    fn work_out_vocs(&mut self) {
        let agent = &self.model.agent;
        self.vocs.resize(self.chances.len(), f64::NAN);
        for (particle, vocs) in self.particles.iter().zip(self.vocs.chunks_mut(self.items + 1)) {
            let policy = &agent.policies()[particle.policy as usize];
            for (look, voc) in policy.values_of_computation(agent.mdp(), &particle.belief).into_iter().flatten() {
                vocs[look.item().unwrap_or(self.items)] = voc;
            }
        }
    }
}

impl<M: MetalevelMdp, P: Policy<M>> Particles for Cloud<'_, M, P> {
    fn rate(&mut self) -> Result<()> {
        let agent = &self.model.agent;
        self.chances.fill(0.0);
        self.vocs.clear();
        for (particle, chances) in self.particles.iter().zip(self.chances.chunks_mut(self.items + 1)) {
            let policy = &agent.policies()[particle.policy as usize];
            for (action, chance) in policy.probabilities(agent.mdp(), &particle.belief).ok_or_else(unknown_chances)? {
                let item = if let Action::Compute(look) = action { look.item() } else { None };
                chances[item.unwrap_or(self.items)] += chance;
            }
        }
        Ok(())
    }

    fn read(&mut self, quantity: Quantity, column: &mut [f64]) {
        if matches!(quantity, Quantity::Voc(_)) && self.vocs.is_empty() {
            self.work_out_vocs();
        }
        for (index, (own, Particle { belief, .. })) in column.iter_mut().zip(&self.particles).enumerate() {
            let first = index * (self.items + 1);
            *own = match quantity {
                Quantity::Stop => self.chances[first + self.items],
                Quantity::GoOn => self.chances[first..first + self.items].iter().sum(),
                Quantity::Look(item) => self.chances[first + item],
                Quantity::Choice(item) => chance_of_choice(belief.expected_utilities(), item),
                Quantity::Mean(item) => belief.expected_utilities().nth(item).unwrap_or(f64::NAN),
                Quantity::Precision(item) => (self.model.spread)(belief, item).powi(-2),
                Quantity::Voc(item) => self.vocs[first + item],
            };
        }
    }

    fn resample(&mut self, parents: &[u32]) {
        let child = |&parent: &u32| {
            let Particle { policy, belief, world } = &self.particles[parent as usize];
            Particle::<M> { policy: *policy, belief: belief.clone(), world: world.clone() }
        };
        self.particles = parents.iter().map(child).collect();
    }

    fn sample(&mut self, item: usize, rng: &mut SimRng) {
        for Particle { belief, world, .. } in &mut self.particles {
            self.model.agent.mdp().transition(belief, self.model.looks[item], world, rng);
        }
    }
}

/// The chance of choosing `item`, where those with the highest of the `means` share it.
fn chance_of_choice(means: impl Iterator<Item = f64>, item: usize) -> f64 {
    let (mut best, mut ties, mut own) = (f64::NEG_INFINITY, 0.0, f64::NAN);
    for (index, mean) in means.enumerate() {
        ties = if mean > best { 1.0 } else { ties + f64::from(mean == best) };
        best = best.max(mean);
        own = if index == item { mean } else { own };
    }
    if own == best { 1.0 / ties } else { 0.0 }
}
