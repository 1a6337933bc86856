//! `metamdp power`.

use crate::{
    cli::{
        context::Context,
        flags::{
            data::DataFlags,
            division::DivisionFlags,
            fitting::{FittingFlags, parse_number, refuse_repeats},
            people::PredictorFlags,
        },
    },
    error::{Error, Result},
    files::Guard,
    fit::RecoverySettings,
    job::Job,
};
use std::path::PathBuf;

/// Find how many subjects it takes to detect a difference between two conditions
///
/// Simulates studies whose subjects differ and have the trials of real ones, every other trial in each condition, and
/// fits each as `fit --vary` would. With --fit, subjects are as they were fitted there.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp power trials.csv --subjects 20,40 --effect sample_cost=1.25 --out power")]
pub struct Flags {
    /// The sizes of study to try, up to 1,000 subjects
    #[arg(long, value_name = "N", value_delimiter = ',', required = true)]
    subjects: Vec<usize>,
    /// What a parameter is multiplied by in the second condition, as in sample_cost=1.25; can be repeated
    #[arg(long, value_name = "NAME=RATIO", value_parser = parse_number, required = true)]
    effect: Vec<(String, f64)>,
    /// The studies to simulate of each size [default: 100; 25 with --quick]
    #[arg(long, value_name = "N")]
    studies: Option<usize>,
    /// How much subjects differ: their sd on a log scale [default: as in the fit, or else 0.25]
    #[arg(long, value_name = "X")]
    spread: Option<f64>,
    /// The folder for the plot and tables, in which the job can also be resumed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    fitting: FittingFlags,
    #[command(flatten)]
    predictor: PredictorFlags,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    division: DivisionFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    flags.out.iter().fold(Guard::new(), Guard::job)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    refuse_repeats("effect", flags.effect.iter().map(|own| &own.0))?;
    let seed = flags.out.as_ref().map_or_else(|| Ok(context.seed()), |out| context.seed_for(out))?;
    let fit = flags.fitting.settings(flags.data.subset().unwrap_or_default(), seed)?;
    let (predictor, datasets) = flags.predictor.with_data(&flags.data, None, context)?;
    let studies = flags.studies.unwrap_or(if flags.fitting.quick { 25 } else { 100 });
    let values = predictor.values(&datasets[0])?;
    let settings = RecoverySettings::of_sizes(studies, &flags.subjects, fit)
        .medians(values.pairs().map(|(name, x)| (name.to_owned(), x)));
    let settings = flags.effect.iter().fold(settings, |settings, (name, ratio)| settings.effect(name, *ratio));
    let (settings, datasets) = predictor.as_truth(settings, &datasets)?;
    let settings = flags.spread.into_iter().fold(settings, RecoverySettings::spread);
    let job = Job::recovery(predictor.model().clone(), &datasets, settings, flags.data.condition_columns()).map_err(
        |error| match error {
            Error::Parameter { name, problem } if name == "truths" => Error::parameter("studies", problem),
            other => other,
        },
    )?;
    context.show_outcome(
        &job.as_power()
            .read_from(flags.predictor.sources(&flags.data))
            .run(flags.out.as_deref(), &flags.division.division())?,
    )
}
