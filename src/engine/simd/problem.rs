//! A model, its policies and its worlds in `f32`, and the limits of what that can carry.
//!
//! Values are measured from the highest prior mean, in units of sigma. A sample then has noise 1 and adds
//! 1 to a precision, and no shift or scaling of the whole problem can cost any accuracy.

use super::Extra;
use crate::{
    engine::resolution::Resolution,
    error::{Error, Result},
    item::{Costs, ItemBelief, ItemRequest, ItemWorlds},
    math::argmax::maximum,
    mdp::{Block, BmpsWeights, Detail, Episode},
};
use std::f64::consts::LOG2_E;

/// The smallest difference in the value of computation, in prior standard deviations, that the
/// polynomials of [`math`](super::math) resolve to a fraction of a percent.
const RESOLUTION: f64 = 1e-5;

/// The highest prior precision at which one more sample still shows clearly.
const MAX_PRIOR_PRECISION: f64 = 1e5;

/// The most times that the largest mean may exceed the smallest typical move of a mean.
const MAX_RANGE_IN_MOVES: f64 = 1e6;

/// The highest ratio of two items' precisions that the integral for full VOI can bridge.
pub const MAX_PRECISION_RATIO: f64 = 1e6;

/// Costs and inverse temperatures within this factor of 1 cannot overflow.
const HUGE: f64 = 1e15;

/// A Gaussian belief about an item, whose samples have noise `sigma`.
#[derive(Clone, Copy)]
pub struct Prior {
    pub mean: f64,
    pub precision: f64,
    pub sigma: f64,
}

impl Prior {
    fn sd(&self) -> f64 {
        (1.0 / self.precision).sqrt()
    }
}

/// How an item's true value is drawn. It is given if `sd` is 0.
#[derive(Clone, Copy)]
pub struct Truth {
    pub mean: f64,
    pub sd: f64,
}

/// A policy, with its inverse temperature for powers of 2 and the sample cost added to its cost weight.
#[derive(Clone, Copy)]
pub struct Weights {
    pub myopic: f32,
    pub item: f32,
    pub full: f32,
    pub cost: f32,
    pub beta: f32,
}

/// An item's prior and true value.
pub struct Item {
    pub prior_mean: f32,
    pub prior_precision: f32,
    pub true_mean: f32,
    pub true_sd: f32,
    /// The two means in the model's units. Results are reported as changes from these, so that what has
    /// not changed comes back exactly.
    given: [f64; 2],
}

/// Everything that the episodes of a batch have in common.
pub struct Problem {
    pub items: Vec<Item>,
    pub policies: Vec<Weights>,
    pub switch_cost: f32,
    pub first_switch_cost: f32,
    pub max_samples: u32,
    /// The most that one item's precision can exceed another's by.
    pub precision_ratio: f64,
    /// The unit of value.
    pub sigma: f64,
    /// The costs in the model's units.
    pub costs: Costs,
    pub extra: Extra,
}

impl Problem {
    /// Declines a `request` that it cannot carry. `describe` gives an item's parameters.
    pub fn new<I: ItemBelief>(request: &ItemRequest<'_, I>, describe: impl Fn(&I) -> Prior) -> Result<Self> {
        let policies = request.checked_bmps()?;
        let truths: Vec<Truth> = match request.worlds {
            ItemWorlds::DrawnFrom(items) => {
                items.iter().map(&describe).map(|item| Truth { mean: item.mean, sd: item.sd() }).collect()
            }
            ItemWorlds::Fixed(values, _) | ItemWorlds::Values(values) => {
                values.iter().map(|&mean| Truth { mean, sd: 0.0 }).collect()
            }
            ItemWorlds::Among(_) => return Err(Error::Unsupported("it picks no values from a list".into())),
        };
        let extra = match request.detail {
            Detail::Outcome => Extra::Nothing,
            Detail::ExpectedGain => Extra::ExpectedGain,
            Detail::Looks => Extra::Looks,
            Detail::Evidence(_) => return Err(Error::Unsupported("it records no likelihoods".into())),
        };
        require(request.costs.iter().all(|other| *other == request.costs[0]), "the items differ in costs")?;
        let priors: Vec<Prior> = request.priors.iter().map(describe).collect();
        Self::of(&priors, request.costs[0], request.max_samples, policies, &truths, extra)
    }

