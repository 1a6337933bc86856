//! `metamdp report`.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, people::ScaleFlags},
    },
    error::Result,
    files::Guard,
    job::{Predictor, Reporter},
    report::Report,
};
use serde_json::json;
use std::path::PathBuf;

/// Draw models beside people, as one HTML page with each panel as SVG and CSV
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp report binary.csv trinary.csv --fit fit --trials odd --out report")]
pub struct Flags {
    /// The folder for index.html and the figures
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Draw this fit, and without DATA its trials; can be repeated [default: the published models]
    #[arg(long, value_name = "DIR")]
    fit: Vec<PathBuf>,
    #[command(flatten)]
    scale: ScaleFlags,
    #[command(flatten)]
    data: DataFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Report::guard(&flags.out)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let mut models = Vec::new();
    for folder in &flags.fit {
        let predictor = Predictor::load(folder, &context.registry)?;
        let name = format!("{} ({})", predictor.model().title(), context.name_of(folder));
        if !models.iter().any(|(taken, _)| *taken == name) {
            models.push((name, predictor));
        }
    }
    let datasets = flags.scale.read(&flags.data, models.first().and_then(|(_, fit)| fit.fitted_data()))?;
    Report::guard_for(&flags.out, &datasets).check()?;
    if models.is_empty() {
        models = context.registry.at_defaults(&datasets)?;
    }
    let reporter = Reporter { models, trials: flags.data.subset().unwrap_or_default(), is_simulated: false };
    let page = reporter.report(&datasets, context.seed())?.save(&flags.out, context.seed())?;
    context.show(json!({ "report": page }), format_args!("Open {}", page.display()))
}
