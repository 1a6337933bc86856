//! `metamdp check`.

use crate::{
    cli::{context::Context, flags::model::ModelFlags},
    error::{Error, Result},
    laws::Cases,
};
use serde_json::json;

/// Test a model against the laws that every metalevel MDP must obey
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp check --model bernoulli --items 2")]
pub struct Flags {
    /// The beliefs to try each law on; laws that simulate take one in 16
    #[arg(long, value_name = "N", default_value_t = 128)]
    cases: u32,
    /// Try every belief that a finite model can reach, which proves the laws for it
    #[arg(long)]
    exhaustive: bool,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (problem, cases) = (flags.model.build()?, Cases::new(flags.cases, context.seed()));
    let checked = if flags.exhaustive { problem.prove(cases) } else { problem.check(cases) }?;
    context.show(json!(checked), &checked)?;
    match checked.laws.iter().filter(|law| !law.held).count() {
        0 => Ok(()),
        failures => Err(Error::Model(format!("{failures} of {} laws failed", checked.laws.len()))),
    }
}
