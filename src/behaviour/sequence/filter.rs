//! An agent, set up to follow trials.

use super::{
    SequenceScore, Steps,
    pass::{FAMILIES, Pass},
    plain::Plain,
};
use crate::{
    behaviour::Agent,
    engine::{
        choose,
        particles::ParticleSource,
        simd::{Kernel, Prior},
    },
    error::{Error, Result, within},
    item::ItemBelief,
    mdp::{Belief, BmpsWeights, Engine, MetalevelMdp, Offer},
    models::Selection,
    policy::Policy,
    rng::SimRng,
    trial::Trial,
};
use std::sync::Arc;

/// The most particles times items.
const MAX_BELIEFS: usize = 4_000_000;
/// The most particles that a trial gets by default.
const MOST_BY_DEFAULT: usize = 65_536;
/// A pilot has this many times fewer particles.
const PILOT: usize = 4;
/// The error of an ordinary trial's score times the root of its particles, and the most times as many particles that
/// a trial with a larger one gets.
const ORDINARY_NOISE: f64 = 5.0;
const MOST_TIMES: f64 = 8.0;

type Source = Box<dyn ParticleSource>;
type Valuation = dyn Fn(&[f64]) -> Vec<f64> + Send + Sync;

/// Follows trials as an [`Agent`] would have lived them. One of its policies, each as likely, serves a whole trial.
pub struct ParticleFilter {
    pub(super) source: Source,
    /// From ratings to values.
    pub(super) values: Box<Valuation>,
    pub(super) policies: usize,
    pub(super) items: usize,
    pub(super) max_samples: usize,
    pub(super) lapse: f64,
    bmps: Option<Vec<BmpsWeights>>,
    step_ms: f64,
    engine: Engine,
}

