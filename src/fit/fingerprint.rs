//! Telling whether two data sets are the same.

use crate::trial::Dataset;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A data set's name and size, with a hash of its trials that does not depend on how they were stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fingerprint {
    /// The data set's name.
    pub name: String,
    /// The items in a trial.
    pub items: usize,
    /// The number of trials.
    pub trials: usize,
    /// The SHA-256 of every trial's subject, id, ratings, choice, fixations and conditions, in order.
    pub sha256: String,
}

impl Fingerprint {
    /// The fingerprint of `dataset`.
    pub fn of(dataset: &Dataset) -> Self {
        let mut hash = Sha256::new();
        for trial in dataset.trials() {
            for text in std::iter::once(trial.subject()).chain(trial.conditions()) {
                hash.update((text.len() as u64).to_le_bytes());
                hash.update(text);
            }
            let counts = [trial.id() as u64, trial.choice() as u64, trial.fixations().len() as u64];
            let ratings = trial.ratings().iter().map(|rating| (rating + 0.0).to_bits());
            let looks = trial.fixations().iter().flat_map(|look| [look.item as u64, look.duration_ms.to_bits()]);
            counts.into_iter().chain(ratings).chain(looks).for_each(|number| hash.update(number.to_le_bytes()));
        }
        let (name, sha256) = (dataset.name().to_owned(), format!("{:x}", hash.finalize()));
        Self { name, items: dataset.items(), trials: dataset.trials().len(), sha256 }
    }
}
