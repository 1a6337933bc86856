//! `metamdp demo`.

use crate::{
    cli::context::Context,
    data::write_trials,
    error::Result,
    files::{Guard, Table},
    fit::{FitSettings, Fitting},
    job::{Predictor, Registry, Reporter, SimulationSettings},
    observer::inform,
    people::{SamplingParameters, simulated_design},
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
    let design = [simulated_design(3, of_data)?];
    Report::guard_for(&flags.out, &design).check()?;
    let mut models = Registry::default().at_defaults(&design)?;
    let (_, published) = models.remove(0);
    inform("Simulating 20 subjects who choose among three items, at the published parameters");
    let datasets = published.simulate(&design, &SimulationSettings::default(), of_data)?;
    let trials = flags.out.join(TRIALS);
    write_trials(&trials, &datasets)?;

    inform("Fitting the optimal-sampling model to their even trials, with the quick settings");
    let fitting = Fitting::new(&**published.model(), &datasets, FitSettings::new(of_fit).quick(true))?;
    let fit = fitting.run(&Workspace::in_memory())?;
    let (mut table, mut estimates) = (Table::new(["parameter", "true value", "estimate", "sd"]), Map::new());
    for (estimate, truth) in fit.estimates().iter().zip(SamplingParameters::PUBLISHED.values()) {
        table.push([estimate.name.as_str().into(), truth.into(), estimate.mean.into(), estimate.sd.into()]);
        estimates.insert(estimate.name.clone(), json!({ "truth": truth, "mean": estimate.mean, "sd": estimate.sd }));
    }

    inform("Drawing the fit and the aDDM beside their odd trials\n");
    let log_likelihood = fit.log_likelihood();
    models.insert(
        0,
        ("Optimal sampling (fitted)".into(), Predictor::fitted(published.model().clone(), fit, datasets.clone())),
    );
    let report = Reporter { models, trials: Subset::Odd, is_simulated: true }.report(&datasets, of_report)?;
    let page = report.with_title("Models beside simulated subjects").save(&flags.out, of_report)?;
    let json = json!({ "data": "simulated", "estimates": estimates, "log_likelihood": log_likelihood, "trials": trials, "report": page });
    context
        .show(json, format_args!("{table}\nThe simulated trials are in {}\nOpen {}", trials.display(), page.display()))
}
