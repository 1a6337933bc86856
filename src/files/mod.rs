//! Saving results: whole files, JSON and tables.

mod policy_file;
pub(crate) mod save;
pub(crate) mod table;

pub use policy_file::PolicyFile;
pub use save::{load_json, save_json, write_atomically};
pub use table::{Cell, Table};
