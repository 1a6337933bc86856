//! Estimates and their errors, against closed forms and by simulation.

use crate::{
    study::glances,
    timing::{SCATTER, Timing, fit, log_means, settings, timed},
};
use approx::{assert_abs_diff_eq, assert_relative_eq};
use metamdp::{
    Dataset, Estimate, Fixation, Subset, TimeOut, Trial,
    addm::{Addm, FixationProcess, Parameters},
    data::Workspace,
    fit::{AddmModel, FitSettings, Fitting, Recovering, RecoverySettings, Resampled, Search, Side},
    simulate_like,
};

#[test]
fn a_pooled_error_is_that_of_the_subjects_means() {
    let dataset = timed(30, 40, 1000.0, 0.3, 1.0);
    let (fit, expected) = (fit(&dataset, settings()), Estimate::of(log_means(&dataset, |_| true)));
    let median = &fit.estimates()[0];
    assert_abs_diff_eq!(median.mean.ln(), expected.mean, epsilon = 0.1 * expected.se);
    // Student's interval for 29 degrees of freedom; trials alone would give under a third of it.
    let [low, high] = median.interval.unwrap().map(f64::ln);
    assert_relative_eq!(high - low, 2.0 * 2.045 * expected.se, max_relative = 0.08);
    assert_eq!(fit.groups[0].resampled, Some(Resampled::Subjects));
    assert_relative_eq!(fit.groups[0].covariance[0][0], median.sd.powi(2), max_relative = 1e-9);
}

#[test]
fn with_few_subjects_trials_are_resampled_and_the_fit_says_so() {
    let fit = fit(&timed(2, 400, 1000.0, 0.0, 1.0), settings());
    assert_relative_eq!(fit.estimates()[0].sd / fit.estimates()[0].mean, SCATTER / 800_f64.sqrt(), max_relative = 0.25);
    assert!(fit.warnings()[0].contains("resample trials"));
}

#[test]
fn each_group_gets_its_own_peak_and_error() {
    let dataset = timed(12, 100, 1000.0, 0.5, 1.0);
    let fit = fit(&dataset, settings().by("subject"));
    for (group, expected) in fit.groups.iter().zip(log_means(&dataset, |_| true)) {
        let (median, scatter) = (&group.estimates[0], group.estimates[1].mean);
        assert_abs_diff_eq!(median.mean.ln(), expected, epsilon = 0.01);
        assert_relative_eq!(median.sd / median.mean, scatter / 10.0, max_relative = 0.12);
    }
    assert_eq!(crate::timing::fit(&dataset, settings().by("cohort,phase")).groups[1].group.to_string(), "old, late");
}

#[test]
fn a_range_widens_to_the_truth_unless_the_user_gave_it() {
    let dataset = timed(6, 100, 40_000.0, 0.1, 1.0);
    let widened = &fit(&dataset, settings()).estimates()[0];
    let expected = Estimate::of(log_means(&dataset, |_| true));
    assert!(widened.covers(40_000.0) && !widened.at_bound, "{widened:?}");
    assert_abs_diff_eq!(widened.mean.ln(), expected.mean, epsilon = 0.1 * expected.se);
    assert_relative_eq!(widened.sd / widened.mean, 1.31 * expected.se, max_relative = 0.1);
    let kept = &fit(&dataset, settings().range("median_ms", 500.0, 30_000.0)).estimates()[0];
    assert_eq!((kept.unbounded, kept.interval.unwrap()[1]), (Some(Side::Above), 30_000.0));
}

#[test]
fn a_few_points_give_a_wide_error_and_a_note() {
    let fit = fit(&timed(6, 100, 1000.0, 0.0, 1.0), settings().search(Search::Sobol).points(6));
    assert!(fit.estimates()[0].covers(1000.0) && fit.estimates()[0].sd > 100.0 && fit.notes[0].contains("few points"));
}

#[test]
fn a_hierarchy_matches_the_analysis_of_variance() {
    let dataset = timed(30, 10, 1000.0, 0.3, 1.0);
    let (fit, means) = (
        fit(&dataset, settings().hierarchical(true).fix("scatter", SCATTER).draws(400)),
        log_means(&dataset, |_| true),
    );
    let (expected, population) = (Estimate::of(means.iter().copied()), fit.population.as_ref().unwrap());
    assert!(fit.has_converged() && population.estimates[0].ess.unwrap() >= 400.0);
    assert_abs_diff_eq!(population.estimates[0].mean.ln(), expected.mean, epsilon = 0.15 * expected.se);
    assert_relative_eq!(
        population.estimates[0].sd / population.estimates[0].mean,
        1.05 * expected.se,
        max_relative = 0.1
    );

    let (within, total) = (SCATTER.powi(2) / 10.0, 30.0 * expected.se.powi(2));
    assert_relative_eq!(population.between_subjects[0].mean, (total - within).sqrt(), max_relative = 0.1);
    for (subject, own) in fit.groups.iter().zip(means) {
        let shrunk = expected.mean + (own - expected.mean) * (1.0 - within / total);
        assert_abs_diff_eq!(subject.estimates[0].mean.ln(), shrunk, epsilon = 0.04);
        assert_abs_diff_eq!(subject.unpooled[0].ln(), own, epsilon = 0.05);
    }
}

