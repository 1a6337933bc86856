//! The value of perfect information (VPI) in learning, after Appendix E of Moens & Zénon (2019),
//! PLOS Comput Biol 15(4) e1006713.
//!
//! | To | Use |
//! |---|---|
//! | Choose among actions of uncertain value | [`vpi`], [`ActionRule`] |
//! | Measure an agent's regret | [`Bandit`] |
//! | Learn in an MDP of your own | [`QLearner`], [`TabularMdp`] |
//! | Track a value that may change | [`Filter`] |
//! | Model choices and their times | [`Diffusion`], [`Wiener`] |
//!
//! The source defines the Gain, VPI, the enriched accumulator and volatility-aware VPI. The filter's
//! optimiser and the rest of the diffusion model are reconstructions; `docs/learning.md` says which
//! part comes from where. Actions and states are numbered from 0.

mod bandit;
mod diffusion;
mod forgetting;
mod q_learning;
mod rule;
mod runs;
mod tabular;

pub use bandit::{Bandit, Regret};
pub use diffusion::{Decision, Diffusion, LikelihoodBound, Prediction, ThresholdFit, Wiener};
pub use forgetting::{Filter, FilterSettings, FilterStep, Forgetting, OpenPrior, VolatilityVpi};
pub use q_learning::QLearner;
pub use rule::{ActionRule, gain, vpi};
pub use tabular::{TabularMdp, Transition};
