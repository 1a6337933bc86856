//! Gathers rows into drafts of trials, in one pass and whatever their order.

use super::{
    codes::{Coding, Target},
    columns::{GazeColumns, KeyColumns, LookColumns, TrialColumns},
    conditions::Conditions,
    draft::{ABSENT, BLANK, Draft, Drafts, Key, Response, column_of, line_of},
    gaze::GazeRows,
    ids,
    labels::Labels,
};
use crate::{
    data::{
        Doubt, DoubtKind, Mapping,
        code::Code,
        keep::Filter,
        sheet::{Row, Sheet},
    },
    error::{Error, Result, positive},
    trial::Gaze,
};
use std::{collections::HashMap, path::PathBuf};

/// A file that is about to be read.
pub struct Table<'a> {
    /// Its position among the files.
    pub file: u32,
    pub mapping: &'a Mapping,

    pub filter: Filter<'a>,
}

/// A file of trials.
pub struct TrialTable<'a> {
    pub table: Table<'a>,
    pub columns: TrialColumns,
    /// Passes the trials in which the worst item was the one to choose, if any are.
    pub seeks_worst: Option<Filter<'a>>,
    /// Whether blanks in place of gaze say that there was no look, as only a clean layout's do.
    pub is_clean: bool,
}

/// All that the rows have held so far.
pub struct Collector<'a> {
    declared: &'a Mapping,
    files: &'a [PathBuf],
    absent_codes: Vec<Code>,
    pub labels: Labels,
    pub drafts: Drafts,
    pub conditions: Conditions,
    pub gaze: GazeRows,
    /// The deadline of each data set that has a column for it.
    pub deadlines: HashMap<u32, f64>,
    /// Why the column that was taken for the response time cannot be that.
    pub rt_fault: Option<String>,
    /// The trials with a choice whose response time is zero or negative.
    pub untimed: usize,
    pub repeated_trials: Option<Doubt>,
}

impl<'a> Collector<'a> {
    pub fn new(declared: &'a Mapping, files: &'a [PathBuf], labels: Labels) -> Self {
        Self {
            declared,
            files,
            absent_codes: declared.absent_codes.iter().map(|code| Code::new(code)).collect(),
            labels,
            drafts: Drafts::default(),
            conditions: Conditions::new(!declared.condition_columns.is_empty()),
            gaze: GazeRows::default(),
            deadlines: HashMap::new(),
            rt_fault: None,
            untimed: 0,
            repeated_trials: None,
        }
    }

    /// Reads a table of trials, with its gaze if it has that.
    pub fn read_trials(&mut self, mut sheet: Sheet, trials: &TrialTable) -> Result<()> {
        let TrialTable { table: Table { mapping, filter, .. }, columns, .. } = trials;
        let Mapping { choice_column, choice_codes, no_choice_codes, .. } = mapping;
        let choices = Coding::new("choice", choice_column.len(), choice_codes, no_choice_codes, columns.ratings.len())?;
        let items = item_coding(mapping)?;
        self.conditions.start_file(&sheet.header, &columns.conditions);
        let mut described: Vec<usize> = columns.key.all().chain(filter.columns()).collect();
        described.extend(columns.ratings.iter().chain(&columns.choice).chain(&columns.rt).chain(&columns.deadline));
        described.extend(trials.seeks_worst.iter().flat_map(Filter::columns));

        let is_wide = matches!(columns.gaze, GazeColumns::Summed(_));
        // Most rows describe their trial in the very words of the row before.
        let (mut cells, mut last_cells, mut last, mut number) = (Vec::new(), None, (None, true), 0);
        sheet.identity = [Some(columns.key.subject), columns.key.trial];
        sheet.for_each_row(&mut |row| {
            number += 1;
            join(row, described.iter().copied().chain(self.conditions.columns()), &mut cells);
            if is_wide || last_cells.as_ref() != Some(&cells) {
                let is_kept = filter.keeps(row)?;
                let key = if_kept(ids::key(row, &columns.key, number, &mut self.labels), is_kept)?;
                last = (key.map(|key| self.add_trial_row(row, key, trials, &choices, is_kept)).transpose()?, is_kept);
                std::mem::swap(last_cells.get_or_insert_default(), &mut cells);
            }
            let (Some(trial), is_kept) = last else { return Ok(()) };
            let draft = &mut self.drafts.all[trial];
            match &columns.gaze {
                GazeColumns::Looks(looks) => {
                    draft.is_blind |= trials.is_clean && is_kept && looks.are_blank(row);
                    self.gaze.add_look(row, looks, &items, mapping, draft, is_kept)
                }
                GazeColumns::Summed(summed) => {
                    draft.is_blind = trials.is_clean && summed.iter().all(|&column| row.is_blank(column));
                    self.gaze.add_summed(row, summed, mapping, draft, is_kept)?;
                    self.check_wide_row(row, columns, mapping, trial)
                }
                GazeColumns::Elsewhere => Ok(()),
            }
        })
    }

