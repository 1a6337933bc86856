//! Fitting models to choices and fixations.
//!
//! A [`Summary`] sorts trials into cells, and a [`Likelihood`] scores any simulator by how often it lands in
//! the cells that people did. A [`Fitting`] searches the parameters of a [`Model`] for the best score,
//! a [`Recovering`] checks that known parameters come back, and [`compare()`] sets fits side by side.

mod adaptive;
mod addm;
mod assessment;
mod bank;
mod compare;
mod fingerprint;
mod fitting;
mod group;
mod likelihood;
mod model;
mod optimal_sampling;
mod outcomes;
mod recovery;
mod recovery_result;
mod result;
mod reweight;
mod score;
mod scorer;
mod settings;
mod simulated;
mod sobol;
mod space;
mod summary;
mod surrogate;
mod tables;

pub use addm::AddmModel;
pub use compare::{Comparison, Difference, compare};
pub use fingerprint::Fingerprint;
pub use fitting::{Fitting, Record};
pub use group::Group;
pub use likelihood::Likelihood;
pub use model::{Model, Parameter};
pub use optimal_sampling::{OptimalSampling, SamplingAgent, SamplingParameters, SamplingPolicy};
pub use outcomes::PAPER_SIMULATIONS;
pub use recovery::{Design, Recovering, RecoverySettings};
pub use recovery_result::{RecoveredDesign, RecoveredParameter, Recovery};
pub use result::{DatasetScore, Fit, GroupFit, Halves, ParameterEstimate};
pub use score::Score;
pub use settings::{FitSettings, Search};
pub use simulated::{simulated_dataset, simulated_design};
pub use summary::{Bins, Summary};
