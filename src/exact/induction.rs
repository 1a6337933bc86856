//! Backward induction for any finite model.

use super::{
    Optimum,
    product::PartValues,
    size::{Budget, Graph, MAX_BELIEFS},
    solved::{Landmarks, another_model},
};
use crate::{
    error::{Error, Result},
    mdp::{Action, Finite, checked},
    policies::softmax::Softmax,
    policy::{ActionProbabilities, Policy},
    rng::SimRng,
};
use std::{collections::HashMap, fmt, sync::Arc};

/// The optimal value of every belief of a [`Finite`] model, and the policy that earns it. Clones share
/// the values. On another model the policy gives an error.
pub struct Solution<M: Finite> {
    values: Arc<Values<M::Key>>,
    value: f64,
    landmarks: Arc<Landmarks<M>>,
    /// How far rounding can move a value.
    rounding: f64,
    softmax: Softmax,
}

enum Values<K> {
    OfBeliefs(HashMap<K, f64>),
    OfParts(PartValues<K>),
}

/// Solves `mdp` by backward induction, merging beliefs that have the same
/// [`symmetric_key`](Finite::symmetric_key). If it has [`parts`](Finite::parts), all beliefs with the same future
/// are merged. A problem beyond [`MAX_BELIEFS`] is refused.
///
/// ```
/// use metamdp::{Bernoulli, Costs, Selection, exact};
/// let mdp = Selection::new(vec![Bernoulli::UNIFORM; 2], Costs::new(0.01, 0.0)?, 10)?;
/// let optimum = exact::solve(&mdp)?;
/// let earned = exact::evaluate(&mdp, &optimum)?.reward;
/// assert!((earned - optimum.value()).abs() < 1e-12);
/// # Ok::<(), metamdp::Error>(())
/// ```
pub fn solve<M: Finite>(mdp: &M) -> Result<Solution<M>> {
    solve_within(mdp, MAX_BELIEFS)
}

/// As [`solve`], with another limit than [`MAX_BELIEFS`].
pub fn solve_within<M: Finite>(mdp: &M, max_beliefs: usize) -> Result<Solution<M>> {
    let solve = || {
        Ok(match PartValues::solve(mdp, max_beliefs)? {
            Some((parts, value)) => (largest(parts.values()), Values::OfParts(parts), value),
            None => {
                let (beliefs, value) = solve_beliefs(mdp, max_beliefs)?;
                (largest(beliefs.values().copied()), Values::OfBeliefs(beliefs), value)
            }
        })
    };
    let (largest, values, value) = solve().map_err(|error| match error {
        Error::TooLarge(why) => Error::TooLarge(format!("{why}, or raise `max_beliefs`")),
        other => other,
    })?;
    let (values, landmarks) = (Arc::new(values), Arc::new(Landmarks::new(mdp)));
    Ok(Solution { values, value, landmarks, rounding: 1e-9 * largest, softmax: Softmax::GREEDY })
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).fold(0.0, f64::max)
}

/// The value of every belief, and of the prior.
fn solve_beliefs<M: Finite>(mdp: &M, max_beliefs: usize) -> Result<(HashMap<M::Key, f64>, f64)> {
    let mut budget = Budget::new(mdp, "Solving", max_beliefs);
    // A belief whose successors are still being solved has the value NaN.
    let mut values = HashMap::new();
    // Depth first, on a stack of our own because an episode can outlast the thread's.
    let mut stack = vec![Frame::open(mdp, mdp.initial_belief())?];
    let mut value = 0.0;
    while let Some(frame) = stack.last_mut() {
        let Some(successor) = frame.successors.pop() else {
            value = frame.action_values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            values.extend(stack.pop().map(|frame| (frame.key, value)));
            continue;
        };
        let key = mdp.symmetric_key(&successor.belief);
        match values.get(&key) {
            Some(known) if known.is_nan() => return Err(endless(&successor.belief)),
            Some(known) => frame.action_values[successor.action] += successor.probability * known,
            None => {
                budget.visit(&Everything { mdp, merges: true })?;
                values.insert(key, f64::NAN);
                let next = Frame::open(mdp, successor.belief.clone())?;
                frame.successors.push(successor);
                stack.push(next);
            }
        }
    }
    Ok((values, value))
}

