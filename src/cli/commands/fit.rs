//! `metamdp fit`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, division::DivisionFlags, fitting::FittingFlags, people::ScaleFlags},
    },
    error::Result,
    files::Guard,
    fit::FitSettings,
    job::Job,
    trial::Subset,
};
use std::path::PathBuf;

/// Fit a model to people's choices and fixations
///
/// Fits the even trials and scores the odd ones, unless --trials says otherwise. If it is interrupted, the same
/// command goes on from where it was.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp fit trials.csv --hierarchical --vary sample_cost=phase --out fit")]
pub struct Flags {
    /// The folder for the fit: new, empty, or that of the same fit
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Fit each subject, or each value of a condition column, apart; several are crossed
    #[arg(long, value_name = "subject|COLUMNS", value_delimiter = ',')]
    by: Vec<String>,
    /// Give each data set parameters of its own
    #[arg(long)]
    separate: bool,
    /// The draws that each of four chains keeps, from 10 to 10,000 [default: 1,000]
    #[arg(long, value_name = "N", conflicts_with_all = ["by", "separate"])]
    draws: Option<usize>,
    #[command(flatten)]
    fitting: FittingFlags,
    #[command(flatten)]
    scale: ScaleFlags,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    division: DivisionFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Guard::new().job(&flags.out)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let trials = flags.data.subset().unwrap_or(Subset::Even);
    let settings = flags.fitting.settings(trials, context.seed_for(&flags.out)?)?.separate(flags.separate);
    let by = (!flags.by.is_empty()).then(|| flags.by.join(","));
    let settings = by.into_iter().fold(flags.draws.into_iter().fold(settings, FitSettings::draws), FitSettings::by);
    let datasets = flags.scale.read(&flags.data, None)?;
    let model = context.people.model(&context.registry, &datasets, trials)?;
    let job = Job::fit(model, &datasets, settings, flags.data.condition_columns())?.read_from(flags.data.paths());
    context.show_outcome(&job.run(Some(&flags.out), &flags.division.division())?)
}
