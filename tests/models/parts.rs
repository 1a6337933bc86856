//! Solving by parts against plain backward induction, and the features of trees and gambles against their meaning.

use crate::common::seeded;
use approx::assert_abs_diff_eq;
use metamdp::{
    Belief, Bernoulli, Click, Costs, Finite, Gambles, Gaussian, ItemBelief, MetalevelMdp, PlanningTree, Reveal, Sample,
    Selection, Tornado, Unattended, Voi, exact, laws::History,
};
use proptest::{collection::vec, prelude::*};
use std::collections::HashMap;

/// The optimal value by the definition.
fn plainly<M: Finite>(mdp: &M, belief: &M::Belief, known: &mut HashMap<M::Key, f64>) -> f64 {
    if let Some(&value) = known.get(&mdp.key(belief)) {
        return value;
    }
    let mut best = mdp.stop_value(belief);
    for computation in mdp.computations(belief) {
        let later: f64 = mdp.outcomes(belief, computation).map(|(next, p)| p * plainly(mdp, &next, known)).sum();
        best = best.max(later - mdp.cost(belief, computation));
    }
    known.insert(mdp.key(belief), best);
    best
}

fn assert_solved<M: Finite>(mdp: &M, steps: &[(usize, u64)]) {
    let (solution, known) = (exact::solve(mdp).unwrap(), &mut HashMap::new());
    assert_abs_diff_eq!(solution.value(), plainly(mdp, &mdp.initial_belief(), known), epsilon = 1e-11);
    for end in 0..=steps.len() {
        let belief = History(steps[..end].to_vec()).replay(mdp);
        assert_abs_diff_eq!(solution.value_of(mdp, &belief).unwrap(), plainly(mdp, &belief, known), epsilon = 1e-11);
    }
}

/// The gain in stop value from all of `computations`.
fn gain<M: Finite>(mdp: &M, belief: &M::Belief, computations: &[M::Computation]) -> f64 {
    let Some((&first, rest)) = computations.split_first() else { return 0.0 };
    let rise = |next: M::Belief| mdp.stop_value(&next) - mdp.stop_value(belief) + gain(mdp, &next, rest);
    mdp.outcomes(belief, first).map(|(next, probability)| probability * rise(next)).sum()
}

fn steps() -> impl Strategy<Value = Vec<(usize, u64)>> {
    vec((0..12_usize, 0..1000_u64), 0..6)
}

fn costs() -> impl Strategy<Value = Costs> {
    let cost = || prop_oneof![Just(0.0), 0.0..0.05];
    (cost(), cost(), any::<bool>())
        .prop_map(|(sample, switch, first)| Costs::new(sample, switch).unwrap().charge_first_look(first))
}

