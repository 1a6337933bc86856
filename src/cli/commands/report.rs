//! `metamdp report`.

use crate::{
    cli::{context::Context, flags::data::DataFlags, predictor::Predictor, reporter::Reporter},
    error::Result,
    files::Guard,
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
    /// Draw this fit, and without DATA its trials; can be repeated [default: both models as published]
    #[arg(long, value_name = "DIR")]
    fit: Vec<PathBuf>,
    #[command(flatten)]
    data: DataFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Report::guard(&flags.out)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let mut models = Vec::new();
    for folder in &flags.fit {
        let predictor = Predictor::load(folder)?;
        let name = format!("{} ({})", predictor.model.title(), folder.display());
        if !models.iter().any(|(taken, _)| *taken == name) {
            models.push((name, predictor));
        }
    }
    let datasets = match models.first().and_then(|(_, fit)| fit.fitted_data()).filter(|_| !flags.data.is_given()) {
        Some(datasets) => datasets.to_vec(),
        None => flags.data.read()?,
    };
    if models.is_empty() {
        models.extend(Predictor::published().map(|model| (format!("{} (published)", model.model.title()), model)));
    }
    let reporter = Reporter { models, trials: flags.data.subset().unwrap_or_default(), is_simulated: false };
    let page = reporter.report(&datasets, context.seed())?.save(&flags.out, context.seed())?;
    context.show(json!({ "report": page }), format_args!("Open {}", page.display()))
}
