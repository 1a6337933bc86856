//! A solved policy refuses a model that it did not solve.

use crate::bernoulli::coins;
use metamdp::{
    Batch, Bernoulli, Costs, Gaussian, MetalevelMdp, Policy, Result, Selection, Worlds, evaluate,
    exact::{self, BernoulliOptimum, Blinkered, GaussianOptimum, Pairwise, Tournament},
};

fn simulate<M: MetalevelMdp>(mdp: &M, policy: &dyn Policy<M>) -> Result<f64> {
    Ok(evaluate(mdp, policy, Worlds::Prior, Batch::new(10, 1))?.reward.mean)
}

#[track_caller]
fn assert_refused(reward: Result<f64>) {
    let message = reward.unwrap_err().to_string();
    assert!(message.contains("was solved for a model with"), "{message}");
}

#[test]
fn finite_policies_refuse_other_costs_limits_items_and_priors() {
    // At the higher cost every policy stops at once, so no step shows the difference.
    for cost in [0.01, 0.5] {
        let mdp = coins(2, cost, 0.0, 6);
        let others = [
            coins(2, 1.01 * cost, 0.0, 6),
            coins(2, cost, 0.001, 6),
            coins(2, cost, 0.0, 5),
            coins(2, cost, 0.0, 7),
            coins(3, cost, 0.0, 6),
            Selection::new(vec![Bernoulli::new(2.0, 2.0).unwrap(); 2], mdp.costs()[0], 6).unwrap(),
        ];
        let solution = exact::solve(&mdp).unwrap();
        let policies: [&dyn Policy<_>; 3] =
            [&solution, &BernoulliOptimum::new(&mdp).unwrap(), &Blinkered::finite(&mdp).unwrap()];
        for policy in policies {
            assert!(exact::reward(&coins(2, cost, 0.0, 6), policy).unwrap() >= 0.5);
            for other in &others {
                assert_refused(exact::reward(other, policy));
                assert_refused(simulate(other, policy));
            }
        }
        assert!(others.iter().all(|other| solution.action_values(other, &other.initial_belief()).is_none()));
    }
}

#[test]
fn gaussian_policies_refuse_what_their_tables_do_not_hold_for() {
    let model = |items, mean, sigma, cost, max_samples| {
        let priors = vec![Gaussian::new(mean, 1.0, sigma).unwrap(); items];
        Selection::new(priors, Costs::new(cost, 0.01).unwrap(), max_samples).unwrap()
    };
    let mdp = model(2, 0.0, 2.0, 0.01, 10);
    let policies: [&dyn Policy<_>; 4] = [
        &GaussianOptimum::new(&mdp).unwrap(),
        &Pairwise::new(&mdp).unwrap(),
        &Tournament::new(&mdp).unwrap(),
        &Blinkered::gaussian(&mdp).unwrap(),
    ];
    for policy in policies {
        assert!(simulate(&model(2, 5.0, 2.0, 0.01, 10), policy).unwrap() > 4.0);
        for other in [model(2, 0.0, 2.1, 0.01, 10), model(2, 0.0, 2.0, 0.02, 10), model(2, 0.0, 2.0, 0.01, 11)] {
            assert_refused(simulate(&other, policy));
        }
    }
    let five = model(5, 0.0, 2.0, 0.01, 10);
    assert_refused(simulate(&five, policies[0]));
    assert!(policies[1..].iter().all(|&policy| simulate(&five, policy).is_ok()));
}

#[test]
fn the_library_names_its_own_settings_and_their_real_limits() {
    let message = exact::bernoulli_value(&coins(3, 0.01, 0.0, 1000)).unwrap_err().to_string();
    assert!(message.contains("`max_samples`") && !message.contains("--"), "{message}");
    let message = Bernoulli::new(1e-300, 1.0).unwrap_err().to_string();
    assert_eq!(message, "alpha must be from 0.001 to 10000000, but is 1e-300");
}
