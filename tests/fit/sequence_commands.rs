//! The commands that follow whole trials.

use crate::{
    common::{
        assert_agrees,
        cli::{json, refuse, succeed},
        number, numbers, reference_json,
    },
    study::Study,
};
use approx::assert_abs_diff_eq;
use metamdp::Estimate;
use std::{collections::HashMap, fs};

const WEIGHTS: [&str; 2] = ["--weights", "0.2,0.1,0.7,0.12"];

fn rows(path: &str) -> Vec<HashMap<String, String>> {
    let text = fs::read_to_string(path).unwrap();
    let mut lines = text.lines().map(|line| line.split(',').map(String::from));
    let header = lines.next().unwrap();
    lines.map(|cells| header.clone().zip(cells).collect()).collect()
}

fn cell(row: &HashMap<String, String>, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[test]
fn the_reference_trials_get_their_likelihoods_and_final_means() {
    let study = Study::new();
    let out = study.path("out.csv");
    for case in reference_json("sequence/expected.json").as_array().unwrap() {
        let file =
            format!("{}/tests/reference/sequence/{}", env!("CARGO_MANIFEST_DIR"), case["file"].as_str().unwrap());
        let flags = Vec::from_iter(case["flags"].as_str().unwrap().split(' '));
        let run = |command: &str| {
            let own = [command, &file, "--method", "sequence", "--particles", "24000", "--seed", "1", "--out", &out];
            (json(&[&own[..], &flags].concat()), rows(&out))
        };
        let ((scored, scores), (_, mut beliefs)) = (run("likelihood"), run("beliefs"));
        beliefs.retain(|row| row["looking"].is_empty());
        let expected = case["trials"].as_array().unwrap();
        assert_eq!([scores.len(), beliefs.len()], [expected.len(); 2]);
        for ((expected, score), last) in expected.iter().zip(&scores).zip(&beliefs) {
            let measured = Estimate::new(cell(score, "log_likelihood"), cell(score, "se"));
            let known = Estimate::new(number(&expected["log_likelihood"]), number(&expected["se"]));
            assert_agrees(&format!("{file} {}", score["trial"]), measured, known);
            for (item, mean) in (1..).zip(numbers(&expected["final_means"])) {
                assert_abs_diff_eq!(cell(last, &format!("mean_{item}")), mean, epsilon = 0.03);
            }
        }
        let total: f64 = scores.iter().map(|row| cell(row, "log_likelihood")).sum();
        assert_abs_diff_eq!(number(&scored["datasets"][0]["log_likelihood"]), total, epsilon = 1e-9);
    }
}

#[test]
fn every_trial_gets_a_finite_score_or_a_reason() {
    let study = Study::new();
    let (file, out) = (study.path("odd.csv"), study.path("out.csv"));
    let lines = "subject,trial,choice,value_1,value_2,item,duration_ms\ns,1,1,5,1,2,18\ns,2,1,4,2,1,400\ns,2,1,4,2,2,500\n\
                 s,3,2,1,3,1,300\ns,3,2,1,3,2,600\ns,4,2,2,6,2,700\ns,5,2,3,3,1,21000\ns,5,2,3,3,2,400\n";
    fs::write(&file, lines).unwrap();
    let scoring =
        [&["likelihood", &file, "--method", "sequence", "--particles", "64", "--seed", "1"], &WEIGHTS[..]].concat();
    let with = |more: &[&'static str]| [&scoring[..], more].concat();
    let scored = json(&[&scoring[..], &["--out", &out, "--threads", "1"]].concat());
    assert!(rows(&out).iter().all(|row| cell(row, "log_likelihood") < 0.0 && cell(row, "se").is_finite()));
    assert_eq!((&scored["parameters"]["lapse"], &scored["datasets"][0]["samples"]), (&0.01.into(), &240.into()));
    assert_eq!(scored, json(&with(&["--threads", "3"])));

    refuse(&with(&["--max-samples", "199"]), &["--max-samples", "214"]);
    refuse(&with(&["--lapse", "0", "--beta", "inf"]), &["--lapse", "greedy"]);
    refuse(&with(&["--lapse", "1.5"]), &["--lapse"]);
    refuse(&with(&["--as", "totals"]), &["dwell totals", "sequence of fixations"]);
    refuse(&with(&["--policy", "optimal"]), &["--weights", "--policy"]);
    refuse(&["likelihood", &file, "--particles", "9"], &["--particles", "--method"]);
    refuse(&["beliefs", &file, "--out", &out, "--weights", "1,0,0"], &["--weights", "four"]);
    refuse(&["beliefs", &file, "--out", &out, "--model", "addm"], &["addm", "look"]);
    refuse(&["beliefs", &file, "--out", &file], &[&file]);
}

#[test]
fn a_fit_of_sequences_finds_the_lapse_rate_that_was_simulated() {
    let study = Study::new();
    let (trials, out) = (study.path("lapsing.csv"), study.path("fit"));
    let simulate = ["simulate", &study.trials, "--lapse", "0.06", "--seed", "1", "--out", &trials];
    succeed(&[&simulate[..], &WEIGHTS].concat());
    let fixed = ["sigma=2.6", "sample_cost=0.00373", "switch_cost=0.00995", "beta=364", "prior_bias=0.581"];
    let fit =
        ["fit", &trials, "--method", "sequence", "--particles", "384", "--points", "48", "--seed", "1", "--out", &out];
    let fitted = json(&[&fit[..], &WEIGHTS, &fixed.map(|one| ["--fix", one]).concat()].concat());
    let lapse = &fitted["estimates"]["lapse"];
    assert!(number(&lapse["sd"]) < 0.02, "{lapse}");
    assert_agrees("lapse", Estimate::new(number(&lapse["mean"]), number(&lapse["sd"])), Estimate::new(0.06, 0.0));
    assert!(fitted["notes"].to_string().contains("memoryless baseline"));
}

#[test]
fn a_fits_saved_policies_serve_beliefs_comparisons_and_the_report() {
    let study = Study::new();
    let [fit, addm, out, report] = ["fit", "addm", "beliefs.csv", "report"].map(|name| study.path(name));
    let fixed = ["sigma=2.6", "sample_cost=0.004", "switch_cost=0.01", "beta=200", "prior_bias=0.6", "lapse=0.05"];
    let flags = [&["--method", "sequence", "--seed", "1"], &fixed.map(|one| ["--fix", one]).concat()[..]].concat();
    let fitted = json(&study.job("fit", &fit, &flags));
    succeed(&study.job(
        "fit",
        &addm,
        &["--model", "addm", "--seed", "1", "--fix", "d=0.0002", "--fix", "theta=0.3", "--fix", "sigma=0.02"],
    ));

    let compared = json(&["compare", &fit, &addm, "--particles", "256", "--seed", "1"]);
    let (own, rival) = (&compared["fits"][0], &compared["fits"][1]);
    let held_out = number(&fitted["groups"][0]["datasets"][0]["exact_log_likelihood"]["test"]);
    assert_abs_diff_eq!((number(&own["gaze"]) + number(&own["decision"])) / held_out, 1.0, epsilon = 0.05);
    assert!(rival["gaze"].is_null());
    let gap = (number(&own["decision"]) - number(&rival["decision"])).abs();
    assert_abs_diff_eq!(number(&compared["sequences"]["differences"][0]["difference"]["mean"]), gap, epsilon = 1e-6);

    succeed(&["report", "--fit", &fit, "--keep", "subject=simulated-01", "--out", &report, "--seed", "1"]);
    let page = fs::read_to_string(format!("{report}/index.html")).unwrap();
    assert!(["beliefs-3.svg", "switch-1.csv", "stop-3.svg"].iter().all(|name| page.contains(name)));

    // A policy that never pays for a sample shows that the file is what is used.
    let path = format!("{fit}/policies.json");
    let mut saved: serde_json::Value = serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
    assert_eq!(saved["searches"][0]["weights"].as_array().unwrap().len(), 80);
    saved["searches"][0]["weights"] = serde_json::json!([[1.0, 0.0, 0.0, 5.0]]);
    fs::write(&path, saved.to_string()).unwrap();
    succeed(&["beliefs", "--fit", &fit, "--causal", "--particles", "32", "--out", &out]);
    assert!(rows(&out).iter().all(|row| cell(row, "voc_1") < -4.0 && cell(row, "p_stop") > 0.96));
}
