//! Beliefs that a model can reach, with the way there.

use super::shrink::Shrinker;
use crate::{
    error::{Error, Result, finite},
    mdp::{Belief, MetalevelMdp},
    models::{Bernoulli, Costs, Gaussian, Selection},
    rng::SimRng,
};
use proptest::{
    prelude::any,
    strategy::{NewTree, Strategy, ValueTree},
    test_runner::TestRunner,
};
use std::{fmt, ops::RangeInclusive, sync::Arc};

/// The most steps in a history.
const MAX_STEPS: usize = 10_000;
/// Seeds stay short enough to type.
const SEEDS: usize = 10_000;

/// A computation's position among those on offer, and the seed of its outcome.
pub(super) type Step = (usize, u64);

/// The way from the prior to a belief. Each step is a computation's position among those on offer, wrapping
/// round, and the seed of its outcome. It prints as the code that makes it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct History(pub Vec<(usize, u64)>);

impl History {
    /// The belief that the steps lead to. Steps beyond the last computation on offer do nothing.
    pub fn replay<M: MetalevelMdp>(&self, mdp: &M) -> M::Belief {
        follow(mdp, &mut self.0.clone())
    }
}

/// Takes a `step` and returns it without wrapping; `None` if no computation is on offer.
pub(super) fn take<M: MetalevelMdp>(mdp: &M, belief: &mut M::Belief, (position, seed): Step) -> Option<Step> {
    let position = position.checked_rem(mdp.computations(belief).count())?;
    let computation = mdp.computations(belief).nth(position)?;
    // A fresh world for each step lets a step be dropped without making the others implausible.
    let rng = &mut SimRng::new(seed);
    let world = belief.sample_world(rng);
    mdp.transition(belief, computation, &world, rng);
    Some((position, seed))
}

/// The belief that `steps` lead to. They are left as they were taken.
fn follow<M: MetalevelMdp>(mdp: &M, steps: &mut Vec<Step>) -> M::Belief {
    let mut belief = mdp.initial_belief();
    *steps = steps.iter().map_while(|&step| take(mdp, &mut belief, step)).collect();
    belief
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "History(vec!{:?})", self.0)
    }
}

/// A belief, and how to get it again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reached<B> {
    /// The belief.
    pub belief: B,
    /// The steps that [replay](History::replay) it.
    pub history: History,
}

/// A model, a belief that it can reach, and how to get both again.
#[non_exhaustive]
pub struct Situation<M: MetalevelMdp> {
    /// The name and value of each setting that the model was made from.
    pub settings: Vec<(&'static str, f64)>,
    /// The model.
    pub mdp: Arc<M>,
    /// The belief.
    pub belief: M::Belief,
    /// The steps that [replay](History::replay) it.
    pub history: History,
}

impl<M: MetalevelMdp> Clone for Situation<M> {
    fn clone(&self) -> Self {
        let Self { settings, mdp, belief, history } = self;
        Self { settings: settings.clone(), mdp: mdp.clone(), belief: belief.clone(), history: history.clone() }
    }
}

impl<M: MetalevelMdp> fmt::Debug for Situation<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Situation");
        self.settings.iter().for_each(|(name, value)| _ = fields.field(name, value));
        fields.field("belief", &self.belief).field("history", &self.history).finish()
    }
}

/// All that is random in a case.
#[derive(Clone, Debug)]
pub(super) struct Draw {
    pub settings: Vec<f64>,
    pub steps: Vec<Step>,
}

pub(super) fn random_step(rng: &mut SimRng) -> Step {
    (rng.index(1 << 30), rng.index(SEEDS) as u64)
}

type Realise<'a, T> = dyn Fn(&mut Draw) -> Result<T> + Send + Sync + 'a;

/// A proptest strategy for reachable beliefs, which [`search`](super::search()) can also climb in.
///
/// A failure shrinks until no prefix of its history fails, nor any with one step deleted.
#[derive(Clone)]
pub struct Reachable<'a, T> {
    pub(super) ranges: Vec<RangeInclusive<f64>>,
    pub(super) max_steps: usize,
    pub(super) realise: Arc<Realise<'a, T>>,
}

impl<T> Reachable<'_, T> {
    /// A random case, with the draw that gives it.
    pub(super) fn random(&self, rng: &mut SimRng) -> Result<(Draw, T)> {
        let settings = self.ranges.iter().map(|range| range.start() + (range.end() - range.start()) * rng.uniform());
        let (settings, length) = (settings.collect(), rng.index(self.max_steps + 1));
        let mut draw = Draw { settings, steps: (0..length).map(|_| random_step(rng)).collect() };
        let mut case = (self.realise)(&mut draw)?;
        // Where computations run out early, most cases would otherwise be at the very end.
        if draw.steps.len() < length {
            draw.steps.truncate(rng.index(draw.steps.len() + 1));
            case = (self.realise)(&mut draw)?;
        }
        Ok((draw, case))
    }
}

