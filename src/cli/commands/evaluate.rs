//! `metamdp evaluate`.

use crate::{
    cli::{
        context::Context,
        flags::{
            model::ModelFlags,
            policy::PolicyFlags,
            search::{SearchFlags, rollout_count},
        },
    },
    error::Result,
};
use serde_json::json;

/// Measure one policy's reward, samples, fixations and choices
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp evaluate --items 2 --policy bmps --weights 0.21,0.1,0.69,0.082 --beta 364")]
pub struct Flags {
    #[command(flatten)]
    policy: PolicyFlags,
    /// The items' true values [default: drawn from the prior]
    #[arg(long, value_name = "a,b,..", value_delimiter = ',', allow_hyphen_values = true)]
    values: Vec<f64>,
    /// The number of episodes [default: 1,000,000 on the SIMD engine, else 100,000]
    #[arg(long, value_name = "N", value_parser = rollout_count())]
    rollouts: Option<u64>,
    /// Sum over every outcome instead of sampling, for a finite model
    #[arg(long, conflicts_with_all = ["values", "rollouts"])]
    exact: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (problem, choice) = (flags.model.build()?, flags.policy.choice());
    let options =
        flags.search.options(if flags.exact && !choice.needs_tuning() { 0 } else { context.seed() }, flags.rollouts);
    let performance = if flags.exact {
        problem.evaluate_exactly(&choice, options)
    } else {
        problem.evaluate(&choice, &flags.values, options)
    }?;
    context.show(json!(performance), &performance)
}
