//! `metamdp compare`.

use crate::{
    cli::context::Context,
    error::Result,
    job::{FitComparison, Predictor},
};
use std::path::PathBuf;

/// Set fits of the same data side by side, on the trials that they held out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp compare fit-bmps fit-addm")]
pub struct Flags {
    /// The folders of finished fits
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let load = |folder: &PathBuf| Ok((folder.display().to_string(), Predictor::load(folder, &context.registry)?));
    let fits = flags.folders.iter().map(load).collect::<Result<Vec<_>>>()?;
    let comparison = FitComparison::new(&fits, context.seed())?;
    context.show(comparison.to_json(), comparison)
}
