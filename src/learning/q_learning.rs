//! Bayesian Q-learning with moment updating (Dearden, Friedman & Russell, 1998).

use super::{ActionRule, TabularMdp, runs::average_runs};
use crate::{
    error::{Error, Result, finite, within},
    item::ItemBelief,
    math::{argmax::Leaders, stats::Estimate},
    models::NormalInverseGamma,
    rng::SimRng,
};

/// An agent with a belief about the discounted return of each action in each state of an MDP.
///
/// ```
/// use metamdp::{NormalInverseGamma, learning::{ActionRule, QLearner, TabularMdp}};
/// let chain = TabularMdp::chain();
/// let learner = QLearner::new(&chain, NormalInverseGamma::new(200.0, 1.0, 2.0, 400.0)?)?;
/// let rewards = learner.evaluate(ActionRule::Vpi, &[1000, 1000], 50, 1)?;
/// assert!(rewards[1].mean > rewards[0].mean);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct QLearner<'a> {
    mdp: &'a TabularMdp,
    /// By state, then by action.
    beliefs: Vec<Vec<NormalInverseGamma>>,
}

impl<'a> QLearner<'a> {
    /// An agent whose every belief starts at `prior`, whose `alpha` must exceed 1.
    pub fn new(mdp: &'a TabularMdp, prior: NormalInverseGamma) -> Result<Self> {
        if prior.alpha <= 1.0 {
            let problem = format!(
                "must exceed 1, but is {}: moment updating needs the return to have a finite variance",
                prior.alpha
            );
            return Err(Error::parameter("alpha", problem));
        }
        Ok(Self { mdp, beliefs: (0..mdp.states()).map(|state| vec![prior; mdp.actions(state)]).collect() })
    }

    /// The beliefs about the actions of `state`, to pass to [`ActionRule::choose`]; empty if it has none.
    pub fn beliefs(&self, state: usize) -> &[NormalInverseGamma] {
        self.beliefs.get(state).map_or(&[], Vec::as_slice)
    }

    /// Learns that `action` in `state` paid `reward` and led to `next`: a step of a person's data, say.
    pub fn observe(&mut self, state: usize, action: usize, reward: f64, next: usize) -> Result<()> {
        if action >= self.mdp.actions(state) {
            let problem = format!("{action} does not exist: state {state} has {} actions", self.mdp.actions(state));
            return Err(Error::parameter("action", problem));
        }
        self.learn(state, action, finite("reward", reward)?, within("next", next, 0..=self.mdp.states() - 1)?);
        Ok(())
    }

    /// Follows `rule` from state 0 for so many `steps`, learning on the way. Returns the sum of the rewards.
    pub fn train(&mut self, rule: ActionRule, steps: usize, rng: &mut SimRng) -> f64 {
        self.play(rule, &mut 0, steps, rng)
    }

    /// The sum of the rewards in each of up to 1,000 consecutive `phases`, given by their lengths in steps,
    /// averaged over `runs` copies of this agent. One seed gives the same result on any number of threads.
    pub fn evaluate(&self, rule: ActionRule, phases: &[usize], runs: usize, seed: u64) -> Result<Vec<Estimate>> {
        within("the number of phases", phases.len(), 1..=1000)?;
        let run = |rng: &mut SimRng| {
            let (mut learner, mut state) = (self.clone(), 0);
            phases.iter().map(|&steps| learner.play(rule, &mut state, steps, rng)).collect()
        };
        average_runs(runs, phases.iter().copied().fold(0, usize::saturating_add), seed, run, |_| ())
    }

    fn play(&mut self, rule: ActionRule, state: &mut usize, steps: usize, rng: &mut SimRng) -> f64 {
        (0..steps).fold(0.0, |total, _| {
            let action = rule.choose(&self.beliefs[*state], rng);
            let (reward, next) = self.mdp.step(*state, action, rng);
            self.learn(*state, action, reward, next);
            *state = self.mdp.resume(next);
            total + reward
        })
    }

    /// Updates as if on one draw of the return, knowing only the mean and variance of that draw.
    fn learn(&mut self, state: usize, action: usize, reward: f64, next: usize) {
        let ahead = &self.beliefs[next];
        let (mean, variance) = ahead
            .get(Leaders::of(ahead.iter().map(ItemBelief::mean)).leader)
            .map_or((0.0, 0.0), |best| (best.mean, (best.kappa + 1.0) * best.beta / (best.kappa * (best.alpha - 1.0))));
        let (belief, discount) = (&mut self.beliefs[state][action], self.mdp.discount());
        *belief = belief.update(reward + discount * mean);
        belief.beta += 0.5 * discount * discount * variance;
    }
}
