use crate::{assert_digits, assert_refused, assert_thread_independent, belief, common::assert_agrees};
use approx::assert_relative_eq;
use metamdp::{
    Estimate, ItemBelief, SimRng,
    learning::{ActionRule, QLearner, TabularMdp, Transition},
};

#[test]
fn fixed_policies_earn_their_exact_rewards_on_the_chain() {
    assert_digits(TabularMdp::chain().expected_reward(|_| 0, 1000).unwrap(), "3663.69");
    assert_digits(TabularMdp::chain().expected_reward(|_| 1, 1000).unwrap(), "1603.19");
}

#[test]
fn the_prior_decides_the_ranking_on_the_chain() {
    let chain = TabularMdp::chain();
    for (prior_mean, rule, expected) in [
        (200.0, ActionRule::Greedy, [(1762.0, 8.0), (1895.0, 13.0)]),
        (200.0, ActionRule::Thompson, [(1887.0, 10.0), (2598.0, 12.0)]),
        (200.0, ActionRule::Vpi, [(2529.0, 17.0), (3318.0, 16.0)]),
        (0.0, ActionRule::Greedy, [(1516.0, 13.0), (1513.0, 13.0)]),
        (0.0, ActionRule::Thompson, [(1748.0, 9.0), (2292.0, 13.0)]),
        (0.0, ActionRule::Vpi, [(1631.0, 5.0), (1635.0, 5.0)]),
    ] {
        let learner = QLearner::new(&chain, belief(prior_mean, 1.0, 2.0, 400.0)).unwrap();
        for (measured, (mean, se)) in learner.evaluate(rule, &[1000; 2], 200, 1).unwrap().into_iter().zip(expected) {
            assert_agrees(&format!("{rule} from {prior_mean}"), measured, Estimate::new(mean, se));
        }
    }
}

/// State 0 offers 1 now, or 4 a step later. State 2 ends the episode.
fn patience() -> TabularMdp {
    let rows = [(0, 0, 2, 1.0), (0, 1, 1, 0.0), (1, 0, 2, 4.0)];
    TabularMdp::new(rows.map(|(state, action, next, reward)| Transition::new(state, action, next, 1.0, reward)), 0.5)
        .unwrap()
}

#[test]
fn a_step_adds_the_variance_of_what_lies_ahead() {
    let (mdp, prior) = (patience(), belief(2.0, 1.0, 3.0, 8.0));
    let mut learner = QLearner::new(&mdp, prior).unwrap();
    learner.observe(0, 0, 1.0, 2).unwrap();
    learner.observe(0, 1, 0.0, 1).unwrap();
    // Both targets have mean 1; the second has variance 0.5² × 2 × 8 / 2.
    assert_eq!(learner.beliefs(0), [belief(1.5, 2.0, 3.5, 8.25), belief(1.5, 2.0, 3.5, 9.25)]);
    assert_refused(learner.observe(1, 1, 0.0, 0), "state 1 has 1 actions");
}

#[test]
fn an_episodic_mdp_is_learned() {
    let mdp = patience();
    let mut learner = QLearner::new(&mdp, belief(3.0, 0.1, 2.0, 4.0)).unwrap();
    assert_thread_independent(|| learner.evaluate(ActionRule::Thompson, &[10, 5], 50, 1).unwrap());
    assert!(learner.train(ActionRule::Vpi, 1000, &mut SimRng::new(1)) > 1950.0);
    assert_relative_eq!(learner.beliefs(0)[1].mean(), 2.0, epsilon = 0.01);
    assert_eq!(mdp.expected_reward(|state| 1 - state, 1000).unwrap(), 2000.0);
}

#[test]
fn faulty_tables_and_priors_are_refused() {
    let only = |transition| TabularMdp::new([transition], 0.9);
    assert_refused(only(Transition::new(0, 0, 0, 0.8, 1.0)), "action 0 in state 0 have probability 0.8");
    assert_refused(only(Transition::new(0, 1, 0, 1.0, 1.0)), "action 0 in state 0 have probability 0 ");
    assert_refused(only(Transition::new(1, 0, 0, 1.0, 1.0)), "must give state 0 an action");
    assert_refused(only(Transition::new(0, 0, usize::MAX, 1.0, 1.0)), "from 0 to 999999");
    assert_refused(only(Transition::new(0, 0, 0, 1.0, f64::NAN)), "the reward of action 0 in state 0");
    assert_refused(patience().expected_reward(|_| 1, 5), "the policy's action in state 1");
    assert_refused(QLearner::new(&patience(), belief(0.0, 1.0, 1.0, 1.0)), "finite variance");
}
