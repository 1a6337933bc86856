//! Files: reading trials, and saving results.

mod folder;
mod mapping;
mod policy_file;
mod read;
mod save;
mod series;
mod shard;
mod sheet;
mod table;
mod traces;
mod workspace;
mod write;

pub use mapping::{DecimalMark, Mapping, TimeUnit};
pub use policy_file::PolicyFile;
pub use read::{Exclusion, Layout, Reading, read_files, read_trials};
pub use save::{load_json, save_json, write_atomically};
pub use series::read_series;
pub use shard::Shard;
pub use table::{Cell, Table};
pub use traces::write_traces;
pub use workspace::Workspace;
pub use write::write_trials;
