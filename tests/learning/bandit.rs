use crate::{assert_refused, assert_thread_independent, common::assert_agrees};
use metamdp::{
    Bernoulli, Estimate,
    learning::{ActionRule, Bandit, FilterSettings, Forgetting},
};

const RULES: [ActionRule; 4] = [ActionRule::Greedy, ActionRule::Thompson, ActionRule::Vpi, ActionRule::VolatilityVpi];

/// `expected` has a row for each rule: the regret and its error when stationary, then when switching.
///
/// Stationary regret comes mostly from a few runs that lock onto a wrong arm, and too few `runs` miss them.
fn assert_regrets(forgetting: Forgetting, runs: usize, rules: &[ActionRule], expected: &[[f64; 4]]) {
    let stationary = Bandit::new(&[-1.0, 0.0, 1.0], 1000).unwrap();
    let bandits = [stationary.clone(), stationary.switch_every(200).unwrap()];
    for (&rule, row) in rules.iter().zip(expected) {
        for (bandit, cell) in bandits.iter().zip(row.chunks(2)) {
            let regret = bandit.regret(rule, FilterSettings::new(forgetting), 1.0, runs, 1).unwrap();
            assert_agrees(&format!("{rule}, {forgetting}, {bandit:?}"), regret.total, Estimate::new(cell[0], cell[1]));
        }
    }
}

#[test]
fn regret_without_forgetting() {
    let expected = [[97.0, 6.0, 979.0, 1.0], [17.5, 0.2, 737.0, 3.0], [74.0, 6.0, 852.0, 4.0]];
    assert_regrets(Forgetting::NONE, 300, &RULES, &expected);
}

#[test]
fn regret_with_fixed_forgetting() {
    let expected = [[13.3, 1.0, 168.0, 2.0], [184.1, 0.5, 259.1, 0.7], [26.5, 0.4, 103.9, 1.1]];
    assert_regrets(Forgetting::Fixed(0.95), 200, &RULES, &expected);
}

#[test]
#[ignore = "plays over a million steps with adaptive forgetting"]
fn regret_with_adaptive_forgetting() {
    let one_layer = [[47.0, 11.0, 758.0, 6.0], [54.5, 0.6, 409.0, 4.0], [12.0, 3.0, 493.0, 12.0]];
    let two_layers = [[18.0, 5.0, 429.0, 6.0], [102.5, 0.8, 276.0, 2.0], [7.8, 0.5, 223.0, 6.0]];
    assert_regrets(Forgetting::OneLayer, 150, &RULES, &one_layer);
    assert_regrets(Forgetting::TwoLayers, 80, &RULES, &two_layers);
    assert_regrets(Forgetting::TwoLayers, 8, &RULES[3..], &[[8.5, 0.8, 217.0, 6.0]]);
}

#[test]
#[ignore = "plays 100,000 steps with adaptive forgetting"]
fn a_pessimistic_prior_puts_thompson_ahead() {
    let bandit = Bandit::new(&[0.0, 1.0, 2.0], 1000).unwrap().switch_every(200).unwrap();
    for (rule, mean, se) in [(ActionRule::Vpi, 496.0, 4.0), (ActionRule::Thompson, 280.0, 2.0)] {
        let regret = bandit.regret(rule, FilterSettings::default(), 1.0, 50, 1).unwrap();
        assert_agrees(&rule.to_string(), regret.total, Estimate::new(mean, se));
    }
}

#[test]
fn any_family_of_beliefs_can_play() {
    let bandit = Bandit::new(&[0.3, 0.7], 2500).unwrap();
    let regret = |rule| bandit.regret_with_prior(rule, &Bernoulli::UNIFORM, &(), 100, 1).unwrap();
    let (greedy, thompson) = (regret(ActionRule::Greedy), regret(ActionRule::Thompson));
    assert!(thompson.total.mean < 10.0 && greedy.total.mean > 30.0 && greedy.median < 2.0);
    assert_eq!((thompson.curve.len(), thompson.curve[999]), (1000, (2500, thompson.total)));

    let impossible = Bandit::new(&[0.3, 1.7], 10).unwrap();
    assert_refused(impossible.regret_with_prior(ActionRule::Vpi, &Bernoulli::UNIFORM, &(), 1, 1), "from 0 to 1");
}

#[test]
fn threads_do_not_change_the_regret() {
    let bandit = Bandit::new(&[0.0, 0.5], 4).unwrap().switch_every(2).unwrap();
    for (rule, runs) in [(ActionRule::Vpi, 1100), (ActionRule::VolatilityVpi, 30)] {
        assert_thread_independent(|| bandit.regret(rule, FilterSettings::default(), 1.0, runs, 1).unwrap());
    }
}
