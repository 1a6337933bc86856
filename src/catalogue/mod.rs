//! Models and policies by name, and every task on them: what the commands `solve`, `evaluate`, `optimize`,
//! `benchmark`, `check`, `map` and `sweep` call.
//!
//! ```
//! use metamdp::catalogue::{self, Options, PolicyName, Settings};
//! let tree = catalogue::model("tree", &Settings::new().with("branching", [2.0, 2.0]).with("sample_cost", 0.5))?;
//! let myopic = tree.evaluate_exactly(&PolicyName::Myopic.into(), Options::new(1))?;
//! assert!(myopic.reward.mean < tree.solve()?.value);
//! # Ok::<(), metamdp::Error>(())
//! ```
//!
//! [`Methods`] gives a model of your own the same tasks.

mod benchmark;
mod choice;
mod entry;
mod map;
mod methods;
mod models;
mod problem;
mod results;
mod settings;
mod state;
mod sweep;
mod tasks;

pub use benchmark::{Benchmark, Entrant, LeftOut};
pub use choice::{Options, PolicyChoice, PolicyName};
pub use entry::Entry;
pub use map::{MapCell, PolicyMap};
pub use methods::{AnyPolicy, Methods, Tuning};
pub use models::MODELS;
pub use problem::Problem;
pub use results::{Best, Checked, CheckedLaw, Optimized, Performance, Weights};
pub use settings::{Form, SETTINGS, Setting, Settings, Value};
pub use state::{OptimalValues, State};
pub use sweep::{Sweep, SweepPoint, sweep};

use crate::error::{Error, Result};

/// The one of the built-in [`MODELS`] that has this `name`, at these `settings` and its defaults for the rest. A
/// setting that it lacks is an error.
pub fn model(name: &str, settings: &Settings) -> Result<Problem> {
    let entry = MODELS.iter().find(|entry| entry.name == name).ok_or_else(|| {
        let names: Vec<_> = MODELS.iter().map(|entry| entry.name).collect();
        Error::parameter("model", format!("must be one of {}, but is {name:?}", names.join(", ")))
    })?;
    Problem::built_in(entry, settings)
}
