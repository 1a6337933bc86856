//! From drafts to data sets, with a count of what was left out.

use super::{
    Exclusion, Layout, Reading,
    collect::Collector,
    conditions::Condition,
    doubts,
    draft::{Draft, Response},
    excess::Pairs,
    goal::{self, Goal},
    ids,
    labels::Labels,
    times, warnings,
};
use crate::{
    data::{Doubt, DoubtKind, Mapping, TimeUnit, keep::Test},
    error::{Error, HUGE, Result},
    trial::{Dataset, Gaze, Summed, TimeOut, Trial},
};
use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

/// What was read, and how.
pub struct Source<'a> {
    pub name: &'a str,
    /// The files of trials, then any fixation files.
    pub files: &'a [PathBuf],
    pub trial_files: usize,
    pub layout: Layout,
    pub mapping: Mapping,
    pub goal: &'a Goal,
    /// The tests of `keep`, and those of them that are on each trial's total time.
    pub tests: &'a [Test],
    pub total_tests: Vec<&'a Test>,
}

/// A data set's label and its number of items.
type GroupKey = (u32, usize);

/// The trials of one data set.
#[derive(Default)]
struct Group {
    trials: Vec<Trial>,
    time_outs: Vec<Trial>,
    /// Where each of the trials, and each of the time-outs, came from.
    origins: [Vec<Origin>; 2],
    excluded: BTreeMap<Exclusion, usize>,
    filtered_rows: usize,
    off_item_rows: usize,
}

#[derive(Clone, Copy)]
struct Origin {
    draft: u32,
    file: u32,
    line: u32,
    seeks_worst: bool,
}

/// The trials of all data sets, and what only their drafts could show.
#[derive(Default)]
struct Sorted {
    groups: BTreeMap<GroupKey, Group>,
    /// The trials that were left out for want of a choice.
    unanswered: Vec<Trial>,
    overlaps: Pairs,
    first_tie: Option<Error>,
}

