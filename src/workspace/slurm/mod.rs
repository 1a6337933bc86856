//! Handing a job's shards to Slurm, which does all the scheduling.

mod options;
mod queue;
mod scripts;

use super::{Round, Shard, Workspace};
use crate::{
    error::{Error, Result},
    files::{load_json, save_json},
};
use options::Options;
use queue::{Cluster, Job};
use scripts::{IS_STEP, Scripts};
use serde::{Deserialize, Serialize};
use std::{
    collections::HashSet,
    env,
    ffi::OsString,
    fmt,
    path::{Path, PathBuf},
};

const DEFAULT_SHARDS: usize = 32;

/// How to run a job on a Slurm cluster: an array of shards for each [`Round`], and after each a merge, which
/// submits the next round or finishes the job.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Slurm {
    /// The number of shards. By default, as the job was last divided, or else 32.
    pub shards: Option<usize>,
    /// Options for `sbatch`, such as `--time=2:00:00`. Of `--array`, only the limit after `%` counts.
    pub sbatch: Vec<OsString>,
    /// The first words of the command that the nodes run, which must have `resume` and `merge`. By default, the
    /// running program.
    pub program: Vec<OsString>,
}

/// What a merge needs to submit the round after this one.
#[derive(Serialize, Deserialize)]
struct Plan {
    round: Round,
    slurm: Slurm,
}

/// What [`Slurm::submit`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Submission {
    /// The number of shards of the round.
    pub shards: usize,
    /// The shards that were submitted, counted from 1.
    pub submitted: Vec<usize>,
    /// The unfinished shards that were waiting or running already.
    pub queued: Vec<usize>,
    /// Slurm's id of the first array of submitted shards.
    pub array_job: Option<String>,
    /// The ids of all those arrays. There are several if the cluster's `MaxArraySize` is too small for one.
    pub array_jobs: Vec<String>,
    /// Slurm's id of the merge.
    pub merge_job: String,
    /// The folder of the scripts and logs.
    #[serde(skip)]
    pub scripts: PathBuf,
}

impl fmt::Display for Submission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (submitted, queued, shards) = (self.submitted.len(), self.queued.len(), self.shards);
        match (submitted, queued) {
            (0, 0) => write!(f, "No shard is left")?,
            (0, _) => write!(f, "No shard was submitted")?,
            _ => write!(f, "Submitted {submitted} of {shards} shards as job {}", self.array_jobs.join(", "))?,
        }
        if queued > 0 {
            write!(f, " ({queued} already in the queue)")?;
        }
        write!(f, "; job {} will merge them. Scripts and logs are in {}", self.merge_job, self.scripts.display())
    }
}

impl Slurm {
    /// Submits the shards of a `round` that are neither finished nor in the queue, and a merge to follow them. The
    /// scripts go into `slurm` in the folder of the `workspace`, which [`Workspace::open_to_submit`] gave.
    pub fn submit(&self, workspace: Workspace, round: impl Into<Round>) -> Result<Submission> {
        let (round, options) = (round.into(), Options::parse(&self.sbatch)?);
        let folder = workspace.folder.as_ref().ok_or_else(|| Error::Unsupported("Slurm needs a folder".into()))?;
        let scripts = Scripts::new(&folder.path, &self.program)?;
        let cluster = Cluster::new(&scripts.path, &options);
        let shards = self.shards.or(workspace.shards()?).unwrap_or(DEFAULT_SHARDS);

        // The queue is read first: a shard that then leaves it has saved its tasks.
        let (merges, mut arrays): (Vec<_>, Vec<_>) = cluster.queued().into_iter().partition(Job::is_merge);
        arrays.retain(|array| array.round == round);
        if let Some(array) = arrays.iter().find(|array| array.division != shards) {
            let problem = format!("is {shards}, but job {} is queued with {}; leave it out", array.id, array.division);
            return Err(Error::parameter("shards", problem));
        }
        workspace.divide(shards)?;
        let in_queue: HashSet<usize> = arrays.iter().flat_map(|array| array.shards.iter().copied()).collect();
        let unfinished = workspace.unfinished_shards(round.clone())?.into_iter().map(Shard::number);
        let (queued, submitted): (Vec<_>, Vec<_>) = unfinished.partition(|shard| in_queue.contains(shard));

        let slurm = Self { shards: Some(shards), sbatch: options.for_later_rounds.clone(), ..self.clone() };
        save_json(plan_file(&folder.path), &Plan { round: round.clone(), slurm })?;
        let (width, merge_script) = (cluster.widest_array(), scripts.of_merge()?);
        let offset = |shard: &usize| (shard - 1) / width * width;
        let parts = submitted.chunk_by(|one, next| offset(one) == offset(next));
        let parts = parts.map(|part| Ok((part, scripts.of_shards(offset(&part[0]), shards)?)));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        // What is submitted may start at once, and must find the folder free.
        folder.stand_aside();

        let (earlier, job) = (arrays.len(), Job::new(&round, shards));
        for (part, script) in parts {
            let array = Job { offset: offset(&part[0]), shards: part.to_vec(), ..job.clone() };
            // A limit holds for one array, so then they take turns.
            let after = arrays.last().filter(|_| options.throttle.is_some());
            arrays.push(cluster.submit(array, &script, after.map(std::slice::from_ref).unwrap_or_default())?);
        }
        let merge_job = match merges.iter().find(|merge| merge.round == round && submitted.is_empty()) {
            Some(merge) => merge.id.clone(),
            None => {
                merges.iter().for_each(|merge| cluster.withdraw(merge));
                cluster.submit(job, &merge_script, &arrays)?.id
            }
        };
        let array_jobs: Vec<String> = arrays.drain(earlier..).map(|array| array.id).collect();
        let (shards, array_job) =
            (if round.is_empty() { shards } else { shards.min(round.len()) }, array_jobs.first().cloned());
        Ok(Submission { shards, submitted, queued, array_job, array_jobs, merge_job, scripts: scripts.path.clone() })
    }

    /// Whether this process is a merge that Slurm started.
    pub fn is_merging() -> bool {
        env::var_os(IS_STEP).is_some()
    }

    /// What a merge does on reaching an unfinished `round`. If Slurm ran it after an earlier round, it submits this
    /// one in the same way. Otherwise it is an error that names the unfinished shards, and nothing is tried again.
    pub fn go_on(workspace: Workspace, round: impl Into<Round>) -> Result<Submission> {
        let (round, folder) = (round.into(), workspace.path().unwrap_or(Path::new("")));
        let plan = Self::is_merging().then(|| load_json::<Plan>(plan_file(folder))).transpose()?;
        if let Some(plan) = plan.filter(|plan| plan.round != round) {
            return plan.slurm.submit(workspace, round);
        }
        let missing: Vec<String> = workspace.unfinished_shards(round)?.iter().map(Shard::to_string).collect();
        Err(Error::Data(format!(
            "these shards are missing or unfinished: {}; resume {} as each of them, or submit it to Slurm again",
            missing.join(", "),
            folder.display()
        )))
    }
}

fn plan_file(folder: &Path) -> PathBuf {
    folder.join("slurm").join("plan.json")
}
