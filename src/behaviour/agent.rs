//! A metalevel MDP and its policies, seen as a person in front of an eye tracker.

use crate::{
    engine::{Block, Detail, Engine, Runner, Worlds, in_turn},
    error::{Result, positive, within},
    mdp::MetalevelMdp,
    policy::Policy,
    trial::{RatingScale, Simulator, Trial},
};

/// A [`Simulator`] that follows its policies in turn, one a trial. A run of computations on one item is
/// a fixation.
#[derive(Clone, Debug)]
pub struct Agent<M, P> {
    mdp: M,
    policies: Vec<P>,
    ms_per_sample: f64,
    scale: RatingScale,
    bounds: (f64, f64),
    lapse: f64,
    pub(crate) engine: Engine,
}

impl<M: MetalevelMdp, P: Policy<M>> Agent<M, P> {
    /// An agent whose computations each take `ms_per_sample`, and whose items' values follow from their
    /// ratings by `scale`.
    pub fn new(mdp: M, policies: Vec<P>, ms_per_sample: f64, scale: RatingScale) -> Result<Self> {
        within("policies", policies.len(), 1..=usize::MAX)?;
        Ok(Self {
            mdp,
            policies,
            ms_per_sample: positive("ms_per_sample", ms_per_sample)?,
            scale,
            bounds: (f64::NEG_INFINITY, f64::INFINITY),
            lapse: 0.0,
            engine: Engine::Auto,
        })
    }

    /// The same agent on `engine`.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The same agent, for whom a rating beyond the values from `lowest` to `highest` is worth the nearest of them.
    #[must_use]
    pub fn valuing_within(self, lowest: f64, highest: f64) -> Self {
        Self { bounds: (lowest, highest), ..self }
    }

    /// The same agent, who with the chance `lapse` takes any action at random in a step, and likewise in the choice.
    /// Only the reference engine simulates lapses.
    pub fn lapsing(self, lapse: f64) -> Result<Self> {
        Ok(Self { lapse: within("lapse", lapse, 0.0..=1.0)?, ..self })
    }

    /// The runner of its episodes in `worlds`.
    pub(crate) fn runner<'a>(&'a self, worlds: Worlds<'a, M>, detail: Detail<'a>) -> Result<Runner<'a>> {
        Runner::lapsing(&self.mdp, &self.policies, worlds, self.engine, detail, self.lapse)
    }

    /// The same agent on another `scale`.
    #[cfg(feature = "data")]
    pub(crate) fn rescaled(&self, scale: RatingScale) -> Agent<M, &P>
    where
        M: Clone,
    {
        let Self { ms_per_sample, bounds, lapse, engine, .. } = *self;
        Agent {
            mdp: self.mdp.clone(),
            policies: self.policies.iter().collect(),
            ms_per_sample,
            scale,
            bounds,
            lapse,
            engine,
        }
    }

    /// What an item with this `rating` is worth on `scale`.
    pub(crate) fn value_on(&self, scale: RatingScale, rating: f64) -> f64 {
        scale.value(rating).max(self.bounds.0).min(self.bounds.1)
    }

    pub(super) fn values(&self, ratings: &[f64]) -> Vec<f64> {
        ratings.iter().map(|&rating| self.value_on(self.scale, rating)).collect()
    }

    /// The problem that the agent faces.
    pub fn mdp(&self) -> &M {
        &self.mdp
    }

    /// The policies that it follows in turn.
    pub fn policies(&self) -> &[P] {
        &self.policies
    }

    /// How long a computation takes.
    pub fn ms_per_sample(&self) -> f64 {
        self.ms_per_sample
    }

    /// The chance of a random action.
    pub fn lapse(&self) -> f64 {
        self.lapse
    }

    /// How it turns ratings into values.
    pub fn scale(&self) -> RatingScale {
        self.scale
    }
}

impl<M: MetalevelMdp, P: Policy<M>> Simulator for Agent<M, P> {
    fn simulate(&self, ratings: &[f64], count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        let mut trial = Trial::new(ratings, 0, [])?;
        let values = self.values(ratings);
        let runner = self.runner(Worlds::Values(&values), Detail::Looks)?;
        runner.run(
            seed,
            count as u64,
            in_turn(self.policies.len(), seed),
            |_, block| block,
            |block: Block| {
                for (position, episode) in block.episodes.iter().enumerate() {
                    trial.choice = episode.choice;
                    trial.fixations.clear();
                    block.looks_of(position).iter().for_each(|&item| trial.look(item as usize, self.ms_per_sample));
                    each(&trial);
                }
            },
        )
    }
}
