//! A policy by name, and how much work to put into it.

use crate::{
    engine::Engine,
    error::{Error, Result},
    optimize::{Optimizer, PolicySearch},
    policy::GREEDY,
    rng::SimRng,
};
use serde::{Deserialize, Serialize};
use std::{fmt, path::PathBuf, str::FromStr};

macro_rules! policies {
    ($($variant:ident, $name:literal, $about:literal;)*) => {
        /// A built-in policy.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum PolicyName {
            $(#[doc = $about] #[serde(rename = $name)] $variant),*
        }

        impl PolicyName {
            /// Every one, with its name and what it does, roughly from the best down.
            pub const ALL: &[(Self, &str, &str)] = &[$((Self::$variant, $name, $about)),*];
        }
    };
}

policies! {
    Optimal, "optimal", "The exact optimum, where the model can be solved";
    Index, "index", "Sample the item whose mean plus its worth of exploring is highest: best for many items";
    Tournament, "tournament", "Pairwise, allowing for the contests still to come: any number of items";
    Pairwise, "pairwise", "The two-item optimum, for the leader and each rival: any number of items";
    Bmps, "bmps", "A weighted sum of VOI features";
    Blinkered, "blinkered", "The optimum if only one item could be sampled";
    LookAhead, "look-ahead", "The most profitable run of samples of one item";
    Myopic, "myopic", "Meta-greedy: go on while one more sample pays for itself";
    TopTwo, "top-two", "Thompson sampling with half of the samples on a challenger";
    Thompson, "thompson", "Sample the best item of a world drawn from the belief";
    Equal, "equal", "The same number of samples for every item";
    Random, "random", "Any computation, and a fixed chance of stopping";
}

impl PolicyName {
    /// Whether it takes a number of samples, in place of a rule for stopping and a softmax.
    pub fn has_budget(self) -> bool {
        matches!(self, Self::TopTwo | Self::Thompson | Self::Equal | Self::Random)
    }
}

impl fmt::Display for PolicyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::ALL[*self as usize].1)
    }
}

impl FromStr for PolicyName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().find(|policy| policy.1 == name).map(|policy| policy.0).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|policy| policy.1).collect();
            Error::parameter("policy", format!("must be one of {}, but is {name:?}", names.join(", ")))
        })
    }
}

/// A policy by name, with whatever about it is not left to a search or a pilot run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PolicyChoice {
    /// Which policy.
    pub policy: PolicyName,
    /// The inverse temperature of a softmax over actions; by default greedy, or as saved.
    #[serde(default)]
    pub beta: Option<f64>,
    /// The samples of a policy that [has a budget](PolicyName::has_budget).
    #[serde(default)]
    pub budget: Option<usize>,
    /// BMPS policies to follow in turn: each a weight on every feature of the model, and then the cost weight.
    #[serde(default)]
    pub weights: Vec<Vec<f64>>,
    /// Or a file of them, as a search saved it.
    #[serde(default)]
    pub policies: Option<PathBuf>,
}

impl From<PolicyName> for PolicyChoice {
    fn from(policy: PolicyName) -> Self {
        Self { policy, beta: None, budget: None, weights: Vec::new(), policies: None }
    }
}

impl PolicyChoice {
    /// Whether random numbers settle part of it.
    pub fn needs_tuning(&self) -> bool {
        match self.policy {
            PolicyName::Bmps => self.weights.is_empty() && self.policies.is_none(),
            PolicyName::Index => true,
            name => name.has_budget() && self.budget.is_none(),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let (is_bmps, has_budget) = (self.policy == PolicyName::Bmps, self.policy.has_budget());
        let misplaced = [
            ("weights", !self.weights.is_empty() && !is_bmps),
            ("policies", self.policies.is_some() && !is_bmps),
            ("beta", self.beta.is_some() && has_budget),
            ("budget", self.budget.is_some() && !has_budget),
        ];
        if let Some((name, _)) = misplaced.into_iter().find(|&(_, is_misplaced)| is_misplaced) {
            return Err(Error::parameter(name, format!("does not apply to `policy` {}; leave it out", self.policy)));
        }
        if self.policies.is_some() && !self.weights.is_empty() {
            return Err(Error::parameter("policies", "takes the place of `weights`; give only one of them"));
        }
        crate::policies::Softmax::new(self.beta.unwrap_or(GREEDY)).map(drop)
    }
}

/// How searches and simulations are run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// The seed of all random numbers.
    pub seed: u64,
    /// The episodes behind each figure, in place of the task's default.
    pub rollouts: Option<u64>,
    /// How BMPS policies are searched for.
    pub optimizer: Optimizer,
    /// Scales that search's rollouts, by 0.01 to 1,000.
    pub effort: f64,
    /// The code that runs episodes.
    pub engine: Engine,
}

impl Default for Options {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Options {
    /// The defaults, on the random numbers of `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed, rollouts: None, optimizer: Optimizer::Race, effort: 1.0, engine: Engine::Auto }
    }

    /// The same, with so many episodes behind each figure.
    #[must_use]
    pub fn rollouts(self, rollouts: u64) -> Self {
        Self { rollouts: Some(rollouts), ..self }
    }

    /// The same, with the search's rollouts scaled by `effort`.
    #[must_use]
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// Policies are tuned on other random numbers than they are measured on.
    pub(super) fn tuning_seed(&self) -> u64 {
        SimRng::subseed(self.seed, 0)
    }

    pub(super) fn measuring_seed(&self) -> u64 {
        SimRng::subseed(self.seed, 1)
    }

    pub(super) fn search(&self, beta: f64) -> PolicySearch {
        PolicySearch::new(self.tuning_seed())
            .beta(beta)
            .optimizer(self.optimizer)
            .engine(self.engine)
            .effort(self.effort)
    }
}
