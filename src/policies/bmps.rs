//! Bayesian metalevel policy search (Callaway, Gul, Krueger, Griffiths & Lieder, 2018).

use super::softmax::Softmax;
use crate::{
    error::{Error, Result, finite},
    mdp::{Action, Belief, Voi, checked},
    policy::{ActionProbabilities, Policy, Token},
    rng::SimRng,
};
use std::any::Any;

/// The policy that rates each computation by an approximate value of computation,
///
/// ```text
/// VOC(c) = w_myopic·myopic(c) + w_item·item(c) + w_full·full − cost(c) − w_cost
/// ```
///
/// and stopping at 0. It serves every model that has [`Voi`] features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bmps {
    myopic: f64,
    item: f64,
    full: f64,
    cost: f64,
    softmax: Softmax,
}

impl Bmps {
    /// The policy with these weights on myopic, item and full VOI, which must sum to 1, and `cost_weight`
    /// for the cost of future computations. It takes a softmax at inverse temperature `beta`, or is
    /// [`GREEDY`](crate::GREEDY).
    pub fn new(voi_weights: [f64; 3], cost_weight: f64, beta: f64) -> Result<Self> {
        let [myopic, item, full] = voi_weights;
        if !(voi_weights.iter().all(|&weight| weight >= 0.0) && (myopic + item + full - 1.0).abs() <= 1e-6) {
            let problem = format!(
                "on myopic, item and full VOI must be at least 0 and sum to 1, but are {myopic}, {item} and {full}"
            );
            return Err(Error::parameter("weights", problem));
        }
        if finite("weights", cost_weight)? < 0.0 {
            return Err(Error::parameter(
                "weights",
                format!("must end in a cost weight of at least 0, not {cost_weight}"),
            ));
        }
        Ok(Self { myopic, item, full, cost: cost_weight, softmax: Softmax::new(beta)? })
    }

    /// The meta-greedy policy, which goes on only while one more computation pays for itself.
    pub fn myopic(beta: f64) -> Result<Self> {
        Self::new([1.0, 0.0, 0.0], 0.0, beta)
    }

    /// The weights on myopic, item and full VOI.
    pub fn voi_weights(&self) -> [f64; 3] {
        [self.myopic, self.item, self.full]
    }

    /// The constant that stands for the cost of future computations.
    pub fn cost_weight(&self) -> f64 {
        self.cost
    }

    /// The inverse temperature.
    pub fn beta(&self) -> f64 {
        self.softmax.beta()
    }

    /// The approximate value of every computation on offer; an error if a feature with any weight is NaN.
    pub fn voc<M: Voi>(&self, mdp: &M, belief: &M::Belief) -> Result<Vec<(M::Computation, f64)>> {
        let shared = weighted(self.full, "full VOI", belief, || mdp.voi_full(belief))?;
        let voc = |computation| Ok((computation, self.voc_without_full(mdp, belief, computation)? + shared));
        mdp.computations(belief).map(voc).collect()
    }

    fn voc_without_full<M: Voi>(&self, mdp: &M, belief: &M::Belief, computation: M::Computation) -> Result<f64> {
        let myopic = weighted(self.myopic, "myopic VOI", belief, || mdp.voi_myopic(belief, computation))?;
        let item = weighted(self.item, "item VOI", belief, || mdp.voi_item(belief, computation))?;
        Ok(myopic + item - checked("cost", mdp.cost(belief, computation), belief)? - self.cost)
    }

    /// Whether full VOI lifts `margin` above 0, computing it only if its bounds leave that open.
    fn continues<M: Voi>(&self, mdp: &M, belief: &M::Belief, margin: f64) -> Result<bool> {
        if margin > 0.0 || self.full == 0.0 {
            return Ok(margin > 0.0);
        }
        let suffices = |full: f64| margin + self.full * full > 0.0;
        let (lower, upper) = mdp.voi_full_bounds(belief);
        // A bound of NaN settles nothing.
        if suffices(lower) || !(suffices(upper) || upper.is_nan()) {
            return Ok(suffices(lower));
        }
        Ok(suffices(checked("full VOI", mdp.voi_full(belief), belief)?))
    }
}

/// Spares computing a feature that has no weight.
fn weighted(weight: f64, name: &str, belief: &impl Belief, feature: impl FnOnce() -> f64) -> Result<f64> {
    Ok(if weight == 0.0 { 0.0 } else { weight * checked(name, feature(), belief)? })
}

impl<M: Voi> Policy<M> for Bmps {
    /// Stops where [`try_act`](Self::try_act) gives an error.
    fn act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Action<M::Computation> {
        self.try_act(mdp, belief, rng).unwrap_or(Action::Stop)
    }

    /// Full VOI is the same for every computation, so it bears only on whether to stop.
    fn try_act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Result<Action<M::Computation>> {
        let mut fault = None;
        let advantages = mdp.computations(belief).map_while(|computation| {
            let voc = self.voc_without_full(mdp, belief, computation);
            Some((computation, voc.map_err(|error| fault = Some(error)).ok()?))
        });
        let contender = self.softmax.contender(advantages, rng);
        fault.map_or(Ok(()), Err)?;
        Ok(match contender {
            Some((computation, margin)) if self.continues(mdp, belief, margin)? => Action::Compute(computation),
            _ => Action::Stop,
        })
    }

    /// `None` where [`voc`](Self::voc) gives an error.
    fn probabilities(&self, mdp: &M, belief: &M::Belief) -> Option<ActionProbabilities<M>> {
        Some(self.softmax.probabilities(self.voc(mdp, belief).ok()?.into_iter()))
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn as_any(&self, _: Token) -> Option<&dyn Any> {
        Some(self)
    }
}
