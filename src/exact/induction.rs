//! Backward induction for any finite model.

use super::{
    Optimum,
    size::{Budget, Graph},
};
use crate::{
    error::{Error, Result},
    mdp::{Action, Finite, checked},
    policies::softmax::{Softmax, acts_on_advantages},
};
use std::{collections::HashMap, fmt, sync::Arc};

/// The optimal value of every belief of a [`Finite`] model, and the policy that earns it. Clones share
/// the values.
pub struct Solution<M: Finite> {
    values: Arc<HashMap<M::Key, f64>>,
    value: f64,
    softmax: Softmax,
}

/// Solves `mdp` by backward induction, merging beliefs that have the same
/// [`symmetric_key`](Finite::symmetric_key). A problem beyond [`MAX_BELIEFS`](super::MAX_BELIEFS) is refused.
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
    let mut budget = Budget::new(mdp);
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
                budget.visit(&Everything(mdp))?;
                values.insert(key, f64::NAN);
                let next = Frame::open(mdp, successor.belief.clone())?;
                frame.successors.push(successor);
                stack.push(next);
            }
        }
    }
    Ok(Solution { values: Arc::new(values), value, softmax: Softmax::GREEDY })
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
pub(super) fn outcomes<M: Finite>(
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

struct Everything<'a, M>(&'a M);

impl<M: Finite> Graph<M> for Everything<'_, M> {
    fn mdp(&self) -> &M {
        self.0
    }

    fn followed(&self, belief: &M::Belief) -> Vec<M::Computation> {
        self.0.computations(belief).collect()
    }

    fn key(&self, belief: &M::Belief) -> M::Key {
        self.0.symmetric_key(belief)
    }
}

impl<M: Finite> Solution<M> {
    /// The optimal expected reward, from the prior.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The same, as the other solvers give it.
    pub fn optimum(&self) -> Optimum {
        Optimum { value: self.value, error: 0.0 }
    }

    /// The number of beliefs, after merging symmetric ones.
    pub fn beliefs(&self) -> usize {
        self.values.len()
    }

    /// The optimal expected reward from `belief` on; `None` if the prior cannot lead to it.
    pub fn value_of(&self, mdp: &M, belief: &M::Belief) -> Option<f64> {
        self.values.get(&mdp.symmetric_key(belief)).copied()
    }

    /// The expected reward of taking each action in `belief` and then acting optimally, with stopping last;
    /// `None` if the prior cannot lead to `belief`.
    pub fn action_values(&self, mdp: &M, belief: &M::Belief) -> Option<Vec<(Action<M::Computation>, f64)>> {
        self.value_of(mdp, belief)?;
        let compute = |computation| (Action::Compute(computation), self.action_value(mdp, belief, computation));
        Some(mdp.computations(belief).map(compute).chain([(Action::Stop, mdp.stop_value(belief))]).collect())
    }

    /// The policy that takes a softmax of the action values, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    fn action_value(&self, mdp: &M, belief: &M::Belief, computation: M::Computation) -> f64 {
        let value = |next: M::Belief| self.value_of(mdp, &next).unwrap_or_else(|| mdp.stop_value(&next));
        let outcomes = mdp.outcomes(belief, computation);
        outcomes.map(|(next, probability)| probability * value(next)).sum::<f64>() - mdp.cost(belief, computation)
    }

    fn advantages(&self, mdp: &M, belief: &M::Belief) -> impl Iterator<Item = (M::Computation, f64)> {
        let stop = mdp.stop_value(belief);
        mdp.computations(belief)
            .map(move |computation| (computation, self.action_value(mdp, belief, computation) - stop))
    }
}

acts_on_advantages!(impl[M: Finite] Policy<M> for Solution<M>);

impl<M: Finite> Clone for Solution<M> {
    fn clone(&self) -> Self {
        Self { values: Arc::clone(&self.values), ..*self }
    }
}

impl<M: Finite> fmt::Debug for Solution<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution").field("value", &self.value).field("beliefs", &self.beliefs()).finish_non_exhaustive()
    }
}
