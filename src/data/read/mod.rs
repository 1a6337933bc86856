//! Reading trials: from headers to a layout, from rows to drafts, and from drafts to data sets.

mod assemble;
mod codes;
mod collect;
mod columns;
mod labels;
mod layout;
mod names;
mod warnings;

pub(super) use codes::{Filter, Test};
pub use layout::Layout;

use super::{
    Mapping,
    sheet::{Header, Sheet},
};
use crate::{
    error::{Error, Result},
    trial::Dataset,
};
use collect::Collector;
use serde::Serialize;
use std::{
    collections::{BTreeMap, HashSet},
    fmt,
    path::{Path, PathBuf},
};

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
}

impl fmt::Display for Exclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::MissingChoice => "a missing choice",
            Self::Filtered => "failing --keep",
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
    /// The file of trials, then any fixation files.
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
    /// Signs of a wrong reading, such as choices at chance. Show them to the user.
    pub warnings: Vec<String>,
}

/// The data sets in one file of a known [`Layout`]: one, unless it mixes set sizes or names several.
/// [`read_files`] also tells what was left out, and gives warnings.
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
/// them that has no fixations of its own. The `mapping` applies to all.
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
    let [files, fixations] =
        [files, fixations].map(|paths| paths.iter().map(|path| path.as_ref().into()).collect::<Vec<PathBuf>>());
    let tests: Vec<Test> = mapping.keep.iter().map(|test| Test::parse(test)).collect::<Result<_>>()?;
    let reader = Reader::new(mapping, &tests);
    let (mut readings, mut joined) = (Vec::new(), None);
    for (file, name) in files.iter().zip(names::of_files(&files)?) {
        let sheet = reader.open(file, Mapping::trial_columns)?;
        let is_joined = !fixations.is_empty() && (files.len() == 1 || !reader.has_fixations(&sheet.header));
        if is_joined && let Some(other) = joined.replace(file) {
            let (first, second) = (other.display(), file.display());
            let cure = "convert each with `metamdp data --out`, and give the results";
            return Err(Error::parameter(
                "fixations",
                format!("serves one trials file, but {first} and {second} both need it; {cure}"),
            ));
        }
        readings.extend(reader.read(sheet, if is_joined { &fixations } else { &[] }, &name)?);
    }
    if joined.is_none() && !fixations.is_empty() {
        return Err(Error::parameter("fixations", "needs a trials file before it that has no fixations of its own"));
    }
    let mut taken = HashSet::new();
    let rename = |reading: Reading| {
        let name = names::claim(reading.dataset.name(), &mut taken);
        Reading { dataset: reading.dataset.renamed(name), ..reading }
    };
    Ok(readings.into_iter().map(rename).collect())
}

struct Reader<'a> {
    declared: &'a Mapping,
    tests: &'a [Test],
    /// The declared mapping, then each known layout's.
    candidates: Vec<Mapping>,
}

impl<'a> Reader<'a> {
    fn new(declared: &'a Mapping, tests: &'a [Test]) -> Self {
        Self {
            declared,
            tests,
            candidates: [declared.clone()].into_iter().chain(Layout::KNOWN.map(Layout::mapping)).collect(),
        }
    }

    /// Opens the table whose header has the most of the `wanted` columns of any mapping.
    fn open<'s, I: Iterator<Item = &'s String>>(&'s self, path: &Path, wanted: fn(&'s Mapping) -> I) -> Result<Sheet> {
        let names: HashSet<&String> = self.candidates.iter().flat_map(wanted).collect();
        let score = |header: &Header| {
            let has = |name: &str| {
                name.strip_suffix('*').map_or_else(|| header.has(name), |stem| !header.numbered(stem).is_empty())
            };
            names.iter().filter(|name| has(name)).count()
        };
        let mut sheet = Sheet::open(path, self.declared.sheet.as_deref(), score)?;
        sheet.decimal_mark = self.declared.decimal_mark;
        Ok(sheet)
    }

    fn has_fixations(&self, header: &Header) -> bool {
        let mapping = Layout::of(header, header).complete(self.declared, header, header);
        mapping.fixation_columns().all(|name| header.has(name))
    }

    fn read(&self, trials: Sheet, fixation_files: &[PathBuf], name: &str) -> Result<Vec<Reading>> {
        // Opened one at a time, since there may be more of them than a process can hold open.
        let mut fixation_sheets = fixation_files.iter().map(|path| self.open(path, Mapping::fixation_columns));
        let first = fixation_sheets.next().transpose()?;
        let (header, fixation_header) = (&trials.header, &first.as_ref().unwrap_or(&trials).header);
        let layout = Layout::of(header, fixation_header);
        if layout == Layout::Declared && self.declared.rating_columns.is_empty() {
            columns::check_is_whole(header, fixation_header)?;
        }
        let mapping = layout.complete(self.declared, header, fixation_header);
        let (trial_columns, own_fixations) = columns::of_trials(header, layout, &mapping, first.is_none())?;
        columns::of_fixations(fixation_header, &mapping)?;
        self.tests.iter().filter(|test| !fixation_header.has(&test.column)).try_for_each(|test| test.check(header))?;

        let files = [std::slice::from_ref(&header.path), fixation_files].concat();
        let mut collector = Collector::new(&mapping)?;
        let filter = Filter::new(self.tests, header)?;
        collector.read_trials(trials, &trial_columns, own_fixations.as_ref(), &filter)?;
        for (file, sheet) in (1..).zip(first.map(Ok).into_iter().chain(fixation_sheets)) {
            let sheet = sheet?;
            let (columns, filter) =
                (columns::of_fixations(&sheet.header, &mapping)?, Filter::new(self.tests, &sheet.header)?);
            collector.read_fixations(sheet, file, &columns, &filter)?;
        }
        assemble::assemble(collector.finish(), name, &files, layout, &mapping)
    }
}
