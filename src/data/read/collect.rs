//! Gathers rows into trials, in one pass and whatever their order.

use super::{
    codes::{Coding, Filter, Target},
    columns::{FixationColumns, KeyColumns, TrialColumns},
    labels::Labels,
};
use crate::{
    data::{
        Mapping, TimeUnit,
        sheet::{MAX_ROWS, Row, Sheet, too_many_rows},
    },
    error::{Error, Result},
};
use std::collections::HashMap;

/// What tells one trial from another. All but the id are numbers of [`Labels`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub dataset: u32,
    pub subject: u32,
    block: u32,
    pub id: i64,
}

/// Whether the filter kept, and whether it dropped, any of a trial's rows.
#[derive(Clone, Copy, Default)]
pub struct Verdicts {
    pub kept: bool,
    pub dropped: bool,
}

impl Verdicts {
    fn add(&mut self, is_kept: bool) {
        *(if is_kept { &mut self.kept } else { &mut self.dropped }) = true;
    }
}

/// A trial, as far as its rows have been read.
pub struct Draft {
    pub key: Key,
    /// The line of its first kept row.
    pub line: usize,
    pub choice: Option<usize>,
    /// Zeros if the trial is left out, as its ratings may be anything then.
    pub ratings: Vec<f64>,
    pub trial_rows: Verdicts,
    pub fixation_rows: Verdicts,
    pub filtered_rows: u32,
    pub off_item_rows: u32,
    pub has_no_response_time: bool,
    /// Which of the fixation files has its rows.
    pub file: u32,
}

/// One row of gaze on an item.
pub struct Look {
    pub trial: u32,
    pub item: u32,
    pub line: usize,
    pub order: f64,
    pub duration_ms: f64,
}

/// A column that may be a condition, with each draft's label; `None` once it has varied within a trial.
pub struct Condition {
    column: usize,
    pub name: String,
    pub labels: Option<Vec<u32>>,
}

pub struct Collector {
    choices: Coding,
    items: Coding,
    time_unit: TimeUnit,
    conditions_are_declared: bool,
    positions: HashMap<Key, u32>,
    /// The cells that described the last row's trial, and its draft. Most rows repeat them.
    last: (Vec<u8>, Option<usize>),
    collected: Collected,
}

/// All that the rows held.
#[derive(Default)]
pub struct Collected {
    pub labels: Labels,
    pub drafts: Vec<Draft>,
    pub looks: Vec<Look>,
    pub conditions: Vec<Condition>,
    pub warnings: Vec<String>,
}

impl Collector {
    pub fn new(mapping: &Mapping) -> Result<Self> {
        let Mapping { choice_column, choice_codes, item_column, item_codes, off_item_codes, .. } = mapping;
        let items = mapping.rating_columns.len();
        Ok(Self {
            choices: Coding::new("choice", choice_column.len(), choice_codes, &[], items)?,
            items: Coding::new("item", item_column.len(), item_codes, off_item_codes, items)?,
            time_unit: mapping.time_unit.unwrap_or(TimeUnit::Milliseconds),
            conditions_are_declared: !mapping.condition_columns.is_empty(),
            positions: HashMap::new(),
            last: Default::default(),
            collected: Collected::default(),
        })
    }

    pub fn finish(self) -> Collected {
        self.collected
    }

    /// Reads a table of trials, whose rows are fixations too if it has their columns.
    pub fn read_trials(
        &mut self,
        mut sheet: Sheet,
        columns: &TrialColumns,
        fixations: Option<&FixationColumns>,
        filter: &Filter,
    ) -> Result<()> {
        let condition =
            |&column: &usize| Condition { column, name: sheet.header.names[column].clone(), labels: Some(Vec::new()) };
        self.collected.conditions = columns.conditions.iter().map(condition).collect();
        let mut described: Vec<usize> = [columns.key.subject, columns.key.trial].into();
        described
            .extend(columns.key.block.iter().chain(&columns.dataset).chain(&columns.ratings).chain(&columns.choice));
        described.extend(filter.columns());

        let mut cells = Vec::new();
        sheet.identity = Some([columns.key.subject, columns.key.trial]);
        sheet.for_each_row(|row| {
            let conditions = self.collected.conditions.iter().filter(|condition| condition.labels.is_some());
            join(row, described.iter().copied().chain(conditions.map(|condition| condition.column)), &mut cells);
            let is_kept = filter.keeps(row)?;
            if cells != self.last.0 {
                self.last.1 = self.add_trial_row(row, columns, is_kept)?;
                std::mem::swap(&mut self.last.0, &mut cells);
            }
            match (self.last.1, fixations) {
                (Some(trial), Some(fixations)) => self.add_fixation_row(row, fixations, trial, is_kept),
                _ => Ok(()),
            }
        })
    }

