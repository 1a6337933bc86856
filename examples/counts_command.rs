//! The tutorial's item as a model of people, with a command line of its own.
//!
//! ```sh
//! cargo run --release --example counts_command -- simulate --items 2 --rate 4 --out counts.csv
//! cargo run --release --example counts_command -- fit counts.csv --quick --out fit
//! ```

#[path = "gamma_poisson/model.rs"]
mod model;

use metamdp::{
    fit::{OptimalSampling, Parameter},
    job::Registry,
};
use model::GammaPoisson;
use std::process::ExitCode;

fn main() -> ExitCode {
    let rate = Parameter::new("rate", 1.0, 25.0).with_limits(0.2, 200.0).with_default(6.0);
    let rate = rate.with_meaning("The number of samples that the prior is worth");
    let counts =
        OptimalSampling::of("counts", [rate], |values| Ok(GammaPoisson { shape: 4.0, rate: values.named("rate")? }));
    metamdp::cli::main(Registry::default().with(counts))
}
