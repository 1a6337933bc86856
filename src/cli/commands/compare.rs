//! `metamdp compare`.

use crate::{
    cli::{context::Context, spelling::respell},
    error::Result,
    job::{FitComparison, Predictor, SequenceComparison},
};
use std::path::PathBuf;

/// Set fits of the same data side by side, on the trials that they held out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp compare fit-bmps fit-addm")]
pub struct Flags {
    /// The folders of finished fits
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The particles with which an ordinary trial is followed, to score gaze and decision [default: 1,024 or more]
    #[arg(long, value_name = "N")]
    particles: Option<usize>,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let load = |folder: &PathBuf| Ok((context.name_of(folder), Predictor::load(folder, &context.registry)?));
    let fits = flags.folders.iter().map(load).collect::<Result<Vec<_>>>()?;
    let comparison = FitComparison::new(&fits, context.seed())?;
    let (mut json, mut text) = (comparison.to_json(), comparison.to_string());
    if let Some(sequences) = SequenceComparison::new(&fits, flags.particles, context.seed())? {
        sequences.add_to(&mut json);
        text += &respell(&format!("\n\n{sequences}"));
    }
    context.show(json, text)
}
