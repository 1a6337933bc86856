//! Models of people.

pub mod addm;
mod agent;

pub use agent::Agent;
