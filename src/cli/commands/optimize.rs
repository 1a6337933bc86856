//! `metamdp optimize`.

use crate::{
    cli::{
        context::Context,
        flags::{
            model::{ModelFlags, with_model},
            search::{SearchFlags, default_rollouts, rollout_count},
        },
    },
    engine::{Batch, Worlds, evaluate, evaluate_mixture},
    error::Result,
    files::{Cell, Guard, PolicyFile, Table},
    mdp::Voi,
    optimize::optimize,
    policies::Bmps,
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
    let engine = evaluate(mdp, &Bmps::myopic(beta)?, Worlds::Prior, batch(1))?.engine;
    let batch = batch(flags.rollouts.unwrap_or(default_rollouts(engine)));

    let policies = optimize(mdp, flags.search.search(beta, of_search).effort(flags.effort))?;
    if let Some(path) = &flags.out {
        PolicyFile::new(flags.model.describe(), policies.clone()).save(path)?;
    }
    let all = evaluate_mixture(mdp, &policies, Worlds::Prior, batch)?;
    let best = evaluate(mdp, &policies[0], Worlds::Prior, batch)?;

    let mut rewards = Table::new(["", "reward", "samples", "fixations"]);
    for (name, evaluation) in [(format!("all {} in turn", policies.len()), &all), ("the best".into(), &best)] {
        rewards.push([name.into(), evaluation.reward.into(), evaluation.samples.into(), evaluation.fixations.into()]);
    }
    let mut table = Table::new(["rank", "myopic", "item", "full", "cost"]);
    for (rank, policy) in (1_usize..=SHOWN).zip(&policies) {
        table.push(
            [rank.into()].into_iter().chain(policy.voi_weights().map(Cell::from)).chain([policy.cost_weight().into()]),
        );
    }
    let json = json!({
        "engine": all.engine,
        "reward": all.reward,
        "samples": all.samples,
        "fixations": all.fixations,
        "best": { "weights": weights(&policies[0]), "reward": best.reward },
        "policies": policies.iter().map(weights).collect::<Value>(),
    });
    context.show(json, format_args!("{rewards}\nWeights of the best policies:\n{table}"))
}

fn weights(policy: &Bmps) -> Value {
    let [myopic, item, full] = policy.voi_weights();
    json!({ "myopic": myopic, "item": item, "full": full, "cost": policy.cost_weight() })
}
