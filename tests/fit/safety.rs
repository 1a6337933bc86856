//! No command loses a file, or shows one to more people.
#![cfg(unix)]

use crate::{
    common::cli::{command, refuse, succeed},
    study::{CHEAP, Study, files},
};
use metamdp::data::{Table, Workspace, state_size, write_atomically};
use serde_json::json;
use std::{
    fs,
    os::unix::fs::{FileTypeExt, PermissionsExt, symlink},
    path::Path,
    process::Command,
    thread,
};

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_job_is_no_more_readable_than_its_sources() {
    let study = Study::new();
    let (closed, hidden) = (study.path("closed"), study.path("closed/trials.csv"));
    fs::create_dir(&closed).unwrap();
    fs::copy(&study.trials, &hidden).unwrap();
    set_mode(&closed, 0o700);
    let usual = mode(&study.trials);
    let cases = [(&study.trials, 0o644, 0o777), (&study.trials, 0o640, 0o770), (&study.trials, 0o600, 0o700)];
    for (source, of_source, allowed) in cases.into_iter().chain([(&hidden, 0o666, 0o700)]) {
        set_mode(source, of_source);
        let out = study.path(&format!("job-{of_source:o}"));
        Workspace::open(&out, &json!({}), None).unwrap().restrict_to(&[source]).unwrap();
        let later = Path::new(&out).join("later.csv");
        Table::new(["subject"]).save_csv(&later).unwrap();
        assert_eq!([mode(later), mode(Path::new(&out).join("settings.json"))], [usual & allowed; 2]);
        assert_eq!(mode(&out) & !allowed, 0);
    }
}

#[test]
fn the_commands_keep_copies_of_private_trials_private() {
    let study = Study::new();
    set_mode(&study.trials, 0o600);
    let [fit, merged, clean] = ["fit", "merged", "clean.csv"].map(|name| study.path(name));
    succeed(&study.job("fit", &fit, &[CHEAP, &["--shard", "1/1"]].concat()));
    succeed(&["merge", &fit, "--out", &merged]);
    succeed(&["data", &study.trials, "--out", &clean]);
    for copy in [format!("{fit}/trials-1.csv"), format!("{merged}/trials-1.csv"), format!("{merged}/fit.json"), clean] {
        assert_eq!(mode(&copy), 0o600, "{copy}");
    }
}

#[test]
fn no_output_is_an_input_or_another_output_however_it_is_spelled() {
    let study = Study::new();
    let [soft, hard, config, new, to_new] =
        ["soft.csv", "hard.csv", "c.toml", "new.csv", "to-new.csv"].map(|name| study.path(name));
    symlink(&study.trials, &soft).unwrap();
    symlink("new.csv", &to_new).unwrap();
    fs::hard_link(&study.trials, &hard).unwrap();
    fs::write(&config, "items = 2\n").unwrap();
    let before = files(study.path(""));
    for out in [&study.trials, &soft, &hard, &study.path("nowhere/../trials.csv")] {
        refuse(&["data", &study.trials, "--out", out], &["would be replaced"]);
        refuse(&["simulate", &study.trials, "--out", &new, "--traces", out], &["would be replaced"]);
    }
    refuse(&["optimize", "--config", &config, "--out", &config], &["c.toml", "would be replaced"]);
    refuse(&["simulate", "--out", &new, "--traces", &to_new], &["twice"]);
    refuse(&["report", &study.trials, "--out", &study.trials], &["is a file"]);
    assert_eq!(files(study.path("")), before);
}

#[test]
fn no_output_is_part_of_a_saved_job() {
    let study = Study::new();
    for (job, more) in [("fit", &[][..]), ("recover", &["--truths", "3"])] {
        let out = study.path(job);
        succeed(&study.job(job, &out, &[more, CHEAP].concat()));
        let before = files(&out);
        for name in before.keys().map(String::as_str).chain(["checkpoints/point-1.json"]) {
            refuse(&["simulate", "--out", &format!("{out}/{name}")], &[name, "part of the job"]);
        }
        assert_eq!(files(&out), before);
        for _ in 0..2 {
            succeed(&["data", &study.trials, "--out", &format!("{out}/beside.csv")]);
        }
    }
}

