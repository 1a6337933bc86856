//! Kinds of model that users choose by name, and adjust by options.

use super::{Identity, Model};
use crate::{
    error::{Error, Result},
    trial::{Dataset, Subset},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// A model that jobs can hold and share.
pub type SharedModel = Arc<dyn Model + Send>;

/// A named kind of [`Model`] with options. One without options needs none: a registry takes it as it is.
pub trait Family: Send + Sync {
    /// Its name in flags and saved jobs, such as `optimal-sampling`.
    fn name(&self) -> &str;

    /// Its name in a figure.
    fn title(&self) -> &str {
        self.name()
    }

    /// A line of help.
    fn description(&self) -> &str;

    /// What users can choose besides the values of its parameters.
    fn options(&self) -> Vec<ModelOption> {
        Vec::new()
    }

    /// The parameters that a model has only if its request [names](ModelRequest::names) them. Its identity must say
    /// which it has.
    fn optional_parameters(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Whether a report without fits draws it at its defaults.
    fn is_drawn_unfitted(&self) -> bool {
        true
    }

    /// The model that was asked for. Without data or options, it declares every parameter that gets a flag.
    fn build(&self, request: &ModelRequest<'_>) -> Result<SharedModel>;

    /// The model whose [`identity`](Model::identity) a job saved.
    fn restore(&self, identity: &Identity) -> Result<SharedModel>;
}

/// Something that users can choose about a model, which becomes a flag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelOption {
    /// Its name.
    pub name: String,
    /// A line of help, with the default.
    pub meaning: String,
    /// The words that it can be; none if it is a number.
    pub choices: Vec<String>,
}

impl ModelOption {
    /// The option `name`, which is one of `choices` or, if there are none, a number.
    pub fn new(name: &str, meaning: &str, choices: &[&str]) -> Self {
        Self {
            name: name.into(),
            meaning: meaning.into(),
            choices: choices.iter().map(|&choice| choice.into()).collect(),
        }
    }
}

/// What a user asked of a [`Family`].
#[derive(Clone, Debug, Default)]
pub struct ModelRequest<'a> {
    /// The options that were given, as text by name.
    pub options: BTreeMap<String, String>,
    /// The parameters that were freed, or given a value or a range.
    pub named: BTreeSet<String>,
    /// The [method](super::Scorer::method) that will score it, if one was asked for.
    pub method: Option<String>,
    /// The data that the model is for, if there are any yet.
    pub datasets: &'a [Dataset],
    /// The trials that it may learn from, so that the others stay held out.
    pub fitted: Subset,
}

impl ModelRequest<'_> {
    /// Whether the user named `parameter`, and so wants it even if it is [optional](Family::optional_parameters).
    pub fn names(&self, parameter: &str) -> bool {
        self.named.contains(parameter)
    }

    /// The option `name`, if it was given, as a number or as an enum that serde can read.
    pub fn option<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let read = |text: &String| {
            let value = text.parse().map_or_else(|_| Value::from(&**text), Value::Number);
            T::deserialize(value).map_err(|cause| Error::parameter(name, format!("cannot be {text} ({cause})")))
        };
        self.options.get(name).map(read).transpose()
    }
}
