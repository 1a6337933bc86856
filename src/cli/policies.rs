//! The built-in policies by name, and which of them each built-in model has.

use crate::{
    engine::{Batch, Worlds, evaluate},
    error::{Error, Result},
    exact::{self, BernoulliOptimum, Blinkered, GaussianOptimum, Optimum, Pairwise, Tournament},
    models::{Bernoulli, Correlated, Gaussian, NormalInverseGamma, Selection},
    policies::{Bmps, EqualAllocation, LookAhead, Random, Sampling, Thompson},
    policy::{GREEDY, Policy},
};
use clap::ValueEnum;
use std::fmt;

/// Rollouts for each budget that is tried.
const PILOT_ROLLOUTS: u64 = 5000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PolicyName {
    /// The exact optimum: up to three Gaussian items, or Bernoulli items
    Optimal,
    /// Pairwise, allowing for the contests still to come: any number of Gaussian items
    Tournament,
    /// The two-item optimum, for the leader and each rival: any number of Gaussian items
    Pairwise,
    /// A weighted sum of VOI features
    Bmps,
    /// The optimum if only one item could be sampled: Gaussian or Bernoulli items
    Blinkered,
    /// The most profitable run of samples of one item
    LookAhead,
    /// Meta-greedy: go on while one more sample pays for itself
    Myopic,
    /// Thompson sampling with half of the samples on a challenger
    TopTwo,
    /// Sample the best item of a world drawn from the belief
    Thompson,
    /// The same number of samples for every item
    Equal,
    /// Any item, and a fixed chance of stopping
    Random,
}

impl fmt::Display for PolicyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.pad(value.get_name()))
    }
}

impl PolicyName {
    pub fn has_budget(self) -> bool {
        matches!(self, Self::TopTwo | Self::Thompson | Self::Equal | Self::Random)
    }
}

pub type AnyPolicy<M> = Box<dyn Policy<M>>;

/// What a model offers beyond its VOI features. By default it has no solver.
pub trait Solvable: Sampling + Sized {
    fn optimum(&self) -> Result<Optimum> {
        Err(no_solver())
    }

    /// The optimal policy at `beta`, and what the greedy one earns.
    fn optimal(&self, _beta: f64) -> Result<(AnyPolicy<Self>, Optimum)> {
        Err(no_solver())
    }

    /// Another policy that is made from a solver's tables.
    fn tabulated(&self, name: PolicyName, _beta: f64) -> Result<AnyPolicy<Self>> {
        Err(unsuited(name))
    }

    fn evaluate_exactly(&self, _policy: &dyn Policy<Self>) -> Result<exact::Evaluation> {
        Err(Error::parameter("exact", "needs finitely many outcomes; leave it out, or use --model bernoulli"))
    }
}

fn no_solver() -> Error {
    Error::Unsupported(
        "this model has no exact solver, since only gaussian and bernoulli do; `metamdp optimize` finds \
         near-optimal policies for it"
            .into(),
    )
}

fn unsuited(name: PolicyName) -> Error {
    Error::parameter("policy", format!("{name} does not serve this model; use bmps, which serves all"))
}

impl Solvable for Selection<NormalInverseGamma> {}

impl Solvable for Correlated {}

impl Solvable for Selection<Gaussian> {
    fn optimum(&self) -> Result<Optimum> {
        exact::gaussian_value(self)
    }

    fn optimal(&self, beta: f64) -> Result<(AnyPolicy<Self>, Optimum)> {
        let policy = GaussianOptimum::new(self)?;
        Ok((Box::new(policy.softmax(beta)?), policy.optimum()))
    }

    fn tabulated(&self, name: PolicyName, beta: f64) -> Result<AnyPolicy<Self>> {
        Ok(match name {
            PolicyName::Tournament => Box::new(Tournament::new(self)?.softmax(beta)?),
            PolicyName::Pairwise => Box::new(Pairwise::new(self)?.softmax(beta)?),
            PolicyName::Blinkered => Box::new(Blinkered::gaussian(self)?.softmax(beta)?),
            _ => return Err(unsuited(name)),
        })
    }
}

/// The generic solver takes what the dense one cannot: more items, or unlike ones.
impl Solvable for Selection<Bernoulli> {
    fn optimum(&self) -> Result<Optimum> {
        match exact::bernoulli_value(self) {
            Err(Error::Unsupported(_)) => Ok(exact::solve(self)?.optimum()),
            dense => dense,
        }
    }

    fn optimal(&self, beta: f64) -> Result<(AnyPolicy<Self>, Optimum)> {
        Ok(match BernoulliOptimum::new(self) {
            Ok(dense) => (Box::new(dense.softmax(beta)?), dense.optimum()),
            Err(Error::Unsupported(_)) => {
                let generic = exact::solve(self)?;
                (Box::new(generic.softmax(beta)?), generic.optimum())
            }
            Err(error) => return Err(error),
        })
    }

    fn tabulated(&self, name: PolicyName, beta: f64) -> Result<AnyPolicy<Self>> {
        match name {
            PolicyName::Blinkered => Ok(Box::new(Blinkered::finite(self)?.softmax(beta)?)),
            _ => Err(unsuited(name)),
        }
    }

    fn evaluate_exactly(&self, policy: &dyn Policy<Self>) -> Result<exact::Evaluation> {
        exact::evaluate(self, policy)
    }
}

/// Any policy but BMPS, which needs weights. `budget` is for those that [have one](PolicyName::has_budget).
pub fn named<M: Solvable>(mdp: &M, name: PolicyName, beta: f64, budget: usize) -> Result<AnyPolicy<M>> {
    // Checks `beta` before any solver runs.
    let myopic = Bmps::myopic(beta)?;
    Ok(match name {
        PolicyName::Optimal => mdp.optimal(beta)?.0,
        PolicyName::LookAhead => Box::new(LookAhead::new(mdp, beta)?),
        PolicyName::Myopic => Box::new(myopic),
        PolicyName::TopTwo => Box::new(Thompson::top_two(budget)),
        PolicyName::Thompson => Box::new(Thompson::new(budget)),
        PolicyName::Equal => Box::new(EqualAllocation::new(budget)),
        PolicyName::Random => Box::new(Random::new(budget)),
        _ => mdp.tabulated(name, beta)?,
    })
}

/// The budget that earns most in pilot runs. Budgets grow by about a quarter, until four in a row do no better.
pub fn best_budget<M: Solvable>(mdp: &M, name: PolicyName, seed: u64) -> Result<usize> {
    let step = if name == PolicyName::Equal { mdp.costs().len() } else { 1 };
    let (mut best, mut misses, mut budget) = ((0, f64::NEG_INFINITY), 0, 0);
    while misses < 4 {
        let policy = named(mdp, name, GREEDY, budget)?;
        let reward = evaluate(mdp, &policy, Worlds::Prior, Batch::new(PILOT_ROLLOUTS, seed))?.reward.mean;
        (best, misses) = if reward > best.1 { ((budget, reward), 0) } else { (best, misses + 1) };
        budget = (budget + 1 + budget / 4).next_multiple_of(step);
    }
    Ok(best.0)
}
