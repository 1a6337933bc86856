//! The aDDM against closed forms, its plain engine and its own likelihood.

use crate::{
    common::{assert_agrees, seeded},
    dataset, random_people, trial,
};
use approx::{assert_abs_diff_eq, assert_relative_eq};
use metamdp::{
    Engine, Estimate, Simulator, Trial,
    addm::{Addm, FixationProcess, Parameters, every_combination},
    simulate_like,
};
use proptest::prelude::*;

fn model(parameters: Parameters, items: usize) -> Addm {
    Addm::new(parameters, FixationProcess::of(&random_people(items, 4)).unwrap())
}

fn simulate(model: &Addm, ratings: &[f64], count: usize, seed: u64) -> Vec<Trial> {
    let mut trials = Vec::new();
    model.simulate(ratings, count, seed, &mut |trial| trials.push(trial.clone())).unwrap();
    trials
}

fn share(trials: &[Trial], holds: impl Fn(&Trial) -> bool) -> Estimate {
    Estimate::of(trials.iter().map(|trial| f64::from(holds(trial))))
}

fn mean_time(trials: &[Trial]) -> Estimate {
    Estimate::of(trials.iter().map(Trial::total_fixation_ms))
}

#[test]
fn without_a_discount_it_is_the_plain_diffusion_at_any_step() {
    let (drift, sigma) = (0.0002 * 2.0, 0.02);
    for step_ms in [0.01, 1.0, 10.0] {
        let model = model(Parameters::new(0.0002, 1.0, sigma).unwrap(), 2).with_step_ms(step_ms).unwrap();
        let trials = simulate(&model, &[5.0, 3.0], 100_000, 1);
        // Siegmund's correction: a walk in steps overshoots as if the bound were this far out.
        let bound = 1.0 + 0.5826 * sigma * step_ms.sqrt();
        let bias = (drift * bound / (sigma * sigma)).tanh();
        assert_agrees("choices", share(&trials, |trial| trial.choice() == 0), Estimate::new(0.5 + 0.5 * bias, 0.0));
        assert_agrees("time", mean_time(&trials), Estimate::new(bound * bias / drift, 0.0));
    }
}

#[test]
fn leaping_agrees_with_taking_every_step() {
    let plain = Parameters::new(0.0004, 0.3, 0.04).unwrap();
    let biased = plain.with_eta(2.0).unwrap().with_collapse(0.6).unwrap().with_start(-0.4).unwrap();
    let (three, five) = ([2.0, 7.0, 5.0], [1.0, 6.0, -3.0, 6.0, 2.0]);
    for (parameters, ratings) in [(plain, &[6.0, 4.0][..]), (plain, &three), (biased, &three), (plain, &five)] {
        let model = model(parameters, ratings.len());
        let fast = simulate(&model, ratings, 40_000, 1);
        let plain = simulate(&model.engine(Engine::Reference), ratings, 12_000, 2);
        assert_agrees("time", mean_time(&fast), mean_time(&plain));
        for holds in [|trial: &Trial| trial.choice() == 1, |trial: &Trial| trial.chose_last_fixated().unwrap()] {
            assert_agrees("choices", share(&fast, holds), share(&plain, holds));
        }
    }
}

#[test]
fn a_trial_is_the_same_whichever_others_walk_beside_it() {
    let model = model(Parameters::PUBLISHED, 3);
    let [few, many] = [21, 2100].map(|count| simulate(&model, &[2.0, 7.0, 5.0], count, 1));
    assert_eq!(few, many[..21]);
    assert_ne!(few, many[2048..][..21]);
}

/// Fixations of a model that never reaches the bound.
fn endless(people: impl IntoIterator<Item = Trial>, ratings: &[f64]) -> Vec<(usize, f64)> {
    let fixations = FixationProcess::of(&dataset(people)).unwrap();
    let trials = simulate(&Addm::new(Parameters::new(0.0, 1.0, 0.0001).unwrap(), fixations), ratings, 1, 1);
    assert_eq!(trials[0].fixations().len(), 1000);
    trials[0].fixations().iter().map(|fixation| (fixation.item, fixation.duration_ms)).collect()
}

#[test]
fn two_items_take_durations_from_the_nearest_rating_gap_and_never_from_final_fixations() {
    let close = trial(&[3.0, 3.0], 0, &[(1, 100.0), (0, 200.0), (1, 7.0)]);
    let apart = trial(&[1.0, 5.0], 0, &[(1, 300.0), (0, 400.0), (1, 7.0)]);
    let people = || [&close, &apart].repeat(10).into_iter().cloned();
    assert_eq!(endless(people(), &[8.0, 8.0])[..4], [(1, 100.0), (0, 200.0), (1, 200.0), (0, 200.0)]);
    assert_eq!(endless(people(), &[9.5, 2.0])[..4], [(1, 300.0), (0, 400.0), (1, 400.0), (0, 400.0)]);
}

#[test]
fn three_items_are_visited_by_position_and_then_by_rank() {
    // Left to right, which is worst to best, and then to and fro between the best two.
    let looks = [(0, 100.0), (1, 200.0), (2, 330.0), (1, 320.0), (2, 330.0), (1, 7.0)];
    let people = || vec![trial(&[1.0, 2.0, 3.0], 0, &looks); 10];
    assert_eq!(endless(people(), &[1.0, 2.0, 3.0])[..5], looks[..5]);
    let swapped = endless(people(), &[1.0, 3.0, 2.0]);
    assert_eq!(swapped[..5], [(0, 100.0), (1, 200.0), (2, 320.0), (1, 330.0), (2, 320.0)]);
}

