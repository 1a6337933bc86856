//! Effects of conditions, hierarchies and power.

use crate::{
    common::{
        cli::{json, refuse, succeed},
        number,
    },
    study::{CHEAP, Study, files, glances},
    timing::{SCATTER, Timing, fit, log_means, settings, timed},
};
use approx::assert_relative_eq;
use metamdp::{
    Estimate, Subset, Trial, TrialSummary,
    data::{Workspace, write_trials},
    fit::{Fitting, Recovering, RecoverySettings},
};
use std::path::Path;

#[test]
fn an_effect_within_subjects_is_the_mean_of_their_differences() {
    let dataset = timed(20, 40, 1000.0, 0.4, 1.3);
    let at = |phase: &str| log_means(&dataset, |trial| trial.conditions().next() == Some(phase));
    let expected = Estimate::of(at("late").iter().zip(at("early")).map(|(late, early)| late - early));
    for settings in [settings(), settings().hierarchical(true).draws(200).fix("scatter", SCATTER)] {
        let fit = fit(&dataset, settings.vary("median_ms", "phase"));
        let (effect, base) = (&fit.effects[0], fit.estimates()[0].mean);
        assert_eq!([&*effect.column, &effect.level, &effect.reference], ["phase", "late", "early"]);
        assert!((effect.shift - expected.mean).abs() < 0.25 * expected.se, "{effect:?} is far from {expected}");
        assert_relative_eq!(effect.difference.mean, base * effect.shift.exp_m1(), max_relative = 1e-9);
        assert!(!effect.difference.covers(0.0));

        let simulated = fit.simulate_like(&Timing, &dataset, Subset::All, 20, 1).unwrap();
        let time = |is_late: bool| {
            let is_in = |trial: &&Trial| (trial.conditions().next() == Some("late")) == is_late;
            TrialSummary::of(simulated.trials().iter().filter(is_in)).mean_total_fixation_ms
        };
        assert_relative_eq!(time(true) / time(false), effect.shift.exp(), max_relative = 0.04);
    }
}

#[test]
fn an_effect_between_subjects_has_their_error() {
    let dataset = timed(20, 40, 1000.0, 0.4, 1.0);
    let means = log_means(&dataset, |_| true);
    let [old, young] = [0, 1].map(|first| Estimate::of(means.iter().copied().skip(first).step_by(2)));
    let fit = fit(&dataset, settings().vary("median_ms", "cohort"));
    let relative_sd = fit.effects[0].difference.sd / fit.estimates()[0].mean / (0.5 * fit.effects[0].shift).exp();
    assert_relative_eq!(relative_sd, 1.07 * old.se.hypot(young.se), max_relative = 0.15);
}

#[test]
fn effects_that_the_design_cannot_show_are_refused_by_name() {
    let datasets = [timed(6, 20, 1000.0, 0.0, 1.0)];
    let cases = [
        (settings().vary("speed", "phase"), "\"speed\""),
        (settings().vary("scatter", "mood"), "\"mood\""),
        (settings().vary("scatter", "site"), "only the level \"one\""),
        (settings().vary("scatter", "code"), "differences between subjects"),
        (settings().vary("scatter", "subject").hierarchical(true), "differences between subjects"),
        (settings().vary("scatter", "phase").vary("scatter", "Phase"), "always go together"),
        (settings().vary("scatter", "phase").fix("scatter", 0.5), "fixed"),
        (settings().hierarchical(true).by("phase"), "leave out `by`"),
    ];
    for (settings, words) in cases {
        let message = Fitting::new(&Timing, &datasets, settings).err().unwrap().to_string();
        assert!(message.contains(words), "{message:?} lacks {words:?}");
    }
}

