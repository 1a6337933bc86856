//! The optimal-sampling model of Callaway, Rangel & Griffiths (2021).

use super::{Model, Parameter};
use crate::{
    behaviour::Agent,
    engine::Engine,
    error::{Error, Result},
    exact::{GaussianOptimum, Pairwise},
    fit::model::Token,
    models::{Costs, Gaussian, Selection},
    optimize::{Optimizer, PolicySearch, optimize},
    policies::softmax::Softmax,
    policy::Policy,
    trial::{Dataset, RatingScale, Simulator},
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const MS_PER_SAMPLE: f64 = 100.0;
const MAX_SAMPLES: usize = 199;

/// The place of the prior bias among the parameters. Policies do not depend on it.
pub(super) const PRIOR_BIAS: usize = 4;

/// A person as the optimal-sampling model sees them.
pub type SamplingAgent = Agent<Selection<Gaussian>, Arc<dyn Policy<Selection<Gaussian>>>>;

/// The five parameters of [`OptimalSampling`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SamplingParameters {
    /// The noise of a sample, in standard deviations of the ratings.
    pub sigma: f64,
    /// The cost of every sample, in the same unit.
    pub sample_cost: f64,
    /// The further cost of sampling another item than the last.
    pub switch_cost: f64,
    /// The inverse temperature of the softmax over actions.
    pub beta: f64,
    /// The prior's mean as a share of the mean rating, from 0 to 1.
    pub prior_bias: f64,
}

impl SamplingParameters {
    /// The paper's fit to binary and trinary choices.
    pub const PUBLISHED: Self =
        Self { sigma: 2.6, sample_cost: 0.00373, switch_cost: 0.00995, beta: 364.0, prior_bias: 0.581 };

    /// The parameters with these `values`, in the order of the fields.
    pub fn from_values(values: &[f64]) -> Result<Self> {
        let [sigma, sample_cost, switch_cost, beta, prior_bias] = super::space::values_of(values)?;
        Ok(Self { sigma, sample_cost, switch_cost, beta, prior_bias })
    }

    /// The values, in the order of the fields.
    pub fn values(&self) -> [f64; 5] {
        [self.sigma, self.sample_cost, self.switch_cost, self.beta, self.prior_bias]
    }

    fn mdp(&self, items: usize) -> Result<Selection<Gaussian>> {
        let costs = Costs::new(self.sample_cost, self.switch_cost)?;
        Selection::new(vec![Gaussian::standard(self.sigma)?; items], costs, MAX_SAMPLES)
    }
}

/// How an [`OptimalSampling`] agent decides where to look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SamplingPolicy {
    /// The 80 best [`Bmps`](crate::Bmps) policies that a search finds, in turn, as in the paper.
    #[default]
    Bmps,
    /// [`Pairwise`](crate::exact::Pairwise), for any number of items.
    Pairwise,
    /// [`GaussianOptimum`](crate::exact::GaussianOptimum), for two or three items.
    Optimal,
}

/// The model in which fixations are near-optimal sampling of the items' values. A sample takes 100 ms, and
/// a trial has at most 199.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptimalSampling {
    policy: SamplingPolicy,
    optimizer: Optimizer,
    effort: f64,
    engine: Engine,
}

impl Default for OptimalSampling {
    fn default() -> Self {
        Self::new()
    }
}

impl OptimalSampling {
    /// The model with BMPS policies, found by the race.
    pub fn new() -> Self {
        Self { policy: SamplingPolicy::Bmps, optimizer: Optimizer::Race, effort: 1.0, engine: Engine::Auto }
    }

    /// Sets the kind of policy. Each is a softmax at the parameters' `beta`.
    #[must_use]
    pub fn policy(self, policy: SamplingPolicy) -> Self {
        Self { policy, ..self }
    }

    /// Sets the search for BMPS policies.
    #[must_use]
    pub fn optimizer(self, optimizer: Optimizer) -> Self {
        Self { optimizer, ..self }
    }

    /// Sets the [effort](PolicySearch::effort) of that search. Less finds worse policies, which behave
    /// differently and so shift the estimates.
    #[must_use]
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// Sets the engine that runs episodes.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The agent at `parameters`, with policies for the set size of `dataset` and the scale of its ratings.
    pub fn agent(&self, parameters: SamplingParameters, dataset: &Dataset, seed: u64) -> Result<SamplingAgent> {
        let (mdp, scale) = (parameters.mdp(dataset.items())?, RatingScale::of(dataset, parameters.prior_bias)?);
        let policies = self.policies(&mdp, parameters.beta, seed)?;
        Ok(Agent::new(mdp, policies, MS_PER_SAMPLE, scale)?.engine(self.engine))
    }

    fn policies(
        &self,
        mdp: &Selection<Gaussian>,
        beta: f64,
        seed: u64,
    ) -> Result<Vec<Arc<dyn Policy<Selection<Gaussian>>>>> {
        let search =
            PolicySearch::new(seed).beta(beta).optimizer(self.optimizer).effort(self.effort).engine(self.engine);
        Ok(match self.policy {
            SamplingPolicy::Bmps => optimize(mdp, search)?.into_iter().map(|policy| Arc::new(policy) as _).collect(),
            SamplingPolicy::Pairwise => vec![Arc::new(Pairwise::new(mdp)?.softmax(beta)?)],
            SamplingPolicy::Optimal => vec![Arc::new(GaussianOptimum::new(mdp)?.softmax(beta)?)],
        })
    }
}

impl Model for OptimalSampling {
    fn parameters(&self) -> Vec<Parameter> {
        vec![
            Parameter::new("sigma", 1.0, 5.0),
            Parameter::new("sample_cost", 0.001, 0.01),
            Parameter::new("switch_cost", 0.003, 0.03),
            Parameter::new("beta", 100.0, 500.0),
            Parameter::new("prior_bias", 0.0, 1.0),
        ]
    }

    fn simulator(&self, values: &[f64], dataset: &Dataset, seed: u64) -> Result<Box<dyn Simulator>> {
        Ok(Box::new(self.agent(SamplingParameters::from_values(values)?, dataset, seed)?))
    }

    fn check(&self, values: &[f64], dataset: &Dataset) -> Result<()> {
        let parameters = SamplingParameters::from_values(values)?;
        parameters.mdp(dataset.items())?;
        Softmax::new(parameters.beta)?;
        RatingScale::of(dataset, parameters.prior_bias)?;
        if self.policy == SamplingPolicy::Optimal && dataset.items() != 2 {
            let (name, items) = (dataset.name(), dataset.items());
            let problem = format!("optimal can be fitted to two items only, but {name} has {items}; use pairwise");
            return Err(Error::parameter("policy", problem));
        }
        Ok(())
    }

    fn as_optimal_sampling(&self, _: Token) -> Option<&OptimalSampling> {
        Some(self)
    }
}
