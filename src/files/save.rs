//! Saving files whole or not at all.

use super::{
    access,
    place::{is_stream, resolve},
    size::in_words,
    unfinished::Unfinished,
};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Write},
    path::Path,
};

/// The version of every JSON format that this release writes.
const FORMAT: u64 = 2;

/// A fit takes about 30 bytes for each trial.
pub(crate) const MAX_JSON_BYTES: u64 = 1_000_000_000;
/// Saved JSON has a value a line, and only a small file may have been reformatted.
const MAX_LINE_BYTES: usize = 16_000_000;
/// How much of a parser's complaint is shown, since it may quote the file.
const COMPLAINT_LENGTH: usize = 300;

/// Replaces the file at `path` with what `write` writes, making its folder if need be. If anything
/// fails, or the process is killed, the file is as it was.
///
/// The file keeps its permissions. A link is followed, and a pipe or a device is written to.
pub fn write_atomically(path: impl AsRef<Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut write = Some(write);
    let mut fill = |file: &File| {
        let mut writer = BufWriter::new(file);
        write.take().map_or(Ok(()), |write| write(&mut writer)).and_then(|()| writer.flush())
    };
    replace(path.as_ref(), &mut fill).map_err(|source| Error::write(path.as_ref(), unwrapped(source)))
}

/// The csv crate hides the kind of an error, such as a closed pipe.
fn unwrapped(error: io::Error) -> io::Error {
    match error.get_ref().and_then(|inner| inner.downcast_ref::<csv::Error>()).map(csv::Error::kind) {
        Some(csv::ErrorKind::Io(cause)) => io::Error::new(cause.kind(), cause.to_string()),
        _ => error,
    }
}

fn replace(path: &Path, fill: &mut dyn FnMut(&File) -> io::Result<()>) -> io::Result<()> {
    if let Some(stream) = own_stream(path) {
        return fill(&stream);
    }
    if is_stream(path) {
        return fill(&File::options().write(true).open(path)?);
    }
    let path = resolve(path);
    if path.is_symlink() {
        return Err(io::Error::other("its links lead in a circle"));
    }
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let unfinished = Unfinished::new(folder)?;
    access::inherit(&unfinished.file, &path)?;
    fill(&unfinished.file)?;
    unfinished.finish(&path)
}

/// Standard output or error, if `path` leads there. Replacing a file that they were sent to would lose the rest.
#[cfg(unix)]
fn own_stream(path: &Path) -> Option<File> {
    use std::os::fd::AsFd;
    let target = path.metadata().ok()?;
    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let is_target = |stream: &File| stream.metadata().is_ok_and(|stream| super::place::is_same_file(&stream, &target));
    streams.into_iter().flatten().map(File::from).find(is_target)
}

#[cfg(not(unix))]
fn own_stream(_: &Path) -> Option<File> {
    None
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

/// Loads what [`save_json`] saved, refusing a format from a later release, and a file beyond 1 GB.
pub fn load_json<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T> {
    load_json_up_to(path.as_ref(), MAX_JSON_BYTES)
}

/// The bytes of a file of at most `limit`.
pub(crate) fn read_up_to(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let size = path.metadata().map_err(|source| Error::read(path, source))?.len();
    if size > limit {
        return Err(Error::TooLarge(format!(
            "{} is beyond the limit of {} for such a file; check that it is the one you mean",
            path.display(),
            in_words(limit as f64)
        )));
    }
    // A pipe or a device has no size.
    let mut bytes = Vec::with_capacity(size as usize);
    let read = File::open(path).and_then(|file| file.take(size.max(MAX_LINE_BYTES as u64) + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|source| Error::read(path, source))
}

pub(crate) fn load_json_up_to<T: DeserializeOwned>(path: &Path, limit: u64) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let bytes = read_up_to(path, limit)?;
    let foreign = |why: String| {
        Error::Data(format!(
            "{} is not a file of this kind that metamdp saved: {why:.COMPLAINT_LENGTH$}",
            path.display()
        ))
    };
    if bytes.split(|&byte| byte == b'\n').any(|line| line.len() > MAX_LINE_BYTES) {
        return Err(foreign(format!("a line is beyond the limit of {}", in_words(MAX_LINE_BYTES as f64))));
    }
    let malformed = |cause: serde_json::Error| foreign(cause.to_string());
    let Version { format } = serde_json::from_slice(&bytes).map_err(malformed)?;
    if format > FORMAT {
        return Err(Error::Data(format!(
            "{} has format {format}, and this release reads formats up to {FORMAT}; upgrade metamdp to open it",
            path.display()
        )));
    }
    serde_json::from_slice(&bytes).map_err(malformed)
}
