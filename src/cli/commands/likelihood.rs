//! `metamdp likelihood`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, people::PredictorFlags},
    },
    error::{Error, Result},
    files::{Cell, Guard, Table, write_copy},
    fit::{DatasetLikelihood, LikelihoodSettings, SEQUENCE},
    job::{Predictor, SequenceLikelihood},
    rng::SimRng,
    trial::Dataset,
};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Score a model by how often its trials look like people's
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp likelihood binary.csv --trials even --sigma 2.6")]
pub struct Flags {
    /// The likelihood, such as reweight, direct, first-passage or sequence [default: reweight where it serves, or else direct]
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// Simulated trials for each set of ratings [default: 50,000; fewer if over 120 sets are simulated directly]
    #[arg(long, value_name = "N")]
    simulations: Option<usize>,
    /// Under --method sequence, the particles of an ordinary trial [default: 1,536, or more if the trials are few]
    #[arg(long, value_name = "N")]
    particles: Option<usize>,
    /// Also write each trial's log-likelihood to this file
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    #[command(flatten)]
    predictor: PredictorFlags,
    #[command(flatten)]
    data: DataFlags,
}

/// What a likelihood has to show and to save.
struct Scored {
    total: f64,
    json: Value,
    table: Table,
    by_trial: Table,
}

pub fn outputs(flags: &Flags) -> Guard {
    Guard::new().files(&flags.out)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let follows = flags.method.as_deref() == Some(SEQUENCE);
    if follows && flags.simulations.is_some() {
        return Err(Error::parameter("simulations", "has no use where trials are followed; give `particles`"));
    }
    if !follows && flags.particles.is_some() {
        return Err(Error::parameter("particles", "needs `method` sequence; add that, or give `simulations`"));
    }
    let (predictor, datasets) = flags.predictor.with_data(&flags.data, None, context)?;
    let (described, score) = (predictor.describe(&datasets)?, if follows { of_sequences } else { of_outcomes });
    let scored = score(flags, &predictor, &datasets, context.seed())?;
    if let Some(out) = &flags.out {
        write_copy(out, &flags.predictor.sources(&flags.data), || scored.by_trial.save_csv(out))?;
    }
    let json = json!({
        "model": predictor.model().name(),
        "parameters": predictor.values_json(&datasets[0])?,
        "notes": predictor.notes(&datasets),
        "log_likelihood": scored.total,
        "datasets": scored.json,
    });
    context.show(json, format_args!("{described}\n\n{}", scored.table))
}

fn of_outcomes(flags: &Flags, predictor: &Predictor, datasets: &[Dataset], seed: u64) -> Result<Scored> {
    let trials = flags.data.subset().unwrap_or_default();
    let settings = LikelihoodSettings { method: flags.method.clone(), simulations: flags.simulations, trials };
    let score = |(index, dataset)| predictor.likelihood(dataset, &settings, SimRng::subseed(seed, index));
    let scores = (0..).zip(datasets).map(score).collect::<Result<Vec<_>>>()?;

    let mut table = Table::new(["data set", "trials", "cells", "log-likelihood", "se", "baseline", "lapse share"]);
    for own in &scores {
        let figures = [Some(own.log_likelihood), Some(own.se), own.baseline, Some(own.epsilon)].map(Cell::from);
        table.push([own.name.as_str().into(), own.trials.into(), own.cells.into()].into_iter().chain(figures));
    }
    let by_trial = DatasetLikelihood::trials_table(&scores, datasets, trials);
    Ok(Scored { total: scores.iter().map(|own| own.log_likelihood).sum(), json: json!(scores), table, by_trial })
}

fn of_sequences(flags: &Flags, predictor: &Predictor, datasets: &[Dataset], seed: u64) -> Result<Scored> {
    let trials = flags.data.subset().unwrap_or_default();
    let score = |(index, dataset)| {
        predictor.follower(dataset, trials, SimRng::subseed(seed, index))?.likelihood(flags.particles)
    };
    let scores = (0..).zip(datasets).map(score).collect::<Result<Vec<_>>>()?;
    Ok(Scored {
        total: scores.iter().map(|own| own.score.log_likelihood).sum(),
        json: json!(scores),
        table: SequenceLikelihood::table(&scores),
        by_trial: SequenceLikelihood::trials_table(&scores),
    })
}
