//! Takes files through the steps of reading: header, layout, columns, rows and data sets.

use super::{
    Layout, Reading,
    assemble::Source,
    collect::{Collector, Table, TrialTable},
    columns::{self, Search},
    goal::Goal,
    labels::Labels,
    names,
};
use crate::{
    data::{
        Mapping,
        keep::{Filter, Test, settle},
        sheet::{Header, Sheet},
    },
    error::{Error, Result},
};
use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

/// Who wrote a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Anyone,
    ThisRelease,
    /// Its files have neither response times nor deadlines, so a column of such a name is a condition.
    FirstRelease,
}

pub struct Reader<'a> {
    declared: &'a Mapping,
    author: Author,
    tests: Vec<Test>,
    goal: Goal,
    /// The names by which to know the header of a table of trials, and that of a table of fixations.
    trial_names: BTreeSet<String>,
    fixation_names: BTreeSet<String>,
}

impl<'a> Reader<'a> {
    pub fn new(declared: &'a Mapping, author: Author) -> Result<Self> {
        let mappings: Vec<_> = [declared.clone()].into_iter().chain(Layout::KNOWN.map(Layout::mapping)).collect();
        let with_parts = |name: &String| name.split(',').chain([&**name]).map(String::from).collect::<Vec<_>>();
        Ok(Self {
            declared,
            author,
            tests: Test::parse_all(&declared.keep)?,
            goal: Goal::parse(declared.goal.as_deref())?,
            trial_names: mappings.iter().flat_map(Mapping::trial_columns).flat_map(with_parts).collect(),
            fixation_names: mappings.iter().flat_map(Mapping::fixation_columns).flat_map(with_parts).collect(),
        })
    }

    pub fn read_all(&self, files: &[PathBuf], fixations: &[PathBuf]) -> Result<Vec<Reading>> {
        self.declared.check(!fixations.is_empty())?;
        let tests: Vec<_> = self.tests.iter().chain(self.goal.tests()).collect();
        let mut readings = settle(&tests, || self.read_each(files, fixations))?;
        let unmatched: Vec<_> = tests.iter().filter_map(|test| test.unmatched()).collect();
        // With `keep`, the trials to mirror may all have been left out on purpose.
        if self.goal.mirrors() && self.tests.is_empty() && readings.iter().all(|reading| reading.mirrored_trials == 0) {
            return Err(Error::parameter("goal", [vec!["selects no trial".into()], unmatched].concat().join(": ")));
        }
        let mut taken = HashSet::new();
        if let Some(first) = readings.first_mut() {
            first.warnings.extend(unmatched);
        }
        let rename = |reading: Reading| {
            let name = names::claim(reading.dataset.name(), &mut taken);
            Reading { dataset: reading.dataset.renamed(name), ..reading }
        };
        Ok(readings.into_iter().map(rename).collect())
    }

    fn read_each(&self, files: &[PathBuf], fixations: &[PathBuf]) -> Result<Vec<Reading>> {
        let file_names = names::of_files(files)?;
        if self.declared.pool && !files.is_empty() {
            let name = if let [only] = &file_names[..] { only.clone() } else { names::of_pool(files) };
            let mut taken = HashSet::new();
            let subjects: Vec<_> = file_names.iter().map(|name| names::claim(name, &mut taken)).collect();
            return self.read(self.open(&files[0], &self.trial_names)?, files, &subjects, fixations, &name);
        }
        let (mut readings, mut joined) = (Vec::new(), None);
        for (at, file) in files.iter().enumerate() {
            let sheet = self.open(file, &self.trial_names)?;
            let has_gaze = |header| columns::has_gaze(header, &self.complete(header, None).1);
            let is_joined = !fixations.is_empty() && (files.len() == 1 || !has_gaze(&sheet.header));
            if is_joined && let Some(other) = joined.replace(file) {
                let (first, second) = (other.display(), file.display());
                let cure = "if they are one study give `pool`, and otherwise save each in the clean layout first";
                let problem = format!("serves one trials file, but {first} and {second} both need it; {cure}");
                return Err(Error::parameter("fixations", problem));
            }
            let fixations = if is_joined { fixations } else { &[] };
            readings.extend(self.read(sheet, &files[at..=at], &file_names[at..=at], fixations, &file_names[at])?);
        }
        if joined.is_none() && !fixations.is_empty() {
            return Err(Error::parameter(
                "fixations",
                "needs a trials file before it that has no fixations of its own",
            ));
        }
        Ok(readings)
    }

    /// Opens the table whose header has the most of the `wanted` columns.
    fn open(&self, path: &Path, wanted: &BTreeSet<String>) -> Result<Sheet> {
        Sheet::open(path, self.declared, &|header| {
            let has = |name: &&String| {
                name.strip_suffix('*').map_or_else(|| header.has(name), |stem| !header.numbered(stem).is_empty())
            };
            wanted.iter().filter(has).count()
        })
    }

    /// The layout of a table of `trials`, and the mapping that it completes.
    fn complete(&self, trials: &Header, fixations: Option<&Header>) -> (Layout, Mapping) {
        let layout = Layout::of(self.declared, trials, fixations);
        let mut mapping = layout.complete(self.declared, trials, fixations.unwrap_or(trials));
        mapping.rt_column.take_if(|_| self.author == Author::FirstRelease);
        mapping.sheet = trials.sheet.clone();
        (layout, mapping)
    }

