//! Files that a release saved open in every later one. Those in `tests/formats` are never rewritten.

use crate::common::{cli, number};
use metamdp::{data::PolicyFile, fit::Fit};
use serde_json::Value;
use std::{
    fs,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

fn saved(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(name)
}

fn json_in(name: &str) -> Value {
    serde_json::from_slice(&fs::read(saved(name)).unwrap()).unwrap()
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

/// What `resume` prints for a copy of a saved job.
fn resume(name: &str) -> (Value, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    copy(&saved(name), folder.path());
    (cli::json(&["resume", folder.path().to_str().unwrap()]), folder)
}

#[test]
fn policies_open_whole() {
    ["1/policies.json", "2/policies.json"].into_iter().for_each(assert_policies_open);
}

fn assert_policies_open(name: &str) {
    let (file, expected) = (PolicyFile::load(saved(name)).unwrap(), json_in(name));
    assert_eq!((file.model(), file.policies().len()), (expected["model"].as_str().unwrap(), 80));
    for (policy, expected) in file.policies().iter().zip(expected["policies"].as_array().unwrap()) {
        let [myopic, item, full] = policy.voi_weights();
        let expected = ["myopic", "item", "full", "cost", "beta"].map(|name| number(&expected[name]));
        assert_eq!([myopic, item, full, policy.cost_weight(), policy.beta()], expected);
    }
}

#[test]
fn fits_open_whole_and_drive_predictions() {
    for name in ["1/fit", "1/fit-addm"] {
        let (fit, expected) = (Fit::load(saved(name)).unwrap(), json_in(&format!("{name}/fit.json")));
        let loaded = serde_json::to_value(&fit).unwrap();
        assert!(
            expected.as_object().unwrap().iter().all(|(field, value)| field == "format" || loaded[field] == *value)
        );

        let predicted =
            cli::json(&["predict", "--fit", saved(name).to_str().unwrap(), "--repeats", "5", "--seed", "1"]);
        assert_eq!(predicted["datasets"][0]["human"]["trials"], 30);
        assert!(fit.estimates().iter().all(|estimate| predicted["parameters"][&estimate.name] == estimate.mean));
    }
}

#[test]
fn checkpoints_are_taken_up() {
    let (_, folder) = resume("1/unfinished-fit");
    let score = &json_in("1/unfinished-fit/checkpoints/point-1.json")["result"]["log_likelihoods"][0][0];
    assert!(fs::read_to_string(folder.path().join("points.csv")).unwrap().contains(&score.to_string()));
}

#[test]
fn an_unfinished_sobol_fit_ends_by_the_estimator_that_it_began_with() {
    let (finished, folder) = resume("1/unfinished-fit");
    let points = fs::read_to_string(folder.path().join("points.csv")).unwrap();
    let cells = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let mut rows: Vec<Vec<f64>> = points.lines().skip(1).map(cells).collect();
    rows.sort_by(|a, b| b[6].total_cmp(&a[6]));
    let best_three = rows[..3].iter().map(|row| row[5]).sum::<f64>() / 3.0;
    approx::assert_relative_eq!(number(&finished["estimates"]["prior_bias"]["mean"]), best_three, max_relative = 1e-12);
}

#[test]
fn an_unfinished_adaptive_fit_is_run_again_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["settings.json", "trials-1.csv"] {
        fs::copy(saved("1/fit-addm").join(name), folder.path().join(name)).unwrap();
    }
    let output = cli::succeed(&["resume", folder.path().to_str().unwrap()]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("run again"));
    assert!(Fit::load(folder.path()).unwrap().estimates()[0].interval.is_some());
}

#[test]
fn the_first_command_shows_a_finished_fit_again_and_restores_its_tables() {
    let (resumed, folder) = resume("1/fit-addm");
    let (out, data) = (folder.path().join("fit"), folder.path().join("simulated.csv"));
    copy(&saved("1/fit-addm"), &out);
    fs::copy(saved("1/fit-addm/trials-1.csv"), &data).unwrap();
    fs::remove_file(out.join("estimates.csv")).unwrap();
    let again =
        cli::json(&["fit", data.to_str().unwrap(), "--model", "addm", "--quick", "--out", out.to_str().unwrap()]);
    assert_eq!(again["estimates"], resumed["estimates"]);
    for name in ["estimates.csv", "fit.json"] {
        assert_eq!(fs::read(out.join(name)).unwrap(), fs::read(saved("1/fit-addm").join(name)).unwrap());
    }
}

#[test]
fn a_recovery_and_a_figure_open() {
    let expected = &json_in("1/recovery/recovery.json")["designs"][0]["parameters"][0];
    assert_eq!(resume("1/recovery").0["designs"][0]["parameters"]["sigma"]["bias"], expected["bias"]);
    assert_eq!(resume("1/figure-e-quick").0["cells"], json_in("1/figure-e-quick/cells.json")["cells"]);
}

#[test]
fn a_hierarchy_opens_whole_and_keeps_its_numbers() {
    let (fit, expected) = (Fit::load(saved("2/hierarchy")).unwrap(), json_in("2/hierarchy/fit.json"));
    // Draws are single precision, which only text writes as it was read.
    let loaded: Value = serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap();
    assert!(expected.as_object().unwrap().iter().all(|(field, value)| field == "format" || loaded[field] == *value));
    let resumed = resume("2/hierarchy").0;
    assert!(fit.estimates().iter().all(|estimate| resumed["estimates"][&estimate.name]["mean"] == estimate.mean));
}

#[test]
fn a_fit_that_was_left_in_its_first_round_is_finished() {
    let (finished, folder) = resume("2/unfinished-fit");
    let fit = Fit::load(folder.path()).unwrap();
    let first = &fit.estimates()[0];
    assert_eq!(finished["estimates"][&first.name]["mean"], first.mean);
    assert!(first.interval.is_some());
}

#[test]
fn a_recovery_keeps_its_coverage() {
    let expected = &json_in("2/recovery/recovery.json")["designs"][0]["parameters"][0];
    let resumed = &resume("2/recovery").0["designs"][0]["parameters"][expected["name"].as_str().unwrap()];
    assert_eq!(number(&resumed["coverage"]), number(&expected["coverage"]));
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let [fit, policies] = ["fit.json", "policies.json"].map(|name| folder.path().join(name));
    [&fit, &policies].into_iter().for_each(|path| fs::write(path, r#"{"format": 99, "all": "new"}"#).unwrap());
    cli::refuse(&["predict", "--fit", folder.path().to_str().unwrap()], &["format 99", "upgrade"]);
    cli::refuse(&["evaluate", "--policies", policies.to_str().unwrap()], &["format 99", "upgrade"]);
}
