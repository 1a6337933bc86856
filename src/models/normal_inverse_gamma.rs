//! A belief about an item whose samples are Gaussian with unknown variance.

use crate::{
    error::{Error, Result, finite, positive, within},
    item::{EVERYWHERE, ItemBelief},
    math::{quadrature::expectation, student},
    rng::SimRng,
};

/// An item whose samples are N(value, σ²), with σ² ~ InverseGamma(`alpha`, `beta`) and
/// value | σ² ~ N(`mean`, σ²/`kappa`). The value alone follows a Student distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NormalInverseGamma {
    pub(crate) mean: f64,
    pub(crate) kappa: f64,
    pub(crate) alpha: f64,
    pub(crate) beta: f64,
}

impl NormalInverseGamma {
    /// The belief with these parameters. `alpha` must exceed 1/2, or the value has no mean.
    pub fn new(mean: f64, kappa: f64, alpha: f64, beta: f64) -> Result<Self> {
        if alpha <= 0.5 {
            let problem = format!(
                "must exceed 0.5, but is {alpha:?}: with tails so heavy the value has no finite mean, so VOI and VPI are infinite"
            );
            return Err(Error::parameter("alpha", problem));
        }
        Ok(Self {
            mean: finite("mean", mean)?,
            kappa: positive("kappa", kappa)?,
            alpha: within("alpha", alpha, 0.5..=1e7)?,
            beta: positive("beta", beta)?,
        })
    }

    /// How many samples the belief about the value is worth.
    pub fn kappa(&self) -> f64 {
        self.kappa
    }

    /// The shape of the belief about the variance.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The scale of the belief about the variance.
    pub fn beta(&self) -> f64 {
        self.beta
    }

    fn freedom(&self) -> f64 {
        2.0 * self.alpha
    }

    fn predictive_scale(&self) -> f64 {
        self.spread() * (self.kappa + 1.0).sqrt()
    }

    /// The expected gain from a Student move of this `scale` in the mean.
    fn expected_gain(&self, rival: f64, scale: f64) -> f64 {
        if scale == 0.0 { 0.0 } else { scale * student::loss(self.freedom(), (self.mean - rival).abs() / scale) }
    }

    /// The scale of the Student move that so many `samples` will make in the mean.
    fn move_scale(&self, samples: f64) -> f64 {
        self.spread() * (samples / (self.kappa + samples)).sqrt()
    }
}

impl ItemBelief for NormalInverseGamma {
    type Observation = f64;
    /// The standard deviation of a sample.
    type Nuisance = f64;

    fn mean(&self) -> f64 {
        self.mean
    }

    /// The scale of the Student distribution, which is finite even where its variance is not.
    fn spread(&self) -> f64 {
        (self.beta / (self.alpha * self.kappa)).sqrt()
    }

    fn cdf(&self, x: f64) -> f64 {
        student::tail(self.freedom(), (self.mean - x) / self.spread())
    }

    fn update(&self, observation: f64) -> Self {
        let (surprise, kappa) = (observation - self.mean, self.kappa + 1.0);
        let beta = self.beta + 0.5 * self.kappa * surprise * surprise / kappa;
        Self { mean: self.mean + surprise / kappa, kappa, alpha: self.alpha + 0.5, beta }
    }

    fn average(&self, f: impl Fn(f64) -> f64) -> f64 {
        let scale = self.predictive_scale();
        let density = |t: f64| student::ln_density(self.freedom(), t).exp();
        expectation(density, EVERYWHERE, 0.0, 1.0, |t| f(self.mean + scale * t))
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        self.mean + rng.normal() / (self.kappa * rng.gamma(self.alpha, self.beta)).sqrt()
    }

    fn sample_nuisance(&self, value: f64, rng: &mut SimRng) -> f64 {
        rng.gamma(self.alpha + 0.5, self.beta + 0.5 * self.kappa * (value - self.mean).powi(2)).sqrt().recip()
    }

    fn sample_observation(&self, value: f64, sigma: &f64, rng: &mut SimRng) -> f64 {
        value + sigma * rng.normal()
    }

    fn voi_myopic(&self, rival: f64) -> f64 {
        self.expected_gain(rival, self.move_scale(1.0))
    }

    fn voi_samples(&self, rival: f64, samples: usize) -> Option<f64> {
        Some(self.expected_gain(rival, self.move_scale(samples as f64)))
    }

    fn voi_item(&self, rival: f64) -> f64 {
        self.expected_gain(rival, self.spread())
    }
}
