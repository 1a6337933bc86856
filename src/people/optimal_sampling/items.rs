//! What the optimal-sampling model takes samples of.

use super::{SamplingAgent, SamplingPolicy, evidence, tally};
use crate::{
    error::{Error, Result},
    exact::{GaussianOptimum, Pairwise},
    fit::{Outcomes, PAPER_SIMULATIONS, Parameter, Values},
    item::ItemBelief,
    models::{Gaussian, Selection},
    people::scales::scaled,
    policy::Policy,
    trial::RatingScale,
};
use std::sync::Arc;

/// Items whose prior follows from named parameters. [`OptimalSampling::of`](super::OptimalSampling::of) makes one
/// from a function; implement it only to bring a solver or a faster way to reweight.
pub trait ItemFamily: Clone + Send + Sync + 'static {
    /// The belief about one item.
    type Item: ItemBelief;

    /// The name of the whole model.
    fn name(&self) -> &str;

    /// Its name in a figure.
    fn title(&self) -> &str {
        self.name()
    }

    /// The items' own parameters, for trials that take `slowness` times the usual number of samples.
    fn parameters(&self, slowness: f64) -> Vec<Parameter>;

    /// The prior at `values`.
    fn prior(&self, values: &Values) -> Result<Self::Item>;

    /// Whether the name alone tells these items from all others. If not, a job records how they behave too.
    fn is_fixed(&self) -> bool {
        false
    }

    /// The `prior` as a Gaussian, if it is one. Such items can be sampled while unattended.
    fn as_gaussian(_prior: &Self::Item) -> Option<Gaussian> {
        None
    }

    /// The softmax at `beta` of a `policy` that is solved, not searched for.
    fn solve(
        &self,
        _policy: SamplingPolicy,
        _mdp: &Selection<Self::Item>,
        _beta: f64,
    ) -> Result<Arc<dyn Policy<Selection<Self::Item>>>> {
        Err(Error::parameter("policy", "must be bmps or index for this model"))
    }

    /// The simulations that [`reweight`](Self::reweight) is worth by default, where plain simulation would have this
    /// `budget`; `None` if it cannot serve `mdp`.
    fn reweighted_simulations(&self, mdp: &Selection<Self::Item>, budget: usize) -> Option<usize> {
        mdp.can_weigh().then(|| (budget / evidence::BUDGET_A_SIMULATION).clamp(1, PAPER_SIMULATIONS))
    }

    /// For each of `scales`, the probability of every outcome of two or three items, from one bank of episodes.
    fn reweight(
        &self,
        outcomes: &Outcomes,
        agent: &SamplingAgent<Self::Item>,
        scales: &[RatingScale],
        simulations: usize,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>> {
        evidence::reweight(outcomes, agent, scales, simulations, seed)
    }
}

/// The paper's items: a standard normal prior, and normal samples whose noise is `sigma`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GaussianItems;

impl ItemFamily for GaussianItems {
    type Item = Gaussian;

    fn name(&self) -> &str {
        "optimal-sampling"
    }

    fn title(&self) -> &str {
        "Optimal sampling"
    }

    fn parameters(&self, slowness: f64) -> Vec<Parameter> {
        let sigma = scaled("sigma", [1.0, 5.0], [0.2, 50.0], slowness.sqrt()).with_meaning("The noise of a sample");
        vec![sigma.with_default(super::SamplingParameters::PUBLISHED.sigma)]
    }

    fn prior(&self, values: &Values) -> Result<Gaussian> {
        Gaussian::standard(values.named("sigma")?)
    }

    fn is_fixed(&self) -> bool {
        true
    }

    fn as_gaussian(prior: &Gaussian) -> Option<Gaussian> {
        Some(*prior)
    }

    fn solve(
        &self,
        policy: SamplingPolicy,
        mdp: &Selection<Gaussian>,
        beta: f64,
    ) -> Result<Arc<dyn Policy<Selection<Gaussian>>>> {
        Ok(match policy {
            SamplingPolicy::Optimal => Arc::new(GaussianOptimum::new(mdp)?.softmax(beta)?),
            _ => Arc::new(Pairwise::new(mdp)?.softmax(beta)?),
        })
    }

    fn reweighted_simulations(&self, _: &Selection<Gaussian>, _: usize) -> Option<usize> {
        Some(PAPER_SIMULATIONS)
    }

    fn reweight(
        &self,
        outcomes: &Outcomes,
        agent: &SamplingAgent,
        scales: &[RatingScale],
        simulations: usize,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>> {
        tally::reweight(outcomes, agent, scales, simulations, seed)
    }
}

type Prior<I> = dyn Fn(&Values) -> Result<I> + Send + Sync;

/// Items whose prior is any function of named values.
#[derive(Clone)]
pub struct Items<I> {
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    pub(super) prior: Arc<Prior<I>>,
}

impl<I: ItemBelief> ItemFamily for Items<I> {
    type Item = I;

    fn name(&self) -> &str {
        &self.name
    }

    fn parameters(&self, _slowness: f64) -> Vec<Parameter> {
        self.parameters.clone()
    }

    fn prior(&self, values: &Values) -> Result<I> {
        (self.prior)(values)
    }
}
