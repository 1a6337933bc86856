//! Reading and writing files of trials. All rows here are made up.
#![cfg(feature = "data")]

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
#[cfg(feature = "cli")]
mod commands;
mod datasets;
mod formats;
#[cfg(feature = "cli")]
mod human;
mod layouts;
mod round_trip;
mod series;
mod spellings;
mod warnings;

use metamdp::{
    Fixation, Result, Trial,
    data::{Mapping, Reading, read_files},
};
use tempfile::TempDir;

const HEADER: &str = "subject,trial,choice,value_1,value_2,item,duration_ms";

/// The [`trials`] in the clean layout.
const CLEAN: &str = "subject,trial,choice,value_1,value_2,item,duration_ms
ann,1,2,3,7,1,300
ann,1,2,3,7,2,450
ann,2,1,5,1,2,200
ann,2,1,5,1,1,250.5
Zoë,1,2,-2.5,4,2,1234
";

fn trials() -> Vec<Trial> {
    vec![
        trial("ann", 1, &[3.0, 7.0], 1, &[(0, 300.0), (1, 450.0)]),
        trial("ann", 2, &[5.0, 1.0], 0, &[(1, 200.0), (0, 250.5)]),
        trial("Zoë", 1, &[-2.5, 4.0], 1, &[(1, 1234.0)]),
    ]
}

fn trial(subject: &str, id: i64, ratings: &[f64], choice: usize, looks: &[(usize, f64)]) -> Trial {
    let fixations = looks.iter().map(|&(item, duration_ms)| Fixation::new(item, duration_ms));
    Trial::new(ratings, choice, fixations).unwrap().labelled(subject, id)
}

/// A temporary folder.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// Saves a file, and returns its path.
    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }
}

fn mapping(declare: impl FnOnce(&mut Mapping)) -> Mapping {
    let mut mapping = Mapping::default();
    declare(&mut mapping);
    mapping
}

fn list(words: &str) -> Vec<String> {
    words.split(',').map(String::from).collect()
}

/// Reads `study.csv` with its `fixations`, which are `gaze1.csv` and so on.
fn read_all(contents: impl AsRef<[u8]>, fixations: &[&str], mapping: &Mapping) -> Result<Vec<Reading>> {
    let folder = Folder::new();
    let fixations: Vec<_> =
        (1..).zip(fixations).map(|(number, text)| folder.file(&format!("gaze{number}.csv"), text)).collect();
    read_files(&[folder.file("study.csv", contents)], &fixations, mapping)
}

/// Reads one file of a known layout.
fn read(contents: impl AsRef<[u8]>) -> Result<Vec<Reading>> {
    read_all(contents, &[], &Mapping::default())
}

#[track_caller]
fn only(readings: Result<Vec<Reading>>) -> Reading {
    let mut readings = readings.unwrap();
    assert_eq!(readings.len(), 1);
    readings.remove(0)
}

/// Asserts that `result` is an error whose message holds each of `words`.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} should hold {words:?}");
}
