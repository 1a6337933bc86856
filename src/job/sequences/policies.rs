//! The policies that a fit of sequences saves, so that following trials with it needs no search.

use crate::{
    error::Result,
    files::{load_json, save_json},
    job::Predictor,
    mdp::BmpsWeights,
};
use serde::{Deserialize, Serialize};
use std::path::Path;

const FILE: &str = "policies.json";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::job) struct SavedPolicies {
    searches: Vec<Search>,
}

/// What one search found, for so many items at these values of the parameters.
#[derive(Clone, Serialize, Deserialize)]
struct Search {
    items: usize,
    values: Vec<f64>,
    /// `None` if the policies are greedy.
    beta: Option<f64>,
    /// Each policy's weights on myopic, item and full VOI, and on the cost.
    weights: Vec<[f64; 4]>,
}

impl SavedPolicies {
    /// Those in a fit's `folder`, if it has any.
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if path.exists() { load_json(path) } else { Ok(Self::default()) }
    }

    pub(super) fn of(&self, items: usize, values: &[f64]) -> Option<Vec<BmpsWeights>> {
        let search = self.searches.iter().find(|search| search.items == items && search.values == values)?;
        let beta = search.beta.unwrap_or(f64::INFINITY);
        let policy = |&[myopic, item, full, cost]: &[f64; 4]| BmpsWeights { voi: [myopic, item, full], cost, beta };
        Some(search.weights.iter().map(policy).collect())
    }
}

impl Predictor {
    /// Saves in `folder` the policies at each set of the fit's estimates. Those that are there already are kept.
    pub(in crate::job) fn save_policies(mut self, folder: &Path) -> Result<()> {
        self.policies = SavedPolicies::load(folder)?;
        let (mut saved, Some(step_ms)) = (SavedPolicies::default(), self.model().step_ms()) else { return Ok(()) };
        for dataset in self.fitted_data().unwrap_or_default() {
            // A data set may have no group that could be fitted.
            let Ok(shares) = self.shares(dataset, step_ms, &|_, _| true) else { continue };
            for (values, filter) in shares.values.into_iter().zip(self.following(dataset, &|_, _| true, 0)?.filters) {
                let is_new = saved.of(dataset.items(), &values).is_none();
                let Some(policies) = filter.bmps().filter(|_| is_new) else { continue };
                let weights = policies.iter().map(|own| [own.voi[0], own.voi[1], own.voi[2], own.cost]).collect();
                let beta = Some(policies[0].beta).filter(|beta| beta.is_finite());
                saved.searches.push(Search { items: dataset.items(), values, beta, weights });
            }
        }
        if saved.searches.is_empty() { Ok(()) } else { save_json(folder.join(FILE), &saved) }
    }
}