impl<T> fmt::Debug for Reachable<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reachable").field("ranges", &self.ranges).field("max_steps", &self.max_steps).finish()
    }
}

impl<'a, T: Clone + fmt::Debug> Strategy for Reachable<'a, T> {
    type Tree = Shrinker<'a, T>;
    type Value = T;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let rng = &mut SimRng::new(any::<u64>().new_tree(runner)?.current());
        let (draw, case) = self.random(rng).map_err(|error| error.to_string())?;
        Ok(Shrinker::new(self.clone(), draw, case))
    }
}

/// The beliefs that `mdp` can reach in up to `max_steps` computations (at most 10,000).
pub fn reachable<M: MetalevelMdp>(mdp: &M, max_steps: usize) -> Reachable<'_, Reached<M::Belief>> {
    let realise =
        |draw: &mut Draw| Ok(Reached { belief: follow(mdp, &mut draw.steps), history: History(draw.steps.clone()) });
    Reachable { ranges: Vec::new(), max_steps: max_steps.min(MAX_STEPS), realise: Arc::new(realise) }
}

/// As [`reachable`], in each `model` that is made from `settings` drawn uniformly from their ranges. Settings
/// shrink to round numbers, towards the start of their range. For a whole number, round one down.
///
/// ```
/// use metamdp::laws::{self, Cases};
/// use metamdp::{Costs, Gaussian, Sample, Selection, Voi};
/// let pair = |[sigma]: [f64; 1]| Selection::new(vec![Gaussian::standard(sigma)?; 2], Costs::new(0.01, 0.0)?, 50);
/// let verdict = laws::claim(laws::over_models([("sigma", 0.5..=5.0)], pair, 20), Cases::new(500, 1), |case| {
///     3.0 * case.mdp.voi_myopic(&case.belief, Sample(0)) <= case.mdp.voi_full(&case.belief)
/// })?;
/// assert_eq!(verdict.counterexample().unwrap().settings, [("sigma", 0.5)]);
/// # Ok::<(), metamdp::Error>(())
/// ```
pub fn over_models<'a, M: MetalevelMdp, const N: usize>(
    settings: [(&'static str, RangeInclusive<f64>); N],
    model: impl Fn([f64; N]) -> Result<M> + Send + Sync + 'a,
    max_steps: usize,
) -> Reachable<'a, Situation<M>> {
    let ranges = settings.iter().map(|(_, range)| range.clone()).collect();
    let realise = move |draw: &mut Draw| {
        for (name, range) in &settings {
            if finite(name, *range.start())? > finite(name, *range.end())? {
                return Err(Error::parameter(*name, format!("must range from low to high, not over {range:?}")));
            }
        }
        let mdp = Arc::new(model(std::array::from_fn(|index| draw.settings[index]))?);
        let settings = settings.iter().zip(&draw.settings).map(|((name, _), &value)| (*name, value)).collect();
        Ok(Situation { settings, belief: follow(&*mdp, &mut draw.steps), mdp, history: History(draw.steps.clone()) })
    };
    Reachable { ranges, max_steps: max_steps.min(MAX_STEPS), realise: Arc::new(realise) }
}

/// [`over_models`] for so many Gaussian `items`, at any noise, costs and prior width within a few times the paper's.
pub fn gaussian_models(items: usize, max_steps: usize) -> Reachable<'static, Situation<Selection<Gaussian>>> {
    let settings =
        [("sigma", 0.2..=10.0), ("prior_sd", 0.2..=5.0), ("sample_cost", 0.0..=0.05), ("switch_cost", 0.0..=0.05)];
    let model = move |[sigma, sd, sample_cost, switch_cost]: [f64; 4]| {
        let priors = vec![Gaussian::new(0.0, sd.powi(-2), sigma)?; items];
        Selection::new(priors, Costs::new(sample_cost, switch_cost)?, max_steps.min(MAX_STEPS) + 1)
    };
    over_models(settings, model, max_steps)
}

/// [`over_models`] for so many Bernoulli `items`, with prior counts from 0.2 to 10 and costs up to 0.05.
pub fn bernoulli_models(items: usize, max_steps: usize) -> Reachable<'static, Situation<Selection<Bernoulli>>> {
    let settings =
        [("alpha", 0.2..=10.0), ("beta", 0.2..=10.0), ("sample_cost", 0.0..=0.05), ("switch_cost", 0.0..=0.05)];
    let model = move |[alpha, beta, sample_cost, switch_cost]: [f64; 4]| {
        let priors = vec![Bernoulli::new(alpha, beta)?; items];
        Selection::new(priors, Costs::new(sample_cost, switch_cost)?, max_steps.min(MAX_STEPS) + 1)
    };
    over_models(settings, model, max_steps)
}
