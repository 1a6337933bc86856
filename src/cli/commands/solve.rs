//! `metamdp solve`.

use crate::{
    cli::{context::Context, flags::model::ModelFlags},
    error::Result,
};
use serde_json::json;

/// Compute the highest reward that any policy can earn
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp solve --items 2")]
pub struct Flags {
    #[command(flatten)]
    model: ModelFlags,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let problem = flags.model.build()?;
    let optimum = problem.solve()?;
    context.show(json!(optimum), format_args!("{problem}\n\nThe optimal policy earns {optimum}"))
}
