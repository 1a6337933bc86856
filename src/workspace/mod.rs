//! Long jobs as numbered tasks that survive interruption, and can be shared among machines.

mod checkpoints;
mod folder;
mod round;
mod shard;
mod slurm;

pub use folder::JobSettings;
pub use round::{Reached, Round};
pub use shard::Shard;
pub use slurm::{Slurm, Submission};

use crate::{
    error::{Error, Result},
    files::{access::restrict_folder, load_json, save_json},
    observer::{Progress, warn},
};
use checkpoints::Checkpoints;
use folder::{Folder, Role, checkpoints_of, require_same, settings_of};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
    sync::{
        Mutex, Once, PoisonError, RwLock,
        atomic::{AtomicUsize, Ordering},
    },
};

/// Results that are held before they are handed on, which bounds the memory in use.
const TASKS_AT_ONCE: usize = 512;

/// Where a job keeps each finished task, so that running it again does only what is left.
///
/// A task must be a function of the job's settings and its own number. Then an interrupted, a sharded and
/// an unbroken run all end in the same bytes.
pub struct Workspace {
    folder: Option<Folder>,
    role: Role,
    progress: RwLock<Option<Progress>>,
    /// Set only within [`until_round`](Self::until_round).
    stop: Mutex<Option<Stop>>,
    told_of_damage: Once,
}

enum Stop {
    Wanted,
    At(Round),
}

/// How a job was last divided.
#[derive(Serialize, Deserialize)]
struct Sharding {
    shards: usize,
}

impl Workspace {
    /// The stage whose tasks shards divide among them, in a job of one round.
    pub const SHARED: &str = "point";

    /// Keeps nothing.
    pub fn in_memory() -> Self {
        Self {
            folder: None,
            role: Role::Whole,
            progress: RwLock::new(None),
            stop: Mutex::new(None),
            told_of_damage: Once::new(),
        }
    }

    /// Takes the folder at `path` for the job with these `settings`, or for one `shard` of it. A folder
    /// that holds anything else is refused, and so is one that another run is using.
    pub fn open<S>(path: impl AsRef<Path>, settings: &S, shard: Option<Shard>) -> Result<Self>
    where
        S: JobSettings,
    {
        Self::open_as(path.as_ref(), settings, shard.map_or(Role::Whole, Role::Shard))
    }

    /// As [`open`](Self::open), for [`Slurm::submit`]: shards may be at work in the folder meanwhile.
    pub fn open_to_submit<S: JobSettings>(path: impl AsRef<Path>, settings: &S) -> Result<Self> {
        Self::open_as(path.as_ref(), settings, Role::Submitter)
    }

    fn open_as<S: JobSettings>(path: &Path, settings: &S, role: Role) -> Result<Self> {
        Ok(Self { folder: Some(Folder::claim(path, settings, role)?), role, ..Self::in_memory() })
    }

    /// Makes the folder and all its files, present and future, no more readable than any of the `sources`.
    /// Call it before copying data in.
    pub fn restrict_to(&self, sources: &[impl AsRef<Path>]) -> Result<()> {
        self.path().map_or(Ok(()), |folder| restrict_folder(folder, sources))
    }

    /// The settings of the job in the folder at `path`, if it holds one.
    pub fn settings<S: DeserializeOwned>(path: impl AsRef<Path>) -> Result<Option<S>> {
        settings_of(path.as_ref())
    }

    /// Reports to the observer the progress of the next `stage` of the work, which has so many `tasks`.
    pub fn begin(&self, stage: &str, tasks: usize) {
        self.end_stage();
        *self.progress.write().unwrap_or_else(PoisonError::into_inner) = Some(Progress::start(stage, tasks as u64));
    }

    /// Leaves the observer to work that reports its own progress.
    pub fn end_stage(&self) {
        *self.progress.write().unwrap_or_else(PoisonError::into_inner) = None;
    }

    /// The folder, unless the workspace is in memory.
    pub fn path(&self) -> Option<&Path> {
        self.folder.as_ref().map(|folder| folder.path.as_path())
    }

    /// Does the `tasks` of a `stage` on all of rayon's threads, and hands their results to `each` in order.
    pub fn run<T: Serialize + DeserializeOwned + Send>(
        &self,
        stage: &str,
        tasks: Range<usize>,
        task: impl Fn(usize) -> Result<T> + Sync,
        mut each: impl FnMut(T),
    ) -> Result<()> {
        for numbers in tasks.collect::<Vec<_>>().chunks(TASKS_AT_ONCE) {
            self.run_together(stage, numbers, &task)?.into_iter().for_each(&mut each);
        }
        Ok(())
    }

