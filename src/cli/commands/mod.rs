//! One file a subcommand. Each has its `Flags`, whose doc comment is its help, and a `run`.

use crate::{cli::context::Context, error::Result};

macro_rules! commands {
    ($($variant:ident => $module:ident),* $(,)?) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant(Box<$module::Flags>)),*
        }

        impl Command {
            pub fn run(&self, context: &Context) -> Result<()> {
                match self {
                    $(Self::$variant(flags) => $module::run(flags, context)),*
                }
            }
        }
    };
}

mod bandit;
mod benchmark;
mod check;
mod compare;
mod completions;
mod data;
mod demo;
mod evaluate;
mod filter;
mod fit;
mod likelihood;
mod merge;
mod optimize;
mod predict;
mod recover;
mod report;
mod reproduce;
mod resume;
mod simulate;
mod solve;
mod voi;

commands! {
    Demo => demo,
    Voi => voi,
    Evaluate => evaluate,
    Optimize => optimize,
    Solve => solve,
    Benchmark => benchmark,
    Check => check,
    Data => data,
    Predict => predict,
    Simulate => simulate,
    Likelihood => likelihood,
    Fit => fit,
    Recover => recover,
    Resume => resume,
    Merge => merge,
    Compare => compare,
    Report => report,
    Reproduce => reproduce,
    Bandit => bandit,
    Filter => filter,
    Completions => completions,
}
