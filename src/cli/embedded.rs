//! The command line inside another program, such as the Python package, which then has every command and flag.
//!
//! ```
//! use metamdp::{cli::embedded, job::Registry, observer::Observer};
//! struct Quiet;
//! impl Observer for Quiet {}
//!
//! let arguments = ["solve", "--model=stopping"].map(Into::into).into();
//! let answer = embedded::call(Registry::default(), arguments, [].into(), std::sync::Arc::new(Quiet));
//! assert!(answer.error.is_none() && answer.json.contains("\"value\""));
//! ```

use super::{
    Cli, config,
    context::{Context, Kept},
    flags::{division::PROGRAM, model::ModelFlags, people},
    grammar,
};
use crate::{
    catalogue::Problem,
    error::{Error, Result},
    job::Registry,
    observer::{Observer, observe_on},
};
use clap::{Arg, ArgAction, Args, Command, FromArgMatches};
use serde_json::{Map, Value, json};
use std::{collections::HashMap, ffi::OsString, path::PathBuf, sync::Arc};

/// What a command showed. It may have failed afterwards, as `check` does when a law fails.
#[derive(Debug)]
#[non_exhaustive]
pub struct Answer {
    /// What it prints under `--json`.
    pub json: String,
    /// What it prints otherwise; empty if that is the same, or too long to make both.
    pub text: String,
    /// Why it failed.
    pub error: Option<Error>,
}

/// Runs the command that `arguments` start with, and prints nothing. Results call some folders by their `names`.
pub fn call(
    registry: Registry,
    arguments: Vec<OsString>,
    names: HashMap<PathBuf, String>,
    observer: Arc<dyn Observer>,
) -> Answer {
    let mut kept = Kept::default();
    let run = || {
        let grammar = grammar(&registry);
        let arguments = config::expand(&grammar, ["metamdp".into()].into_iter().chain(arguments).collect())?;
        let matches = grammar.try_get_matches_from(arguments).map_err(misuse)?;
        let cli = Cli::from_arg_matches(&matches).map_err(misuse)?;
        let given = matches.subcommand().map_or(&matches, |(_, given)| given);
        let context = Context::new(&cli.global, registry, people::Choice::from_matches(given)).keeping(names);
        let end = observe_on(cli.global.threads.map_or(0, usize::from), observer, || cli.command.run(given, &context));
        kept = context.into_kept();
        end
    };
    let error = run().err();
    Answer { json: String::from_utf8_lossy(&kept.json).into(), text: kept.text, error }
}

/// The problem that `arguments`, the model flags of `solve`, stand for.
pub fn problem(arguments: Vec<OsString>) -> Result<Problem> {
    let grammar = ModelFlags::augment_args(Command::new("model").no_binary_name(true));
    let matches = grammar.try_get_matches_from(arguments).map_err(misuse)?;
    ModelFlags::from_arg_matches(&matches).map_err(misuse)?.build()
}

/// Each command's flags by their long names, and `""` for its bare arguments: how each is given, and what it means.
pub fn commands(registry: &Registry) -> Value {
    let flag = |flag: &Arg| {
        let form = json!({
            "is_switch": !flag.get_action().takes_values(),
            "is_repeatable": matches!(flag.get_action(), ArgAction::Append),
            "is_required": flag.is_required_set(),
            "value": flag.get_value_names().and_then(<[_]>::first).map(ToString::to_string).unwrap_or_default(),
            "has_commas": flag.get_value_delimiter().is_some(),
            "default": Vec::from_iter(flag.get_default_values().iter().map(|value| value.to_string_lossy())).join(","),
            "choices": Value::from_iter(flag.get_possible_values().iter().map(|value| value.get_name())),
            "meaning": flag.get_help().map(ToString::to_string).unwrap_or_default(),
        });
        (flag.get_long().unwrap_or_default().to_owned(), form)
    };
    let grammar = grammar(registry);
    let command = |command: &Command| {
        let flags = Map::from_iter(
            command.get_arguments().chain(grammar.get_arguments()).filter(|own| !own.is_hide_set()).map(flag),
        );
        (command.get_name().to_owned(), Value::from(flags))
    };
    Map::from_iter(grammar.get_subcommands().map(command)).into()
}

/// Tells Slurm's nodes to start the command line with these `words`, and not with the running program. The first
/// call counts.
pub fn set_program(words: Vec<OsString>) {
    PROGRAM.get_or_init(|| words);
}

/// A complaint about the flags, without the advice that only a terminal can follow.
fn misuse(usage: clap::Error) -> Error {
    let message = usage.to_string();
    let complaint = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Error::Data(Vec::from_iter(complaint.lines().map(str::trim)).join(" "))
}
