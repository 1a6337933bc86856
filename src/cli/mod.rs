//! The `metamdp` command, which any program can have for models of its own.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     metamdp::cli::main(metamdp::job::Registry::default())
//! }
//! ```

mod commands;
mod config;
mod context;
pub mod embedded;
mod flags;
mod spelling;
mod terminal;

use crate::{
    error::{Error, Result},
    job::Registry,
    observer::observe_on,
};
use clap::{CommandFactory, FromArgMatches, Parser};
use commands::Command;
use context::{Context, GlobalFlags};
use flags::people;
use std::{ffi::OsString, io::ErrorKind, process::ExitCode, sync::Arc};
use terminal::Terminal;

/// Metalevel MDPs: what to look at or think about next, and when to stop and choose.
#[derive(Parser)]
#[command(name = "metamdp", version, after_help = "Example:\n  metamdp demo")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalFlags,
}

/// The grammar of the command line. `--sigma -1` is a value to explain, not an unknown flag.
fn grammar(registry: &Registry) -> clap::Command {
    let allow_negative = |flag: clap::Arg| {
        let takes_values = flag.get_action().takes_values();
        flag.allow_negative_numbers(takes_values)
    };
    let with_people = |command: clap::Command| match command.get_name() {
        "predict" | "simulate" | "likelihood" | "beliefs" | "power" => people::add_flags(command, registry, true),
        "fit" | "recover" => people::add_flags(command, registry, false),
        _ => command,
    };
    Cli::command().mut_subcommands(|command| with_people(command).mut_args(allow_negative))
}

fn run(registry: Registry, arguments: Vec<OsString>) -> Result<()> {
    let grammar = grammar(&registry);
    spelling::learn(&grammar);
    let arguments = config::expand(&grammar, arguments)?;
    let matches = grammar.get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|usage| usage.exit());
    let given = matches.subcommand().map_or(&matches, |(_, given)| given);
    let threads = cli.global.threads.map_or(0, usize::from);
    let context = Context::new(&cli.global, registry, people::Choice::from_matches(given));
    observe_on(threads, Arc::new(Terminal::new()), || cli.command.run(given, &context))
}

/// Runs the command line on the program's arguments, with the models of people in `registry`.
pub fn main(registry: Registry) -> ExitCode {
    exit_code(registry, std::env::args_os().collect()).into()
}

/// As [`main`], on `arguments` that start with the program's name.
pub fn exit_code(registry: Registry, arguments: Vec<OsString>) -> u8 {
    match run(registry, arguments) {
        Ok(()) => 0,
        Err(Error::Write { source, .. }) if source.kind() == ErrorKind::BrokenPipe => 0,
        Err(error) => {
            terminal::note(format_args!("error: {}", spelling::describe(&error)));
            if matches!(error, Error::Write { .. } | Error::Model(_)) { 1 } else { 2 }
        }
    }
}
