//! Where a mapping's columns are in a table, and what to say when they are not there.

use super::layout::Layout;
use crate::{
    data::{
        Mapping,
        sheet::{
            Header,
            header::{key, numbered},
        },
    },
    error::Result,
    trial::{Gaze, MAX_ITEMS},
};
use std::collections::HashSet;

/// The column of a clean layout that holds the time allowed for a choice.
pub const DEADLINE_COLUMN: &str = "choice_deadline_ms";

/// The columns that tell which trial a row belongs to.
pub struct KeyColumns {
    pub subject: usize,
    /// None where each row is a trial.
    pub trial: Option<usize>,
    pub block: Option<usize>,
    /// The data set's name, in a clean layout.
    pub dataset: Option<usize>,
}

impl KeyColumns {
    pub fn all(&self) -> impl Iterator<Item = usize> {
        [Some(self.subject), self.trial, self.block, self.dataset].into_iter().flatten()
    }
}

pub struct TrialColumns {
    pub key: KeyColumns,
    pub ratings: Vec<usize>,
    pub choice: Vec<usize>,
    pub conditions: Vec<usize>,
    pub rt: Option<usize>,
    pub deadline: Option<usize>,
    pub gaze: GazeColumns,
}

/// Where a table of trials has its gaze.
pub enum GazeColumns {
    /// Each row is a look.
    Looks(LookColumns),
    /// Each row is a trial, with a total or a share for each item.
    Summed(Vec<usize>),
    /// In the fixation files.
    Elsewhere,
}

pub struct LookColumns {
    pub item: Vec<usize>,
    /// The duration or, with a `start`, the end.
    pub duration: usize,
    pub start: Option<usize>,
    pub order: Option<usize>,
}

/// The two names in a setting such as `onset,offset`, unless one column has the whole for its name.
fn pair<'a>(name: &'a str, header: &Header) -> Option<[&'a str; 2]> {
    name.split_once(',').filter(|_| !header.has(name)).map(|(first, second)| [first.trim(), second.trim()])
}

/// Whether a table of trials has its gaze too.
pub fn has_gaze(header: &Header, mapping: &Mapping) -> bool {
    let has =
        |name: &String| pair(name, header).unwrap_or([name; 2].map(String::as_str)).iter().all(|name| header.has(name));
    mapping.fixation_columns().all(has)
}

