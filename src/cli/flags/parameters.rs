//! PARAMETERS: a model of people, at given values or at those of a fit.

use super::{data::DataFlags, search::SearchFlags};
use crate::{
    cli::predictor::{BuiltIn, Predictor},
    error::{Error, Result},
    fit::{AddmModel, OptimalSampling, SamplingPolicy},
    trial::{Dataset, Subset},
};
use clap::ValueEnum;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ModelName {
    /// Fixations as near-optimal sampling of the items' values
    OptimalSampling,
    /// The attentional drift-diffusion model, with fixations drawn from the data
    Addm,
}

#[derive(Clone, Copy, ValueEnum)]
enum PolicyName {
    /// The 80 best BMPS policies that a search finds
    Bmps,
    /// The two-item optimum, applied to the leader and each rival
    Pairwise,
    /// The exact optimum
    Optimal,
}

/// Which model describes people.
#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct BehaviourFlags {
    /// The model of choices and fixations
    #[arg(long, value_enum, default_value = "optimal-sampling")]
    model: ModelName,
    /// The policy of the optimal-sampling model, as a softmax at beta [default: bmps]
    #[arg(long, value_enum)]
    policy: Option<PolicyName>,
    #[command(flatten)]
    search: SearchFlags,
}

impl BehaviourFlags {
    /// The model for `datasets`. The aDDM draws its fixations from the `trials` given.
    pub fn build(&self, datasets: &[Dataset], trials: Subset) -> Result<BuiltIn> {
        let policy = match (self.model, self.policy) {
            (ModelName::Addm, None) => return Ok(BuiltIn::Addm(AddmModel::new(datasets, trials))),
            (ModelName::Addm, Some(_)) => return Err(misplaced("policy", "optimal-sampling")),
            (_, None | Some(PolicyName::Bmps)) => SamplingPolicy::Bmps,
            (_, Some(PolicyName::Pairwise)) => SamplingPolicy::Pairwise,
            (_, Some(PolicyName::Optimal)) => SamplingPolicy::Optimal,
        };
        let model = OptimalSampling::new().policy(policy);
        Ok(BuiltIn::OptimalSampling(model.optimizer(self.search.optimizer()).engine(self.search.engine())))
    }
}

#[derive(clap::Args)]
pub struct ParameterFlags {
    #[command(flatten)]
    behaviour: BehaviourFlags,
    /// The noise of a sample [default: 2.6; for the aDDM, that of a millisecond, 0.02]
    #[arg(long, value_name = "X")]
    sigma: Option<f64>,
    /// The cost of every sample [default: 0.00373]
    #[arg(long, value_name = "X")]
    sample_cost: Option<f64>,
    /// The further cost of sampling another item than the last [default: 0.00995]
    #[arg(long, value_name = "X")]
    switch_cost: Option<f64>,
    /// The inverse temperature of the softmax over actions [default: 364]
    #[arg(long, value_name = "X")]
    beta: Option<f64>,
    /// The prior's mean as a share of the mean rating, from 0 to 1 [default: 0.581]
    #[arg(long, value_name = "X")]
    prior_bias: Option<f64>,
    /// The aDDM's drift a millisecond for each point of rating [default: 0.0002]
    #[arg(long, value_name = "X")]
    d: Option<f64>,
    /// The aDDM's weight of an item that is not fixated [default: 0.3]
    #[arg(long, value_name = "X")]
    theta: Option<f64>,
    /// Take the model and parameters, and without DATA the trials too, from the folder of a fit
    #[arg(long, value_name = "DIR", conflicts_with_all = [
        "model", "policy", "optimizer", "engine", "sigma", "sample_cost", "switch_cost", "beta", "prior_bias", "d", "theta",
    ])]
    fit: Option<PathBuf>,
}

impl ParameterFlags {
    /// The model, and every trial of the data: DATA, or else that of the fit.
    pub fn with_data(&self, data: &DataFlags) -> Result<(Predictor, Vec<Dataset>)> {
        let predictor = self.predictor()?;
        let datasets = match predictor.fitted_data().filter(|_| !data.is_given()) {
            Some(datasets) => data.apply_to(datasets)?,
            None => data.read()?,
        };
        Ok((predictor, datasets))
    }

    pub fn predictor(&self) -> Result<Predictor> {
        if let Some(folder) = &self.fit {
            return Predictor::load(folder);
        }
        let of_sampling = [
            ("sample_cost", self.sample_cost),
            ("switch_cost", self.switch_cost),
            ("beta", self.beta),
            ("prior_bias", self.prior_bias),
        ];
        let of_addm = [("d", self.d), ("theta", self.theta)];
        let (given, foreign, owner) = match self.behaviour.model {
            ModelName::OptimalSampling => {
                ([&[self.sigma][..], &of_sampling.map(|(_, value)| value)].concat(), &of_addm[..], "addm")
            }
            ModelName::Addm => (vec![self.d, self.theta, self.sigma], &of_sampling[..], "optimal-sampling"),
        };
        if let Some((name, _)) = foreign.iter().find(|(_, value)| value.is_some()) {
            return Err(misplaced(name, owner));
        }
        let model = self.behaviour.build(&[], Subset::All)?;
        let values = given.into_iter().zip(model.published()).map(|(given, published)| given.unwrap_or(published));
        Ok(Predictor::at(model, values.collect()))
    }
}

fn misplaced(name: &str, owner: &str) -> Error {
    Error::parameter(name, format!("belongs to another model; leave it out, or use --model {owner}"))
}
