//! The models, their VOI features, and the law kit.

#[path = "../common/mod.rs"]
mod common;

#[cfg(feature = "laws")]
mod claims;
#[cfg(feature = "cli")]
mod commands;
mod correlated;
#[cfg(feature = "laws")]
mod laws;
mod reference;
#[cfg(feature = "laws")]
mod table;
#[cfg(feature = "laws")]
mod tutorial;
