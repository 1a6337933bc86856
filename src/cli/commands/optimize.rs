//! `metamdp optimize`.

use crate::{
    cli::{
        context::Context,
        flags::{
            model::{ModelFlags, with_model},
            search::{SearchFlags, default_rollouts, rollout_count},
        },
    },
    engine::{Batch, Worlds, evaluate_mixture},
    error::Result,
    files::{Cell, Guard, PolicyFile, Table},
    mdp::Voi,
    optimize::optimize_over,
    policies::{Bmps, weights::NamedWeights},
    policy::GREEDY,
    rng::SimRng,
};
use serde_json::{Value, json};
use std::path::PathBuf;

/// The policies that the table shows.
const SHOWN: usize = 5;

/// Find the 80 near-optimal BMPS policies of a model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp optimize --items 2 --beta 364 --out policies.json")]
pub struct Flags {
    /// The inverse temperature of the policies [default: greedy]
    #[arg(long, value_name = "B")]
    beta: Option<f64>,
    /// Save the policies, for `metamdp evaluate`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Scale the search's rollouts, by 0.01 to 1,000
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    effort: f64,
    /// Fresh rollouts for each reward that is reported [default: 1,000,000 on the SIMD engine, else 100,000]
    #[arg(long, value_name = "N", value_parser = rollout_count())]
    rollouts: Option<u64>,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Guard::new().files(&flags.out)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    with_model!(&flags.model.build()?, mdp => search(mdp, flags, context))
}

fn search<M: Voi>(mdp: &M, flags: &Flags, context: &Context) -> Result<()> {
    let [of_search, of_rollouts] = [0, 1].map(|part| SimRng::subseed(context.seed(), part));
    let (beta, batch) =
        (flags.beta.unwrap_or(GREEDY), |rollouts| Batch::new(rollouts, of_rollouts).engine(flags.search.engine()));
    let features = mdp.features();
    let policies = optimize_over(mdp, &features, flags.search.search(beta, of_search).effort(flags.effort))?;
    if let Some(path) = &flags.out {
        PolicyFile::new(flags.model.describe(), policies.clone()).save(path)?;
    }
    let run = |policies, rollouts| evaluate_mixture(mdp, policies, Worlds::Prior, batch(rollouts));
    let rollouts = flags.rollouts.map_or_else(|| run(&policies, 1).map(|one| default_rollouts(one.engine)), Ok)?;
    let (all, best) = (run(&policies, rollouts)?, run(&policies[..1], rollouts)?);

    let mut rewards = Table::new(["", "reward", "samples", "fixations"]);
    for (name, evaluation) in [(format!("all {} in turn", policies.len()), &all), ("the best".into(), &best)] {
        rewards.push([name.into(), evaluation.reward.into(), evaluation.samples.into(), evaluation.fixations.into()]);
    }
    let mut table = Table::new(["rank"].into_iter().chain(features.names()).chain(["cost"]));
    for (rank, policy) in (1_usize..=SHOWN).zip(&policies) {
        table.push([rank.into()].into_iter().chain(with_cost(policy).map(|(_, weight)| Cell::from(weight))));
    }
    let json = json!({
        "engine": all.engine,
        "engine_reason": all.engine_reason,
        "reward": all.reward,
        "samples": all.samples,
        "fixations": all.fixations,
        "best": { "weights": weights(&policies[0]), "reward": best.reward },
        "policies": policies.iter().map(weights).collect::<Value>(),
    });
    let engine = format!("On the {} engine ({})", all.engine, all.engine_reason);
    context.show(json, format_args!("{engine}\n\n{rewards}\nWeights of the best policies:\n{table}"))
}

fn with_cost(policy: &Bmps<impl NamedWeights>) -> impl Iterator<Item = (&str, f64)> {
    policy.named_weights().into_iter().chain([("cost", policy.cost_weight())])
}

fn weights(policy: &Bmps<impl NamedWeights>) -> Value {
    with_cost(policy).collect()
}