fn rewards() -> impl Strategy<Value = Vec<f64>> {
    vec((-9..9).prop_map(|tenths| f64::from(tenths) / 10.0), 1..=3)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn trees_are_solved_as_by_the_definition(
        branching in prop::sample::select(vec![vec![4], vec![2, 2], vec![3, 1], vec![1, 2, 2], vec![2, 1, 1]]),
        rewards in vec(rewards(), 3), cost in 0.0..0.1, forward_only: bool, steps in steps(),
    ) {
        let levels: Vec<_> = branching.into_iter().zip(rewards).collect();
        assert_solved(&PlanningTree::new(&levels, cost).unwrap().forward_only(forward_only), &steps);
    }

    #[test]
    fn gambles_are_solved_as_by_the_definition(
        items in 1..=3_usize, chance in 0.0..1.0, rewards in rewards(), costs in costs(), steps in steps(),
    ) {
        assert_solved(&Gambles::listed(items, &[chance, 1.0 - chance], &rewards, costs).unwrap(), &steps);
    }

    #[test]
    fn coins_and_cities_are_solved_as_by_the_definition(
        priors in vec(prop::sample::select(vec![(1.0, 1.0), (0.1, 0.9), (1.0, 2.0)]), 1..=4),
        costs in [costs(), costs()], limit in 0..6_usize, steps in steps(),
    ) {
        let priors: Vec<_> = priors.into_iter().map(|(alpha, beta)| Bernoulli::new(alpha, beta).unwrap()).collect();
        let each: Vec<_> = (0..priors.len()).map(|item| costs[item / 2]).collect();
        assert_solved(&Selection::new(priors.clone(), costs[0], limit).unwrap().with_item_costs(&each).unwrap(), &steps);
        assert_solved(&Tornado::new(priors, costs[0], limit).unwrap(), &steps);
    }

    #[test]
    fn the_features_of_a_tree_are_the_gains_that_they_name(rewards in [rewards(), rewards()], steps in steps()) {
        let tree = PlanningTree::new(&[(2, &rewards[0]), (2, &rewards[1])], 0.0).unwrap();
        let belief = History(steps).replay(&tree);
        let of = |nodes: &dyn Fn(usize) -> bool| {
            gain(&tree, &belief, &Vec::from_iter(tree.computations(&belief).filter(|look| nodes(look.0))))
        };
        assert_abs_diff_eq!(tree.voi_full(&belief), of(&|_| true), epsilon = 1e-12);
        for look @ Reveal(node) in tree.computations(&belief) {
            let shares_a_path = |other: usize| other / 3 == node / 3 && (other == node || other.is_multiple_of(3) || node.is_multiple_of(3));
            assert_abs_diff_eq!(tree.voi_myopic(&belief, look), of(&|other| other == node), epsilon = 1e-12);
            assert_abs_diff_eq!(tree.voi_item(&belief, look), of(&shares_a_path), epsilon = 1e-12);
        }
    }

    #[test]
    fn the_features_of_gambles_are_the_gains_that_they_name(rewards in rewards(), steps in steps()) {
        let mdp = Gambles::listed(3, &[0.7, 0.3], &rewards, Costs::new(0.0, 0.0).unwrap()).unwrap();
        let belief = History(steps).replay(&mdp);
        let of = |clicks: &dyn Fn(&Click) -> bool| gain(&mdp, &belief, &Vec::from_iter(mdp.computations(&belief).filter(clicks)));
        assert_abs_diff_eq!(mdp.voi_full(&belief), of(&|_| true), epsilon = 1e-12);
        for click in mdp.computations(&belief) {
            assert_abs_diff_eq!(mdp.voi_item(&belief, click), of(&|other| other.gamble == click.gamble), epsilon = 1e-12);
            assert_abs_diff_eq!(mdp.voi_outcome(&belief, click), of(&|other| other.outcome == click.outcome), epsilon = 1e-12);
        }
    }

    #[test]
    fn with_nothing_learnt_of_unattended_items_the_features_are_the_plain_ones(
        priors in vec((-1.0..1.0, 0.5..20.0, 0.5..3.0), 1..=6),
    ) {
        let priors: Vec<_> = priors.into_iter().map(|(mean, precision, sigma)| Gaussian::new(mean, precision, sigma).unwrap()).collect();
        let plain = Selection::new(priors.clone(), Costs::new(0.0, 0.0).unwrap(), 5).unwrap();
        let (mdp, look) = (Unattended::new(plain.clone(), 0.0).unwrap(), Sample(0));
        let (own, theirs) = (mdp.initial_belief(), plain.initial_belief());
        assert!(own.expected_utilities().eq(priors.iter().map(Gaussian::mean)));
        assert_abs_diff_eq!(mdp.voi_myopic(&own, look), plain.voi_myopic(&theirs, look), epsilon = 1e-8);
        assert_abs_diff_eq!(mdp.voi_item(&own, look), plain.voi_item(&theirs, look), epsilon = 1e-8);
        assert_abs_diff_eq!(mdp.voi_full(&own), plain.voi_full(&theirs), epsilon = 1e-7);
    }
}
