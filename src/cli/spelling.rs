//! The library's messages, with its settings spelled as flags.

use crate::error::Error;
use std::{collections::HashSet, sync::OnceLock};

static FLAGS: OnceLock<HashSet<String>> = OnceLock::new();

/// Takes note of the flags that `grammar` has.
pub fn learn(grammar: &clap::Command) {
    let arguments = grammar.get_subcommands().chain([grammar]).flat_map(clap::Command::get_arguments);
    FLAGS.get_or_init(|| arguments.filter_map(clap::Arg::get_long).map(String::from).collect());
}

/// The flag of a library `setting`, where it has one.
fn flag(setting: &str) -> Option<String> {
    FLAGS.get()?.get(&setting.replace('_', "-")).map(|flag| format!("--{flag}"))
}

/// Turns each setting that `message` names in backticks into its flag.
pub fn respell(message: &str) -> String {
    let (mut text, mut rest) = (String::new(), message);
    while let Some((before, after)) = rest.split_once('`') {
        let respelled = after.split_once('`').and_then(|(setting, rest)| Some((flag(setting)?, rest)));
        let (spelling, after) = respelled.unwrap_or_else(|| ("`".into(), after));
        text.extend([before, &spelling]);
        rest = after;
    }
    text + rest
}

pub fn describe(error: &Error) -> String {
    match error {
        Error::Parameter { name, problem, .. } => {
            format!("{} {}", flag(name).as_ref().unwrap_or(name), respell(problem))
        }
        other => respell(&other.to_string()),
    }
}
