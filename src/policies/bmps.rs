//! Bayesian metalevel policy search (Callaway, Gul, Krueger, Griffiths & Lieder, 2018).

use super::{
    softmax::Softmax,
    weights::{NamedWeights, Weighted, Weights},
};
use crate::{
    error::{Error, Result, finite},
    mdp::{Action, BmpsWeights, Features, MetalevelMdp, checked},
    policy::{ActionProbabilities, Policy},
    rng::SimRng,
};

/// The policy that rates each computation by an approximate value of computation,
///
/// ```text
/// VOC(c) = w_myopic·myopic(c) + w_item·item(c) + w_full·full − cost(c) − w_cost
/// ```
///
/// and stopping at 0. It serves every model that has [`Voi`](crate::Voi) features, and can be made
/// [over](Self::over) any other [`Features`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bmps<W = [f64; 3]> {
    weights: W,
    cost: f64,
    softmax: Softmax,
}

impl Bmps {
    /// The policy with these weights on myopic, item and full VOI, which must sum to 1, and `cost_weight`
    /// for the cost of future computations. It takes a softmax at inverse temperature `beta`, or is
    /// [`GREEDY`](crate::GREEDY).
    pub fn new(voi_weights: [f64; 3], cost_weight: f64, beta: f64) -> Result<Self> {
        Self::checked(voi_weights, cost_weight, beta)
    }

    /// The meta-greedy policy, which goes on only while one more computation pays for itself.
    pub fn myopic(beta: f64) -> Result<Self> {
        Self::new([1.0, 0.0, 0.0], 0.0, beta)
    }

    /// The weights on myopic, item and full VOI.
    pub fn voi_weights(&self) -> [f64; 3] {
        self.weights
    }
}

impl<M: MetalevelMdp> Bmps<Weighted<M>> {
    /// As [`new`](Bmps::new), with one of the `weights` on each of any `features`.
    pub fn over(features: &Features<M>, weights: &[f64], cost_weight: f64, beta: f64) -> Result<Self> {
        features.check()?;
        if weights.len() != features.names().len() {
            let problem = format!("must be one for each of {} and a cost weight", listed(features.names()));
            return Err(Error::parameter("weights", format!("{problem}, but are {} in all", weights.len() + 1)));
        }
        Self::checked(Weighted { features: features.clone(), weights: weights.into() }, cost_weight, beta)
    }
}

/// "a, b and c".
fn listed(words: impl Iterator<Item = impl ToString>) -> String {
    match &words.map(|word| word.to_string()).collect::<Vec<_>>()[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        few => few.concat(),
    }
}

impl<W: NamedWeights> Bmps<W> {
    fn checked(weights: W, cost_weight: f64, beta: f64) -> Result<Self> {
        let named = weights.named();
        let numbers = || named.iter().map(|&(_, weight)| weight);
        if !(numbers().all(|weight| weight >= 0.0) && (numbers().sum::<f64>() - 1.0).abs() <= 1e-6) {
            let (names, numbers) = (listed(named.iter().map(|&(name, _)| name)), listed(numbers()));
            return Err(Error::parameter(
                "weights",
                format!("on {names} must be at least 0 and sum to 1, but are {numbers}"),
            ));
        }
        if finite("weights", cost_weight)? < 0.0 {
            let problem = format!("must end in a cost weight of at least 0, not {cost_weight}");
            return Err(Error::parameter("weights", problem));
        }
        Ok(Self { weights, cost: cost_weight, softmax: Softmax::new(beta)? })
    }

    /// The name of each feature, with its weight.
    pub fn named_weights(&self) -> Vec<(&str, f64)> {
        self.weights.named()
    }
}

impl<W> Bmps<W> {
    /// The same weights at the inverse temperature `beta`.
    pub fn at_beta(self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self })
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
    pub fn voc<M: MetalevelMdp>(&self, mdp: &M, belief: &M::Belief) -> Result<Vec<(M::Computation, f64)>>
    where
        W: Weights<M>,
    {
        let shared = match self.weights.full() {
            Some(full) => full.weight * checked("full VOI", (full.value)(mdp, belief), belief)?,
            None => 0.0,
        };
        let voc = |computation| Ok((computation, self.voc_without_full(mdp, belief, computation)? + shared));
        mdp.computations(belief).map(voc).collect()
    }

    fn voc_without_full<M: MetalevelMdp>(&self, mdp: &M, belief: &M::Belief, computation: M::Computation) -> Result<f64>
    where
        W: Weights<M>,
    {
        let worth = self.weights.without_full(mdp, belief, computation)?;
        Ok(worth - checked("cost", mdp.cost(belief, computation), belief)? - self.cost)
    }

    /// Whether full VOI lifts `margin` above 0, computing it only if its bounds leave that open.
    fn continues<M: MetalevelMdp>(&self, mdp: &M, belief: &M::Belief, margin: f64) -> Result<bool>
    where
        W: Weights<M>,
    {
        let Some(full) = self.weights.full().filter(|_| margin <= 0.0) else { return Ok(margin > 0.0) };
        let suffices = |value: f64| margin + full.weight * value > 0.0;
        let (lower, upper) = (full.bounds)(mdp, belief);
        // A bound of NaN settles nothing.
        if suffices(lower) || !(suffices(upper) || upper.is_nan()) {
            return Ok(suffices(lower));
        }
        Ok(suffices(checked("full VOI", (full.value)(mdp, belief), belief)?))
    }
}

impl<M: MetalevelMdp, W: Weights<M>> Policy<M> for Bmps<W> {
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

    fn values_of_computation(&self, mdp: &M, belief: &M::Belief) -> Option<Vec<(M::Computation, f64)>> {
        self.voc(mdp, belief).ok()
    }

    fn is_symmetric(&self) -> bool {
        self.weights.is_symmetric()
    }

    fn as_bmps(&self) -> Option<BmpsWeights> {
        Some(BmpsWeights { voi: self.weights.as_voi()?, cost: self.cost, beta: self.beta() })
    }
}