    /// As [`run`](Self::run), for tasks that shards may divide. Within [`until_round`](Self::until_round), an
    /// unfinished round stops the job with an error, which the job must pass on.
    pub fn run_round<T: Serialize + DeserializeOwned + Send>(
        &self,
        round: &Round,
        task: impl Fn(usize) -> Result<T> + Sync,
        each: impl FnMut(T),
    ) -> Result<()> {
        if !self.is_to_stop() || !round.tasks.clone().any(|number| self.is_left(round, number)) {
            return self.run(&round.stage, round.tasks.clone(), task, each);
        }
        if matches!(self.role, Role::Shard(_)) {
            self.run_shard(round.clone(), task)?;
        }
        self.stop_at(round.clone())
    }

    /// Within [`until_round`](Self::until_round), stops a run that is no shard if `round` is unfinished. That spares
    /// it the work that only the round's tasks need.
    pub fn await_round(&self, round: &Round) -> Result<()> {
        let waits = self.is_to_stop() && !matches!(self.role, Role::Shard(_));
        if waits && round.tasks.clone().any(|number| self.is_left(round, number)) {
            self.stop_at(round.clone())
        } else {
            Ok(())
        }
    }

    /// Says that no round follows. Within [`until_round`](Self::until_round) this stops a run that shares the
    /// folder, so that only one does the rest.
    pub fn end_rounds(&self) -> Result<()> {
        if self.is_to_stop() && self.role != Role::Whole { self.stop_at(Round::default()) } else { Ok(()) }
    }

