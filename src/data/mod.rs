//! Files: reading trials, and saving results.

mod mapping;
mod read;
mod series;
mod sheet;
mod traces;
mod write;

pub use crate::{
    files::{
        Cell, Guard, PolicyFile, Table, load_json, save_json, state_size, text::printable, write_atomically, write_copy,
    },
    workspace::{Reached, Round, Shard, Slurm, Submission, Workspace},
};
pub use mapping::{DecimalMark, Mapping, TimeUnit};
pub use read::{Exclusion, Layout, Reading, read_files, read_trials};
pub use series::read_series;
pub use traces::write_traces;
pub use write::write_trials;
