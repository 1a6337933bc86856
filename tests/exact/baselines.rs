//! The baseline policies.

use crate::{
    bernoulli::coins,
    common::{assert_agrees, paper_model},
    exactly, reward,
};
use approx::assert_abs_diff_eq;
use metamdp::{
    Action, Batch, Bernoulli, Bmps, Correlated, Costs, EqualAllocation, Estimate, GREEDY, Gaussian, ItemBelief,
    LookAhead, MetalevelMdp, Policy, Random, Sample, Sampling, Selection, SimRng, Thompson, Voi, Worlds, evaluate,
    exact::{self, Blinkered},
};
use std::f64::consts::PI;

#[test]
fn blinkered_is_optimal_when_only_one_item_is_worth_sampling() {
    let costs = [Costs::new(0.003, 0.01).unwrap(), Costs::new(1.0, 0.0).unwrap()];
    let priors = vec![Bernoulli::UNIFORM, Bernoulli::new(11.0, 9.0).unwrap()];
    let mdp = Selection::new(priors, costs[0], 20).unwrap().with_item_costs(&costs).unwrap();
    let blinkered = exact::reward(&mdp, &Blinkered::finite(&mdp).unwrap()).unwrap();
    assert_abs_diff_eq!(blinkered, exact::solve(&mdp).unwrap().value(), epsilon = 1e-12);
}

#[test]
fn gaussian_blinkered_earns_its_advantage_when_switching_is_dear() {
    let mdp =
        Selection::new(vec![Gaussian::standard(2.6).unwrap(); 2], Costs::new(0.00373, 10.0).unwrap(), 199).unwrap();
    let policy = Blinkered::gaussian(&mdp).unwrap();
    let (_, advantage) = policy.advantages(&mdp, &mdp.initial_belief()).next().unwrap();
    assert_abs_diff_eq!(advantage, exact::gaussian_value(&mdp).unwrap().value, epsilon = 2e-4);
    assert_agrees("reward", reward(&mdp, &policy, 50_000), exactly(advantage));
}

#[test]
fn look_ahead_finds_the_best_run() {
    let mdp = paper_model(2);
    let mut belief = mdp.initial_belief();
    belief.observe(0, 4.0);
    for (sample, advantage) in LookAhead::new(&mdp, GREEDY).unwrap().advantages(&mdp, &belief) {
        let net = |run: usize| mdp.voi_samples(&belief, sample, run).unwrap() - (run - 1) as f64 * 0.00373;
        assert!(net(3) > net(1));
        assert_eq!(advantage, (1..=198).map(net).fold(0.0, f64::max) - mdp.cost(&belief, sample));
    }
}

#[test]
fn farther_sight_earns_more() {
    let mdp = coins(3, 0.002, 0.002, 12);
    let earned = |policy: &dyn Policy<_>| exact::reward(&mdp, policy).unwrap();
    let myopic = earned(&Bmps::myopic(GREEDY).unwrap());
    let optimum = exact::bernoulli_value(&mdp).unwrap().value;
    for farther in [earned(&LookAhead::new(&mdp, GREEDY).unwrap()), earned(&Blinkered::finite(&mdp).unwrap())] {
        assert!(myopic < farther && farther < optimum, "{myopic} {farther} {optimum}");
    }
}

#[test]
fn equal_allocation_earns_its_closed_form() {
    // Five samples move each mean by N(0, 5/(5 + σ²)), and the higher of two such is sd/√π on average.
    let expected = (5.0 / (5.0 + 2.6 * 2.6) / PI).sqrt() - 10.0 * 0.00373 - 0.00995;
    assert_agrees("reward", reward(&paper_model(2), &EqualAllocation::new(10), 50_000), exactly(expected));
}

#[test]
fn thompson_samples_an_item_as_often_as_it_is_best() {
    let priors = [0.5, 0.0].map(|mean| Gaussian::new(mean, 2.0, 1.0).unwrap()).to_vec();
    let mdp = Selection::new(priors, Costs::new(0.01, 0.0).unwrap(), 5).unwrap();
    let share = |policy: Thompson| {
        let (rng, prior) = (&mut SimRng::new(1), mdp.initial_belief());
        Estimate::of((0..20_000).map(|_| f64::from(policy.act(&mdp, &prior, rng) == Action::Compute(Sample(0)))))
    };
    assert_agrees("Thompson", share(Thompson::new(5)), exactly(Gaussian::standard(1.0).unwrap().cdf(0.5)));
    assert_agrees("top-two", share(Thompson::top_two(5)), exactly(0.5));
}

#[test]
fn budgets_are_kept_in_every_model() {
    fn check<M: Sampling>(mdp: &M) {
        let samples =
            |policy: &dyn Policy<M>| evaluate(mdp, policy, Worlds::Prior, Batch::new(2000, 1)).unwrap().samples;
        for policy in [&Thompson::new(7) as &dyn Policy<M>, &Thompson::top_two(7), &EqualAllocation::new(7)] {
            assert_eq!(samples(policy), exactly(7.0));
        }
        assert_agrees("random", samples(&Random::new(3)), exactly(3.0));
    }
    check(&paper_model(1));
    check(&coins(3, 0.01, 0.0, 75));
    check(&Correlated::new(&[0.0, 0.2], &[[1.0, 0.5], [0.5, 1.0]], 1.0, Costs::new(0.01, 0.0).unwrap(), 75).unwrap());
}
