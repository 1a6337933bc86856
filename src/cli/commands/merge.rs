//! `metamdp merge`.

use crate::{
    cli::context::Context,
    error::Result,
    files::Guard,
    job::{self, Job},
};
use std::path::PathBuf;

/// Join the shards of a job and finish it, or name those that are missing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp fit trials.csv --shard 1/2 --out fit\n  \
                        metamdp fit trials.csv --shard 2/2 --out fit\n  metamdp merge fit")]
pub struct Flags {
    /// The folder that the shards ran in, or several if they ran apart
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The folder for the results [default: the first]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn outputs(flags: &Flags) -> Guard {
    job::guard(&flags.out.clone().unwrap_or_else(|| job::find(&flags.folders[0]).unwrap_or_default()))
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let folders = flags.folders.iter().map(|folder| job::find(folder)).collect::<Result<Vec<_>>>()?;
    let job = Job::open(&folders[0], &context.registry)?;
    context.keep_seed(job.seed())?;
    context.show_outcome(&job.merge(&folders, flags.out.as_ref().unwrap_or(&folders[0]))?)
}