    /// Reads a fixation file, whose trials have been read.
    pub fn read_fixations(
        &mut self,
        mut sheet: Sheet,
        table: &Table,
        key: &KeyColumns,
        looks: &LookColumns,
    ) -> Result<()> {
        let Table { file, mapping, filter, .. } = table;
        let items = item_coding(mapping)?;
        let (id, is_filtered) = (key.trial.unwrap_or_default(), filter.columns().next().is_some());
        let (mut cells, mut last_cells, mut last) = (Vec::new(), None, (None, true));
        sheet.identity = [Some(key.subject), key.trial];
        sheet.for_each_row(&mut |row| {
            join(row, key.all().chain(filter.columns()), &mut cells);
            if last_cells.as_ref() != Some(&cells) {
                let is_kept = filter.keeps(row)?;
                let key = if_kept(ids::key(row, key, 0, &mut self.labels), is_kept)?;
                last = (key.and_then(|key| self.drafts.find(key)), is_kept);
                std::mem::swap(last_cells.get_or_insert_default(), &mut cells);
            }
            let (Some(trial), is_kept) = last else {
                let problem = "the trials file has no such trial; add it there, or remove its fixations";
                return if last.1 { Err(row.fault(id, problem)) } else { Ok(()) };
            };
            let draft = &mut self.drafts.all[trial];
            if draft.trial_rows.kept && draft.trial_rows.dropped && !is_filtered {
                let problem = "the trials file has this trial twice, and `keep` drops one";
                return Err(row.fault(id, format!("{problem}; tell them apart with `block_column`")));
            }
            if is_kept && std::mem::replace(&mut draft.gaze_file, *file) != *file && draft.gaze_rows.kept {
                return Err(row.fault(id, "an earlier file has this trial's fixations too; give each file once"));
            }
            self.gaze.add_look(row, looks, &items, mapping, draft, is_kept)
        })
    }

    /// The position of the row's draft. A trial never spans two pooled files, or two rows of a wide one.
    fn draft_for(&mut self, row: &Row, key: Key, trials: &TrialTable, is_kept: bool) -> Result<usize> {
        let (file, count, gaze) = (trials.table.file, self.drafts.all.len(), &trials.columns.gaze);
        let found = self.drafts.find_or_start(key, file);
        let earlier = &self.drafts.all[found];
        if earlier.file != file && earlier.trial_rows.kept && is_kept {
            let place = row.place(trials.columns.key.trial.unwrap_or(trials.columns.choice[0]));
            let evidence = format!("{place}: {} has this trial too", self.files[earlier.file as usize].display());
            let cure =
                "give each file once, and tell subjects or sessions apart with `subject_column` or `block_column`";
            match gaze {
                GazeColumns::Elsewhere => return Err(Error::Data(format!("{evidence}; {cure}"))),
                _ => self.repeated_trials.get_or_insert_with(|| DoubtKind::RepeatedTrials.raise(evidence, cure)),
            };
        }
        let copy = match gaze {
            GazeColumns::Summed(_) if found < count => count as u32,
            GazeColumns::Looks(_) if earlier.file != file => file,
            _ => return Ok(found),
        };
        Ok(self.drafts.find_or_start(Key { copy, ..key }, file))
    }