/// A belief that is being solved.
struct Frame<M: Finite> {
    key: M::Key,
    /// Stopping, then each computation, without the successors that are left.
    action_values: Vec<f64>,
    successors: Vec<Successor<M>>,
}

struct Successor<M: Finite> {
    action: usize,
    belief: M::Belief,
    probability: f64,
}

impl<M: Finite> Frame<M> {
    fn open(mdp: &M, belief: M::Belief) -> Result<Self> {
        let mut action_values = vec![checked("stop value", mdp.stop_value(&belief), &belief)?];
        let mut successors = Vec::new();
        for computation in mdp.computations(&belief) {
            let action = action_values.len();
            action_values.push(-checked("cost", mdp.cost(&belief, computation), &belief)?);
            let outcomes = outcomes(mdp, &belief, computation)?.into_iter();
            successors.extend(outcomes.map(|(belief, probability)| Successor { action, belief, probability }));
        }
        Ok(Self { key: mdp.symmetric_key(&belief), action_values, successors })
    }
}

/// The outcomes that can happen, once they are known to be a distribution.
pub(crate) fn outcomes<M: Finite>(
    mdp: &M,
    belief: &M::Belief,
    computation: M::Computation,
) -> Result<Vec<(M::Belief, f64)>> {
    let outcomes: Vec<_> = mdp.outcomes(belief, computation).filter(|&(_, probability)| probability != 0.0).collect();
    if is_distribution(outcomes.iter().map(|&(_, probability)| probability)) {
        return Ok(outcomes);
    }
    Err(Error::Model(format!(
        "the outcomes of {computation:?} in {belief:?} need probabilities that are at least 0 and sum to 1"
    )))
}

pub(super) fn is_distribution(probabilities: impl Iterator<Item = f64>) -> bool {
    let total: f64 = probabilities.map(|probability| if probability < 0.0 { f64::NAN } else { probability }).sum();
    (total - 1.0).abs() <= 1e-9
}

fn endless(belief: &impl fmt::Debug) -> Error {
    Error::Model(format!(
        "computations lead from {belief:?} back to a belief with the same key; they must run out eventually, \
         so put the number taken in the belief and its key"
    ))
}

/// All the beliefs of a model, with symmetric ones merged or not.
pub(crate) struct Everything<'a, M> {
    pub mdp: &'a M,
    pub merges: bool,
}

impl<M: Finite> Graph<M> for Everything<'_, M> {
    fn mdp(&self) -> &M {
        self.mdp
    }

    fn followed(&self, belief: &M::Belief) -> Vec<M::Computation> {
        self.mdp.computations(belief).collect()
    }

    fn key(&self, belief: &M::Belief) -> M::Key {
        if self.merges { self.mdp.symmetric_key(belief) } else { self.mdp.key(belief) }
    }
}

impl<M: Finite> Solution<M> {
    /// The optimal expected reward, from the prior.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The same, as the other solvers give it.
    pub fn optimum(&self) -> Optimum {
        Optimum::new(self.value, 0.0)
    }

    /// The number of beliefs, after merging.
    pub fn beliefs(&self) -> usize {
        match &*self.values {
            Values::OfBeliefs(values) => values.len(),
            Values::OfParts(values) => values.len(),
        }
    }

    /// The optimal expected reward from `belief` on; `None` if `mdp` is another model, or its prior cannot
    /// lead there.
    pub fn value_of(&self, mdp: &M, belief: &M::Belief) -> Option<f64> {
        self.landmarks.are_in(mdp).then(|| self.around(mdp, belief)(belief, None))?
    }

