//! Saying how large an output will be, before it is written.

use super::place::{is_stream, resolve};
use crate::{
    error::{Error, Result},
    observer::inform,
};
use std::path::Path;

/// The bytes from which a file is worth a word.
const LARGE: f64 = 100e6;

/// Tells the observer that the file at `path` will take about so many `bytes`, if that is 100 MB or more, and
/// refuses if its disk has less room.
pub fn state_size(path: impl AsRef<Path>, bytes: f64) -> Result<()> {
    if bytes < LARGE {
        return Ok(());
    }
    let path = path.as_ref();
    let size = format!("{} will take about {}", path.display(), in_words(bytes));
    match resolve(path).ancestors().find_map(room_in).filter(|&room| room < bytes && !is_stream(path)) {
        Some(room) => Err(Error::TooLarge(format!(
            "{size}, and its disk has room for {}; ask for less, or choose another disk",
            in_words(room)
        ))),
        None => {
            inform(size);
            Ok(())
        }
    }
}

pub(super) fn in_words(bytes: f64) -> String {
    if bytes < 1e9 { format!("{:.0} MB", bytes / 1e6) } else { format!("{:.1} GB", bytes / 1e9) }
}

/// Some network file systems claim to have no blocks at all.
#[cfg(target_os = "linux")]
fn room_in(folder: &Path) -> Option<f64> {
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail as f64 * disk.f_frsize as f64)
}

#[cfg(not(target_os = "linux"))]
fn room_in(_: &Path) -> Option<f64> {
    None
}
