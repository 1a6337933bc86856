//! What the integration tests share.
#![allow(dead_code, reason = "each test binary uses its own part")]

pub mod items;

use metamdp::{Costs, Estimate, Gaussian, Selection};
use serde_json::Value;
use std::path::PathBuf;

/// The text of a file of right answers.
pub fn reference(name: &str) -> String {
    std::fs::read_to_string(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/reference").join(name)).unwrap()
}

pub fn reference_json(name: &str) -> Value {
    serde_json::from_str(&reference(name)).unwrap()
}

/// A file of the human data, for ignored tests.
pub fn human_data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("METAMDP_DATA").expect("set METAMDP_DATA to the folder of human data")).join(name)
}

/// The Gaussian model at the paper's fit.
pub fn paper_model(items: usize) -> Selection<Gaussian> {
    Selection::new(vec![Gaussian::standard(2.6).unwrap(); items], Costs::new(0.00373, 0.00995).unwrap(), 199).unwrap()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

pub fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(number).collect()
}

pub fn estimate(value: &Value) -> Estimate {
    Estimate::new(number(&value["mean"]), number(&value["se"]))
}

/// Asserts agreement within 4 combined standard errors.
#[track_caller]
pub fn assert_agrees(what: &str, measured: Estimate, expected: Estimate) {
    assert!(measured.standard_errors_from(expected) <= 4.0, "{what}: measured {measured}, expected {expected}");
}

/// Property tests with a fixed seed.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Running the `metamdp` command.
#[cfg(feature = "cli")]
pub mod cli {
    use std::process::{Command, Output};

    pub fn command(arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_metamdp"));
        command.args(arguments);
        command
    }

    /// The output of a run that must succeed.
    #[track_caller]
    pub fn succeed(arguments: &[&str]) -> Output {
        let output = command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    /// What a run prints under `--json`.
    #[track_caller]
    pub fn json(arguments: &[&str]) -> serde_json::Value {
        serde_json::from_slice(&succeed(&[arguments, &["--json"]].concat()).stdout).unwrap()
    }

    /// Asserts that a run exits with 2 and a message that holds each of `words`.
    #[track_caller]
    pub fn refuse(arguments: &[&str], words: &[&str]) {
        let output = command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{arguments:?}: {message}");
        assert!(words.iter().all(|word| message.contains(word)), "{arguments:?} should name {words:?}: {message}");
    }
}
