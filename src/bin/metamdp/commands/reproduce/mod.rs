//! `metamdp reproduce`: the figures of the paper's appendix.

mod addm;
mod bernoulli;
mod free_samples;
mod recovery;

use crate::{
    context::Context,
    flags::{data::DataFlags, division::DivisionFlags},
};
use metamdp::{Error, Result};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Figure {
    /// Parameter recovery in three designs
    A,
    /// The aDDM beside binary choices
    B,
    /// The aDDM beside trinary choices
    C,
    /// The value of the choice after each free sample
    D,
    /// BMPS beside the optimum in the Bernoulli model
    E,
}

/// Redraw a figure of the appendix of Callaway, Rangel & Griffiths (2021)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp reproduce e --quick --out figure-e")]
pub struct Flags {
    /// The figure; a, b and c use DATA, or else built-in simulated trials
    #[arg(value_enum, ignore_case = true)]
    figure: Figure,
    /// The folder for the figure's SVG and CSV files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A rougher figure, in seconds
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    division: DivisionFlags,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    match flags.figure {
        Figure::B | Figure::C | Figure::D if flags.division.is_divided() => Err(Error::Unsupported(
            "only figures a and e are long enough to divide; leave out --shard and --slurm".into(),
        )),
        Figure::A => recovery::run(flags, context),
        Figure::B => addm::run(2, flags, context),
        Figure::C => addm::run(3, flags, context),
        Figure::D => free_samples::run(flags, context),
        Figure::E => bernoulli::run(flags, context),
    }
}
