//! Optimal sampling in which a look also samples the other items.

use super::{ItemFamily, OptimalSampling, SamplingPolicy, Settings, scale, sequences::LAPSE};
use crate::{
    behaviour::Agent,
    error::{Error, Result},
    exact::UnattendedOptimum,
    fit::{Parameter, Values},
    models::{Selection, Unattended},
    optimize::optimize,
    policy::Policy,
    trial::{Dataset, Simulator},
};
use std::sync::Arc;

pub(super) const UNATTENDED: &str = "unattended";

pub(super) fn parameter() -> Parameter {
    Parameter::new(UNATTENDED, 0.0, 0.6)
        .with_limits(0.0, 1.0)
        .with_meaning("The precision of the sample that a look gives of each other item, as a share of its own")
        .with_default(0.0)
}

impl<F: ItemFamily> OptimalSampling<F> {
    /// Whether the items can be sampled unattended.
    pub(super) fn has_gaussian_items(&self) -> bool {
        self.sample_values()
            .and_then(|values| self.items.prior(&values))
            .is_ok_and(|own| F::as_gaussian(&own).is_some())
    }

    /// The problem at `values`, and the inverse temperature in its units.
    pub(super) fn unattended_problem(&self, values: &Values, dataset: &Dataset) -> Result<(Unattended, f64)> {
        if !matches!(self.settings.policy, SamplingPolicy::Bmps | SamplingPolicy::Optimal) {
            return Err(Error::parameter("policy", "must be bmps or optimal where unattended items are sampled"));
        }
        if self.settings.weights.is_some() {
            return Err(Error::parameter(
                "weights",
                "cannot be given where unattended items are sampled; leave them out",
            ));
        }
        let (mdp, beta) = self.problem(values, dataset)?;
        let prior =
            F::as_gaussian(&mdp.priors()[0]).ok_or_else(|| Error::parameter(UNATTENDED, "needs Gaussian items"))?;
        let items = Selection::new(vec![prior; dataset.items()], mdp.costs()[0], mdp.max_samples())?;
        Ok((Unattended::new(items, values.named(UNATTENDED)?)?, beta))
    }

    pub(super) fn unattended_agent(&self, values: &Values, dataset: &Dataset, seed: u64) -> Result<Box<dyn Simulator>> {
        let (mdp, beta) = self.unattended_problem(values, dataset)?;
        let (Settings { policy, engine, sample_ms, .. }, search) =
            (self.settings, self.search(beta, dataset.items(), seed));
        let policies: Vec<Arc<dyn Policy<Unattended>>> = match policy {
            SamplingPolicy::Optimal => vec![Arc::new(UnattendedOptimum::new(&mdp)?.softmax(beta)?)],
            _ => optimize(&mdp, search)?.into_iter().map(|policy| Arc::new(policy) as _).collect(),
        };
        let scale = scale(dataset, values, &mdp.items().priors()[0])?;
        Ok(Box::new(
            Agent::new(mdp, policies, sample_ms, scale)?.lapsing(values.named(LAPSE).unwrap_or(0.0))?.engine(engine),
        ))
    }
}