/// Looks columns up and notes what is lacking, so that one error can name it all.
pub struct Search<'a> {
    header: &'a Header,
    declared: &'a Mapping,
    /// What was declared, completed from the layout.
    mapping: &'a Mapping,
    lacking: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn new(header: &'a Header, declared: &'a Mapping, mapping: &'a Mapping) -> Self {
        Self { header, declared, mapping, lacking: Vec::new() }
    }

    fn all(&mut self, names: &[impl AsRef<str>], setting: &str) -> Result<Vec<usize>> {
        let found: Vec<_> = names.iter().map(|name| self.header.find(name.as_ref())).collect::<Result<_>>()?;
        let absent = names.iter().zip(&found).filter(|(_, at)| at.is_none());
        let absent: Vec<_> = absent.map(|(name, _)| name.as_ref()).collect();
        if !absent.is_empty() {
            self.lacking.push(format!("no column {}: name yours with {setting}", absent.join(" or ")));
        }
        Ok(found.into_iter().flatten().collect())
    }

    fn one(&mut self, name: &Option<String>, setting: &str) -> Result<Option<usize>> {
        Ok(self.all(name.as_slice(), setting)?.pop())
    }

    fn key(&mut self, is_fixation_file: bool) -> Result<KeyColumns> {
        let Self { header, declared, mapping, .. } = *self;
        let both = if is_fixation_file { ", as the trials file's name, a comma and this file's" } else { "" };
        let mut find = |name: &Option<String>, is_optional: bool, setting: &str| {
            let own =
                name.as_deref().map(|name| pair(name, header).map_or(name, |two| two[usize::from(is_fixation_file)]));
            let own = own.filter(|name| !is_optional || header.has(name));
            self.all(own.as_slice(), setting).map(|mut found| found.pop())
        };
        let named_after_file =
            if mapping.pool { "" } else { ", or give `pool` if each file is named after its subject" };
        let subject = format!("`subject_column`{both}{named_after_file}");
        let is_wide = !mapping.summed_columns().is_empty();
        Ok(KeyColumns {
            subject: find(&mapping.subject_column, false, &subject)?.unwrap_or_default(),
            trial: find(
                &mapping.trial_column,
                is_wide && declared.trial_column.is_none(),
                &format!("`trial_column`{both}"),
            )?,
            block: find(&mapping.block_column, false, &format!("`block_column`{both}"))?,
            dataset: None,
        })
    }

    fn looks(&mut self) -> Result<LookColumns> {
        let mapping = self.mapping;
        let item = self.all(&mapping.item_column, "`item_column`, the fixated item")?;
        let name = mapping.duration_column.as_deref().unwrap_or_default();
        let names = pair(name, self.header).map_or_else(|| vec![name], Vec::from);
        let mut times =
            self.all(&names, "`duration_column`, which also takes a start and an end, as in onset,offset")?;
        let (duration, start) = (times.pop().unwrap_or_default(), times.pop());
        let order = self.one(&mapping.order_column, "`order_column`")?.or(start).filter(|_| !mapping.totals);
        if mapping.item_column.len() == 1 && mapping.item_codes.is_empty() {
            self.lacking
                .push("no item codes: list each item's with `item_codes`, and the rest with `off_item_codes`".into());
        }
        self.require_time_unit();
        Ok(LookColumns { item, duration, start, order })
    }

    fn summed(&mut self) -> Result<Vec<usize>> {
        let mapping = self.mapping;
        let setting = if mapping.gaze() == Gaze::Shares { "`share_columns`" } else { "`dwell_columns`" };
        let columns = self.all(mapping.summed_columns(), setting)?;
        let (count, items) = (columns.len(), mapping.rating_columns.len());
        if count != items && self.lacking.is_empty() {
            self.lacking
                .push(format!("{count} columns of gaze for {items} of ratings: name one an item with {setting}"));
        }
        match mapping.gaze() {
            Gaze::Shares if mapping.rt_column.is_none() => {
                self.lacking.push("no column rt: shares need the response time, so name yours with `rt_column`".into());
            }
            Gaze::Shares => {}
            _ => self.require_time_unit(),
        }
        Ok(columns)
    }

    fn require_time_unit(&mut self) {
        if self.mapping.time_unit.is_none() {
            self.lacking.push("no time unit: give `time_unit` s, ms or us".into());
        }
    }

    fn finish(&self) -> Result<()> {
        let Self { header, mapping, lacking, .. } = self;
        if lacking.is_empty() {
            return Ok(());
        }
        let lines: String = lacking.iter().map(|line| format!("\n  {line}")).collect();
        let is_undeclared = !self.declared.declares_looks() && !has_gaze(header, mapping);
        let advice = totals(header).filter(|_| is_undeclared).map_or_else(String::new, |name| {
            format!(
                "{name} looks like a dwell total or a gaze share: for a row a trial, name such columns with \
                 `dwell_columns` or `share_columns`, and for a row a trial and item, give `totals`. For a row a fixation, "
            )
        });
        Err(header.fault(format!("{advice}more must be declared to read it:{lines}\n{}", header.describe())))
    }

    /// The columns of a table of fixations.
    pub fn fixations(mut self) -> Result<(KeyColumns, LookColumns)> {
        let columns = (self.key(true)?, self.looks()?);
        self.finish().map(|()| columns)
    }

    /// The columns of a table of trials, which `has_gaze` unless it has fixation files. Only one that `may_have_deadline`
    /// is searched for that.
    pub fn trials(mut self, layout: Layout, has_gaze: bool, may_have_deadline: bool) -> Result<TrialColumns> {
        let Self { header, mapping, .. } = self;
        let mut columns = TrialColumns {
            key: self.key(false)?,
            ratings: self.all(&mapping.rating_columns, "`rating_columns`, a column of ratings for each item")?,
            choice: self.all(&mapping.choice_column, "`choice_column`")?,
            conditions: self.all(&mapping.condition_columns, "`condition_columns`")?,
            rt: self.one(&mapping.rt_column, "`rt_column`")?,
            deadline: None,
            gaze: match mapping.summed_columns() {
                _ if !has_gaze => GazeColumns::Elsewhere,
                [] => GazeColumns::Looks(self.looks()?),
                _ => GazeColumns::Summed(self.summed()?),
            },
        };
        if mapping.choice_column.len() == 1 && mapping.choice_codes.is_empty() {
            self.lacking.push("no choice codes: list each item's with `choice_codes`, as in 0,1 or L,R".into());
        }
        self.finish()?;
        if columns.ratings.len() > MAX_ITEMS {
            let count = columns.ratings.len();
            return Err(header.fault(format!("has {count} rating columns, and the limit is {MAX_ITEMS}")));
        }
        check_numbering(header, layout, &columns.ratings)?;
        if layout.is_clean() && has_gaze {
            columns.key.dataset = header.find("dataset")?;
            columns.deadline = if may_have_deadline { header.find(DEADLINE_COLUMN)? } else { None };
        }
        let used = columns.used(header)?;
        if mapping.condition_columns.is_empty() {
            let mut names = HashSet::new();
            let is_condition = |column: &usize| {
                let key = &header.keys[*column];
                !(key.is_empty() || used.contains(column) || layout.is_bookkeeping(key))
                    && names.insert(&header.names[*column])
            };
            columns.conditions = (0..header.names.len()).filter(is_condition).collect();
        }
        Ok(columns)
    }
}

