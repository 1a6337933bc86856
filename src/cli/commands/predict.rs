//! `metamdp predict`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, parameters::ParameterFlags},
    },
    error::Result,
    files::Table,
    rng::SimRng,
    trial::TrialSummary,
};
use serde_json::json;

/// The trials to simulate for each data set, unless --repeats says otherwise.
const SIMULATED_TRIALS: usize = 100_000;

/// Simulate a model on people's trials, and show it beside them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp predict binary.csv trinary.csv --trials odd")]
pub struct Flags {
    /// How often to simulate each trial [default: enough for 100,000 in a data set]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    #[command(flatten)]
    parameters: ParameterFlags,
    #[command(flatten)]
    data: DataFlags,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let ((predictor, datasets), subset) =
        (flags.parameters.with_data(&flags.data)?, flags.data.subset().unwrap_or_default());
    let mut table =
        Table::new(["data set", "", "trials", "fixation time (ms)", "fixations", "best chosen", "last fixated chosen"]);
    let mut results = Vec::new();
    for (index, dataset) in (0..).zip(&datasets) {
        let human = TrialSummary::of(dataset.select(subset)?.trials());
        let repeats =
            flags.repeats.unwrap_or(SIMULATED_TRIALS.min(10_000_000 / dataset.items()).div_ceil(human.trials));
        let simulated = predictor.simulate_like(dataset, subset, repeats, SimRng::subseed(context.seed(), index))?;
        let model = TrialSummary::of(simulated.trials());
        for (name, who, summary) in [(dataset.name(), "people", human), ("", "model", model)] {
            table.push([
                name.into(),
                who.into(),
                summary.trials.into(),
                summary.mean_total_fixation_ms.into(),
                summary.mean_fixations.into(),
                summary.p_best_ties_excluded.into(),
                summary.p_last_fixated_chosen.into(),
            ]);
        }
        results.push(json!({ "name": dataset.name(), "items": dataset.items(), "human": human, "model": model }));
    }
    let json =
        json!({ "model": predictor.model.name(), "parameters": predictor.parameters_json(), "datasets": results });
    context.show(json, format_args!("{}\n\n{table}", predictor.describe()))
}