impl ParticleFilter {
    /// The filter of an `agent` whose policies give their probabilities. Without lapses they must not be greedy.
    pub fn new<I: ItemBelief, P: Policy<Selection<I>> + 'static>(agent: Agent<Selection<I>, P>) -> Result<Self> {
        let (mdp, lapse) = (agent.mdp().clone(), agent.lapse());
        let (max_samples, bmps) = (mdp.max_samples(), bmps_of(&agent));
        let start = move || {
            let prior = |item: &I| item.as_gaussian().map(|[mean, precision, sigma]| Prior { mean, precision, sigma });
            let served = mdp.priors().iter().map(prior).collect::<Option<Vec<_>>>().zip(bmps);
            let (priors, policies) =
                served.ok_or_else(|| Error::Unsupported("it serves only BMPS on Gaussian items".into()))?;
            Ok(Box::new(Kernel::new(priors, mdp.costs(), max_samples, &policies, lapse)?) as Source)
        };
        let offer = Offer::new(Engine::Simd, "it is the fastest for BMPS on Gaussian items", start);
        Self::choosing(vec![offer], agent, max_samples, |belief, item| belief.items()[item].spread())
    }

    /// The same for any model that offers one computation an item until `max_samples` are taken. `spread` gives the
    /// standard deviation of a belief about an item.
    pub fn over<M: MetalevelMdp, P: Policy<M> + 'static>(
        agent: Agent<M, P>,
        max_samples: usize,
        spread: fn(&M::Belief, usize) -> f64,
    ) -> Result<Self> {
        Self::choosing(Vec::new(), agent, max_samples, spread)
    }

    fn choosing<M: MetalevelMdp, P: Policy<M> + 'static>(
        offers: Vec<Offer<'_, Source>>,
        agent: Agent<M, P>,
        max_samples: usize,
        spread: fn(&M::Belief, usize) -> f64,
    ) -> Result<Self> {
        let agent = Arc::new(agent);
        let plain = Plain::new(agent.clone(), spread)?;
        let choice = choose(agent.engine, offers, || Box::new(plain) as Source)?;
        let items = agent.mdp().initial_belief().expected_utilities().count();
        Ok(Self {
            source: choice.runner,
            engine: choice.engine,
            policies: agent.policies().len(),
            items,
            max_samples,
            lapse: agent.lapse(),
            bmps: bmps_of(&agent),
            step_ms: agent.ms_per_sample(),
            values: Box::new(move |ratings: &[f64]| agent.values(ratings)),
        })
    }

    /// The code that moves its particles.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Its lapse rate.
    pub fn lapse(&self) -> f64 {
        self.lapse
    }

    /// Its policies, if they are BMPS.
    pub fn bmps(&self) -> Option<&[BmpsWeights]> {
        self.bmps.as_deref()
    }

    /// Whether each particle must work out VOI features on its own, which for most items takes integrals.
    pub fn is_slow(&self) -> bool {
        self.engine == Engine::Reference && self.bmps.is_some()
    }

    /// The particles for each of so many `steps`, given the time that the vector kernel takes for a `budget` of
    /// particles times steps with two items. They are at least the `fewest`, or a quarter of that where steps are dear.
    pub fn affordable(&self, steps: usize, budget: usize, fewest: usize) -> usize {
        let cost = match (self.engine, self.items) {
            (Engine::Simd, ..=2) => 1,
            (Engine::Simd, 3) => 3,
            (Engine::Simd, items) => 3 * items,
            (_, items) => items * if self.is_slow() { 500 } else { 25 },
        };
        let fewest = if cost > 3 { fewest / 4 } else { fewest };
        (budget / cost / steps.max(1)).min(MOST_BY_DEFAULT).max(fewest).clamp(1, MAX_BELIEFS / self.items)
    }

    /// The steps of `trial`, each as long as a sample.
    pub fn steps<'a>(&self, trial: &'a Trial) -> Result<Steps<'a>> {
        Steps::of(trial, self.step_ms)
    }

    /// The log probability of every action in a trial. An ordinary trial gets so many `particles`, and a surprising
    /// one up to eight times as many.
    pub fn score(&self, steps: Steps<'_>, particles: usize, seed: u64) -> Result<SequenceScore> {
        let (count, spent) = self.allot(steps, particles, seed)?;
        let score = self.score_with(steps, count, seed)?;
        Ok(SequenceScore { particle_steps: score.particle_steps + spent, ..score })
    }

    /// The particles that a trial is worth, and the work of the pilot that told. Its score is dropped, since one
    /// that had a say in its own weight would be biased.
    pub(super) fn allot(&self, steps: Steps<'_>, particles: usize, seed: u64) -> Result<(usize, u64)> {
        let count = self.checked(steps, particles)?;
        let pilots = (count / PILOT).next_multiple_of(FAMILIES);
        let (noise, spent) = match self.score_with(steps, pilots, SimRng::subseed(seed, 0)) {
            Ok(pilot) => (pilot.se * (pilots as f64).sqrt(), pilot.particle_steps),
            // No pilot survived, and more particles may.
            Err(Error::Parameter { .. }) => (f64::INFINITY, 0),
            Err(error) => return Err(error),
        };
        let wanted = (count as f64 * (noise / ORDINARY_NOISE).min(MOST_TIMES)) as usize;
        Ok((wanted.min(MAX_BELIEFS / self.items / 4).max(count).next_multiple_of(FAMILIES), spent))
    }

    /// So many `particles` in whole families; an error if this agent cannot follow `steps`.
    pub(super) fn checked(&self, steps: Steps<'_>, particles: usize) -> Result<usize> {
        let (items, samples) = (steps.trial.ratings().len(), steps.samples());
        if (items, steps.step_ms()) != (self.items, self.step_ms) {
            return Err(Error::Data(format!(
                "{} has {items} items and steps of {} ms, but the agent has {} and {} ms",
                steps.name(),
                steps.step_ms(),
                self.items,
                self.step_ms
            )));
        }
        if samples > self.max_samples {
            let problem = format!("is {}, but {} takes {samples} samples; raise it", self.max_samples, steps.name());
            return Err(Error::parameter("max_samples", problem));
        }
        Ok(within("particles", particles, 1..=MAX_BELIEFS / items)?.next_multiple_of(FAMILIES))
    }

    fn score_with(&self, steps: Steps<'_>, count: usize, seed: u64) -> Result<SequenceScore> {
        let mut pass = Pass::new(self, steps, count, seed)?;
        pass.follow(&mut |_, _| {})?;
        Ok(pass.score())
    }
}

fn bmps_of<M: MetalevelMdp, P: Policy<M>>(agent: &Agent<M, P>) -> Option<Vec<BmpsWeights>> {
    agent.policies().iter().map(|policy| policy.as_bmps()).collect()
}