#[test]
fn intervals_hold_the_truth_and_no_effect_is_seldom_found() {
    let datasets = [timed(8, 20, 1000.0, 0.0, 1.0)];
    for fit in [settings(), settings().hierarchical(true)] {
        let settings =
            RecoverySettings::new(40, fit.quick(true).fix("scatter", SCATTER)).spread(0.3).effect("median_ms", 1.0);
        let recovery = Recovering::new(&Timing, &datasets, settings).unwrap().run(&Workspace::in_memory()).unwrap();
        let design = &recovery.designs[0];
        // Of 40 studies, 95% intervals miss more than 6 three times in a thousand.
        assert!(
            design.coverage().unwrap() >= 34.0 / 40.0 && design.effects[0].detected.unwrap() <= 6.0 / 40.0,
            "{}",
            recovery.table()
        );
        assert_relative_eq!(
            design.parameters[0].rmse / metamdp::Estimate::of(design.parameters[0].truths.clone()).mean,
            0.12,
            max_relative = 0.3
        );
    }
}

const ADDM: [f64; 3] = [0.0003, 0.5, 0.02];

fn addm_trials() -> Dataset {
    let (looks, parameters) = (glances(2, 20, 1), Parameters::new(ADDM[0], ADDM[1], ADDM[2]).unwrap());
    simulate_like(&Addm::new(parameters, FixationProcess::of(&looks).unwrap()), &looks, 1, 2).unwrap()
}

#[track_caller]
fn assert_gives_addm_back(dataset: Dataset, settings: FitSettings) {
    let datasets = [dataset];
    let fitting = AddmModel::new(&datasets, Subset::All);
    let fit = Fitting::new(&fitting, &datasets, settings.trials(Subset::All).quick(true).simulations(400)).unwrap();
    for (estimate, truth) in fit.run(&Workspace::in_memory()).unwrap().estimates().iter().zip(ADDM) {
        assert!((estimate.mean - truth).abs() < 3.0 * estimate.sd && estimate.sd < 0.15 * truth, "{estimate:?}");
    }
}

#[test]
fn a_few_cut_trials_do_not_move_the_addm() {
    let dataset = addm_trials();
    let cut = |(index, trial): (usize, &Trial)| match index % 50 {
        0 => Trial::new(trial.ratings(), trial.choice(), [Fixation::new(0, 20.0)])
            .unwrap()
            .labelled(trial.subject(), trial.id()),
        _ => trial.clone(),
    };
    assert_gives_addm_back(
        dataset.with_trials(dataset.trials().iter().enumerate().map(cut).collect()).unwrap(),
        FitSettings::new(1),
    );
}

#[test]
fn time_outs_are_scored_as_lasting_past_the_deadline() {
    // With so many trials, leaving the time-outs out puts sigma 7 standard errors too high.
    let dataset = addm_trials();
    let dataset = dataset.with_trials(dataset.trials()[..800].to_vec()).unwrap().cut_off(2000.0, 2000.0).unwrap();
    assert!(dataset.time_outs().len() > 150);
    let unrecorded = |late: &TimeOut| TimeOut::new(late.ratings(), []).unwrap().labelled(late.subject(), late.id());
    let blind = dataset.clone().with_deadline(2000.0, dataset.time_outs().iter().map(unrecorded).collect()).unwrap();
    assert_gives_addm_back(blind, FitSettings::new(1));
    assert_gives_addm_back(dataset, FitSettings::new(1));

    let dataset = timed(6, 200, 1000.0, 0.0, 1.0).cut_off(1200.0, 1200.0).unwrap();
    let median = &fit(&dataset, settings().simulations(4000)).estimates()[0];
    assert!((median.mean - 1000.0).abs() < 3.0 * median.sd && median.sd < 40.0, "{median:?}");
}

#[test]
fn held_out_trials_take_their_lapse_share_from_the_fitted_ones() {
    let dataset = timed(6, 100, 1000.0, 0.0, 1.0);
    let odd_ones_lapse = |trial: &Trial| {
        let lapse =
            Trial::new(trial.ratings(), 1, [Fixation::new(1, 900.0)]).unwrap().with_conditions(trial.conditions());
        if trial.id() % 4 == 1 { lapse.labelled(trial.subject(), trial.id()) } else { trial.clone() }
    };
    let dataset = dataset.with_trials(dataset.trials().iter().map(odd_ones_lapse).collect()).unwrap();
    let scores = fit(&dataset, settings().trials(Subset::Even)).groups.remove(0).datasets.remove(0);
    assert_eq!(scores.train.unwrap().epsilon, 0.0);
    assert_relative_eq!(scores.test.unwrap().epsilon, 1.0 / 301.0, max_relative = 0.15);
}
