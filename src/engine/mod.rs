//! Running episodes: the plain rollout, the faster engines that models offer, and batches over them.

mod batch;
mod choice;
mod lapse;
pub(crate) mod particles;
mod reference;
mod resolution;
mod rollout;
mod runner;
pub(crate) mod simd;
pub(crate) mod tables;
#[cfg(test)]
mod tests;

pub(crate) use crate::mdp::{Block, Detail, Engine, Episode, Job, Worlds};
pub(crate) use batch::in_turn;
pub use batch::{Batch, Evaluation, evaluate, evaluate_mixture};
pub(crate) use choice::choose;
pub(crate) use lapse::Lapsing;
pub use rollout::{rollout, rollout_with};
pub(crate) use runner::Runner;
