//! The further columns that describe each trial.

use super::{draft::Draft, labels::Labels};
use crate::{
    data::sheet::{Header, Row, header::key},
    error::Result,
};

/// A column that may be a condition, with each draft's label; `None` once it has varied within a trial.
pub struct Condition {
    pub name: String,
    labels: Option<Vec<u32>>,
    /// Where it is in the file that is being read.
    column: Option<usize>,
}

impl Condition {
    pub fn label_of(&self, draft: u32) -> u32 {
        self.labels.as_ref().and_then(|labels| labels.get(draft as usize)).copied().unwrap_or(Labels::BLANK)
    }
}

pub struct Conditions {
    pub all: Vec<Condition>,
    /// Whether the user named them, so that one which cannot be kept is an error.
    are_declared: bool,
    pub warnings: Vec<String>,
}

impl Conditions {
    pub fn new(are_declared: bool) -> Self {
        Self { all: Vec::new(), are_declared, warnings: Vec::new() }
    }

    /// Turns to a file with these `columns`, which continue the earlier files' conditions of the same name.
    pub fn start_file(&mut self, header: &Header, columns: &[usize]) {
        self.all.iter_mut().for_each(|condition| condition.column = None);
        for &column in columns {
            let name = &header.names[column];
            match self.all.iter_mut().find(|known| known.column.is_none() && key(&known.name) == key(name)) {
                Some(known) => known.column = Some(column),
                None => self.all.push(Condition { name: name.clone(), labels: Some(Vec::new()), column: Some(column) }),
            }
        }
    }

    /// The columns that are still worth reading.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.all.iter().filter(|condition| condition.labels.is_some()).filter_map(|condition| condition.column)
    }

    /// Reads the conditions of the draft at position `trial` from its first row, or checks a later row against them.
    pub fn add(&mut self, row: &Row, trial: usize, draft: &Draft, is_first: bool, labels: &mut Labels) -> Result<()> {
        for condition in &mut self.all {
            let (Some(values), Some(column)) = (&mut condition.labels, condition.column) else { continue };
            values.resize(values.len().max(trial + 1), Labels::BLANK);
            match row.label(column) {
                Ok(_) if is_first && row.is_blank(column) => {}
                Ok(text) if is_first => values[trial] = labels.number(text),
                Ok(text) if labels.is(values[trial], text) => {}
                Ok(_) if self.are_declared => return Err(draft.disagreement(row, column, "condition")),
                Err(error) if self.are_declared => return Err(error),
                unusable => {
                    let why = unusable.err().map(|error| format!("{error} to keep this column as a condition"));
                    self.warnings.extend(why);
                    condition.labels = None;
                }
            }
        }
        Ok(())
    }
}
