//! `metamdp resume`.

use crate::{
    cli::{context::Context, flags::division::DivisionFlags},
    error::Result,
    files::Guard,
    job::{self, Job},
};
use std::path::PathBuf;

/// Go on with a job from its folder alone, or show its results again and restore its tables
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp resume fit")]
pub struct Flags {
    /// The folder of the job
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Give a finished hierarchical fit four times its draws
    #[arg(long, conflicts_with_all = ["shard", "slurm"])]
    extend: bool,
    #[command(flatten)]
    division: DivisionFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    job::guard(&job::find(&flags.folder).unwrap_or_else(|_| flags.folder.clone()))
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let folder = job::find(&flags.folder)?;
    let job = Job::open(&folder, &context.registry)?;
    context.keep_seed(job.seed())?;
    context.show_outcome(&if flags.extend {
        job.extend(&folder)
    } else {
        job.run(Some(&folder), &flags.division.division())
    }?)
}