    /// Takes a `job` in this workspace as far as its first unfinished [round](Self::run_round). A shard does its
    /// share of that round; any other run leaves all of it to shards.
    ///
    /// ```
    /// use metamdp::data::{Reached, Round, Workspace};
    /// let job = |workspace: &Workspace| {
    ///     let mut sum = 1;
    ///     for tasks in [0..4, 4..8] {
    ///         let earlier = sum;
    ///         workspace.run_round(&Round::new("step", tasks), |task| Ok(earlier * task), |part| sum += part)?;
    ///     }
    ///     workspace.end_rounds().map(|()| sum)
    /// };
    /// let (folder, settings) = (tempfile::tempdir()?, serde_json::json!({}));
    /// for shard in ["1/2", "2/2", "1/2", "2/2"] {
    ///     let workspace = Workspace::open(&folder, &settings, Some(shard.parse()?))?;
    ///     assert!(matches!(workspace.until_round(|| job(&workspace))?, Reached::Round(_)));
    /// }
    /// let workspace = Workspace::open(&folder, &settings, None)?;
    /// assert!(matches!(workspace.until_round(|| job(&workspace))?, Reached::End(161)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn until_round<T>(&self, job: impl FnOnce() -> Result<T>) -> Result<Reached<T>> {
        self.set_stop(Some(Stop::Wanted));
        match (job(), self.set_stop(None)) {
            (Err(Error::Cancelled), Some(Stop::At(round))) => Ok(Reached::Round(round)),
            (outcome, _) => outcome.map(Reached::End),
        }
    }

    /// Does this workspace's shard of a `round`, for a later [`run`](Self::run) to find.
    pub fn run_shard<T: Serialize + DeserializeOwned + Send>(
        &self,
        round: impl Into<Round>,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<()> {
        let (round, shard) = (round.into(), if let Role::Shard(shard) = self.role { shard } else { Shard::new(1, 1)? });
        self.divide(shard.count())?;
        let share: Vec<usize> = round.share_of(shard).collect();
        share.chunks(TASKS_AT_ONCE).try_for_each(|numbers| self.run_together(&round.stage, numbers, &task).map(drop))
    }

    /// Records that the job is divided among so many `shards`.
    pub fn divide(&self, shards: usize) -> Result<()> {
        let sharding = Sharding { shards: Shard::new(1, shards)?.count() };
        self.checkpoints().map_or(Ok(()), |checkpoints| save_json(sharding_file(checkpoints), &sharding))
    }

    /// The number of shards that the job was last divided among, if that is known.
    pub fn shards(&self) -> Result<Option<usize>> {
        Ok(self.checkpoints().and_then(shards_of))
    }

    /// The shards that have some of a `round` left to do. An undivided job is one shard.
    pub fn unfinished_shards(&self, round: impl Into<Round>) -> Result<Vec<Shard>> {
        let (round, shards) = (round.into(), self.shards()?.unwrap_or(1));
        let mut unfinished = (1..=shards).map(|number| Shard::new(number, shards)).collect::<Result<Vec<_>>>()?;
        unfinished.retain(|&shard| round.share_of(shard).any(|number| self.is_left(&round, number)));
        Ok(unfinished)
    }

    /// Copies in the finished tasks of `other`, a folder that must hold a job of the same settings `S`.
    pub fn import<S: Serialize + DeserializeOwned>(&self, other: impl AsRef<Path>) -> Result<()> {
        let (Some(own), other) = (&self.folder, other.as_ref()) else { return Ok(()) };
        require_same(other, &settings_of::<S>(other)?, &settings_of::<S>(&own.path)?)?;
        let theirs = checkpoints_of(other)?;
        own.checkpoints.import(&theirs)?;
        shards_of(&own.checkpoints).or(shards_of(&theirs)).map_or(Ok(()), |shards| self.divide(shards))
    }

    /// Removes the finished tasks, once what they led to is saved.
    pub fn tidy(&self) -> Result<()> {
        let Some(folder) = self.folder.as_ref().filter(|_| self.role == Role::Whole) else { return Ok(()) };
        let path = &folder.checkpoints.path;
        if path.exists() {
            fs::remove_dir_all(path).map_err(|source| Error::write(path, source))?;
        }
        folder.remove_leftovers()
    }

    /// Each thread takes one task at a time. Work stealing would start new tasks inside unfinished ones.
    fn run_together<T: Serialize + DeserializeOwned + Send>(
        &self,
        stage: &str,
        numbers: &[usize],
        task: &(impl Fn(usize) -> Result<T> + Sync),
    ) -> Result<Vec<T>> {
        let next = AtomicUsize::new(0);
        let work = |_: rayon::BroadcastContext<'_>| {
            let mut results = Vec::new();
            while let Some(&number) = numbers.get(next.fetch_add(1, Ordering::Relaxed)) {
                let result = self.recall_or(&Checkpoints::name(stage, number), || task(number));
                if result.is_err() {
                    next.store(numbers.len(), Ordering::Relaxed);
                }
                results.push((number, result));
            }
            results
        };
        let mut results: Vec<_> = rayon::broadcast(work).into_iter().flatten().collect();
        results.sort_by_key(|&(number, _)| number);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn recall_or<T: Serialize + DeserializeOwned>(&self, name: &str, task: impl FnOnce() -> Result<T>) -> Result<T> {
        let progress = || self.progress.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(result) = self.checkpoints().and_then(|checkpoints| checkpoints.load(name)) {
            progress().iter().for_each(|progress| progress.skip(1));
            return Ok(result);
        }
        if let Some(path) = self.checkpoints().map(|all| all.path.join(name)).filter(|path| path.exists()) {
            self.told_of_damage.call_once(|| {
                warn(format_args!("{} is damaged or from another job; such tasks are done again", path.display()));
            });
        }
        let result = task()?;
        self.checkpoints().map_or(Ok(()), |checkpoints| checkpoints.save(name, &result))?;
        progress().as_ref().map_or(Ok(()), |progress| progress.advance(1))?;
        Ok(result)
    }

    fn checkpoints(&self) -> Option<&Checkpoints> {
        self.folder.as_ref().map(|folder| &folder.checkpoints)
    }

    fn is_left(&self, round: &Round, number: usize) -> bool {
        self.checkpoints().is_some_and(|checkpoints| !checkpoints.has(&Checkpoints::name(&round.stage, number)))
    }

    fn is_to_stop(&self) -> bool {
        self.stop.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    fn set_stop(&self, stop: Option<Stop>) -> Option<Stop> {
        std::mem::replace(&mut self.stop.lock().unwrap_or_else(PoisonError::into_inner), stop)
    }

    fn stop_at(&self, round: Round) -> Result<()> {
        self.set_stop(Some(Stop::At(round)));
        Err(Error::Cancelled)
    }
}

fn sharding_file(checkpoints: &Checkpoints) -> PathBuf {
    checkpoints.path.join("shards.json")
}

fn shards_of(checkpoints: &Checkpoints) -> Option<usize> {
    let Sharding { shards } = load_json(sharding_file(checkpoints)).ok()?;
    Shard::new(1, shards).ok().map(Shard::count)
}
