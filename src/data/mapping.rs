//! What a file's columns and codes mean.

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
    /// Who chose.
    pub subject_column: Option<String>,
    /// The trial's id, a whole number.
    pub trial_column: Option<String>,
    /// The block or session, where trial ids start again in each.
    pub block_column: Option<String>,
    /// Each item's rating, in position order. `value_*` stands for all numbered columns of that name.
    pub rating_columns: Vec<String>,
    /// The chosen item: one column of codes, or a column of 0 and 1 for each item.
    pub choice_column: Vec<String>,
    /// The code of each item in the choice column, in position order. `0..` counts up from 0.
    pub choice_codes: Vec<String>,
    /// The fixated item: one column of codes, or a column of 0 and 1 for each item.
    pub item_column: Vec<String>,
    /// The code of each item in the item column, as for choices.
    pub item_codes: Vec<String>,
    /// Codes in the item column for gaze on no item. `NA` is any missing value, and `other` any number that
    /// is no item's code.
    pub off_item_codes: Vec<String>,
    /// How long the fixation lasted.
    pub duration_column: Option<String>,
    /// The unit of the durations.
    pub time_unit: Option<TimeUnit>,
    /// A number or an onset that orders a trial's fixations, which are otherwise in the order of their rows.
    pub order_column: Option<String>,
    /// The conditions to keep. By default, every other column that is constant within each trial.
    pub condition_columns: Vec<String>,
    /// Tests that a row must pass, as `COLUMN=VALUE` or `COLUMN!=VALUE`. Several values for `=` on one
    /// column are alternatives.
    pub keep: Vec<String>,
    /// Needed only where the numbers themselves leave it open, as `1,234` does.
    pub decimal_mark: Option<DecimalMark>,
    /// The workbook's sheet. Needed only if several have the columns.
    pub sheet: Option<String>,
}

impl Mapping {
    /// The columns that every table of trials has.
    pub(super) fn trial_columns(&self) -> impl Iterator<Item = &String> {
        self.subject_column.iter().chain(&self.trial_column).chain(&self.rating_columns).chain(&self.choice_column)
    }

    /// The columns that make a row a fixation.
    pub(super) fn fixation_columns(&self) -> impl Iterator<Item = &String> {
        self.item_column.iter().chain(&self.duration_column)
    }
}