    /// The expected reward of taking each action in `belief` and then acting optimally, with stopping last;
    /// `None` where [`value_of`](Self::value_of) is.
    pub fn action_values(&self, mdp: &M, belief: &M::Belief) -> Option<Vec<(Action<M::Computation>, f64)>> {
        self.value_of(mdp, belief)?;
        let value = self.around(mdp, belief);
        let compute =
            |computation| Some((Action::Compute(computation), action_value(mdp, belief, computation, &value)?));
        mdp.computations(belief).map(compute).chain([Some((Action::Stop, mdp.stop_value(belief)))]).collect()
    }

    /// The policy that takes a softmax of the action values, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// Gives the value of `belief` itself, or of one that a computation leads to from it.
    fn around(&self, mdp: &M, belief: &M::Belief) -> impl Fn(&M::Belief, Option<M::Computation>) -> Option<f64> {
        let nodes = if let Values::OfParts(values) = &*self.values { values.locate(mdp, belief) } else { None };
        move |reached, last| match &*self.values {
            Values::OfBeliefs(values) => values.get(&mdp.symmetric_key(reached)).copied(),
            Values::OfParts(values) => values.value(mdp, nodes.as_ref()?, reached, last),
        }
    }

    /// An error unless the values satisfy the Bellman equation of `mdp` in `belief` and, where an episode
    /// starts, `mdp` has the landmarks of the solved model.
    fn advantages(&self, mdp: &M, belief: &M::Belief) -> Result<Vec<(M::Computation, f64)>> {
        let (key, stop, value) = (mdp.symmetric_key(belief), mdp.stop_value(belief), self.around(mdp, belief));
        let advantage = |computation| Some((computation, action_value(mdp, belief, computation, &value)? - stop));
        let fits = |advantages: &Vec<(M::Computation, f64)>| {
            let best = advantages.iter().map(|&(_, advantage)| advantage).fold(0.0, f64::max);
            value(belief, None).is_some_and(|value| (stop + best - value).abs() <= self.rounding)
                && (!self.landmarks.is_prior(&key) || self.landmarks.are_in(mdp))
        };
        let advantages = mdp.computations(belief).map(advantage).collect::<Option<_>>();
        advantages.filter(fits).ok_or_else(|| another_model("other beliefs, costs or limits"))
    }
}

fn action_value<M: Finite>(
    mdp: &M,
    belief: &M::Belief,
    computation: M::Computation,
    value: &impl Fn(&M::Belief, Option<M::Computation>) -> Option<f64>,
) -> Option<f64> {
    let outcomes = mdp.outcomes(belief, computation).filter(|&(_, probability)| probability != 0.0);
    let terms = outcomes.map(|(next, probability)| Some(probability * value(&next, Some(computation))?));
    Some(terms.sum::<Option<f64>>()? - mdp.cost(belief, computation))
}

impl<M: Finite> Policy<M> for Solution<M> {
    /// Stops where [`try_act`](Self::try_act) gives an error.
    fn act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Action<M::Computation> {
        self.try_act(mdp, belief, rng).unwrap_or(Action::Stop)
    }

    fn try_act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Result<Action<M::Computation>> {
        Ok(self.softmax.act(self.advantages(mdp, belief)?.into_iter(), rng))
    }

    fn probabilities(&self, mdp: &M, belief: &M::Belief) -> Option<ActionProbabilities<M>> {
        Some(self.softmax.probabilities(self.advantages(mdp, belief).ok()?.into_iter()))
    }

    fn is_symmetric(&self) -> bool {
        true
    }
}

impl<M: Finite> Clone for Solution<M> {
    fn clone(&self) -> Self {
        Self { values: Arc::clone(&self.values), landmarks: Arc::clone(&self.landmarks), ..*self }
    }
}

impl<M: Finite> fmt::Debug for Solution<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution").field("value", &self.value).field("beliefs", &self.beliefs()).finish_non_exhaustive()
    }
}
