//! Batches of episodes on each engine, and the searches that run on them.

#[path = "../common/mod.rs"]
mod common;

mod agreement;
mod allocation;
mod features;
mod odd_items;
mod offers;
mod progress;
mod published;
mod search;
mod tables;