    /// Reads fixation file number `file`, whose trials have been read.
    pub fn read_fixations(
        &mut self,
        mut sheet: Sheet,
        file: u32,
        columns: &FixationColumns,
        filter: &Filter,
    ) -> Result<()> {
        let KeyColumns { subject, trial: id, block } = columns.key;
        let (mut cells, is_filtered) = (Vec::new(), filter.columns().next().is_some());
        self.last = Default::default();
        sheet.identity = Some([subject, id]);
        sheet.for_each_row(|row| {
            join(row, [subject, id].into_iter().chain(block), &mut cells);
            let is_kept = filter.keeps(row)?;
            if cells != self.last.0 {
                let key = self.key(row, &columns.key, None, is_kept)?;
                self.last.1 = key.and_then(|key| self.positions.get(&key)).map(|&trial| trial as usize);
                std::mem::swap(&mut self.last.0, &mut cells);
            }
            let Some(trial) = self.last.1 else {
                let problem = "the trials file has no such trial; add it there, or remove its fixations";
                return if is_kept { Err(row.fault(id, problem)) } else { Ok(()) };
            };
            let draft = &mut self.collected.drafts[trial];
            if draft.trial_rows.kept && draft.trial_rows.dropped && !is_filtered {
                let problem =
                    "the trials file has this trial twice, and --keep drops one; tell them apart with --block-column";
                return Err(row.fault(id, problem));
            }
            if is_kept && std::mem::replace(&mut draft.file, file) != file && draft.fixation_rows.kept {
                return Err(row.fault(id, "an earlier file has this trial's fixations too; give each file once"));
            }
            self.add_fixation_row(row, columns, trial, is_kept)
        })
    }

    /// The row's trial. A row that is not kept, such as a practice trial's, need not name one.
    fn key(&mut self, row: &Row, columns: &KeyColumns, dataset: Option<usize>, is_kept: bool) -> Result<Option<Key>> {
        let mut label = |column: Option<usize>| match column {
            Some(column) if !row.is_blank(column) => row.label(column).map(|text| self.collected.labels.number(text)),
            _ => Ok(Labels::BLANK),
        };
        let mut key = || {
            if row.is_blank(columns.subject) {
                return Err(row.fault(columns.subject, "the subject is blank, but every row needs one"));
            }
            let id = trial_id(row, columns.trial)?;
            Ok(Key {
                dataset: label(dataset)?,
                subject: label(Some(columns.subject))?,
                block: label(columns.block)?,
                id,
            })
        };
        if is_kept { key().map(Some) } else { Ok(key().ok()) }
    }

    /// Starts the row's trial, or checks that the row agrees with it.
    fn add_trial_row(&mut self, row: &Row, columns: &TrialColumns, is_kept: bool) -> Result<Option<usize>> {
        let Some(key) = self.key(row, &columns.key, columns.dataset, is_kept)? else { return Ok(None) };
        let drafts = &mut self.collected.drafts;
        let trial = *self.positions.entry(key).or_insert(drafts.len() as u32) as usize;
        if trial == drafts.len() {
            drafts.push(Draft::new(key, vec![0.0; set_size(row, &columns.ratings)]));
        }
        let draft = &mut drafts[trial];
        let is_first = !draft.trial_rows.kept;
        draft.trial_rows.add(is_kept);
        if !is_kept {
            return Ok(Some(trial));
        }

        let choice = match self.choices.read(row, &columns.choice)? {
            Target::Item(item) => Some(item),
            Target::Nothing | Target::Missing => None,
        };
        let ratings = if choice.is_some() { ratings(row, columns)? } else { draft.ratings.clone() };
        if is_first {
            (draft.line, draft.choice, draft.ratings) = (row.line, choice, ratings);
            let is_no_time =
                |column| row.text(column).is_ok_and(|time| time.parse().is_ok_and(|time: f64| time <= 0.0));
            draft.has_no_response_time = columns.response_time.is_some_and(is_no_time);
            choice.map_or(Ok(()), |item| draft.check_has(item, row, &columns.choice))?;
        } else if choice != draft.choice {
            return Err(draft.disagreement(
                row,
                column_of(choice.or(draft.choice).unwrap_or(0), &columns.choice),
                "choice",
            ));
        } else if let Some(item) = (0..columns.ratings.len()).find(|&item| ratings.get(item) != draft.ratings.get(item))
        {
            return Err(draft.disagreement(row, columns.ratings[item], "rating"));
        }
        if choice.is_some() {
            self.add_conditions(row, trial, is_first)?;
        }
        Ok(Some(trial))
    }

    fn add_conditions(&mut self, row: &Row, trial: usize, is_first: bool) -> Result<()> {
        let Collected { labels, drafts, conditions, warnings, .. } = &mut self.collected;
        for condition in conditions {
            let Some(values) = &mut condition.labels else { continue };
            values.resize(drafts.len(), Labels::BLANK);
            match row.label(condition.column) {
                Ok(_) if is_first && row.is_blank(condition.column) => {}
                Ok(text) if is_first => values[trial] = labels.number(text),
                Ok(text) if **labels.text(values[trial]) == *text => {}
                Ok(_) if self.conditions_are_declared => {
                    return Err(drafts[trial].disagreement(row, condition.column, "condition"));
                }
                Err(error) if self.conditions_are_declared => return Err(error),
                unusable => {
                    warnings.extend(unusable.err().map(|error| format!("{error} to keep this column as a condition")));
                    condition.labels = None;
                }
            }
        }
        Ok(())
    }

