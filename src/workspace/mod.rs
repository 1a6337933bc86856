//! Long jobs as numbered tasks that survive interruption, and can be shared among machines.

mod folder;
mod shard;
mod slurm;

pub use shard::Shard;
pub use slurm::{Slurm, Submission};

use crate::{
    error::{Error, Result},
    files::{access::restrict_folder, load_json, save_json, write_atomically},
    observer::Progress,
};
use folder::{Folder, Role, names_in, require_same, settings_of};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

const CHECKPOINTS: &str = "checkpoints";
const SHARDING: &str = "shards.json";

/// Results that are held before they are handed on, which bounds the memory in use.
const TASKS_AT_ONCE: usize = 512;

/// Where a job keeps each finished task, so that running it again does only what is left.
///
/// A task must be a function of the job's settings and its own number. Then an interrupted, a sharded and
/// an unbroken run all end in the same bytes.
pub struct Workspace {
    folder: Option<Folder>,
    shard: Option<Shard>,
    progress: Option<Progress>,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint<T> {
    result: T,
}

/// How a job was last divided.
#[derive(Serialize, Deserialize)]
struct Sharding {
    shards: usize,
}

impl Workspace {
    /// The stage whose tasks shards divide among them.
    pub const SHARED: &str = "point";

    /// Keeps nothing.
    pub fn in_memory() -> Self {
        Self { folder: None, shard: None, progress: None }
    }

    /// Takes the folder at `path` for the job with these `settings`, or for one `shard` of it. A folder
    /// that holds anything else is refused, and so is one that another run is using.
    pub fn open<S>(path: impl AsRef<Path>, settings: &S, shard: Option<Shard>) -> Result<Self>
    where
        S: Serialize + DeserializeOwned,
    {
        let role = shard.map_or(Role::Whole, Role::Shard);
        Ok(Self { folder: Some(Folder::claim(path.as_ref(), settings, role)?), shard, ..Self::in_memory() })
    }

    /// As [`open`](Self::open), for [`Slurm::submit`]: shards may be at work in the folder meanwhile.
    pub fn open_to_submit<S: Serialize + DeserializeOwned>(path: impl AsRef<Path>, settings: &S) -> Result<Self> {
        Ok(Self { folder: Some(Folder::claim(path.as_ref(), settings, Role::Submitter)?), ..Self::in_memory() })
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

    /// Reports the progress of so many `tasks` to the observer.
    #[must_use]
    pub fn expecting(self, tasks: usize) -> Self {
        Self { progress: Some(Progress::start("Simulating", tasks as u64)), ..self }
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

    /// Does this workspace's shard of the tasks `0..tasks` of the [`SHARED`](Self::SHARED) stage, for a later
    /// [`run`](Self::run) to find.
    pub fn run_shard<T: Serialize + DeserializeOwned + Send>(
        &self,
        tasks: usize,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<()> {
        let shard = self.shard.map_or(Shard::new(1, 1), Ok)?;
        self.divide(shard.count())?;
        let share: Vec<usize> = shard.tasks(tasks).collect();
        share.chunks(TASKS_AT_ONCE).try_for_each(|numbers| self.run_together(Self::SHARED, numbers, &task).map(drop))
    }

    /// Records that the job is divided among so many `shards`.
    pub fn divide(&self, shards: usize) -> Result<()> {
        let sharding = Sharding { shards: Shard::new(1, shards)?.count() };
        self.checkpoint(SHARDING).map_or(Ok(()), |path| save_json(path, &sharding))
    }

    /// The number of shards that the job was last divided among, if it ever was.
    pub fn shards(&self) -> Result<Option<usize>> {
        let path = self.checkpoint(SHARDING).filter(|path| path.exists());
        path.map(|path| load_json(path).map(|Sharding { shards }| shards)).transpose()
    }

    /// The shards that have some of the shared tasks `0..tasks` left to do. An undivided job is one shard.
    pub fn unfinished_shards(&self, tasks: usize) -> Result<Vec<Shard>> {
        let shards = self.shards()?.unwrap_or(1);
        let is_left = |number| self.checkpoint(&file_name(Self::SHARED, number)).is_some_and(|path| !path.exists());
        let mut unfinished = (1..=shards).map(|number| Shard::new(number, shards)).collect::<Result<Vec<_>>>()?;
        unfinished.retain(|shard| shard.tasks(tasks).any(is_left));
        Ok(unfinished)
    }

    /// Copies in the finished tasks of `other`, a folder that must hold a job of the same settings `S`.
    pub fn import<S: Serialize + DeserializeOwned>(&self, other: impl AsRef<Path>) -> Result<()> {
        let (Some(own), other) = (self.path(), other.as_ref()) else { return Ok(()) };
        require_same(other, &settings_of::<S>(other)?, &settings_of::<S>(own)?)?;
        for name in names_in(&other.join(CHECKPOINTS)) {
            let [source, copy] = [other, own].map(|folder| folder.join(CHECKPOINTS).join(&name));
            if source.extension() == Some("json".as_ref()) && !copy.exists() {
                let bytes = fs::read(&source).map_err(|cause| Error::read(&source, cause))?;
                write_atomically(copy, |file| file.write_all(&bytes))?;
            }
        }
        Ok(())
    }

    /// Removes the finished tasks, once what they led to is saved.
    pub fn tidy(&self) -> Result<()> {
        let Some(folder) = self.folder.as_ref().filter(|_| self.shard.is_none()) else { return Ok(()) };
        let path = folder.path.join(CHECKPOINTS);
        if path.exists() {
            fs::remove_dir_all(&path).map_err(|source| Error::write(path, source))?;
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
                let result = self.recall_or(&file_name(stage, number), || task(number));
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
        let path = self.checkpoint(name);
        let earlier = path.as_ref().filter(|path| path.exists());
        let checkpoint = match earlier {
            Some(path) => load_json(path)?,
            None => {
                let checkpoint = Checkpoint { result: task()? };
                path.as_ref().map_or(Ok(()), |path| save_json(path, &checkpoint))?;
                checkpoint
            }
        };
        match &self.progress {
            Some(progress) if earlier.is_some() => progress.skip(1),
            Some(progress) => progress.advance(1)?,
            None => {}
        }
        Ok(checkpoint.result)
    }

    fn checkpoint(&self, name: &str) -> Option<PathBuf> {
        self.path().map(|path| path.join(CHECKPOINTS).join(name))
    }
}

fn file_name(stage: &str, number: usize) -> String {
    format!("{stage}-{}.json", number + 1)
}
