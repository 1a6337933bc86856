//! The weighted sum of features by which [`Bmps`](super::Bmps) rates a computation.

use crate::{
    error::Result,
    mdp::{Belief, Features, Measure, MetalevelMdp, VOI_NAMES, Voi, checked},
};
use std::{fmt, sync::Arc};

/// Weights that know the names of their features.
pub trait NamedWeights {
    fn named(&self) -> Vec<(&str, f64)>;
}

/// Weights on features of the model `M`. Full VOI is kept apart, since it is dear and bears only on stopping.
pub trait Weights<M: MetalevelMdp>: Send + Sync {
    /// The weighted sum of all the other features.
    fn without_full(&self, mdp: &M, belief: &M::Belief, computation: M::Computation) -> Result<f64>;

    /// Full VOI, if it has any weight.
    fn full(&self) -> Option<FullVoi<M>>;

    /// The weights, if the features are VOI's three.
    fn as_voi(&self) -> Option<[f64; 3]>;

    fn is_symmetric(&self) -> bool;
}

pub struct FullVoi<M: MetalevelMdp> {
    pub weight: f64,
    pub value: fn(&M, &M::Belief) -> f64,
    pub bounds: fn(&M, &M::Belief) -> (f64, f64),
}

impl NamedWeights for [f64; 3] {
    fn named(&self) -> Vec<(&str, f64)> {
        VOI_NAMES.into_iter().zip(*self).collect()
    }
}

impl<M: Voi> Weights<M> for [f64; 3] {
    fn without_full(&self, mdp: &M, belief: &M::Belief, computation: M::Computation) -> Result<f64> {
        let myopic = weighted(self[0], "myopic VOI", belief, || mdp.voi_myopic(belief, computation))?;
        Ok(myopic + weighted(self[1], "item VOI", belief, || mdp.voi_item(belief, computation))?)
    }

    fn full(&self) -> Option<FullVoi<M>> {
        (self[2] != 0.0).then_some(FullVoi { weight: self[2], value: M::voi_full, bounds: M::voi_full_bounds })
    }

    fn as_voi(&self) -> Option<[f64; 3]> {
        Some(*self)
    }

    fn is_symmetric(&self) -> bool {
        true
    }
}

/// Spares computing a feature that has no weight.
fn weighted(weight: f64, name: &str, belief: &impl Belief, feature: impl FnOnce() -> f64) -> Result<f64> {
    Ok(if weight == 0.0 { 0.0 } else { weight * checked(name, feature(), belief)? })
}

/// Any [`Features`] with a weight on each: the parameter of a [`Bmps`](super::Bmps) [over](super::Bmps::over) them.
pub struct Weighted<M: MetalevelMdp> {
    pub(super) features: Features<M>,
    pub(super) weights: Arc<[f64]>,
}

impl<M: MetalevelMdp> NamedWeights for Weighted<M> {
    fn named(&self) -> Vec<(&str, f64)> {
        self.features.names().zip(self.weights.iter().copied()).collect()
    }
}

impl<M: MetalevelMdp> Weights<M> for Weighted<M> {
    fn without_full(&self, mdp: &M, belief: &M::Belief, computation: M::Computation) -> Result<f64> {
        let mut sum = 0.0;
        for (feature, &weight) in self.features.iter().zip(self.weights.iter()) {
            if weight != 0.0 && matches!(feature.measure, Measure::OfComputation(_)) {
                sum += weight * feature.of(mdp, belief, computation)?;
            }
        }
        Ok(sum)
    }

    fn full(&self) -> Option<FullVoi<M>> {
        self.features.iter().zip(self.weights.iter()).find_map(|(feature, &weight)| match feature.measure {
            Measure::Full { value, bounds } if weight != 0.0 => Some(FullVoi { weight, value, bounds }),
            _ => None,
        })
    }

    fn as_voi(&self) -> Option<[f64; 3]> {
        self.weights[..].try_into().ok().filter(|_| self.features.are_voi())
    }

    fn is_symmetric(&self) -> bool {
        self.features.is_symmetric()
    }
}

impl<M: MetalevelMdp> Clone for Weighted<M> {
    fn clone(&self) -> Self {
        Self { features: self.features.clone(), weights: self.weights.clone() }
    }
}

impl<M: MetalevelMdp> PartialEq for Weighted<M> {
    fn eq(&self, other: &Self) -> bool {
        self.named() == other.named()
    }
}

impl<M: MetalevelMdp> fmt::Debug for Weighted<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.named()).finish()
    }
}
