//! DATA: the files that hold trials, and how to read them.

use crate::{
    data::{DecimalMark, Mapping, Reading, TimeUnit, read_files},
    error::{Error, Result},
    observer::warn,
    trial::{Dataset, Subset},
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct DataFlags {
    /// Files of trials, as CSV or .xlsx; each is a data set
    #[arg(value_name = "DATA")]
    files: Vec<PathBuf>,
    /// The fixation files of a trials file
    #[arg(long, value_name = "FILE", num_args = 1..)]
    fixations: Vec<PathBuf>,
    /// Which trials to use, by their ids
    #[arg(long, value_parser = one_of(&[("all", Subset::All), ("even", Subset::Even), ("odd", Subset::Odd)]))]
    trials: Option<Subset>,
    #[command(flatten)]
    mapping: MappingFlags,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Data in other layouts")]
struct MappingFlags {
    /// Who chose
    #[arg(long, value_name = "COLUMN")]
    subject_column: Option<String>,
    /// The trial's id, a whole number
    #[arg(long, value_name = "COLUMN")]
    trial_column: Option<String>,
    /// The block or session, if trial ids start again in each
    #[arg(long, value_name = "COLUMN")]
    block_column: Option<String>,
    /// Each item's rating, in position order: left,right or, for numbered columns, 'value_*'
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    rating_columns: Vec<String>,
    /// The chosen item: a column of codes, or a column of 0 and 1 for each item
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    choice_column: Vec<String>,
    /// Each item's code in the choice column: -1,1 or L,R, or 0.. to count up from 0
    #[arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true)]
    choice_codes: Vec<String>,
    /// The fixated item: a column of codes, or a column of 0 and 1 for each item
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    item_column: Vec<String>,
    /// Each item's code in the item column
    #[arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true)]
    item_codes: Vec<String>,
    /// Codes for gaze on no item; NA is any missing value, and other any other number
    #[arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true)]
    off_item_codes: Vec<String>,
    /// How long the fixation lasted
    #[arg(long, value_name = "COLUMN")]
    duration_column: Option<String>,
    /// The unit of the durations
    #[arg(long, value_name = "UNIT", value_parser = one_of(TIME_UNITS))]
    time_unit: Option<TimeUnit>,
    /// A number or onset that orders a trial's fixations [default: the order of the rows]
    #[arg(long, value_name = "COLUMN")]
    order_column: Option<String>,
    /// The conditions to keep [default: other columns that are constant within each trial]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    condition_columns: Vec<String>,
    #[command(flatten)]
    sheet: SheetFlags,
}

/// What applies to any table, whatever its columns.
#[derive(Clone, clap::Args)]
pub struct SheetFlags {
    /// Use only rows that pass this test, such as valid=1 or 'phase!=practice'; can be repeated
    #[arg(long, value_name = "COLUMN=VALUE")]
    keep: Vec<String>,
    /// What marks decimals, where numbers such as 1,234 leave it open
    #[arg(long, value_name = "MARK", value_parser = one_of(&[("point", DecimalMark::Point), ("comma", DecimalMark::Comma)]))]
    decimal_mark: Option<DecimalMark>,
    /// The workbook's sheet, if several have the columns
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

pub const TIME_UNITS: &[(&str, TimeUnit)] =
    &[("s", TimeUnit::Seconds), ("ms", TimeUnit::Milliseconds), ("us", TimeUnit::Microseconds)];

/// Parses the names of a library type's values.
fn one_of<T: Copy + Send + Sync>(values: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|&(name, _)| name))
        .try_map(|given| values.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or("unknown value"))
}

impl From<SheetFlags> for Mapping {
    fn from(flags: SheetFlags) -> Self {
        Self { keep: flags.keep, decimal_mark: flags.decimal_mark, sheet: flags.sheet, ..Self::default() }
    }
}

impl From<MappingFlags> for Mapping {
    fn from(flags: MappingFlags) -> Self {
        let mut mapping = Self::from(flags.sheet);
        mapping.subject_column = flags.subject_column;
        mapping.trial_column = flags.trial_column;
        mapping.block_column = flags.block_column;
        mapping.rating_columns = flags.rating_columns;
        mapping.choice_column = flags.choice_column;
        mapping.choice_codes = flags.choice_codes;
        mapping.item_column = flags.item_column;
        mapping.item_codes = flags.item_codes;
        mapping.off_item_codes = flags.off_item_codes;
        mapping.duration_column = flags.duration_column;
        mapping.time_unit = flags.time_unit;
        mapping.order_column = flags.order_column;
        mapping.condition_columns = flags.condition_columns;
        mapping
    }
}

impl DataFlags {
    /// Whether any file was named.
    pub fn is_given(&self) -> bool {
        !(self.files.is_empty() && self.fixations.is_empty())
    }

    /// Every trial of every data set, whatever `--trials` says. Warnings go to stderr.
    pub fn read(&self) -> Result<Vec<Dataset>> {
        Ok(self.readings()?.into_iter().map(|reading| reading.dataset).collect())
    }

    /// As [`read`](Self::read), with how each data set was read.
    pub fn readings(&self) -> Result<Vec<Reading>> {
        if self.files.is_empty() {
            return Err(Error::Data("name a file of trials, before any --fixations".into()));
        }
        let readings = read_files(&self.files, &self.fixations, &self.mapping.clone().into())?;
        readings.iter().flat_map(|reading| &reading.warnings).for_each(warn);
        Ok(readings)
    }

    /// The files to be read.
    pub fn paths(&self) -> Vec<&Path> {
        self.files.iter().chain(&self.fixations).map(PathBuf::as_path).collect()
    }

    /// What `--condition-columns` named.
    #[allow(dead_code)]
    pub fn condition_columns(&self) -> &[String] {
        &self.mapping.condition_columns
    }

    /// What `--trials` selects, if it was given.
    pub fn subset(&self) -> Option<Subset> {
        self.trials
    }
}
