//! `metamdp reproduce`: the figures of the paper's appendix.

mod addm;
mod bernoulli;
mod free_samples;
mod recovery;

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, division::DivisionFlags},
        jobs::Job,
    },
    error::{Error, Result},
    files::Guard,
    report,
};
use serde_json::json;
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
    /// The Sobol points that figure a fits on, up to 65,536 [default: 1,024; 96 with --quick]
    #[arg(long, value_name = "N")]
    points: Option<usize>,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    division: DivisionFlags,
}

impl Flags {
    /// Saves the figure with this `letter`, and says so after `text`.
    fn save(&self, figure: &report::Figure, letter: char, text: &str, context: &Context) -> Result<()> {
        let name = format!("figure-{letter}");
        figure.save(&self.out, &name)?;
        let path = self.out.join(name).with_extension("svg");
        context.show(json!({ "figure": path }), format_args!("{text}Saved {}", path.display()))
    }
}

pub fn outputs(flags: &Flags) -> Guard {
    let letter = char::from(b'a' + flags.figure as u8);
    match flags.figure {
        Figure::A | Figure::E => Job::guard(&Job::figure_folder(&flags.out, letter, flags.quick)),
        _ => Guard::new().folder(&flags.out, ["svg", "csv"].map(|extension| format!("figure-{letter}.{extension}"))),
    }
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    match flags.figure {
        Figure::B | Figure::C | Figure::D if flags.division.is_divided() => Err(Error::Unsupported(
            "only figures a and e are long enough to divide; leave out --shard and --slurm".into(),
        )),
        Figure::D | Figure::E if flags.data.is_given() => {
            Err(Error::Unsupported("figures d and e use no data; leave out the files".into()))
        }
        Figure::A => recovery::run(flags, context),
        _ if flags.points.is_some() => Err(Error::Unsupported("only figure a has points; leave out --points".into())),
        Figure::B => addm::run(2, flags, context),
        Figure::C => addm::run(3, flags, context),
        Figure::D => free_samples::run(flags, context),
        Figure::E => bernoulli::run(flags, context),
    }
}
