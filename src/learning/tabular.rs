//! An MDP given as a table of transitions.

use crate::{
    error::{Error, Result, finite, within},
    rng::SimRng,
    trial::MAX_ITEMS,
};

const MAX_STATES: usize = 1_000_000;

/// One thing that may happen when an action is taken in a state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    state: usize,
    action: usize,
    next: usize,
    probability: f64,
    reward: f64,
}

impl Transition {
    /// Taking `action` in `state` leads to `next` and pays `reward`, with this `probability`.
    pub fn new(state: usize, action: usize, next: usize, probability: f64, reward: f64) -> Self {
        Self { state, action, next, probability, reward }
    }
}

/// An MDP with up to a million states and 1,000 actions in each. Play starts in state 0. A state with
/// no actions ends an episode, and play goes on from state 0.
#[derive(Clone, Debug, PartialEq)]
pub struct TabularMdp {
    /// By state, then by action.
    outcomes: Vec<Vec<Vec<Transition>>>,
    discount: f64,
}

impl TabularMdp {
    /// The MDP with these transitions. The actions of a state are numbered from 0 without gaps, and the
    /// probabilities of each action sum to 1. List several transitions to one state for a random reward.
    pub fn new(transitions: impl IntoIterator<Item = Transition>, discount: f64) -> Result<Self> {
        let mut outcomes: Vec<Vec<Vec<Transition>>> = Vec::new();
        for transition in transitions {
            let Transition { state, action, next, probability, reward } = transition;
            let name = |field: &str| format!("the {field} of action {action} in state {state}");
            within(&name("probability"), probability, 0.0..=1.0)?;
            finite(&name("reward"), reward)?;
            let states = within("state", state.max(next), 0..=MAX_STATES - 1)? + 1;
            outcomes.resize(outcomes.len().max(states), Vec::new());
            let actions = outcomes[state].len().max(within("action", action, 0..=MAX_ITEMS - 1)? + 1);
            outcomes[state].resize(actions, Vec::new());
            outcomes[state][action].push(transition);
        }
        if outcomes.first().is_none_or(Vec::is_empty) {
            return Err(Error::parameter("transitions", "must give state 0 an action, since play starts there"));
        }
        for (state, actions) in outcomes.iter().enumerate() {
            for (action, outcomes) in actions.iter().enumerate() {
                let total = outcomes.iter().fold(0.0, |total, outcome| total + outcome.probability);
                if (total - 1.0).abs() > 1e-9 {
                    let problem = format!("of action {action} in state {state} have probability {total} in all, not 1");
                    return Err(Error::parameter("transitions", problem));
                }
            }
        }
        Ok(Self { outcomes, discount: within("discount", discount, 0.0..=1.0)? })
    }

    /// The Chain of Dearden, Friedman & Russell (1998), with five states and a discount of 0.99.
    ///
    /// Action 0 moves forward for nothing, and earns 10 for staying in the last state. Action 1 earns 2
    /// and returns to the first. One time in five, an action has the other's effect.
    pub fn chain() -> Self {
        let actions = |state: usize| {
            let forward = if state < 4 { (state + 1, 0.0) } else { (state, 10.0) };
            let effects = [forward, (0, 2.0)];
            let outcome = |action, (next, reward), chance| Transition::new(state, action, next, chance, reward);
            let outcomes =
                |action| vec![outcome(action, effects[action], 0.8), outcome(action, effects[1 - action], 0.2)];
            vec![outcomes(0), outcomes(1)]
        };
        Self { outcomes: (0..5).map(actions).collect(), discount: 0.99 }
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.outcomes.len()
    }

    /// The number of actions in `state`; 0 if it ends an episode or does not exist.
    pub fn actions(&self, state: usize) -> usize {
        self.outcomes.get(state).map_or(0, Vec::len)
    }

    /// What a reward is worth one step earlier.
    pub fn discount(&self) -> f64 {
        self.discount
    }

    /// The exact expected sum of rewards, undiscounted, from taking action `policy(state)` for so many `steps`.
    pub fn expected_reward(&self, policy: impl Fn(usize) -> usize, steps: usize) -> Result<f64> {
        let mut transitions: Vec<Transition> = Vec::new();
        for (state, actions) in self.outcomes.iter().enumerate().filter(|(_, actions)| !actions.is_empty()) {
            let name = format!("the policy's action in state {state}");
            transitions.extend(&actions[within(&name, policy(state), 0..=actions.len() - 1)?]);
        }
        let mut to_come = vec![0.0; self.states()];
        for _ in 0..within("steps", steps, 0..=100_000_000)? {
            let mut earlier = vec![0.0; self.states()];
            for &Transition { state, next, probability, reward, .. } in &transitions {
                earlier[state] += probability * (reward + to_come[self.resume(next)]);
            }
            to_come = earlier;
        }
        Ok(to_come[0])
    }

    /// Draws the reward and the next state.
    pub(super) fn step(&self, state: usize, action: usize, rng: &mut SimRng) -> (f64, usize) {
        let outcomes = &self.outcomes[state][action];
        let mut left = rng.uniform() * outcomes.iter().map(|outcome| outcome.probability).sum::<f64>();
        let drawn = outcomes.iter().find(|outcome| {
            left -= outcome.probability;
            left <= 0.0
        });
        let drawn = drawn.unwrap_or(&outcomes[outcomes.len() - 1]);
        (drawn.reward, drawn.next)
    }

    /// Where play goes on after reaching `state`.
    pub(super) fn resume(&self, state: usize) -> usize {
        if self.outcomes[state].is_empty() { 0 } else { state }
    }
}
