//! The priors of a forgetting filter.

use crate::{
    error::{Error, Result},
    item::ItemBelief,
    learning::{FilterSettings, Forgetting, OpenPrior},
    models::NormalInverseGamma,
};
use serde_json::{Value, json};

#[derive(clap::Args)]
#[command(next_help_heading = "Priors")]
pub struct PriorFlags {
    /// The level expected before any observation, which forgetting leads back to [default: the median of the
    /// series' first 20 values; the mean of the arms]
    #[arg(long, value_name = "X")]
    prior_mean: Option<f64>,
    /// How many observations that expectation is worth [default: 0.1, or less for arms that lie far apart]
    #[arg(long, value_name = "X")]
    prior_kappa: Option<f64>,
    /// The shape of the belief about the noise's variance, above 0.5 [default: 2]
    #[arg(long, value_name = "X")]
    prior_alpha: Option<f64>,
    /// Its scale; the variance expected is beta / (alpha - 1) [default: from the noise of the series' first 20
    /// values; from the arms' sigma]
    #[arg(long, value_name = "X")]
    prior_beta: Option<f64>,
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
    pub fn open(&self) -> OpenPrior {
        OpenPrior { mean: self.prior_mean, kappa: self.prior_kappa, alpha: self.prior_alpha, beta: self.prior_beta }
    }

    /// All but the prior of the values, which waits for the data.
    pub fn settings(&self, forgetting: Forgetting) -> Result<FilterSettings> {
        let pair = |name: &str, counts: &[f64]| {
            counts.try_into().map_err(|_| Error::parameter(name, "takes two numbers, as in 0.9,0.1"))
        };
        Ok(FilterSettings {
            retention_prior: pair("retention_prior", &self.retention_prior)?,
            stability_prior: pair("stability_prior", &self.stability_prior)?,
            gamma: self.gamma,
            ..FilterSettings::new(forgetting)
        })
    }

    pub fn json(&self, prior: NormalInverseGamma) -> Value {
        json!({
            "prior_mean": prior.mean(),
            "prior_kappa": prior.kappa(),
            "prior_alpha": prior.alpha(),
            "prior_beta": prior.beta(),
            "retention_prior": self.retention_prior,
            "stability_prior": self.stability_prior,
            "gamma": self.gamma,
        })
    }
}

/// The flags that give this `prior`, to six digits of its own units.
pub fn as_flags(prior: NormalInverseGamma) -> String {
    let short = |value: f64, unit: f64| {
        let digits = 5.0 + (value.abs() / unit).log10().ceil().clamp(0.0, 11.0);
        format!("{:?}", format!("{value:.*e}", digits as usize).parse().unwrap_or(value))
    };
    let mean = short(prior.mean(), prior.beta().sqrt());
    let [kappa, alpha, beta] = [prior.kappa(), prior.alpha(), prior.beta()].map(|value| short(value, value));
    format!("--prior-mean={mean} --prior-kappa={kappa} --prior-alpha={alpha} --prior-beta={beta}")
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
