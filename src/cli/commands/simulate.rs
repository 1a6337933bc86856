//! `metamdp simulate`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, people::PredictorFlags},
    },
    data::write_trials,
    error::Result,
    files::{Guard, write_copy},
    job::SimulationSettings,
    people::simulated_design,
    rng::SimRng,
    trial::{Dataset, TrialSummary},
};
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum DesignName {
    /// The data set's own trials
    Trials,
    /// Every combination of its ratings, once each
    Combinations,
}

/// Simulate trials of choice with fixations, in a file that `metamdp data` reads back
///
/// The ratings are those of DATA or of the fit. Without either they are made up: 20 subjects with 100 trials each.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp simulate --items 2 --sigma 3 --out simulated.csv")]
pub struct Flags {
    /// The file for the trials
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
    /// The items in a trial with made-up ratings, up to 1,000 [default: 3]
    #[arg(long, value_name = "N", conflicts_with = "files")]
    items: Option<usize>,
    /// How often to simulate each trial
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: usize,
    /// The trials to simulate
    #[arg(long, value_enum, default_value = "trials")]
    design: DesignName,
    /// Also write the belief about each item before each sample to this file
    #[arg(long, value_name = "FILE.csv")]
    traces: Option<PathBuf>,
    #[command(flatten)]
    predictor: PredictorFlags,
    #[command(flatten)]
    data: DataFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Guard::new().files([&flags.out]).files(&flags.traces)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let is_made_up = !flags.data.is_given() && (flags.predictor.fit.is_none() || flags.items.is_some());
    let design = || simulated_design(flags.items.unwrap_or(3), SimRng::subseed(context.seed(), u64::MAX));
    let made_up = is_made_up.then(design).transpose()?.map(|design| [design]);
    let (predictor, datasets) =
        flags.predictor.with_data(&flags.data, made_up.as_ref().map(|own| &own[..]), context)?;
    let settings = SimulationSettings {
        trials: flags.data.subset().unwrap_or_default(),
        combinations: flags.design == DesignName::Combinations,
        repeats: flags.repeats,
        traces: flags.traces.clone(),
    };
    let (described, sources) = (predictor.describe(&datasets)?, flags.predictor.sources(&flags.data));
    let mut simulated = Vec::new();
    let mut simulate = || predictor.simulate(&datasets, &settings, context.seed()).map(|all| simulated = all);
    match &flags.traces {
        Some(traces) => write_copy(traces, &sources, simulate)?,
        None => simulate()?,
    }
    write_copy(&flags.out, &sources, || write_trials(&flags.out, &simulated))?;

    let trials: usize = simulated.iter().map(|dataset| dataset.trials().len() + dataset.time_outs().len()).sum();
    let summarise =
        |own: &Dataset| json!({ "name": own.name(), "items": own.items(), "model": TrialSummary::of(own.trials()) });
    let json = json!({
        "model": predictor.model().name(),
        "parameters": predictor.values_json(&datasets[0])?,
        "notes": predictor.notes(&datasets),
        "trials": trials,
        "datasets": simulated.iter().map(summarise).collect::<Value>(),
    });
    context.show(json, format_args!("{described}\nWrote {trials} simulated trials to {}", flags.out.display()))
}
