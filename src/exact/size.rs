//! Refusing a problem with too many beliefs long before they are all visited.

use crate::{
    error::{Error, Result},
    mdp::{Belief, Finite},
    observer::Progress,
    rng::SimRng,
};
use std::collections::HashMap;

/// The most beliefs that a generic solver visits by default. More options bring both more computations and larger
/// beliefs, so beyond three the limit falls with the square of their number, unless a model is solved by its
/// [`Parts`](crate::Parts).
pub const MAX_BELIEFS: usize = 10_000_000;

/// Random walks that take part in an estimate, and the steps that they share, for up to three options.
const WALKS: usize = 1500;
const STEPS: usize = 120_000;

/// Beliefs between reports of progress.
const STRIDE: usize = 1024;

/// Counts the beliefs that a solver visits.
pub(crate) struct Budget {
    visited: usize,
    limit: usize,
    /// Problems that end before this many beliefs are not worth estimating.
    estimate_at: usize,
    steps: usize,
    task: &'static str,
    progress: Option<Progress>,
}

impl Budget {
    /// For a `task` of at most `max_beliefs`, if `mdp` has few options.
    pub fn new<M: Finite>(mdp: &M, task: &'static str, max_beliefs: usize) -> Self {
        let scale = (mdp.initial_belief().expected_utilities().count() as f64 / 3.0).max(1.0);
        let [limit, estimate_at, steps] =
            [max_beliefs as f64 / scale, 20_000.0 / scale, STEPS as f64].map(|size| (size / scale).ceil() as usize);
        Self { visited: 0, limit, estimate_at, steps, task, progress: None }
    }

    /// Counts one more belief of the `graph`.
    pub fn visit<M: Finite>(&mut self, graph: &impl Graph<M>) -> Result<()> {
        self.visited += 1;
        let beliefs = if self.visited == self.estimate_at { estimate(graph, self.steps) } else { self.visited as f64 };
        if beliefs > self.limit as f64 {
            return Err(too_large(beliefs, self.limit, M::SIZES));
        }
        if self.visited == self.estimate_at {
            self.progress = Some(Progress::start(self.task, beliefs as u64));
        }
        let due = self.progress.as_ref().filter(|_| self.visited.is_multiple_of(STRIDE));
        due.map_or(Ok(()), |progress| progress.advance(STRIDE as u64))
    }
}

pub(super) fn too_large(beliefs: f64, limit: usize, sizes: &str) -> Error {
    Error::TooLarge(format!(
        "this problem has an estimated {:.1e} beliefs, and the limit for an exact answer is {limit}; reduce {sizes}",
        beliefs.min(1e300)
    ))
}

/// The beliefs that a solver will visit.
pub(crate) trait Graph<M: Finite> {
    fn mdp(&self) -> &M;

    /// The computations that the solver follows from `belief`.
    fn followed(&self, belief: &M::Belief) -> Vec<M::Computation>;

    /// Equal for beliefs that the solver merges.
    fn key(&self, belief: &M::Belief) -> M::Key;
}

struct Walk<M: Finite> {
    belief: M::Belief,
    history: Vec<M::Computation>,
}

impl<M: Finite> Walk<M> {
    fn start(mdp: &M) -> Self {
        Self { belief: mdp.initial_belief(), history: Vec::new() }
    }

    /// Takes a step if there is one. Repeating earlier computations, as Pólya's urn does, makes lopsided
    /// beliefs as likely as even ones.
    fn step(mut self, graph: &impl Graph<M>, rng: &mut SimRng) -> Option<Self> {
        let followed = graph.followed(&self.belief);
        let repeated = self.history.get(rng.index(self.history.len() + followed.len()));
        let repeated = repeated.filter(|computation| followed.contains(computation));
        let computation = *repeated.or(followed.get(rng.index(followed.len())))?;
        self.history.push(computation);
        let mut left = rng.uniform();
        let (belief, _) = graph.mdp().outcomes(&self.belief, computation).find(|&(_, probability)| {
            left -= probability;
            left < 0.0
        })?;
        Some(Self { belief, history: self.history })
    }
}

/// Estimates the number of beliefs from how often random walks meet at each depth. It errs low.
fn estimate<M: Finite>(graph: &impl Graph<M>, steps: usize) -> f64 {
    let rng = &mut SimRng::new(0);
    let mut walks: Vec<_> = (0..WALKS.min(steps / 8)).map(|_| Walk::start(graph.mdp())).collect();
    let (mut layers, mut taken) = (vec![1.0], 0);
    while !walks.is_empty() && taken < steps {
        taken += walks.len();
        walks = walks.into_iter().filter_map(|walk| walk.step(graph, rng)).collect();
        let mut visits = HashMap::new();
        walks.iter().for_each(|walk| *visits.entry(graph.key(&walk.belief)).or_insert(0) += 1);
        let [once, twice] = [1, 2].map(|times| visits.values().filter(|&&count| count == times).count() as f64);
        // Chao's estimate of the number of species.
        layers.push(visits.len() as f64 + once * (once - 1.0) / (2.0 * (twice + 1.0)));
    }
    // One walk finds how many layers are left. They are taken to grow by the power of the depth seen so far.
    let depth = layers.len() - 1;
    let power = (layers[depth] / layers[depth / 2]).log2().max(0.0);
    let rest = (depth + 1..depth + steps).scan(walks.pop(), |walk, deeper| {
        *walk = walk.take()?.step(graph, rng);
        walk.as_ref().map(|_| layers[depth] * (deeper as f64 / depth as f64).powf(power))
    });
    layers.iter().sum::<f64>() + rest.sum::<f64>()
}
