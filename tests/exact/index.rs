//! The index policy, and the bound on every policy.

use crate::{
    bernoulli::coins,
    common::{assert_agrees, items, paper_model},
    exactly, reward,
};
use approx::assert_abs_diff_eq;
use metamdp::{
    Batch, Bernoulli, Costs, Engine, Gaussian, ItemBelief, MetalevelMdp, Selection, Worlds, evaluate,
    exact::{self, Index, upper_bound},
};

#[test]
fn the_bound_is_that_of_an_independent_solver() {
    // From plain backward induction on grids of 0.004 and 0.002, which agree to these digits.
    for (items, bound) in [(4, 0.92506), (9, 1.15531), (36, 1.22883), (200, 1.22883)] {
        assert_abs_diff_eq!(upper_bound(&paper_model(items)).unwrap(), bound, epsilon = 1e-4);
    }
}

#[test]
fn the_bound_is_attained_beside_a_known_item() {
    let costs = Costs::new(0.004, 0.01).unwrap().charge_first_look(true);
    let mdp = Selection::new(vec![Bernoulli::UNIFORM, Bernoulli::new(5.5e6, 4.5e6).unwrap()], costs, 20).unwrap();
    assert_abs_diff_eq!(upper_bound(&mdp).unwrap(), exact::solve(&mdp).unwrap().value(), epsilon = 3e-4);
}

#[test]
fn it_earns_nearly_the_bound_among_many_items() {
    for (items, target) in [(9, 0.955), (36, 1.195)] {
        let mdp = paper_model(items);
        let earned = reward(&mdp, &Index::new(&mdp).unwrap().tuned(&mdp, 2).unwrap(), 100_000);
        assert!(target < earned.mean + 2.0 * earned.se && earned.mean < upper_bound(&mdp).unwrap(), "{earned}");
    }
}

#[test]
fn it_comes_near_the_optimum_of_coins() {
    let mdp = coins(4, 0.01, 0.005, 12);
    let policy = Index::new(&mdp).unwrap();
    let earned = exact::reward(&mdp, &policy).unwrap();
    assert!(earned > 0.98 * exact::solve(&mdp).unwrap().value(), "{earned}");
    assert_agrees("reward", reward(&mdp, &policy, 50_000), exactly(earned));
}

#[test]
fn its_own_engine_agrees_with_the_reference() {
    fn check<I: ItemBelief>(mdp: &Selection<I>) {
        let policy = Index::new(mdp).unwrap().with(0.7, 1.0).unwrap();
        let run = |engine| evaluate(mdp, &policy, Worlds::Prior, Batch::new(10_000, 1).engine(engine)).unwrap();
        let (fast, plain) = (run(Engine::Own), run(Engine::Reference));
        assert!(fast.samples.mean > 2.0);
        assert_agrees("reward", fast.reward, plain.reward);
        assert_agrees("samples", fast.samples, plain.samples);
        assert_agrees("fixations", fast.fixations, plain.fixations);
        assert_agrees("choices", fast.choice_probability[0], plain.choice_probability[0]);
    }
    let unlike = [(0.3, 1.0, 2.6), (0.0, 1.0, 2.6), (-0.2, 0.5, 1.0), (0.0, 4.0, 1.5)];
    let unlike = unlike.map(|(mean, precision, sigma)| Gaussian::new(mean, precision, sigma).unwrap());
    let costs = [0.002, 0.004, 0.02, 0.0].map(|cost| Costs::new(cost, 0.01).unwrap());
    check(&Selection::new(unlike.to_vec(), costs[0], 25).unwrap().with_item_costs(&costs).unwrap());
    check(&paper_model(5));
    check(
        &Selection::new(vec![items::counts(); 4], Costs::new(0.03, 0.03).unwrap().charge_first_look(true), 15).unwrap(),
    );
}

#[test]
fn its_advantages_move_smoothly_with_the_costs() {
    let advantage = |step: u32| {
        let costs = Costs::new(0.1 + 0.002 * f64::from(step), 0.01).unwrap();
        let mdp = Selection::new(vec![Gaussian::standard(2.6).unwrap(); 3], costs, 20).unwrap();
        Index::new(&mdp).unwrap().advantages(&mdp, &mdp.initial_belief()).next().unwrap().1
    };
    let curve: Vec<f64> = (0..40).map(advantage).collect();
    assert!(curve[0] > 0.0 && curve[39] < 0.0);
    assert!(curve.windows(2).all(|pair| (0.002..0.008).contains(&(pair[0] - pair[1]))), "{curve:?}");
}

#[test]
fn it_refuses_a_model_that_it_was_not_made_for() {
    let (policy, dearer) = (Index::new(&coins(3, 0.01, 0.0, 10)).unwrap(), coins(3, 0.02, 0.0, 10));
    assert!(evaluate(&coins(7, 0.01, 0.0, 10), &policy, Worlds::Prior, Batch::new(10, 1)).is_ok());
    assert!(
        evaluate(&dearer, &policy, Worlds::Prior, Batch::new(10, 1)).unwrap_err().to_string().contains("other costs")
    );
}
