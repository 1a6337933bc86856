//! From what the rows held to data sets, with a count of what was left out.

use super::{
    Exclusion, Layout, Reading,
    collect::{Collected, Draft, Look},
    labels::Labels,
    warnings,
};
use crate::{
    data::Mapping,
    error::{Error, Result},
    trial::{Dataset, Trial},
};
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::PathBuf,
};

/// The trials of one data set: those of one name and set size.
#[derive(Default)]
struct Group {
    name: u32,
    items: usize,
    trials: Vec<Trial>,
    /// The position of each trial's draft.
    drafts: Vec<u32>,
    first_line: usize,
    excluded: BTreeMap<Exclusion, usize>,
    filtered_rows: usize,
    off_item_rows: usize,
    without_rows: usize,
    without_response_time: usize,
}

/// The data sets in `files`: a table of trials called `name`, then its fixation files.
pub fn assemble(
    collected: Collected,
    name: &str,
    files: &[PathBuf],
    layout: Layout,
    mapping: &Mapping,
) -> Result<Vec<Reading>> {
    let Collected { labels, mut drafts, mut looks, conditions, warnings: mut file_warnings } = collected;
    sort(&mut looks, &drafts, files, mapping)?;
    let mut looks = looks.chunk_by(|one, next| one.trial == next.trial).peekable();
    let has_rows = |draft: &&Draft| draft.fixation_rows.kept || draft.fixation_rows.dropped;
    let tracked: HashSet<u32> = drafts.iter().filter(has_rows).map(|draft| draft.key.subject).collect();

    let (mut groups, mut positions) = (Vec::<Group>::new(), HashMap::new());
    let mut left_out = BTreeMap::new();
    for (position, draft) in drafts.iter_mut().enumerate() {
        let own_looks = looks.next_if(|looks| looks[0].trial as usize == position).unwrap_or_default();
        let (name, items) = (draft.key.dataset, draft.ratings.len());
        let choice = match admit(draft, &tracked) {
            Ok(choice) => choice,
            Err(reason) => {
                *left_out.entry((reason, name, items)).or_insert(0) += 1;
                continue;
            }
        };
        let at = *positions.entry((name, items)).or_insert_with(|| {
            groups.push(Group { name, items, first_line: draft.line, ..Group::default() });
            groups.len() - 1
        });
        let mut trial = Trial {
            subject: labels.text(draft.key.subject).clone(),
            id: draft.key.id,
            ratings: std::mem::take(&mut draft.ratings),
            choice,
            fixations: Vec::with_capacity(own_looks.chunk_by(|one, next| one.item == next.item).count()),
            summed: None,
            rt_ms: None,
            conditions: Vec::new(),
        };
        own_looks.iter().for_each(|look| trial.look(look.item as usize, look.duration_ms));
        groups[at].add(trial, position, draft);
    }
    if groups.is_empty() {
        let counts: Vec<_> = left_out.iter().map(|((reason, ..), count)| format!("{count} for {reason}")).collect();
        let why =
            if counts.is_empty() { "no rows".into() } else { format!("all were left out, {}", counts.join(", ")) };
        return Err(Error::Data(format!("{} has no trials to use: {why}", files[0].display())));
    }
    // A trial whose set size is unknown, or whose like were all left out, counts in the first data set.
    for ((reason, name, items), count) in left_out {
        let at = positions.get(&(name, items)).copied().or_else(|| groups.iter().position(|group| group.name == name));
        *groups[at.unwrap_or(0)].excluded.entry(reason).or_insert(0) += count;
    }

    let mut namesakes = HashMap::<u32, (usize, usize)>::new();
    for group in &groups {
        let (sizes, trials) = namesakes.entry(group.name).or_default();
        (*sizes, *trials) = (*sizes + 1, *trials + group.trials.len());
    }
    let finish = |mut group: Group| {
        let (sizes, all_trials) = namesakes[&group.name];
        let stem = if group.name == Labels::BLANK { name } else { labels.text(group.name) };
        let name = if sizes > 1 { format!("{stem}_{}_items", group.items) } else { stem.to_owned() };
        let mut notes = group.warnings(all_trials);

        let is_filled = |values: &&Vec<u32>| group.drafts.iter().any(|&draft| values[draft as usize] != Labels::BLANK);
        let kept = conditions
            .iter()
            .filter_map(|condition| Some((&condition.name, condition.labels.as_ref().filter(is_filled)?)));
        let (condition_columns, values): (Vec<String>, Vec<_>) =
            kept.map(|(name, values)| (name.clone(), values)).unzip();
        for (trial, &draft) in group.trials.iter_mut().zip(&group.drafts) {
            trial.conditions = values.iter().map(|values| labels.text(values[draft as usize]).clone()).collect();
        }
        let dataset = Dataset::with_conditions(name, condition_columns.clone(), group.trials)?;
        notes.extend(warnings::about(&dataset));
        let source = if positions.len() > 1 {
            format!("{} ({})", files[0].display(), dataset.name())
        } else {
            files[0].display().to_string()
        };
        Ok(Reading {
            dataset,
            files: files.to_vec(),
            layout,
            mapping: Mapping { condition_columns, ..mapping.clone() },
            excluded: group.excluded,
            filtered_rows: group.filtered_rows,
            off_item_rows: group.off_item_rows,
            warnings: file_warnings.drain(..).chain(notes.iter().map(|note| format!("{source}: {note}"))).collect(),
        })
    };
    groups.into_iter().map(finish).collect()
}

