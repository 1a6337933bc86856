//! The exact solvers, the policies made from their tables, and the baselines.

#[path = "../common/mod.rs"]
mod common;

mod any_item;
mod baselines;
mod bernoulli;
#[cfg(feature = "cli")]
mod commands;
mod gaussian;
mod index;
mod other_models;

use metamdp::{Batch, Estimate, MetalevelMdp, Policy, Worlds};

/// The fields of each row of a CSV file of right answers.
fn rows(name: &str) -> Vec<Vec<String>> {
    common::reference(name).lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
}

fn reward<M: MetalevelMdp>(mdp: &M, policy: &dyn Policy<M>, rollouts: u64) -> Estimate {
    metamdp::evaluate(mdp, policy, Worlds::Prior, Batch::new(rollouts, 1)).unwrap().reward
}

fn exactly(value: f64) -> Estimate {
    Estimate::new(value, 0.0)
}
