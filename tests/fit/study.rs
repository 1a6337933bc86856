//! A small simulated study on disk, and quick jobs on it.

use crate::glancing::Glancer;
use metamdp::{Dataset, data::write_trials, fit::simulated_design, simulate_like};
use std::{collections::BTreeMap, fs, path::Path};
use tempfile::TempDir;

/// So many subjects' trials from the example model, which needs no search for policies.
pub fn glances(items: usize, subjects: usize, seed: u64) -> Dataset {
    let design = simulated_design(items, seed).unwrap();
    let design = design.with_trials(design.trials()[..100 * subjects].to_vec()).unwrap();
    simulate_like(&Glancer { noise: 3.0, threshold: 4.0 }, &design, 1, seed).unwrap()
}

/// The flags of a model that needs no search for policies, with one parameter left to fit.
pub const CHEAP: &[&str] = &["--model", "addm", "--fix", "theta=0.5", "--fix", "d=0.0003"];

pub struct Study {
    folder: TempDir,
    pub trials: String,
}

impl Study {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let trials = folder.path().join("trials.csv").to_str().unwrap().to_owned();
        write_trials(&trials, &[glances(2, 3, 1)]).unwrap();
        Self { folder, trials }
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().to_owned()
    }

    /// The arguments of a `command` that ends within a second or so.
    pub fn job<'a>(&'a self, command: &'a str, out: &'a str, more: &[&'a str]) -> Vec<&'a str> {
        [&[command, &self.trials, "--out", out, "--quick", "--simulations", "500"], more].concat()
    }
}

/// The contents of each visible file in `folder`.
pub fn files(folder: impl AsRef<Path>) -> BTreeMap<String, String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let named = paths.map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), path));
    named
        .filter(|(name, _)| !name.starts_with('.'))
        .map(|(name, path)| (name, fs::read_to_string(path).unwrap()))
        .collect()
}
