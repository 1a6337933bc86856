//! The commands that search for policies, simulate, score and fit.

use crate::{
    common::{
        cli::{json, refuse, succeed},
        number,
    },
    study::{Study, files},
};
use approx::assert_abs_diff_eq;
use metamdp::data::{PolicyFile, read_trials};
use std::fs;

const MEASURES: [&str; 4] =
    ["mean_total_fixation_ms", "mean_fixations", "p_best_ties_excluded", "p_last_fixated_chosen"];

#[test]
fn optimize_saves_the_policies_that_it_reports() {
    let study = Study::new();
    let out = study.path("policies.json");
    let found =
        json(&["optimize", "--items", "2", "--beta", "364", "--rollouts", "200000", "--seed", "1", "--out", &out]);
    assert!(number(&found["reward"]["mean"]) > 0.365);
    let saved = PolicyFile::load(&out).unwrap();
    assert_eq!((saved.policies().len(), saved.policies()[0].beta()), (80, 364.0));
    assert_eq!(saved.policies()[0].cost_weight(), number(&found["best"]["weights"]["cost"]));
}

#[test]
fn the_model_predicts_its_own_trials_in_the_same_bytes_on_any_threads() {
    let study = Study::new();
    succeed(&["simulate", "--items", "2", "--repeats", "2", "--seed", "1", "--out", &study.trials]);
    let predict = |threads| json(&["predict", &study.trials, "--repeats", "5", "--seed", "2", "--threads", threads]);
    let predicted = predict("1");
    assert!(predicted == predict("2") && predicted == predict("5"));
    assert_eq!(predicted["datasets"][0]["human"]["trials"], 4000);
    for measure in MEASURES {
        let [human, model] = ["human", "model"].map(|who| number(&predicted["datasets"][0][who][measure]));
        assert_abs_diff_eq!(model / human, 1.0, epsilon = 0.06);
    }
}

#[test]
fn traces_tell_the_story_of_the_simulated_trials() {
    let study = Study::new();
    let (out, traces) = (study.path("simulated.csv"), study.path("traces.csv"));
    succeed(&["simulate", &study.trials, "--seed", "1", "--out", &out, "--traces", &traces]);
    let traces = fs::read_to_string(traces).unwrap();
    let total_ms: f64 = read_trials(&out).unwrap()[0].trials().iter().map(|trial| trial.total_fixation_ms()).sum();
    assert_eq!(100.0 * traces.lines().filter(|line| line.ends_with(",1")).count() as f64, total_ms);
    assert_eq!(traces.lines().count() as f64, 1.0 + 2.0 * (300.0 + total_ms / 100.0));
}

#[test]
fn a_fits_folder_alone_drives_the_other_commands() {
    let study = Study::new();
    let (by_subject, addm, out) = (study.path("subjects"), study.path("addm"), study.path("simulated.csv"));
    let fitted =
        json(&study.job("fit", &by_subject, &["--by", "subject", "--search", "sobol", "--points", "4", "--seed", "1"]));
    let rival = json(&study.job("fit", &addm, &["--model", "addm", "--seed", "1"]));
    fs::remove_file(&study.trials).unwrap();

    assert!(rival["estimates"].as_object().unwrap().keys().eq(["d", "theta", "sigma"]));
    assert_eq!(files(&by_subject)["estimates.csv"].lines().count(), 1 + 3);
    assert_eq!(files(&by_subject)["log_likelihood.csv"].lines().count(), 1 + 300);
    assert_eq!(json(&["predict", "--fit", &addm, "--repeats", "2"])["datasets"][0]["model"]["trials"], 600);
    assert_eq!(json(&["simulate", "--fit", &by_subject, "--out", &out])["trials"], 300);
    let compared = json(&["compare", &by_subject, &addm]);
    for (index, fit) in [fitted, rival].iter().enumerate() {
        let held_out = number(&fit["log_likelihood"]["test"]);
        assert_abs_diff_eq!(number(&compared["fits"][index]["log_likelihood"]), held_out, epsilon = 1e-9);
    }
}

#[test]
fn the_likelihood_is_finite_at_the_corners_of_the_ranges() {
    let study = Study::new();
    for [sigma, sample, switch, beta, bias] in
        [["1", "0.01", "0.03", "500", "0"], ["5", "0.01", "0.03", "500", "1"], ["5", "0.001", "0.003", "100", "0"]]
    {
        let corner =
            ["--sigma", sigma, "--sample-cost", sample, "--switch-cost", switch, "--beta", beta, "--prior-bias", bias];
        let score =
            json(&[&["likelihood", &study.trials, "--simulations", "300", "--seed", "1"], &corner[..]].concat());
        let [score, baseline] = ["log_likelihood", "baseline"].map(|field| number(&score["datasets"][0][field]));
        assert!(score >= baseline + 300.0 * 0.5_f64.ln() - 1e-9 && score < 0.0);
    }
}

#[test]
fn bad_flags_are_named() {
    let study = Study::new();
    let (trials, out) = (&study.trials, &study.path("out"));
    refuse(&["predict", trials, "--sigma", "0"], &["--sigma"]);
    refuse(&["predict", trials, "--sigma", "NaN"], &["--sigma"]);
    refuse(&["predict", trials, "--switch-cost", "-1"], &["--switch-cost"]);
    refuse(&["predict", trials, "--prior-bias", "2"], &["--prior-bias"]);
    refuse(&["predict", trials, "--theta", "0.5"], &["--theta", "--model addm"]);
    refuse(&["predict", trials, "--repeats", "99999999999"], &["--repeats"]);
    refuse(&["predict", out], &[out]);
    refuse(&["simulate", "--items", "1001", "--out", out], &["--items", "1000"]);
    refuse(&["simulate", trials, "--out", trials], &[trials]);
    refuse(&["likelihood", trials, "--model", "addm", "--method", "reweight"], &["--method"]);
    refuse(&["fit", trials, "--out", out, "--fix", "gamma=1"], &["gamma", "prior_bias"]);
    refuse(&["fit", trials, "--out", out, "--fix", "beta"], &["beta=364"]);
    refuse(&["fit", trials, "--out", out, "--fix", "beta=1", "--fix", "beta=2"], &["--fix", "beta twice"]);
    refuse(&["fit", trials, "--out", out, "--fix", "beta=9", "--range", "beta=100:200"], &["--fix", "--range"]);
    refuse(&["fit", trials, "--out", out, "--model", "addm", "--optimizer", "ucb"], &["--optimizer", "another model"]);
    refuse(&["predict", trials, "--policy", "optimal", "--optimizer", "ucb"], &["--optimizer", "--policy"]);
    refuse(&["reproduce", "b", "--out", out, "--optimizer", "ucb"], &["--optimizer", "a, d, e"]);
    refuse(&["recover", trials, "--out", out, "--truths", "1"], &["--truths"]);
    refuse(&["merge", out], &["settings.json"]);
}
