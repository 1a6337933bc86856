//! Models of people.

pub mod addm;
mod agent;
pub mod sequence;
mod tracer;

pub use agent::Agent;
pub use tracer::{ItemState, Tracer};
