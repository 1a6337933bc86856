//! `metamdp recover`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, division::DivisionFlags, fitting::FittingFlags},
        jobs::Job,
    },
    error::Result,
    files::Guard,
    fit::{Design, Recovering, RecoverySettings},
    trial::Subset,
};
use std::path::PathBuf;

/// Check that known parameters come back from trials like yours
///
/// Simulates the even trials of DATA (or those of --trials) once at each true setting, and fits them.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp recover binary.csv trinary.csv --quick --out recovery")]
pub struct Flags {
    /// The folder for the results: new, empty, or that of the same recovery
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The number of true settings, from 3 to 65,536 [default: 256; 64 with --quick]
    #[arg(long, value_name = "N")]
    truths: Option<usize>,
    /// Recover from only so many trials of each data set, as for one subject; repeat it to compare counts
    #[arg(long, value_name = "N")]
    trial_count: Vec<usize>,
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
    let truths = flags.truths.unwrap_or(if flags.fitting.quick { 64 } else { 256 });
    let mut settings =
        RecoverySettings::new(truths, flags.fitting.settings(trials, Job::seed_for(&flags.out, context)?));
    if !flags.trial_count.is_empty() {
        settings = settings
            .designs(flags.trial_count.iter().map(|&count| Design::new(format!("{count} trials")).trials(count)));
    }
    let model = flags.fitting.model(&datasets, trials)?;
    let record = Recovering::new(model.model(), &datasets, settings)?.record();
    Job::Recover { model, record }.run(&flags.out, &datasets, &flags.data.paths(), &flags.division)?.show(context)
}
