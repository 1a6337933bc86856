//! Fits and recoveries in the library: known parameters come back, and bad input is named.

use crate::{glancing::Glancing, study::glances};
use approx::assert_abs_diff_eq;
use metamdp::{
    Dataset, Subset, Trial,
    addm::{Addm, FixationProcess, Parameters},
    data::Workspace,
    fit::{
        AddmModel, Design, Fit, FitSettings, Fitting, Model, OptimalSampling, Recovering, RecoverySettings,
        SamplingParameters, Search, compare, simulated_design,
    },
    simulate_like,
};

fn fit(model: &dyn Model, datasets: &[Dataset], settings: FitSettings) -> Fit {
    Fitting::new(model, datasets, settings).unwrap().run(&Workspace::in_memory()).unwrap()
}

/// Each estimate is within 3 of its `sd` of the truth, and that `sd` is a small part of the range.
#[track_caller]
fn assert_recovers(fit: &Fit, truths: &[f64]) {
    for ((estimate, parameter), truth) in fit.estimates().iter().zip(fit.parameters()).zip(truths) {
        assert!((estimate.mean - truth).abs() <= 3.0 * estimate.sd, "{estimate:?} is far from {truth}");
        assert!(estimate.sd <= 0.15 * (parameter.high - parameter.low), "{estimate:?} is vague");
    }
}

fn refusal(model: &dyn Model, dataset: Dataset, settings: FitSettings) -> String {
    Fitting::new(model, &[dataset], settings).err().unwrap().to_string()
}

#[test]
fn both_searches_recover_a_model_of_ones_own() {
    for search in [Search::Adaptive, Search::Sobol] {
        let settings = FitSettings::new(1).search(search).quick(true).simulations(400);
        assert_recovers(&fit(&Glancing, &[glances(2, 20, 2)], settings), &[3.0, 4.0]);
    }
}

#[test]
fn optimal_sampling_gives_its_parameters_back() {
    // A fit averages over policy searches, so the data must too: each subject has a search of their own.
    let (model, design) = (OptimalSampling::new(), simulated_design(2, 2).unwrap());
    let subject = |(seed, trials): (u64, &[Trial])| {
        let agent = model.agent(SamplingParameters::PUBLISHED, &design, seed).unwrap();
        simulate_like(&agent, &design.with_trials(trials.to_vec()).unwrap(), 1, 100 + seed).unwrap().trials().to_vec()
    };
    let data = design.with_trials((0..).zip(design.trials().chunks(100)).flat_map(subject).collect()).unwrap();
    let fit = fit(&model, &[data], FitSettings::new(1).quick(true).trials(Subset::All).fix("beta", 364.0));
    assert_recovers(&fit, &SamplingParameters::PUBLISHED.values());
    assert_eq!(fit.log_likelihood().test, None);
}

#[test]
fn the_addm_gives_its_parameters_back() {
    let (looks, truths) = (glances(2, 10, 1), [0.0003, 0.5, 0.025]);
    let addm =
        Addm::new(Parameters::new(truths[0], truths[1], truths[2]).unwrap(), FixationProcess::of(&looks).unwrap());
    let datasets = [simulate_like(&addm, &looks, 1, 2).unwrap()];
    let fit =
        fit(&AddmModel::new(&datasets, Subset::Even), &datasets, FitSettings::new(3).quick(true).simulations(400));
    assert_recovers(&fit, &truths);
    assert!(fit.groups[0].datasets[0].exact_log_likelihood.is_some());
}

#[test]
fn an_estimate_beyond_its_range_is_flagged() {
    let settings = FitSettings::new(1).quick(true).simulations(400).range("threshold", 1.0, 2.5).fix("noise", 3.0);
    let estimates = fit(&Glancing, &[glances(2, 10, 2)], settings).estimates();
    assert_eq!((estimates[0].mean, estimates[0].sd, estimates[0].at_bound), (3.0, 0.0, false));
    assert!(estimates[1].at_bound && estimates[1].mean > 2.4, "{estimates:?}");
}

