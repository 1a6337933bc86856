//! A job's output folder: who may use it, and for which settings.

use super::{Shard, checkpoints::Checkpoints};
use crate::{
    error::{Error, Result},
    files::{
        save::load_json_up_to,
        save_json,
        unfinished::{TEMPORARY, remove_abandoned},
    },
};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::Value;
use std::{
    ffi::OsString,
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

const SETTINGS: &str = "settings.json";
/// Settings take a few hundred bytes for each data set, and many times their size in memory.
const MAX_SETTINGS_BYTES: u64 = 4_000_000;
const SHARD_LOCK: &str = ".lock-shard";

/// What `settings.json` holds. A later release may go on with the job, so the version is only a record.
#[derive(Serialize, Deserialize)]
struct Saved<S> {
    /// Read here so that settings which are a map do not take it in.
    #[serde(rename = "format", skip_serializing)]
    _format: IgnoredAny,
    version: String,
    #[serde(default)]
    stamped_checkpoints: bool,
    #[serde(flatten)]
    settings: S,
}

/// What a folder records of its job, and holds every later run to.
pub trait JobSettings: Serialize + DeserializeOwned {
    /// Whether these ask for the same job as the `earlier` ones, which an older format wrote differently.
    fn continues(&self, _earlier: &Self) -> bool {
        false
    }
}

impl JobSettings for Value {}

/// What a run does in the folder, which decides who may be there beside it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Whole,
    Shard(Shard),
    Submitter,
}

/// A folder that belongs to one job. The operating system holds its locks, so they end with the process.
#[derive(Debug)]
pub(super) struct Folder {
    pub path: PathBuf,
    pub checkpoints: Checkpoints,
    /// The first is that of the whole folder.
    locks: Vec<File>,
}

impl Folder {
    /// Takes the folder for a whole run, or for a part beside the others.
    pub fn claim<S: JobSettings>(path: &Path, settings: &S, role: Role) -> Result<Self> {
        if !path.join(SETTINGS).exists() {
            refuse_if_occupied(path)?;
        }
        fs::create_dir_all(path).map_err(|source| Error::write(path, source))?;
        let locks = match role {
            Role::Submitter => vec![
                lock(path, ".lock", File::try_lock_shared)?,
                lock(path, &format!("{SHARD_LOCK}-submitter"), File::try_lock)?,
            ],
            Role::Whole => vec![lock(path, ".lock", File::try_lock)?],
            Role::Shard(shard) => vec![
                lock(path, ".lock", File::try_lock_shared)?,
                lock(path, &format!("{SHARD_LOCK}-{}-of-{}", shard.number(), shard.count()), File::try_lock)?,
            ],
        };
        // Shards that start together take turns here, so that the first one's settings stand.
        let _turn = lock(path, ".lock-settings", |file| file.lock().map_err(TryLockError::Error))?;
        match settings_of::<S>(path)? {
            Some(earlier) if settings.continues(&earlier) => {}
            Some(earlier) => require_same(path, &earlier, settings)?,
            None => save_settings(path, settings)?,
        }
        let checkpoints = checkpoints_of(path)?;
        if role == Role::Whole {
            [path, &checkpoints.path].into_iter().for_each(remove_abandoned);
        }
        Ok(Self { path: path.to_owned(), checkpoints, locks })
    }

    /// Lets any run but another submitter have the folder.
    pub fn stand_aside(&self) {
        let _ = self.locks[0].unlock();
    }

    /// Removes the locks of shards, and the half-written files of runs that were killed.
    pub fn remove_leftovers(&self) -> Result<()> {
        let is_leftover = |name: &OsString| [SHARD_LOCK, TEMPORARY].iter().any(|start| starts_with(name, start));
        names_in(&self.path)
            .filter(is_leftover)
            .map(|name| self.path.join(name))
            .try_for_each(|path| fs::remove_file(&path).map_err(|source| Error::write(path, source)))
    }
}

pub(super) fn settings_of<S: DeserializeOwned>(folder: &Path) -> Result<Option<S>> {
    let path = folder.join(SETTINGS);
    path.exists().then(|| load_json_up_to(&path, MAX_SETTINGS_BYTES).map(|saved: Saved<S>| saved.settings)).transpose()
}

