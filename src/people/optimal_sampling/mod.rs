//! The optimal-sampling model of Callaway, Rangel & Griffiths (2021), for any kind of item.

mod bank;
mod evidence;
mod family;
mod items;
mod parameters;
mod reweighted;
mod search;
mod sequences;
mod tally;
mod unattended;

pub use items::{GaussianItems, ItemFamily, Items};
pub use parameters::SamplingParameters;

use super::scales::{length_ms, slowness};
use crate::{
    behaviour::{Agent, Tracer, sequence::ParticleFilter},
    engine::Engine,
    error::{Error, Result, positive, within},
    exact::Index,
    fit::{Identity, Model, Outcomes, Parameter, PolicySource, Scorer, Values},
    item::{ItemBelief, MAX_SAMPLES},
    models::{Costs, Gaussian, Selection},
    optimize::Optimizer,
    policies::softmax::Softmax,
    policy::Policy,
    rng::SimRng,
    trial::{Dataset, RatingScale, Simulator},
};
use parameters::{PRIOR_BIAS, check_prior_bias, common};
use reweighted::{Reweighted, serves};
use search::Luck;
use sequences::LAPSE;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use unattended::UNATTENDED;

/// The paper's length of a sample.
const SAMPLE_MS: f64 = 100.0;
/// The paper's sample limit, which stands unless over this share of trials would reach it.
const SAMPLE_LIMIT: usize = 199;
const LONG_TRIALS: f64 = 0.01;
/// How far a value stays inside the support of its item, in spreads of the prior.
const MARGIN: f64 = 0.05;
/// Searches for policies to average over, times the number of items, and the most.
const SEARCH_BUDGET: usize = 320;
const MOST_SEARCHES: usize = 8;

/// A person as the optimal-sampling model sees them.
pub type SamplingAgent<I = Gaussian> = Agent<Selection<I>, Arc<dyn Policy<Selection<I>>>>;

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
    /// The exact optimum, for two items.
    Optimal,
    /// [`Index`], for any number of items of any kind. It is not tuned, so it moves smoothly with the parameters.
    Index,
}

/// The model in which fixations are near-optimal sampling of the items' values.
///
/// Its parameters are those of its items, then `sample_cost`, `switch_cost`, `beta` and `prior_bias`. Costs are in
/// spreads of the prior. A rating that lies z standard deviations above `prior_bias` times the mean rating is worth
/// z spreads more than the prior's mean, but stays just inside the values that an item can have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OptimalSampling<F = GaussianItems> {
    items: F,
    settings: Settings,
}

/// A setting that format 1 lacks has the value that it had then.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Settings {
    policy: SamplingPolicy,
    optimizer: Optimizer,
    effort: f64,
    engine: Engine,
    sample_ms: f64,
    /// `None` follows the data.
    max_samples: Option<usize>,
    /// The one BMPS policy that stands in for a search.
    #[serde(skip_serializing_if = "Option::is_none")]
    weights: Option<[f64; 4]>,
    /// Whether `lapse` is among the parameters.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    lapse: bool,
    /// Whether the defaults are those for following trials. A saved job has settled them.
    #[serde(skip)]
    is_for_sequences: bool,
    unattended: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (policy, optimizer, engine) = Default::default();
        Self {
            policy,
            optimizer,
            effort: 1.0,
            engine,
            sample_ms: SAMPLE_MS,
            max_samples: Some(SAMPLE_LIMIT),
            weights: None,
            lapse: false,
            is_for_sequences: false,
            unattended: false,
        }
    }
}

impl Default for OptimalSampling {
    fn default() -> Self {
        Self::new()
    }
}

impl OptimalSampling {
    /// The paper's model: Gaussian items, and BMPS policies that the race finds.
    pub fn new() -> Self {
        Self::with_items(GaussianItems)
    }

    /// The agent at `parameters`, with policies for the set size of `dataset` and the scale of its ratings.
    pub fn agent(&self, parameters: SamplingParameters, dataset: &Dataset, seed: u64) -> Result<SamplingAgent> {
        self.agent_at(&self.named(&parameters.values())?, dataset, seed)
    }
}

impl<I: ItemBelief> OptimalSampling<Items<I>> {
    /// The model `name`, whose items have these `parameters`, and the `prior` that their values give.
    pub fn of(
        name: impl Into<String>,
        parameters: impl IntoIterator<Item = Parameter>,
        prior: impl Fn(&Values) -> Result<I> + Send + Sync + 'static,
    ) -> Self {
        Self::with_items(Items {
            name: name.into(),
            parameters: parameters.into_iter().collect(),
            prior: Arc::new(prior),
        })
    }
}

impl<F: ItemFamily> OptimalSampling<F> {
    /// The model of these `items`.
    pub fn with_items(items: F) -> Self {
        Self { items, settings: Settings { max_samples: None, ..Settings::default() } }
    }

