//! Reading and writing files of trials. All rows here are made up.
#![cfg(feature = "data")]

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
#[cfg(feature = "cli")]
mod cases;
#[cfg(feature = "cli")]
mod commands;
mod datasets;
mod deadlines;
mod doubts;
mod formats;
mod goals;
#[cfg(feature = "cli")]
mod human;
mod keep;
mod labs;
mod layouts;
mod round_trip;
mod series;
mod spellings;
mod totals;
mod warnings;
mod workbooks;

use metamdp::{
    Dataset, Fixation, Result, SimRng, Trial,
    data::{DoubtKind, Mapping, Reading, inspect_files, read_files, read_trials, write_trials},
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

/// The trials of four subjects, `p0` to `p3`, who mostly choose the better of two items rated 1 to 9.
fn people(count: usize) -> Vec<Trial> {
    let mut rng = SimRng::new(7);
    let one = |index: usize| {
        let ratings = [(); 2].map(|()| 1.0 + rng.index(9) as f64);
        let choice = usize::from(ratings[1] + rng.index(6) as f64 - 2.5 > ratings[0]);
        let looks = (0..2 + rng.index(3)).rev().map(|back| ((choice + back) % 2, 150.0 + rng.index(600) as f64));
        trial(&format!("p{}", 4 * index / count), index as i64, &ratings, choice, &looks.collect::<Vec<_>>())
    };
    (0..count).map(one).collect()
}

/// One fixation of a trial, for a test to spell.
#[derive(Clone, Copy)]
struct Look<'a> {
    subject: &'a str,
    id: i64,
    /// Counted from 1, like the item.
    choice: usize,
    left: f64,
    right: f64,
    item: usize,
    ms: f64,
    onset: f64,
    rt: f64,
}

impl Look<'_> {
    /// The row under [`HEADER`].
    fn clean(&self) -> String {
        let Self { subject, id, choice, left, right, item, ms, .. } = self;
        format!("{subject},{id},{choice},{left},{right},{item},{ms}")
    }
}

/// A table with whatever `row` makes of each fixation of `trials`.
fn table(header: &str, trials: &[Trial], row: impl Fn(Look) -> String) -> String {
    let mut lines = vec![header.to_owned()];
    for trial in trials {
        let (&[left, right], mut onset) = (trial.ratings().try_into().unwrap(), 200.0);
        let (subject, id, choice, rt) =
            (trial.subject(), trial.id(), trial.choice() + 1, trial.total_fixation_ms() + 350.0);
        for &Fixation { item, duration_ms: ms, .. } in trial.fixations() {
            lines.push(row(Look { subject, id, choice, left, right, item: item + 1, ms, onset, rt }));
            onset += ms + 30.0;
        }
    }
    lines.join("\n") + "\n"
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

/// What the one data set in `contents` is doubted for.
fn doubts(contents: &str, mapping: &Mapping) -> Vec<DoubtKind> {
    let readings = inspect_files(&[Folder::new().file("study.csv", contents)], &[], mapping).unwrap();
    readings.iter().flat_map(|reading| &reading.doubts).map(|doubt| doubt.kind).collect()
}

/// Asserts that `dataset` comes back from the clean layout as it was, and without a doubt.
#[track_caller]
fn assert_reads_back(dataset: &Dataset) {
    let folder = Folder::new();
    let path = folder.path(&format!("{}.csv", dataset.name()));
    write_trials(&path, std::slice::from_ref(dataset)).unwrap();
    assert_eq!(read_trials(&path).unwrap(), std::slice::from_ref(dataset));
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
