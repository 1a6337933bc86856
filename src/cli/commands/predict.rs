//! `metamdp predict`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, people::PredictorFlags},
    },
    error::Result,
    files::Table,
    rng::SimRng,
    trial::Gaze,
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

    let mut table = Table::new([
        "data set",
        "",
        "trials",
        "rt (ms)",
        "fixation time (ms)",
        "fixations",
        "items seen",
        "returns",
        "best chosen",
        "last fixated chosen",
    ]);
    for (name, who, summary, gaze) in predictions.iter().zip(&datasets).flat_map(|(own, dataset)| {
        [(&*own.name, "people", own.human, dataset.gaze()), ("", "model", own.model, dataset.gaze())]
    }) {
        table.push([
            name.into(),
            who.into(),
            summary.trials.into(),
            summary.mean_rt_ms.into(),
            (gaze != Gaze::Shares).then_some(summary.mean_total_fixation_ms).into(),
            summary.mean_fixations.into(),
            summary.share_of_items_seen.into(),
            summary.share_of_returning_looks.into(),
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
