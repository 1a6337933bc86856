//! `metamdp solve`.

use crate::{
    cli::{
        context::Context,
        flags::model::{ModelFlags, with_model},
        policies::Solvable,
    },
    error::Result,
    exact::Optimum,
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
    let Optimum { value, error, .. } = with_model!(&flags.model.build()?, mdp => mdp.optimum())?;
    let accuracy =
        if error > 0.0 { format!("{value:.6}, to within about {error:.1e}") } else { format!("{value:.12}") };
    let text = format!("{}\n\nThe optimal policy earns {accuracy}", flags.model.describe());
    context.show(json!({ "value": value, "error": error }), text)
}
