//! Which trial a row belongs to, and the numbers of trials whose ids are text.

use super::{
    columns::KeyColumns,
    draft::{Draft, Key},
    labels::Labels,
};
use crate::{
    data::sheet::{Row, cell::parse_number, fold, quoted},
    error::{Error, Result},
};
use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

/// The row's trial, whose id is `number` if no column gives one.
pub fn key(row: &Row, columns: &KeyColumns, number: i64, labels: &mut Labels) -> Result<Key> {
    if row.is_blank(columns.subject) {
        return Err(row.fault(columns.subject, "the subject is blank, but every row needs one"));
    }
    let (label, id) = columns.trial.map_or(Ok((Labels::BLANK, number)), |column| trial_id(row, column, labels))?;
    let mut text = |column: Option<usize>| match column {
        Some(column) if !row.is_blank(column) => row.label(column).map(|text| labels.number(text)),
        _ => Ok(Labels::BLANK),
    };
    let (dataset, subject, block) = (text(columns.dataset)?, text(Some(columns.subject))?, text(columns.block)?);
    Ok(Key { dataset, subject, block, label, id, copy: 0 })
}

/// The id's label if it is text, and its value if not.
fn trial_id(row: &Row, column: usize, labels: &mut Labels) -> Result<(u32, i64)> {
    if let Some(id) = row.digits(column) {
        return Ok((Labels::BLANK, id.into()));
    }
    let text = row.text(column)?;
    if let Ok(id) = text.parse() {
        return Ok((Labels::BLANK, id));
    }
    if !row.is_missing(column) && parse_number(text, None).is_none() {
        return Ok((labels.number(&fold(text)), 0));
    }
    let id = row.number(column, "a trial's id").ok().filter(|id| id.fract() == 0.0 && id.abs() < 1e15);
    id.map(|id| (Labels::BLANK, id as i64)).ok_or_else(|| {
        let cure = "correct it, or name another column with `trial_column`";
        row.fault(
            column,
            format!("a trial's id must be a whole number or a label, but is {}; {cure}", row.quote(column)),
        )
    })
}

/// Gives each trial whose id is text a number: the last one in the text or, where those do not tell a subject's trials
/// apart, its place among them.
pub fn number_labels(drafts: &mut [Draft], labels: &Labels, files: &[PathBuf]) -> Result<()> {
    let kept = || drafts.iter().filter(|draft| draft.trial_rows.kept);
    let is_text = |draft: &&Draft| draft.key.label != Labels::BLANK;
    let Some(text) = kept().find(is_text) else { return Ok(()) };
    // A stray word among numbers is a slip or a practice trial.
    if let Some(number) = kept().find(|draft| !is_text(draft)) {
        let place = |draft: &Draft| format!("{}, line {}", files[draft.file as usize].display(), draft.line);
        return Err(Error::Data(format!(
            "{}: the trial's id is {}, but at {} it is a whole number; correct one of the two, or leave such trials \
             out with `keep`",
            place(text),
            quoted(labels.text(text.key.label)),
            place(number)
        )));
    }

    let (mut taken, mut unnumbered) = (HashSet::new(), HashSet::new());
    for Key { dataset, subject, block, label, .. } in kept().map(|draft| draft.key).filter(|key| key.copy == 0) {
        if !last_number(labels.text(label)).is_some_and(|id| taken.insert((dataset, subject, block, id))) {
            unnumbered.insert((dataset, subject));
        }
    }
    let mut counts = HashMap::new();
    for Draft { key, .. } in drafts {
        key.id = match unnumbered.contains(&(key.dataset, key.subject)) {
            true => *counts.entry((key.dataset, key.subject)).and_modify(|count| *count += 1).or_insert(1),
            false => last_number(labels.text(key.label)).unwrap_or(key.id),
        };
    }
    Ok(())
}

fn last_number(label: &str) -> Option<i64> {
    label.rsplit(|symbol: char| !symbol.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}
