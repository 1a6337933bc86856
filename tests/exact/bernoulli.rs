//! Backward induction and exact evaluation on Bernoulli items.

use crate::{
    common::{assert_agrees, seeded},
    exactly, reward, rows,
};
use approx::assert_abs_diff_eq;
use metamdp::{
    Action, Batch, Bernoulli, Bmps, Costs, EqualAllocation, Error, GREEDY, MetalevelMdp, Policy, Random, Selection,
    Thompson, Worlds, evaluate,
    exact::{self, BernoulliOptimum, bernoulli_value},
};
use proptest::prelude::*;

pub fn coins(items: usize, sample_cost: f64, switch_cost: f64, max_samples: usize) -> Selection<Bernoulli> {
    Selection::new(vec![Bernoulli::UNIFORM; items], Costs::new(sample_cost, switch_cost).unwrap(), max_samples).unwrap()
}

/// The reference problems whose sample limit is in `limits`, with their values.
fn reference(limits: std::ops::RangeInclusive<usize>) -> Vec<(Selection<Bernoulli>, f64)> {
    let case = |row: &Vec<String>| {
        let [sample_cost, switch_cost, value] = [2, 3, 5].map(|column| row[column].parse::<f64>().unwrap());
        let costs = Costs::new(sample_cost, switch_cost).unwrap().charge_first_look(row[4] == "true");
        (
            Selection::new(vec![Bernoulli::UNIFORM; row[0].parse().unwrap()], costs, row[1].parse().unwrap()).unwrap(),
            value,
        )
    };
    let mut cases: Vec<_> = rows("bernoulli_optimum.csv").iter().map(case).collect();
    cases.retain(|(mdp, _)| limits.contains(&mdp.max_samples()));
    assert!(cases.len() >= 8);
    cases
}

#[test]
fn both_solvers_give_the_reference_values() {
    for (index, (mdp, value)) in reference(0..=20).into_iter().enumerate() {
        if mdp.priors().len() <= 3 {
            assert_abs_diff_eq!(bernoulli_value(&mdp).unwrap().value, value, epsilon = 1e-10);
        }
        if mdp.priors().len() > 3 || mdp.max_samples() < 20 || index % 8 == 0 {
            assert_abs_diff_eq!(exact::solve(&mdp).unwrap().value(), value, epsilon = 1e-10);
        }
    }
}

#[test]
fn three_items_and_75_samples_give_the_reference_value() {
    let (mdp, value) = reference(75..=75).into_iter().find(|(mdp, _)| mdp.priors().len() == 3).unwrap();
    assert_abs_diff_eq!(bernoulli_value(&mdp).unwrap().value, value, epsilon = 1e-10);
}

