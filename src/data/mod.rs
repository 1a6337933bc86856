//! Files: reading trials, and saving results.

mod code;
mod doubt;
mod keep;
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
    workspace::{JobSettings, Reached, Round, Shard, Slurm, Submission, Workspace},
};
pub use doubt::{Doubt, DoubtKind};
pub use keep::keep_trials;
pub use mapping::{DecimalMark, Mapping, TimeUnit};
pub use read::{Exclusion, Layout, Reading, inspect_files, read_files, read_saved, read_trials};
pub use series::read_series;
pub use traces::write_traces;
pub use write::write_trials;
