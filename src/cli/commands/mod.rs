//! One file a subcommand. Each has its `Flags`, whose doc comment is its help, and a `run`. One that writes also
//! has `outputs`; every other path on the command line counts as an input.

use crate::{
    cli::context::Context,
    error::{Error, Result},
    files::Guard,
};
use clap::ArgMatches;
use std::path::PathBuf;

macro_rules! commands {
    ($($variant:ident => $module:ident $(+ $outputs:ident)?),* $(,)?) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant(Box<$module::Flags>)),*
        }

        impl Command {
            /// Runs the command behind the guard on its files. `given` is what it was parsed from.
            pub fn run(&self, given: &ArgMatches, context: &Context) -> Result<()> {
                match self {
                    $(Self::$variant(flags) => {
                        let outputs = None$(.or(Some($module::$outputs(flags))))?;
                        with_inputs(outputs, given)?.run(|| $module::run(flags, context))
                    })*
                }
            }
        }
    };
}

/// Adds to a command's `outputs` each path that was `given` for something else.
fn with_inputs(outputs: Option<Guard>, given: &ArgMatches) -> Result<Guard> {
    let paths = |id: &str| given.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten();
    let Some(guard) = outputs else {
        return match paths("out").next() {
            Some(_) => Err(Error::Unsupported("this command has --out, but declares no outputs".into())),
            None => Ok(Guard::new()),
        };
    };
    let mut inputs: Vec<&PathBuf> = given.ids().flat_map(|id| paths(id.as_str())).collect();
    for output in guard.outputs() {
        if let Some(index) = inputs.iter().position(|input| *input == output) {
            inputs.remove(index);
        }
    }
    Ok(guard.inputs(inputs))
}

mod bandit;
mod beliefs;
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
mod map;
mod merge;
mod optimize;
mod power;
mod predict;
mod recover;
mod report;
mod reproduce;
mod resume;
mod simulate;
mod solve;
mod sweep;
mod voi;

commands! {
    Demo => demo + outputs,
    Voi => voi,
    Evaluate => evaluate,
    Optimize => optimize + outputs,
    Solve => solve,
    Benchmark => benchmark,
    Check => check,
    Map => map + outputs,
    Sweep => sweep + outputs,
    Data => data + outputs,
    Predict => predict,
    Simulate => simulate + outputs,
    Likelihood => likelihood + outputs,
    Beliefs => beliefs + outputs,
    Fit => fit + outputs,
    Recover => recover + outputs,
    Power => power + outputs,
    Resume => resume + outputs,
    Merge => merge + outputs,
    Compare => compare,
    Report => report + outputs,
    Reproduce => reproduce + outputs,
    Bandit => bandit + outputs,
    Filter => filter + outputs,
    Completions => completions,
}
