//! `metamdp resume`.

use crate::{
    cli::{context::Context, flags::division::DivisionFlags, jobs::Job},
    error::Result,
    files::Guard,
};
use std::path::PathBuf;

/// Go on with a fit, recovery or figure from its folder alone, or show its results again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp resume fit")]
pub struct Flags {
    /// The folder of the job
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    division: DivisionFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Job::guard(&Job::find(&flags.folder).unwrap_or_else(|_| flags.folder.clone()))
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let folder = Job::find(&flags.folder)?;
    let job = Job::load(&folder)?;
    context.keep_seed(job.seed())?;
    job.run(&folder, &job.load_trials(&folder)?, &[], &flags.division)?.show(context)
}
