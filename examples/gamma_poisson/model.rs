//! A Gamma belief about an item whose samples are Poisson counts.

use metamdp::{ItemBelief, SimRng};
use rand_distr::{Distribution, Poisson};
use statrs::function::gamma::gamma_lr;

/// The item's value, its mean count, is believed to be Gamma(`shape`, `rate`).
#[derive(Clone, Copy, Debug)]
pub struct GammaPoisson {
    pub shape: f64,
    pub rate: f64,
}

impl ItemBelief for GammaPoisson {
    type Observation = f64;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.shape / self.rate
    }

    fn spread(&self) -> f64 {
        self.shape.sqrt() / self.rate
    }

    fn cdf(&self, x: f64) -> f64 {
        if x > 0.0 { gamma_lr(self.shape, self.rate * x) } else { 0.0 }
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn update(&self, count: f64) -> Self {
        Self { shape: self.shape + count, rate: self.rate + 1.0 }
    }

    fn average(&self, f: impl Fn(f64) -> f64) -> f64 {
        // The next count is negative binomial. Each probability follows from the one before.
        let (mut count, mut sum, mut ln_chance) = (0.0, 0.0, -self.shape * self.rate.recip().ln_1p());
        while count <= self.mean() || ln_chance > -32.0 {
            sum += ln_chance.exp() * f(count);
            ln_chance += ((self.shape + count) / ((count + 1.0) * (self.rate + 1.0))).ln();
            count += 1.0;
        }
        sum
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        rng.gamma(self.shape, self.rate)
    }

    fn sample_nuisance(&self, _value: f64, _rng: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> f64 {
        Poisson::new(value).map_or(0.0, |poisson| poisson.sample(rng))
    }

    fn ln_density(&self, count: &f64, value: f64) -> Option<f64> {
        Some(count * value.ln() - value)
    }
}
