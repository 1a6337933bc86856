//! Files: reading trials, and saving results.

mod save;
mod table;

pub use save::{load_json, save_json, write_atomically};
pub use table::{Cell, Table};
