//! A policy's performance without sampling: probability is carried forward from the prior, a step at a time.

use super::{
    induction::{is_distribution, outcomes},
    size::{Budget, Graph, MAX_BELIEFS},
};
use crate::{
    error::{Error, Result},
    math::argmax::maximum,
    mdp::{Action, Belief, Computation, Finite, checked},
    parallel,
    policy::{ActionProbabilities, Policy},
    rng::SimRng,
};
use std::collections::{HashMap, hash_map::Entry};

/// Beliefs that are expanded together, on all threads.
const CHUNK: usize = 1024;

/// The expectations that [`evaluate`](crate::evaluate()) estimates, with values drawn from the prior.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The stop value less the costs.
    pub reward: f64,
    /// The number of computations.
    pub samples: f64,
    /// The number of unbroken runs of computations on one item.
    pub fixations: f64,
    /// How often each option has the highest expected utility on stopping, with ties shared equally.
    pub choice_probability: Vec<f64>,
}

/// The exact performance of any policy that gives its [`probabilities`](Policy::probabilities).
///
/// Only the beliefs that the policy can reach count towards [`MAX_BELIEFS`]. Choices
/// and fixations depend on labels, so symmetric beliefs are kept apart; [`reward`] merges them.
pub fn evaluate<M: Finite, P: Policy<M> + ?Sized>(mdp: &M, policy: &P) -> Result<Evaluation> {
    evaluate_within(mdp, policy, MAX_BELIEFS)
}

/// As [`evaluate`], with another limit than [`MAX_BELIEFS`].
pub fn evaluate_within<M: Finite, P: Policy<M> + ?Sized>(
    mdp: &M,
    policy: &P,
    max_beliefs: usize,
) -> Result<Evaluation> {
    Sweep { mdp, policy, merges: false }.run(max_beliefs)
}

/// The exact reward alone, which is faster than [`evaluate`] for a policy that declares itself
/// [symmetric](Policy::is_symmetric).
///
/// ```
/// use metamdp::{Bernoulli, Bmps, Costs, GREEDY, Selection, exact};
/// let mdp = Selection::new(vec![Bernoulli::UNIFORM; 3], Costs::new(0.01, 0.02)?, 10)?;
/// let reward = exact::reward(&mdp, &Bmps::new([0.4, 0.2, 0.4], 0.03, GREEDY)?)?;
/// assert!(0.5 < reward && reward < exact::solve(&mdp)?.value());
/// # Ok::<(), metamdp::Error>(())
/// ```
pub fn reward<M: Finite, P: Policy<M> + ?Sized>(mdp: &M, policy: &P) -> Result<f64> {
    reward_within(mdp, policy, MAX_BELIEFS)
}

pub(crate) fn reward_within<M: Finite, P: Policy<M> + ?Sized>(mdp: &M, policy: &P, max_beliefs: usize) -> Result<f64> {
    Ok(Sweep { mdp, policy, merges: policy.is_symmetric() }.run(max_beliefs)?.reward)
}

struct Sweep<'a, M, P: ?Sized> {
    mdp: &'a M,
    policy: &'a P,
    merges: bool,
}

/// A belief that the policy reaches after some number of steps.
struct Node<M: Finite> {
    belief: M::Belief,
    /// The item looked at last, which a belief need not record.
    focus: Option<usize>,
    probability: f64,
}

/// What happens at a node, weighted by the probability of reaching it.
struct Step<M: Finite> {
    stops: f64,
    reward: f64,
    fixations: f64,
    next: Vec<(M::Key, Node<M>)>,
}

