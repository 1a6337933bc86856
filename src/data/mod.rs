//! Files: reading trials, and saving results.

mod mapping;
mod read;
mod save;
mod series;
mod sheet;
mod table;
mod write;

pub use mapping::{DecimalMark, Mapping, TimeUnit};
pub use read::{Exclusion, Layout, Reading, read_files, read_trials};
pub use save::{load_json, save_json, write_atomically};
pub use series::read_series;
pub use table::{Cell, Table};
pub use write::write_trials;