    /// Starts the row's trial, or checks that the row agrees with it.
    fn add_trial_row(
        &mut self,
        row: &Row,
        key: Key,
        trials: &TrialTable,
        choices: &Coding,
        is_kept: bool,
    ) -> Result<usize> {
        let (columns, trial) = (&trials.columns, self.draft_for(row, key, trials, is_kept)?);
        let is_first = !self.drafts.all[trial].trial_rows.kept;
        self.drafts.all[trial].trial_rows.add(is_kept);
        if !is_kept {
            if is_first {
                self.drafts.all[trial].ratings = self.positions(row, columns);
            }
            return Ok(trial);
        }

        let has_deadline = self.read_deadline(row, columns, key)?;
        let response = match choices.read(row, &columns.choice)? {
            Target::Item(item) => Response::Chose(item as u32),
            _ if has_deadline && !columns.ratings.iter().all(|&column| row.is_missing(column)) => Response::TimedOut,
            _ => Response::Missing,
        };
        let is_used = response != Response::Missing;
        let ratings = if is_used { self.ratings(row, columns)? } else { self.positions(row, columns) };
        let seeks_worst = trials.seeks_worst.as_ref().filter(|_| is_used).map_or(Ok(false), |goal| goal.keeps(row))?;
        let draft = &mut self.drafts.all[trial];
        if is_first {
            (draft.line, draft.response, draft.ratings, draft.seeks_worst) =
                (line_of(row), response, ratings, seeks_worst);
            if let Response::Chose(item) = response
                && !draft.ratings[item as usize].is_finite()
            {
                return Err(draft.no_item(item as usize, row, column_of(item as usize, &columns.choice), ""));
            }
        } else {
            check_agreement(row, trials, draft, response, &ratings, seeks_worst)?;
        }
        if let Some(column) = columns.rt {
            self.add_rt(row, column, trials.table.mapping, trial, is_first)?;
        }
        if is_used {
            self.conditions.add(row, trial, &self.drafts.all[trial], is_first, &mut self.labels)?;
        }
        Ok(trial)
    }

    /// Whether the row's trial had a deadline.
    fn read_deadline(&mut self, row: &Row, columns: &TrialColumns, key: Key) -> Result<bool> {
        let Some(column) = columns.deadline.filter(|&column| !row.is_blank(column)) else {
            return Ok(self.declared.deadline.is_some());
        };
        let deadline =
            positive("a deadline", row.number(column, "a deadline")?).map_err(|why| row.fault(column, why))?;
        let known = *self.deadlines.entry(key.dataset).or_insert(deadline);
        if known != deadline {
            return Err(row.fault(column, format!("the deadline was {known} so far; read one at a time, with `keep`")));
        }
        Ok(true)
    }

    /// The rating that stands for no item, if the cell does.
    fn vacancy(&self, row: &Row, column: usize) -> Option<f64> {
        let is_declared = |code: Code| self.absent_codes.contains(&code);
        if !self.absent_codes.is_empty() && Code::at(row, column).is_ok_and(is_declared) {
            return Some(ABSENT);
        }
        row.is_gap(column).then_some(BLANK)
    }

    /// Zero for each position that has an item, without reading its rating.
    fn positions(&self, row: &Row, columns: &TrialColumns) -> Vec<f64> {
        columns.ratings.iter().map(|&column| self.vacancy(row, column).unwrap_or(0.0)).collect()
    }

    fn ratings(&self, row: &Row, columns: &TrialColumns) -> Result<Vec<f64>> {
        let mut ratings = Vec::with_capacity(columns.ratings.len());
        for &column in &columns.ratings {
            ratings.push(self.vacancy(row, column).map_or_else(|| row.number(column, "a rating"), Ok)?);
        }
        // A lone rating is a slip, unless the file keeps a data set of such trials apart.
        let fewest = if columns.key.dataset.is_some() { 1 } else { 2 };
        match ratings.iter().position(|rating| !rating.is_finite()) {
            Some(gap) if ratings.iter().filter(|rating| rating.is_finite()).count() < fewest => {
                let (column, cure) = (columns.ratings[gap], "fill it in, or leave the trial out with `keep`");
                let problem = format!("a rating must be a finite number, but is {}", row.quote(column));
                Err(row.fault(column, format!("{problem}, which leaves nothing to choose between; {cure}")))
            }
            _ => Ok(ratings),
        }
    }