    /// `truths` has one entry for each item.
    pub fn of(
        priors: &[Prior],
        costs: Costs,
        max_samples: usize,
        policies: &[BmpsWeights],
        truths: &[Truth],
        extra: Extra,
    ) -> Result<Self> {
        let sigma = priors[0].sigma;
        require(priors.iter().all(|prior| prior.sigma == sigma), "the items differ in sigma")?;

        let origin = maximum(priors.iter().map(|prior| prior.mean));
        let precision = |prior: &Prior| prior.precision * sigma * sigma;
        let (widest, highest) = (maximum(priors.iter().map(Prior::sd)), maximum(priors.iter().map(precision)));
        let final_precision = highest + max_samples as f64;
        let precision_ratio = final_precision * (widest / sigma).powi(2);
        let reach = |(prior, truth): (&Prior, &Truth)| {
            (prior.mean - origin).abs().max((truth.mean - origin).abs() + 4.0 * truth.sd).max(prior.sd()) / sigma
        };
        let range_in_moves = maximum(priors.iter().zip(truths).map(reach)) * (final_precision + 1.0);
        require(highest <= MAX_PRIOR_PRECISION, "one sample tells too little for 32-bit arithmetic")?;
        require(
            range_in_moves <= MAX_RANGE_IN_MOVES && (priors.len() < 3 || precision_ratio <= MAX_PRECISION_RATIO),
            "beliefs can grow too narrow, beside the range of values, for 32-bit arithmetic",
        )?;

        let item = |(prior, truth): (&Prior, &Truth)| Item {
            prior_mean: ((prior.mean - origin) / sigma) as f32,
            prior_precision: precision(prior) as f32,
            true_mean: ((truth.mean - origin) / sigma) as f32,
            true_sd: (truth.sd / sigma) as f32,
            given: [prior.mean, truth.mean],
        };
        let resolution = Resolution { difference: RESOLUTION * widest, item_weight: 1e-7 };
        let weights = |policy: &BmpsWeights| {
            require(resolution.serves(policy, costs), "a policy acts on differences too small for 32-bit arithmetic")?;
            Weights::new(policy, costs, sigma)
        };
        let switch_cost = (costs.switch_cost() / sigma) as f32;
        Ok(Self {
            items: priors.iter().zip(truths).map(item).collect(),
            policies: policies.iter().map(weights).collect::<Result<_>>()?,
            switch_cost,
            first_switch_cost: if costs.charges_first_look() { switch_cost } else { 0.0 },
            max_samples: max_samples as u32,
            precision_ratio,
            sigma,
            costs,
            extra,
        })
    }

    /// Room for what is recorded of so many `jobs`.
    pub fn blank_block(&self, jobs: usize) -> Block {
        let blank = Block { episodes: vec![Episode::default(); jobs], ..Block::default() };
        match self.extra {
            Extra::Nothing => blank,
            Extra::ExpectedGain => Block { expected_gains: vec![0.0; jobs], ..blank },
            Extra::Looks => {
                Block { look_ranges: vec![0..0; jobs], final_means: vec![0.0; jobs * self.items.len()], ..blank }
            }
        }
    }

    /// A lane's `mean` of `item`, in the model's units.
    #[inline(always)]
    pub fn expected_utility(&self, item: usize, mean: f32) -> f64 {
        let item = &self.items[item];
        item.given[0] + f64::from(mean - item.prior_mean) * self.sigma
    }

    /// The episode that ends in this `choice`, of which a lane has this `mean` and true `value`.
    #[inline(always)]
    pub fn episode(&self, choice: usize, [mean, value]: [f32; 2], samples: u32, fixations: u32) -> Episode {
        let (item, switches) =
            (&self.items[choice], fixations.saturating_sub(u32::from(!self.costs.charges_first_look())));
        Episode {
            choice,
            stop_value: self.expected_utility(choice, mean),
            utility: item.given[1] + f64::from(value - item.true_mean) * self.sigma,
            cost: f64::from(samples) * self.costs.sample_cost() + f64::from(switches) * self.costs.switch_cost(),
            samples: samples as usize,
            fixations: fixations as usize,
        }
    }
}

impl Weights {
    fn new(policy: &BmpsWeights, costs: Costs, sigma: f64) -> Result<Self> {
        let [myopic, item, full] = policy.voi.map(|weight| weight as f32);
        let (cost, beta) = ((policy.cost + costs.sample_cost()) / sigma, policy.beta * sigma * LOG2_E);
        let in_range = cost + costs.switch_cost() / sigma <= HUGE && beta >= 1.0 / HUGE;
        require(in_range, "a cost or beta is beyond the range of 32-bit arithmetic")?;
        // At so high an inverse temperature the softmax is greedy, and still breaks exact ties at random.
        Ok(Self { myopic, item, full, cost: cost as f32, beta: beta.min(HUGE * HUGE) as f32 })
    }
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Unsupported(otherwise.into())) }
}
