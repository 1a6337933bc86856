//! The named settings of the built-in models.

use crate::{
    error::{Error, Result, within},
    trial::MAX_ITEMS,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// The form that a setting's value takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Form {
    /// On or off.
    Switch,
    /// A whole number.
    Count,
    /// One number.
    Number,
    /// One number for all items, or one for each.
    EachItem,
    /// Several numbers.
    List,
    /// One list, or several.
    Lists,
    /// The path of a file.
    File,
}

/// A setting that some built-in models have.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// Its name; its flag has `-` for `_`.
    pub name: &'static str,
    /// The form of its value.
    pub form: Form,
    /// What it means.
    pub meaning: &'static str,
    /// The settings that it takes the place of.
    pub replaces: &'static [&'static str],
}

const fn setting(name: &'static str, form: Form, meaning: &'static str) -> Setting {
    Setting { name, form, meaning, replaces: &[] }
}

/// Every setting of every built-in model.
pub const SETTINGS: &[Setting] = &[
    setting("items", Form::Count, "The number of items, cities or gambles, unless a list gives it"),
    setting("sigma", Form::EachItem, "The standard deviation of a sample about the true value"),
    setting("sample_cost", Form::EachItem, "The cost of every sample or click"),
    setting("switch_cost", Form::EachItem, "The further cost of moving to another item than the last"),
    setting("charge_first_look", Form::Switch, "Make the first sample pay the switch cost too"),
    setting("max_samples", Form::Count, "The most samples in an episode"),
    setting("prior_mean", Form::EachItem, "The prior mean of a value, payoff or memory strength"),
    setting("prior_sd", Form::EachItem, "Its prior standard deviation"),
    setting("prior_alpha", Form::EachItem, "Prior successes; for normal-inverse-gamma, the variance's shape"),
    setting(
        "prior_beta",
        Form::EachItem,
        "Prior failures; for normal-inverse-gamma, the variance's scale, by default 2 sigma²",
    ),
    setting("prior_kappa", Form::EachItem, "How many samples the prior mean is worth, by default sigma²"),
    setting(
        "unattended",
        Form::Number,
        "The precision, from 0 to 1 of a look's, of the sample that a look gives of every other item",
    ),
    setting("correlation", Form::Number, "The prior correlation of every two values"),
    Setting {
        replaces: &["correlation", "prior_sd"],
        ..setting("covariance", Form::List, "The whole prior covariance instead, row after row")
    },
    setting("table", Form::File, "A JSON file of an item's values, their prior, and a row of likelihood for each"),
    setting("branching", Form::List, "The children of a node at each depth of a tree"),
    Setting {
        replaces: &["prior_mean", "prior_sd"],
        ..setting(
            "rewards",
            Form::Lists,
            "Equally likely rewards of a node, once for all depths or once for each; or of a gamble's payoff, which is otherwise normal",
        )
    },
    setting("forward_only", Form::Switch, "Reveal a node only below the root or a revealed node"),
    setting("probabilities", Form::List, "The probability of each outcome of the gambles"),
];

/// The value of a setting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// On or off.
    Switch(bool),
    /// One number.
    Number(f64),
    /// Several numbers.
    List(Vec<f64>),
    /// Several lists.
    Lists(Vec<Vec<f64>>),
    /// The path of a file.
    File(PathBuf),
}

macro_rules! values_from {
    ($($kind:ty => $value:expr),* $(,)?) => {$(
        impl From<$kind> for Value {
            fn from(given: $kind) -> Self {
                $value(given)
            }
        }
    )*};
}

values_from! {
    bool => Value::Switch,
    f64 => Value::Number,
    i32 => |count: i32| Value::Number(count.into()),
    usize => |count| Value::Number(count as f64),
    Vec<f64> => Value::List,
    Vec<Vec<f64>> => Value::Lists,
    PathBuf => Value::File,
}

impl<const N: usize> From<[f64; N]> for Value {
    fn from(numbers: [f64; N]) -> Self {
        Self::List(numbers.into())
    }
}

