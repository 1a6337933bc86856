//! Telling whether two models are the same.

use super::parameter::NON_DECISION;
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

/// What a job records of its model, so that its folder never serves another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
    #[serde(flatten)]
    settings: Map<String, Value>,
}

impl Identity {
    /// The model `name`, with `settings` that serialise as an object.
    pub fn new(name: impl Into<String>, settings: &impl Serialize) -> Result<Self> {
        match serde_json::to_value(settings) {
            Ok(Value::Object(settings)) => Ok(Self { settings, ..Self::default() }.named(name)),
            _ => Err(Error::Model("a model's settings must serialise as an object of named fields".into())),
        }
    }

    /// The same, under another `name`.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The same, with a hash of `numbers` that show how the model behaves.
    #[must_use]
    pub fn with_fingerprint(self, numbers: impl IntoIterator<Item = f64>) -> Self {
        let mut hash = Sha256::new();
        // Six digits, since machines differ in the last few.
        numbers.into_iter().for_each(|number| hash.update(format!("{number:.5e},")));
        Self { fingerprint: Some(format!("{:x}", hash.finalize())), ..self }
    }

    /// The same, for a model that has a non-decision time among its parameters.
    pub(super) fn timed(mut self) -> Self {
        self.settings.insert(NON_DECISION.into(), true.into());
        self
    }

    #[cfg(feature = "report")]
    pub(crate) fn is_timed(&self) -> bool {
        self.settings.get(NON_DECISION) == Some(&Value::Bool(true))
    }

    /// The model's name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The settings, as the type that they were made from.
    pub fn settings<S: DeserializeOwned>(&self) -> Result<S> {
        serde_json::from_value(Value::Object(self.settings.clone()))
            .map_err(|cause| Error::Data(format!("the saved settings of the model cannot be read: {cause}")))
    }

    /// Whether nothing that both record is different.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        let is_shared = |(key, own): (&String, &Value)| other.settings.get(key).is_none_or(|value| value == own);
        agree(&self.name, &other.name) && self.behaves_as(other) && self.settings.iter().all(is_shared)
    }

    /// Whether no fingerprint tells the two apart.
    pub(crate) fn behaves_as(&self, other: &Self) -> bool {
        agree(&self.fingerprint, &other.fingerprint)
    }
}

fn agree(own: &Option<String>, other: &Option<String>) -> bool {
    own.is_none() || other.is_none() || own == other
}
