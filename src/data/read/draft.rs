//! Trials, as far as their rows have been read.

use crate::{
    data::sheet::Row,
    error::{Error, Result},
    trial::Fixation,
};
use std::collections::BTreeMap;

/// The rating of a position that is blank, and of one with a code that was declared to mean no item.
pub const BLANK: f64 = f64::NAN;
pub const ABSENT: f64 = f64::INFINITY;

/// What tells one trial from another. Texts are numbers of [`Labels`](super::labels::Labels).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub dataset: u32,
    pub subject: u32,
    pub block: u32,
    /// The id, if it is text.
    pub label: u32,
    pub id: i64,
    /// Tells apart trials that are alike in all else, but lie in different files or rows of a wide one.
    pub copy: u32,
}

/// Whether the filter kept, and whether it dropped, any of a trial's rows.
#[derive(Clone, Copy, Default)]
pub struct Verdicts {
    pub kept: bool,
    pub dropped: bool,
}

impl Verdicts {
    pub fn add(&mut self, is_kept: bool) {
        *(if is_kept { &mut self.kept } else { &mut self.dropped }) = true;
    }
}

/// How a trial ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Response {
    /// The position chosen, among all that have a rating column.
    Chose(u32),
    /// No choice, in a task with a deadline.
    TimedOut,
    Missing,
}

pub struct Draft {
    pub key: Key,
    /// The file of trials that has it, and the line of its first kept row.
    pub file: u32,
    pub line: u32,
    pub response: Response,
    /// One for each rating column, and finite where there is an item. Those of a trial that is left out are zeros,
    /// since its cells may hold anything.
    pub ratings: Vec<f64>,
    /// The response time, in the file's unit.
    pub rt: Option<f64>,
    /// Whether the worst item was the one to choose.
    pub seeks_worst: bool,
    /// Its rows of gaze on an item, in the file's order. For totals and shares, each item's amount.
    pub looks: Vec<Fixation>,
    /// The order and line of each look, if a column orders them.
    pub order: Vec<(f64, u32)>,
    /// The file that has its gaze.
    pub gaze_file: u32,
    pub trial_rows: Verdicts,
    pub gaze_rows: Verdicts,
    pub filtered_rows: u32,
    pub off_item_rows: u32,
    /// Whether the file says in so many words that there was no look.
    pub is_blind: bool,
    /// Whether some of its gaze could not be read, which only a trial without a choice is forgiven.
    pub is_garbled: bool,
}

impl Draft {
    pub fn new(key: Key, file: u32) -> Self {
        Self {
            key,
            file,
            line: 0,
            response: Response::Missing,
            ratings: Vec::new(),
            rt: None,
            seeks_worst: false,
            looks: Vec::new(),
            order: Vec::new(),
            gaze_file: file,
            trial_rows: Verdicts::default(),
            gaze_rows: Verdicts::default(),
            filtered_rows: 0,
            off_item_rows: 0,
            is_blind: false,
            is_garbled: false,
        }
    }

    pub fn items(&self) -> usize {
        self.ratings.iter().filter(|rating| rating.is_finite()).count()
    }

    pub fn has_choice(&self) -> bool {
        matches!(self.response, Response::Chose(_))
    }

    /// Whether a look at `position` is on an item; an error if its rating is blank, and so may be merely missing.
    pub fn has_item(&self, position: usize, row: &Row, column: usize) -> Result<bool> {
        match self.ratings.get(position) {
            Some(rating) if !rating.is_nan() => Ok(rating.is_finite()),
            _ => Err(self.no_item(position, row, column, " or, if the position was empty, give `absent_codes` NA")),
        }
    }

    pub fn no_item(&self, position: usize, row: &Row, column: usize, alternative: &str) -> Error {
        let (item, items) = (position + 1, self.items());
        let problem = format!("this is item {item}, but the trial has ratings for only {items}, and none for that one");
        row.fault(column, format!("{problem}; fill in its rating{alternative}"))
    }

    pub fn disagreement(&self, row: &Row, column: usize, what: &str) -> Error {
        let problem = format!("the {what} {} disagrees with line {} of the same trial", row.quote(column), self.line);
        row.fault(
            column,
            format!("{problem}; correct it or, if trial ids start again in each block, give `block_column`"),
        )
    }
}

/// Drafts in order of first appearance, which can be found by their keys.
#[derive(Default)]
pub struct Drafts {
    pub all: Vec<Draft>,
    /// The length of the first run of rising keys, which needs no index. In most files that is all of them.
    sorted: usize,
    /// The positions of the rest. A tree stays in the cache as the file grows, where a hash table does not.
    positions: BTreeMap<Key, u32>,
    last_found: usize,
}

impl Drafts {
    pub fn find(&mut self, key: Key) -> Option<usize> {
        let next = Some(self.last_found + 1).filter(|&next| self.all.get(next).is_some_and(|draft| draft.key == key));
        let sorted = &self.all[..self.sorted];
        let in_sorted = || {
            sorted
                .last()
                .filter(|last| key <= last.key)
                .and_then(|_| sorted.binary_search_by_key(&key, |draft| draft.key).ok())
        };
        self.last_found = next.or_else(in_sorted).or_else(|| self.positions.get(&key).map(|&at| at as usize))?;
        Some(self.last_found)
    }

    /// The position of the draft with this key, which is started in `file` if there is none.
    pub fn find_or_start(&mut self, key: Key, file: u32) -> usize {
        if let Some(position) = self.find(key) {
            return position;
        }
        let position = self.all.len();
        if self.sorted == position && self.all.last().is_none_or(|last| last.key < key) {
            self.sorted += 1;
        } else {
            self.positions.insert(key, position as u32);
        }
        // Doubling would leave up to half of a large file's memory unused.
        if position == self.all.capacity() {
            self.all.reserve_exact(position / 16 + 64);
        }
        self.all.push(Draft::new(key, file));
        position
    }
}

/// A line's number as drafts hold it.
pub fn line_of(row: &Row) -> u32 {
    row.line.try_into().unwrap_or(u32::MAX)
}

/// The column that tells of `item`: its own, or the one for all.
pub fn column_of(item: usize, columns: &[usize]) -> usize {
    columns[item.min(columns.len() - 1)]
}
