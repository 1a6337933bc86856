//! The made-up files in `tests/cases`, each with the outcome that `expected.json` there gives it.

use crate::{
    Folder,
    common::cli::{command, json, refuse, succeed},
};
use serde_json::Value;
use std::process::Output;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

fn run(name: &str, case: &Value, more: &[&str]) -> Output {
    let flags = case["flags"].as_array().unwrap().iter().map(|flag| flag.as_str().unwrap());
    command(&[name, case["file"].as_str().unwrap()]).args(flags).args(more).current_dir(CASES).output().unwrap()
}

#[test]
fn every_case_has_its_outcome() {
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(format!("{CASES}/expected.json")).unwrap()).unwrap();
    assert_eq!(cases.len(), 19);
    for case in &cases {
        let output = run(case["command"].as_str().unwrap(), case, &["--json"]);
        let (expected, said) = (case["expect"].as_str().unwrap(), String::from_utf8_lossy(&output.stderr));
        assert_eq!(output.status.code(), Some(if expected == "refused" { 2 } else { 0 }), "{case}: {said}");
        if expected == "refused" {
            continue;
        }
        let found = serde_json::from_slice::<Value>(&output.stdout).unwrap()["datasets"].take();
        assert_eq!(found.as_array().unwrap().len(), 1, "{case}");
        assert!(expected == "read" || said.starts_with("warning: "), "{case}: {said}");
        let doubts: Vec<_> = found[0]["doubts"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
        assert_eq!(doubts.len(), usize::from(expected == "doubt"), "{case}: {said}");
        let [doubt] = doubts[..] else {
            ["subjects", "trials", "fixations"]
                .iter()
                .for_each(|count| assert_eq!(found[0][count], case[count], "{case}"));
            continue;
        };
        let refusal = run("predict", case, &[]);
        assert_eq!(refusal.status.code(), Some(2), "{case}");
        assert!(String::from_utf8_lossy(&refusal.stderr).contains(&format!("--accept {doubt}")), "{case}");
        assert!(
            !String::from_utf8_lossy(&run("data", case, &["--accept", doubt]).stderr).contains("--accept"),
            "{case}"
        );
    }
}

#[test]
fn the_flag_that_a_doubt_names_settles_it() {
    let totals = "--choice-codes 1,2 --item-column IA_ID --item-codes 1,2 --duration-column IA_DWELL_TIME --time-unit ms --totals";
    for (file, flags, trials) in [
        ("doubled-a.csv", "--order-column onset --keep eye=L", 16),
        ("one-subject-a.csv", "--keep subject!=p3", 24),
        ("empty-slot-a.csv", "--absent-codes -99", 24),
        ("reversed-goal-a.csv", "--goal worst:frame=reject", 60),
        ("long-dwell-a.csv", totals, 16),
    ] {
        let path = format!("{CASES}/{file}");
        let found =
            json(&["data", &path].into_iter().chain(flags.split(' ')).collect::<Vec<_>>())["datasets"][0].take();
        assert_eq!((&found["warnings"], &found["items"]), (&Value::Array(Vec::new()), &2.into()), "{file}");
        assert_eq!(found["trials"], trials, "{file}");
    }
}

#[test]
fn every_command_that_computes_refuses_a_doubt() {
    let (folder, file) = (Folder::new(), format!("{CASES}/one-subject-a.csv"));
    let out = folder.path("out");
    for name in ["predict", "likelihood", "simulate", "fit", "recover", "report"] {
        let saves = if ["predict", "likelihood"].contains(&name) { &[][..] } else { &["--out", &out] };
        refuse(&[&[name, &file], saves].concat(), &["subject \"p3\"", "--time-unit", "--accept time-unit"]);
    }
    assert!(!std::fs::exists(&out).unwrap());
    succeed(&["simulate", &file, "--model", "addm", "--accept", "time-unit", "--out", &folder.path("simulated.csv")]);
}
