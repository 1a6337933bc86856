//! DATA: the files that hold trials, and how to read them.

use crate::{
    data::{DecimalMark, DoubtKind, Mapping, Reading, TimeUnit, inspect_files, keep_trials, read_files},
    error::{Error, Result},
    observer::warn,
    trial::{Dataset, Gaze, Subset},
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct DataFlags {
    /// Files of trials, as text or workbooks; each is a data set
    #[arg(value_name = "DATA")]
    files: Vec<PathBuf>,
    /// The fixation files of a trials file
    #[arg(long, value_name = "FILE", num_args = 1..)]
    fixations: Vec<PathBuf>,
    /// Which trials to use, by their ids
    #[arg(long, value_parser = one_of(&[("all", Subset::All), ("even", Subset::Even), ("odd", Subset::Odd)]))]
    trials: Option<Subset>,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    mapping: MappingFlags,
}

#[derive(clap::Args)]
struct TaskFlags {
    /// Make one data set of all files, whose names are the subjects if no column is
    #[arg(long)]
    pool: bool,
    /// Which item was the one to choose: best, worst, or worst:COLUMN=VALUE for some trials
    #[arg(long)]
    goal: Option<String>,
    /// The ends of the scale on which --goal mirrors ratings [default: the lowest and highest read]
    #[arg(long, value_name = "LOW,HIGH", value_delimiter = ',', allow_hyphen_values = true)]
    rating_range: Vec<f64>,
    /// The time allowed for a choice; trials without one are time-outs
    #[arg(long, value_name = "MS")]
    deadline: Option<f64>,
    /// Forget the order of the fixations
    #[arg(long = "as", value_name = "GAZE", value_parser = one_of(GAZES))]
    reduce_to: Option<Gaze>,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Data in other layouts")]
struct MappingFlags {
    /// Who chose; two names are the trials file's and the fixation files'
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    subject_column: Vec<String>,
    /// The trial's id, a whole number or a label; two names likewise
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    trial_column: Vec<String>,
    /// The block or session, if trial ids start again in each
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    block_column: Vec<String>,
    /// Each item's rating, in position order: left,right or, for numbered columns, 'value_*'
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    rating_columns: Vec<String>,
    /// Ratings that mark a position without an item
    #[arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true)]
    absent_codes: Vec<String>,
    /// The chosen item: a column of codes, or a column of 0 and 1 for each item
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    choice_column: Vec<String>,
    /// Each item's code in the choice column: -1,1 or L,R, or 0.. to count up from 0
    #[arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true)]
    choice_codes: Vec<String>,
    /// Codes for no choice, beside blanks, NA, None and -999
    #[arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true)]
    no_choice_codes: Vec<String>,
    /// The fixated item: a column of codes, or a column of 0 and 1 for each item
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    item_column: Vec<String>,
    /// Each item's code in the item column, which may be a pattern ('A_*') or alternatives ('1|2')
    #[arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true)]
    item_codes: Vec<String>,
    /// Codes for gaze on no item; NA is any missing value, and other any other number
    #[arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true)]
    off_item_codes: Vec<String>,
    /// How long the fixation lasted, or its start and end: onset,offset
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    duration_column: Vec<String>,
    /// The unit of the durations
    #[arg(long, value_name = "UNIT", value_parser = one_of(TIME_UNITS))]
    time_unit: Option<TimeUnit>,
    /// A number or onset that orders a trial's fixations [default: the order of the rows]
    #[arg(long, value_name = "COLUMN")]
    order_column: Option<String>,
    /// A row holds all of a trial's time on its item, as in an interest-area report
    #[arg(long)]
    totals: bool,
    /// Each item's dwell time, in a file with a row a trial
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    dwell_columns: Vec<String>,
    /// Each item's share of gaze, in a file with a row a trial
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    share_columns: Vec<String>,
    /// The response time [default: rt_ms or rt]
    #[arg(long, value_name = "COLUMN")]
    rt_column: Option<String>,
    /// The unit of the response times [default: what their size shows]
    #[arg(long, value_name = "UNIT", value_parser = one_of(TIME_UNITS))]
    rt_unit: Option<TimeUnit>,
    /// The conditions to keep [default: other columns that are constant within each trial]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    condition_columns: Vec<String>,
    #[command(flatten)]
    sheet: SheetFlags,
}

/// What applies to any table, whatever its columns.
#[derive(Clone, clap::Args)]
pub struct SheetFlags {
    /// Use only rows that pass this test, such as subject=1,2,5, 'phase!=practice', 'rt<5000' or
    /// 'total_fixation_ms>300'; can be repeated
    #[arg(long, value_name = "TEST")]
    keep: Vec<String>,
    /// Pass over a doubt, because the data really is so
    #[arg(long, value_name = "DOUBT", value_delimiter = ',', value_parser = one_of(DoubtKind::NAMED), hide_possible_values = true)]
    accept: Vec<DoubtKind>,
    /// What marks decimals, where numbers such as 1,234 leave it open
    #[arg(long, value_name = "MARK", value_parser = one_of(&[("point", DecimalMark::Point), ("comma", DecimalMark::Comma)]))]
    decimal_mark: Option<DecimalMark>,
    /// The workbook's sheet, if several have the columns
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

pub const TIME_UNITS: &[(&str, TimeUnit)] =
    &[("s", TimeUnit::Seconds), ("ms", TimeUnit::Milliseconds), ("us", TimeUnit::Microseconds)];

const GAZES: &[(&str, Gaze)] = &[("sequences", Gaze::Sequences), ("totals", Gaze::Totals), ("shares", Gaze::Shares)];

/// Parses the names of a library type's values.
fn one_of<T: Copy + Send + Sync>(values: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|&(name, _)| name))
        .try_map(|given| values.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or("unknown value"))
}

impl From<SheetFlags> for Mapping {
    fn from(flags: SheetFlags) -> Self {
        let SheetFlags { keep, accept, decimal_mark, sheet } = flags;
        Self { keep, accept, decimal_mark, sheet, ..Self::default() }
    }
}

impl From<MappingFlags> for Mapping {
    fn from(flags: MappingFlags) -> Self {
        let joined = |names: Vec<String>| (!names.is_empty()).then(|| names.join(","));
        Self {
            subject_column: joined(flags.subject_column),
            trial_column: joined(flags.trial_column),
            block_column: joined(flags.block_column),
            rating_columns: flags.rating_columns,
            absent_codes: flags.absent_codes,
            choice_column: flags.choice_column,
            choice_codes: flags.choice_codes,
            no_choice_codes: flags.no_choice_codes,
            item_column: flags.item_column,
            item_codes: flags.item_codes,
            off_item_codes: flags.off_item_codes,
            duration_column: joined(flags.duration_column),
            time_unit: flags.time_unit,
            order_column: flags.order_column,
            totals: flags.totals,
            dwell_columns: flags.dwell_columns,
            share_columns: flags.share_columns,
            rt_column: flags.rt_column,
            rt_unit: flags.rt_unit,
            condition_columns: flags.condition_columns,
            ..flags.sheet.into()
        }
    }
}

impl DataFlags {
    /// Whether any file was named.
    pub fn is_given(&self) -> bool {
        !(self.files.is_empty() && self.fixations.is_empty())
    }

    /// Every trial of every data set, whatever `--trials` says, for a command that needs sequences of fixations.
    pub fn read(&self) -> Result<Vec<Dataset>> {
        let datasets = self.read_any_gaze()?;
        datasets.iter().try_for_each(|dataset| dataset.require_sequences("this command")).map(|()| datasets)
    }

    /// As [`read`](Self::read), for a command that can use totals and shares too. Doubts are refused, and warnings
    /// go to stderr.
    pub fn read_any_gaze(&self) -> Result<Vec<Dataset>> {
        let readings = read_files(self.files()?, &self.fixations, &self.to_mapping()?)?;
        readings.iter().flat_map(|reading| &reading.warnings).for_each(warn);
        Ok(readings.into_iter().map(|reading| reading.dataset).collect())
    }

    /// How each data set was read, doubts and all. Nothing may be computed from them.
    pub fn inspect(&self) -> Result<Vec<Reading>> {
        inspect_files(self.files()?, &self.fixations, &self.to_mapping()?)
    }

    /// What the flags select of `datasets`, which a fit has saved and which stand in for DATA.
    pub fn apply_to(&self, datasets: &[Dataset]) -> Result<Vec<Dataset>> {
        let mapping = self.to_mapping()?;
        let applicable = Mapping { keep: mapping.keep.clone(), reduce_to: mapping.reduce_to, ..Mapping::default() };
        let (given, applicable) = (json!(mapping), json!(applicable));
        if let Some((name, _)) =
            given.as_object().into_iter().flatten().find(|(name, value)| applicable[name] != **value)
        {
            return Err(Error::parameter(
                name,
                "says how to read DATA, and has no use on the trials of a fit; name the files",
            ));
        }
        let reduce = |dataset: Dataset| {
            let gaze = mapping.reduce_to.unwrap_or(dataset.gaze());
            dataset.reduced_to(gaze)
        };
        keep_trials(datasets, &mapping.keep)?.into_iter().map(reduce).collect()
    }

    fn files(&self) -> Result<&[PathBuf]> {
        if self.files.is_empty() {
            return Err(Error::Data("name a file of trials, before any --fixations".into()));
        }
        Ok(&self.files)
    }

    fn to_mapping(&self) -> Result<Mapping> {
        let TaskFlags { pool, ref goal, ref rating_range, deadline, reduce_to } = self.task;
        let rating_range = match rating_range[..] {
            [] => None,
            [lowest, highest] => Some([lowest, highest]),
            _ => return Err(Error::parameter("rating_range", "must be two numbers, as in 0,10")),
        };
        Ok(Mapping { pool, goal: goal.clone(), rating_range, deadline, reduce_to, ..self.mapping.clone().into() })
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