/// The trial's choice, or the reason to leave it out. `tracked` subjects have rows of fixations.
fn admit(draft: &Draft, tracked: &HashSet<u32>) -> Result<usize, Exclusion> {
    if !draft.trial_rows.kept || (draft.fixation_rows.dropped && !draft.fixation_rows.kept) {
        return Err(Exclusion::Filtered);
    }
    let choice = draft.choice.ok_or(Exclusion::MissingChoice)?;
    if tracked.contains(&draft.key.subject) { Ok(choice) } else { Err(Exclusion::SubjectWithoutFixations) }
}

/// Puts looks in the order of their trials, and of time within each.
fn sort(looks: &mut [Look], drafts: &[Draft], files: &[PathBuf], mapping: &Mapping) -> Result<()> {
    looks.sort_unstable_by(|a, b| a.trial.cmp(&b.trial).then(a.order.total_cmp(&b.order)).then(a.line.cmp(&b.line)));
    let Some([first, second]) = looks.array_windows().find(|[a, b]| (a.trial, a.order) == (b.trial, b.order)) else {
        return Ok(());
    };
    Err(Error::Data(format!(
        "{}, line {}, column {}: line {} of the same trial has {} too; remove the repeated row or, if trial ids \
         start again in each block, give --block-column",
        files[drafts[first.trial as usize].file as usize].display(),
        second.line,
        mapping.order_column.as_deref().unwrap_or_default(),
        first.line,
        first.order
    )))
}

impl Group {
    fn add(&mut self, trial: Trial, position: usize, draft: &Draft) {
        self.trials.push(trial);
        self.drafts.push(position as u32);
        self.filtered_rows += draft.filtered_rows as usize;
        self.off_item_rows += draft.off_item_rows as usize;
        self.without_rows += usize::from(!draft.fixation_rows.kept);
        self.without_response_time += usize::from(draft.has_no_response_time);
    }

    /// The doubts that only the rows can raise. `all_trials` counts those of every set size.
    fn warnings(&self, all_trials: usize) -> Vec<String> {
        let Self { items, first_line, without_rows, without_response_time, .. } = self;
        let trials = self.trials.len();
        let mut warnings = Vec::new();
        for (reason, count) in self.excluded.iter().filter(|(reason, _)| **reason != Exclusion::Filtered) {
            warnings.push(format!("left out {} for {reason}", warnings::count(*count, "trial")));
        }
        if *without_rows > 0 {
            warnings.push(format!(
                "the fixation files have no row for {without_rows} of the {trials} trials, which count as choices \
                 made without a look"
            ));
        }
        if *without_response_time > 0 {
            warnings.push(format!(
                "rt is zero or negative in {without_response_time} of the {trials} trials; if that marks a time-out, \
                 leave them out, as with --keep 'rt!=0'"
            ));
        }
        if trials < all_trials && (trials == 1 || trials * 20 < all_trials) {
            warnings.push(format!(
                "{items} items are rated in only {trials} of the {all_trials} trials, first on line {first_line}; \
                 check that no rating is missing"
            ));
        }
        warnings
    }
}
