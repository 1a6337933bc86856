//! `metamdp map`.

use crate::{
    catalogue::PolicyMap,
    cli::{
        context::Context,
        flags::{
            model::ModelFlags,
            policy::PolicyFlags,
            search::{SearchFlags, rollout_count},
        },
    },
    error::Result,
    files::Guard,
};
use serde_json::json;
use std::path::PathBuf;

/// Draw where a policy samples and where it stops, beside the optimum
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp map --items 2 --policy bmps --out map")]
pub struct Flags {
    /// The folder for map.svg and map.csv
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    policy: PolicyFlags,
    /// The episodes whose beliefs are mapped [default: 10,000]
    #[arg(long, value_name = "N", value_parser = rollout_count())]
    rollouts: Option<u64>,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    PolicyMap::guard(&flags.out)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let problem = flags.model.build()?;
    let map = problem.map(&flags.policy.choice(), flags.search.options(context.seed(), flags.rollouts))?;
    map.save(&flags.out, &problem.title())?;
    context.show(json!(map), format_args!("{problem}\n\nSaved map.svg and map.csv in {}", flags.out.display()))
}
