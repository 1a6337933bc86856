//! `metamdp benchmark`.

use crate::{
    cli::{
        context::Context,
        flags::{
            model::ModelFlags,
            policy::FieldFlags,
            search::{SearchFlags, rollout_count},
        },
        spelling::respell,
    },
    error::Result,
};
use serde_json::json;

/// Set every policy that suits a model beside the optimum
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp benchmark --items 2")]
pub struct Flags {
    /// Episodes for each policy [default: 100,000]
    #[arg(long, value_name = "N", value_parser = rollout_count())]
    rollouts: Option<u64>,
    #[command(flatten)]
    field: FieldFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn run(Flags { rollouts, field, search, model }: &Flags, context: &Context) -> Result<()> {
    let options = search.options(context.seed(), *rollouts).effort(field.effort);
    let mut benchmark = model.build()?.benchmark(&field.policy, field.beta, options)?;
    benchmark.left_out.iter_mut().for_each(|policy| policy.reason = respell(&policy.reason));
    context.show(json!(benchmark), &benchmark)
}