#[test]
fn someone_elses_file_in_an_output_folder_is_kept() {
    let study = Study::new();
    let filter = ["filter", &study.trials, "--column", "duration_ms"];
    let cases: [(&[&str], &str); 6] = [
        (&["report", &study.trials], "index.html"),
        (&["demo"], "simulated-trials.csv"),
        (&["bandit"], "curves.svg"),
        (&["reproduce", "d"], "figure-d.csv"),
        (&["reproduce", "e"], "figure-e.svg"),
        (&filter, "steps.csv"),
    ];
    for (arguments, name) in cases {
        let out = study.path(&name.replace('.', "-"));
        fs::create_dir(&out).unwrap();
        fs::write(Path::new(&out).join(name), "mine").unwrap();
        refuse(&[arguments, &["--out", &out]].concat(), &[name, "not a file that metamdp wrote"]);
        assert_eq!(files(&out), [(name.to_owned(), "mine".to_owned())].into());
    }

    let (out, steps) = (study.path("again"), study.path("again/steps.csv"));
    for layers in ["1", "2"] {
        succeed(&[&filter[..], &["--out", &out, "--layers", layers]].concat());
    }
    fs::write(&steps, fs::read_to_string(&steps).unwrap() + "a note\n").unwrap();
    refuse(&[&filter[..], &["--out", &out]].concat(), &["steps.csv has changed"]);
}

#[test]
fn modes_are_kept_links_are_followed_and_pipes_are_written_to() {
    let study = Study::new();
    let [private, link, pipe, log] = ["private.csv", "link.csv", "pipe", "log"].map(|name| study.path(name));
    let clean = fs::read_to_string(&study.trials).unwrap();
    fs::write(&private, "old").unwrap();
    set_mode(&private, 0o600);
    symlink("private.csv", &link).unwrap();
    succeed(&["data", &study.trials, "--out", &link]);
    assert!(Path::new(&link).is_symlink());
    assert_eq!((mode(&private), &fs::read_to_string(&private).unwrap()), (0o600, &clean));

    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = thread::spawn({
        let pipe = pipe.clone();
        || fs::read_to_string(pipe).unwrap()
    });
    succeed(&["data", &study.trials, "--out", &pipe]);
    assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), clean);

    fs::write(&log, "earlier\n").unwrap();
    let appended = fs::File::options().append(true).open(&log).unwrap();
    assert!(command(&["data", &study.trials, "--out", &log]).stdout(appended).status().unwrap().success());
    assert!(fs::read_to_string(&log).unwrap().starts_with(&format!("earlier\n{clean}")));
}

