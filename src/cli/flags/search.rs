//! How near-optimal policies are searched for and run.

use crate::{
    catalogue::Options,
    engine::{Batch, Engine},
    optimize::Optimizer,
};
use clap::{ValueEnum, builder::RangedU64ValueParser};

#[derive(Clone, Copy, ValueEnum)]
enum OptimizerName {
    /// Successive halving on common random numbers
    Race,
    /// The paper's search, at the paper's budget
    Ucb,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    /// The fastest engine that can run
    Auto,
    /// The plain double-precision loop
    Reference,
}

#[derive(clap::Args)]
pub struct SearchFlags {
    /// How to search for near-optimal policies
    #[arg(long, value_enum, default_value = "race")]
    optimizer: OptimizerName,
    /// The code that runs episodes
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineName,
}

impl SearchFlags {
    pub fn optimizer(&self) -> Optimizer {
        match self.optimizer {
            OptimizerName::Race => Optimizer::Race,
            OptimizerName::Ucb => Optimizer::Ucb,
        }
    }

    pub fn engine(&self) -> Engine {
        match self.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Reference => Engine::Reference,
        }
    }

    pub fn options(&self, seed: u64, rollouts: Option<u64>) -> Options {
        Options { rollouts, optimizer: self.optimizer(), engine: self.engine(), ..Options::new(seed) }
    }
}

/// Checks `--rollouts` before the solving and searching that precede the rollouts.
pub fn rollout_count() -> RangedU64ValueParser {
    clap::value_parser!(u64).range(1..=Batch::MAX_ROLLOUTS)
}