    /// Sets the kind of policy. Each is a softmax at the parameters' `beta`.
    #[must_use]
    pub fn policy(self, policy: SamplingPolicy) -> Self {
        Self { settings: Settings { policy, ..self.settings }, ..self }
    }

    /// Sets the search for BMPS policies.
    #[must_use]
    pub fn optimizer(self, optimizer: Optimizer) -> Self {
        Self { settings: Settings { optimizer, ..self.settings }, ..self }
    }

    /// Sets the [effort](crate::PolicySearch::effort) of that search. Less finds worse policies, which behave
    /// differently and so shift the estimates.
    #[must_use]
    pub fn effort(self, effort: f64) -> Self {
        Self { settings: Settings { effort, ..self.settings }, ..self }
    }

    /// Sets the engine that runs episodes.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { settings: Settings { engine, ..self.settings }, ..self }
    }

    /// Sets how long a sample takes. The default is 100 ms.
    #[must_use]
    pub fn sample_ms(self, sample_ms: f64) -> Self {
        Self { settings: Settings { sample_ms, ..self.settings }, ..self }
    }

    /// Sets the most samples in a trial. The default is 199 or, if over 1% of a data set's trials would reach that,
    /// twice what those take.
    #[must_use]
    pub fn max_samples(self, max_samples: usize) -> Self {
        Self { settings: Settings { max_samples: Some(max_samples), ..self.settings }, ..self }
    }

    /// The agent at `values`, with policies for the set size of `dataset` and the scale of its ratings.
    pub fn agent_at(&self, values: &Values, dataset: &Dataset, seed: u64) -> Result<SamplingAgent<F::Item>> {
        self.agent_from(values, dataset, PolicySource::Search(seed), Luck::Averaged)
    }

    fn agent_from(
        &self,
        values: &Values,
        dataset: &Dataset,
        source: PolicySource<'_>,
        luck: Luck,
    ) -> Result<SamplingAgent<F::Item>> {
        let (mdp, beta) = self.problem(values, dataset)?;
        let Settings { policy, engine, sample_ms, .. } = self.settings;
        let policies = match policy {
            SamplingPolicy::Bmps => {
                self.bmps(&mdp, beta, source, luck)?.into_iter().map(|policy| Arc::new(policy) as _).collect()
            }
            SamplingPolicy::Index => vec![Arc::new(Index::new(&mdp)?.softmax(beta)?) as _],
            solved => vec![self.items.solve(solved, &mdp, beta)?],
        };
        let prior = &mdp.priors()[0];
        let (scale, (lowest, highest), margin) =
            (scale(dataset, values, prior)?, prior.support(), MARGIN * prior.spread());
        Ok(Agent::new(mdp, policies, sample_ms, scale)?
            .lapsing(values.named(LAPSE).unwrap_or(0.0))?
            .engine(engine)
            .valuing_within(lowest + margin, highest - margin))
    }

    fn named(&self, values: &[f64]) -> Result<Values> {
        Values::new(&self.parameters(), values)
    }

    fn samples_unattended(&self, values: &[f64]) -> Result<bool> {
        Ok(self.settings.unattended && self.named(values)?.named(UNATTENDED)? != 0.0)
    }

    /// The problem at `values`, and the inverse temperature in its units.
    fn problem(&self, values: &Values, dataset: &Dataset) -> Result<(Selection<F::Item>, f64)> {
        let prior = self.items.prior(values)?;
        let spread = positive("the spread of the prior", prior.spread())?;
        check_prior_bias(values.named(PRIOR_BIAS)?, dataset)?;
        let costs = Costs::new(values.named("sample_cost")? * spread, values.named("switch_cost")? * spread)?;
        Ok((
            Selection::new(vec![prior; dataset.items()], costs, self.sample_limit(dataset)?)?,
            values.named("beta")? / spread,
        ))
    }

    fn sample_limit(&self, dataset: &Dataset) -> Result<usize> {
        let sample_ms = positive("sample_ms", self.settings.sample_ms)?;
        let long = || match self.settings.is_for_sequences {
            true => self.longest_trial(dataset),
            false => (length_ms(dataset, 1.0 - LONG_TRIALS) / sample_ms).ceil() as usize,
        };
        match self.settings.max_samples.ok_or_else(long) {
            Ok(given) => Ok(given),
            Err(..SAMPLE_LIMIT) => Ok(SAMPLE_LIMIT),
            Err(long) if long <= MAX_SAMPLES / 2 => Ok(2 * long),
            Err(long) => Err(Error::parameter(
                "sample_ms",
                format!(
                    "is {sample_ms}, which gives trials of {long} samples, and the limit is {}; make it longer",
                    MAX_SAMPLES / 2
                ),
            )),
        }
    }

    /// Values inside the ranges.
    fn sample_values(&self) -> Result<Values> {
        self.named(&Vec::from_iter(self.parameters().iter().map(Parameter::off_centre)))
    }
}

