//! Talking to Slurm's commands, and remembering what was submitted.

use super::options::Options;
use crate::{
    error::{Error, Result},
    files::{load_json, place::paths_in, save_json},
    observer::warn,
    workspace::Round,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::HashSet,
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Slurm's default. Indices stay below it.
const MAX_ARRAY_SIZE: usize = 1001;

/// An array of shards, or a merge.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Job {
    pub id: String,
    pub cluster: Option<String>,
    /// Where it was submitted from. A copy of a folder has no job in the queue.
    pub scripts: String,
    pub round: Round,
    /// The number of shards of the round.
    pub division: usize,
    pub shards: Vec<usize>,
    /// A shard's number less its index in the array.
    pub offset: usize,
}

impl Job {
    pub fn new(round: &Round, division: usize) -> Self {
        Self { round: round.clone(), division, ..Self::default() }
    }

    pub fn is_merge(&self) -> bool {
        self.shards.is_empty()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(self.cluster.iter().map(|cluster| format!("--clusters={cluster}")));
        // These variables are the user's filters, which would hide the job.
        let filters = format!("{}_", program.to_uppercase());
        for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(filters.as_bytes())) {
            command.env_remove(name);
        }
        command
    }

    /// The job, with only those of its shards that are waiting or running; `None` if it has left the queue.
    fn still_queued(mut self) -> Result<Option<Self>, String> {
        let mut squeue = self.command("squeue");
        let output = squeue.args(["--noheader", "--array", "--format=%i", &format!("--jobs={}", self.id)]).output();
        let output = output.map_err(|cause| cause.to_string())?;
        let [listing, complaint] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        // Slurm forgets a job some minutes after its end.
        if !output.status.success() && !complaint.contains("Invalid job id") {
            return Err(complaint.trim().to_owned());
        }
        let entries = listing.split_whitespace().map(|entry| entry.split_once('_').unwrap_or((entry, "")));
        let indices: Vec<_> =
            entries.filter(|&(id, _)| id == self.id).map(|(_, index)| index.parse::<usize>().ok()).collect();
        if let Some(indices) = indices.iter().copied().collect::<Option<HashSet<_>>>() {
            self.shards.retain(|shard| indices.contains(&shard.wrapping_sub(self.offset)));
            return Ok((!self.shards.is_empty()).then_some(self));
        }
        Ok(Some(self))
    }
}

pub(super) struct Cluster<'a> {
    scripts: &'a Path,
    options: &'a Options,
}

impl<'a> Cluster<'a> {
    pub fn new(scripts: &'a Path, options: &'a Options) -> Self {
        Self { scripts, options }
    }

    /// The jobs that were submitted from this folder, and have not ended.
    pub fn queued(&self) -> Vec<Job> {
        let mut queued = Vec::new();
        for record in paths_in(&self.records()) {
            let Some(job) = load_json::<Job>(&record).ok().filter(|job| job.scripts == self.place()) else { continue };
            let id = job.id.clone();
            match job.still_queued() {
                Ok(Some(job)) => queued.push(job),
                Ok(None) => drop(fs::remove_file(record)),
                Err(why) => warn(format_args!("squeue cannot tell whether job {id} has ended ({why}); assuming so")),
            }
        }
        queued.sort_by_key(|job| (job.id.len(), job.id.clone()));
        queued
    }

    /// The most shards in one array.
    pub fn widest_array(&self) -> usize {
        let config = Command::new("scontrol").args(["show", "config"]).output().map(|output| output.stdout);
        let config = String::from_utf8_lossy(&config.unwrap_or_default()).into_owned();
        let setting = |name: &str| {
            let value = config.split_once(name)?.1.trim_start_matches([' ', '=']);
            value.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<usize>().ok()
        };
        let indices = setting("MaxArraySize").unwrap_or(MAX_ARRAY_SIZE).saturating_sub(1);
        indices.min(setting("max_array_tasks").unwrap_or(indices)).max(1)
    }

    /// Submits the `script` of a `job`, to start when the jobs `after` have ended, whether or not they failed: a
    /// merge then names the failed shards, rather than waiting for ever.
    pub fn submit(&self, job: Job, script: &Path, after: &[Job]) -> Result<Job> {
        let stem = script.file_stem().unwrap_or_default().to_string_lossy();
        let (kind, log) = if job.is_merge() { ("merge", "") } else { ("shard", "-%a") };
        let mut sbatch = Command::new("sbatch");
        // The first would make the merge an array, and the second is left over if we are in a job ourselves.
        sbatch.env_remove("SBATCH_ARRAY_INX").env_remove("SLURM_CPUS_PER_TASK");
        // Later options override earlier ones.
        sbatch.args([format!("--job-name=metamdp-{kind}"), format!("--output={stem}{log}.log")]);
        sbatch.arg("--chdir").arg(self.scripts).args(&self.options.common);
        if !job.is_merge() {
            let indices: Vec<usize> = job.shards.iter().map(|shard| shard - job.offset).collect();
            let throttle = self.options.throttle.map(|most| format!("%{most}")).unwrap_or_default();
            sbatch.arg(format!("--array={}{throttle}", ranges(&indices)));
        }
        if !after.is_empty() {
            let ids: Vec<&str> = after.iter().map(|job| job.id.as_str()).collect();
            sbatch.arg(format!("--dependency=afterany:{}", ids.join(":")));
        }
        let scripts = self.scripts.display();
        let kept = format!("Nothing is lost: the scripts are in {scripts}, and the same command submits the rest");
        let output = sbatch.arg("--parsable").arg(script).output().map_err(|cause| {
            Error::Unsupported(format!("cannot run sbatch ({cause}); submit where Slurm is on the PATH. {kept}"))
        })?;
        let [answer, complaint] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        // Under `--wait` the exit code is the job's, so only the id tells whether it was taken.
        let mut lines = answer.lines().map(|line| line.trim().split_once(';').unwrap_or((line.trim(), "")));
        let Some((id, cluster)) = lines.rfind(|(id, _)| id.parse::<u64>().is_ok()) else {
            let what = if output.status.success() { "gave no id for" } else { "refused" };
            return Err(Error::Unsupported(format!("sbatch {what} the {kind} job ({}). {kept}", complaint.trim())));
        };
        let cluster = (!cluster.is_empty()).then(|| cluster.to_owned());
        let job = Job { id: id.to_owned(), cluster, scripts: self.place(), ..job };
        save_json(self.records().join(format!("{id}.json")), &job).map(|()| job)
    }

    /// Takes back a merge that has not started. If that fails, it will only find that shards are missing.
    pub fn withdraw(&self, merge: &Job) {
        let _ = merge.command("scancel").args(["--state=PENDING", &merge.id]).output();
    }

    fn records(&self) -> PathBuf {
        self.scripts.join("jobs")
    }

    fn place(&self) -> String {
        self.scripts.canonicalize().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Increasing `numbers` as sbatch takes them: 1-3,7.
fn ranges(numbers: &[usize]) -> String {
    let spell = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(spell).collect::<Vec<_>>().join(",")
}
