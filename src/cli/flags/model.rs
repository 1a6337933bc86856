//! MODEL: which metalevel MDP to work on. There is a flag for each of the catalogue's settings.

use crate::{
    catalogue::{self, Form, MODELS, Problem, SETTINGS, Setting, Settings, Value},
    error::Result,
    exact::MAX_BELIEFS,
};
use clap::{Arg, ArgAction, ArgMatches, Command, builder::PossibleValue, value_parser};
use std::path::PathBuf;

const HEADING: &str = "Model (X,.. is one number for all items, or one for each)";

pub struct ModelFlags {
    name: String,
    settings: Settings,
    max_beliefs: usize,
}

impl ModelFlags {
    pub fn build(&self) -> Result<Problem> {
        Ok(catalogue::model(&self.name, &self.settings)?.max_beliefs(self.max_beliefs))
    }
}

/// The meaning of `setting`, and the models that have it, each with its default.
fn help(setting: &Setting) -> String {
    let mut groups: Vec<(&[f64], Vec<&str>)> = Vec::new();
    for (name, default) in MODELS.iter().filter_map(|model| Some((model.name, model.default_of(setting.name)?))) {
        match groups.iter_mut().find(|group| group.0 == default) {
            Some(group) => group.1.push(name),
            None => groups.push((default, vec![name])),
        }
    }
    let group = |(default, models): &(&[f64], Vec<&str>)| {
        let numbers: Vec<String> = default.iter().map(f64::to_string).collect();
        format!("{}{}for {}", numbers.join(","), if numbers.is_empty() { "" } else { " " }, models.join(", "))
    };
    let start = if groups.iter().all(|group| group.0.is_empty()) { "" } else { "default: " };
    groups.sort_by_key(|group| group.0.is_empty());
    format!("{} [{start}{}]", setting.meaning, groups.iter().map(group).collect::<Vec<_>>().join("; "))
}

fn flag(setting: &Setting) -> Arg {
    let long: &'static str = setting.name.replace('_', "-").leak();
    let flag = Arg::new(setting.name).long(long).help(help(setting)).conflicts_with_all(setting.replaces);
    let numbers = |flag: Arg, name| {
        flag.value_name(name)
            .value_parser(value_parser!(f64))
            .value_delimiter(',')
            .action(ArgAction::Append)
            .allow_hyphen_values(true)
    };
    match setting.form {
        Form::Switch => flag.action(ArgAction::SetTrue),
        Form::Count => flag.value_name("N").value_parser(value_parser!(usize)),
        Form::Number => flag.value_name("X").value_parser(value_parser!(f64)),
        Form::EachItem => numbers(flag, "X,.."),
        Form::List | Form::Lists => numbers(flag, "a,b,.."),
        Form::File => flag.value_name("FILE").value_parser(value_parser!(PathBuf)),
    }
}

fn given(setting: &Setting, matches: &ArgMatches) -> Option<Value> {
    Some(match setting.form {
        Form::Switch => matches.get_flag(setting.name).then_some(true)?.into(),
        Form::Count => (*matches.get_one::<usize>(setting.name)?).into(),
        Form::File => matches.get_one::<PathBuf>(setting.name)?.clone().into(),
        _ => Value::Lists(matches.get_occurrences::<f64>(setting.name)?.map(|list| list.copied().collect()).collect()),
    })
}

impl clap::Args for ModelFlags {
    fn augment_args(command: Command) -> Command {
        let names: Vec<_> = MODELS.iter().map(|model| PossibleValue::new(model.name).help(model.about)).collect();
        let model = Arg::new("model").long("model").value_name("MODEL").help("The problem").value_parser(names);
        let limit = Arg::new("max_beliefs").long("max-beliefs").value_name("N").value_parser(value_parser!(usize));
        let limit = limit.help("The most beliefs for an exact answer on a finite model, at about 50 bytes each or more [default: 10,000,000]");
        let flags = [model.default_value(MODELS[0].name)].into_iter().chain(SETTINGS.iter().map(flag)).chain([limit]);
        command.args(flags.map(|flag| flag.help_heading(HEADING)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ModelFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = SETTINGS.iter().filter_map(|setting| Some((setting.name, given(setting, matches)?)));
        Ok(Self {
            name: matches.get_one::<String>("model").cloned().unwrap_or_default(),
            settings: values.fold(Settings::new(), |settings, (name, value)| settings.with(name, value)),
            max_beliefs: matches.get_one("max_beliefs").copied().unwrap_or(MAX_BELIEFS),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
