//! VPI beside greedy and Thompson: on bandits, and in Bayesian Q-learning.

use metamdp::{
    Bernoulli, ItemBelief, NormalInverseGamma, Result, SimRng,
    learning::{ActionRule, Bandit, FilterSettings, Forgetting, QLearner, TabularMdp, Transition, vpi},
};

const RULES: [ActionRule; 3] = [ActionRule::Greedy, ActionRule::Thompson, ActionRule::Vpi];

fn main() -> Result<()> {
    bandits()?;
    chain()?;
    own_mdp()
}

fn bandits() -> Result<()> {
    // The second coin looks worse, but so little is known of it that it is the one to try.
    let coins = [Bernoulli::new(22.0, 18.0)?, Bernoulli::UNIFORM];
    println!("VPI of a familiar coin and a new one: {:.4?}\n", vpi(&coins));

    let coins = Bandit::new(&[0.4, 0.5, 0.6], 1000)?;
    let switching = Bandit::new(&[-1.0, 0.0, 1.0], 1000)?.switch_every(200)?;
    for rule in RULES {
        let on_coins = coins.regret_with_prior(rule, &Bernoulli::UNIFORM, &(), 200, 1)?;
        let on_switching = switching.regret(rule, FilterSettings::new(Forgetting::Fixed(0.95)), 1.0, 200, 1)?;
        println!("{rule:<8}  regret on coins {:.1}, on switching arms {:.1}", on_coins.total, on_switching.total);
    }
    Ok(())
}

fn chain() -> Result<()> {
    let chain = TabularMdp::chain();
    println!("\nThe Chain: always going forward earns {:.2} in 1000 steps", chain.expected_reward(|_| 0, 1000)?);
    for prior_mean in [200.0, 0.0] {
        let learner = QLearner::new(&chain, NormalInverseGamma::new(prior_mean, 1.0, 2.0, 400.0)?)?;
        for rule in RULES {
            let rewards = learner.evaluate(rule, &[1000, 1000], 1000, 1)?;
            println!("prior mean {prior_mean:>3}  {rule:<8}  {:.0}, then {:.0}", rewards[0], rewards[1]);
        }
    }
    Ok(())
}

fn own_mdp() -> Result<()> {
    // Take 1 now, or wait a step for an even chance of 6. State 2 has no actions, so it ends the episode.
    let gamble = TabularMdp::new(
        [
            // state, action, next state, probability, reward
            Transition::new(0, 0, 2, 1.0, 1.0),
            Transition::new(0, 1, 1, 1.0, 0.0),
            Transition::new(1, 0, 2, 0.5, 6.0),
            Transition::new(1, 0, 2, 0.5, 0.0),
        ],
        0.9,
    )?;
    let mut learner = QLearner::new(&gamble, NormalInverseGamma::new(3.0, 0.01, 2.0, 10.0)?)?;
    learner.train(ActionRule::Vpi, 2000, &mut SimRng::new(1));
    let values: Vec<f64> = learner.beliefs(0).iter().map(ItemBelief::mean).collect();
    println!("\nTaking and waiting are worth 1 and 2.7, and believed to be worth {values:.2?}");
    Ok(())
}
