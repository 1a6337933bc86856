//! Optimal policies, and performance without sampling.

mod evaluation;
mod induction;
mod size;

pub use evaluation::{Evaluation, evaluate, reward};
pub use induction::{Solution, solve};
pub use size::MAX_BELIEFS;
