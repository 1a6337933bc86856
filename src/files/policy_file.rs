//! BMPS policies, saved.

use super::{load_json, save_json};
use crate::{
    error::{Error, Result},
    policies::Bmps,
    policy::GREEDY,
};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// A set of [`Bmps`] policies as a JSON file, with a description of the model that they were found for.
#[derive(Clone, Debug, PartialEq)]
pub struct PolicyFile {
    model: String,
    policies: Vec<Bmps>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    model: String,
    policies: Vec<SavedPolicy>,
}

#[derive(Serialize, Deserialize)]
struct SavedPolicy {
    myopic: f64,
    item: f64,
    full: f64,
    cost: f64,
    /// JSON has no infinity, so a greedy policy has null.
    beta: Option<f64>,
}

impl PolicyFile {
    /// These `policies`, which suit the model that `model` describes to a reader.
    pub fn new(model: impl Into<String>, policies: Vec<Bmps>) -> Self {
        Self { model: model.into(), policies }
    }

    /// The description of the model.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The policies, in the order saved.
    pub fn policies(&self) -> &[Bmps] {
        &self.policies
    }

    /// Saves the file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let saved = |policy: &Bmps| {
            let [myopic, item, full] = policy.voi_weights();
            let beta = Some(policy.beta()).filter(|&beta| beta != GREEDY);
            SavedPolicy { myopic, item, full, cost: policy.cost_weight(), beta }
        };
        save_json(path, &Saved { model: self.model.clone(), policies: self.policies.iter().map(saved).collect() })
    }

    /// Loads a saved file, and checks every policy in it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let Saved { model, policies } = load_json(&path)?;
        let fault = |problem: String| Error::Data(format!("{}: {problem}", path.as_ref().display()));
        if policies.is_empty() {
            return Err(fault("it holds no policy; run the search again".into()));
        }
        let checked = |(number, SavedPolicy { myopic, item, full, cost, beta })| {
            Bmps::new([myopic, item, full], cost, beta.unwrap_or(GREEDY))
                .map_err(|cause| fault(format!("in policy {number}, {cause}")))
        };
        Ok(Self { model, policies: (1_usize..).zip(policies).map(checked).collect::<Result<_>>()? })
    }
}
