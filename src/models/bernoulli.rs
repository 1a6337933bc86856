//! A Beta belief about an item whose samples are coin flips.

use crate::{
    error::{Result, within},
    item::{
        FiniteItem, ItemBelief,
        numeric::{self, gain},
    },
    math::{
        argmax::{Leaders, maximum},
        beta::{ln_beta, split},
        beta_table::expected_maximum,
    },
    rng::SimRng,
};
use rand::RngExt;

/// An item whose value is believed to be Beta(`alpha`, `beta`), and whose sample is a success with
/// that probability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bernoulli {
    alpha: f64,
    beta: f64,
}

impl Bernoulli {
    /// The uniform prior, Beta(1, 1).
    pub const UNIFORM: Self = Self { alpha: 1.0, beta: 1.0 };

    /// The belief Beta(`alpha`, `beta`); each is from 0.001 to 10 million.
    pub fn new(alpha: f64, beta: f64) -> Result<Self> {
        Ok(Self { alpha: within("alpha", alpha, 1e-3..=1e7)?, beta: within("beta", beta, 1e-3..=1e7)? })
    }

    /// The prior count of successes plus those seen.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The prior count of failures plus those seen.
    pub fn beta(&self) -> f64 {
        self.beta
    }

    fn total(&self) -> f64 {
        self.alpha + self.beta
    }

    /// Full VOI from a table, if the counts are small and whole, and the result is far above its rounding error.
    fn tabulated_full(items: &[Self]) -> Option<f64> {
        let best = maximum(items.iter().map(Self::mean));
        Some(expected_maximum(items.iter().map(|item| (item.alpha, item.beta)))? - best).filter(|&full| full > 1e-9)
    }
}

impl ItemBelief for Bernoulli {
    type Observation = bool;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.alpha / self.total()
    }

    fn spread(&self) -> f64 {
        (self.alpha * self.beta / (self.total() + 1.0)).sqrt() / self.total()
    }

    fn cdf(&self, x: f64) -> f64 {
        split(self.alpha, self.beta, x, 1.0 - x).below
    }

    fn update(&self, success: bool) -> Self {
        Self { alpha: self.alpha + f64::from(success), beta: self.beta + f64::from(!success) }
    }

    fn average(&self, f: impl Fn(bool) -> f64) -> f64 {
        self.observations().map(|(success, probability)| probability * f(success)).sum()
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        rand_distr::Beta::new(self.alpha, self.beta).map_or(f64::NAN, |beta| rng.sample(beta))
    }

    fn sample_nuisance(&self, _value: f64, _rng: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> bool {
        rng.uniform() < value
    }

    fn ln_density(&self, &success: &bool, value: f64) -> Option<f64> {
        Some(if success { value.ln() } else { (-value).ln_1p() })
    }

    fn support(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    /// A sum over the beta-binomial number of successes.
    fn voi_samples(&self, rival: f64, samples: usize) -> Option<f64> {
        let (n, Self { alpha, beta }) = (samples as f64, *self);
        let mut ln_probability = ln_beta(alpha, beta + n) - ln_beta(alpha, beta);
        let mut voi = 0.0;
        for successes in (0..=samples).map(|successes| successes as f64) {
            voi += ln_probability.exp() * gain(self.mean(), (alpha + successes) / (self.total() + n), rival);
            let failures = n - successes;
            ln_probability += (failures * (alpha + successes) / ((successes + 1.0) * (beta + failures - 1.0))).ln();
        }
        Some(voi)
    }

    fn voi_item(&self, rival: f64) -> f64 {
        let at_rival = split(self.alpha, self.beta, rival, 1.0 - rival);
        let crossing = if self.mean() > rival { at_rival.below } else { at_rival.above };
        (at_rival.kernel / self.total() - (self.mean() - rival).abs() * crossing).max(0.0)
    }

    /// Quadrature is accurate in absolute terms only, so item VOI is the floor for a tiny result.
    fn voi_full(items: &[Self]) -> f64 {
        Self::tabulated_full(items).unwrap_or_else(|| {
            let leaders = Leaders::of(items.iter().map(Self::mean));
            let each = items.iter().enumerate().map(|(index, item)| item.voi_item(leaders.rival(index)));
            each.fold(numeric::voi_full(items), f64::max)
        })
    }

    fn voi_full_bounds(items: &[Self]) -> Option<(f64, f64)> {
        Self::tabulated_full(items).map(|full| (full, full))
    }
}

impl FiniteItem for Bernoulli {
    type Key = (u64, u64);

    fn observations(&self) -> impl Iterator<Item = (bool, f64)> {
        [(true, self.alpha / self.total()), (false, self.beta / self.total())].into_iter()
    }

    fn key(&self) -> Self::Key {
        (self.alpha.to_bits(), self.beta.to_bits())
    }
}
