//! Fitting models to choices and fixations.
//!
//! A [`Model`] declares its [`Parameter`]s, and gives a simulator for any values of them. A [`Summary`] sorts trials
//! into cells, so that any simulator can be scored by how often it lands in the cells that people did; a model may
//! bring a [`Scorer`] of its own too. A [`Fitting`] estimates the parameters, a [`Recovering`] checks that known ones
//! come back, and [`compare()`] sets fits side by side.

mod parameter;
mod settings;

mod fingerprint;
mod identity;
mod record;

pub(crate) mod copies;
pub(crate) mod likelihood;
mod model;

mod family;

mod delayed;

mod space;

mod layout;
mod points;
mod scoring;

mod posterior;
mod search;

mod result;

mod inference;

mod fitting;
mod recovery;
mod scored;

pub use crate::people::{
    AddmModel, GaussianItems, Glam, ItemFamily, Items, OptimalSampling, SamplingAgent, SamplingParameters,
    SamplingPolicy, simulated_dataset, simulated_design,
};
pub use delayed::Delayed;
pub use family::{Family, ModelOption, ModelRequest, SharedModel};
pub use fingerprint::Fingerprint;
pub use fitting::Fitting;
pub use identity::Identity;
pub use layout::{Group, Resampled};
pub use likelihood::{
    Bins, Likelihood, Observation, Outcomes, PAPER_SIMULATIONS, SEQUENCE, Score, Scorer, Simulation, Summary,
    log_frequencies,
};
pub use model::{Model, PolicySource, Roles};
pub use parameter::{NON_DECISION, Parameter, Scale, Values};
pub use record::{Fits, Record, SavedScale};
pub use recovery::{Design, RecoveredDesign, RecoveredParameter, Recovering, Recovery, RecoverySettings};
pub use result::{
    Comparison, DatasetScore, Difference, Draws, Effect, Fit, GroupFit, Halves, ParameterEstimate, Population, Side,
    Simulators, compare,
};
#[cfg(feature = "report")]
pub(crate) use result::{compare_as_scored, difference};
pub use scored::{DatasetLikelihood, LikelihoodSettings};
pub use settings::{Estimator, FitSettings, Search};
