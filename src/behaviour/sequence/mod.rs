//! Following the fixations that a person made: the likelihood of a whole trial, and the beliefs along it.
//!
//! Given the looks, only the samples are hidden, so a particle filter serves. A particle carries a policy and a
//! belief. It is weighed by its chance of the observed action, and then samples the observed item.
//!
//! ```
//! use metamdp::sequence::{Given, ParticleFilter};
//! use metamdp::*;
//! let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 2], Costs::new(0.004, 0.01)?, 199)?;
//! let policy = Bmps::new([0.2, 0.1, 0.7], 0.12, 250.0)?;
//! let filter = ParticleFilter::new(Agent::new(mdp, vec![policy], 100.0, RatingScale::IDENTITY)?.lapsing(0.01)?)?;
//!
//! let trial = Trial::new(&[0.6, -1.0], 0, [Fixation::new(1, 400.0), Fixation::new(0, 480.0)])?;
//! let steps = filter.steps(&trial)?;
//! assert!(filter.score(steps, 2048, 1)?.log_likelihood < 0.0);
//! let moments = filter.beliefs(steps, Given::WholeTrial, 2048, 1)?;
//! assert!(moments[9].items[0].mean > moments[9].items[1].mean);
//! # Ok::<(), Error>(())
//! ```

mod baselines;
mod beliefs;
mod filter;
mod pass;
mod plain;
mod score;
mod steps;

pub use baselines::{Baselines, Habits};
pub use beliefs::{Forecast, Given, ItemMoment, Moment};
pub use filter::ParticleFilter;
pub use score::SequenceScore;
pub use steps::{Step, Steps};

/// The lapse rate at which trials are followed, unless another is given or fitted.
pub const DEFAULT_LAPSE: f64 = 0.01;
