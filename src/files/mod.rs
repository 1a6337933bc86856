//! Saving results: whole files, JSON and tables.

pub(crate) mod access;
mod guard;
pub(crate) mod manifest;
pub(crate) mod place;
mod policy_file;
pub(crate) mod save;
mod size;
pub(crate) mod table;
mod table_model;
pub(crate) mod text;
pub(crate) mod unfinished;

pub use access::write_copy;
pub use guard::Guard;
pub use policy_file::PolicyFile;
pub use save::{load_json, save_json, write_atomically};
pub use size::state_size;
pub use table::{Cell, Table};
