//! Dividing a job among machines.

use crate::{
    job::Division,
    workspace::{Shard, Slurm},
};
use std::{ffi::OsString, sync::OnceLock};

/// The words that start this command line anew, if the running program is only its interpreter.
pub static PROGRAM: OnceLock<Vec<OsString>> = OnceLock::new();

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Clusters")]
pub struct DivisionFlags {
    /// Do only share I of N, for `metamdp merge` to join
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Submit the unfinished shards to Slurm as an array job, and a merge to follow them
    #[arg(long, conflicts_with = "shard")]
    pub slurm: bool,
    /// The number of shards for --slurm, up to 100,000 [default: as before, or 32]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub shards: Option<u32>,
    /// One option for sbatch, as in --sbatch=--time=2:00:00; repeat it for more
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    pub sbatch: Vec<OsString>,
}

impl DivisionFlags {
    pub fn division(&self) -> Division {
        let (shards, sbatch) = (self.shards.map(|shards| shards as usize), self.sbatch.clone());
        match self.shard {
            Some(shard) => Division::Shard(shard),
            None if self.slurm => {
                Division::Slurm(Slurm { shards, sbatch, program: PROGRAM.get().cloned().unwrap_or_default() })
            }
            None => Division::Whole,
        }
    }
}
