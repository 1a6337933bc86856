//! The likelihood and predictions on the human data, against the authors' code.

use crate::common::{cli::json, human_data, number, reference_json};
use approx::assert_relative_eq;
use metamdp::{data::read_trials, fit::Bins};
use serde_json::Value;

fn files() -> [String; 2] {
    ["krajbich2010_binary/data.csv", "krajbich2011_trinary/data.csv"].map(|name| human_data(name).display().to_string())
}

#[track_caller]
fn assert_edges(measured: &[f64], expected: &Value) {
    let expected: Vec<f64> =
        expected.as_array().unwrap().iter().filter_map(Value::as_f64).filter(|&x| x > 0.0).collect();
    assert_relative_eq!(measured, &expected[..], max_relative = 1e-12);
}

#[test]
#[ignore = "needs the human data"]
fn the_edges_are_the_authors() {
    for (file, expected) in files().iter().zip(reference_json("likelihood.json")["datasets"].as_array().unwrap()) {
        let (bins, edges) = (Bins::of(&read_trials(file).unwrap()[0]), &expected["edges"]);
        assert_edges(bins.time_edges(), &edges["total_fixation_time"]);
        assert_edges(bins.fixation_edges(), &edges["fixations"]);
        assert_eq!(bins.share_edges().count(), edges["proportion"].as_array().unwrap().len());
        bins.share_edges().enumerate().for_each(|(rank, own)| assert_edges(own, &edges["proportion"][rank]));
    }
}

#[test]
#[ignore = "needs the human data"]
fn the_published_parameters_score_as_in_the_authors_code() {
    let ([binary, trinary], expected) = (files(), reference_json("likelihood.json"));
    let scores = json(&["likelihood", &binary, &trinary, "--trials", "even", "--optimizer", "ucb", "--seed", "1"]);
    for (index, score) in scores["datasets"].as_array().unwrap().iter().enumerate() {
        let expected = &expected["datasets"][index];
        assert_eq!(score["cells"], expected["cells"]);
        assert_relative_eq!(number(&score["baseline"]), number(&expected["even"]["baseline"]), max_relative = 1e-12);
    }
    let [binary, trinary] = [0, 1].map(|index| number(&scores["datasets"][index]["log_likelihood"]));
    assert!((binary + 9395.0).abs() < 60.0 && trinary > -9650.0, "{binary} and {trinary}");
}

#[test]
#[ignore = "needs the human data"]
fn the_model_predicts_the_odd_trials() {
    let [binary, trinary] = files();
    for dataset in
        json(&["predict", &binary, &trinary, "--trials", "odd", "--seed", "1"])["datasets"].as_array().unwrap()
    {
        for measure in ["mean_total_fixation_ms", "mean_fixations", "p_best_ties_excluded", "p_last_fixated_chosen"] {
            let [human, model] = ["human", "model"].map(|who| number(&dataset[who][measure]));
            assert_relative_eq!(model, human, max_relative = 0.25);
        }
    }
}

#[test]
#[ignore = "needs the human data"]
fn a_quick_fit_predicts_held_out_trials_far_above_chance() {
    let ([binary, _], out) = (files(), tempfile::tempdir().unwrap());
    let fit = json(&["fit", &binary, "--quick", "--seed", "1", "--out", out.path().to_str().unwrap()]);
    let published = number(&reference_json("likelihood.json")["datasets"][0]["odd"]["log_likelihood"]);
    assert!(number(&fit["log_likelihood"]["test"]) > published - 60.0, "{fit}");
}

/// The likelihood levels off above a `beta` of about 1,000, where few points lie.
#[test]
#[ignore = "needs the human data"]
fn a_plateau_raises_no_false_peak() {
    let ([binary, _], out) = (files(), tempfile::tempdir().unwrap());
    let fit = json(&["fit", &binary, "--seed", "1", "--out", out.path().to_str().unwrap()]);
    let [sigma, beta] = ["sigma", "beta"].map(|name| &fit["estimates"][name]);
    assert!(number(&sigma["sd"]) < 0.2 && number(&beta["interval"][0]) > 200.0, "{fit}");
    assert_relative_eq!(number(&beta["mean"]), 570.0, max_relative = 0.25);
}

#[test]
#[ignore = "needs the human data"]
fn every_model_describes_the_monkeys_by_default() {
    let (shares, out) = (human_data("monkey_gaze_shares/data.csv"), tempfile::tempdir().unwrap());
    for model in ["optimal-sampling", "addm", "glam"] {
        let [shares, out] = [shares.clone(), out.path().join(model)].map(|path| path.display().to_string());
        let fit = json(&["fit", &shares, "--model", model, "--quick", "--seed", "1", "--out", &out]);
        assert!(fit["failure"].is_null(), "{fit}");
    }
    // Optimal sampling's slow tail is too heavy for them, and its mean 5 to 7% too long.
    for model in ["addm", "glam"] {
        let predicted = json(&["predict", "--fit", out.path().join(model).to_str().unwrap(), "--seed", "1"]);
        let [monkeys, fitted] = ["human", "model"].map(|who| number(&predicted["datasets"][0][who]["mean_rt_ms"]));
        assert_relative_eq!(fitted, monkeys, max_relative = 0.05);
    }
}
