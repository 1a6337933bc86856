//! GLAM, and the optional parameters of the other models.

use crate::{
    common::{
        cli::{json, refuse, succeed},
        number,
    },
    study::Study,
};
use approx::assert_abs_diff_eq;
use metamdp::{
    Dataset, Fixation, Simulator, Subset, TimeOut, Trial,
    addm::{Addm, FixationProcess, Parameters},
    data::write_trials,
    fit::{DatasetLikelihood, Family, Glam, LikelihoodSettings, ModelRequest, simulated_design},
};
use serde_json::Value;

/// Asserts that a fit's estimates hold these true values within 3.5 errors, none of which is above `widest`.
pub fn assert_recovers(fit: &Value, truths: &[(&str, f64, f64)]) {
    for &(name, truth, widest) in truths {
        let [mean, sd] = ["mean", "sd"].map(|field| number(&fit["estimates"][name][field]));
        assert!((mean - truth).abs() < 3.5 * sd && sd < widest, "{name}: {mean} ± {sd}, not {truth}");
    }
}

pub fn words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

#[test]
fn glams_density_adds_up_to_1_and_matches_its_simulation() {
    let (ratings, shares, step_ms) = ([3.0, 5.0, 4.0], [0.5, 0.2, 0.3], 10.0);
    let at = |index: usize| Trial::from_shares(&ratings, index % 3, &shares, step_ms * ((index / 3) as f64 + 0.5));
    let grid = Dataset::new("grid", (0..3 * 2000).map(|index| at(index).unwrap()).collect()).unwrap();
    let request = ModelRequest { named: ["non_decision_ms".into()].into(), ..ModelRequest::default() };
    let (model, values) = (Glam::default().build(&request).unwrap(), [1.1, -0.2, 0.4, 0.8, 250.0]);
    let scores = DatasetLikelihood::new(&*model, &values, &grid, &LikelihoodSettings::default(), 1).unwrap();
    let chances = Vec::from_iter(scores.by_trial.iter().map(|score| score.mean.exp() * step_ms / 1000.0));
    assert_abs_diff_eq!(chances.iter().sum::<f64>(), 1.0, epsilon = 1e-4);

    let cell = |trial: &Trial| 8 * trial.choice() + (trial.time_ms() as usize / 400).min(7);
    let (mut expected, mut counts, all) = ([0.0; 24], [0.0; 24], 100_000);
    grid.trials().iter().zip(&chances).for_each(|(trial, chance)| expected[cell(trial)] += chance * all as f64);
    let simulator = model.simulator(&values, &grid, 1).unwrap();
    simulator.answer(&[&grid.trials()[0]], all, 2, &mut |trial| counts[cell(trial)] += 1.0).unwrap();
    for (count, expected) in counts.iter().zip(expected) {
        assert!((count - expected).abs() < 4.0 * expected.sqrt(), "{count} against {expected}");
    }
}

#[test]
fn the_addms_density_with_every_option_adds_up_to_1_and_matches_its_simulation() {
    let ratings = [4.0, 6.0];
    let looks = |total_ms: f64| {
        let look = move |turn: usize| Fixation::new(turn % 2, (total_ms - 400.0 * turn as f64).min(400.0));
        (0..(total_ms / 400.0).ceil() as usize).map(look)
    };
    let plain = Parameters::new(3e-4, 0.5, 0.02).unwrap();
    for collapse in [0.0, 0.3] {
        let parameters = plain.with_eta(1.5).unwrap().with_collapse(collapse).unwrap().with_start(0.25).unwrap();
        let (exact, cell) =
            (parameters.in_continuous_time(), |choice, ms: f64| 5 * choice + (ms as usize / 600).min(4));
        let mut chances = [0.0; 10];
        for (choice, ms) in (0..600).flat_map(|step| [0, 1].map(|choice| (choice, 4.0 * f64::from(step) + 2.0))) {
            let log_density = exact.log_likelihood(&Trial::new(&ratings, choice, looks(ms)).unwrap()).unwrap();
            chances[cell(choice, ms)] += 0.004 * log_density.exp();
        }
        chances[4] = exact.log_survival(&TimeOut::new(&ratings, looks(2400.0)).unwrap()).unwrap().exp();
        assert_abs_diff_eq!(chances.iter().sum::<f64>(), 1.0, epsilon = 1e-3);

        let people = Dataset::new("steady", vec![Trial::new(&ratings, 0, looks(1600.0)).unwrap(); 10]).unwrap();
        let (addm, mut counts, all) = (Addm::new(parameters, FixationProcess::of(&people).unwrap()), [0.0; 10], 30_000);
        let mut count = |trial: &Trial| {
            let ms = trial.total_fixation_ms() - 0.5;
            counts[cell(if ms < 2400.0 { trial.choice() } else { 0 }, ms)] += 1.0;
        };
        addm.simulate(&ratings, all, 1, &mut count).unwrap();
        for (count, expected) in counts.iter().zip(chances.map(|chance| chance * all as f64)) {
            assert!((count - expected).abs() <= 4.0 * expected.sqrt(), "{count} against {expected} at {collapse}");
        }
    }
}

