//! Jobs on Slurm.
#![cfg(unix)]

use crate::{
    common::cli::{command, json, succeed},
    study::{Study, files},
};
use metamdp::data::{Reached, Round, Shard, Slurm, Workspace};
use serde_json::{Value, json};
use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Command, Output},
    thread,
    time::Duration,
};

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

/// Stand-ins for Slurm's commands. They note their arguments, and `sbatch` numbers the jobs from 1.
struct Mock {
    folder: String,
}

impl Mock {
    fn new(study: &Study, max_array_size: usize) -> Self {
        let mock = Self { folder: study.path("bin") };
        fs::create_dir(&mock.folder).unwrap();
        let sbatch =
            r#"echo "$* $SBATCH_ARRAY_INX" >>jobs; case " $* " in *" --quiet "*) ;; *) grep -c '' jobs;; esac"#;
        let scontrol = format!("echo 'MaxArraySize            = {max_array_size}'");
        let bodies = [
            ("sbatch", sbatch),
            ("scontrol", &scontrol),
            ("squeue", "cat queue"),
            ("scancel", r#"echo "$*" >>cancelled"#),
        ];
        for (name, body) in bodies {
            let path = mock.write(name, &format!("#!/bin/sh\ncd \"${{0%/*}}\"\n{body}\n"));
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        mock.write("queue", "");
        mock
    }

    fn write(&self, name: &str, text: &str) -> String {
        let path = format!("{}/{name}", self.folder);
        fs::write(&path, text).unwrap();
        path
    }

    fn lines(&self, name: &str) -> Vec<String> {
        fs::read_to_string(format!("{}/{name}", self.folder)).unwrap_or_default().lines().map(String::from).collect()
    }

    /// Each submitted job's `--array` and `--dependency`.
    fn jobs(&self) -> Vec<String> {
        let is_kept =
            |word: &&str| ["--array", "--dependency", "-a", "9-9"].iter().any(|start| word.starts_with(start));
        self.lines("jobs").iter().map(|job| job.split(' ').filter(is_kept).collect::<Vec<_>>().join(" ")).collect()
    }

    fn run(&self, mut command: Command) -> Output {
        let path = format!("{}:{}", self.folder, env::var("PATH").unwrap());
        command.env("PATH", path).env("SBATCH_ARRAY_INX", "9-9").output().unwrap()
    }

    fn submit(&self, arguments: &[&str], more: &[&str]) -> Value {
        let output = self.run(command(&[arguments, more, &["--json"]].concat()));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

/// What a script would pass to the program.
fn arguments_of(out: &str, script: &str, variables: &[(&str, &str)]) -> String {
    let text = fs::read_to_string(format!("{out}/slurm/{script}")).unwrap().replace("exec ", "echo ");
    let output = Command::new("/bin/sh").args(["-c", &text]).env_clear().envs(variables.iter().copied()).output();
    String::from_utf8(output.unwrap().stdout).unwrap().trim_end().to_owned()
}

#[test]
fn arrays_are_split_and_throttled_and_the_merge_is_one_job() {
    let spellings: [&[&str]; 3] =
        [&["--sbatch=--array=1-99%50"], &["--sbatch=-a", "--sbatch=%50"], &["--sbatch=-a0-5%50"]];
    for throttle in spellings {
        let study = Study::new();
        let (mock, out) = (Mock::new(&study, 3), study.path("fit"));
        let submitted = mock.submit(&on_slurm(&study, &out), &[throttle, &["--sbatch=--quiet"]].concat());
        assert_eq!((&submitted["array_jobs"], &submitted["merge_job"]), (&json!(["1", "2"]), &json!("3")));
        assert_eq!(
            mock.jobs(),
            ["--array=1-2%50", "--array=1%50 --dependency=afterany:1", "--dependency=afterany:1:2"]
        );

        let mut variables = vec![("SLURM_ARRAY_TASK_ID", "1"), ("SLURM_CPUS_ON_NODE", "64")];
        assert!(arguments_of(&out, "shard-after-2.sh", &variables).ends_with("--shard 3/3 --threads 64"));
        variables.push(("SLURM_CPUS_PER_TASK", "4"));
        assert!(arguments_of(&out, "shard.sh", &variables).ends_with("--shard 1/3 --threads 4"));
    }
}

#[test]
fn options_that_would_not_run_the_job_are_refused() {
    let study = Study::new();
    let (mock, out) = (Mock::new(&study, 1001), study.path("fit"));
    for option in ["--sbatch=--test-only", "--sbatch=--wrap=true", "--sbatch=--array=1-2"] {
        let output = mock.run(command(&[&on_slurm(&study, &out)[..], &[option]].concat()));
        assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("--sbatch"));
    }
    assert!(mock.jobs().is_empty());
}

#[test]
fn shards_in_the_queue_are_not_submitted_again() {
    let study = Study::new();
    let (mock, out) = (Mock::new(&study, 1001), study.path("fit"));
    let submit = || mock.submit(&on_slurm(&study, &out), &[]);
    submit();
    mock.write("queue", "1_1\n1_2\n1_3\n2\n");
    let again = submit();
    assert_eq!(
        [&again["submitted"], &again["queued"], &again["merge_job"]],
        [&json!([]), &json!([1, 2, 3]), &json!("2")]
    );

    // The second shard has failed.
    mock.write("queue", "1_1\n1_3\n2\n");
    assert_eq!(submit()["submitted"], json!([2]));
    assert_eq!(mock.jobs(), ["--array=1-3", "--dependency=afterany:1", "--array=2", "--dependency=afterany:1:3"]);
    assert_eq!(mock.lines("cancelled"), ["--state=PENDING 2"]);
    mock.write("queue", "");
    assert_eq!(submit()["submitted"], json!([1, 2, 3]));
}

/// This test is also the program that the nodes run: a job of two rounds, whose second needs all of the first.
#[test]
fn a_merge_submits_the_next_round_and_the_last_finishes_the_job() {
    const NAME: &str = "slurm::a_merge_submits_the_next_round_and_the_last_finishes_the_job";
    let program = env::current_exe().unwrap();
    if let (Ok(step), Ok(folder)) = (env::var("ROUNDS_STEP"), env::var("ROUNDS_FOLDER")) {
        let shard: Option<Shard> = env::var("ROUNDS_SHARD").unwrap_or_default().parse().ok();
        let workspace = match &*step {
            "submit" => Workspace::open_to_submit(&folder, &json!({})).unwrap(),
            _ => Workspace::open(&folder, &json!({}), shard).unwrap(),
        };
        let job = || {
            let mut sum = 1;
            for tasks in [0..4, 4..8] {
                let earlier = sum;
                workspace.run_round(&Round::new("step", tasks), |task| Ok(earlier * task), |part| sum += part)?;
            }
            workspace.end_rounds().map(|()| sum)
        };
        let shim = format!(r#"ROUNDS_STEP=$1 ROUNDS_FOLDER=$2 ROUNDS_SHARD=$4 exec "$0" --exact {NAME}"#);
        let program = vec!["sh".into(), "-c".into(), shim.into(), program.into()];
        let slurm =
            Slurm { shards: Some(2), sbatch: vec!["--array=%1".into(), "--dependency=afterok:77".into()], program };
        match (workspace.until_round(job).unwrap(), &*step) {
            (Reached::End(sum), _) => fs::write(format!("{folder}/sum"), sum.to_string()).unwrap(),
            (Reached::Round(round), "submit") => drop(slurm.submit(workspace, round).unwrap()),
            (Reached::Round(round), "merge") => drop(Slurm::go_on(workspace, round).unwrap()),
            (Reached::Round(_), _) => {}
        }
        return;
    }

    let study = Study::new();
    let (mock, out) = (Mock::new(&study, 1001), study.path("job"));
    let mut submit = Command::new(program);
    submit.args(["--exact", NAME]).env("ROUNDS_STEP", "submit").env("ROUNDS_FOLDER", &out);
    assert!(mock.run(submit).status.success());
    let run = |script: &str, index: &str| {
        let mut shell = Command::new("sh");
        shell.arg(format!("{out}/slurm/{script}.sh")).env("SLURM_ARRAY_TASK_ID", index);
        mock.run(shell)
    };
    for _round in 0..2 {
        assert!(run("shard", "1").status.success());
        assert!(String::from_utf8_lossy(&run("merge", "").stdout).contains("unfinished: 2/2;"));
        assert!(run("shard", "2").status.success() && run("merge", "").status.success());
    }
    assert_eq!(fs::read_to_string(format!("{out}/sum")).unwrap(), "161");
    let first = ["--dependency=afterok:77 --array=1-2%1", "--dependency=afterok:77 --dependency=afterany:1"];
    assert_eq!(mock.jobs(), [first, ["--array=1-2%1", "--dependency=afterany:3"]].concat());
}

#[test]
#[ignore = "needs Slurm"]
fn an_array_does_what_is_unfinished_and_merges_to_the_bytes_of_a_single_run() {
    let study = Study::new();
    let (whole, out) = (study.path("whole"), study.path(AWKWARD));
    succeed(&study.job("fit", &whole, SOBOL));
    succeed(&[&study.job("fit", &out, SOBOL)[..], &["--shard", "2/3"]].concat());

    let options =
        ["--sbatch=--job-name=by the user", "--sbatch=--quiet", "--sbatch=--array=%1", "--sbatch=--begin=now+3"];
    let submit = || json(&[&on_slurm(&study, &out)[..], &options].concat());
    let (first, second) = (submit(), submit());
    assert_eq!(
        [&first["submitted"], &second["queued"], &second["submitted"]],
        [&json!([1, 3]), &json!([1, 3]), &json!([])]
    );
    assert_eq!(first["merge_job"], second["merge_job"]);
    let queued = || Command::new("squeue").args(["--noheader", "--name=by the user"]).output().unwrap().stdout;
    assert!(!queued().is_empty(), "the user's option should name the jobs");
    for _ in (0..600).take_while(|_| !queued().is_empty()) {
        thread::sleep(Duration::from_millis(200));
    }
    assert_eq!(files(&out), files(&whole), "{:?}", fs::read_to_string(Path::new(&out).join("slurm/merge.log")));
}