    fn add_fixation_row(&mut self, row: &Row, columns: &FixationColumns, trial: usize, is_kept: bool) -> Result<()> {
        let Collected { drafts, looks, .. } = &mut self.collected;
        let draft = &mut drafts[trial];
        draft.fixation_rows.add(is_kept);
        draft.filtered_rows = draft.filtered_rows.saturating_add(u32::from(!is_kept));
        if !is_kept || draft.choice.is_none() {
            return Ok(());
        }
        let duration_ms = || match row.number(columns.duration, "a duration")? {
            duration if duration >= 0.0 => Ok(self.time_unit.to_ms(duration)),
            _ => Err(row.fault(
                columns.duration,
                format!("a duration cannot be negative, but is {}", row.quote(columns.duration)),
            )),
        };
        match self.items.read(row, &columns.item)? {
            Target::Item(_) if looks.len() == MAX_ROWS => return Err(too_many_rows(&row.header.path)),
            Target::Item(item) => {
                draft.check_has(item, row, &columns.item)?;
                let order =
                    columns.order.map_or(Ok(row.line as f64), |order| row.number(order, "a fixation's order"))?;
                looks.push(Look {
                    trial: trial as u32,
                    item: item as u32,
                    line: row.line,
                    order,
                    duration_ms: duration_ms()?,
                });
            }
            Target::Nothing | Target::Missing if row.is_missing(columns.duration) => {}
            Target::Nothing => draft.off_item_rows = duration_ms().map(|_| draft.off_item_rows.saturating_add(1))?,
            Target::Missing => {
                let problem = "the fixation has a duration but no item; if it was on none, add NA to --off-item-codes";
                return Err(row.fault(columns.item[0], problem));
            }
        }
        Ok(())
    }
}

impl Draft {
    fn new(key: Key, ratings: Vec<f64>) -> Self {
        Self {
            key,
            ratings,
            line: 0,
            choice: None,
            trial_rows: Verdicts::default(),
            fixation_rows: Verdicts::default(),
            filtered_rows: 0,
            off_item_rows: 0,
            has_no_response_time: false,
            file: 0,
        }
    }

    fn check_has(&self, item: usize, row: &Row, columns: &[usize]) -> Result<()> {
        if item < self.ratings.len() {
            return Ok(());
        }
        let problem = format!("this is item {}, but the trial has ratings for only {}", item + 1, self.ratings.len());
        Err(row.fault(column_of(item, columns), problem))
    }

    fn disagreement(&self, row: &Row, column: usize, what: &str) -> Error {
        let problem = format!("the {what} {} disagrees with line {} of the same trial", row.quote(column), self.line);
        row.fault(
            column,
            format!("{problem}; correct it or, if trial ids start again in each block, give --block-column"),
        )
    }
}

/// The column that tells of `item`: its own, or the one for all.
fn column_of(item: usize, columns: &[usize]) -> usize {
    columns[item.min(columns.len() - 1)]
}

/// Copies cells into one string of bytes, to compare them with the last row's at once.
fn join(row: &Row, columns: impl Iterator<Item = usize>, joined: &mut Vec<u8>) {
    joined.clear();
    columns.map(|column| row.bytes(column)).for_each(|cell| {
        joined.extend_from_slice(&(cell.len() as u32).to_le_bytes());
        joined.extend_from_slice(cell);
    });
}

fn trial_id(row: &Row, column: usize) -> Result<i64> {
    if let Some(id) = row.digits(column) {
        return Ok(id.into());
    }
    let is_whole = |id: &f64| id.fract() == 0.0 && id.abs() < 1e15;
    let spelled_otherwise = || row.number(column, "a trial's id").ok().filter(is_whole).map(|id| id as i64);
    row.text(column)?.parse().ok().or_else(spelled_otherwise).ok_or_else(|| {
        let cure = "correct it, or name a column that numbers the trials with --trial-column";
        row.fault(column, format!("a trial's id must be a whole number, but is {}; {cure}", row.quote(column)))
    })
}

/// The number of items in the row's trial: a smaller set leaves its last ratings empty.
fn set_size(row: &Row, ratings: &[usize]) -> usize {
    ratings.iter().rposition(|&column| !row.is_missing(column)).map_or(0, |last| last + 1)
}

fn ratings(row: &Row, columns: &TrialColumns) -> Result<Vec<f64>> {
    // A lone rating is a slip, unless the file keeps a data set of such trials apart.
    let fewest = if columns.dataset.is_some() { 1 } else { 2 };
    let rated = columns.ratings.iter().take(set_size(row, &columns.ratings).max(fewest));
    rated.map(|&column| row.number(column, "a rating")).collect()
}
