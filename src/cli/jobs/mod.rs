//! Long jobs. Each lives in a folder that is enough to go on with it, on any machine.

mod cost_grid;
mod fit;
mod recovery;

pub use cost_grid::CostGrid;
pub use fit::estimates_table;

use crate::{
    cli::{context::Context, flags::division::DivisionFlags, predictor::BuiltIn},
    data::{read_saved, write_trials},
    error::{Error, Result},
    files::Guard,
    fit::{Fingerprint, FitSettings, Fitting, Record, Recovering, RecoverySettings},
    trial::Dataset,
    workspace::{Shard, Workspace},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::{
    fs,
    path::{Path, PathBuf},
};

/// How the name of a figure's folder starts.
const FIGURE: &str = "figure-";

/// What a folder's `settings.json` holds.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "job", rename_all = "kebab-case")]
pub enum Job {
    Fit {
        model: BuiltIn,
        #[serde(flatten)]
        record: Record<FitSettings>,
    },
    Recover {
        model: BuiltIn,
        #[serde(flatten)]
        record: Record<RecoverySettings>,
    },
    FigureA {
        model: BuiltIn,
        #[serde(flatten)]
        record: Record<RecoverySettings>,
    },
    FigureE(CostGrid),
}

/// A job that is ready to run.
trait Work {
    /// The tasks that shards divide among them.
    fn shared_tasks(&self) -> Result<usize>;

    /// The tasks of a whole run, or of one `shard`.
    fn tasks(&self, shard: Option<Shard>) -> Result<usize>;

    fn is_finished(&self, workspace: &Workspace) -> bool;

    fn run_shard(&self, workspace: &Workspace) -> Result<()>;

    /// Does whatever is left, and saves the results in `out`.
    fn finish(&self, workspace: &Workspace, out: &Path) -> Result<Outcome>;
}

/// What a job has to show.
pub struct Outcome {
    pub json: serde_json::Value,
    pub text: String,
}

impl Outcome {
    pub fn show(self, context: &Context) -> Result<()> {
        context.show(self.json, self.text)
    }
}

impl Job {
    pub fn load(folder: &Path) -> Result<Self> {
        Workspace::settings(folder)?.ok_or_else(|| {
            Error::Data(format!("{} holds no settings.json; name the folder of an earlier run", folder.display()))
        })
    }

    /// The folder of the job that the user means by `path`: that, or the only figure's folder in it.
    pub fn find(path: &Path) -> Result<PathBuf> {
        let inside = fs::read_dir(path).into_iter().flatten().flatten();
        let mut figures: Vec<PathBuf> = inside
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(FIGURE) && entry.path().is_dir())
            .map(|entry| entry.path())
            .collect();
        figures.sort();
        match &figures[..] {
            _ if Workspace::settings::<Self>(path)?.is_some() => Ok(path.to_owned()),
            [] => Ok(path.to_owned()),
            [only] => Ok(only.clone()),
            [first, ..] => Err(Error::Data(format!(
                "{} holds several jobs; name one, such as {}",
                path.display(),
                first.display()
            ))),
        }
    }

    /// The folder for the work on a figure. Several figures can then be saved in one `out`.
    pub fn figure_folder(out: &Path, letter: char, quick: bool) -> PathBuf {
        out.join(format!("{FIGURE}{letter}{}", if quick { "-quick" } else { "" }))
    }

    /// The guard on the job in `folder`, and on its figure if that goes beside it.
    pub fn guard(folder: &Path) -> Guard {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let figure: &[&str] = match name.trim_end_matches("-quick") {
            "figure-a" => &["figure-a.svg", "figure-a.csv"],
            "figure-e" => &["figure-e.svg", "figure-e.csv", "figure-e-cells.csv"],
            _ => return Guard::new().job(folder),
        };
        Guard::new().job(folder).folder(folder.parent().unwrap_or(folder), figure.iter().copied())
    }

    /// Where the results of the job in `folder` go.
    fn out<'a>(&self, folder: &'a Path) -> &'a Path {
        let is_figure = folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(FIGURE));
        folder
            .parent()
            .filter(|_| is_figure && !matches!(self, Self::Fit { .. } | Self::Recover { .. }))
            .unwrap_or(folder)
    }

    /// The seed for a job in `folder`: the one given, or else that of an earlier run there.
    pub fn seed_for(folder: &Path, context: &Context) -> Result<u64> {
        Ok(context.seed_or(Workspace::settings::<Self>(folder)?.map(|earlier| earlier.seed())))
    }

    pub fn seed(&self) -> u64 {
        match self {
            Self::Fit { record, .. } => record.settings.seed(),
            Self::Recover { record, .. } | Self::FigureA { record, .. } => record.settings.seed(),
            Self::FigureE(grid) => grid.seed,
        }
    }

    /// The copy of the data in `folder`.
    pub fn load_trials(&self, folder: &Path) -> Result<Vec<Dataset>> {
        let load = |(index, known): (usize, &Fingerprint)| {
            let path = trials_file(folder, index);
            let is_known = |copy: &Dataset| Fingerprint::of(copy).sha256 == known.sha256;
            let copy = read_saved(&path, is_known)?.ok_or_else(|| {
                Error::Data(format!("{} has changed; delete it, and run the first command again", path.display()))
            })?;
            Ok(copy.renamed(&known.name))
        };
        self.fingerprints().iter().enumerate().map(load).collect()
    }

    /// Runs the job in `folder`, or the part of it that `division` asks for. The `datasets` came from `sources`.
    pub fn run(
        &self,
        folder: &Path,
        datasets: &[Dataset],
        sources: &[&Path],
        division: &DivisionFlags,
    ) -> Result<Outcome> {
        let work = self.work(datasets)?;
        let tasks = work.tasks(division.shard)?;
        let shared_tasks = if division.is_divided() { work.shared_tasks()? } else { 0 };
        let workspace = self.open(folder, datasets, sources, division)?;
        match division.shard {
            None if let Some(slurm) = division.slurm().filter(|_| !work.is_finished(&workspace)) => {
                let submission = slurm.submit(workspace, shared_tasks)?;
                Ok(Outcome { json: json!(submission), text: submission.to_string() })
            }
            None => work.finish(&workspace.expecting(tasks), self.out(folder)),
            Some(shard) => {
                if !work.is_finished(&workspace) {
                    work.run_shard(&workspace.expecting(tasks))?;
                }
                let text = format!("Shard {shard} is done. When all are, run `metamdp merge` on {}.", folder.display());
                Ok(Outcome { json: json!({ "shard": shard.number(), "shards": shard.count(), "out": folder }), text })
            }
        }
    }

    /// Gathers the shards of the job in `folders` into `out`, and finishes it if none is missing.
    pub fn merge(&self, folders: &[PathBuf], out: &Path) -> Result<Outcome> {
        let datasets = self.load_trials(&folders[0])?;
        let source = trials_file(&folders[0], 0);
        let (work, workspace) =
            (self.work(&datasets)?, self.open(out, &datasets, &[&source], &DivisionFlags::default())?);
        folders.iter().try_for_each(|folder| workspace.import::<Self>(folder))?;
        if !work.is_finished(&workspace) {
            let (folder, missing) = (out.display(), workspace.unfinished_shards(work.shared_tasks()?)?);
            if !missing.is_empty() {
                let missing: Vec<String> = missing.iter().map(Shard::to_string).collect();
                return Err(Error::Data(format!(
                    "these shards are missing or unfinished: {}; run each with `metamdp resume` on {folder} and its \
                     --shard, or submit again with --slurm",
                    missing.join(", ")
                )));
            }
        }
        work.finish(&workspace.expecting(work.tasks(None)?), self.out(out))
    }

    fn work<'a>(&'a self, datasets: &'a [Dataset]) -> Result<Box<dyn Work + 'a>> {
        Ok(match self {
            Self::Fit { model, record } => {
                Box::new((model, Fitting::new(model.model(), datasets, record.settings.clone())?))
            }
            Self::Recover { model, record } | Self::FigureA { model, record } => {
                let figure = if matches!(self, Self::FigureA { .. }) { "figure-a" } else { "scatter" };
                Box::new((Recovering::new(model.model(), datasets, record.settings.clone())?, figure))
            }
            Self::FigureE(grid) => Box::new(*grid),
        })
    }

    fn fingerprints(&self) -> &[Fingerprint] {
        match self {
            Self::Fit { record, .. } => &record.datasets,
            Self::Recover { record, .. } | Self::FigureA { record, .. } => &record.datasets,
            Self::FigureE(_) => &[],
        }
    }

    fn open(
        &self,
        folder: &Path,
        datasets: &[Dataset],
        sources: &[&Path],
        division: &DivisionFlags,
    ) -> Result<Workspace> {
        let workspace = match division.slurm {
            true => Workspace::open_to_submit(folder, self)?,
            false => Workspace::open(folder, self, division.shard)?,
        };
        workspace.restrict_to(sources)?;
        for (index, dataset) in datasets.iter().enumerate().filter(|&(index, _)| !trials_file(folder, index).exists()) {
            write_trials(trials_file(folder, index), std::slice::from_ref(dataset))?;
        }
        Ok(workspace)
    }
}

fn trials_file(folder: &Path, dataset: usize) -> PathBuf {
    folder.join(format!("trials-{}.csv", dataset + 1))
}
