//! Models of people.

pub mod addm;
mod agent;
mod tracer;

pub use agent::Agent;
pub use tracer::{ItemState, Tracer};
