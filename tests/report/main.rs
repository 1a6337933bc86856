//! The aDDM, the behavioural measures, figures and the report.
#![cfg(feature = "report")]

#[path = "../common/mod.rs"]
mod common;

mod addm;
#[cfg(feature = "cli")]
mod commands;
mod folders;
mod limits;
mod measures;
mod page;
mod people;

use metamdp::{Dataset, Fixation, SimRng, Trial};

fn trial(ratings: &[f64], choice: usize, looks: &[(usize, f64)]) -> Trial {
    Trial::new(ratings, choice, looks.iter().map(|&(item, duration_ms)| Fixation::new(item, duration_ms))).unwrap()
}

fn dataset(trials: impl IntoIterator<Item = Trial>) -> Dataset {
    Dataset::new("made up", trials.into_iter().collect()).unwrap()
}

/// Subjects of 50 trials each, who look about and choose at random.
fn random_people(items: usize, subjects: usize) -> Dataset {
    let mut rng = SimRng::new(items as u64);
    dataset((0..50 * subjects).map(|index| {
        let ratings: Vec<f64> = (0..items).map(|_| rng.index(8) as f64).collect();
        let looks: Vec<_> = (0..8).map(|_| (rng.index(items), 50.0 + rng.index(500) as f64)).collect();
        trial(&ratings, rng.index(items), &looks).labelled(format!("s{}", index / 50), index as i64)
    }))
}
