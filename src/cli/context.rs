//! What every command shares: the seed, the models of people, and the way results are shown.

use super::{flags::people::Choice, spelling::respell};
use crate::{
    error::{Error, Result},
    files::text::printable,
    job::{Outcome, Registry, earlier_seed},
    observer::warn,
};
use serde_json::Value;
use std::{
    collections::HashMap,
    fmt::Display,
    hash::{BuildHasher, RandomState},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock, PoisonError},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Everywhere")]
pub struct GlobalFlags {
    /// Print one JSON document instead of a table
    #[arg(long, global = true)]
    json: bool,
    /// The seed of all random numbers [default: drawn afresh, and reported]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// Threads to use, which never changes a result [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Read flags from this TOML file; those on the command line win
    #[arg(long, global = true, value_name = "FILE.toml")]
    config: Option<PathBuf>,
}

pub struct Context {
    pub registry: Registry,
    /// The model of people that the flags ask for.
    pub people: Choice,
    json: bool,
    given_seed: Option<u64>,
    used_seed: OnceLock<u64>,
    /// Present when another program runs the command, and takes its output.
    kept: Option<Mutex<Kept>>,
    /// What that program calls some folders.
    names: HashMap<PathBuf, String>,
}

/// A command's output under `--json`, and the text that it shows otherwise.
#[derive(Default)]
pub struct Kept {
    pub json: Vec<u8>,
    pub text: String,
}

impl Context {
    pub fn new(flags: &GlobalFlags, registry: Registry, people: Choice) -> Self {
        let (kept, names, used_seed) = Default::default();
        Self { registry, people, json: flags.json, given_seed: flags.seed, used_seed, kept, names }
    }

    /// The same context, which keeps its output instead of printing it, and has these `names` for folders.
    pub fn keeping(self, names: HashMap<PathBuf, String>) -> Self {
        Self { json: true, kept: Some(Mutex::default()), names, ..self }
    }

    pub fn into_kept(self) -> Kept {
        self.kept.and_then(|kept| kept.into_inner().ok()).unwrap_or_default()
    }

    /// What results call a `folder`.
    pub fn name_of(&self, folder: &Path) -> String {
        self.names.get(folder).cloned().unwrap_or_else(|| folder.display().to_string())
    }

    /// The seed of this run, which [`show`](Self::show) then reports.
    pub fn seed(&self) -> u64 {
        self.seed_or(None)
    }

    /// As [`seed`](Self::seed), preferring that of an `earlier` run to a fresh one.
    fn seed_or(&self, earlier: Option<u64>) -> u64 {
        // Short enough to type, and to survive a JSON reader that has only floats.
        let fresh = || RandomState::new().hash_one(()) % 1_000_000_000;
        *self.used_seed.get_or_init(|| self.given_seed.or(earlier).unwrap_or_else(fresh))
    }

    /// The seed for a job in `folder`: the one given, or else that of an earlier run there.
    pub fn seed_for(&self, folder: &Path) -> Result<u64> {
        Ok(self.seed_or(earlier_seed(folder)?))
    }

    /// Whether `--json` was given, for a result too large to build in both forms.
    pub fn wants_json(&self) -> bool {
        self.json
    }

    /// Takes the `seed` that a job was started with, and refuses any other.
    pub fn keep_seed(&self, seed: u64) -> Result<()> {
        match self.seed_or(Some(seed)) {
            given if given == seed => Ok(()),
            given => {
                Err(Error::parameter("seed", format!("is {given}, but the job was started with {seed}; leave it out")))
            }
        }
    }

    /// Prints how a job ended, after its warnings.
    pub fn show_outcome(&self, outcome: &Outcome) -> Result<()> {
        outcome.warnings().iter().for_each(warn);
        self.show(outcome.to_json(), respell(&outcome.to_string()))
    }

    /// Prints a command's result: the object `json` under `--json`, and otherwise `text`.
    pub fn show(&self, mut json: Value, text: impl Display) -> Result<()> {
        let seed = self.used_seed.get();
        let text =
            || text.to_string().trim_end().to_owned() + &seed.map_or(String::new(), |seed| format!("\n\nseed {seed}"));
        if !self.json {
            return self.print(text());
        }
        if let Some(kept) = &self.kept {
            kept.lock().unwrap_or_else(PoisonError::into_inner).text = printable(&text()).into();
        }
        if let (Some(fields), Some(&seed)) = (json.as_object_mut(), seed) {
            fields.insert("seed".into(), seed.into());
        }
        self.print(format_args!("{json:#}"))
    }

    /// Writes a line of output, where `println!` would panic on a closed pipe.
    pub fn print(&self, line: impl Display) -> Result<()> {
        self.write(&|out| writeln!(out, "{}", printable(&line.to_string())))
    }

    /// Has `write` write to the output.
    pub fn write(&self, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = match &self.kept {
            Some(kept) => write(&mut kept.lock().unwrap_or_else(PoisonError::into_inner).json),
            None => {
                let mut out = BufWriter::new(io::stdout().lock());
                write(&mut out).and_then(|()| out.flush())
            }
        };
        written.map_err(|source| Error::write("standard output", source))
    }
}
