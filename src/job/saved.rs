//! What a job's folder says that it is, and where its files go.

use crate::{
    error::{Error, Result},
    files::Guard,
    fit::{Fingerprint, FitSettings, Identity, Record, RecoverySettings, copies::load_copies},
    paper::CostGrid,
    trial::Dataset,
    workspace::{JobSettings, Workspace},
};
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// How the name of a figure's folder starts.
const FIGURE: &str = "figure-";

/// What `settings.json` holds.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "job", rename_all = "kebab-case")]
pub(super) enum Saved {
    Fit(Record<FitSettings>),
    Recover(Record<RecoverySettings>),
    Power(Record<RecoverySettings>),
    FigureA(Record<RecoverySettings>),
    FigureE(CostGrid),
}

impl JobSettings for Saved {}

impl Saved {
    pub fn load(folder: &Path) -> Result<Self> {
        Workspace::settings(folder)?.ok_or_else(|| {
            Error::Data(format!("{} holds no settings.json; name the folder of an earlier run", folder.display()))
        })
    }

    pub fn seed(&self) -> u64 {
        match self {
            Self::Fit(record) => record.settings.seed(),
            Self::Recover(record) | Self::Power(record) | Self::FigureA(record) => record.settings.seed(),
            Self::FigureE(grid) => grid.seed,
        }
    }

    /// What it records of its model, if it has one.
    pub fn model(&self) -> Option<Option<&Identity>> {
        match self {
            Self::Fit(record) => Some(record.model.as_ref()),
            Self::Recover(record) | Self::Power(record) | Self::FigureA(record) => Some(record.model.as_ref()),
            Self::FigureE(_) => None,
        }
    }

    /// The copy of the data in `folder`.
    pub fn datasets(&self, folder: &Path) -> Result<Vec<Dataset>> {
        match self {
            Self::Fit(record) => load_copies(folder, &record.datasets, &record.rating_scales),
            Self::Recover(record) | Self::Power(record) | Self::FigureA(record) => {
                load_copies(folder, &record.datasets, &record.rating_scales)
            }
            Self::FigureE(_) => Ok(Vec::new()),
        }
    }

    /// Whether these are the `datasets` that it records.
    pub fn has_data(&self, datasets: &[Dataset]) -> bool {
        let known = match self {
            Self::Fit(record) => &record.datasets[..],
            Self::Recover(record) | Self::Power(record) | Self::FigureA(record) => &record.datasets,
            Self::FigureE(_) => &[],
        };
        known.iter().map(|own| own.sha256.clone()).eq(datasets.iter().map(|dataset| Fingerprint::of(dataset).sha256))
    }

    pub fn is_format_1(&self) -> bool {
        match self {
            Self::Fit(record) => record.rating_scales.is_empty(),
            Self::Recover(record) | Self::Power(record) | Self::FigureA(record) => record.rating_scales.is_empty(),
            Self::FigureE(_) => false,
        }
    }

    /// Whether this asks for the job that format 1 saved as `earlier`, if that had `datasets`.
    pub fn continues(&self, earlier: &Self, datasets: Vec<Fingerprint>) -> bool {
        match (self, earlier.clone()) {
            (Self::Fit(own), Self::Fit(earlier)) => own.continues(&Record { datasets, ..earlier }),
            (Self::Recover(own), Self::Recover(earlier)) | (Self::FigureA(own), Self::FigureA(earlier)) => {
                own.continues(&Record { datasets, ..earlier })
            }
            _ => false,
        }
    }

    /// Where the results of the job in `folder` go.
    pub fn out<'a>(&self, folder: &'a Path) -> &'a Path {
        let is_figure = folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(FIGURE));
        folder.parent().filter(|_| is_figure && matches!(self, Self::FigureA(_) | Self::FigureE(_))).unwrap_or(folder)
    }
}

/// The seed of the job in `folder`, if it holds one.
pub fn earlier_seed(folder: &Path) -> Result<Option<u64>> {
    Ok(Workspace::settings::<Saved>(folder)?.map(|earlier| earlier.seed()))
}

/// The folder of the job that a user means by `path`: that, or the only figure's folder in it.
pub fn find(path: &Path) -> Result<PathBuf> {
    let inside = fs::read_dir(path).into_iter().flatten().flatten();
    let mut figures: Vec<PathBuf> = inside
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(FIGURE) && entry.path().is_dir())
        .map(|entry| entry.path())
        .collect();
    figures.sort();
    match &figures[..] {
        _ if Workspace::settings::<Saved>(path)?.is_some() => Ok(path.to_owned()),
        [] => Ok(path.to_owned()),
        [only] => Ok(only.clone()),
        [first, ..] => {
            Err(Error::Data(format!("{} holds several jobs; name one, such as {}", path.display(), first.display())))
        }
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
