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
    trial::MAX_ITEMS,
};
use std::collections::HashSet;

/// The columns that tell which trial a row belongs to.
pub struct KeyColumns {
    pub subject: usize,
    pub trial: usize,
    pub block: Option<usize>,
}

pub struct TrialColumns {
    pub key: KeyColumns,
    /// The data set's name, in the clean layout.
    pub dataset: Option<usize>,
    pub ratings: Vec<usize>,
    pub choice: Vec<usize>,
    pub conditions: Vec<usize>,
    pub response_time: Option<usize>,
}

pub struct FixationColumns {
    pub key: KeyColumns,
    pub item: Vec<usize>,
    pub duration: usize,
    pub order: Option<usize>,
}

/// Looks columns up and notes what is lacking, so that one error can name it all.
struct Search<'a> {
    header: &'a Header,
    lacking: Vec<String>,
}

impl Search<'_> {
    fn all(&mut self, names: &[String], flag: &str) -> Result<Vec<usize>> {
        let found: Vec<_> = names.iter().map(|name| self.header.find(name)).collect::<Result<_>>()?;
        let absent: Vec<_> = names.iter().zip(&found).filter(|(_, at)| at.is_none()).map(|(name, _)| &**name).collect();
        if !absent.is_empty() {
            self.lacking.push(format!("no column {}: name yours with {flag}", absent.join(" or ")));
        }
        Ok(found.into_iter().flatten().collect())
    }

    fn one(&mut self, name: &Option<String>, flag: &str) -> Result<Option<usize>> {
        Ok(self.all(name.as_slice(), flag)?.pop())
    }

    fn key(&mut self, mapping: &Mapping) -> Result<KeyColumns> {
        Ok(KeyColumns {
            subject: self.one(&mapping.subject_column, "--subject-column")?.unwrap_or_default(),
            trial: self.one(&mapping.trial_column, "--trial-column")?.unwrap_or_default(),
            block: self.one(&mapping.block_column, "--block-column")?,
        })
    }

    fn trials(&mut self, mapping: &Mapping) -> Result<TrialColumns> {
        let columns = TrialColumns {
            key: self.key(mapping)?,
            ratings: self.all(&mapping.rating_columns, "--rating-columns, a column of ratings for each item")?,
            choice: self.all(&mapping.choice_column, "--choice-column")?,
            conditions: self.all(&mapping.condition_columns, "--condition-columns")?,
            dataset: None,
            response_time: self.header.find("rt").ok().flatten(),
        };
        if mapping.choice_column.len() == 1 && mapping.choice_codes.is_empty() {
            self.lacking.push("no choice codes: list each item's with --choice-codes, as in 0,1 or L,R".into());
        }
        Ok(columns)
    }

    fn fixations(&mut self, mapping: &Mapping) -> Result<FixationColumns> {
        let columns = FixationColumns {
            key: self.key(mapping)?,
            item: self.all(&mapping.item_column, "--item-column, the fixated item")?,
            duration: self.one(&mapping.duration_column, "--duration-column")?.unwrap_or_default(),
            order: self.one(&mapping.order_column, "--order-column")?,
        };
        if mapping.item_column.len() == 1 && mapping.item_codes.is_empty() {
            self.lacking
                .push("no item codes: list each item's with --item-codes, and the rest with --off-item-codes".into());
        }
        if mapping.time_unit.is_none() {
            self.lacking.push("no time unit: give --time-unit s, ms or us".into());
        }
        Ok(columns)
    }

    fn finish(self, mapping: &Mapping) -> Result<()> {
        let Self { header, lacking } = self;
        if lacking.is_empty() {
            return Ok(());
        }
        let lines = lacking.iter().enumerate().filter(|&(at, line)| !lacking[..at].contains(line));
        let lines: String = lines.map(|(_, line)| format!("\n  {line}")).collect();
        let has_durations = mapping.duration_column.iter().any(|name| header.has(name));
        let advice = totals(header).filter(|_| !has_durations).map_or_else(String::new, |name| {
            format!(
                "{name} looks like a dwell total or a gaze share, but a fixation sequence is needed: a row for each \
                 fixation, here or in files given with --fixations. Otherwise, "
            )
        });
        Err(header.fault(format!("{advice}more must be declared to read it:{lines}\n{}", header.describe())))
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
pub fn check_is_whole(header: &Header, fixations: &Header) -> Result<()> {
    for layout in [Layout::AddmToolbox, Layout::Thomas2021] {
        let problem = match (layout.has_trials(header), layout.has_fixations(header)) {
            (true, false) if header.path == fixations.path => {
                "is a trials file, and a fixation sequence is needed: give its fixation files with --fixations"
            }
            (false, true) => "is a fixation file: name its trials file first, and give this one with --fixations",
            _ => continue,
        };
        return Err(header.fault(format!("in the layout of {layout}, this {problem}")));
    }
    Ok(())
}

/// Finds the columns of a table of trials and, if it `has_fixations` too, theirs.
pub fn of_trials(
    header: &Header,
    layout: Layout,
    mapping: &Mapping,
    has_fixations: bool,
) -> Result<(TrialColumns, Option<FixationColumns>)> {
    let mut search = Search { header, lacking: Vec::new() };
    let mut trials = search.trials(mapping)?;
    let fixations = has_fixations.then(|| search.fixations(mapping)).transpose()?;
    search.finish(mapping)?;
    if trials.ratings.len() > MAX_ITEMS {
        return Err(header.fault(format!("has {} rating columns, and the limit is {MAX_ITEMS}", trials.ratings.len())));
    }
    if layout == Layout::Clean && has_fixations {
        trials.dataset = header.find("dataset")?;
    }

    let mut used = [&[trials.key.subject, trials.key.trial][..], &trials.ratings, &trials.choice].concat();
    used.extend(fixations.iter().flat_map(|columns| columns.item.iter().copied().chain([columns.duration])));
    if let Some((_, &twice)) = used.iter().enumerate().find(|&(at, column)| used[..at].contains(column)) {
        return Err(header.fault(format!("the column {} is declared for two purposes", header.names[twice])));
    }
    check_numbering(header, layout, &trials.ratings)?;
    used.extend(trials.dataset.into_iter().chain(fixations.as_ref().and_then(|columns| columns.order)));

    if mapping.condition_columns.is_empty() {
        let mut names = HashSet::new();
        let is_condition = |&column: &usize| {
            let key = &header.keys[column];
            !(key.is_empty() || used.contains(&column) || layout.is_bookkeeping(key))
                && names.insert(&header.names[column])
        };
        trials.conditions = (0..header.names.len()).filter(is_condition).collect();
    }
    Ok((trials, fixations))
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

/// Finds the columns of a table of fixations.
pub fn of_fixations(header: &Header, mapping: &Mapping) -> Result<FixationColumns> {
    let mut search = Search { header, lacking: Vec::new() };
    let columns = search.fixations(mapping)?;
    search.finish(mapping).map(|()| columns)
}
