//! The parameters that optimal sampling has whatever its items.

use crate::{
    error::{Error, Result, within},
    fit::{Parameter, Scale},
    people::scales::{assuming_neutral_zero, elevation, most_elevated, scaled},
    trial::Dataset,
};
use serde::{Deserialize, Serialize};

pub(super) const PRIOR_BIAS: &str = "prior_bias";

/// How far below the mean rating the prior may lie, in standard deviations: within the range, and the limits.
const PESSIMISM: [f64; 2] = [2.0, 4.0];
/// The mean ratings, in standard deviations above 0, for which a bias from 0 to 1 spans about that range.
const USUAL: [f64; 2] = [0.5, 3.0];
/// Ratings whose mean is nearer 0 than this leave the bias nothing to scale.
const CENTRED: f64 = 1e-3;

/// The five parameters of the paper's [`OptimalSampling`](super::OptimalSampling).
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
    /// The prior's mean as a share of the mean rating.
    pub prior_bias: f64,
}

impl SamplingParameters {
    /// The paper's fit to binary and trinary choices.
    pub const PUBLISHED: Self =
        Self { sigma: 2.6, sample_cost: 0.00373, switch_cost: 0.00995, beta: 364.0, prior_bias: 0.581 };

    /// The parameters with these `values`, in the order of the fields.
    pub fn from_values(values: &[f64]) -> Result<Self> {
        match *values {
            [sigma, sample_cost, switch_cost, beta, prior_bias] => {
                Ok(Self { sigma, sample_cost, switch_cost, beta, prior_bias })
            }
            _ => Err(Error::parameter("values", format!("must have 5 entries, but has {}", values.len()))),
        }
    }

    /// The values, in the order of the fields.
    pub fn values(&self) -> [f64; 5] {
        [self.sigma, self.sample_cost, self.switch_cost, self.beta, self.prior_bias]
    }
}

/// The costs, `beta` and the prior bias, for trials that take `slowness` times the usual number of samples.
pub(super) fn common(datasets: &[Dataset], slowness: f64) -> [Parameter; 4] {
    let published = SamplingParameters::PUBLISHED;
    [
        scaled("sample_cost", [0.001, 0.01], [1e-5, 0.3], slowness.recip())
            .with_meaning("The cost of every sample")
            .with_default(published.sample_cost),
        scaled("switch_cost", [0.003, 0.03], [1e-5, 1.0], 1.0)
            .with_meaning("The further cost of sampling another item than the last")
            .with_default(published.switch_cost),
        scaled("beta", [100.0, 500.0], [2.0, 20_000.0 / slowness.clamp(1.0, 20.0)], slowness)
            .with_meaning("The inverse temperature of the softmax over actions")
            .with_default(published.beta),
        prior_bias(datasets),
    ]
}

/// Its range covers the same priors wherever the ratings' zero lies.
fn prior_bias(datasets: &[Dataset]) -> Parameter {
    let elevation = most_elevated(datasets).map_or(1.0, elevation);
    let shared = |[lowest, highest]: [f64; 2], own: [f64; 2]| [lowest.max(own[0]), highest.min(own[1])];
    let [lowest, highest] = datasets.iter().map(prior_bias_limits).reduce(shared).unwrap_or([0.0, 1.0]);
    let far = (1.0 - PESSIMISM[0] / elevation).clamp(lowest, highest);
    let is_usual = (USUAL[0]..=USUAL[1]).contains(&elevation) || far == 1.0;
    let parameter = match elevation.abs() < CENTRED {
        true => Parameter::new(PRIOR_BIAS, 1.0, 1.0)
            .with_note("The mean rating is 0, so prior_bias has no effect, and the prior is unbiased.".to_owned()),
        false if is_usual => Parameter::new(PRIOR_BIAS, 0.0, 1.0).with_limits(lowest, highest),
        false => Parameter::new(PRIOR_BIAS, far.min(1.0), far.max(1.0)).with_limits(lowest, highest),
    };
    let parameter = parameter
        .with_scale(Scale::Linear)
        .with_meaning("The prior's mean as a share of the mean rating: 1 is unbiased, and 0 expects a rating of 0")
        .with_default(SamplingParameters::PUBLISHED.prior_bias);
    assuming_neutral_zero(parameter, datasets, "Only prior_bias depends")
}

/// From 0 to 1, or further where the ratings are too low for that to hold a pessimistic prior.
fn prior_bias_limits(dataset: &Dataset) -> [f64; 2] {
    match elevation(dataset) {
        low if low < USUAL[0] && low.abs() >= CENTRED => {
            let far = 1.0 - PESSIMISM[1] / low;
            [far.min(0.0), far.max(1.0)]
        }
        _ => [0.0, 1.0],
    }
}

pub(super) fn check_prior_bias(prior_bias: f64, dataset: &Dataset) -> Result<()> {
    let [lowest, highest] = prior_bias_limits(dataset);
    within(PRIOR_BIAS, prior_bias, lowest..=highest).map(drop)
}
