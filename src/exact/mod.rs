//! Optimal policies, and performance without sampling.

mod bernoulli;
mod blinkered;
mod contests;
mod evaluation;
mod gaussian;
mod index;
mod induction;
mod lattice;
mod pairwise;
mod product;
mod recall;
mod size;
mod solved;
mod tournament;

pub use bernoulli::{BernoulliOptimum, bernoulli_value};
pub use blinkered::Blinkered;
pub use evaluation::{Evaluation, evaluate, evaluate_within, reward};
pub use gaussian::{GaussianOptimum, UnattendedOptimum, gaussian_value};
pub use index::{Index, upper_bound};
pub use induction::{Solution, solve, solve_within};
pub use lattice::{MAX_LATTICE_SAMPLES, OneItem, SelectionOptimum, selection_value};
pub use pairwise::Pairwise;
pub use recall::RecallOptimum;
pub use size::MAX_BELIEFS;
pub use tournament::Tournament;
#[cfg(feature = "laws")]
pub(crate) use {
    evaluation::reward_within,
    induction::{Everything, outcomes},
    size::Budget,
};

use crate::{
    error::{Error, Result},
    item::ItemBelief,
    models::{Costs, Selection},
};

/// The highest expected reward that any policy can earn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "data", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Optimum {
    /// The reward.
    pub value: f64,
    /// How far it moved when its lattice was last refined, which tends to overstate the error; 0 where exact.
    pub error: f64,
    /// Whether the solver could not tell all beliefs apart. Then `value` is what its policy earns in simulation,
    /// `error` is three standard errors of that, and the best policy may earn more.
    pub is_lower_bound: bool,
}

impl Optimum {
    pub(crate) fn new(value: f64, error: f64) -> Self {
        Self { value, error, is_lower_bound: false }
    }
}

/// The first prior of `mdp` and its costs, if all items have those costs and the same `traits`, named `what`.
fn alike<'a, I: ItemBelief, T: PartialEq>(
    mdp: &'a Selection<I>,
    what: &str,
    traits: impl Fn(&I) -> T,
) -> Result<(&'a I, Costs)> {
    let (prior, costs) = (&mdp.priors()[0], mdp.costs()[0]);
    let differs = |(other, &its): (&I, &Costs)| traits(other) != traits(prior) || its != costs;
    match mdp.priors().iter().zip(mdp.costs()).position(differs) {
        None => Ok((prior, costs)),
        Some(item) => Err(Error::Unsupported(format!(
            "this solver needs all items to have the same {what} and costs, but item {} differs from item 1; \
             `optimize` finds near-optimal policies for unlike items",
            item + 1
        ))),
    }
}