impl Value {
    /// The same value in the one variant that stands for the form of `setting`.
    pub(super) fn conformed(&self, setting: &Setting) -> Result<Self> {
        let lists = match self {
            Self::Number(number) => vec![vec![*number]],
            Self::List(list) => vec![list.clone()],
            Self::Lists(lists) => lists.clone(),
            Self::Switch(_) | Self::File(_) => Vec::new(),
        };
        let numbers = lists.concat();
        let wanted = match (setting.form, self, &numbers[..]) {
            (Form::Switch, Self::Switch(_), _) | (Form::File, Self::File(_), _) => return Ok(self.clone()),
            (Form::Count, _, &[count]) if is_count(count) => return Ok(Self::Number(count)),
            (Form::Number, _, &[number]) => return Ok(Self::Number(number)),
            (Form::EachItem | Form::List, _, [_, ..]) => return Ok(Self::List(numbers)),
            (Form::Lists, _, [_, ..]) => return Ok(Self::Lists(lists)),
            (Form::Switch, ..) => "true or false",
            (Form::File, ..) => "the path of a file",
            (Form::Count, ..) => "a whole number of at least 0",
            (Form::Number, ..) => "one number",
            _ => "one or more numbers",
        };
        Err(Error::parameter(setting.name, format!("must be {wanted}, but is {}", serde_json::json!(self))))
    }

    pub(super) fn numbers(&self) -> &[f64] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::List(list) => list,
            _ => &[],
        }
    }
}

pub(super) fn is_count(number: f64) -> bool {
    number >= 0.0 && number.fract() == 0.0
}

/// Values by the names of their [settings](SETTINGS). In JSON it is an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Settings(pub(super) BTreeMap<String, Value>);

impl Settings {
    /// None, so that a model has its defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// These settings, with the one of this `name` at `value`.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.0.insert(name.into(), value.into());
        self
    }

    /// The value of the setting of this `name`, if it has one.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// The file that a setting names, if it names one.
    pub fn file(&self, name: &str) -> Option<&Path> {
        if let Some(Value::File(path)) = self.get(name) { Some(path) } else { None }
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        self.get(name) == Some(&Value::Switch(true))
    }

    pub(super) fn list(&self, name: &str) -> &[f64] {
        self.get(name).map_or(&[], Value::numbers)
    }

    pub(super) fn lists(&self, name: &str) -> &[Vec<f64>] {
        if let Some(Value::Lists(lists)) = self.get(name) { lists } else { &[] }
    }

    pub(super) fn number(&self, name: &str) -> Result<f64> {
        match self.list(name) {
            &[number] => Ok(number),
            other => Err(Error::parameter(name, format!("must be one number for this model, but has {}", other.len()))),
        }
    }

    pub(super) fn count(&self, name: &str) -> Result<usize> {
        Ok(self.number(name)? as usize)
    }

    /// What `build` makes of each item, given the item's own entry of any list; NaN for a setting with no value.
    pub(super) fn each_item<T>(&self, build: impl Fn(&dyn Fn(&str) -> f64) -> Result<T>) -> Result<Vec<T>> {
        let entry =
            |name: &str, item| self.list(name).get(item).or(self.list(name).first()).copied().unwrap_or(f64::NAN);
        (0..self.count("items")?).map(|item| build(&|name| entry(name, item))).collect()
    }

    /// The number of items that these settings give or imply, or else the `default`.
    pub(super) fn items(&self, default: usize) -> Result<usize> {
        let of_items = SETTINGS.iter().filter(|setting| setting.form == Form::EachItem);
        let mut lists = of_items.map(|setting| (setting.name, self.list(setting.name).len())).filter(|list| list.1 > 1);
        let of_covariance = Some(self.list("covariance").len().isqrt()).filter(|&items| items > 0);
        let items = self.count("items").ok().or(lists.clone().next().map(|list| list.1)).or(of_covariance);
        let items = within("items", items.unwrap_or(default), 1..=MAX_ITEMS)?;
        lists.find(|&(_, length)| length != items).map_or(Ok(items), |(name, length)| {
            Err(Error::parameter(
                name,
                format!("must be one number, or one for each of the {items} items, but has {length}"),
            ))
        })
    }
}
