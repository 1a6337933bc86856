//! The likelihood, fits, recovery, and the commands that run them.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../../examples/fit_own_model/model.rs"]
mod glancing;

mod commands;
mod conditions;
mod estimates;
mod folders;
mod formats;
mod human;
mod likelihood;
mod own_model;
mod ridge;
mod rivals;
mod safety;
mod scales;
mod search;
mod sequence_commands;
mod sequences;
mod slurm;
mod study;
mod timing;
mod totals;
