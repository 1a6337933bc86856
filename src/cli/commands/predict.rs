//! `metamdp predict`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, people::PredictorFlags},
    },
    error::Result,
    files::Table,
    rng::SimRng,
};
use serde_json::json;

/// Simulate a model on people's trials, and show it beside them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp predict binary.csv trinary.csv --trials odd")]
pub struct Flags {
    /// How often to simulate each trial [default: enough for 100,000 in a data set]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    #[command(flatten)]
    predictor: PredictorFlags,
    #[command(flatten)]
    data: DataFlags,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (predictor, datasets) = flags.predictor.with_data(&flags.data, None, context)?;
    let (described, subset) = (predictor.describe(&datasets)?, flags.data.subset().unwrap_or_default());
    let predict =
        |(index, dataset)| predictor.predict(dataset, subset, flags.repeats, SimRng::subseed(context.seed(), index));
    let predictions = (0..).zip(&datasets).map(predict).collect::<Result<Vec<_>>>()?;

    let mut table =
        Table::new(["data set", "", "trials", "fixation time (ms)", "fixations", "best chosen", "last fixated chosen"]);
    for (name, who, summary) in
        predictions.iter().flat_map(|own| [(&*own.name, "people", own.human), ("", "model", own.model)])
    {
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
    let json = json!({
        "model": predictor.model().name(),
        "parameters": predictions[0].parameters,
        "notes": predictor.notes(&datasets),
        "datasets": predictions,
    });
    context.show(json, format_args!("{described}\n\n{table}"))
}
