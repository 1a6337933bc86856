//! The figures of the appendix of Callaway, Rangel & Griffiths (2021).

mod choice_biases;
mod cost_grid;
mod free_samples;
mod recovery;

pub use choice_biases::choice_biases;
pub use cost_grid::{CostGrid, GridCell, GridRewards};
pub use free_samples::free_samples;
pub use recovery::{RECOVERED_MODEL, recovery_data, recovery_settings};
