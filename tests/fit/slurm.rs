//! Jobs on Slurm.
#![cfg(unix)]

use crate::{
    common::cli::{command, json, succeed},
    study::{Study, files},
};
use serde_json::json;
use std::{fs, path::Path, process::Command, thread, time::Duration};

const AWKWARD: &str = "it's a \"fit\" of $HOME `x` 100%";
const SOBOL: &[&str] = &["--search", "sobol", "--points", "6", "--seed", "7"];

fn on_slurm<'a>(study: &'a Study, out: &'a str) -> Vec<&'a str> {
    [&study.job("fit", out, SOBOL)[..], &["--slurm", "--shards", "3"]].concat()
}

#[test]
fn without_sbatch_the_scripts_are_kept_and_work_from_any_path() {
    let study = Study::new();
    let out = study.path(AWKWARD);
    let output = command(&on_slurm(&study, &out)).env("PATH", study.path("nowhere")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot run sbatch"));

    for (script, task) in [("shard.sh", "1"), ("shard.sh", "2"), ("shard.sh", "3"), ("merge.sh", "")] {
        let script = Path::new(&out).join("slurm").join(script);
        assert!(Command::new("sh").arg(script).env("SLURM_ARRAY_TASK_ID", task).output().unwrap().status.success());
    }
    assert!(files(&out).contains_key("fit.json"));
}

#[test]
#[ignore = "needs Slurm"]
fn an_array_does_what_is_unfinished_and_merges_to_the_bytes_of_a_single_run() {
    let study = Study::new();
    let (whole, out) = (study.path("whole"), study.path(AWKWARD));
    succeed(&study.job("fit", &whole, SOBOL));
    succeed(&[&study.job("fit", &out, SOBOL)[..], &["--shard", "2/3"]].concat());

    let submitted = json(&[&on_slurm(&study, &out)[..], &["--sbatch=--job-name=by the user"]].concat());
    assert_eq!(submitted["submitted"], json!([1, 3]));
    let queued = || Command::new("squeue").args(["--noheader", "--name=by the user"]).output().unwrap().stdout;
    assert!(!queued().is_empty(), "the user's option should name the jobs");
    for _ in (0..600).take_while(|_| !queued().is_empty()) {
        thread::sleep(Duration::from_millis(200));
    }
    assert_eq!(files(&out), files(&whole), "{:?}", fs::read_to_string(Path::new(&out).join("slurm/merge.log")));
}
