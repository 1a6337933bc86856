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
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1").join(name)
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
    let (file, expected) = (PolicyFile::load(saved("policies.json")).unwrap(), json_in("policies.json"));
    assert_eq!((file.model(), file.policies().len()), (expected["model"].as_str().unwrap(), 80));
    for (policy, expected) in file.policies().iter().zip(expected["policies"].as_array().unwrap()) {
        let [myopic, item, full] = policy.voi_weights();
        let expected = ["myopic", "item", "full", "cost", "beta"].map(|name| number(&expected[name]));
        assert_eq!([myopic, item, full, policy.cost_weight(), policy.beta()], expected);
    }
}

#[test]
fn fits_open_whole_and_drive_predictions() {
    for name in ["fit", "fit-addm"] {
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
    let (_, folder) = resume("unfinished-fit");
    let score = &json_in("unfinished-fit/checkpoints/point-1.json")["result"]["log_likelihoods"][0][0];
    assert!(fs::read_to_string(folder.path().join("points.csv")).unwrap().contains(&score.to_string()));
}

#[test]
fn an_unfinished_sobol_fit_ends_by_the_estimator_that_it_began_with() {
    let (finished, folder) = resume("unfinished-fit");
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
        fs::copy(saved("fit-addm").join(name), folder.path().join(name)).unwrap();
    }
    let output = cli::succeed(&["resume", folder.path().to_str().unwrap()]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("run again"));
    assert!(Fit::load(folder.path()).unwrap().estimates()[0].interval.is_some());
}

#[test]
fn the_first_command_shows_a_finished_fit_again_and_restores_its_tables() {
    let (resumed, folder) = resume("fit-addm");
    let (out, data) = (folder.path().join("fit"), folder.path().join("simulated.csv"));
    copy(&saved("fit-addm"), &out);
    fs::copy(saved("fit-addm/trials-1.csv"), &data).unwrap();
    fs::remove_file(out.join("estimates.csv")).unwrap();
    let again =
        cli::json(&["fit", data.to_str().unwrap(), "--model", "addm", "--quick", "--out", out.to_str().unwrap()]);
    assert_eq!(again["estimates"], resumed["estimates"]);
    for name in ["estimates.csv", "fit.json"] {
        assert_eq!(fs::read(out.join(name)).unwrap(), fs::read(saved("fit-addm").join(name)).unwrap());
    }
}

#[test]
fn a_recovery_and_a_figure_open() {
    let expected = &json_in("recovery/recovery.json")["designs"][0]["parameters"][0];
    assert_eq!(resume("recovery").0["designs"][0]["parameters"]["sigma"]["bias"], expected["bias"]);
    assert_eq!(resume("figure-e-quick").0["cells"], json_in("figure-e-quick/cells.json")["cells"]);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let [fit, policies] = ["fit.json", "policies.json"].map(|name| folder.path().join(name));
    [&fit, &policies].into_iter().for_each(|path| fs::write(path, r#"{"format": 99, "all": "new"}"#).unwrap());
    cli::refuse(&["predict", "--fit", folder.path().to_str().unwrap()], &["format 99", "upgrade"]);
    cli::refuse(&["evaluate", "--policies", policies.to_str().unwrap()], &["format 99", "upgrade"]);
}
