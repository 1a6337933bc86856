//! `metamdp optimize`.

use crate::{
    cli::{
        context::Context,
        flags::{
            model::ModelFlags,
            search::{SearchFlags, rollout_count},
        },
    },
    error::Result,
    files::Guard,
};
use serde_json::json;
use std::path::PathBuf;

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
    let options = flags.search.options(context.seed(), flags.rollouts).effort(flags.effort);
    let optimized = flags.model.build()?.optimize(flags.beta, flags.out.as_deref(), options)?;
    context.show(json!(optimized), &optimized)
}
