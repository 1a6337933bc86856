//! MODEL: which metalevel MDP to work on.

use clap::ValueEnum;
use metamdp::{Bernoulli, Costs, Error, Gaussian, ItemBelief, MAX_ITEMS, NormalInverseGamma, Result, Selection};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum ModelName {
    /// Gaussian values, and Gaussian samples of known noise
    Gaussian,
    /// Values from 0 to 1, and samples that are coin flips
    Bernoulli,
    /// Gaussian samples whose noise is unknown too
    NormalInverseGamma,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// The family of beliefs
    #[arg(long, value_enum, default_value = "gaussian")]
    pub model: ModelName,
    /// The number of items, up to 1,000
    #[arg(long, value_name = "N", default_value_t = 3)]
    items: usize,
    /// The standard deviation of a sample about the item's value
    #[arg(long, value_name = "X", default_value_t = 2.6)]
    sigma: f64,
    /// The cost of every sample
    #[arg(long, value_name = "X", default_value_t = 0.00373)]
    sample_cost: f64,
    /// The further cost of sampling another item than the last
    #[arg(long, value_name = "X", default_value_t = 0.00995)]
    switch_cost: f64,
    /// Make the first sample pay the switch cost too
    #[arg(long)]
    charge_first_look: bool,
    /// The most samples in an episode [default: 199; 75 for bernoulli]
    #[arg(long, value_name = "N")]
    max_samples: Option<usize>,
}

/// A built-in model.
pub enum Model {
    Gaussian(Selection<Gaussian>),
    Bernoulli(Selection<Bernoulli>),
    NormalInverseGamma(Selection<NormalInverseGamma>),
}

/// Evaluates `$body`, which may be generic over the model, with `$mdp` bound to the MDP in `$model`.
macro_rules! with_model {
    ($model:expr, $mdp:ident => $body:expr) => {
        match $model {
            $crate::flags::model::Model::Gaussian($mdp) => $body,
            $crate::flags::model::Model::Bernoulli($mdp) => $body,
            $crate::flags::model::Model::NormalInverseGamma($mdp) => $body,
        }
    };
}
pub(crate) use with_model;

impl ModelFlags {
    pub fn build(&self) -> Result<Model> {
        if !(1..=MAX_ITEMS).contains(&self.items) {
            return Err(Error::parameter("items", format!("must be from 1 to {MAX_ITEMS}, but is {}", self.items)));
        }
        let gaussian = Gaussian::standard(self.sigma)?;
        let variance = self.sigma * self.sigma;
        Ok(match self.model {
            ModelName::Gaussian => Model::Gaussian(self.selection(gaussian, 199)?),
            ModelName::Bernoulli => Model::Bernoulli(self.selection(Bernoulli::UNIFORM, 75)?),
            // The value has variance 1 and a sample's variance is sigma² on average, as for a Gaussian item.
            ModelName::NormalInverseGamma => Model::NormalInverseGamma(
                self.selection(NormalInverseGamma::new(0.0, variance, 3.0, 2.0 * variance)?, 199)?,
            ),
        })
    }

    fn selection<I: ItemBelief>(&self, prior: I, default_max_samples: usize) -> Result<Selection<I>> {
        let costs = Costs::new(self.sample_cost, self.switch_cost)?.charge_first_look(self.charge_first_look);
        Selection::new(vec![prior; self.items], costs, self.max_samples.unwrap_or(default_max_samples))
    }
}
