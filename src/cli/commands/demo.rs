//! `metamdp demo`.

use crate::{
    cli::{
        context::Context,
        predictor::{BuiltIn, Predictor},
        reporter::Reporter,
        terminal::note,
    },
    data::write_trials,
    error::Result,
    files::{Guard, Table},
    fit::{FitSettings, Fitting, OptimalSampling, SamplingParameters, simulated_dataset},
    report::Report,
    rng::SimRng,
    trial::Subset,
    workspace::Workspace,
};
use serde_json::{Map, json};
use std::path::PathBuf;

const TRIALS: &str = "simulated-trials.csv";

/// Run the whole job on built-in simulated data: simulate, fit and report
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp demo --out metamdp-demo")]
pub struct Flags {
    /// The folder for the simulated trials and the report
    #[arg(long, value_name = "DIR", default_value = "metamdp-demo")]
    out: PathBuf,
}

pub fn outputs(flags: &Flags) -> Guard {
    Report::guard(&flags.out).folder(&flags.out, [TRIALS])
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let [of_data, of_fit, of_report] = [0, 1, 2].map(|part| SimRng::subseed(context.seed(), part));
    note("Simulating 20 subjects who choose among three items, at the published parameters");
    let datasets = [simulated_dataset(3, of_data)?];
    let trials = flags.out.join(TRIALS);
    write_trials(&trials, &datasets)?;

    note("Fitting the optimal-sampling model to their even trials, with the quick settings");
    let model = BuiltIn::OptimalSampling(OptimalSampling::new());
    let fitting = Fitting::new(model.model(), &datasets, FitSettings::new(of_fit).quick(true))?;
    let fit = fitting.run(&Workspace::in_memory().expecting(fitting.tasks()))?;
    let (mut table, mut estimates) = (Table::new(["parameter", "true value", "estimate", "sd"]), Map::new());
    for (estimate, truth) in fit.estimates().iter().zip(SamplingParameters::PUBLISHED.values()) {
        table.push([estimate.name.as_str().into(), truth.into(), estimate.mean.into(), estimate.sd.into()]);
        estimates.insert(estimate.name.clone(), json!({ "truth": truth, "mean": estimate.mean, "sd": estimate.sd }));
    }

    note("Drawing the fit and the aDDM beside their odd trials\n");
    let ([_, addm], log_likelihood) = (Predictor::published(), fit.log_likelihood());
    let fitted = Predictor::fitted(model, fit, datasets.to_vec());
    let models = vec![("Optimal sampling (fitted)".into(), fitted), ("aDDM (published)".into(), addm)];
    let report = Reporter { models, trials: Subset::Odd, is_simulated: true }.report(&datasets, of_report)?;
    let page = report.with_title("Models beside simulated subjects").save(&flags.out, of_report)?;
    let json = json!({ "data": "simulated", "estimates": estimates, "log_likelihood": log_likelihood, "trials": trials, "report": page });
    context
        .show(json, format_args!("{table}\nThe simulated trials are in {}\nOpen {}", trials.display(), page.display()))
}
