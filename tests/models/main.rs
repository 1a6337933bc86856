//! The models, their VOI features, and the law kit.

#[path = "../common/mod.rs"]
mod common;

#[cfg(feature = "cli")]
mod catalogue;
#[cfg(feature = "laws")]
mod claims;
#[cfg(feature = "cli")]
mod commands;
mod correlated;
#[cfg(feature = "laws")]
mod laws;
mod layers;
#[cfg(feature = "laws")]
mod parts;
mod reference;
#[cfg(feature = "laws")]
mod refuting;
#[cfg(feature = "laws")]
mod table;
#[cfg(feature = "laws")]
mod tutorial;