impl Source<'_> {
    /// The data sets among what was collected, in order of first appearance.
    pub fn assemble(mut self, collected: Collector) -> Result<Vec<Reading>> {
        let Collector { labels, drafts, conditions, gaze, deadlines, rt_fault, untimed, repeated_trials, .. } =
            collected;
        let mut drafts = { drafts }.all;
        ids::number_labels(&mut drafts, &labels, self.files)?;
        let rt_unit = times::rt_unit(&drafts, &self.mapping).filter(|_| rt_fault.is_none());
        self.mapping.rt_unit = rt_unit.as_ref().map(|&(unit, _)| unit);
        self.mapping.rt_column.take_if(|_| rt_unit.is_none());

        let Sorted { groups, unanswered, overlaps, first_tie } = self.sort(drafts, &labels);
        let mut groups = self.without_empty(groups)?;
        let answered: Vec<&[Trial]> = groups.iter().map(|(_, group)| &group.trials[..]).collect();
        let excess = doubts::counted_twice(&overlaps, &gaze.repeats, &answered);
        if let Some(tie) = first_tie.filter(|_| overlaps.verdict().is_none()) {
            return Err(tie);
        }
        let of_file = [rt_unit.and_then(|(_, doubt)| doubt), times::hidden_deadline(&unanswered, &answered)];
        let of_file = of_file.into_iter().flatten().map(|doubt| doubt.about(&self.describe()));
        let mut doubts: Vec<Doubt> =
            repeated_trials.into_iter().chain(excess).chain(gaze.doubt_about_gaps()).chain(of_file).collect();
        let (conditions, mut notes) = conditions.finish();
        notes.extend(rt_fault);
        notes.extend(warnings::about_rows(&gaze, untimed, &self.describe()));

        if self.goal.mirrors() {
            let all = groups.iter().flat_map(|(_, group)| group.trials.iter().chain(&group.time_outs));
            self.settle_range(goal::range(all))?;
        }
        let sizes: Vec<_> = groups.iter().map(|(key, group)| (key.0, group.trials.len())).collect();
        let finish = |((label, items), group): (GroupKey, Group)| {
            let namesakes = sizes.iter().filter(|(own, _)| *own == label);
            let stem = if label == Labels::BLANK { self.name } else { labels.text(label) };
            let name = if namesakes.clone().count() > 1 { format!("{stem}_{items}_items") } else { stem.to_owned() };
            let source = if sizes.len() > 1 { format!("{} ({name})", self.describe()) } else { self.describe() };
            let deadline = self.mapping.deadline.or(deadlines.get(&label).copied());
            let all_trials = namesakes.map(|(_, trials)| trials).sum();
            let mut reading = self.finish(group, name, deadline, all_trials, &conditions, &labels)?;

            let is_new = |own: &Doubt| doubts.iter().all(|known| known.kind != own.kind);
            let own: Vec<_> = reading.doubts.drain(..).filter(is_new).map(|doubt| doubt.about(&source)).collect();
            reading.doubts =
                doubts.drain(..).chain(own).filter(|doubt| !self.mapping.accept.contains(&doubt.kind)).collect();
            reading.warnings =
                notes.drain(..).chain(reading.warnings.iter().map(|note| format!("{source}: {note}"))).collect();
            Ok(reading)
        };
        groups.drain(..).map(finish).collect()
    }

    /// The files, for a message.
    fn describe(&self) -> String {
        match self.trial_files {
            1 => self.files[0].display().to_string(),
            files => format!("{} and {}", self.files[0].display(), warnings::count(files - 1, "pooled file")),
        }
    }

    fn place(&self, file: u32, line: u32) -> String {
        format!("{}, line {line}", self.files[file as usize].display())
    }

    fn sort(&self, drafts: Vec<Draft>, labels: &Labels) -> Sorted {
        let has_rows = |draft: &&Draft| draft.gaze_rows.kept || draft.gaze_rows.dropped;
        let mut tracked = HashSet::new();
        let mut sizes = BTreeMap::<GroupKey, usize>::new();
        for run in drafts.chunk_by(|one, next| one.key.subject == next.key.subject) {
            tracked.extend(run.iter().find(has_rows).map(|draft| draft.key.subject));
            let answered = run.iter().filter(|draft| draft.has_choice());
            answered.for_each(|draft| *sizes.entry((draft.key.dataset, draft.items())).or_default() += 1);
        }
        let mut sorted = Sorted::default();
        for (key, size) in sizes {
            let (trials, origins) = (Vec::with_capacity(size), [Vec::with_capacity(size), Vec::new()]);
            sorted.groups.insert(key, Group { trials, origins, ..Group::default() });
        }

        for (position, mut draft) in drafts.into_iter().enumerate() {
            let is_kept = draft.trial_rows.kept && (draft.gaze_rows.kept || !draft.gaze_rows.dropped);
            let has_gaze = !draft.looks.is_empty() || draft.is_blind;
            if is_kept && !draft.order.is_empty() {
                self.put_in_order(&mut draft, &mut sorted);
            }
            let group = sorted.groups.entry((draft.key.dataset, draft.items())).or_default();
            let trial = self.trial(&mut draft, labels);
            // A trial that is known to have ended well before the deadline lacks its choice for another reason.
            let ended_early =
                trial.rt_ms().zip(self.mapping.deadline).is_some_and(|(rt, deadline)| rt < 0.9 * deadline);
            let exclusion = match draft.response {
                _ if !is_kept => Some(Exclusion::Filtered),
                Response::Missing => Some(Exclusion::MissingChoice),
                Response::TimedOut if ended_early => Some(Exclusion::MissingChoice),
                _ if !tracked.contains(&draft.key.subject) => Some(Exclusion::SubjectWithoutFixations),
                Response::Chose(_) if !has_gaze => Some(Exclusion::WithoutFixations),
                _ if self.total_tests.iter().all(|test| test.admits(Some(trial.total_fixation_ms()))) => None,
                _ => Some(Exclusion::Filtered),
            };
            if let Some(reason) = exclusion {
                *group.excluded.entry(reason).or_default() += 1;
                sorted.unanswered.extend((reason == Exclusion::MissingChoice).then_some(trial));
                continue;
            }
            let Draft { file, line, seeks_worst, .. } = draft;
            group.origins[usize::from(!draft.has_choice())].push(Origin {
                draft: position as u32,
                file,
                line,
                seeks_worst,
            });
            (if draft.has_choice() { &mut group.trials } else { &mut group.time_outs }).push(trial);
            group.filtered_rows += draft.filtered_rows as usize;
            group.off_item_rows += draft.off_item_rows as usize;
        }
        sorted
    }

    /// Sorts the looks by their order column, and notes any that overlap or tie.
    fn put_in_order(&self, draft: &mut Draft, sorted: &mut Sorted) {
        if !draft.order.is_sorted_by_key(|&(order, _)| order) {
            let mut both: Vec<_> = draft.order.drain(..).zip(draft.looks.drain(..)).collect();
            both.sort_by(|((one, _), _), ((other, _), _)| one.total_cmp(other));
            (draft.order, draft.looks) = both.into_iter().unzip();
        }
        if !draft.has_choice() {
            return;
        }
        sorted.overlaps.add_onsets(draft, &self.mapping, &|line| self.place(draft.gaze_file, line));
        let mut pairs = draft.order.array_windows().zip(&draft.looks);
        if sorted.first_tie.is_none()
            && let Some(([(order, first), (_, second)], _)) =
                pairs.find(|([one, next], look)| one.0 == next.0 && look.duration_ms > 0.0)
        {
            let column = self.mapping.order_column.as_ref().or(self.mapping.duration_column.as_ref());
            sorted.first_tie = Some(Error::Data(format!(
                "{}, column {}: line {first} of the same trial has {order} too; remove the repeated row, select one \
                 eye with `keep` or, if trial ids start again in each block, give `block_column`",
                self.place(draft.gaze_file, *second),
                column.map_or("", String::as_str),
            )));
        }
    }

    /// Takes the trial out of its draft, with the items counted past any empty position.
    fn trial(&self, draft: &mut Draft, labels: &Labels) -> Trial {
        let (mut ratings, mut fixations) = (std::mem::take(&mut draft.ratings), std::mem::take(&mut draft.looks));
        let mut choice = if let Response::Chose(position) = draft.response { position as usize } else { 0 };
        if draft.is_garbled {
            fixations.clear();
        }
        if !ratings.iter().all(|rating| rating.is_finite()) {
            let count_before = |items: &mut usize, rating: &f64| {
                Some(std::mem::replace(items, *items + usize::from(rating.is_finite())))
            };
            let items: Vec<usize> = ratings.iter().scan(0, count_before).collect();
            fixations.iter_mut().for_each(|look| look.item = items[look.item]);
            choice = items[choice];
            ratings.retain(|rating| rating.is_finite());
            ratings.shrink_to_fit();
        }
        let summed = (self.mapping.gaze() != Gaze::Sequences).then(|| {
            let mut amounts = vec![0.0; ratings.len()];
            fixations.drain(..).for_each(|look| amounts[look.item] += look.duration_ms);
            if self.mapping.gaze() == Gaze::Shares {
                Summed::shares(amounts)
            } else {
                Summed::Milliseconds(amounts.into())
            }
        });
        fixations.dedup_by(|next, last| {
            last.duration_ms += if next.item == last.item { next.duration_ms } else { 0.0 };
            next.item == last.item
        });
        fixations.shrink_to_fit();
        let rt_ms = draft.rt.zip(self.mapping.rt_unit).map(|(rt, unit)| TimeUnit::to_ms(unit, rt).min(HUGE));
        let (subject, id) = (labels.text(draft.key.subject).clone(), draft.key.id);
        Trial {
            subject,
            id,
            ratings,
            choice,
            fixations,
            summed,
            rt_ms: rt_ms.filter(|&rt| rt > 0.0),
            conditions: Vec::new(),
        }
    }

    /// The groups that have a trial with a choice, in order. What the others left out counts in one of those.
    fn without_empty(&self, groups: BTreeMap<GroupKey, Group>) -> Result<Vec<(GroupKey, Group)>> {
        let (mut groups, empty): (Vec<_>, Vec<_>) = groups.into_iter().partition(|(_, group)| !group.trials.is_empty());
        groups.sort_by_key(|(_, group)| group.origins[0][0].draft);
        let mut unplaced = BTreeMap::new();
        for ((label, _), group) in empty {
            let heir = groups.iter().position(|(key, _)| key.0 == label).unwrap_or(0);
            let excluded = groups.get_mut(heir).map_or(&mut unplaced, |(_, heir)| &mut heir.excluded);
            let late = Some((Exclusion::MissingChoice, group.time_outs.len())).filter(|&(_, count)| count > 0);
            group
                .excluded
                .into_iter()
                .chain(late)
                .for_each(|(reason, count)| *excluded.entry(reason).or_default() += count);
        }
        if groups.is_empty() {
            let counts: Vec<_> = unplaced.iter().map(|(reason, count)| format!("{count} for {reason}")).collect();
            let why =
                if counts.is_empty() { "no rows".into() } else { format!("all were left out, {}", counts.join(", ")) };
            let hints: String = self.tests.iter().filter_map(Test::unmatched).map(|hint| format!(": {hint}")).collect();
            return Err(Error::Data(format!("{} has no trials to use: {why}{hints}", self.describe())));
        }
        Ok(groups)
    }

    /// Takes the `observed` range for the one to mirror in, unless another was declared.
    fn settle_range(&mut self, observed: [f64; 2]) -> Result<()> {
        let [lowest, highest] = *self.mapping.rating_range.get_or_insert(observed);
        if lowest <= observed[0] && observed[1] <= highest {
            return Ok(());
        }
        let problem = format!(
            "must hold every rating, but those in {} run from {} to {}",
            self.describe(),
            observed[0],
            observed[1]
        );
        Err(Error::parameter("rating_range", problem))
    }

    /// The reading of one group, of the `all_trials` that share its name.
    fn finish(
        &self,
        mut group: Group,
        name: String,
        deadline: Option<f64>,
        all_trials: usize,
        conditions: &[Condition],
        labels: &Labels,
    ) -> Result<Reading> {
        let origins = || group.origins.iter().flatten();
        let is_filled =
            |condition: &&Condition| origins().any(|origin| condition.label_of(origin.draft) != Labels::BLANK);
        let conditions: Vec<_> = conditions.iter().filter(is_filled).collect();
        // A code for a missing rating is known only before it is mirrored.
        let mut doubts = doubts::about_ratings(&group.trials);
        let mut mirrored_trials = 0;
        for (trial, origin) in group.trials.iter_mut().chain(&mut group.time_outs).zip(origins()) {
            trial.conditions = conditions.iter().map(|own| labels.text(own.label_of(origin.draft)).clone()).collect();
            if let Some(range) = self.mapping.rating_range.filter(|_| origin.seeks_worst) {
                goal::mirror(trial, range);
                mirrored_trials += 1;
            }
        }
        let condition_columns: Vec<String> = conditions.iter().map(|condition| condition.name.clone()).collect();
        let mut dataset = Dataset::with_conditions(name, condition_columns.clone(), group.trials)?;
        if let Some(deadline) = deadline {
            doubts.extend(times::broken_deadline(dataset.trials(), deadline));
            dataset = dataset.with_deadline(deadline, group.time_outs.into_iter().map(TimeOut).collect())?;
        }

        let place = |trial: usize| self.place(group.origins[0][trial].file, group.origins[0][trial].line);
        let mut warnings = warnings::about(&dataset, &group.excluded);
        for finding in doubts::about(&dataset, &self.mapping, all_trials, &place) {
            let is_explained = |doubt: &Doubt| {
                doubt.kind == DoubtKind::UnseenItem && doubts.iter().any(|own| own.kind == DoubtKind::EmptySlot)
            };
            match finding {
                doubts::Finding::Clear(doubt) if is_explained(&doubt) => {}
                doubts::Finding::Clear(doubt) => doubts.push(doubt),
                doubts::Finding::Slight(kind, _) if self.mapping.accept.contains(&kind) => {}
                doubts::Finding::Slight(_, warning) => warnings.push(warning),
            }
        }
        Ok(Reading {
            dataset: match self.mapping.reduce_to {
                Some(gaze) => dataset.reduced_to(gaze)?,
                None => dataset,
            },
            files: self.files.to_vec(),
            layout: self.layout,
            mapping: Mapping { condition_columns, deadline, ..self.mapping.clone() },
            excluded: group.excluded,
            filtered_rows: group.filtered_rows,
            off_item_rows: group.off_item_rows,
            mirrored_trials,
            warnings,
            doubts,
        })
    }
}