#[test]
fn a_fit_that_did_not_converge_says_so_first_keeps_its_draws_and_can_be_extended() {
    let study = Study::new();
    let out = study.path("fit");
    let few = [
        "--model",
        "addm",
        "--hierarchical",
        "--fix",
        "theta=0.5",
        "--fix",
        "d=0.0003",
        "--draws",
        "80",
        "--seed",
        "1",
    ];
    let output = succeed(&study.job("fit", &out, &few));
    assert!(output.stdout.starts_with(b"The fit did not converge"), "{}", String::from_utf8_lossy(&output.stdout));
    assert!(files(&out)["draws.csv"].starts_with("chain,draw,sigma,sigma_between_subjects\n1,1,"));
    assert_eq!(files(&out)["subject_log_likelihood.csv"].lines().count(), 1 + 4 * 80);

    let extended = json(&["resume", &out, "--extend"]);
    assert_eq!((&extended["converged"], files(&out)["draws.csv"].lines().count()), (&true.into(), 1 + 4 * 320));
    assert!(number(&extended["estimates"]["sigma"]["r_hat"]) <= 1.01 && !Path::new(&out).join("checkpoints").exists());

    let report = study.path("report");
    succeed(&["report", "--fit", &out, "--out", &report]);
    assert!(["intervals", "shrinkage", "chains"].iter().all(|figure| files(&report)["index.html"].contains(figure)));
}

#[test]
fn a_job_keeps_only_the_columns_that_it_uses_or_is_told_to() {
    let study = Study::new();
    let (looks, labels) = (glances(2, 3, 1), timed(3, 100, 1000.0, 0.0, 1.0));
    let trials =
        looks.trials().iter().zip(labels.trials()).map(|(own, label)| own.clone().with_conditions(label.conditions()));
    write_trials(&study.trials, &[labels.with_trials(trials.collect()).unwrap()]).unwrap();
    let header = |name: &str, more: &[&str]| {
        let out = study.path(name);
        succeed(&study.job("fit", &out, &[CHEAP, more].concat()));
        let header = files(&out)["trials-1.csv"].lines().next().unwrap().to_owned();
        ["phase", "cohort", "code"].map(|column| header.contains(column))
    };
    assert_eq!(header("plain", &[]), [false; 3]);
    assert_eq!(header("varied", &["--vary", "sigma=phase"]), [true, false, false]);
    assert_eq!(header("told", &["--condition-columns", "code"]), [false, false, true]);
    assert_eq!(json(&["compare", &study.path("plain"), &study.path("varied")])["trials"], 150);
    refuse(&study.job("fit", &study.path("other"), &["--by", "mood"]), &["--by", "phase, cohort"]);
}

#[test]
fn power_is_that_of_a_paired_test() {
    let datasets = [timed(4, 20, 1000.0, 0.0, 1.0)];
    let studies = RecoverySettings::of_sizes(30, &[6, 40], settings().quick(true).fix("scatter", SCATTER))
        .effect("median_ms", 1.15);
    let recovery = Recovering::new(&Timing, &datasets, studies).unwrap().run(&Workspace::in_memory()).unwrap();
    // A subject's difference is 0.14 ± 0.26, which a t test finds in 19% of studies of 6, and in 92% of those of 40.
    for ((_, _, power), expected) in recovery.powers().zip([0.19_f64, 0.92]) {
        assert!(
            (power.mean - expected).abs() < 3.0 * (expected * (1.0 - expected) / 30.0).sqrt(),
            "{}",
            recovery.power_table()
        );
    }
}

#[test]
fn the_power_command_gives_a_row_a_size_and_a_plot() {
    let study = Study::new();
    let out = study.path("power");
    let fixed = ["--model", "addm", "--fix", "theta=0.3", "--fix", "d=0.0002", "--trials", "even", "--studies", "3"];
    let found = json(&study.job(
        "power",
        &out,
        &[&fixed[..], &["--subjects", "5,6", "--effect", "sigma=2", "--seed", "1"]].concat(),
    ));
    assert_eq!((number(&found["power"][1]["subjects"]), number(&found["power"][1]["power"])), (6.0, 1.0));
    assert!(files(&out).contains_key("power.svg"));
}