impl<M: Finite, P: Policy<M> + ?Sized> Sweep<'_, M, P> {
    fn run(&self, max_beliefs: usize) -> Result<Evaluation> {
        let belief = self.mdp.initial_belief();
        let choice_probability = belief.expected_utilities().map(|_| 0.0).collect();
        let mut total = Evaluation { reward: 0.0, samples: 0.0, fixations: 0.0, choice_probability };
        let mut budget = Budget::new(self.mdp, "Summing over outcomes", max_beliefs);
        let chunk = (CHUNK / total.choice_probability.len().max(1)).max(1);
        let mut layer = vec![Node::<M> { belief, focus: None, probability: 1.0 }];
        while !layer.is_empty() {
            let (mut next, mut positions) = (Vec::<Node<M>>::new(), HashMap::<_, usize>::new());
            for nodes in layer.chunks(chunk) {
                let steps = parallel::map_by(parallel::Grain::AtLeast(32), nodes.iter(), |node| self.step(node));
                for (node, step) in nodes.iter().zip(steps) {
                    let step = step?;
                    total.add(node, &step);
                    for (key, reached) in step.next {
                        match positions.entry((key, reached.focus.filter(|_| !self.merges))) {
                            Entry::Occupied(position) => next[*position.get()].probability += reached.probability,
                            Entry::Vacant(position) => {
                                budget.visit(self)?;
                                position.insert(next.len());
                                next.push(reached);
                            }
                        }
                    }
                }
            }
            layer = next;
        }
        Ok(total)
    }

    fn step(&self, Node { belief, focus, probability }: &Node<M>) -> Result<Step<M>> {
        let mut step = Step { stops: 0.0, reward: 0.0, fixations: 0.0, next: Vec::new() };
        for (action, share) in self.actions(belief)? {
            let taken = probability * share;
            let Action::Compute(computation) = action else {
                step.stops += taken;
                step.reward += taken * checked("stop value", self.mdp.stop_value(belief), belief)?;
                continue;
            };
            step.reward -= taken * checked("cost", self.mdp.cost(belief, computation), belief)?;
            let looks_at = computation.item().or(*focus);
            step.fixations += if looks_at == *focus { 0.0 } else { taken };
            step.next.extend(outcomes(self.mdp, belief, computation)?.into_iter().map(|(belief, chance)| {
                (self.key(&belief), Node { belief, focus: looks_at, probability: taken * chance })
            }));
        }
        Ok(step)
    }

    /// The actions that the policy may take, with their probabilities.
    fn actions(&self, belief: &M::Belief) -> Result<ActionProbabilities<M>> {
        if self.mdp.computations(belief).next().is_none() {
            return Ok(vec![(Action::Stop, 1.0)]);
        }
        let Some(mut actions) = self.policy.probabilities(self.mdp, belief) else {
            // A policy that cannot act here at all says why.
            self.policy.try_act(self.mdp, belief, &mut SimRng::new(0))?;
            return Err(Error::Unsupported(
                "this policy does not give its action probabilities, so it cannot be evaluated exactly; \
                 estimate its performance from rollouts instead"
                    .into(),
            ));
        };
        actions.retain(|&(_, probability)| probability != 0.0);
        let is_offered = |action| match action {
            Action::Compute(computation) => self.mdp.computations(belief).any(|offered| offered == computation),
            Action::Stop => true,
        };
        if is_distribution(actions.iter().map(|&(action, share)| if is_offered(action) { share } else { f64::NAN })) {
            return Ok(actions);
        }
        Err(Error::Model(format!(
            "the policy gave {actions:?} in {belief:?}; it needs probabilities that sum to 1, over actions on offer"
        )))
    }
}

impl<M: Finite, P: Policy<M> + ?Sized> Graph<M> for Sweep<'_, M, P> {
    fn mdp(&self) -> &M {
        self.mdp
    }

    fn followed(&self, belief: &M::Belief) -> Vec<M::Computation> {
        let computation =
            |(action, _)| if let Action::Compute(computation) = action { Some(computation) } else { None };
        self.actions(belief).unwrap_or_default().into_iter().filter_map(computation).collect()
    }

    fn key(&self, belief: &M::Belief) -> M::Key {
        if self.merges { self.mdp.symmetric_key(belief) } else { self.mdp.key(belief) }
    }
}

impl Evaluation {
    fn add<M: Finite>(&mut self, node: &Node<M>, step: &Step<M>) {
        self.reward += step.reward;
        self.samples += node.probability - step.stops;
        self.fixations += step.fixations;
        let best = maximum(node.belief.expected_utilities());
        let ties = node.belief.expected_utilities().filter(|&utility| utility == best).count() as f64;
        for (chosen, utility) in self.choice_probability.iter_mut().zip(node.belief.expected_utilities()) {
            *chosen += if utility == best { step.stops / ties } else { 0.0 };
        }
    }
}
