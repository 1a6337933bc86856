//! Ratings and times unlike the paper's.

use crate::{
    common::{
        cli::{json, refuse, succeed},
        number,
    },
    study::{Study, glances},
};
use approx::assert_relative_eq;
use metamdp::{
    Dataset, Fixation, Subset, Trial,
    data::write_trials,
    fit::{Model, OptimalSampling, SamplingParameters},
};
use serde_json::Value;

/// The same trials, with other ratings and durations.
fn changed(dataset: &Dataset, rating: impl Fn(&Trial, f64) -> f64, slower: f64) -> Dataset {
    let change = |trial: &Trial| {
        let ratings = Vec::from_iter(trial.ratings().iter().map(|&own| rating(trial, own)));
        let looks = trial.fixations().iter().map(|look| Fixation::new(look.item, slower * look.duration_ms));
        Trial::new(&ratings, trial.choice(), looks).unwrap().labelled(trial.subject(), trial.id())
    };
    dataset.with_trials(dataset.trials().iter().map(change).collect()).unwrap()
}

fn saved(study: &Study, name: &str, dataset: Dataset) -> String {
    write_trials(study.path(name), &[dataset]).unwrap();
    study.path(name)
}

fn time(predicted: &Value) -> f64 {
    number(&predicted["datasets"][0]["model"]["mean_total_fixation_ms"])
}

#[test]
fn a_fit_keeps_its_rating_scale_on_any_data() {
    let (study, is_first) = (Study::new(), |trial: &Trial| trial.subject() == "simulated-01");
    let whole =
        changed(&glances(2, 3, 1), |trial, rating| if is_first(trial) { 3.0 + 0.2 * rating } else { rating }, 1.0);
    let scale = format!("{},{}", whole.rating_mean(), whole.rating_sd());
    let (part, out) = (saved(&study, "part.csv", whole.filtered(is_first).unwrap().renamed("part")), study.path("fit"));
    let fixed = ["sigma=2.6", "sample_cost=0.00373", "switch_cost=0.00995", "beta=364", "prior_bias=0.581"]
        .map(|one| ["--fix", one]);
    succeed(
        &[&["fit", &saved(&study, "whole.csv", whole), "--out", &out, "--simulations", "100"], fixed.as_flattened()]
            .concat(),
    );

    let predict = |more: &[&str]| json(&[&["predict", "--repeats", "20", "--seed", "1"], more].concat());
    let kept = predict(&["--fit", &out, "--keep", "subject=simulated-01"]);
    assert_eq!(kept["datasets"][0]["human"]["trials"], 100);
    assert_eq!(time(&kept), time(&predict(&[&part, "--fit", &out])));
    assert_eq!(time(&kept), time(&predict(&[&part, "--rating-scale", &scale])));
    assert!(time(&kept) > 1.1 * time(&predict(&[&part, "--prior-bias", "0.9"])));
}

#[test]
fn defaults_that_need_a_neutral_zero_are_refused_where_there_is_none() {
    let study = Study::new();
    for (name, shift) in [("high.csv", 50.0), ("losses.csv", -10.0)] {
        let file = saved(&study, name, changed(&glances(2, 3, 1), |_, rating| rating + shift, 1.0));
        refuse(&["predict", &file], &["--prior-bias", "--rating-scale", "--fit", "zero"]);
        refuse(&["simulate", &file, "--model", "addm", "--out", &study.path("out.csv")], &["--theta"]);
        refuse(&["report", &file, "--out", &study.path("report")], &["--rating-scale"]);
        succeed(&["predict", &file, "--model", "addm", "--theta", "0.95", "--repeats", "1"]);
    }
}

#[test]
fn multiplying_the_ratings_changes_no_score_or_prediction_of_the_addm() {
    let (study, dataset) = (Study::new(), glances(2, 3, 1));
    let [small, large] = [0.1, 10.0]
        .map(|factor| saved(&study, &format!("{factor}.csv"), changed(&dataset, |_, own| factor * own, 1.0)));
    let fit = |file: &str| {
        json(&[
            "fit",
            file,
            "--model",
            "addm",
            "--quick",
            "--simulations",
            "500",
            "--seed",
            "1",
            "--out",
            &format!("{file}.fit"),
        ])
    };
    let (plain, scaled) = (fit(&study.trials), fit(&small));
    assert_relative_eq!(
        number(&scaled["log_likelihood"]["test"]),
        number(&plain["log_likelihood"]["test"]),
        epsilon = 0.5
    );
    assert_relative_eq!(
        number(&scaled["estimates"]["d"]["mean"]),
        10.0 * number(&plain["estimates"]["d"]["mean"]),
        max_relative = 1e-3
    );

    let [small, large] =
        [small, large].map(|file| json(&["predict", &file, "--model", "addm", "--repeats", "5", "--seed", "1"]));
    assert_relative_eq!(time(&small), time(&large), max_relative = 1e-3);
    assert_relative_eq!(
        number(&large["parameters"]["d"]),
        0.0002 * 2.6 / (10.0 * dataset.rating_sd()),
        max_relative = 1e-9
    );
    assert!(large["notes"][0].as_str().unwrap().contains("multiplied by 2.6/"));
}

#[test]
fn adding_a_constant_changes_only_the_prior_bias() {
    let (dataset, model) = (glances(2, 3, 1), OptimalSampling::new().effort(0.01));
    let mean = dataset.rating_mean();
    for shift in [50.0, -10.0] {
        let shifted = [changed(&dataset, |_, rating| rating + shift, 1.0)];
        let mut parameters = SamplingParameters::PUBLISHED;
        parameters.prior_bias = (parameters.prior_bias * mean + shift) / (mean + shift);
        let range = model.parameters_for(&shifted).remove(4);
        assert!((range.low..range.high).contains(&parameters.prior_bias) && range.high - range.low < 1.0, "{range:?}");
        let [plain, moved] = [(SamplingParameters::PUBLISHED, &dataset), (parameters, &shifted[0])]
            .map(|(own, data)| model.agent(own, data, 1).unwrap());
        assert_relative_eq!(moved.scale().value(4.0 + shift), plain.scale().value(4.0), max_relative = 1e-9);
    }
}

#[test]
fn the_sample_limit_and_the_ranges_follow_long_trials() {
    let (usual, model) = (glances(2, 3, 1), OptimalSampling::new().effort(0.01));
    let slow = changed(&usual, |_, rating| rating, 20.0).select(Subset::All).unwrap();
    let limit = |model: OptimalSampling, dataset| {
        model.agent(SamplingParameters::PUBLISHED, dataset, 1).unwrap().mdp().max_samples()
    };
    let reach =
        |limit: usize| slow.trials().iter().filter(|trial| trial.total_fixation_ms() >= 100.0 * limit as f64).count();
    assert_eq!(
        (limit(model, &usual), limit(model.max_samples(50), &slow), limit(model.sample_ms(2000.0), &slow)),
        (199, 50, 199)
    );
    assert!(reach(199) > 100 && reach(limit(model, &slow)) == 0);
    assert!(model.parameters_for(&[slow])[1].high < 0.001);
}

#[test]
fn a_fit_at_chance_says_first_of_all_that_it_failed() {
    let study = Study::new();
    let out = study.path("fit");
    let hopeless = ["--model", "addm", "--fix", "sigma=0.3", "--fix", "theta=0.5", "--seed", "1"];
    let output = succeed(&study.job("fit", &out, &hopeless));
    assert!(output.stdout.starts_with(b"The fit failed"));
    assert_eq!(json(&["resume", &out]).as_object().unwrap().keys().next().unwrap(), "failure");
}