pub(super) fn checkpoints_of(folder: &Path) -> Result<Checkpoints> {
    let saved: Saved<Value> = load_json_up_to(&folder.join(SETTINGS), MAX_SETTINGS_BYTES)?;
    Ok(Checkpoints::new(folder, &saved.settings, !saved.stamped_checkpoints))
}

fn save_settings(folder: &Path, settings: &impl Serialize) -> Result<()> {
    let saved =
        Saved { _format: IgnoredAny, version: env!("CARGO_PKG_VERSION").into(), stamped_checkpoints: true, settings };
    if serde_json::to_vec_pretty(&saved).is_ok_and(|bytes| bytes.len() as u64 + 100 > MAX_SETTINGS_BYTES) {
        let problem = "the job's settings are beyond the limit of 4 MB; pool its data sets, or use fewer";
        return Err(Error::TooLarge(problem.into()));
    }
    save_json(folder.join(SETTINGS), &saved)
}

/// A folder with no settings is not ours, and the job's files could replace someone's own.
fn refuse_if_occupied(path: &Path) -> Result<()> {
    match names_in(path).find(|name| !starts_with(name, ".")) {
        Some(name) if !path.join(SETTINGS).exists() => Err(Error::Data(format!(
            "{} already holds {}, and is not the folder of an earlier run; choose a new or empty folder",
            path.display(),
            name.display()
        ))),
        _ => Ok(()),
    }
}

impl Drop for Folder {
    /// Closing them is not enough: a process that another thread is just starting holds the same open files.
    fn drop(&mut self) {
        self.locks.iter().for_each(|lock| _ = lock.unlock());
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = OsString> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name())
}

fn starts_with(name: &OsString, start: &str) -> bool {
    name.as_encoded_bytes().starts_with(start.as_bytes())
}

fn lock(folder: &Path, name: &str, take: fn(&File) -> Result<(), TryLockError>) -> Result<File> {
    let path = folder.join(name);
    let file = File::options().read(true).append(true).create(true).open(&path);
    let file = file.map_err(|source| Error::write(folder, source))?;
    match take(&file) {
        Err(TryLockError::WouldBlock) => Err(Error::Data(format!(
            "{} is in use by another run; wait for it to end, or choose another folder",
            folder.display()
        ))),
        // Some cluster file systems have no locks. Atomic writes still keep every file whole.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

pub(super) fn require_same<S: Serialize>(folder: &Path, there: &S, here: &S) -> Result<()> {
    let [there, here] = [there, here].map(|settings| serde_json::to_value(settings).unwrap_or_default());
    let Some((name, there, here)) = difference(String::new(), &there, &here) else { return Ok(()) };
    Err(Error::Data(format!(
        "{} holds a run with different settings or data ({} is {there} there, and {here} here); \
         use the same settings, or another folder",
        folder.display(),
        name.trim_start_matches('.')
    )))
}

/// The first setting that differs, with its two values.
fn difference(name: String, there: &Value, here: &Value) -> Option<(String, Value, Value)> {
    match (there, here) {
        _ if there == here => None,
        (Value::Object(fields), Value::Object(others)) => fields
            .keys()
            .chain(others.keys())
            .find_map(|key| difference(format!("{name}.{key}"), &there[key], &here[key])),
        (Value::Array(entries), Value::Array(others)) if entries.len() == others.len() => {
            entries.iter().zip(others).find_map(|(there, here)| {
                let entry = there["name"].as_str().map_or(name.clone(), |entry| format!("{name}.{entry}"));
                difference(entry, there, here)
            })
        }
        _ => Some((name, there.clone(), here.clone())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_free_once_dropped_although_its_files_are_still_open() {
        let (path, settings) = (tempfile::tempdir().unwrap(), serde_json::json!({ "seed": 1 }));
        let open = || Folder::claim(path.path(), &settings, Role::Whole);
        let folder = open().unwrap();
        let _inherited = folder.locks[0].try_clone().unwrap();
        assert!(open().is_err());
        drop(folder);
        assert!(open().is_ok());
    }
}
