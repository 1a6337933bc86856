//! Searching for near-optimal policies.

mod candidates;
mod race;
mod screen;
mod ucb;

pub use candidates::{bmps_candidates, candidates_over};
pub use race::race;
pub use ucb::ucb;

use crate::{
    engine::Engine,
    error::{Result, within},
    math::stats::{Estimate, Moments},
    mdp::{Features, Voi},
    policies::{Bmps, Weighted},
    policy::{GREEDY, Policy},
    rng::SimRng,
};
use screen::Screen;

/// What an observer is told that a search is doing.
const TASK: &str = "Searching for policies";

/// How to tell good candidates from bad ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "data", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Optimizer {
    /// Successive halving on common random numbers: see [`race`].
    #[default]
    Race,
    /// The paper's upper confidence bound search: see [`ucb`].
    Ucb,
}

/// The settings of a search for policies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PolicySearch {
    seed: u64,
    optimizer: Optimizer,
    beta: f64,
    keep: usize,
    effort: f64,
    engine: Engine,
    is_screened: bool,
}

impl PolicySearch {
    /// A race for the 80 best greedy policies.
    pub fn new(seed: u64) -> Self {
        let (optimizer, engine) = Default::default();
        Self { seed, optimizer, beta: GREEDY, keep: 80, effort: 1.0, engine, is_screened: false }
    }

    /// Sets the method that [`optimize`] uses.
    #[must_use]
    pub fn optimizer(self, optimizer: Optimizer) -> Self {
        Self { optimizer, ..self }
    }

    /// Sets the inverse temperature of the policies that [`optimize`] tries.
    #[must_use]
    pub fn beta(self, beta: f64) -> Self {
        Self { beta, ..self }
    }

    /// Sets how many policies to return.
    #[must_use]
    pub fn keep(self, keep: usize) -> Self {
        Self { keep, ..self }
    }

    /// Scales the number of rollouts, by a factor from 0.01 to 1,000.
    #[must_use]
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// Sets the engine that runs the rollouts.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Sets whether the race of [`optimize`] starts from the few hundred candidates that a smooth surface of reward
    /// favours. That takes a fifth of the rollouts and finds as good a mixture, but needs reward to be smooth in the
    /// weights, as it is under a softmax.
    #[must_use]
    pub fn screened(self, is_screened: bool) -> Self {
        Self { is_screened, ..self }
    }

    /// The number of policies to keep out of so many `candidates`, once the settings are known to be sound.
    fn checked_keep(&self, candidates: usize) -> Result<usize> {
        within("effort", self.effort, 0.01..=1000.0)?;
        Ok(within("keep", self.keep, 1..=usize::MAX)?.min(candidates))
    }

    fn scaled(&self, budget: f64) -> u64 {
        (budget * self.effort).ceil() as u64
    }
}

/// A candidate that a search kept.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finalist {
    /// Its position among the candidates.
    pub index: usize,
    /// Its reward during the search. Winners were partly lucky, so evaluate again for a figure to report.
    pub reward: Estimate,
}

/// Finds near-optimal [`Bmps`] policies for `mdp`, best first.
///
/// Many weights are nearly as good while acting differently, so behaviour is best modelled by the
/// mixture of all that are returned.
///
/// ```
/// use metamdp::{Batch, Costs, Gaussian, PolicySearch, Selection, Worlds, evaluate_mixture, optimize};
/// let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 2], Costs::new(0.00373, 0.00995)?, 199)?;
/// let policies = optimize(&mdp, PolicySearch::new(1).beta(364.0))?;
/// let evaluation = evaluate_mixture(&mdp, &policies, Worlds::Prior, Batch::new(100_000, 2))?;
/// assert!(evaluation.reward.mean > 0.365);
/// # Ok::<(), metamdp::Error>(())
/// ```
pub fn optimize<M: Voi>(mdp: &M, search: PolicySearch) -> Result<Vec<Bmps>> {
    let candidates = bmps_candidates(mdp, search.beta, SimRng::subseed(search.seed, u64::MAX))?;
    best_of(mdp, &candidates, search.is_screened.then(|| Screen::new(mdp, &candidates, search)), search)
}

/// As [`optimize`], for policies over any `features`. `examples/fourth_feature.rs` shows it at work.
pub fn optimize_over<M: Voi>(mdp: &M, features: &Features<M>, search: PolicySearch) -> Result<Vec<Bmps<Weighted<M>>>> {
    best_of(mdp, &candidates_over(mdp, features, search.beta, SimRng::subseed(search.seed, u64::MAX))?, None, search)
}

fn best_of<M: Voi, P: Policy<M> + Clone>(
    mdp: &M,
    candidates: &[P],
    screen: Option<Screen>,
    search: PolicySearch,
) -> Result<Vec<P>> {
    let finalists = match search.optimizer {
        Optimizer::Race => race::race_after(screen.as_ref(), mdp, candidates, search)?,
        Optimizer::Ucb => ucb(mdp, candidates, search)?,
    };
    Ok(finalists.iter().map(|finalist| candidates[finalist.index].clone()).collect())
}

/// Candidates by their positions, each with its rewards so far.
type Field = Vec<(usize, Moments)>;

/// Cuts `field` down to the `keep` best rewards, best first.
fn keep_best(field: &mut Field, keep: usize) {
    field.sort_by(|a, b| b.1.mean.total_cmp(&a.1.mean));
    field.truncate(keep);
}

fn finalists(field: Field) -> Vec<Finalist> {
    field.into_iter().map(|(index, rewards)| Finalist { index, reward: rewards.estimate() }).collect()
}

/// Splits a block that starts at job `first` among candidates that have `each` jobs in a row.
fn moments_by_candidate<T>(first: u64, each: u64, jobs: &[T], reward: impl Fn(&T) -> f64) -> Vec<(usize, Moments)> {
    let (head, rest) = jobs.split_at(jobs.len().min((each - first % each) as usize));
    let parts = std::iter::once(head).chain(rest.chunks(each as usize));
    ((first / each) as usize..).zip(parts.map(|part| part.iter().map(&reward).collect())).collect()
}
