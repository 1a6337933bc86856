//! `metamdp voi`, and the model flags.

use crate::common::{cli, number, numbers, reference};
use serde_json::Value;
use std::io::Write;
use tempfile::NamedTempFile;

fn file(text: &str) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

fn voi(flags: &[&str], text: &str) -> Vec<Value> {
    let output = cli::succeed(&[&["voi", file(text).path().to_str().unwrap()], flags].concat()).stdout;
    String::from_utf8(output).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn voi_answers_each_line_of_the_reference_files() {
    for model in ["gaussian", "bernoulli", "normal-inverse-gamma", "correlated-gaussian"] {
        let text = reference(&format!("voi/{}.jsonl", model.replace('-', "_")));
        let answers = voi(&["--model", model], &text);
        assert_eq!(answers.len(), text.lines().count());
        for (answer, line) in answers.iter().zip(text.lines()) {
            let all = |case: &Value| [numbers(&case["myopic"]), numbers(&case["item"])].concat();
            let expected: Value = serde_json::from_str(line).unwrap();
            let has_full = model != "correlated-gaussian" || numbers(&expected["mean"]).len() <= 3;
            let full = has_full.then(|| (number(&answer["full"]), number(&expected["full"])));
            let mut pairs = all(answer).into_iter().zip(all(&expected)).chain(full);
            assert!(
                pairs.all(|(measured, expected)| (measured - expected).abs() < 1e-7 * expected.max(1.0)),
                "{answer} for {line}"
            );
        }
    }
}

#[test]
fn voi_reads_a_file_as_windows_saves_it() {
    let line = r#"{"mean": [0, -1], "precision": 1, "sigma": [2, 2], "note": "ignored"}"#;
    let answers = voi(&["--samples", "3"], &format!("\u{feff}{line}\r\n\r\n{line}"));
    assert_eq!(answers.len(), 2);
    assert!(answers.iter().all(|answer| (number(&answer["samples"][1]) - 0.01801).abs() < 1e-5));
}

#[test]
fn voi_names_the_line_and_the_field_at_fault() {
    let refuse = |model: &str, text: &str, words: &[&str]| {
        cli::refuse(&["voi", "--model", model, file(text).path().to_str().unwrap()], words);
    };
    let good = r#"{"mean": [0, 1], "precision": [1, 1], "sigma": 2}"#;
    refuse("gaussian", &format!("{good}\n\n{}", good.replace("[1, 1]", "[1, -1]")), &["line 3", "precision"]);
    refuse("gaussian", &good.replace("[1, 1]", "[1]"), &["line 1", "precision", "2 items"]);
    refuse("gaussian", &good.replace("[0, 1]", "[0, null]"), &["mean", "null"]);
    refuse("gaussian", &good[..20], &["line 1", "JSON object"]);
    refuse("gaussian", &good.repeat(50_000), &["line 1", "2 MB"]);
    refuse("gaussian", "\n", &["no belief"]);
    refuse("bernoulli", good, &["alpha", "--model"]);
    let heavy = r#"{"mean": [0, 1], "kappa": 1, "alpha": 0.5, "beta": 1}"#;
    refuse("normal-inverse-gamma", heavy, &["alpha", "no finite mean"]);
    refuse("bernoulli", heavy, &["normal-inverse-gamma"]);
    let correlated = |rows: &str| format!(r#"{{"mean": [0, 1], "covariance": {rows}, "sigma": 1}}"#);
    refuse("correlated-gaussian", &correlated("[[1, 0.5], [0.4, 1]]"), &["not symmetric"]);
    refuse("correlated-gaussian", &correlated("[[1, 2], [2, 1]]"), &["not positive semi-definite"]);
    cli::refuse(&["voi", "no-such-file.jsonl"], &["no-such-file.jsonl"]);
}

#[test]
fn check_runs_the_laws_of_each_model() {
    for (model, laws) in
        [("gaussian", 22), ("bernoulli", 28), ("normal-inverse-gamma", 19), ("correlated-gaussian", 10)]
    {
        let results = cli::json(&["check", "--model", model, "--cases", "16", "--seed", "1"]);
        assert_eq!((&results["held"], results["laws"].as_array().unwrap().len()), (&true.into(), laws));
    }
    cli::refuse(&["check", "--cases", "0"], &["--cases"]);
    cli::refuse(&["check", "--model", "correlated-gaussian", "--covariance", "1,2,2,1"], &["positive semi-definite"]);
    cli::refuse(&["check", "--model", "normal-inverse-gamma", "--prior-alpha", "0.4"], &["--prior-alpha", "mean"]);
}

#[test]
fn coins_have_no_noise_to_set() {
    cli::refuse(&["solve", "--model", "bernoulli", "--sigma", "2"], &["--sigma", "no setting of the bernoulli model"]);
}
