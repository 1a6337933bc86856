//! The built-in models of people. They use only what a user's [`Model`](crate::fit::Model) can.

mod addm;
mod glam;
mod optimal_sampling;
mod scales;
mod simulated;

pub use addm::AddmModel;
pub use glam::Glam;
pub use optimal_sampling::{
    GaussianItems, ItemFamily, Items, OptimalSampling, SamplingAgent, SamplingParameters, SamplingPolicy,
};
pub use simulated::{simulated_dataset, simulated_design};
