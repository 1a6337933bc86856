//! `--config FILE.toml`: flags kept in a file.

use crate::error::{Error, Result};
use clap::{Arg, Command, error::ErrorKind, parser::ValueSource};
use std::{ffi::OsString, fs::File, io::Read, path::PathBuf};
use toml::{Table, Value};

const MAX_BYTES: u64 = 1 << 20;

/// Adds the flags of the config file, if one is named, that the command line neither gives nor rules out.
///
/// A key is a flag's name. Keys at the top apply to every command that has the flag, and keys in a table
/// named after a command to that command alone.
pub fn expand(strict: &Command, mut arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let mut grammar = strict.clone().ignore_errors(true);
    let Ok(matches) = grammar.try_get_matches_from_mut(&arguments) else { return Ok(arguments) };
    let Some((name, given)) = matches.subcommand() else { return Ok(arguments) };
    let (Some(path), Some(command)) = (given.get_one::<PathBuf>("config"), grammar.find_subcommand(name)) else {
        return Ok(arguments);
    };
    let fault = |problem: String| Error::Data(format!("{}: {problem}", path.display()));
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|source| Error::read(path, source))? as u64 > MAX_BYTES {
        return Err(fault("is beyond the limit of 1 MB for a config file; check that it is the file you mean".into()));
    }
    let mut keys: Table = encoding_rs::UTF_8.decode(&bytes).0.parse().map_err(|cause| fault(format!("{cause}")))?;
    // Without DATA, a command takes the trials of a fit, to which a shared mapping was applied already.
    if given.try_contains_id("files").is_ok_and(|is_given| !is_given) {
        let is_for_data = |flag: &Arg| flag.get_help_heading().is_some_and(|heading| heading.starts_with("Data"));
        keys.retain(|key, _| key == "trials" || !flag(command, key).is_some_and(is_for_data));
    }
    if let Some(Value::Table(own)) = keys.get(name).cloned() {
        if let Some(key) = own.keys().find(|key| flag(command, key).is_none()) {
            return Err(fault(format!("`{key}` is not a flag of {name}; see `metamdp {name} --help`")));
        }
        keys.extend(own);
    }

    let excludes = |one: &Arg, other: &Arg| command.get_arg_conflicts_with(one).contains(&other);
    let is_overridden = |flag: &Arg| {
        let is_typed = |typed: &&Arg| given.value_source(typed.get_id().as_str()) == Some(ValueSource::CommandLine);
        let mut typed = command.get_arguments().filter(is_typed);
        typed.any(|typed| typed == flag || excludes(typed, flag) || excludes(flag, typed))
    };
    let mut added = Vec::new();
    for (key, value) in keys.iter().filter(|(key, value)| !(value.is_table() && grammar.find_subcommand(key).is_some()))
    {
        match flag(command, key) {
            Some(flag) if is_overridden(flag) => {}
            Some(flag) => added.extend(spell(flag, value)),
            None if grammar.get_subcommands().any(|other| flag(other, key).is_some()) => {}
            None => return Err(fault(format!("`{key}` is not a flag; see `metamdp {name} --help`"))),
        }
    }
    // Parsed apart first, so that a bad value is blamed on the file and not on the command line.
    let alone = ["metamdp", name].into_iter().chain(added.iter().map(String::as_str));
    if let Err(usage) = strict.clone().try_get_matches_from(alone)
        && matches!(usage.kind(), ErrorKind::InvalidValue | ErrorKind::ValueValidation | ErrorKind::TooManyValues)
    {
        let message = usage.to_string();
        return Err(fault(message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().into()));
    }
    let end_of_flags = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    arguments.splice(end_of_flags..end_of_flags, added.into_iter().map(OsString::from));
    Ok(arguments)
}

fn flag<'a>(command: &'a Command, key: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|flag| flag.get_long() == Some(&key.replace('_', "-")))
}

/// The arguments that give `flag` this value. A table gives `name=value` pairs.
fn spell(flag: &Arg, value: &Value) -> Vec<String> {
    let long = flag.get_long().unwrap_or_default();
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Boolean(on) if !flag.get_action().takes_values() => {
            on.then(|| format!("--{long}")).into_iter().collect()
        }
        Value::Array(values) if flag.get_value_delimiter().is_some() && !values.iter().any(Value::is_array) => {
            vec![format!("--{long}={}", values.iter().map(text).collect::<Vec<_>>().join(","))]
        }
        Value::Array(values) => values.iter().flat_map(|value| spell(flag, value)).collect(),
        Value::Table(pairs) => pairs.iter().map(|(name, value)| format!("--{long}={name}={}", text(value))).collect(),
        value => vec![format!("--{long}={}", text(value))],
    }
}
