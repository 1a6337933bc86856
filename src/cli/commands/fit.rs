//! `metamdp fit`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, division::DivisionFlags, fitting::FittingFlags},
        jobs::Job,
    },
    error::Result,
    files::Guard,
    fit::{FitSettings, Fitting, Search},
    trial::Subset,
};
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum SearchName {
    /// Close in on the peak of the likelihood, through its noise
    Adaptive,
    /// The paper's: the mean of the best 30 of many Sobol points
    Sobol,
}

/// Fit a model to people's choices and fixations
///
/// Fits the even trials and scores the odd ones, unless --trials says otherwise. If it is interrupted, the same
/// command goes on from where it was.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp fit binary.csv trinary.csv --out fit")]
pub struct Flags {
    /// The folder for the fit: new, empty, or that of the same fit
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Fit each subject, or each value of a condition column
    #[arg(long, value_name = "subject|COLUMN")]
    by: Option<String>,
    /// Give each data set parameters of its own
    #[arg(long)]
    separate: bool,
    /// The search [default: adaptive; sobol with --by, --shard or --slurm]
    #[arg(long, value_enum)]
    search: Option<SearchName>,
    #[command(flatten)]
    fitting: FittingFlags,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    division: DivisionFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Guard::new().job(&flags.out)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (datasets, trials) = (flags.data.read()?, flags.data.subset().unwrap_or(Subset::Even));
    let search = match flags.search {
        Some(SearchName::Adaptive) => Some(Search::Adaptive),
        Some(SearchName::Sobol) => Some(Search::Sobol),
        None => flags.division.is_divided().then_some(Search::Sobol),
    };
    let settings = flags.fitting.settings(trials, Job::seed_for(&flags.out, context)?).separate(flags.separate);
    let settings = flags.by.iter().fold(search.into_iter().fold(settings, FitSettings::search), FitSettings::by);
    let model = flags.fitting.model(&datasets, trials)?;
    let record = Fitting::new(model.model(), &datasets, settings)?.record();
    Job::Fit { model, record }.run(&flags.out, &datasets, &flags.data.paths(), &flags.division)?.show(context)
}
