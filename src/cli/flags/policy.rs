//! A policy by name.

use crate::catalogue::{PolicyChoice, PolicyName};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;

pub fn policy_name() -> impl TypedValueParser<Value = PolicyName> {
    let names = PolicyName::ALL.iter().map(|&(_, name, about)| PossibleValue::new(name).help(about));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<PolicyName>())
}

#[derive(clap::Args)]
pub struct PolicyFlags {
    /// The policy
    #[arg(long, default_value = "bmps", value_parser = policy_name())]
    policy: PolicyName,
    /// The weights of bmps, with one on outcome before the cost for gambles; all but the cost sum to 1 [default: the best that a search finds]
    #[arg(long, value_name = "myopic,item,full,cost", value_delimiter = ',', allow_hyphen_values = true)]
    weights: Vec<f64>,
    /// Follow in turn the policies that `metamdp optimize --out` saved
    #[arg(long, value_name = "FILE", conflicts_with = "weights")]
    policies: Option<PathBuf>,
    /// The inverse temperature of a softmax over actions [default: greedy, or as saved]
    #[arg(long, value_name = "B")]
    beta: Option<f64>,
    /// The samples that thompson, top-two, equal and random take [default: the best in pilot runs]
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
}

impl PolicyFlags {
    pub fn choice(&self) -> PolicyChoice {
        let weights = Vec::from_iter((!self.weights.is_empty()).then(|| self.weights.clone()));
        PolicyChoice {
            policy: self.policy,
            beta: self.beta,
            budget: self.budget,
            weights,
            policies: self.policies.clone(),
        }
    }
}

#[derive(clap::Args)]
pub struct FieldFlags {
    /// Only these policies [default: all that serve the model]
    #[arg(long, value_name = "NAME,..", value_delimiter = ',', value_parser = policy_name())]
    pub policy: Vec<PolicyName>,
    /// The inverse temperature of the policies that can take a softmax [default: greedy]
    #[arg(long, value_name = "B")]
    pub beta: Option<f64>,
    /// Scale the rollouts of the search for bmps, by 0.01 to 1,000
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    pub effort: f64,
}
