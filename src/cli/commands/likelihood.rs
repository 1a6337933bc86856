//! `metamdp likelihood`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, parameters::ParameterFlags},
        predictor::{BuiltIn, Predictor},
    },
    error::{Error, Result},
    files::{Cell, Table},
    fit::{Likelihood, PAPER_SIMULATIONS},
    rng::SimRng,
    trial::Dataset,
};
use serde::Serialize;
use serde_json::json;

#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Method {
    /// Reweight one bank of episodes for every set of ratings
    Reweight,
    /// Simulate each set of ratings
    Direct,
}

/// Score a model by how often its trials look like people's
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp likelihood binary.csv --trials even --sigma 2.6")]
pub struct Flags {
    /// How to estimate the probabilities [default: reweight for optimal sampling of two or three items]
    #[arg(long, value_enum)]
    method: Option<Method>,
    /// Simulated trials for each set of ratings [default: 50,000; fewer if over 120 sets are simulated directly]
    #[arg(long, value_name = "N")]
    simulations: Option<usize>,
    #[command(flatten)]
    parameters: ParameterFlags,
    #[command(flatten)]
    data: DataFlags,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (predictor, datasets) = flags.parameters.with_data(&flags.data)?;
    let mut table = Table::new(["data set", "trials", "cells", "log-likelihood", "baseline", "lapse share"]);
    let (mut results, mut total) = (Vec::new(), 0.0);
    for (index, dataset) in (0..).zip(&datasets) {
        let likelihood = Likelihood::new(dataset, flags.data.subset().unwrap_or_default())?;
        let can_reweight = likelihood.can_reweight() && matches!(predictor.model, BuiltIn::OptimalSampling(_));
        let (method, simulations) = match flags.method {
            None | Some(Method::Reweight) if can_reweight => (Method::Reweight, PAPER_SIMULATIONS),
            None | Some(Method::Direct) => (Method::Direct, likelihood.affordable_simulations()),
            Some(Method::Reweight) => {
                return Err(Error::parameter(
                    "method",
                    "reweight serves optimal sampling of two or three items; use direct",
                ));
            }
        };
        let (simulations, seed) = (flags.simulations.unwrap_or(simulations), SimRng::subseed(context.seed(), index));
        let score = likelihood.score(&probabilities(&predictor, dataset, &likelihood, method, simulations, seed)?);
        total += score.log_likelihood;

        let figures = [score.trials as f64, score.cells as f64, score.log_likelihood, score.baseline, score.epsilon];
        table.push([dataset.name().into()].into_iter().chain(figures.map(Cell::from)));
        results.push(json!({
            "name": dataset.name(),
            "items": dataset.items(),
            "trials": score.trials,
            "rating_sets": likelihood.rating_sets(),
            "cells": score.cells,
            "method": method,
            "simulations": simulations,
            "log_likelihood": score.log_likelihood,
            "epsilon": score.epsilon,
            "baseline": score.baseline,
        }));
    }
    let (model, parameters) = (predictor.model.name(), predictor.parameters_json());
    let json = json!({ "model": model, "parameters": parameters, "log_likelihood": total, "datasets": results });
    context.show(json, format_args!("{}\n\n{table}", predictor.describe()))
}

/// Both methods meet the same policies for a seed.
fn probabilities(
    predictor: &Predictor,
    dataset: &Dataset,
    likelihood: &Likelihood,
    method: Method,
    simulations: usize,
    seed: u64,
) -> Result<Vec<f64>> {
    match predictor.agent(dataset, seed)? {
        Some(agent) if method == Method::Reweight => likelihood.reweight(&agent, simulations, seed),
        Some(agent) => likelihood.simulate(&agent, simulations, seed),
        None => {
            let simulator = predictor.model.model().simulator(predictor.shared_values()?, dataset, seed)?;
            likelihood.simulate(&simulator, simulations, seed)
        }
    }
}