#[test]
fn what_a_killed_run_left_is_removed_but_not_what_another_is_writing() {
    let study = Study::new();
    let [abandoned, in_use] = ["a", "b"].map(|end| study.path(&format!(".metamdp-unfinished-{end}")));
    [&abandoned, &in_use].iter().for_each(|path| fs::write(path, "half").unwrap());
    let writer = fs::File::open(&in_use).unwrap();
    writer.lock().unwrap();
    succeed(&["data", &study.trials, "--out", &study.path("clean.csv")]);
    assert_eq!([abandoned, in_use].map(|path| Path::new(&path).exists()), [false, true]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_has_no_name_until_it_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (path, names) = (folder.path().join("large.csv"), || fs::read_dir(&folder).unwrap().count());
    write_atomically(&path, |file| file.write_all(&[0; 100_000]).inspect(|()| assert_eq!(names(), 0))).unwrap();
    assert_eq!((names(), path.metadata().unwrap().len()), (1, 100_000));
}

#[test]
#[cfg(target_os = "linux")]
fn an_output_larger_than_its_disk_is_refused_with_its_size() {
    let refusal = state_size(Study::new().path("new/traces.csv"), 2.7e19).unwrap_err().to_string();
    assert!(refusal.contains("about 27000000000.0 GB") && refusal.contains("has room for"), "{refusal}");
}

/// The results of four tasks in the folder `job`, and those that had to be done.
fn four_tasks(job: &str, seed: usize) -> (Vec<usize>, Vec<usize>) {
    let (done, mut results) = (std::sync::Mutex::new(Vec::new()), Vec::new());
    let task = |number| {
        done.lock().unwrap().push(number);
        Ok(seed + number)
    };
    let workspace = Workspace::open(job, &json!({ "seed": seed }), None).unwrap();
    workspace.run(Workspace::SHARED, 0..4, task, |result| results.push(result)).unwrap();
    let mut done = done.into_inner().unwrap();
    done.sort_unstable();
    (results, done)
}

#[test]
fn an_empty_altered_or_foreign_checkpoint_is_done_again() {
    let study = Study::new();
    let [own, other] = ["own", "other"].map(|name| study.path(name));
    let checkpoint = |job: &str, number: usize| format!("{job}/checkpoints/point-{number}.json");
    four_tasks(&own, 100);
    four_tasks(&other, 200);
    let read = |job, number| fs::read_to_string(checkpoint(job, number)).unwrap();
    let unstamped = r#"{"format": 1, "result": 7}"#.to_owned();
    for wrong in [String::new(), read(&other, 2), read(&own, 3), read(&own, 2).replace(":101}", ":7}"), unstamped] {
        fs::write(checkpoint(&own, 2), &wrong).unwrap();
        let unfinished = Workspace::open(&own, &json!({ "seed": 100 }), None).unwrap().unfinished_shards(4).unwrap();
        assert_eq!(unfinished.len(), 1, "{wrong}");
        assert_eq!(four_tasks(&own, 100), (vec![100, 101, 102, 103], vec![1]), "{wrong}");
    }
}

#[test]
fn a_job_without_stamps_keeps_its_sound_checkpoints_even_through_a_merge() {
    let study = Study::new();
    let [old, merged] = ["old", "merged"].map(|name| study.path(name));
    fs::create_dir_all(format!("{old}/checkpoints")).unwrap();
    fs::write(format!("{old}/settings.json"), r#"{"format": 1, "version": "0.1.0", "seed": 100}"#).unwrap();
    for (name, text) in [("point-1", r#"{"format": 1, "result": 7}"#), ("point-2", ""), ("shards", "")] {
        fs::write(format!("{old}/checkpoints/{name}.json"), text).unwrap();
    }
    Workspace::open(&merged, &json!({ "seed": 100 }), None).unwrap().import::<serde_json::Value>(&old).unwrap();
    for job in [old, merged] {
        assert_eq!(four_tasks(&job, 100), (vec![7, 101, 102, 103], vec![1, 2, 3]));
    }
}

#[test]
fn saved_json_beyond_its_limit_is_refused_briefly() {
    let study = Study::new();
    let (job, policies) = (study.path("job"), study.path("policies.json"));
    fs::create_dir(&job).unwrap();
    let fill = |path: &str, bytes| fs::File::create(path).unwrap().set_len(bytes).unwrap();
    fill(&format!("{job}/settings.json"), 90_000_000);
    refuse(&["resume", &job], &["settings.json", "limit of 4 MB"]);
    for (bytes, limit) in [(20_000_000, "limit of 16 MB"), (2_000_000_000, "limit of 1.0 GB")] {
        fill(&policies, bytes);
        refuse(&["evaluate", "--policies", &policies], &["policies.json", limit]);
    }
    fs::write(&policies, json!({ "format": "long".repeat(100_000) }).to_string()).unwrap();
    assert!(command(&["evaluate", "--policies", &policies]).output().unwrap().stderr.len() < 1000);
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let (study, (reader, writer)) = (Study::new(), std::io::pipe().unwrap());
    drop(reader);
    let output = command(&["data", &study.trials, "--out", "/dev/stdout"]).stdout(writer).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
