//! Fits to totals and shares, response times, and comparisons with a model that is given the gaze.

use crate::{
    common::{
        cli::{json, succeed},
        number,
    },
    rivals::{assert_recovers, words},
    study::{Study, glances},
};
use approx::assert_abs_diff_eq;
use metamdp::{
    Dataset, Fixation, Gaze, ResponseTimes, SimRng, Trial, TrialSummary,
    data::{read_trials, write_trials},
    fit::{Bins, Summary},
};

/// Trials whose responses come 250 ms and 40 ms a switch after their looks, give or take a fifth.
fn timed() -> Dataset {
    let (people, rng) = (glances(2, 10, 1), &mut SimRng::new(1));
    let time = |trial: &Trial| {
        let rest_ms = (250.0 + 40.0 * (trial.fixations().len() as f64 - 1.0)) * rng.gamma(25.0, 25.0);
        trial.clone().with_rt_ms(trial.total_fixation_ms() + rest_ms).unwrap()
    };
    people.with_trials(people.trials().iter().map(time).collect()).unwrap()
}

#[test]
fn totals_are_summarised_without_the_number_of_fixations() {
    let sequences = glances(2, 3, 1);
    let totals = sequences.clone().reduced_to(Gaze::Totals).unwrap();
    let bins = Bins::of(&totals);
    assert_eq!(5 * bins.cells(), Bins::of(&sequences).cells());
    assert!(
        sequences.trials().iter().zip(totals.trials()).all(|(whole, summed)| bins.cell(whole) == bins.cell(summed))
    );
}

#[test]
fn items_seen_and_returning_looks_are_counted() {
    let trial = Trial::new(&[1.0; 4], 0, [0, 1, 0, 2, 1].map(|item| Fixation::new(item, 100.0))).unwrap();
    let summary = TrialSummary::of([&trial]);
    assert_eq!((summary.share_of_items_seen, summary.share_of_returning_looks), (Some(0.75), Some(0.4)));
    let summary = TrialSummary::of([Trial::from_totals(&[1.0; 2], 0, &[0.0, 50.0]).unwrap()]);
    assert_eq!((summary.share_of_items_seen, summary.share_of_returning_looks), (Some(0.5), None));
}

#[test]
fn the_rest_of_a_response_time_is_measured_and_simulated() {
    let (study, people) = (Study::new(), timed());
    let [trials, out] = ["timed.csv", "out.csv"].map(|name| study.path(name));
    write_trials(&trials, std::slice::from_ref(&people)).unwrap();
    succeed(&["simulate", &trials, "--model", "addm", "--repeats", "3", "--seed", "1", "--out", &out]);
    for dataset in [people, read_trials(&out).unwrap().remove(0)] {
        let times = ResponseTimes::of(&dataset).unwrap();
        assert_abs_diff_eq!(times.non_decision_ms, 250.0, epsilon = 20.0);
        assert_abs_diff_eq!(times.switch_ms, 40.0, epsilon = 4.0);
        assert_abs_diff_eq!(times.noise, 0.2, epsilon = 0.03);
    }
    succeed(&["simulate", &trials, "--as", "totals", "--model", "addm", "--out", &study.path("totals.csv")]);
    let totals = read_trials(study.path("totals.csv")).unwrap().remove(0);
    assert!(totals.gaze() == Gaze::Totals && totals.trials().iter().all(|own| own.time_ms() > own.total_fixation_ms()));
}

