//! Writing trials in the clean layout.

use super::sheet::{
    binary_format,
    cell::escape,
    header::{key, numbered},
};
use crate::{
    error::{Error, Result},
    files::{state_size, write_atomically},
    trial::{Dataset, Trial},
};
use std::{
    collections::{HashMap, HashSet},
    io,
    path::Path,
};

/// Saves trials as CSV in the clean layout, which [`read_trials`](super::read_trials) reads back as they were.
///
/// A row is a fixation: `subject,trial,choice,value_1..value_n,item,duration_ms`, then the conditions, with
/// items counted from 1. A trial without fixations is one row with no item or duration. Several data sets
/// add a `dataset` column for their names, which must differ; one alone is named after the file when read.
/// Data sets share the columns of their conditions, and so read back with those in one order.
/// Trials that share a subject and an id are told apart by an `occurrence` column.
pub fn write_trials(path: impl AsRef<Path>, datasets: &[Dataset]) -> Result<()> {
    let path = path.as_ref();
    if binary_format(path).is_some() {
        return Err(Error::Data(format!("{} would hold CSV; end its name in .csv", path.display())));
    }
    let names: HashSet<&str> = datasets.iter().map(Dataset::name).filter(|name| !name.is_empty()).collect();
    if datasets.is_empty() || (datasets.len() > 1 && names.len() < datasets.len()) {
        return Err(Error::Data("a file of trials needs one data set, or several with a different name each".into()));
    }
    let mut seen = HashSet::new();
    let columns = Columns {
        items: datasets.iter().map(Dataset::items).max().unwrap_or(0),
        conditions: datasets.iter().flat_map(Dataset::condition_names).filter(|&name| seen.insert(name)).collect(),
        has_dataset: datasets.len() > 1,
        has_occurrence: datasets.iter().any(|dataset| occurrences(dataset).any(|occurrence| occurrence > 1)),
    };
    if let Some(name) = columns.conditions.iter().find(|name| name.contains('\0')) {
        return Err(Error::Data(format!("the condition {name:?} cannot head a column of text; rename it")));
    }
    state_size(path, datasets.iter().map(likely_bytes).sum())?;
    write_atomically(path, |file| {
        let mut csv = csv::Writer::from_writer(file);
        csv.write_record(columns.header())?;
        datasets.iter().try_for_each(|dataset| columns.write(dataset, &mut csv))?;
        csv.flush()
    })
}

/// The size of a data set's rows, judged by a few of its trials. Each row repeats what is known of its trial.
fn likely_bytes(dataset: &Dataset) -> f64 {
    let some = dataset.trials().iter().step_by(dataset.trials().len().div_ceil(200));
    let bytes = |trial: &Trial| {
        let ratings = trial.ratings().iter().map(|rating| rating.to_string().len() + 1).sum::<usize>();
        let labels = trial.conditions().chain([trial.subject()]).map(|label| label.len() + 1).sum::<usize>();
        ((ratings + labels + 14) * trial.fixations().len().max(1)) as f64
    };
    dataset.trials().len() as f64 / some.len() as f64 * some.map(bytes).sum::<f64>()
}

/// For each trial, how many so far have had its subject and id.
fn occurrences(dataset: &Dataset) -> impl Iterator<Item = usize> {
    let mut counts = HashMap::new();
    dataset
        .trials()
        .iter()
        .map(move |trial| *counts.entry((trial.subject(), trial.id())).and_modify(|n| *n += 1).or_insert(1))
}

struct Columns<'a> {
    items: usize,
    conditions: Vec<&'a String>,
    has_dataset: bool,
    has_occurrence: bool,
}

impl Columns<'_> {
    fn header(&self) -> Vec<String> {
        let mut header: Vec<String> = ["subject", "trial", "choice"].map(String::from).into();
        header.extend((1..=self.items).map(|item| format!("value_{item}")));
        header.extend(["item", "duration_ms"].map(String::from));
        header.extend(self.conditions.iter().map(|name| condition_header(name)));
        header.extend(self.has_dataset.then(|| "dataset".into()));
        header.extend(self.has_occurrence.then(|| "occurrence".into()));
        header
    }

    fn write(&self, dataset: &Dataset, csv: &mut csv::Writer<impl io::Write>) -> csv::Result<()> {
        let position = |name: &&String| dataset.condition_names().iter().position(|own| own == *name);
        let conditions: Vec<Option<usize>> = self.conditions.iter().map(position).collect();
        // A column of blanks is read as no condition at all, so there an empty value is escaped.
        let is_filled = |at: usize| dataset.trials().iter().any(|trial| !trial.conditions[at].is_empty());
        let filled: Vec<bool> = (0..dataset.condition_names().len()).map(is_filled).collect();
        for (trial, occurrence) in dataset.trials().iter().zip(occurrences(dataset)) {
            let before = self.cells_before_fixation(trial);
            let cell = |position: &Option<usize>| match *position {
                Some(at) if !(filled[at] && trial.conditions[at].is_empty()) => escape(&trial.conditions[at]),
                _ => "".into(),
            };
            let mut after: Vec<_> = conditions.iter().map(cell).collect();
            after.extend(self.has_dataset.then(|| escape(dataset.name())));
            after.extend(self.has_occurrence.then(|| occurrence.to_string().into()));

            let fixations =
                trial.fixations().iter().map(|look| [(look.item + 1).to_string(), look.duration_ms.to_string()]);
            for fixation in fixations.chain(trial.fixations().is_empty().then(Default::default)) {
                csv.write_record(
                    before.iter().chain(&fixation).map(String::as_str).chain(after.iter().map(|cell| &**cell)),
                )?;
            }
        }
        Ok(())
    }

    fn cells_before_fixation(&self, trial: &Trial) -> Vec<String> {
        let mut cells = vec![escape(trial.subject()).into(), trial.id().to_string(), (trial.choice() + 1).to_string()];
        cells.extend((0..self.items).map(|item| trial.ratings().get(item).map(f64::to_string).unwrap_or_default()));
        cells
    }
}

/// A condition's name, after an apostrophe if it could pass for one of the layout's own columns.
fn condition_header(name: &str) -> String {
    const OWN: [&str; 7] = ["subject", "trial", "choice", "item", "durationms", "dataset", "occurrence"];
    let key = key(name);
    let stem = numbered(&key).map_or(key.as_str(), |(stem, _)| stem);
    let is_taken = OWN.contains(&key.as_str()) || stem == "occurrence" || (stem == "value" && key != stem);
    if is_taken || name.starts_with('"') { format!("'{name}") } else { escape(name).into() }
}
