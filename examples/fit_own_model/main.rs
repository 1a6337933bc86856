//! Fits a model of one's own to simulated trials, and checks that its parameters can be recovered.

mod model;

use metamdp::{
    Result,
    data::Workspace,
    fit::{FitSettings, Fitting, Recovering, RecoverySettings, simulated_design},
    simulate_like,
};
use model::{Glancer, Glancing};

fn main() -> Result<()> {
    let person = Glancer { noise: 3.0, threshold: 4.0 };
    let datasets = [simulate_like(&person, &simulated_design(2, 1)?, 1, 2)?];

    let settings = FitSettings::new(3).quick(true);
    let fit = Fitting::new(&Glancing, &datasets, settings.clone())?.run(&Workspace::in_memory())?;
    for (estimate, truth) in fit.estimates().iter().zip([person.noise, person.threshold]) {
        println!("{}: {:.2} ± {:.2}, simulated at {truth}", estimate.name, estimate.mean, estimate.sd);
    }

    let settings = RecoverySettings::new(32, settings.points(128));
    let recovery = Recovering::new(&Glancing, &datasets, settings)?.run(&Workspace::in_memory())?;
    println!("\n{}", recovery.table());
    Ok(())
}
