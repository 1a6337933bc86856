//! The further columns that describe each trial.

use super::{draft::Draft, labels::Labels, warnings::count};
use crate::{
    data::sheet::{Header, Row, header::key},
    error::Result,
};
use std::collections::BTreeSet;

/// A column that may be a condition, with each draft's label; `None` once it is known to be none.
pub struct Condition {
    pub name: String,
    labels: Option<Vec<u32>>,
    /// Where it is in the file that is being read.
    column: Option<usize>,
    /// The trials within which it has varied, and where it first did.
    varied: BTreeSet<usize>,
    first_variation: Option<String>,
}

impl Condition {
    fn seldom_varies(&self) -> bool {
        self.labels.as_ref().is_some_and(|labels| 4 * self.varied.len() <= labels.len())
    }

    pub fn label_of(&self, draft: u32) -> u32 {
        self.labels.as_ref().and_then(|labels| labels.get(draft as usize)).copied().unwrap_or(Labels::BLANK)
    }
}

pub struct Conditions {
    all: Vec<Condition>,
    /// Whether the user named them, so that one which cannot be kept is an error.
    are_declared: bool,
    warnings: Vec<String>,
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
                None => {
                    let (name, labels, varied) = (name.clone(), Some(Vec::new()), BTreeSet::new());
                    self.all.push(Condition { name, labels, column: Some(column), varied, first_variation: None });
                }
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
                Err(error) => {
                    self.warnings.push(format!("{error} to keep this column as a condition"));
                    condition.labels = None;
                }
                Ok(_) => {
                    condition.varied.insert(trial);
                    condition.first_variation.get_or_insert_with(|| row.place(column));
                    if condition.varied.len() > 20 && !condition.seldom_varies() {
                        condition.labels = None;
                    }
                }
            }
        }
        Ok(())
    }

    /// The columns that never varied within a trial, and warnings about those that were nearly conditions.
    pub fn finish(self) -> (Vec<Condition>, Vec<String>) {
        let (constant, varying): (Vec<_>, Vec<_>) = self.all.into_iter().partition(|one| one.varied.is_empty());
        let slips = varying.iter().filter(|one| one.seldom_varies()).filter_map(|one| {
            let (place, trials) = (one.first_variation.as_ref()?, count(one.varied.len(), "trial"));
            Some(format!(
                "{place}: the column is no condition, since it varies within {trials}; correct it if that is a slip"
            ))
        });
        (constant, self.warnings.into_iter().chain(slips).collect())
    }
}
