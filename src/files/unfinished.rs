//! A file that takes its name only when it is whole.

use super::place::paths_in;
use std::{
    fs::{self, File},
    io,
    path::Path,
};
use tempfile::{Builder, TempPath};

/// How the name of a file starts until it is whole.
pub(crate) const TEMPORARY: &str = ".metamdp-unfinished-";

/// Where the system allows, the file has no name at all, so that nothing is left if the process is killed.
/// Elsewhere it has a hidden one, and a lock that tells it from one that was abandoned.
pub(super) struct Unfinished<'a> {
    pub file: File,
    folder: &'a Path,
    name: Option<TempPath>,
}

impl<'a> Unfinished<'a> {
    pub fn new(folder: &'a Path) -> io::Result<Self> {
        let (file, name) = match nameless::create(folder) {
            Some(file) => (file, None),
            None => {
                // Opened as an ordinary file, since a temporary one would be private to its owner.
                let named = Builder::new().prefix(TEMPORARY).make_in(folder, |name| File::create_new(name))?;
                let (file, name) = named.into_parts();
                (file, Some(name))
            }
        };
        // Some file systems have no locks, and there nothing counts as abandoned.
        let _ = file.try_lock();
        Ok(Self { file, folder, name })
    }

    /// Puts the file at `path`, in its folder, so that a power cut leaves either the old file or the new.
    pub fn finish(self, path: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        let link = |name: &Path| nameless::link(&self.file, name);
        let name = match self.name {
            Some(name) => name,
            None => Builder::new().prefix(TEMPORARY).make_in(self.folder, link)?.into_temp_path(),
        };
        name.persist(path).map_err(|failure| failure.error)?;
        // Not every system can open or sync a folder, and the file is in place either way.
        let _ = File::open(self.folder).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// Removes the half-written files that killed runs left in `folder`. An empty one may be about to be locked.
pub(crate) fn remove_abandoned(folder: &Path) {
    let is_temporary = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(TEMPORARY));
    let has_contents = |path: &Path| path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    for path in paths_in(folder).filter(|path| is_temporary(path) && has_contents(path)) {
        if File::options().append(true).open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::{fs::File, io, os::fd::AsRawFd, path::Path};

    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        Path::new(&handle(&file)).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::{fs::File, io, path::Path};

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
