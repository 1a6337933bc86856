//! `metamdp beliefs`.

use crate::{
    behaviour::sequence::Given,
    cli::{
        context::Context,
        flags::{data::DataFlags, people::PredictorFlags},
    },
    error::Result,
    files::{Guard, write_copy},
    fit::SEQUENCE,
    job::write_beliefs,
    rng::SimRng,
};
use serde_json::json;
use std::path::PathBuf;

/// Infer what people believed at each moment, along the fixations that they made
///
/// Writes a row for each trial and step: the chance of stopping, and for each item the mean and precision of the
/// belief, our doubt about that mean, and the value of sampling it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp beliefs --fit fit --out beliefs.csv")]
pub struct Flags {
    /// The file for the beliefs
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
    /// Use only the looks before each step, and not the whole trial
    #[arg(long)]
    causal: bool,
    /// The particles of an ordinary trial [default: 2,048 to 65,536, the more the fewer the trials]
    #[arg(long, value_name = "N")]
    particles: Option<usize>,
    /// Tells the model that its trials are followed, as it does for `likelihood`
    #[arg(long, hide = true, default_value = SEQUENCE, value_parser = [SEQUENCE])]
    method: String,
    #[command(flatten)]
    predictor: PredictorFlags,
    #[command(flatten)]
    data: DataFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Guard::new().files([&flags.out])
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (predictor, datasets) = flags.predictor.with_data(&flags.data, None, context)?;
    let (described, subset) = (predictor.describe(&datasets)?, flags.data.subset().unwrap_or_default());
    let follower = |(index, dataset)| predictor.follower(dataset, subset, SimRng::subseed(context.seed(), index));
    let followers = (0..).zip(&datasets).map(follower).collect::<Result<Vec<_>>>()?;
    let given = if flags.causal { Given::Past } else { Given::WholeTrial };
    let write = || write_beliefs(&flags.out, &followers, given, flags.particles);
    let rows = write_copy(&flags.out, &flags.predictor.sources(&flags.data), write)?;
    let json = json!({
        "model": predictor.model().name(),
        "parameters": predictor.values_json(&datasets[0])?,
        "notes": predictor.notes(&datasets),
        "method": flags.method,
        "causal": flags.causal,
        "rows": rows,
        "out": flags.out,
    });
    context.show(json, format_args!("{described}\nWrote the beliefs in {rows} steps to {}", flags.out.display()))
}
