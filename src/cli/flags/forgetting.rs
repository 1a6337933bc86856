//! The priors of a forgetting filter.

use crate::{
    error::{Error, Result},
    learning::{FilterSettings, Forgetting},
    models::NormalInverseGamma,
};
use serde_json::{Value, json};

#[derive(clap::Args)]
#[command(next_help_heading = "Priors")]
pub struct PriorFlags {
    /// The level expected before any observation, which forgetting leads back to
    #[arg(long, value_name = "X", default_value_t = 0.0)]
    prior_mean: f64,
    /// How many observations that expectation is worth
    #[arg(long, value_name = "X", default_value_t = 0.1)]
    prior_kappa: f64,
    /// The shape of the belief about the noise's variance, above 0.5
    #[arg(long, value_name = "X", default_value_t = 2.0)]
    prior_alpha: f64,
    /// Its scale; the variance expected is beta / (alpha - 1)
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    prior_beta: f64,
    /// The Beta prior of the retention: the share of the past that survives a step
    #[arg(long, value_name = "P,Q", default_value = "0.9,0.1", value_delimiter = ',')]
    retention_prior: Vec<f64>,
    /// The Beta prior of the stability: the share of what was learned about the retention that survives a step
    #[arg(long, value_name = "R,S", default_value = "0.9,0.1", value_delimiter = ',')]
    stability_prior: Vec<f64>,
    /// The share of what was learned about the stability that survives a step
    #[arg(long, value_name = "X", default_value_t = 0.999)]
    gamma: f64,
}

impl PriorFlags {
    pub fn settings(&self, forgetting: Forgetting) -> Result<FilterSettings> {
        let prior = NormalInverseGamma::new(self.prior_mean, self.prior_kappa, self.prior_alpha, self.prior_beta);
        let pair = |name: &str, counts: &[f64]| {
            counts.try_into().map_err(|_| Error::parameter(name, "takes two numbers, as in 0.9,0.1"))
        };
        let mut settings = FilterSettings::new(forgetting);
        settings.prior = prior.map_err(|error| match error {
            Error::Parameter { name, problem, .. } => Error::parameter(format!("prior_{name}"), problem),
            other => other,
        })?;
        settings.retention_prior = pair("retention_prior", &self.retention_prior)?;
        settings.stability_prior = pair("stability_prior", &self.stability_prior)?;
        settings.gamma = self.gamma;
        Ok(settings)
    }

    pub fn json(&self) -> Value {
        json!({
            "prior_mean": self.prior_mean,
            "prior_kappa": self.prior_kappa,
            "prior_alpha": self.prior_alpha,
            "prior_beta": self.prior_beta,
            "retention_prior": self.retention_prior,
            "stability_prior": self.stability_prior,
            "gamma": self.gamma,
        })
    }
}

/// What `--layers` takes.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Layers {
    /// Learn the retention
    #[value(name = "1")]
    One,
    /// Also learn how fast the retention changes
    #[value(name = "2")]
    Two,
}

impl From<Layers> for Forgetting {
    fn from(layers: Layers) -> Self {
        match layers {
            Layers::One => Self::OneLayer,
            Layers::Two => Self::TwoLayers,
        }
    }
}

/// The values of `--layers` and `--retention` that give this `forgetting`.
pub fn layers_and_retention(forgetting: Forgetting) -> (Option<usize>, Option<f64>) {
    match forgetting {
        Forgetting::Fixed(retention) => (None, Some(retention)),
        Forgetting::OneLayer => (Some(1), None),
        _ => (Some(2), None),
    }
}
