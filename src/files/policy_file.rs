//! BMPS policies, saved.

use super::{load_json, save_json};
use crate::{
    error::{Error, Result},
    mdp::{Features, MetalevelMdp, VOI_NAMES},
    policies::{Bmps, Weighted, weights::NamedWeights},
    policy::GREEDY,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::Path;

/// A set of [`Bmps`] policies as a JSON file, with a description of the model that they were found for.
#[derive(Clone, Debug, PartialEq)]
pub struct PolicyFile<W = [f64; 3]> {
    model: String,
    policies: Vec<Bmps<W>>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    model: String,
    policies: Vec<SavedPolicy>,
}

#[derive(Serialize, Deserialize)]
struct SavedPolicy {
    /// Each under the name of its feature.
    #[serde(flatten)]
    weights: Map<String, Value>,
    cost: f64,
    /// JSON has no infinity, so a greedy policy has null.
    beta: Option<f64>,
}

impl SavedPolicy {
    /// The weight on each of the features with these `names`; 0 on one that the policy does not mention.
    fn weights_on(&self, names: &[&str]) -> Result<Vec<f64>> {
        if let Some(unknown) = self.weights.keys().find(|name| !names.contains(&name.as_str())) {
            return Err(Error::Data(format!(
                "{unknown:?} is not among the features {names:?}; load it with the features that it was found over"
            )));
        }
        let weight = |&name: &&str| {
            let number = self.weights.get(name).map_or(Some(0.0), Value::as_f64);
            number.ok_or_else(|| Error::Data(format!("the weight on {name:?} must be a number")))
        };
        names.iter().map(weight).collect()
    }
}

impl PolicyFile {
    /// Loads a saved file of policies over VOI's three features, and checks every one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), &VOI_NAMES, |voi, cost, beta| Bmps::new([voi[0], voi[1], voi[2]], cost, beta))
    }
}

impl<M: MetalevelMdp> PolicyFile<Weighted<M>> {
    /// As [`load`](PolicyFile::load), for policies over some or all of these `features`.
    pub fn load_over(path: impl AsRef<Path>, features: &Features<M>) -> Result<Self> {
        let names: Vec<&str> = features.names().collect();
        Self::read(path.as_ref(), &names, |weights, cost, beta| Bmps::over(features, weights, cost, beta))
    }
}

impl<W: NamedWeights> PolicyFile<W> {
    /// These `policies`, which suit the model that `model` describes to a reader.
    pub fn new(model: impl Into<String>, policies: Vec<Bmps<W>>) -> Self {
        Self { model: model.into(), policies }
    }

    /// The description of the model.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The policies, in the order saved.
    pub fn policies(&self) -> &[Bmps<W>] {
        &self.policies
    }

    /// Saves the file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let saved = |policy: &Bmps<W>| SavedPolicy {
            weights: policy.named_weights().into_iter().map(|(name, weight)| (name.into(), weight.into())).collect(),
            cost: policy.cost_weight(),
            beta: Some(policy.beta()).filter(|&beta| beta != GREEDY),
        };
        save_json(path, &Saved { model: self.model.clone(), policies: self.policies.iter().map(saved).collect() })
    }

    fn read(path: &Path, names: &[&str], build: impl Fn(&[f64], f64, f64) -> Result<Bmps<W>>) -> Result<Self> {
        let Saved { model, policies } = load_json(path)?;
        let fault = |problem: String| Error::Data(format!("{}: {problem}", path.display()));
        if policies.is_empty() {
            return Err(fault("it holds no policy; run the search again".into()));
        }
        let checked = |(number, saved): (usize, SavedPolicy)| {
            let policy = saved.weights_on(names).and_then(|on| build(&on, saved.cost, saved.beta.unwrap_or(GREEDY)));
            policy.map_err(|cause| fault(format!("in policy {number}, {cause}")))
        };
        Ok(Self { model, policies: (1..).zip(policies).map(checked).collect::<Result<_>>()? })
    }
}
