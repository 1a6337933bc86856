//! `metamdp recover`.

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
    error::Result,
    files::Guard,
    fit::{Design, FitSettings, RecoverySettings},
    job::Job,
    trial::Subset,
};
use std::path::PathBuf;

/// Check that known parameters come back from trials like yours, and that 95% intervals hold them
///
/// Simulates the even trials of DATA (or those of --trials) once at each true setting, and fits them as `fit` would.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp recover binary.csv --hierarchical --subjects 12 --quick --out recovery")]
pub struct Flags {
    /// The folder for the results: new, empty, or that of the same recovery
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The number of simulated studies, from 3 to 65,536 [default: 256, or 100 if subjects differ; a quarter with --quick]
    #[arg(long, value_name = "N")]
    truths: Option<usize>,
    /// Recover from only so many trials of each data set, as for one subject; repeat it to compare counts
    #[arg(long, value_name = "N")]
    trial_count: Vec<usize>,
    /// Give each study so many subjects, each with the trials of a real one; several are compared
    #[arg(long, value_name = "N", value_delimiter = ',', conflicts_with = "trial_count")]
    subjects: Vec<usize>,
    /// How much subjects differ: their sd on a log scale [default: 0; 0.25 with --hierarchical or --by]
    #[arg(long, value_name = "X")]
    spread: Option<f64>,
    /// Multiply a parameter by a ratio in a second condition, as in sample_cost=1.25, and estimate that effect
    #[arg(long, value_name = "NAME=RATIO", value_parser = parse_number)]
    effect: Vec<(String, f64)>,
    /// Fit each simulated subject apart
    #[arg(long, value_name = "subject")]
    by: Option<String>,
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
    Guard::new().job(&flags.out)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    refuse_repeats("effect", flags.effect.iter().map(|own| &own.0))?;
    let trials = flags.data.subset().unwrap_or(Subset::Even);
    let fit = flags.by.iter().fold(flags.fitting.settings(trials, context.seed_for(&flags.out)?)?, FitSettings::by);
    let (predictor, datasets) = flags.predictor.with_data(&flags.data, None, context)?;
    let differ =
        flags.fitting.hierarchical || flags.by.is_some() || flags.spread.is_some() || predictor.fit().is_some();
    let truths = flags.truths.unwrap_or(if differ { 100 } else { 256 } / if flags.fitting.quick { 4 } else { 1 });

    let mut settings = flags.spread.into_iter().fold(RecoverySettings::new(truths, fit), RecoverySettings::spread);
    settings = flags.effect.iter().fold(settings, |settings, (name, ratio)| settings.effect(name, *ratio));
    let by_trials = flags.trial_count.iter().map(|&count| Design::new(format!("{count} trials")).trials(count));
    let by_subjects = flags.subjects.iter().map(|&count| Design::new(format!("{count} subjects")).subjects(count));
    let designs = Vec::from_iter(by_trials.chain(by_subjects));
    if !designs.is_empty() {
        settings = settings.designs(designs);
    }
    let model = match predictor.fit() {
        Some(_) => predictor.model().clone(),
        None => context.people.model(&context.registry, &datasets, trials)?,
    };
    let (settings, datasets) = predictor.as_truth(settings, &datasets)?;
    let job = Job::recovery(model, &datasets, settings, flags.data.condition_columns())?;
    context.show_outcome(
        &job.read_from(flags.predictor.sources(&flags.data)).run(Some(&flags.out), &flags.division.division())?,
    )
}
