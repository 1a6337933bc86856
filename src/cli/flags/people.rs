//! The flags that choose a model of people, made from what the registry's models declare.

use super::{data::DataFlags, fitting::parameter_name};
use crate::{
    cli::context::Context,
    error::{Error, Result},
    files::Cell,
    fit::{ModelRequest, copies::copy_path},
    job::{NamedModel, Predictor, Registry},
    trial::{Dataset, RatingScale, Subset},
};
use clap::{Arg, ArgAction, ArgMatches, Command, builder::PossibleValue, value_parser};
use std::{collections::BTreeMap, path::PathBuf};

const MODEL: &str = "model of people";
const FREE: &str = "freed parameters";
/// How the ids of the made flags start.
const OPTION: &str = "option ";
const VALUE: &str = "value ";

/// What the made flags say.
#[derive(Default)]
pub struct Choice {
    model: Option<String>,
    options: BTreeMap<String, String>,
    values: BTreeMap<String, f64>,
    method: Option<String>,
    freed: Vec<String>,
    /// The parameters that the flags of a fit name.
    named: Vec<String>,
}

/// Gives `command` a flag for the model, for each option and, `with_values`, for each parameter.
pub fn add_flags(command: Command, registry: &Registry, with_values: bool) -> Command {
    let families = Vec::from_iter(registry.families());
    let names = families.iter().map(|own| PossibleValue::new(own.name().to_owned()).help(own.description().to_owned()));
    let help = format!("The model of choices and fixations [default: {}]", families[0].name());
    let mut flags =
        vec![Arg::new(MODEL).long("model").value_name("MODEL").value_parser(Vec::from_iter(names)).help(help)];
    // Models may share a name, and then share its flag.
    let mut add = |flag: Arg, help: String| match flags.iter_mut().find(|known| known.get_id() == flag.get_id()) {
        Some(known) => {
            let earlier = known.get_help().map(ToString::to_string).unwrap_or_default();
            *known = known.clone().help(if earlier.contains(&help) { earlier } else { format!("{earlier}. {help}") });
        }
        None => flags.push(flag.help(help)),
    };
    let flag = |kind: &str, name: &str| {
        let long = name.replace('_', "-");
        let is_taken = ["json", "seed", "threads", "config", "model", "help"].contains(&&*long)
            || command.get_arguments().any(|own| own.get_long() == Some(&long));
        Arg::new(format!("{kind}{name}")).long(if is_taken { format!("model-{long}") } else { long })
    };
    for option in families.iter().flat_map(|family| family.options()) {
        let word = if option.choices.is_empty() { "N".into() } else { option.choices.join("|") };
        add(flag(OPTION, &option.name).value_name(word), option.meaning);
    }
    for family in families.iter().filter(|_| with_values) {
        for parameter in Registry::parameters_of(*family) {
            let meaning = if parameter.meaning.is_empty() {
                format!("A parameter of {}", family.name())
            } else {
                parameter.meaning
            };
            let default = parameter.default.map_or(String::new(), |default| format!(" [default: {}]", short(default)));
            add(flag(VALUE, &parameter.name).value_name("X").value_parser(value_parser!(f64)), meaning + &default);
        }
    }
    if command.get_arguments().any(|own| own.get_id() == "fix") {
        let free = Arg::new(FREE).long("free").value_name("NAME").action(ArgAction::Append).value_delimiter(',');
        flags.push(free.help("Fit an optional parameter too, which otherwise keeps its default; can be repeated"));
    }
    let has_fit = command.get_arguments().any(|own| own.get_id() == "fit");
    let command = command
        .args(flags.into_iter().map(|flag| flag.help_heading("Model").conflicts_with_all(has_fit.then_some("fit"))));
    if with_values { command } else { with_parameters_in_help(command, registry) }
}

/// Lists what `--fix` and `--range` can name.
fn with_parameters_in_help(command: Command, registry: &Registry) -> Command {
    let mut help = String::from("Parameters, with the ranges that a search starts from:");
    for family in registry.families() {
        help += &format!("\n  {}", family.name());
        for parameter in Registry::parameters_of(family) {
            help += &format!(
                "\n    {}{}, {} to {}. {}",
                parameter.name,
                if family.optional_parameters().contains(&&*parameter.name) { " (with --free)" } else { "" },
                short(parameter.low),
                short(parameter.high),
                parameter.meaning
            );
        }
    }
    let example = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    command.after_help(format!("{help}\n\n{example}"))
}

fn short(number: f64) -> String {
    let text = Cell::from(number).to_string();
    if text.contains('.') && !text.contains('e') {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        text
    }
}

