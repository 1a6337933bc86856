//! DATA: the files that hold trials, and how to read them.

use metamdp::{Dataset, Error, Result, Subset};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct DataFlags {
    /// Files of trials
    #[arg(value_name = "DATA")]
    files: Vec<PathBuf>,
}

impl DataFlags {
    /// Whether any file was named.
    pub fn is_given(&self) -> bool {
        !self.files.is_empty()
    }

    /// Every trial of every data set, whatever `--trials` says. Warnings go to stderr.
    pub fn read(&self) -> Result<Vec<Dataset>> {
        Err(Error::Unsupported("reading is not built yet".into()))
    }

    /// What `--trials` selects, if it was given.
    pub fn subset(&self) -> Option<Subset> {
        None
    }
}