impl TrialColumns {
    /// The columns that are no conditions; an error if one has two purposes that exclude each other.
    fn used(&self, header: &Header) -> Result<HashSet<usize>> {
        let (gaze, order) = match &self.gaze {
            GazeColumns::Looks(looks) => {
                ([&looks.item[..], &[looks.duration], looks.start.as_slice()].concat(), looks.order)
            }
            GazeColumns::Summed(columns) => (columns.clone(), None),
            GazeColumns::Elsewhere => (Vec::new(), None),
        };
        let mut used = HashSet::new();
        let exclusive: [&[usize]; 5] =
            [&[self.key.subject], self.key.trial.as_slice(), &self.ratings, &self.choice, &gaze];
        if let Some(twice) = exclusive.concat().into_iter().find(|&column| !used.insert(column)) {
            return Err(header.fault(format!("the column {} is declared for two purposes", header.names[twice])));
        }
        used.extend([self.key.dataset, self.rt, self.deadline, order].into_iter().flatten());
        Ok(used)
    }
}

/// A column whose name says that it sums up a trial's gaze.
fn totals(header: &Header) -> Option<&String> {
    let is_total = |key: &String| {
        ["dwell", "cumulativegaze", "share", "gazeprop", "totalfix", "totalgaze", "totaldur"]
            .iter()
            .any(|word| key.contains(word))
            || numbered(key).is_some_and(|(stem, _)| stem == "gaze")
            || ["gazeleft", "gazeright", "leftgaze", "rightgaze"].contains(&key.as_str())
    };
    header.keys.iter().position(is_total).map(|column| &header.names[column])
}

/// Refuses one file of a two-file layout where the other, or both, are needed.
pub fn check_is_whole(header: &Header, has_fixation_files: bool) -> Result<()> {
    for layout in [Layout::AddmToolbox, Layout::Thomas2021] {
        let problem = match (layout.has_trials(header), layout.has_gaze(header)) {
            (true, false) if !has_fixation_files => {
                "is a trials file, and a fixation sequence is needed: give its fixation files with `fixations`, or \
                 name its own columns of gaze with `dwell_columns` or `share_columns`"
            }
            (false, true) => "is a fixation file: name its trials file first, and give this one with `fixations`",
            _ => continue,
        };
        return Err(header.fault(format!("in the layout of {layout}, this {problem}")));
    }
    Ok(())
}

/// A known layout's codes count as its rating columns do, so none of those may be skipped.
fn check_numbering(header: &Header, layout: Layout, ratings: &[usize]) -> Result<()> {
    let pattern = layout.mapping().rating_columns.remove(0);
    let Some(stem) = pattern.strip_suffix('*') else { return Ok(()) };
    let number = |column: usize| numbered(&header.keys[column]).filter(|(own, _)| *own == key(stem)).map(|(_, n)| n);
    let skips =
        |pair: &[usize]| number(pair[0]).zip(number(pair[1])).filter(|(low, high)| high.saturating_sub(*low) > 1);
    match ratings.windows(2).find_map(skips) {
        Some((low, high)) if layout != Layout::Declared => {
            Err(header.fault(format!("has {stem}{high} but no {stem}{}; each item needs a column of ratings", low + 1)))
        }
        _ => Ok(()),
    }
}
