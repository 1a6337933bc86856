//! Where a path really leads, however it is spelled.

use std::{
    fs::{self, Metadata},
    path::{self, Component, Path, PathBuf},
};

/// The links that are followed in a row, as in Linux.
const MOST_LINKS: usize = 40;

/// The absolute path with every link followed, whether or not the file exists yet.
pub(super) fn resolve(path: &Path) -> PathBuf {
    fn follow(path: &Path, resolved: &mut PathBuf, links: &mut usize) {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(resolved.pop()),
                _ => resolved.push(component),
            }
            if let Some(target) = fs::read_link(&*resolved).ok().filter(|_| *links < MOST_LINKS) {
                *links += 1;
                resolved.pop();
                follow(&target, resolved, links);
            }
        }
    }
    let mut resolved = PathBuf::new();
    follow(&path::absolute(path).unwrap_or_else(|_| path.to_owned()), &mut resolved, &mut 0);
    resolved
}

/// Whether two paths lead to one file, through links or hard links.
pub(super) fn is_same(one: &Path, other: &Path) -> bool {
    let [one_resolved, other_resolved] = [one, other].map(resolve);
    let metadata = |path: &Path, resolved: &Path| path.metadata().or_else(|_| resolved.metadata()).ok();
    let both = metadata(one, &one_resolved).zip(metadata(other, &other_resolved));
    one_resolved == other_resolved || both.is_some_and(|(one, other)| is_same_file(&one, &other))
}

#[cfg(unix)]
pub(super) fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
pub(super) fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
    false
}

/// Whether the path leads to a pipe or a device, which is written to and never replaced.
pub(super) fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// The paths in `folder`; none if it cannot be read.
pub(crate) fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The first bytes of a plain file, or else none.
pub(super) fn opening(path: &Path) -> Vec<u8> {
    use std::io::Read;
    let mut bytes = Vec::new();
    if let Some(file) = path.is_file().then(|| fs::File::open(path).ok()).flatten() {
        let _ = file.take(256).read_to_end(&mut bytes);
    }
    bytes
}
