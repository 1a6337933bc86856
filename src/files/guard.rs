//! The one check, before any work, that no output destroys another file.

use super::{
    manifest::Manifest,
    place::{is_same, is_stream, opening, paths_in, resolve},
    unfinished::remove_abandoned,
};
use crate::error::{Error, Result};
use std::path::{Path, PathBuf};

/// What a job keeps in its folder, besides its hidden files and the copies of its trials.
const JOB_FILES: &[&str] = &[
    "settings.json",
    "checkpoints",
    "slurm",
    "fit.json",
    "estimates.csv",
    "points.csv",
    "log_likelihood.csv",
    "draws.csv",
    "subject_log_likelihood.csv",
    "power.svg",
    "power.csv",
    "recovery.json",
    "recovery.csv",
    "scatter.svg",
    "scatter.csv",
    "cells.json",
];

/// What a piece of work reads and writes. It refuses to start if an output is an input, another output, part of a
/// saved job, or someone else's file in an output folder. Paths are compared through links and hard links.
///
/// ```
/// use metamdp::data::{Guard, Table};
/// let folder = tempfile::tempdir()?;
/// let (data, out) = (folder.path().join("data.csv"), folder.path().join("out.csv"));
/// let save = |path| Table::new(["subject"]).save_csv(path);
/// Guard::new().inputs([&data]).files([&out]).run(|| save(&out))?;
/// assert!(Guard::new().inputs([&data]).files([&data]).run(|| save(&data)).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Guard {
    inputs: Vec<PathBuf>,
    files: Vec<PathBuf>,
    folders: Vec<(PathBuf, Vec<String>)>,
    jobs: Vec<PathBuf>,
}

impl Guard {
    /// Work that reads and writes nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds files, or folders of jobs, that are read.
    pub fn inputs(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// Adds output files that the user named, and so means to replace.
    pub fn files(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.files.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// Adds an output folder, and the `names` of the files that go into it. The user did not name those, so they
    /// replace only what metamdp wrote and nobody has changed since.
    pub fn folder(mut self, path: impl AsRef<Path>, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.folders.push((path.as_ref().to_owned(), names.into_iter().map(Into::into).collect()));
        self
    }

    /// Adds the folder of a job, which its [`Workspace`](crate::data::Workspace) then looks after.
    pub fn job(mut self, path: impl AsRef<Path>) -> Self {
        self.jobs.push(path.as_ref().to_owned());
        self
    }

    /// The output files and folders, as they were given.
    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().chain(self.folders.iter().map(|(folder, _)| folder)).chain(&self.jobs).map(PathBuf::as_path)
    }

    /// Does the `work` if it passes the [`check`](Self::check), and notes in each output folder what it wrote there.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check()?;
        let beside_files = self.files.iter().filter_map(|file| Some(resolve(file).parent()?.to_owned()));
        let folders = beside_files.chain(self.folders.iter().map(|(folder, _)| folder.clone()));
        folders.filter(|folder| !is_job(folder)).for_each(|folder| remove_abandoned(&folder));

        let stamp = |path: PathBuf| path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
        let before: Vec<_> = self.in_folders().map(|(folder, name)| stamp(folder.join(name))).collect();
        let outcome = work();
        let mut written =
            self.in_folders().zip(before).filter(|&((folder, name), was)| stamp(folder.join(name)) != was);
        let noted = written.try_for_each(|((folder, name), _)| Manifest::of(folder).adopt(name));
        outcome.and_then(|outcome| noted.map(|()| outcome))
    }

    /// Refuses outputs that would destroy another file. It changes nothing.
    pub fn check(&self) -> Result<()> {
        let of_jobs = self.inputs.iter().flat_map(|input| paths_in(input)).filter(|path| job_of(path).is_some());
        let inputs: Vec<PathBuf> = self.inputs.iter().cloned().chain(of_jobs).collect();
        let in_folders = self.in_folders().map(|(folder, name)| folder.join(name));
        let files: Vec<PathBuf> =
            self.files.iter().cloned().chain(in_folders).filter(|file| !is_stream(file)).collect();
        let folders: Vec<&PathBuf> = self.folders.iter().map(|(folder, _)| folder).chain(&self.jobs).collect();

        for output in files.iter().chain(folders.iter().copied()) {
            if let Some(job) = job_of(output) {
                return Err(refusal(output, format!("is part of the job saved in {}", job.display())));
            }
        }
        for (index, file) in files.iter().enumerate() {
            if file.is_dir() {
                return Err(refusal(file, "is a folder, where a file is to go".into()));
            }
            if let Some(input) = inputs.iter().find(|input| is_same(input, file)) {
                return Err(refusal(file, format!("is the input {}, which would be replaced", input.display())));
            }
            let others = files[..index].iter().chain(folders.iter().copied());
            let is_in_job = self.jobs.iter().any(|job| is_part_of(job, &resolve(file)));
            if is_in_job || others.into_iter().any(|other| is_same(other, file)) {
                return Err(refusal(file, "would be written twice, as two different outputs".into()));
            }
        }
        if let Some(file) = folders.iter().find(|folder| folder.exists() && !folder.is_dir()) {
            return Err(refusal(file, "is a file, where a folder is to go".into()));
        }
        self.folders.iter().try_for_each(|(folder, names)| Manifest::of(folder).require_ours(names))
    }

    fn in_folders(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.folders.iter().flat_map(|(folder, names)| names.iter().map(move |name| (folder.as_path(), name.as_str())))
    }
}

fn refusal(output: &Path, problem: String) -> Error {
    Error::Data(format!("{} {problem}; choose another place for the output", output.display()))
}

/// The folder of the saved job that `path` is part of, or would be once the job is finished.
fn job_of(path: &Path) -> Option<PathBuf> {
    let path = resolve(path);
    path.ancestors().skip(1).find(|folder| is_part_of(folder, &path) && is_job(folder)).map(Path::to_owned)
}

/// Whether a job in `folder` would own the `resolved` path.
fn is_part_of(folder: &Path, resolved: &Path) -> bool {
    let name = resolved.strip_prefix(resolve(folder)).ok().and_then(|inside| inside.iter().next()?.to_str());
    // Some file systems ignore case.
    name.map(str::to_lowercase).is_some_and(|name| {
        let number = name.strip_prefix("trials-").and_then(|rest| rest.strip_suffix(".csv"));
        JOB_FILES.contains(&&*name)
            || number.is_some_and(|number| number.parse::<usize>().is_ok())
            || [".lock", ".metamdp"].iter().any(|start| name.starts_with(start))
    })
}

fn is_job(folder: &Path) -> bool {
    let settings = String::from_utf8_lossy(&opening(&folder.join("settings.json"))).into_owned();
    ["\"format\"", "\"version\""].iter().all(|field| settings.contains(field))
}
