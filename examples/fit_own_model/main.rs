//! A model of one's own, with the whole command line.
//!
//! ```sh
//! cargo run --example fit_own_model -- simulate --items 2 --noise 3 --out glances.csv
//! cargo run --example fit_own_model -- fit glances.csv --out fit
//! ```
//!
//! Without arguments, it fits simulated trials from the library and checks that the parameters can be recovered.

mod model;

use metamdp::{
    Result,
    data::Workspace,
    fit::{FitSettings, Fitting, Recovering, RecoverySettings, simulated_design},
    job::Registry,
    simulate_like,
};
use model::{Glancer, Glancing};
use std::process::ExitCode;

fn main() -> Result<ExitCode> {
    if std::env::args_os().len() > 1 {
        let registry = Registry::default().with_model("glancing", "Glances in turn, until one item leads", Glancing);
        return Ok(metamdp::cli::main(registry));
    }
    let person = Glancer { noise: 3.0, threshold: 4.0 };
    let datasets = [simulate_like(&person, &simulated_design(2, 1)?, 1, 2)?];

    let settings = FitSettings::new(3).quick(true);
    let fit = Fitting::new(&Glancing, &datasets, settings.clone())?.run(&Workspace::in_memory())?;
    println!("Simulated at noise {} and threshold {}:\n{}", person.noise, person.threshold, fit.parameters_table());

    let recovering = Recovering::new(&Glancing, &datasets, RecoverySettings::new(32, settings))?;
    println!("{}", recovering.run(&Workspace::in_memory())?.table());
    Ok(ExitCode::SUCCESS)
}
