//! Telling whether two data sets are the same.

use crate::trial::{Dataset, Gaze, Trial, TrialSummary};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A data set's name and size, with a hash of its trials that does not depend on how they were stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fingerprint {
    /// The data set's name.
    pub name: String,
    /// The items in a trial.
    pub items: usize,
    /// The number of trials that ended in a choice.
    pub trials: usize,
    /// The SHA-256 of every trial's subject, id, ratings, choice, gaze and conditions, in order, and of any deadline.
    pub sha256: String,
    /// The same without the conditions, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sha256_without_conditions: Option<String>,
    /// The mean response time, which stands for them all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mean_rt_ms: Option<f64>,
}

impl Fingerprint {
    /// The fingerprint of `dataset`.
    pub fn of(dataset: &Dataset) -> Self {
        Self {
            name: dataset.name().to_owned(),
            items: dataset.items(),
            trials: dataset.trials().len(),
            sha256: sha256(dataset, usize::MAX),
            sha256_without_conditions: (!dataset.condition_names().is_empty()).then(|| sha256(dataset, 0)),
            mean_rt_ms: TrialSummary::of(dataset.trials()).mean_rt_ms,
        }
    }

    /// Whether `other` is of the same trials, whichever of their conditions each kept.
    pub fn has_trials_of(&self, other: &Self) -> bool {
        let bare = |one: &Self| one.sha256_without_conditions.clone().unwrap_or_else(|| one.sha256.clone());
        self.sha256 == other.sha256 || bare(self) == bare(other)
    }
}

/// The hash of the trials, with their first so many `conditions`.
fn sha256(dataset: &Dataset, conditions: usize) -> String {
    let mut hash = Sha256::new();
    for trial in dataset.started() {
        for text in std::iter::once(trial.subject()).chain(trial.conditions().take(conditions)) {
            hash.update((text.len() as u64).to_le_bytes());
            hash.update(text);
        }
        let counts = [trial.id() as u64, trial.choice() as u64, trial.fixations().len() as u64];
        let ratings = trial.ratings().iter().map(|rating| (rating + 0.0).to_bits());
        let looks = trial.fixations().iter().flat_map(|look| [look.item as u64, look.duration_ms.to_bits()]);
        counts.into_iter().chain(ratings).chain(looks).chain(totals(trial)).for_each(|x| hash.update(x.to_le_bytes()));
    }
    dataset.deadline_ms().iter().for_each(|deadline_ms| hash.update(deadline_ms.to_le_bytes()));
    format!("{:x}", hash.finalize())
}

/// The dwell times of a trial that has no sequence, in microseconds, since shares do not read back to the last bit.
fn totals(trial: &Trial) -> impl Iterator<Item = u64> {
    let dwell_ms = if trial.gaze() == Gaze::Sequences { Vec::new() } else { trial.dwell_times_ms() };
    dwell_ms.into_iter().map(|ms| (1000.0 * ms).round() as u64)
}
