//! What the tasks on a problem give. Each serialises to the JSON of its command, and prints as its text.

use crate::{
    engine::Engine,
    exact::Optimum,
    files::{Cell, Table},
    math::stats::Estimate,
};
use serde::{Serialize, Serializer};
use std::fmt;

/// The policies that a search's text shows.
const SHOWN: usize = 5;

/// A policy's average performance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Performance {
    /// The policy, in a few words.
    pub policy: String,
    /// The engine that ran, or `exact`.
    pub engine: String,
    /// Why that one.
    pub engine_reason: String,
    /// The stop value less the costs.
    pub reward: Estimate,
    /// The number of computations.
    pub samples: Estimate,
    /// The number of unbroken runs of computations on one item.
    pub fixations: Estimate,
    /// How often each option is chosen.
    pub choice_probability: Vec<Estimate>,
}

impl fmt::Display for Performance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["", "mean"]);
        let means = [("reward", self.reward), ("samples", self.samples), ("fixations", self.fixations)];
        means.into_iter().for_each(|(name, mean)| table.push([name.into(), mean.into()]));
        for (option, &chosen) in (1..).zip(&self.choice_probability) {
            table.push([format!("P(option {option} chosen)").into(), chosen.into()]);
        }
        write!(f, "{}, on the {} engine ({})\n\n{table}", self.policy, self.engine, self.engine_reason)
    }
}

/// The weight of a BMPS policy on each of its features by name, and last on `cost`. In JSON it is an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights(pub Vec<(String, f64)>);

impl Weights {
    pub(super) fn new(features: Vec<(&str, f64)>, cost: f64) -> Self {
        Self(features.into_iter().chain([("cost", cost)]).map(|(name, weight)| (name.into(), weight)).collect())
    }

    /// The numbers alone, as a [`PolicyChoice`](super::PolicyChoice) takes them.
    pub fn numbers(&self) -> Vec<f64> {
        self.0.iter().map(|&(_, weight)| weight).collect()
    }
}

impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, weight)| (name, weight)))
    }
}

/// The near-optimal BMPS policies of a problem. Its own figures are of following them all in turn.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Optimized {
    /// The engine that ran.
    pub engine: Engine,
    /// Why that one.
    pub engine_reason: String,
    /// The stop value less the costs.
    pub reward: Estimate,
    /// The number of computations.
    pub samples: Estimate,
    /// The number of unbroken runs of computations on one item.
    pub fixations: Estimate,
    /// The first of the policies.
    pub best: Best,
    /// The policies, best first.
    pub policies: Vec<Weights>,
}

/// The best policy of a search, on fresh episodes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Best {
    /// Its weights.
    pub weights: Weights,
    /// The stop value less the costs.
    pub reward: Estimate,
    /// The number of computations.
    pub samples: Estimate,
    /// The number of unbroken runs of computations on one item.
    pub fixations: Estimate,
}

impl fmt::Display for Optimized {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { engine, engine_reason, best, policies, .. } = self;
        let mut rewards = Table::new(["", "reward", "samples", "fixations"]);
        let all = format!("all {} in turn", policies.len());
        rewards.push([all.into(), self.reward.into(), self.samples.into(), self.fixations.into()]);
        rewards.push(["the best".into(), best.reward.into(), best.samples.into(), best.fixations.into()]);
        let mut table = Table::new(["rank"].into_iter().chain(best.weights.0.iter().map(|(name, _)| name.as_str())));
        for (rank, weights) in (1..=SHOWN).zip(policies) {
            table.push([rank.into()].into_iter().chain(weights.numbers().into_iter().map(Cell::from)));
        }
        write!(f, "On the {engine} engine ({engine_reason})\n\n{rewards}\nWeights of the best policies:\n{table}")
    }
}

/// How the laws fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// Whether none failed.
    pub held: bool,
    /// Each one.
    pub laws: Vec<CheckedLaw>,
}

/// How one law fared. What does not apply is left out of its JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CheckedLaw {
    /// What it says.
    pub law: &'static str,
    /// Whether no counterexample was found.
    pub held: bool,
    /// Whether it held in every belief that the model can reach.
    pub proved: bool,
    /// The beliefs that it held in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cases: Option<usize>,
    /// Both sides of its failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The methods to check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub methods: Option<&'static str>,
    /// The belief that it failed in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub belief: Option<String>,
    /// The [`History`](crate::laws::History) that leads there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<Vec<(usize, u64)>>,
    #[serde(skip)]
    pub(super) text: String,
}

impl CheckedLaw {
    pub(super) fn held(law: &'static str, text: String) -> Self {
        Self {
            law,
            held: true,
            proved: false,
            cases: None,
            reason: None,
            methods: None,
            belief: None,
            history: None,
            text,
        }
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.laws.iter().try_for_each(|law| writeln!(f, "{}", law.text))
    }
}

impl fmt::Display for Optimum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, error, is_lower_bound } = *self;
        if is_lower_bound {
            let why = "count and mean do not settle these beliefs, so this is what the solver's policy earns";
            return write!(f, "at least {value:.6}, to within about {error:.1e} ({why})");
        }
        if error > 0.0 { write!(f, "{value:.6}, to within about {error:.1e}") } else { write!(f, "{value:.12}") }
    }
}