    /// Reads the trials in `trial_files`, of which the `first` is open, as one study. Files are opened one at a time,
    /// since there may be more of them than a process can hold open.
    fn read(
        &self,
        first: Sheet,
        trial_files: &[PathBuf],
        subjects: &[String],
        fixation_files: &[PathBuf],
        name: &str,
    ) -> Result<Vec<Reading>> {
        let files = [trial_files, fixation_files].concat();
        let first_fixations = fixation_files.first().map(|path| self.open(path, &self.fixation_names)).transpose()?;
        let fixation_header = first_fixations.as_ref().map(|sheet| sheet.header.clone());
        let fixation_header = fixation_header.as_ref();
        let mut collector = Collector::new(self.declared, &files, Labels::new(self.author != Author::Anyone));
        let (layout, mut widest) = self.complete(&first.header, fixation_header);
        let (mut total_tests, mut last_header, mut has_trial_column) = (Vec::new(), Header::default(), true);

        let sheets =
            [Ok(first)].into_iter().chain(trial_files[1..].iter().map(|path| self.open(path, &self.trial_names)));
        for ((file, sheet), subject) in (0..).zip(sheets).zip(subjects) {
            let mut sheet = sheet?;
            let (own_layout, mapping) = self.complete(&sheet.header, fixation_header);
            self.name_subject(&mut sheet.header, &mapping, Some(subject))?;
            let header = &sheet.header;
            if own_layout == Layout::Declared
                && self.declared.rating_columns.is_empty()
                && mapping.summed_columns().is_empty()
            {
                columns::check_is_whole(header, fixation_header.is_some())?;
            }
            let may_have_deadline = self.author != Author::FirstRelease;
            let columns = Search::new(header, self.declared, &mapping).trials(
                own_layout,
                fixation_header.is_none(),
                may_have_deadline,
            )?;
            if own_layout != layout {
                let first = files[0].display();
                return Err(header
                    .fault(format!("its layout is {own_layout}, but that of {first} is {layout}; `pool` needs one")));
            }
            // Checked before any row is read, so that a slip in the settings shows at once.
            if let Some(mut header) = fixation_header.cloned() {
                self.name_subject(&mut header, &mapping, Some(subject))?;
                Search::new(&header, self.declared, &mapping).fixations()?;
            }
            total_tests = self.total_tests(&[header].into_iter().chain(fixation_header).collect::<Vec<_>>())?;
            (last_header, has_trial_column) = (header.clone(), columns.key.trial.is_some());

            let table = Table { file, mapping: &mapping, filter: Filter::new(&self.tests, header)? };
            let is_clean = layout.is_clean();
            let trials = TrialTable { table, columns, seeks_worst: self.goal.filter(header)?, is_clean };
            collector.read_trials(sheet, &trials)?;
            if mapping.rating_columns.len() > widest.rating_columns.len() {
                widest = mapping;
            }
        }
        if let Some(first) = first_fixations {
            self.read_fixations(first, &files, trial_files.len(), &last_header, &widest, &mut collector)?;
        }
        widest.trial_column.take_if(|_| !has_trial_column);
        let (trial_files, goal, tests) = (trial_files.len(), &self.goal, &self.tests);
        let source = Source { name, files: &files, trial_files, layout, mapping: widest, goal, tests, total_tests };
        let mut readings = source.assemble(collector)?;
        if last_header.constant.is_some() {
            readings.iter_mut().for_each(|reading| reading.mapping.subject_column = None);
        }
        Ok(readings)
    }

    /// Gives a pooled file that has no column of subjects one, with the `subject` that its name tells.
    fn name_subject(&self, header: &mut Header, mapping: &Mapping, subject: Option<&str>) -> Result<()> {
        let may_lack = self.declared.pool && self.declared.subject_column.is_none();
        if let Some(column) = mapping.subject_column.as_ref().filter(|column| may_lack && !header.has(column)) {
            let problem = "neither a column nor its name tells whose fixations these are; name it after the subject";
            header.add_constant(column, subject.ok_or_else(|| header.fault(problem))?);
        }
        Ok(())
    }

    /// Reads the `files` from position `start`, of which the `first` is open.
    fn read_fixations(
        &self,
        first: Sheet,
        files: &[PathBuf],
        start: usize,
        trials: &Header,
        mapping: &Mapping,
        collector: &mut Collector,
    ) -> Result<()> {
        let mut owners = Vec::new();
        if self.declared.pool {
            let known: BTreeSet<u32> = collector.drafts.all.iter().map(|draft| draft.key.subject).collect();
            let subjects: Vec<&str> = known.iter().map(|&subject| &**collector.labels.text(subject)).collect();
            let found = names::subjects_of(&names::of_files(&files[start..])?, &subjects);
            owners.extend(found.into_iter().map(|subject| subject.map(|at| subjects[at].to_owned())));
        }
        let rest = files[start + 1..].iter().map(|path| self.open(path, &self.fixation_names));
        for (at, sheet) in [Ok(first)].into_iter().chain(rest).enumerate() {
            let mut sheet = sheet?;
            self.name_subject(&mut sheet.header, mapping, owners.get(at).and_then(Option::as_deref))?;
            let (key, looks) = Search::new(&sheet.header, self.declared, mapping).fixations()?;
            self.total_tests(&[&sheet.header, trials])?;
            let table = Table { file: (start + at) as u32, mapping, filter: Filter::new(&self.tests, &sheet.header)? };
            collector.read_fixations(sheet, &table, &key, &looks)?;
        }
        Ok(())
    }

    /// The tests on each trial's total time; an error if another is on a column that none of `headers` has.
    fn total_tests(&self, headers: &[&Header]) -> Result<Vec<&Test>> {
        let on_total =
            |test| Test::is_on_rows(test, headers).map(|is_on_rows| (!is_on_rows).then_some(test)).transpose();
        self.tests.iter().filter_map(on_total).collect()
    }
}