#[test]
fn fast_trials_without_fixations_get_shorter_samples_and_the_addm_fits_their_looks() {
    let study = Study::new();
    let predict = |rt_ms: f64, flags: &[&str]| {
        let trial =
            |id: u8| Trial::from_shares(&[id.into(), 4.0], 1, &[0.4, 0.6], rt_ms).unwrap().labelled("a", id.into());
        let path = study.path(&format!("{rt_ms}.csv"));
        write_trials(&path, &[Dataset::new("shares", (0..8).map(trial).collect()).unwrap()]).unwrap();
        json(&[&["likelihood", &path, "--simulations", "50"], flags].concat())
    };
    let notes = |rt_ms, flags| predict(rt_ms, &words(flags))["notes"].to_string();
    assert!(notes(700.0, "--policy index").contains("A sample lasts 25 ms"));
    assert!(!notes(1500.0, "--policy index").contains("A sample lasts"));
    assert!(!notes(700.0, "--policy index --sample-ms 100").contains("A sample lasts"));
    assert_eq!(predict(700.0, &["--model", "addm"])["parameters"]["fixation_ms"], 400.0);
}

#[test]
fn reweighting_adds_the_non_decision_time_as_plain_simulation_does() {
    let study = Study::new();
    let [design, trials] = ["design.csv", "shares.csv"].map(|name| study.path(name));
    let few = timed().filtered(|trial| trial.ratings().iter().all(|rating| [1.0, 4.0].contains(rating))).unwrap();
    write_trials(&design, &[few.reduced_to(Gaze::Shares).unwrap()]).unwrap();
    let model = words("--policy index --seed 1 --non-decision-ms");
    succeed(&[&["simulate", &design, "--repeats", "6", "--out", &trials], &model[..], &["900"]].concat());
    let score = |method, ms| {
        let flags = ["likelihood", &trials, "--simulations", "10000", "--method", method];
        number(&json(&[&flags[..], &model, &[ms]].concat())["log_likelihood"])
    };
    let (direct, reweighted, without) = (score("direct", "900"), score("reweight", "900"), score("reweight", "0"));
    assert!((direct - reweighted).abs() < 6.0 && reweighted > without + 40.0, "{direct}, {reweighted}, {without}");
}

#[test]
fn shares_give_back_the_non_decision_time_and_compare_finds_the_model_that_made_them() {
    let study = Study::new();
    let design = study.path("design.csv");
    let few = timed().filtered(|trial| trial.ratings().iter().all(|rating| [1.0, 4.0].contains(rating))).unwrap();
    write_trials(&design, &[few.reduced_to(Gaze::Shares).unwrap()]).unwrap();
    let makers = ["addm --d 0.0004 --sigma 0.04 --non-decision-ms 600", "glam --v 1.5 --gamma -0.5 --s 0.2 --tau 1"];
    for (maker, truth) in makers.map(words).iter().enumerate() {
        let [trials, addm, glam] = ["shares.csv", "addm", "glam"].map(|name| study.path(&format!("{maker}-{name}")));
        succeed(
            &[&["simulate", &design, "--repeats", "40", "--seed", "1", "--out", &trials, "--model"], &truth[..]]
                .concat(),
        );
        let fit = |out: &str, flags| {
            json(
                &[&["fit", &trials, "--out", out], &words("--quick --simulations 1500 --seed 1")[..], &words(flags)]
                    .concat(),
            )
        };
        let fitted = fit(&addm, "--model addm --fix d=0.0004 --fix theta=0.3 --fix sigma=0.04");
        fit(&glam, "--model glam");
        let compared = json(&["compare", &addm, &glam, "--seed", "1"]);
        assert_eq!(compared["differences"][0]["better"], *[&addm, &glam][maker], "{compared}");
        assert_eq!(compared["scored_on"], "choice and time, given the gaze");
        assert_eq!(compared["fits"][1]["predicts"], "choice and time");
        if maker == 0 {
            assert_recovers(&fitted, &[("non_decision_ms", 600.0, 40.0), ("fixation_ms", 400.0, 60.0)]);
            let predicted = &json(&["predict", "--fit", &addm, "--repeats", "2", "--seed", "1"])["datasets"][0];
            let [people, model] = ["human", "model"].map(|who| number(&predicted[who]["mean_rt_ms"]));
            assert_abs_diff_eq!(model / people, 1.0, epsilon = 0.05);
        }
    }
}
