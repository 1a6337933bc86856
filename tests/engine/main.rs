//! Batches of episodes on both engines, and the searches that run on them.

#[path = "../common/mod.rs"]
mod common;

mod agreement;
mod allocation;
mod published;
mod search;
