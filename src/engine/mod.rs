//! Running episodes: the plain rollout, the faster engines, and batches over them.

mod batch;
mod choice;
pub(crate) mod rollout;
mod runner;
pub(crate) mod simd;

pub(crate) use batch::in_turn;
pub use batch::{Batch, Engine, Evaluation, Worlds, evaluate, evaluate_mixture};
pub use rollout::{Episode, rollout, rollout_with};
pub(crate) use runner::{Detail, Runner};
