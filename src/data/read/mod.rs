//! Reading trials: from headers to a layout, from rows to drafts, and from drafts to data sets.

mod assemble;
mod codes;
mod collect;
mod columns;
mod conditions;
mod doubts;
mod draft;
mod excess;
mod gaze;
mod goal;
mod ids;
mod labels;
mod layout;
mod names;
mod reader;
mod times;
mod warnings;

pub(super) use columns::DEADLINE_COLUMN;
pub use layout::Layout;

use super::{Doubt, Mapping, doubt::refuse};
use crate::{error::Result, trial::Dataset};
use reader::{Author, Reader};
use serde::Serialize;
use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

/// A condition with more values than this names stimuli or measures something, and is no part of the design.
const MOST_LEVELS: usize = 12;

/// Why a trial was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Exclusion {
    /// Its choice is blank, `NA`, `.`, `-999` or the like.
    MissingChoice,
    /// None of its rows passed [`Mapping::keep`].
    Filtered,
    /// The fixation files have no row at all for its subject.
    SubjectWithoutFixations,
    /// No item was seen in it, as when tracking was lost.
    WithoutFixations,
}

impl fmt::Display for Exclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::MissingChoice => "a missing choice",
            Self::Filtered => "failing `keep`",
            Self::WithoutFixations => "having no look at any item",
            Self::SubjectWithoutFixations => "a subject who is in no fixation file",
        })
    }
}

/// A data set, with how it was read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The trials.
    pub dataset: Dataset,
    /// The files of trials, then any fixation files.
    pub files: Vec<PathBuf>,
    /// The layout that the column names showed.
    pub layout: Layout,
    /// The columns and codes used: those declared, completed from the layout.
    pub mapping: Mapping,
    /// The number of trials left out for each reason that arose.
    pub excluded: BTreeMap<Exclusion, usize>,
    /// Rows that [`Mapping::keep`] dropped from trials that remain.
    pub filtered_rows: usize,
    /// Rows of gaze on no item, which were dropped.
    pub off_item_rows: usize,
    /// The trials whose ratings [`Mapping::goal`] mirrored.
    pub mirrored_trials: usize,
    /// What the user should know, such as that trials were left out. Show them.
    pub warnings: Vec<String>,
    /// Clear evidence of a wrong reading, which only [`inspect_files`] lets pass.
    pub doubts: Vec<Doubt>,
}

/// The data sets in one file of a known [`Layout`]: one, unless it mixes set sizes or names several.
/// A [`Doubt`] is an error. [`read_files`] also tells what was left out, and gives warnings.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("snacks.csv");
/// std::fs::write(&path, "subject,trial,choice,value_1,value_2,item,duration_ms\nann,1,2,3,7,2,450\n")?;
/// let datasets = metamdp::data::read_trials(&path)?;
/// assert_eq!(datasets[0].name(), "snacks");
/// assert_eq!(datasets[0].trials()[0].dwell_ms(1), 450.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_trials(path: impl AsRef<Path>) -> Result<Vec<Dataset>> {
    let readings = read_files(&[path], &[], &Mapping::default())?;
    Ok(readings.into_iter().map(|reading| reading.dataset).collect())
}

/// The data sets in `files`, under distinct names. `fixations` are the fixation files of the one among
/// them that has no fixations of its own. The `mapping` applies to all. A [`Doubt`] that it does not
/// [accept](Mapping::accept) is an error.
///
/// ```
/// use metamdp::data::{Mapping, TimeUnit, read_files};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("export.csv");
/// std::fs::write(&path, "subject;trial;choice;left;right;aoi;time\nann;1;R;3;7;R;0,45\nann;2;NA;5;1;L;4\n")?;
/// let mut mapping = Mapping::default();
/// mapping.rating_columns = vec!["left".into(), "right".into()];
/// mapping.choice_codes = vec!["L".into(), "R".into()];
/// mapping.item_column = vec!["aoi".into()];
/// mapping.item_codes = mapping.choice_codes.clone();
/// mapping.duration_column = Some("time".into());
/// mapping.time_unit = Some(TimeUnit::Seconds);
///
/// let reading = &read_files(&[path], &[], &mapping)?[0];
/// assert_eq!(reading.dataset.trials()[0].dwell_ms(1), 450.0);
/// assert_eq!(reading.excluded.values().sum::<usize>(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_files<P: AsRef<Path>>(files: &[P], fixations: &[P], mapping: &Mapping) -> Result<Vec<Reading>> {
    let readings = inspect_files(files, fixations, mapping)?;
    refuse(readings.iter().flat_map(|reading| &reading.doubts)).map(|()| readings)
}

/// As [`read_files`], but doubts are [listed](Reading::doubts) and not refused, so that a user can look at the data.
pub fn inspect_files<P: AsRef<Path>>(files: &[P], fixations: &[P], mapping: &Mapping) -> Result<Vec<Reading>> {
    let [files, fixations] =
        [files, fixations].map(|paths| paths.iter().map(|path| path.as_ref().into()).collect::<Vec<PathBuf>>());
    Reader::new(mapping, Author::Anyone)?.read_all(&files, &fixations)
}

/// The data set that `is_known` among those that [`write_trials`](super::write_trials) saved at `path`, in this release
/// or an earlier one. It is read to the letter and raises no doubt, as befits a job's own copy of its trials.
pub fn read_saved(path: impl AsRef<Path>, is_known: impl Fn(&Dataset) -> bool) -> Result<Option<Dataset>> {
    let find = |author| -> Result<_> {
        let readings = Reader::new(&Mapping::default(), author)?.read_all(&[path.as_ref().into()], &[])?;
        Ok(readings.into_iter().map(|reading| reading.dataset).find(&is_known))
    };
    match find(Author::ThisRelease) {
        Ok(Some(dataset)) => Ok(Some(dataset)),
        otherwise => find(Author::FirstRelease).ok().flatten().map_or(otherwise, |dataset| Ok(Some(dataset))),
    }
}
