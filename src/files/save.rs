//! Saving files whole or not at all.

use crate::error::{Error, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fs,
    io::{self, BufWriter, Write},
    path::Path,
};

/// The version of every JSON format that this release writes.
const FORMAT: u64 = 1;

/// How the name of a file starts until it is whole.
pub(crate) const TEMPORARY: &str = ".metamdp-unfinished-";

/// Replaces the file at `path` with what `write` writes, making its folder if need be. If anything
/// fails, or the process is killed, the file is as it was.
pub fn write_atomically(path: impl AsRef<Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let path = path.as_ref();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let replace = || {
        fs::create_dir_all(folder)?;
        // Opened as an ordinary file, since a temporary one would be private to its owner.
        let temporary =
            tempfile::Builder::new().prefix(TEMPORARY).make_in(folder, |name| fs::File::create_new(name))?;
        let mut writer = BufWriter::new(temporary.as_file());
        write(&mut writer)?;
        writer.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
        temporary.persist(path).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|source| Error::write(path, source))
}

/// Saves the fields of `contents`, after `"format": 1`.
pub fn save_json(path: impl AsRef<Path>, contents: &impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        format: u64,
        #[serde(flatten)]
        contents: T,
    }
    write_atomically(path, |file| {
        serde_json::to_writer_pretty(&mut *file, &Versioned { format: FORMAT, contents })?;
        writeln!(file)
    })
}

/// Loads what [`save_json`] saved, refusing a format from a later release.
pub fn load_json<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let path = path.as_ref();
    let bytes = fs::read(path).map_err(|source| Error::read(path, source))?;
    let malformed =
        |cause| Error::Data(format!("{} is not a file of this kind that metamdp saved: {cause}", path.display()));
    let Version { format } = serde_json::from_slice(&bytes).map_err(malformed)?;
    if format > FORMAT {
        return Err(Error::Data(format!(
            "{} has format {format}, and this release reads formats up to {FORMAT}; upgrade metamdp to open it",
            path.display()
        )));
    }
    serde_json::from_slice(&bytes).map_err(malformed)
}
