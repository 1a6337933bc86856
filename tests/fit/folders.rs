//! A job's folder: resuming, refusing, and joining shards.

use crate::{
    common::cli::{command, json, refuse, succeed},
    study::{CHEAP, Study, files},
};
use std::{fs, path::Path, process::Child, process::Stdio, thread, time::Duration};

const SOBOL: &[&str] = &["--search", "sobol", "--points", "6", "--seed", "7"];

/// Starts a job, and returns once it has saved a task.
fn start(arguments: &[&str], out: &str) -> Child {
    let mut child = command(arguments).args(["--threads", "1"]).stdout(Stdio::null()).spawn().unwrap();
    let has_task = || {
        let mut saved = fs::read_dir(Path::new(out).join("checkpoints")).into_iter().flatten().flatten();
        saved.any(|entry| entry.file_name().to_str().unwrap().starts_with('p'))
    };
    while !has_task() {
        assert!(child.try_wait().unwrap().is_none(), "the job ended before it could be interrupted");
        thread::sleep(Duration::from_millis(2));
    }
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_killed_fit_resumes_to_the_bytes_of_an_unbroken_one_on_other_threads() {
    let study = Study::new();
    let (unbroken, broken) = (study.path("unbroken"), study.path("broken"));
    let few = [
        "--policy",
        "pairwise",
        "--max-samples",
        "30",
        "--points",
        "16",
        "--fix",
        "beta=300",
        "--fix",
        "switch-cost=0.01",
        "--fix",
        "sample_cost=0.004",
    ];
    let arguments = study.job("fit", &broken, &few);
    let running = start(&arguments, &broken);
    kill(running);
    assert!(!Path::new(&broken).join("fit.json").exists());

    // No seed was given, so the second run must take that of the first.
    let seed = json(&[&arguments[..], &["--threads", "5"]].concat())["seed"].to_string();
    succeed(&[&study.job("fit", &unbroken, &few)[..], &["--seed", &seed, "--threads", "2"]].concat());
    let names =
        ["draws.csv", "estimates.csv", "fit.json", "log_likelihood.csv", "points.csv", "settings.json", "trials-1.csv"];
    assert!(files(&broken).keys().eq(names));
    assert_eq!(files(&broken), files(&unbroken));
}

#[test]
fn a_folder_in_use_or_of_other_settings_is_refused_and_kept() {
    let study = Study::new();
    let out = study.path("fit");
    let arguments = study.job("fit", &out, &["--search", "sobol", "--points", "60000", "--seed", "1"]);
    let running = start(&arguments, &out);
    let second = command(&arguments).output().unwrap();
    kill(running);
    assert!(second.status.code() == Some(2) && String::from_utf8_lossy(&second.stderr).contains("in use"));

    let before = files(&out);
    refuse(&[&arguments[..], &["--fix", "beta=200"]].concat(), &["different settings", "beta"]);
    refuse(&study.job("recover", &out, &[]), &["different settings"]);
    refuse(&["resume", &out, "--seed", "2"], &["--seed", "1"]);
    refuse(&["predict", "--fit", &out], &["no finished fit"]);
    refuse(&study.job("fit", &study.path(""), &[]), &["already holds"]);
    succeed(&["simulate", "--items", "2", "--seed", "1", "--out", &study.trials]);
    refuse(&arguments, &["different settings or data"]);
    assert_eq!(files(&out), before);
}

#[test]
fn shards_merge_to_the_bytes_of_a_single_run_even_after_a_kill() {
    let study = Study::new();
    let (whole, shared) = (study.path("whole"), study.path("shared"));
    succeed(&study.job("fit", &whole, SOBOL));
    let shard = |number| [&study.job("fit", &shared, SOBOL)[..], &["--shard", number]].concat();
    kill(start(&shard("1/2"), &shared));
    refuse(&["merge", &shared], &["1/2, 2/2"]);
    succeed(&shard("1/2"));
    refuse(&["merge", &shared], &["unfinished: 2/2;"]);
    succeed(&["resume", &shared, "--shard", "2/2"]);
    succeed(&["merge", &shared]);
    assert_eq!(files(&shared), files(&whole));
}

#[test]
fn shards_divide_as_many_rounds_as_they_are_run_for_and_end_in_the_same_bytes() {
    let (study, model) = (Study::new(), ["--model", "addm", "--seed", "1", "--hierarchical", "--draws", "20"]);
    let [whole, once, twice] = ["whole", "once", "twice"].map(|name| study.path(name));
    succeed(&[&study.job("fit", &whole, &model)[..], &["--threads", "1"]].concat());
    for (out, rounds) in [(&once, 1), (&twice, 2)] {
        let mut done = 0;
        for shard in ["1/2", "2/2"].repeat(rounds) {
            succeed(&[&study.job("fit", out, &model)[..], &["--shard", shard]].concat());
            let now = fs::read_dir(Path::new(out).join("checkpoints")).unwrap().count();
            assert!(std::mem::replace(&mut done, now) < now);
        }
        succeed(&["merge", out, "--threads", "3"]);
        assert_eq!(files(out), files(&whole));
    }
}

#[test]
fn resuming_restores_every_table_of_a_finished_fit() {
    let study = Study::new();
    let out = study.path("fit");
    succeed(&study.job("fit", &out, &["--model", "addm", "--seed", "1"]));
    let before = files(&out);
    for table in ["draws.csv", "estimates.csv", "log_likelihood.csv", "points.csv"] {
        fs::remove_file(Path::new(&out).join(table)).unwrap();
    }
    succeed(&["resume", &out]);
    assert_eq!(files(&out), before);
}

#[test]
fn shards_of_a_recovery_merge_from_folders_of_their_own() {
    let study = Study::new();
    let [whole, first, second, other, merged] = ["whole", "1", "2", "other", "merged"].map(|name| study.path(name));
    let run = |out, more: &[&str]| {
        succeed(&study.job("recover", out, &[&["--truths", "3", "--method", "direct"], CHEAP, more].concat()))
    };
    run(&whole, &["--seed", "1"]);
    run(&first, &["--seed", "1", "--shard", "1/2"]);
    run(&second, &["--seed", "1", "--shard", "2/2"]);
    run(&other, &["--seed", "2", "--shard", "2/2"]);
    refuse(&["merge", &first, &other], &["different settings", "seed"]);
    succeed(&["merge", &first, &second, "--out", &merged]);
    assert_eq!(files(&merged), files(&whole));
    assert!(files(&whole).contains_key("scatter.svg"));
}

#[test]
fn impossible_shards_are_refused_before_anything_is_written() {
    let study = Study::new();
    let out = study.path("fit");
    for shard in ["0/4", "5/4", "2"] {
        refuse(&study.job("fit", &out, &["--shard", shard]), &["I/N", shard]);
    }
    assert!(!Path::new(&out).exists());
}