impl Choice {
    pub fn from_matches(given: &ArgMatches) -> Self {
        let named = |kind: &'static str| {
            given.ids().filter_map(move |id| Some((id.as_str().strip_prefix(kind)?.to_owned(), id.as_str())))
        };
        Self {
            model: given.try_get_one::<String>(MODEL).ok().flatten().cloned(),
            options: named(OPTION)
                .filter_map(|(name, id)| Some((name, given.get_one::<String>(id)?.clone())))
                .collect(),
            values: named(VALUE).filter_map(|(name, id)| Some((name, *given.get_one::<f64>(id)?))).collect(),
            method: all::<String>(given, "method").next().cloned(),
            freed: all::<String>(given, FREE).map(|name| parameter_name(name)).collect(),
            named: (all(given, "fix").chain(all(given, "effect")).map(|own: &(String, f64)| own.0.clone()))
                .chain(all(given, "range").map(|own: &(String, f64, f64)| own.0.clone()))
                .chain(all(given, "vary").map(|own: &(String, String)| own.0.clone()))
                .collect(),
        }
    }

    /// The model for `datasets`, which may learn from the `fitted` trials.
    pub fn model(&self, registry: &Registry, datasets: &[Dataset], fitted: Subset) -> Result<NamedModel> {
        let named = self.values.keys().chain(&self.freed).chain(&self.named).cloned().collect();
        let request =
            ModelRequest { options: self.options.clone(), named, method: self.method.clone(), datasets, fitted };
        let model = registry.model(self.model.as_deref(), &request)?;
        match self.freed.iter().find(|&name| model.parameters().iter().all(|own| own.name != *name)) {
            Some(foreign) => Err(registry.misplaced(foreign)),
            None => Ok(model),
        }
    }
}

/// Every value of the flag `id`, if the command has it.
fn all<'a, T: Clone + Send + Sync + 'static>(given: &'a ArgMatches, id: &str) -> impl Iterator<Item = &'a T> {
    given.try_get_many(id).ok().flatten().into_iter().flatten()
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ScaleFlags {
    /// Standardise the ratings by this mean and standard deviation [default: the fit's, or else their own]
    #[arg(long, value_name = "MEAN,SD", value_parser = parse_scale, allow_hyphen_values = true)]
    rating_scale: Option<RatingScale>,
}

fn parse_scale(text: &str) -> Result<RatingScale, &'static str> {
    let scale = |(mean, sd): (&str, &str)| RatingScale::new(mean.trim().parse().ok()?, sd.trim().parse().ok()?).ok();
    text.split_once(',').and_then(scale).ok_or("give a mean and a positive standard deviation, as in 3.5,2.6")
}

impl ScaleFlags {
    /// Every trial of DATA or, without it, of what the command has `otherwise`.
    pub fn read(&self, data: &DataFlags, otherwise: Option<&[Dataset]>) -> Result<Vec<Dataset>> {
        let datasets = match otherwise.filter(|_| !data.is_given()) {
            Some(datasets) => data.apply_to(datasets)?,
            None => data.read_any_gaze()?,
        };
        Ok(datasets
            .into_iter()
            .map(|dataset| self.rating_scale.into_iter().fold(dataset, Dataset::with_rating_scale))
            .collect())
    }
}

/// A model at given values, or at those of a fit.
#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct PredictorFlags {
    /// Take the model and its values, and without DATA the trials too, from the folder of a fit
    #[arg(long, value_name = "DIR")]
    pub fit: Option<PathBuf>,
    #[command(flatten)]
    scale: ScaleFlags,
}

impl PredictorFlags {
    /// The model, and every trial of the data: DATA, or else the `made_up` ones, or else the fit's.
    pub fn with_data(
        &self,
        data: &DataFlags,
        made_up: Option<&[Dataset]>,
        context: &Context,
    ) -> Result<(Predictor, Vec<Dataset>)> {
        let fitted = self.fit.as_ref().map(|folder| Predictor::load(folder, &context.registry)).transpose()?;
        let datasets = self.scale.read(data, made_up.or(fitted.as_ref().and_then(Predictor::fitted_data)))?;
        let typed = || {
            let model = context.people.model(&context.registry, &datasets, Subset::All)?;
            Predictor::at(model, context.people.values.clone(), &context.registry)
        };
        Ok((fitted.map_or_else(typed, Ok::<_, Error>)?, datasets))
    }

    /// The files that the data came from.
    pub fn sources(&self, data: &DataFlags) -> Vec<PathBuf> {
        let copy = self.fit.iter().filter(|_| !data.is_given()).map(|folder| copy_path(folder, 0));
        data.paths().into_iter().map(PathBuf::from).chain(copy).collect()
    }
}