#[test]
fn glam_returns_its_parameters_and_keeps_each_trials_gaze() {
    let study = Study::new();
    let [trials, again, fit] = ["glam.csv", "again.csv", "fit"].map(|name| study.path(name));
    let truth = "--model glam --v 0.9 --gamma -0.2 --s 0.3 --tau 0.7 --non-decision-ms 300 --items 3 --seed 1";
    succeed(&[&["simulate", "--out", &trials], &words(truth)[..]].concat());
    let flags = "--model glam --free non-decision-ms --trials all --simulations 50 --seed 1";
    let fitted = json(&[&["fit", &trials, "--out", &fit], &words(flags)[..]].concat());
    let truths = [("v", 0.9, 0.1), ("gamma", -0.2, 0.1), ("s", 0.3, 0.04), ("tau", 0.7, 0.2)];
    assert_recovers(&fitted, &[&truths[..], &[("non_decision_ms", 300.0, 120.0)]].concat());

    succeed(&["simulate", "--fit", &fit, "--out", &again]);
    let [first, second] = [trials, again].map(|path| metamdp::data::read_trials(path).unwrap().remove(0));
    for (one, other) in first.trials().iter().zip(second.trials()) {
        assert_abs_diff_eq!(one.gaze_share(1), other.gaze_share(1), epsilon = 1e-9);
    }
}

#[test]
fn glam_maps_negative_ratings_and_says_so() {
    let study = Study::new();
    let score = |name: &str, [low, high]: [f64; 2]| {
        let trial = |id: u8| {
            let rt_ms = 900.0 + 100.0 * f64::from(id);
            Trial::from_shares(&[low, high], usize::from(id > 1), &[0.4, 0.6], rt_ms).unwrap().labelled("a", id.into())
        };
        write_trials(study.path(name), &[Dataset::new(name, (0..8).map(trial).collect()).unwrap()]).unwrap();
        json(&["likelihood", &study.path(name), "--model", "glam"])
    };
    let [mapped, plain] = [score("mapped.csv", [-3.0, 3.0]), score("plain.csv", [1.0, 10.0])];
    assert_abs_diff_eq!(number(&mapped["log_likelihood"]), number(&plain["log_likelihood"]), epsilon = 1e-9);
    assert!(mapped["notes"].to_string().contains("1 to 10") && !plain["notes"].to_string().contains("1 to 10"));
}

#[test]
fn the_addms_options_come_back_and_exist_only_when_named() {
    let study = Study::new();
    let [trials, fit, out] = ["addm.csv", "fit", "out"].map(|name| study.path(name));
    let truth = "--model addm --theta 0.8 --eta 2 --collapse 0.2 --start 0.15 --repeats 4 --seed 1";
    succeed(&[&["simulate", &study.trials, "--out", &trials], &words(truth)[..]].concat());
    let flags = "--model addm --free eta,collapse --free start --fix d=0.0002 --fix theta=0.8 --fix sigma=0.02";
    let more = words("--trials all --simulations 20 --quick --seed 1");
    let fitted = json(&[&["fit", &trials, "--out", &fit], &words(flags)[..], &more].concat());
    assert_recovers(&fitted, &[("eta", 2.0, 0.8), ("collapse", 0.2, 0.03), ("start", 0.15, 0.06)]);

    let names = |flags: &[&str]| {
        let predicted = json(&[&["predict", "--repeats", "1"], flags].concat());
        Vec::from_iter(predicted["parameters"].as_object().unwrap().keys().cloned()).join(" ")
    };
    assert_eq!(names(&["--fit", &fit]), "d theta sigma eta collapse start");
    assert_eq!(names(&[&trials, "--model", "addm", "--start", "0.1"]), "d theta sigma start");
    refuse(&["fit", &trials, "--out", &out, "--free", "eta"], &["eta", "--model addm"]);
    refuse(&["predict", &trials, "--model", "addm", "--collapse", "-1"], &["--collapse"]);
    refuse(&["predict", &trials, "--unattended", "0.2", "--policy", "index"], &["--policy", "bmps or optimal"]);
}

#[test]
fn sampling_the_unattended_item_too_saves_switches() {
    let study = Study::new();
    let fixations = |share| {
        let flags = words("--policy optimal --max-samples 25 --sigma 2 --repeats 5 --seed 1 --unattended");
        let predicted = json(&[&["predict", &study.trials], &flags[..], &[share]].concat());
        number(&predicted["datasets"][0]["model"]["mean_fixations"])
    };
    let [none, little, much] = ["0", "0.001", "0.8"].map(fixations);
    assert!((little / none - 1.0).abs() < 0.1 && much < 0.8 * none, "{none}, {little}, {much}");
}

#[test]
fn the_index_policy_leaves_most_of_many_items_unseen() {
    let study = Study::new();
    let (path, design) = (study.path("many.csv"), simulated_design(36, 1).unwrap());
    write_trials(&path, &[design.filtered(|trial| trial.id() < 9).unwrap().select(Subset::Odd).unwrap()]).unwrap();
    let predicted = json(&["predict", &path, "--policy", "index", "--repeats", "2", "--seed", "1"]);
    let [seen, returning] = ["share_of_items_seen", "share_of_returning_looks"]
        .map(|field| number(&predicted["datasets"][0]["model"][field]));
    assert!((0.1..0.6).contains(&seen) && (0.0..0.6).contains(&returning), "{seen}, {returning}");
}
