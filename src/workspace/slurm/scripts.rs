//! The shell scripts that the nodes run.

use crate::{
    error::{Error, Result},
    files::write_atomically,
};
use std::{
    env,
    ffi::OsString,
    path::{self, Path, PathBuf},
};

/// Tells a merge that Slurm started it, and that it may submit the next round.
pub(super) const IS_STEP: &str = "METAMDP_SLURM_STEP";

/// Slurm sets the first only under `--cpus-per-task`, and the second always.
const THREADS: &str = r#"--threads "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}""#;

pub(super) struct Scripts {
    pub path: PathBuf,
    program: Vec<u8>,
    folder: Vec<u8>,
}

impl Scripts {
    pub fn new(folder: &Path, program: &[OsString]) -> Result<Self> {
        let folder = path::absolute(folder).map_err(|source| Error::read(folder, source))?;
        let program = match program {
            [] => quoted(&env::current_exe().map_err(|source| Error::read("the path of metamdp itself", source))?),
            words => words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(&b' '),
        };
        Ok(Self { path: folder.join("slurm"), program, folder: quoted(&folder) })
    }

    /// The script of an array whose indices are those of its shards less `offset`.
    pub fn of_shards(&self, offset: usize, shards: usize) -> Result<PathBuf> {
        let (name, number) = match offset {
            0 => ("shard.sh".into(), "$SLURM_ARRAY_TASK_ID".into()),
            _ => (format!("shard-after-{offset}.sh"), format!("$(({offset} + SLURM_ARRAY_TASK_ID))")),
        };
        self.write(&name, "", "resume", &format!(" --shard \"{number}/{shards}\""))
    }

    pub fn of_merge(&self) -> Result<PathBuf> {
        self.write("merge.sh", &format!("export {IS_STEP}=1\n"), "merge", "")
    }

    fn write(&self, name: &str, setup: &str, command: &str, flags: &str) -> Result<PathBuf> {
        let path = self.path.join(name);
        write_atomically(&path, |script| {
            write!(script, "#!/bin/sh\n{setup}exec ")?;
            script.write_all(&[&self.program, command.as_bytes(), &self.folder].join(&b' '))?;
            writeln!(script, "{flags} {THREADS}")
        })?;
        Ok(path)
    }
}

/// A path as one word of a POSIX shell.
fn quoted(path: &Path) -> Vec<u8> {
    let pieces: Vec<&[u8]> = path.as_os_str().as_encoded_bytes().split(|&byte| byte == b'\'').collect();
    [b"'", &*pieces.join(&br"'\''"[..]), b"'"].concat()
}
