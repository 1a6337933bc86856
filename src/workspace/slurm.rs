//! Handing a job's shards to Slurm, which does all the scheduling.

use super::Workspace;
use crate::{
    error::{Error, Result},
    files::write_atomically,
};
use serde::Serialize;
use std::{
    env,
    ffi::OsString,
    fmt,
    path::{self, Path, PathBuf},
    process::Command,
};

const DEFAULT_SHARDS: usize = 32;

/// How to run a job on a Slurm cluster.
#[derive(Clone, Debug, Default)]
pub struct Slurm {
    /// The number of shards. By default, as the job was last divided, or else 32.
    pub shards: Option<usize>,
    /// Options for `sbatch`, such as `--time=2:00:00`.
    pub sbatch: Vec<OsString>,
    /// The first words of the command that the nodes run, which must have `resume` and `merge`. By default, the
    /// running program.
    pub program: Vec<OsString>,
}

/// What [`Slurm::submit`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Submission {
    /// The number of shards of the job.
    pub shards: usize,
    /// The shards that were submitted, counted from 1.
    pub submitted: Vec<usize>,
    /// Slurm's id of the array of those shards.
    pub array_job: Option<String>,
    /// Slurm's id of the merge.
    pub merge_job: String,
    /// The folder of the scripts and logs.
    #[serde(skip)]
    pub scripts: PathBuf,
}

impl fmt::Display for Submission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.array_job {
            Some(array) => write!(f, "Submitted {} of {} shards as job {array}", self.submitted.len(), self.shards)?,
            None => write!(f, "No shard is left")?,
        }
        write!(f, "; job {} will merge them. Scripts and logs are in {}", self.merge_job, self.scripts.display())
    }
}

impl Slurm {
    /// Submits the unfinished shards of a job of so many shared `tasks`, and a merge to follow them. The scripts
    /// go into `slurm` in the folder of the `workspace`, which [`Workspace::open_to_submit`] gave.
    pub fn submit(&self, workspace: Workspace, tasks: usize) -> Result<Submission> {
        let folder = workspace.path().ok_or_else(|| Error::Unsupported("a job on Slurm needs a folder".into()))?;
        let shards = self.shards.or(workspace.shards()?).unwrap_or(DEFAULT_SHARDS).min(tasks);
        workspace.divide(shards)?;
        let submitted: Vec<usize> = workspace.unfinished_shards(tasks)?.iter().map(|shard| shard.number()).collect();

        let folder = path::absolute(folder).map_err(|source| Error::read(folder, source))?;
        let scripts = folder.join("slurm");
        let of_shard = format!(" --shard \"$SLURM_ARRAY_TASK_ID/{shards}\"");
        self.write_script(&scripts.join("shard.sh"), "resume", &folder, &of_shard)?;
        self.write_script(&scripts.join("merge.sh"), "merge", &folder, "")?;
        // The merge may start at once, and must find the folder free.
        drop(workspace);

        let submit = |name, log, option: Option<String>| sbatch(&scripts, name, log, &self.sbatch, option);
        let list = Some(format!("--array={}", ranges(&submitted))).filter(|_| !submitted.is_empty());
        let array_job = list.map(|list| submit("shard", "shard-%a.log", Some(list))).transpose()?;
        // After a failed shard too, so that the merge names it rather than waiting for ever.
        let after = array_job.as_ref().map(|array| format!("--dependency=afterany:{array}"));
        let merge_job = submit("merge", "merge.log", after)?;
        Ok(Submission { shards, submitted, array_job, merge_job, scripts })
    }

    fn write_script(&self, path: &Path, command: &str, folder: &Path, flags: &str) -> Result<()> {
        let program = match &self.program[..] {
            [] => quoted(&env::current_exe().map_err(|source| Error::read("the path of metamdp itself", source))?),
            words => words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(&b' '),
        };
        write_atomically(path, |script| {
            script.write_all(
                &[b"#!/bin/sh\nexec ", &*program, b" ", command.as_bytes(), b" ", &quoted(folder)].concat(),
            )?;
            writeln!(script, "{flags} --threads \"${{SLURM_CPUS_PER_TASK:-1}}\"")
        })
    }
}

/// A path as one word of a POSIX shell.
fn quoted(path: &Path) -> Vec<u8> {
    let pieces: Vec<&[u8]> = path.as_os_str().as_encoded_bytes().split(|&byte| byte == b'\'').collect();
    [b"'", &*pieces.join(&br"'\''"[..]), b"'"].concat()
}

/// Increasing `numbers` as sbatch takes them: 1-3,7.
fn ranges(numbers: &[usize]) -> String {
    let spell = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(spell).collect::<Vec<_>>().join(",")
}

/// Submits the script `name` and gives its job id. The `users` options override our defaults, but not `option`.
fn sbatch(scripts: &Path, name: &str, log: &str, users: &[OsString], option: Option<String>) -> Result<String> {
    let mut sbatch = Command::new("sbatch");
    sbatch.arg(format!("--job-name=metamdp-{name}")).arg(format!("--output={log}")).arg("--chdir").arg(scripts);
    sbatch.args(users).args(option).arg("--parsable").arg(scripts.join(name).with_extension("sh"));
    let kept =
        format!("Nothing is lost: the scripts are in {}, and the same command submits them again", scripts.display());
    let output = sbatch.output().map_err(|cause| {
        Error::Unsupported(format!("cannot run sbatch ({cause}); use --slurm where Slurm is on the PATH. {kept}"))
    })?;
    let [answer, complaint] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    match answer.lines().last().and_then(|line| line.split(';').next()) {
        Some(id) if output.status.success() => Ok(id.trim().to_owned()),
        _ => Err(Error::Unsupported(format!("sbatch refused the {name} job ({}). {kept}", complaint.trim()))),
    }
}
