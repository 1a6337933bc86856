//! A Gaussian belief about an item whose samples have known Gaussian noise.

use crate::{
    engine::simd::{self, Prior},
    error::{Result, finite, positive},
    item::{EVERYWHERE, ItemBelief, ItemRequest, numeric},
    math::{
        argmax::{Leaders, maximum},
        expected_maximum::{excess_of_three, excess_of_two},
        normal::{density, expected_gain, loss, tail},
        quadrature::expectation,
    },
    mdp::Offer,
    rng::SimRng,
};

/// The item of Callaway, Rangel & Griffiths (2021): its value is believed to be
/// N(`mean`, 1/`precision`), and a sample is N(value, `sigma`²).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian {
    mean: f64,
    precision: f64,
    sigma: f64,
}

impl Gaussian {
    /// A belief of this mean and precision (one over its variance), with samples of noise `sigma`.
    pub fn new(mean: f64, precision: f64, sigma: f64) -> Result<Self> {
        Ok(Self {
            mean: finite("mean", mean)?,
            precision: positive("precision", precision)?,
            sigma: positive("sigma", sigma)?,
        })
    }

    /// The standard normal prior, with samples of noise `sigma`.
    pub fn standard(sigma: f64) -> Result<Self> {
        Self::new(0.0, 1.0, sigma)
    }

    /// One over the variance of the belief.
    pub fn precision(&self) -> f64 {
        self.precision
    }

    /// The standard deviation of a sample about the true value.
    pub fn sigma(&self) -> f64 {
        self.sigma
    }

    fn variance(&self) -> f64 {
        1.0 / self.precision
    }

    /// The standard deviation of the move that so many `samples` will make in the mean.
    pub(crate) fn move_sd(&self, samples: f64) -> f64 {
        (self.variance() / (1.0 + self.precision * self.sigma * self.sigma / samples)).sqrt()
    }

    /// Bounds on full VOI from the leader's contests with each other item.
    fn pair_bounds(items: &[Self]) -> (f64, f64) {
        let Leaders { leader, best, .. } = Leaders::of(items.iter().map(Self::mean));
        let others = || items.iter().enumerate().filter(|&(index, _)| index != leader);
        let (mut closest, mut lower, mut sum) = (leader, 0.0, 0.0);
        for (index, item) in others() {
            let pair = excess_of_two([best, item.mean], [items[leader].variance(), item.variance()]);
            sum += pair;
            if pair >= lower {
                (closest, lower) = (index, pair);
            }
        }
        // By Jensen's inequality, facing the expected maximum so far gains less than facing the maximum itself.
        for (_, item) in others().filter(|&(index, _)| index != closest) {
            lower += expected_gain(lower + (best - item.mean), item.spread());
        }
        // For any level, the maximum is at most that level plus every item's excess over it.
        let excess = |item: &Self| item.spread() * loss((lower + (best - item.mean)) / item.spread());
        (lower, (lower + items.iter().map(excess).sum::<f64>()).min(sum).max(lower))
    }
}

impl ItemBelief for Gaussian {
    type Observation = f64;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.mean
    }

    fn spread(&self) -> f64 {
        self.variance().sqrt()
    }

    fn cdf(&self, x: f64) -> f64 {
        tail((self.mean - x) * self.precision.sqrt())
    }

    fn update(&self, observation: f64) -> Self {
        let evidence = self.sigma.powi(-2);
        let precision = self.precision + evidence;
        Self { mean: self.mean + (observation - self.mean) * evidence / precision, precision, ..*self }
    }

    fn average(&self, f: impl Fn(f64) -> f64) -> f64 {
        let sd = self.spread().hypot(self.sigma);
        expectation(density, EVERYWHERE, 0.0, 1.0, |z| f(self.mean + sd * z))
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        self.mean + self.spread() * rng.normal()
    }

    fn sample_nuisance(&self, _value: f64, _rng: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> f64 {
        value + self.sigma * rng.normal()
    }

    fn ln_density(&self, observation: &f64, value: f64) -> Option<f64> {
        Some(-0.5 * ((observation - value) / self.sigma).powi(2))
    }

    fn voi_myopic(&self, rival: f64) -> f64 {
        expected_gain(self.mean - rival, self.move_sd(1.0))
    }

    fn voi_samples(&self, rival: f64, samples: usize) -> Option<f64> {
        Some(expected_gain(self.mean - rival, self.move_sd(samples as f64)))
    }

    fn voi_item(&self, rival: f64) -> f64 {
        expected_gain(self.mean - rival, self.spread())
    }

    fn voi_full(items: &[Self]) -> f64 {
        let full = match items {
            [] | [_] => return 0.0,
            [a, b] => return excess_of_two([a.mean, b.mean], [a.variance(), b.variance()]),
            [a, b, c] => excess_of_three([a.mean, b.mean, c.mean], [a.variance(), b.variance(), c.variance()]),
            // Measured from the highest mean, since its size would cost the integral its digits.
            _ => {
                let best = maximum(items.iter().map(Self::mean));
                numeric::voi_full(
                    &items.iter().map(|item| Self { mean: item.mean - best, ..*item }).collect::<Vec<_>>(),
                )
            }
        };
        let (lower, upper) = Self::pair_bounds(items);
        full.max(lower).min(upper)
    }

    fn voi_full_bounds(items: &[Self]) -> Option<(f64, f64)> {
        Some(if items.len() > 2 { Self::pair_bounds(items) } else { [Self::voi_full(items); 2].into() })
    }

    fn as_gaussian(&self) -> Option<[f64; 3]> {
        Some([self.mean, self.precision, self.sigma])
    }

    fn offers(request: ItemRequest<'_, Self>) -> Vec<Offer<'_>> {
        vec![simd::offer(request, |&Self { mean, precision, sigma }| Prior { mean, precision, sigma })]
    }
}
