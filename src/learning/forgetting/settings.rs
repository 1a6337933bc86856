//! How a filter forgets, and what it believes at first.

use crate::{
    error::{Result, within},
    models::NormalInverseGamma,
};
use std::fmt;

/// Where the retention w, the share of the past that survives a step, comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Forgetting {
    /// It is this number, from 0 (only the latest observation counts) to 1 (all count alike).
    Fixed(f64),
    /// It is learned from the whole series.
    OneLayer,
    /// It is learned, and what was learned about it is itself forgotten. The share of that which survives
    /// a step is the *stability* (b in the source), and is learned too.
    #[default]
    TwoLayers,
}

impl Forgetting {
    /// Ordinary Bayesian updating.
    pub const NONE: Self = Self::Fixed(1.0);
}

impl fmt::Display for Forgetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Fixed(1.0) => f.pad("none"),
            Self::Fixed(retention) => f.pad(&format!("retention {retention}")),
            Self::OneLayer => f.pad("one layer"),
            Self::TwoLayers => f.pad("two layers"),
        }
    }
}

/// The settings of a [`Filter`](super::Filter), which checks them. Change the fields as you need.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FilterSettings {
    /// Where the retention comes from.
    pub forgetting: Forgetting,
    /// The belief that forgetting leads back to. The default, (0, 0.1, 2, 1), suits values within about 10
    /// of zero whose noise is about 1; an [`OpenPrior`](super::OpenPrior) suits any.
    pub prior: NormalInverseGamma,
    /// The Beta prior of the retention, by default (0.9, 0.1). Each count is from 0.001 to a million.
    pub retention_prior: [f64; 2],
    /// The Beta prior of the stability, with the same default and limits.
    pub stability_prior: [f64; 2],
    /// The fixed share of what was learned about the stability that survives a step, by default 0.999.
    pub gamma: f64,
}

impl FilterSettings {
    /// The default priors, with this kind of forgetting.
    pub fn new(forgetting: Forgetting) -> Self {
        let prior = NormalInverseGamma { mean: 0.0, kappa: 0.1, alpha: 2.0, beta: 1.0 };
        Self { forgetting, prior, retention_prior: [0.9, 0.1], stability_prior: [0.9, 0.1], gamma: 0.999 }
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Forgetting::Fixed(retention) = self.forgetting {
            within("retention", retention, 0.0..=1.0)?;
        }
        for (name, counts) in [("retention_prior", self.retention_prior), ("stability_prior", self.stability_prior)] {
            counts.iter().try_for_each(|&count| within(name, count, 1e-3..=1e6).map(drop))?;
        }
        within("gamma", self.gamma, 0.0..=1.0).map(drop)
    }
}

impl Default for FilterSettings {
    fn default() -> Self {
        Self::new(Forgetting::default())
    }
}