    /// Notes the response time. A column that merely has the usual name is given up if it holds something else.
    fn add_rt(&mut self, row: &Row, column: usize, mapping: &Mapping, trial: usize, is_first: bool) -> Result<()> {
        if row.is_missing(column) || self.rt_fault.is_some() {
            return Ok(());
        }
        let (draft, is_summed) = (&mut self.drafts.all[trial], mapping.gaze() != Gaze::Sequences);
        let fault = match row.number(column, "a response time") {
            Ok(rt) if rt < 0.0 && is_summed && draft.has_choice() => {
                let problem = format!("a response time cannot be negative, but is {}", row.quote(column));
                row.fault(column, format!("{problem}; correct it, or leave such trials out with `keep`"))
            }
            Ok(rt) if rt <= 0.0 => {
                self.untimed += usize::from(is_first && draft.has_choice());
                return Ok(());
            }
            Ok(rt) if *draft.rt.get_or_insert(rt) == rt => return Ok(()),
            _ if !draft.has_choice() => return Ok(()),
            Ok(_) => draft.disagreement(row, column, "response time"),
            Err(fault) => fault,
        };
        if is_summed || self.declared.rt_column.is_some() {
            return Err(fault);
        }
        self.rt_fault = Some(format!("{fault}. No response times were read"));
        Ok(())
    }

    /// Refuses shares without a time, and a row that repeats another.
    fn check_wide_row(&mut self, row: &Row, columns: &TrialColumns, mapping: &Mapping, trial: usize) -> Result<()> {
        let key = self.drafts.all[trial].key;
        let first = (key.copy > 0).then(|| self.drafts.find(Key { copy: 0, ..key })).flatten();
        let draft = &self.drafts.all[trial];
        if !draft.has_choice() || draft.looks.is_empty() {
            return Ok(());
        }
        if let Some(column) = columns.rt.filter(|_| mapping.gaze() == Gaze::Shares && draft.rt.is_none()) {
            let problem = format!("shares need a response time above zero, but it is {}", row.quote(column));
            return Err(row.fault(column, format!("{problem}; correct it, or leave such trials out with `keep`")));
        }
        let is_same = |first: &&Draft| (first.file, first.rt, &first.looks) == (draft.file, draft.rt, &draft.looks);
        match first.map(|first| &self.drafts.all[first]).filter(is_same) {
            Some(first) => {
                let problem = format!("line {} has this very trial too; remove one of the two", first.line);
                Err(row.fault(columns.key.trial.unwrap_or_default(), problem))
            }
            None => Ok(()),
        }
    }
}

fn item_coding(mapping: &Mapping) -> Result<Coding> {
    let Mapping { item_column, item_codes, off_item_codes, rating_columns, .. } = mapping;
    Coding::new("item", item_column.len(), item_codes, off_item_codes, rating_columns.len())
}

/// A row that is not kept, such as a practice trial's, need not name a trial.
fn if_kept(key: Result<Key>, is_kept: bool) -> Result<Option<Key>> {
    if is_kept { key.map(Some) } else { Ok(key.ok()) }
}

fn check_agreement(
    row: &Row,
    trials: &TrialTable,
    draft: &Draft,
    response: Response,
    ratings: &[f64],
    seeks_worst: bool,
) -> Result<()> {
    let columns = &trials.columns;
    let differs = |(one, other): (&f64, &f64)| one != other && (one.is_finite() || other.is_finite());
    let (column, what) = match (response, draft.response) {
        (Response::Missing, Response::Missing) => return Ok(()),
        (Response::Chose(item), _) | (_, Response::Chose(item)) if response != draft.response => {
            (column_of(item as usize, &columns.choice), "choice")
        }
        _ if let Some(item) = ratings.iter().zip(&draft.ratings).position(differs) => (columns.ratings[item], "rating"),
        _ if seeks_worst != draft.seeks_worst => {
            (trials.seeks_worst.iter().flat_map(Filter::columns).next().unwrap_or_default(), "goal")
        }
        _ => return Ok(()),
    };
    Err(draft.disagreement(row, column, what))
}

/// Copies cells into one string of bytes, to compare them with the last row's at once.
fn join(row: &Row, columns: impl Iterator<Item = usize>, joined: &mut Vec<u8>) {
    joined.clear();
    columns.for_each(|column| {
        // Cells are a few bytes long, for which a call to copy them costs more than a loop.
        let cell = row.bytes(column);
        joined.extend((cell.len() as u32).to_le_bytes());
        cell.iter().for_each(|&byte| joined.push(byte));
    });
}
