//! `metamdp likelihood`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, people::PredictorFlags},
    },
    error::Result,
    files::{Cell, Table},
    fit::LikelihoodSettings,
    rng::SimRng,
};
use serde_json::json;

/// Score a model by how often its trials look like people's
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp likelihood binary.csv --trials even --sigma 2.6")]
pub struct Flags {
    /// The likelihood, such as reweight, direct or first-passage [default: reweight where it serves, or else direct]
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// Simulated trials for each set of ratings [default: 50,000; fewer if over 120 sets are simulated directly]
    #[arg(long, value_name = "N")]
    simulations: Option<usize>,
    #[command(flatten)]
    predictor: PredictorFlags,
    #[command(flatten)]
    data: DataFlags,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (predictor, datasets) = flags.predictor.with_data(&flags.data, None, context)?;
    let (described, trials) = (predictor.describe(&datasets)?, flags.data.subset().unwrap_or_default());
    let settings = LikelihoodSettings { method: flags.method.clone(), simulations: flags.simulations, trials };
    let score = |(index, dataset)| predictor.likelihood(dataset, &settings, SimRng::subseed(context.seed(), index));
    let scores = (0..).zip(&datasets).map(score).collect::<Result<Vec<_>>>()?;

    let mut table = Table::new(["data set", "trials", "cells", "log-likelihood", "se", "baseline", "lapse share"]);
    for own in &scores {
        let figures = [Some(own.log_likelihood), Some(own.se), own.baseline, Some(own.epsilon)].map(Cell::from);
        table.push([own.name.as_str().into(), own.trials.into(), own.cells.into()].into_iter().chain(figures));
    }
    let json = json!({
        "model": predictor.model().name(),
        "parameters": predictor.values_json(&datasets[0])?,
        "notes": predictor.notes(&datasets),
        "log_likelihood": scores.iter().map(|own| own.log_likelihood).sum::<f64>(),
        "datasets": scores,
    });
    context.show(json, format_args!("{described}\n\n{table}"))
}