#[test]
#[ignore = "solves 162 million states, many times"]
fn the_dense_solver_gives_the_reference_values_at_the_papers_size() {
    for (mdp, value) in reference(21..=75) {
        assert_abs_diff_eq!(bernoulli_value(&mdp).unwrap().value, value, epsilon = 1e-10);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_dense_solver_equals_the_generic_one(
        items in 1..=3_usize,
        (alpha, beta) in (0.3..4.0, 0.3..4.0),
        (sample_cost, switch_cost, first_pays) in (0.0..0.02, 0.0..0.03, any::<bool>()),
        max_samples in 0..9_usize,
        history in prop::collection::vec((0..3_usize, any::<bool>()), 0..8),
    ) {
        let costs = Costs::new(sample_cost, switch_cost).unwrap().charge_first_look(first_pays);
        let mdp = Selection::new(vec![Bernoulli::new(alpha, beta).unwrap(); items], costs, max_samples).unwrap();
        let (dense, generic) = (BernoulliOptimum::new(&mdp).unwrap(), exact::solve(&mdp).unwrap());
        assert_abs_diff_eq!(dense.optimum().value, generic.value(), epsilon = 1e-13);
        assert_abs_diff_eq!(exact::evaluate(&mdp, &dense).unwrap().reward, generic.value(), epsilon = 1e-8);

        let mut belief = mdp.initial_belief();
        history.into_iter().take(max_samples).for_each(|(item, success)| belief.observe(item % items, success));
        let values = generic.action_values(&mdp, &belief).unwrap();
        for ((sample, advantage), (action, value)) in dense.advantages(&mdp, &belief).zip(values) {
            assert_eq!(action, Action::Compute(sample));
            assert_abs_diff_eq!(advantage, value - mdp.stop_value(&belief), epsilon = 1e-7);
        }
    }

    #[test]
    fn no_policy_beats_the_optimum(cuts in [0.0..1.0_f64, 0.0..1.0], cost in 0.0..0.1, beta in 10.0..1000.0) {
        let mdp = coins(3, 0.005, 0.01, 6);
        let (low, high) = (cuts[0].min(cuts[1]), cuts[0].max(cuts[1]));
        let policy = Bmps::new([low, high - low, 1.0 - high], cost, beta).unwrap();
        let merged = exact::reward(&mdp, &policy).unwrap();
        assert!(merged < bernoulli_value(&mdp).unwrap().value);
        assert_abs_diff_eq!(merged, exact::evaluate(&mdp, &policy).unwrap().reward, epsilon = 1e-12);
    }
}

#[test]
fn rolling_out_the_optimum_earns_its_value() {
    let mdp = coins(3, 0.002, 0.004, 30);
    let dense = BernoulliOptimum::new(&mdp).unwrap();
    assert_agrees("dense", reward(&mdp, &dense, 100_000), exactly(dense.optimum().value));

    let priors = vec![Bernoulli::new(2.0, 3.0).unwrap(), Bernoulli::UNIFORM, Bernoulli::new(0.5, 0.5).unwrap()];
    let costs = [0.01, 0.002, 0.03].map(|cost| Costs::new(cost, 0.005).unwrap());
    let unlike = Selection::new(priors, costs[0], 8).unwrap().with_item_costs(&costs).unwrap();
    let generic = exact::solve(&unlike).unwrap();
    assert_agrees("generic", reward(&unlike, &generic, 50_000), exactly(generic.value()));
    assert!(matches!(bernoulli_value(&unlike), Err(Error::Unsupported(_))));
}

#[test]
fn exact_evaluation_agrees_with_simulation() {
    let mdp = coins(3, 0.004, 0.006, 10);
    let policies: [&dyn Policy<_>; 4] = [
        &Bmps::new([0.4, 0.2, 0.4], 0.03, GREEDY).unwrap(),
        &Bmps::new([0.4, 0.2, 0.4], 0.03, 100.0).unwrap(),
        &EqualAllocation::new(7),
        &Random::new(4),
    ];
    for policy in policies {
        let exact = exact::evaluate(&mdp, policy).unwrap();
        let simulated = evaluate(&mdp, policy, Worlds::Prior, Batch::new(30_000, 1)).unwrap();
        assert_agrees("reward", simulated.reward, exactly(exact.reward));
        for (simulated, exact) in [(simulated.samples, exact.samples), (simulated.fixations, exact.fixations)] {
            assert_abs_diff_eq!(simulated.mean, exact, epsilon = 4.0 * simulated.se + 1e-12);
        }
        assert_agrees("choices", simulated.choice_probability[0], exactly(exact.choice_probability[0]));
        assert_abs_diff_eq!(exact::reward(&mdp, policy).unwrap(), exact.reward, epsilon = 1e-12);
    }
    assert!(matches!(exact::evaluate(&mdp, &Thompson::new(3)), Err(Error::Unsupported(_))));
}

#[test]
fn a_problem_too_large_is_refused_with_its_size() {
    let errors = [
        bernoulli_value(&coins(3, 0.001, 0.0, 500)).unwrap_err(),
        BernoulliOptimum::new(&coins(3, 0.001, 0.0, 110)).unwrap_err(),
        exact::solve(&coins(6, 0.001, 0.0, 75)).unwrap_err(),
    ];
    for error in errors {
        let message = error.to_string();
        assert!(matches!(error, Error::TooLarge(_)) && message.contains("estimated") && message.contains("reduce"));
    }
}
