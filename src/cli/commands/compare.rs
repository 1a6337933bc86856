//! `metamdp compare`.

use crate::{
    cli::{context::Context, predictor::Predictor},
    error::Result,
    files::{Cell, Table},
    fit::{Fit, compare},
    observer::warn,
};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Set fits of the same data side by side, on the trials that they held out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp compare fit-bmps fit-addm")]
pub struct Flags {
    /// The folders of finished fits
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let predictors = flags.folders.iter().map(|folder| Predictor::load(folder)).collect::<Result<Vec<_>>>()?;
    let names: Vec<String> = flags.folders.iter().map(|folder| folder.display().to_string()).collect();
    let fits: Vec<(&str, &Fit)> =
        names.iter().map(String::as_str).zip(predictors.iter().filter_map(Predictor::fit)).collect();
    let comparison = compare(&fits, predictors[0].fitted_data().unwrap_or_default(), context.seed())?;
    warn_of_unequal_simulations(&fits);

    let mut of_fits = Table::new(["fit", "model", "free parameters", "held-out log-likelihood"]);
    let mut fits_json = Vec::new();
    for ((&(name, fit), predictor), &log_likelihood) in fits.iter().zip(&predictors).zip(&comparison.log_likelihoods) {
        let free = fit.parameters().iter().filter(|parameter| parameter.is_free()).count();
        let (model, free) =
            (predictor.model.name(), free * fit.groups.iter().filter(|group| group.is_fitted()).count());
        of_fits.push([name.into(), model.into(), free.into(), log_likelihood.into()]);
        fits_json
            .push(json!({ "name": name, "model": model, "free_parameters": free, "log_likelihood": log_likelihood }));
    }
    let mut of_pairs = Table::new(["better", "worse", "difference", "se", "subjects who agree"]);
    let mut pairs_json = Vec::new();
    for pair in &comparison.differences {
        let [better, worse] = [pair.better, pair.worse].map(|fit| names[fit].as_str());
        let agreeing = Cell::from(format!("{} of {}", pair.subjects_better, comparison.subjects));
        of_pairs.push([better.into(), worse.into(), pair.mean.into(), pair.se.into(), agreeing]);
        let difference = json!({ "mean": pair.mean, "se": pair.se });
        pairs_json.push(json!({ "better": better, "worse": worse, "difference": difference, "subjects_better": pair.subjects_better }));
    }
    let (trials, subjects) = (comparison.trials, comparison.subjects);
    let json: Value = json!({ "trials": trials, "subjects": subjects, "fits": fits_json, "differences": pairs_json });
    let note = format!("On {trials} held-out trials of {subjects} subjects; se is bootstrapped over subjects.");
    context.show(json, format_args!("{of_fits}\n{of_pairs}\n{note}"))
}

/// The log of a noisy frequency is too low on average, so a rougher score is a handicap.
fn warn_of_unequal_simulations(fits: &[(&str, &Fit)]) {
    let fewest = |fit: &Fit| fit.groups.iter().flat_map(|group| &group.datasets).map(|scores| scores.simulations).min();
    let counts = || fits.iter().filter_map(|&(name, fit)| Some((fewest(fit)?, name)));
    if let (Some((few, rough)), Some((many, fine))) = (counts().min(), counts().max())
        && many > 2 * few
    {
        warn(format_args!(
            "{rough} was scored on {few} simulations a rating set and {fine} on {many}, which favours {fine}; \
             fit both with the same --simulations"
        ));
    }
}
