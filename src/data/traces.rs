//! Simulated trials with the beliefs behind them.

use crate::{
    behaviour::{ItemState, Tracer},
    error::{Error, Result},
    files::{state_size, table::spreadsheet_text, write_atomically},
    observer::Progress,
    rng::SimRng,
    trial::{Dataset, Trial},
};
use std::{io, path::Path};

const COLUMNS: [&str; 9] =
    ["dataset", "subject", "trial", "samples", "item", "value", "mean", "spread", "sampled_next"];

/// The items, over all trials, that are traced beforehand to tell the size of the file.
const PILOT_ITEMS: usize = 300;

/// Has each agent make the choices and fixations of every trial in its design, and gives the trials that result.
///
/// The CSV file at `path` gets a row for each item at each step: the `samples` so far, the item's true `value`,
/// the `mean` and `spread` of the belief about it, and whether it is `sampled_next`.
pub fn write_traces(path: impl AsRef<Path>, designs: &[(&dyn Tracer, &Dataset)], seed: u64) -> Result<Vec<Dataset>> {
    state_size(&path, designs.iter().map(|&(agent, design)| likely_bytes(agent, design)).sum::<Result<f64>>()?)?;
    let progress = Progress::start("Tracing", designs.iter().map(|(_, design)| design.trials().len() as u64).sum());
    let mut simulated = Ok(Vec::new());
    let written = write_atomically(path, |file| {
        let mut csv = csv::Writer::from_writer(file);
        csv.write_record(COLUMNS)?;
        let mut trials = Vec::new();
        for (index, (agent, design)) in (0..).zip(designs) {
            let (name, seed, mut own) = (design.name(), SimRng::subseed(seed, index), Vec::new());
            for (number, trial) in design.trials().iter().enumerate() {
                let mut rows = Vec::new();
                let rng = &mut SimRng::stream(seed, number as u64);
                let traced = agent.trace(trial, number, rng, &mut |items| add_step(&mut rows, name, trial, items));
                match progress.advance(1).and(traced) {
                    Ok(trial) => own.push(trial),
                    Err(error) => {
                        simulated = Err(error);
                        return Err(io::ErrorKind::Interrupted.into());
                    }
                }
                rows.iter().try_for_each(|row| csv.write_record(row))?;
            }
            trials.push(design.with_trials(own));
        }
        simulated = trials.into_iter().collect::<Result<_, Error>>();
        csv.flush()
    });
    simulated.and_then(|simulated| written.map(|()| simulated))
}

/// The size of a design's traces, judged by a few of its trials.
fn likely_bytes(agent: &dyn Tracer, design: &Dataset) -> Result<f64> {
    let (trials, rng, mut bytes) = (design.trials(), &mut SimRng::new(0), 0);
    let pilots = PILOT_ITEMS.div_ceil(design.items()).max(8).min(trials.len());
    for number in 0..pilots {
        let (trial, mut rows) = (&trials[rng.index(trials.len())], Vec::new());
        agent.trace(trial, number, rng, &mut |items| add_step(&mut rows, design.name(), trial, items))?;
        bytes += rows.iter().flatten().map(|cell| cell.len() + 1).sum::<usize>();
    }
    Ok(bytes as f64 * trials.len() as f64 / pilots as f64)
}

/// Adds a row for each of `items` to the `rows` of a trial.
fn add_step(rows: &mut Vec<[String; COLUMNS.len()]>, dataset: &str, trial: &Trial, items: &[ItemState]) {
    let samples = rows.len() / items.len();
    rows.extend(items.iter().enumerate().map(|(index, item)| {
        [
            spreadsheet_text(dataset).into_owned(),
            spreadsheet_text(trial.subject()).into_owned(),
            trial.id().to_string(),
            samples.to_string(),
            (index + 1).to_string(),
            item.value.to_string(),
            item.mean.to_string(),
            item.spread.to_string(),
            u8::from(item.is_sampled).to_string(),
        ]
    }));
}