/// How the ratings of `dataset` become values under this `prior`.
fn scale(dataset: &Dataset, values: &Values, prior: &impl ItemBelief) -> Result<RatingScale> {
    let standard = RatingScale::of(dataset, values.named(PRIOR_BIAS)?)?;
    let unit = standard.unit() / prior.spread();
    RatingScale::new(standard.origin() - prior.mean() * unit, unit)
}

impl<F: ItemFamily> Model for OptimalSampling<F> {
    fn parameters(&self) -> Vec<Parameter> {
        self.parameters_for(&[])
    }

    fn parameters_for(&self, datasets: &[Dataset]) -> Vec<Parameter> {
        let slowness = slowness(datasets, self.settings.sample_ms);
        self.items
            .parameters(slowness)
            .into_iter()
            .chain(common(datasets, slowness))
            .chain(self.lapse_parameter())
            .chain(self.settings.unattended.then(unattended::parameter))
            .collect()
    }

    fn simulator(&self, values: &[f64], dataset: &Dataset, seed: u64) -> Result<Box<dyn Simulator>> {
        if self.samples_unattended(values)? {
            return self.unattended_agent(&self.named(values)?, dataset, seed);
        }
        Ok(Box::new(self.agent_at(&self.named(values)?, dataset, seed)?))
    }

    fn tracer(&self, values: &[f64], dataset: &Dataset, seed: u64) -> Result<Option<Box<dyn Tracer>>> {
        if self.samples_unattended(values)? {
            return Ok(None);
        }
        Ok(Some(Box::new(self.agent_at(&self.named(values)?, dataset, seed)?)))
    }

    fn step_ms(&self) -> Option<f64> {
        Some(self.settings.sample_ms)
    }

    fn particle_filter(&self, values: &[f64], dataset: &Dataset, policies: PolicySource<'_>) -> Result<ParticleFilter> {
        if self.samples_unattended(values)? {
            return Err(Error::parameter(
                UNATTENDED,
                "must be 0 where trials are followed; use the summary likelihood",
            ));
        }
        self.filter(&self.named(values)?, dataset, policies)
    }

    fn check(&self, values: &[f64], dataset: &Dataset) -> Result<()> {
        Softmax::new(self.problem(&self.named(values)?, dataset)?.1)?;
        within(LAPSE, self.named(values)?.named(LAPSE).unwrap_or(0.0), 0.0..=1.0)?;
        dataset.rating_scale()?;
        if self.samples_unattended(values)? {
            self.unattended_problem(&self.named(values)?, dataset)?;
        }
        if self.settings.policy == SamplingPolicy::Optimal && dataset.items() != 2 {
            let (name, items) = (dataset.name(), dataset.items());
            let problem = format!("optimal can be fitted to two items only, but {name} has {items}; use pairwise");
            return Err(Error::parameter("policy", problem));
        }
        Ok(())
    }

    fn scorers<'a>(&'a self, dataset: &'a Dataset, outcomes: &Outcomes) -> Vec<Box<dyn Scorer + 'a>> {
        if self.settings.unattended {
            return Vec::new();
        }
        let sample = || Selection::new(vec![self.items.prior(&self.sample_values()?)?; 2], Costs::new(0.0, 0.0)?, 1);
        let is_served =
            |sample: &_| serves(outcomes, dataset.items()) && self.items.reweighted_simulations(sample, 0).is_some();
        let scorer = |sample| {
            Box::new(Reweighted { model: self, dataset, outcomes: outcomes.clone(), sample, luck: Luck::Averaged }) as _
        };
        sample().into_iter().filter(is_served).map(scorer).collect()
    }

    fn searches(&self, dataset: &Dataset) -> usize {
        match self.settings.policy {
            SamplingPolicy::Bmps if self.settings.weights.is_none() => {
                (SEARCH_BUDGET / dataset.items()).clamp(1, MOST_SEARCHES)
            }
            _ => 1,
        }
    }

    fn notes(&self, _: &[Dataset]) -> Vec<String> {
        let note = |ms: f64| format!("A sample lasts {ms} ms, so its noise and cost cannot be set beside the paper's.");
        Vec::from_iter(Some(self.settings.sample_ms).filter(|&ms| ms != SAMPLE_MS).map(note))
    }

    fn identity(&self) -> Result<Option<Identity>> {
        let identity = Identity::new(self.items.name(), &self.settings)?;
        if self.items.is_fixed() {
            return Ok(Some(identity));
        }
        // The items' own behaviour, which no change to the engines or the search can alter.
        let (mut belief, rng) = (self.items.prior(&self.sample_values()?)?, &mut SimRng::new(0));
        let value = belief.sample_value(rng);
        let nuisance = belief.sample_nuisance(value, rng);
        let step = |_| {
            belief = belief.update(belief.sample_observation(value, &nuisance, rng));
            [belief.mean(), belief.spread(), belief.cdf(value)]
        };
        Ok(Some(identity.with_fingerprint((0..32).flat_map(step))))
    }
}
