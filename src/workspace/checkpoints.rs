//! The saved results of a job's tasks.

use crate::{
    error::{Error, Result},
    files::{
        place::paths_in,
        save::{MAX_JSON_BYTES, read_up_to},
        write_atomically,
    },
};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
struct Saved<T> {
    format: u64,
    stamp: Option<IgnoredAny>,
    result: T,
}

/// Each file has a stamp of its job, its task and its result, so that one that was damaged or came from elsewhere
/// is not believed.
#[derive(Debug)]
pub(super) struct Checkpoints {
    pub path: PathBuf,
    job: Sha256,
    /// Jobs that version 0.1.0 started have checkpoints without stamps.
    takes_unstamped: bool,
}

impl Checkpoints {
    pub fn new(folder: &Path, settings: &serde_json::Value, takes_unstamped: bool) -> Self {
        Self { path: folder.join("checkpoints"), job: Sha256::new_with_prefix(settings.to_string()), takes_unstamped }
    }

    pub fn name(stage: &str, number: usize) -> String {
        format!("{stage}-{}.json", number + 1)
    }

    pub fn has(&self, name: &str) -> bool {
        self.load::<IgnoredAny>(name).is_some()
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let bytes = read_up_to(&self.path.join(name), MAX_JSON_BYTES).ok()?;
        let result = bytes.get(self.opening(name, b"").len()..).and_then(|rest| rest.strip_suffix(b"}\n"));
        match result.filter(|result| bytes.starts_with(self.opening(name, result).as_bytes())) {
            Some(result) => serde_json::from_slice(result).ok(),
            None if self.takes_unstamped => match serde_json::from_slice(&bytes) {
                Ok(Saved { format: 1, stamp: None, result }) => Some(result),
                _ => None,
            },
            None => None,
        }
    }

    pub fn save(&self, name: &str, result: &impl Serialize) -> Result<()> {
        let path = self.path.join(name);
        let result = serde_json::to_vec(result).map_err(|cause| Error::write(&path, cause.into()))?;
        write_atomically(path, |file| {
            file.write_all(&[self.opening(name, &result).as_bytes(), &result, b"}\n"].concat())
        })
    }

    /// Takes over each sound checkpoint of `other` that is lacking here.
    pub fn import(&self, other: &Self) -> Result<()> {
        let names = paths_in(&other.path).filter_map(|path| path.file_name()?.to_str().map(str::to_owned));
        names.filter(|name| name.ends_with(".json") && !self.has(name)).try_for_each(|name| {
            other.load::<serde_json::Value>(&name).map_or(Ok(()), |result| self.save(&name, &result))
        })
    }

    /// All of a file that comes before its `result`.
    fn opening(&self, name: &str, result: &[u8]) -> String {
        let stamp = self.job.clone().chain_update(name).chain_update(result).finalize();
        format!(r#"{{"format":1,"stamp":"{stamp:x}","result":"#)
    }
}
