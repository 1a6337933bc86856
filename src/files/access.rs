//! Keeping copies of data no more readable than their sources.

use super::place::resolve;
use crate::error::{Error, Result};
use std::{
    fs,
    io::{self, ErrorKind},
    path::Path,
};

/// An empty file whose permissions every new file beside it takes.
const PATTERN: &str = ".metamdp-permissions";

/// Makes `folder`, its files, and those saved in it later no more readable than any of the `sources`.
pub(crate) fn restrict_folder(folder: &Path, sources: &[impl AsRef<Path>]) -> Result<()> {
    let restrict = || {
        let denied = denied(folder, sources)?;
        if denied == 0 {
            return Ok(());
        }
        deny(folder, denied)?;
        fs::File::options().append(true).create(true).open(folder.join(PATTERN))?;
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            // Another shard may just have renamed its file.
            match entry.file_type().and_then(|kind| if kind.is_file() { deny(&entry.path(), denied) } else { Ok(()) }) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
                _ => {}
            }
        }
        Ok(())
    };
    restrict().map_err(|source| Error::write(folder, source))
}

/// Has `write` save the file at `path`, which if new is no more readable than any of the `sources`.
pub fn write_copy<T>(path: &Path, sources: &[impl AsRef<Path>], write: impl FnOnce() -> Result<T>) -> Result<T> {
    let target = resolve(path);
    let Some(folder) = target.parent().filter(|_| !path.exists()) else { return write() };
    // A file that is replaced keeps its permissions, so an empty one goes first.
    let prepare = || {
        fs::create_dir_all(folder)?;
        match denied(folder, sources)? {
            0 => Ok(false),
            denied => fs::File::create_new(&target).and_then(|_| deny(&target, denied)).map(|()| true),
        }
    };
    let is_prepared = prepare().map_err(|source| Error::write(path, source))?;
    write().inspect_err(|_| drop(is_prepared.then(|| fs::remove_file(&target))))
}

/// Gives the `new` file the permissions of the one at `path`, or else those that [`restrict_folder`] left beside it.
pub(super) fn inherit(new: &fs::File, path: &Path) -> io::Result<()> {
    let Ok(old) = path.metadata().or_else(|_| path.with_file_name(PATTERN).metadata()) else { return Ok(()) };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        // Only root can keep the owner. If not even the group can be kept, its rights must not pass to another.
        let kept = fchown(new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(new, None, Some(old.gid())));
        if kept.is_err() && new.metadata()?.gid() != old.gid() {
            return new.set_permissions(fs::Permissions::from_mode(old.mode() & (0o707 | ((old.mode() & 0o7) << 3))));
        }
    }
    // Some file systems give every file one mode, and refuse any change.
    if new.metadata()?.permissions() == old.permissions() { Ok(()) } else { new.set_permissions(old.permissions()) }
}

/// The permission bits that `copy` must not have. A source is also hidden by the folders above it, unless they
/// are above the copy too.
#[cfg(unix)]
fn denied(copy: &Path, sources: &[impl AsRef<Path>]) -> io::Result<u32> {
    use std::os::unix::fs::MetadataExt;
    const GROUP: u32 = 0o070;
    const OTHERS: u32 = 0o007;
    let (copy, mut denied) = (copy.canonicalize()?, 0);
    let group = copy.metadata()?.gid();
    let mut require = |path: &Path, right: u32| {
        let Ok(source) = path.metadata() else { return };
        let [group_may, others_may] = [right << 3, right].map(|bit| source.mode() & bit != 0);
        denied |= if others_may && group_may { 0 } else { OTHERS };
        denied |= if group_may && (others_may || source.gid() == group) { 0 } else { GROUP };
    };
    for source in sources {
        require(source.as_ref(), 0o4);
        let source = source.as_ref().canonicalize().unwrap_or_default();
        source.ancestors().skip(1).take_while(|above| !copy.starts_with(above)).for_each(|above| require(above, 0o1));
    }
    Ok(denied)
}

#[cfg(unix)]
fn deny(path: &Path, denied: u32) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    match path.metadata()?.permissions().mode() {
        mode if mode & denied == 0 => Ok(()),
        mode => fs::set_permissions(path, fs::Permissions::from_mode(mode & !denied)),
    }
}

/// Elsewhere a file inherits the access list of its folder.
#[cfg(not(unix))]
fn denied(_: &Path, _: &[impl AsRef<Path>]) -> io::Result<u32> {
    Ok(0)
}

#[cfg(not(unix))]
fn deny(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}