#[test]
fn a_group_too_small_to_fit_is_reported_beside_the_others() {
    let all = glances(2, 3, 1);
    let datasets = [all.with_trials(all.trials()[..206].to_vec()).unwrap()];
    let fit =
        fit(&Glancing, &datasets, FitSettings::new(1).by("subject").search(Search::Sobol).points(16).simulations(400));
    assert_eq!(Vec::from_iter(fit.groups.iter().map(|group| group.is_fitted())), [true, true, false]);
    let warnings: Vec<&str> = fit.groups.iter().filter_map(|group| group.warning.as_deref()).collect();
    assert!(warnings[0].starts_with("noisy") && warnings[2].starts_with("not fitted"));
    assert_eq!(fit.trial_log_likelihoods[0].iter().flatten().count(), 200);
    assert_eq!(fit.simulate_like(&Glancing, &datasets[0], Subset::All, 1, 1).unwrap().trials().len(), 200);
}

#[test]
fn a_comparison_favours_the_true_values_and_refuses_other_data() {
    let (datasets, others) = ([glances(2, 10, 1)], [glances(2, 10, 2)]);
    let at = |threshold| FitSettings::new(1).simulations(1000).fix("noise", 3.0).fix("threshold", threshold);
    let (wrong, right) = (fit(&Glancing, &datasets, at(8.0)), fit(&Glancing, &datasets, at(4.0)));
    let comparison = compare(&[("wrong", &wrong), ("right", &right)], &datasets, 1).unwrap();
    let difference = comparison.differences[0];
    assert_eq!((comparison.trials, comparison.subjects, difference.better), (500, 10, 1));
    assert_abs_diff_eq!(comparison.log_likelihoods[1], right.log_likelihood().test.unwrap(), epsilon = 1e-9);
    assert!(difference.mean > 3.0 * difference.se.unwrap());

    let elsewhere = fit(&Glancing, &others, at(4.0));
    let error = compare(&[("right", &right), ("elsewhere", &elsewhere)], &datasets, 1).unwrap_err();
    assert!(error.to_string().contains("different data"));

    let rough = right.rescored(&Glancing, &datasets, 100, 1).unwrap();
    let error = compare(&[("right", &right), ("rough", &rough)], &datasets, 1).unwrap_err();
    assert!(error.to_string().contains("unlike numbers of simulations"));
}

#[test]
fn more_trials_recover_better() {
    let settings = RecoverySettings::new(24, FitSettings::new(1).points(96).simulations(400));
    let settings = settings.designs([Design::new("all"), Design::new("few").trials(15)]);
    let datasets = [glances(2, 20, 1)];
    let recovery = Recovering::new(&Glancing, &datasets, settings).unwrap().run(&Workspace::in_memory()).unwrap();
    for (all, few) in recovery.designs[0].parameters.iter().zip(&recovery.designs[1].parameters) {
        assert!(all.correlation.unwrap() > 0.9 && all.rmse < few.rmse, "{all:?}");
    }
}

#[test]
fn bad_input_is_named_before_the_search() {
    let (data, settings, model) = (glances(2, 1, 1), FitSettings::new(1), OptimalSampling::new());
    let with =
        |keep: fn(&Trial) -> bool| data.with_trials(data.trials().iter().filter(|&t| keep(t)).cloned().collect());
    let cases = [
        (with(|trial| trial.id() < 9).unwrap(), settings.clone(), "too few trials"),
        (with(|trial| trial.id() % 2 == 1).unwrap(), settings.clone(), "no trial with an even id"),
        (data.with_trials(vec![Trial::new(&[2.0, 2.0], 0, []).unwrap(); 30]).unwrap(), settings.clone(), "never vary"),
        (data.clone(), settings.clone().fix("gamma", 1.0), "no parameter \"gamma\"; it has sigma"),
        (data.clone(), settings.clone().fix("sigma", -1.0), "sigma must be a positive number"),
        (data.clone(), settings.clone().range("beta", 9.0, 1.0), "lower end"),
        (data.clone(), settings.clone().range("prior_bias", 0.0, f64::NAN), "finite"),
        (data.clone(), settings.clone().by("mood"), "\"mood\""),
        (data.clone(), settings.clone().points(1 << 20), "65536"),
    ];
    for (dataset, settings, words) in cases {
        let message = refusal(&model, dataset, settings);
        assert!(message.contains(words), "{message:?} lacks {words:?}");
    }
}
