//! The models, their VOI features, and the law kit.

#[path = "../common/mod.rs"]
mod common;
#[path = "../../examples/gamma_poisson/model.rs"]
mod gamma_poisson;

#[cfg(feature = "laws")]
mod claims;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "laws")]
mod laws;
mod reference;
#[cfg(feature = "laws")]
mod tutorial;