#[test]
fn one_fixation_is_enough_to_draw_from_and_none_is_refused() {
    let looks = endless([trial(&[1.0, 2.0, 3.0], 0, &[(1, 5.0)])], &[9.0, 0.5, 4.0]);
    assert!(looks.iter().all(|look| look.1 == 5.0) && (0..3).all(|item| looks.iter().any(|look| look.0 == item)));
    let refusal = FixationProcess::of(&dataset([trial(&[1.0, 2.0], 0, &[])])).unwrap_err();
    assert!(refusal.to_string().contains("has none"), "{refusal}");
}

#[test]
fn bad_arguments_are_named() {
    let message = |d, theta, sigma| Parameters::new(d, theta, sigma).unwrap_err().to_string();
    assert!(message(f64::NAN, 0.3, 0.02).starts_with("d "));
    assert!(message(0.0002, 1.5, 0.02).starts_with("theta "));
    assert!(message(0.0002, 0.3, 0.0).starts_with("sigma "));
    assert!(model(Parameters::PUBLISHED, 2).simulate(&[1.0, 2.0, 3.0], 1, 1, &mut |_| {}).is_err());
    assert!(Parameters::PUBLISHED.log_likelihood(&trial(&[1.0, 2.0, 3.0], 0, &[(0, 100.0)])).is_err());
}

#[test]
fn every_combination_is_there_once() {
    let people = dataset([trial(&[0.0, 1.0], 0, &[]), trial(&[7.0, 1.0], 0, &[])]);
    let design = every_combination(&people, Some(5.0)).unwrap();
    let ratings: Vec<_> = design.trials().iter().map(Trial::ratings).collect();
    assert_eq!(ratings, [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0], [7.0, 7.0]]);
    assert_eq!(every_combination(&random_people(3, 1), None).unwrap().trials().len(), 512);
    assert!(every_combination(&random_people(9, 1), None).unwrap_err().to_string().contains("round the ratings"));
}

/// The trial that ends at `time` in a fixed sequence of fixations.
fn cut_short(choice: usize, time: f64) -> Trial {
    let edges = [0.0, 200.0, 212.0, 700.0, 1000.0, f64::INFINITY];
    let looks = (0..5).filter(|&at| edges[at] < time).map(|at| (at % 2, edges[at + 1].min(time) - edges[at]));
    trial(&[7.0, 4.0], choice, &looks.collect::<Vec<_>>())
}

#[test]
fn the_densities_of_both_choices_add_up_to_one() {
    let parameters = Parameters::new(0.0003, 0.2, 0.04).unwrap();
    let density = |choice, time| parameters.log_likelihood(&cut_short(choice, time)).unwrap().exp();
    let midpoints = (0..5000).map(|index| 2.0 * f64::from(index) + 1.0);
    let total: f64 = midpoints.map(|time| 0.002 * (density(0, time) + density(1, time))).sum();
    assert_abs_diff_eq!(total, 1.0, epsilon = 1e-4);
}

#[test]
fn a_vanishing_change_of_drift_changes_nothing_even_far_in_the_tails() {
    for (sigma, time) in [(0.02, 1500.0), (0.002, 230.0), (0.003, 720.0), (0.3, 9000.0)] {
        let score = |theta| Parameters::new(0.0002, theta, sigma).unwrap().log_likelihood(&cut_short(1, time)).unwrap();
        assert_abs_diff_eq!(score(1.0 - 1e-12), score(1.0), epsilon = 1e-6);
    }
}

#[test]
fn the_likelihood_of_simulated_trials_peaks_at_their_parameters() {
    let truth = [0.0003, 0.4, 0.025];
    let parameters = |[d, theta, sigma]: [f64; 3]| Parameters::new(d, theta, sigma).unwrap();
    let model = model(parameters(truth), 2).with_step_ms(0.01).unwrap();
    let simulated = simulate_like(&model, &random_people(2, 4), 25, 1).unwrap();
    for (index, tolerance) in [0.05, 0.1, 0.02].into_iter().enumerate() {
        let [below, at, above] = [0.95, 1.0, 1.05].map(|factor| {
            let mut moved = truth;
            moved[index] *= factor;
            simulated.trials().iter().map(|trial| parameters(moved).log_likelihood(trial).unwrap()).sum::<f64>()
        });
        let peak = 1.0 + 0.05 * (above - below) / (2.0 * (2.0 * at - above - below));
        assert_relative_eq!(peak, 1.0, max_relative = tolerance);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_likelihood_is_finite_and_blind_to_sides(
        (log_d, theta, log_sigma) in (-7.0..0.0, 0.0..1.0, -4.0..1.0),
        (left, right) in (-10.0..100.0, -10.0..100.0),
        log_durations in prop::collection::vec(-3.0..6.0, 0..6),
    ) {
        let parameters = Parameters::new(10f64.powf(log_d), theta, 10f64.powf(log_sigma)).unwrap();
        let score = |ratings: [f64; 2], side: usize| {
            let looks = log_durations.iter().enumerate().map(|(at, &log)| ((at + side) % 2, 10f64.powf(log)));
            parameters.log_likelihood(&trial(&ratings, side, &looks.collect::<Vec<_>>())).unwrap()
        };
        prop_assert!(score([left, right], 0).is_finite());
        prop_assert_eq!(score([left, right], 0), score([right, left], 1));
    }
}
