//! What a file's columns and codes mean.

use super::DoubtKind;
use crate::{
    error::{Error, Result, finite, positive},
    trial::Gaze,
};
use serde::Serialize;

/// The unit of a file's durations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum TimeUnit {
    /// `s`.
    #[serde(rename = "s")]
    Seconds,
    /// `ms`.
    #[serde(rename = "ms")]
    Milliseconds,
    /// `us`.
    #[serde(rename = "us")]
    Microseconds,
}

impl TimeUnit {
    pub(super) fn to_ms(self, duration: f64) -> f64 {
        match self {
            // Rounded to the nanosecond, so that 1.001 s is the very number 1001 ms.
            Self::Seconds => (duration * 1e9).round() / 1e6,
            Self::Milliseconds => duration,
            Self::Microseconds => duration / 1e3,
        }
    }
}

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1.5`; a comma separates thousands.
    Point,
    /// `1,5`; a point separates thousands.
    Comma,
}

impl DecimalMark {
    pub(super) fn symbol(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }
}

/// Which columns hold what, and in which codes. Each field is the command-line flag of the same name.
///
/// What is left empty comes from the file's [`Layout`](super::Layout). In a file of no known layout,
/// columns default to the names in the clean layout, but codes are never guessed. Names and codes match
/// whatever their case or padding, and codes that are numbers match by value.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mapping {
    /// Who chose. Here and for the trial and block, `participant,parcode` gives the name in the trials file and then
    /// that in the fixation files.
    pub subject_column: Option<String>,
    /// The trial's id: a whole number, or a label such as `Trial007`.
    pub trial_column: Option<String>,
    /// The block or session, where trial ids start again in each.
    pub block_column: Option<String>,
    /// Each item's rating, in position order. `value_*` stands for all numbered columns of that name.
    pub rating_columns: Vec<String>,
    /// Ratings that stand for a position without an item, as a blank does. Looks at it are looks at no item.
    pub absent_codes: Vec<String>,
    /// The chosen item: one column of codes, or a column of 0 and 1 for each item.
    pub choice_column: Vec<String>,
    /// The code of each item in the choice column, in position order. `0..` counts up from 0. A code may be a
    /// pattern, such as `A_*`, or alternatives, such as `1|2`.
    pub choice_codes: Vec<String>,
    /// Codes in the choice column for no choice, beside blanks, `NA`, `None`, `-999` and the like.
    pub no_choice_codes: Vec<String>,
    /// The fixated item: one column of codes, or a column of 0 and 1 for each item.
    pub item_column: Vec<String>,
    /// The code of each item in the item column, as for choices.
    pub item_codes: Vec<String>,
    /// Codes in the item column for gaze on no item. `NA` is any missing value, and `other` any number that
    /// is no item's code.
    pub off_item_codes: Vec<String>,
    /// How long the fixation lasted, or its start and end, as in `onset,offset`.
    pub duration_column: Option<String>,
    /// The unit of the durations.
    pub time_unit: Option<TimeUnit>,
    /// A number or an onset that orders a trial's fixations, which are otherwise in the order of their rows.
    pub order_column: Option<String>,
    /// Whether a row holds all of a trial's time on its item, as in an interest-area report.
    pub totals: bool,
    /// Each item's dwell time, in a table with a row a trial.
    pub dwell_columns: Vec<String>,
    /// Each item's share of gaze, in a table with a row a trial.
    pub share_columns: Vec<String>,
    /// The response time. By default `rt_ms` or `rt`, if there is such a column.
    pub rt_column: Option<String>,
    /// The unit of the response times, which their size tells by default.
    pub rt_unit: Option<TimeUnit>,
    /// The kind of gaze to reduce the trials to: the flag `--as`.
    #[serde(rename = "as")]
    pub reduce_to: Option<Gaze>,
    /// The milliseconds allowed for a choice. With it, trials without one are [time-outs](crate::TimeOut).
    pub deadline: Option<f64>,
    /// `best`, `worst`, or `worst:COLUMN=VALUE` if the worst item is the one to choose in only some trials. Their
    /// ratings are mirrored, so that higher is always more worth choosing.
    pub goal: Option<String>,
    /// The lowest and highest rating, between which `goal` mirrors. By default, those of the trials read.
    pub rating_range: Option<[f64; 2]>,
    /// Whether all files form one data set. Their names are the subjects if no column is.
    pub pool: bool,
    /// The doubts to pass over, because the data really is so.
    pub accept: Vec<DoubtKind>,
    /// The conditions to keep. By default, every other column that is constant within each trial.
    pub condition_columns: Vec<String>,
    /// Tests that a row must pass: `COLUMN=VALUES` or `COLUMN!=VALUES`, with commas between values, or a comparison
    /// such as `rt<=5000` or `total_fixation_ms>300`. Several tests with `=` on one column are alternatives.
    pub keep: Vec<String>,
    /// Needed only where the numbers themselves leave it open, as `1,234` does.
    pub decimal_mark: Option<DecimalMark>,
    /// The workbook's sheet. Needed only if several have the columns.
    pub sheet: Option<String>,
}

impl Mapping {
    /// The columns that hold the gaze of a table with a row a trial.
    pub(super) fn summed_columns(&self) -> &[String] {
        if self.share_columns.is_empty() { &self.dwell_columns } else { &self.share_columns }
    }

    /// The kind of gaze that the columns hold.
    pub(super) fn gaze(&self) -> Gaze {
        match self.totals || !self.dwell_columns.is_empty() {
            _ if !self.share_columns.is_empty() => Gaze::Shares,
            true => Gaze::Totals,
            false => Gaze::Sequences,
        }
    }

    /// Whether anything was declared of rows that are looks.
    pub(super) fn declares_looks(&self) -> bool {
        self.totals || self.fixation_columns().next().is_some() || self.order_column.is_some()
    }

    /// Refuses settings that no file could satisfy.
    pub(super) fn check(&self, has_fixation_files: bool) -> Result<()> {
        self.deadline.map(|deadline| positive("deadline", deadline)).transpose()?;
        if let Some([lowest, highest]) = self.rating_range {
            if finite("rating_range", lowest)? >= finite("rating_range", highest)? {
                return Err(Error::parameter("rating_range", "must be the lowest rating, and then the highest"));
            }
            if self.goal.is_none() {
                return Err(Error::parameter("rating_range", "has no use without `goal`"));
            }
        }
        let name = if self.share_columns.is_empty() { "dwell_columns" } else { "share_columns" };
        if !self.share_columns.is_empty() && !self.dwell_columns.is_empty() {
            return Err(Error::parameter(name, "cannot be given with `dwell_columns`; give one of the two"));
        }
        if !self.summed_columns().is_empty() && (self.declares_looks() || has_fixation_files) {
            let others = "`fixations`, `totals`, `item_column`, `duration_column` or `order_column`";
            return Err(Error::parameter(name, format!("is for a row a trial, and cannot be given with {others}")));
        }
        Ok(())
    }

    /// The columns that every table of trials has.
    pub(super) fn trial_columns(&self) -> impl Iterator<Item = &String> {
        let key = self.subject_column.iter().chain(&self.trial_column);
        key.chain(&self.rating_columns).chain(&self.choice_column).chain(self.summed_columns())
    }

    /// The columns that make a row a fixation.
    pub(super) fn fixation_columns(&self) -> impl Iterator<Item = &String> {
        self.item_column.iter().chain(&self.duration_column)
    }
}
