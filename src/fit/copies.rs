//! The copy of its data that a job keeps in its folder.

use super::{Fingerprint, SavedScale};
use crate::{
    data::read_saved,
    error::{Error, Result},
    trial::Dataset,
};
use std::path::{Path, PathBuf};

pub(crate) fn copy_path(folder: &Path, dataset: usize) -> PathBuf {
    folder.join(format!("trials-{}.csv", dataset + 1))
}

/// Writes each of `datasets` that `folder` lacks.
#[cfg(feature = "report")]
pub(crate) fn save_copies(folder: &Path, datasets: &[Dataset]) -> Result<()> {
    let paths = datasets.iter().enumerate().map(|(index, dataset)| (copy_path(folder, index), dataset));
    paths
        .filter(|(path, _)| !path.exists())
        .try_for_each(|(path, one)| crate::data::write_trials(path, std::slice::from_ref(one)))
}

/// The `known` data sets in `folder`, on the `scales` that were saved with them.
pub(crate) fn load_copies(folder: &Path, known: &[Fingerprint], scales: &[Option<SavedScale>]) -> Result<Vec<Dataset>> {
    let load = |(index, known): (usize, &Fingerprint)| {
        let path = copy_path(folder, index);
        let copy = read_saved(&path, |copy| Fingerprint::of(copy).sha256 == known.sha256)?.ok_or_else(|| {
            Error::Data(format!("{} has changed; delete it, and run the first command again", path.display()))
        })?;
        let copy = copy.renamed(&known.name);
        match scales.get(index).copied().flatten().or_else(|| SavedScale::of(&copy)) {
            Some(scale) => scale.pin(copy),
            None => Ok(copy),
        }
    };
    known.iter().enumerate().map(load).collect()
}
