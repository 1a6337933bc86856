//! Writing trials in the clean layout.

use super::{
    read::DEADLINE_COLUMN,
    sheet::{
        cell::escape,
        header::{key, numbered},
    },
};
use crate::{
    error::{Error, Result},
    files::{state_size, write_atomically},
    trial::{Dataset, Gaze, Trial},
};
use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    io,
    path::Path,
};

/// The extensions under which other programs would not expect text.
const OTHER_FORMATS: [&str; 14] =
    ["xlsx", "xlsm", "xlsb", "xls", "ods", "mat", "rds", "rdata", "dta", "sav", "edf", "parquet", "gz", "zip"];

/// Saves trials as CSV in the clean layout, which [`read_trials`](super::read_trials) reads back as they were.
///
/// A row is a fixation: `subject,trial,choice,value_1..value_n,item,duration_ms`, then the conditions, with
/// items counted from 1. A trial without fixations is one row with no item or duration. For totals and shares a row
/// is a trial, with `dwell_ms_1..` or `share_1..` in place of the item and duration.
///
/// Further columns are added as needed: `rt_ms`; `choice_deadline_ms`, with which a time-out is a trial with no
/// choice; `occurrence`, for trials that share a subject and an id; and `dataset`, for the names of several data
/// sets, which must differ. One alone is named after the file when read. Data sets share the columns of their
/// conditions, and so read back with those in one order.
pub fn write_trials(path: impl AsRef<Path>, datasets: &[Dataset]) -> Result<()> {
    let path = path.as_ref();
    if path.extension().is_some_and(|own| OTHER_FORMATS.iter().any(|other| own.eq_ignore_ascii_case(other))) {
        return Err(Error::Data(format!("{} would hold CSV; end its name in .csv", path.display())));
    }
    let names: HashSet<&str> = datasets.iter().map(Dataset::name).filter(|name| !name.is_empty()).collect();
    if datasets.is_empty() || (datasets.len() > 1 && names.len() < datasets.len()) {
        return Err(Error::Data("a file of trials needs one data set, or several with a different name each".into()));
    }
    let gaze = datasets[0].gaze();
    if let Some(other) = datasets.iter().map(Dataset::gaze).find(|&other| other != gaze) {
        return Err(Error::Data(format!("one file cannot hold both {gaze} and {other}; save each kind apart")));
    }
    let mut seen = HashSet::new();
    let columns = Columns {
        gaze,
        has_rt: gaze == Gaze::Shares || datasets.iter().flat_map(all_trials).any(|trial| trial.rt_ms().is_some()),
        has_deadline: datasets.iter().any(|dataset| dataset.deadline_ms().is_some()),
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

/// The trials with a choice, then the time-outs.
fn all_trials(dataset: &Dataset) -> impl Iterator<Item = &Trial> {
    dataset.trials().iter().chain(dataset.time_outs().iter().map(|late| &late.0))
}

/// For each of [`all_trials`], how many so far have had its subject and id.
fn occurrences(dataset: &Dataset) -> impl Iterator<Item = usize> {
    let mut counts = HashMap::new();
    all_trials(dataset)
        .map(move |trial| *counts.entry((trial.subject(), trial.id())).and_modify(|n| *n += 1).or_insert(1))
}

fn number(value: Option<f64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

struct Columns<'a> {
    gaze: Gaze,
    has_rt: bool,
    has_deadline: bool,
    items: usize,
    conditions: Vec<&'a String>,
    has_dataset: bool,
    has_occurrence: bool,
}

impl Columns<'_> {
    fn header(&self) -> Vec<String> {
        let mut header: Vec<String> = ["subject", "trial", "choice"].map(String::from).into();
        let for_each_item = |stem| (1..=self.items).map(move |item| format!("{stem}_{item}"));
        header.extend(for_each_item("value"));
        match self.gaze {
            Gaze::Sequences => header.extend(["item", "duration_ms"].map(String::from)),
            Gaze::Totals => header.extend(for_each_item("dwell_ms")),
            Gaze::Shares => header.extend(for_each_item("share")),
        }
        header.extend(self.has_rt.then(|| "rt_ms".into()));
        header.extend(self.has_deadline.then(|| DEADLINE_COLUMN.into()));
        header.extend(self.conditions.iter().map(|name| condition_header(name)));
        header.extend(self.has_dataset.then(|| "dataset".into()));
        header.extend(self.has_occurrence.then(|| "occurrence".into()));
        header
    }

    fn write(&self, dataset: &Dataset, csv: &mut csv::Writer<impl io::Write>) -> csv::Result<()> {
        let position = |name: &&String| dataset.condition_names().iter().position(|own| own == *name);
        let conditions: Vec<Option<usize>> = self.conditions.iter().map(position).collect();
        // A column of blanks is read as no condition at all, so there an empty value is escaped.
        let is_filled = |at: usize| all_trials(dataset).any(|trial| !trial.conditions[at].is_empty());
        let filled: Vec<bool> = (0..dataset.condition_names().len()).map(is_filled).collect();
        for (position, (trial, occurrence)) in all_trials(dataset).zip(occurrences(dataset)).enumerate() {
            let before = self.cells_before_gaze(trial, position < dataset.trials().len());
            let cell = |position: &Option<usize>| match *position {
                Some(at) if !(filled[at] && trial.conditions[at].is_empty()) => escape(&trial.conditions[at]),
                _ => "".into(),
            };
            let mut after: Vec<Cow<str>> = Vec::new();
            after.extend(self.has_rt.then(|| number(trial.rt_ms()).into()));
            after.extend(self.has_deadline.then(|| number(dataset.deadline_ms()).into()));
            after.extend(conditions.iter().map(cell));
            after.extend(self.has_dataset.then(|| escape(dataset.name())));
            after.extend(self.has_occurrence.then(|| occurrence.to_string().into()));

            let mut write = |gaze: &[String]| {
                csv.write_record(before.iter().chain(gaze).map(String::as_str).chain(after.iter().map(|cell| &**cell)))
            };
            match trial.sequence() {
                None => write(&self.summed_cells(trial))?,
                Some([]) => write(&[String::new(), String::new()])?,
                Some(looks) => looks
                    .iter()
                    .try_for_each(|look| write(&[(look.item + 1).to_string(), look.duration_ms.to_string()]))?,
            }
        }
        Ok(())
    }

    fn cells_before_gaze(&self, trial: &Trial, has_choice: bool) -> Vec<String> {
        let choice = if has_choice { (trial.choice() + 1).to_string() } else { String::new() };
        let mut cells = vec![escape(trial.subject()).into(), trial.id().to_string(), choice];
        cells.extend((0..self.items).map(|item| number(trial.ratings().get(item).copied())));
        cells
    }

    /// Each item's total or share. A trial without a look has blanks, since zeros would read as lost tracking.
    fn summed_cells(&self, trial: &Trial) -> Vec<String> {
        let amount = if self.gaze == Gaze::Shares { Trial::gaze_share } else { Trial::dwell_ms };
        let items = trial.ratings().len();
        let has_look = (0..items).any(|item| amount(trial, item) > 0.0);
        (0..self.items).map(|item| number((has_look && item < items).then(|| amount(trial, item)))).collect()
    }
}

/// A condition's name, after an apostrophe if it could pass for one of the layout's own columns.
fn condition_header(name: &str) -> String {
    const OWN: [&str; 9] =
        ["subject", "trial", "choice", "item", "duration_ms", "rt", "rt_ms", DEADLINE_COLUMN, "dataset"];
    let own = key(name);
    let is_taken = match numbered(&own) {
        Some((stem, _)) => ["occurrence", "value", "dwellms", "share"].contains(&stem),
        None => {
            own.trim_end_matches(|symbol: char| symbol.is_ascii_digit()) == "occurrence"
                || OWN.iter().any(|taken| key(taken) == own)
        }
    };
    if is_taken || name.starts_with('"') { format!("'{name}") } else { escape(name).into() }
}
