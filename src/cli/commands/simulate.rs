//! `metamdp simulate`.

use crate::{
    behaviour::addm::every_combination,
    cli::{
        context::Context,
        flags::{data::DataFlags, parameters::ParameterFlags},
        predictor::{BuiltIn, Predictor},
    },
    data::{write_traces, write_trials},
    error::{Error, Result},
    files::{Guard, write_copy},
    fit::simulated_design,
    rng::SimRng,
    trial::{Dataset, TrialSummary},
};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, clap::ValueEnum)]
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
    parameters: ParameterFlags,
    #[command(flatten)]
    data: DataFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Guard::new().files([&flags.out]).files(&flags.traces)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (predictor, seed) = (flags.parameters.predictor()?, context.seed());
    let datasets = match (predictor.fitted_data(), flags.items, predictor.model) {
        _ if flags.data.is_given() => flags.data.read()?,
        (Some(fitted), None, _) => fitted.to_vec(),
        (_, _, BuiltIn::Addm(_)) => {
            return Err(Error::Data("the aDDM draws its fixations from people; name DATA".into()));
        }
        (_, items, _) => vec![simulated_design(items.unwrap_or(3), SimRng::subseed(seed, u64::MAX))?],
    };
    let subset = flags.data.subset().unwrap_or_default();
    let simulate = |(index, dataset)| {
        let seed = SimRng::subseed(seed, index);
        match flags.design {
            DesignName::Trials => predictor.simulate_like(dataset, subset, flags.repeats, seed),
            DesignName::Combinations => {
                predictor.simulate_design(dataset, &every_combination(dataset, None)?, flags.repeats, seed)
            }
        }
    };
    let mut simulated = (0..).zip(&datasets).map(simulate).collect::<Result<Vec<_>>>()?;
    if let Some(path) = &flags.traces {
        simulated = trace(path, &predictor, &datasets, simulated, seed)?;
    }
    write_copy(&flags.out, &flags.data.paths(), || write_trials(&flags.out, &simulated))?;

    let trials: usize = simulated.iter().map(|dataset| dataset.trials().len()).sum();
    let summarise = |dataset: &Dataset| json!({ "name": dataset.name(), "items": dataset.items(), "model": TrialSummary::of(dataset.trials()) });
    let json = json!({
        "model": predictor.model.name(),
        "parameters": predictor.parameters_json(),
        "trials": trials,
        "datasets": simulated.iter().map(summarise).collect::<Value>(),
    });
    context.show(
        json,
        format_args!("{}\nWrote {trials} simulated trials to {}", predictor.describe(), flags.out.display()),
    )
}

/// Runs the trials of `designs` again, one at a time, to see the beliefs behind them.
fn trace(
    path: &Path,
    predictor: &Predictor,
    datasets: &[Dataset],
    designs: Vec<Dataset>,
    seed: u64,
) -> Result<Vec<Dataset>> {
    let with_agent = |(index, (dataset, design))| match predictor.agent(dataset, SimRng::subseed(seed, index))? {
        Some(agent) => Ok((agent, design)),
        None => Err(Error::parameter("traces", "needs the optimal-sampling model, with one set of parameters")),
    };
    write_traces(path, &(0..).zip(datasets.iter().zip(designs)).map(with_agent).collect::<Result<Vec<_>>>()?, seed)
}
