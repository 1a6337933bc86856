//! The file of what people believed along their own fixations.

use super::{Followed, Follower};
use crate::{
    behaviour::sequence::{Given, ItemMoment, Moment},
    error::Result,
    files::{state_size, table::spreadsheet_text, write_atomically},
    observer::Progress,
    parallel,
};
use std::{io, path::Path};

/// The default work, in particles times steps, and the fewest particles.
const BUDGET: usize = 400_000_000;
const FEWEST: usize = 2048;
/// The trials that each thread follows before their rows are written, which bounds the memory in use.
const TRIALS_A_THREAD: usize = 32;

const STEP_COLUMNS: [&str; 6] = ["subject", "trial", "step", "time_ms", "looking", "p_stop"];
const ITEM_COLUMNS: [&str; 4] = ["mean", "mean_sd", "precision", "voc"];
const BYTES_A_CELL: f64 = 10.0;

/// Writes a CSV file with a row for each step of each trial of `followers`, and gives the number of rows.
///
/// The columns are `subject`, `trial`, `step`, `time_ms`, `looking` and `p_stop`; then `mean_i`, `mean_sd_i`,
/// `precision_i` and `voc_i` for each item i, counted from 1; and last, if there are several, the `dataset`.
pub fn write_beliefs(
    path: impl AsRef<Path>,
    followers: &[Follower<'_>],
    given: Given,
    particles: Option<usize>,
) -> Result<usize> {
    let items = followers.iter().map(|own| own.dataset.items()).max().unwrap_or(0);
    let of_items = (1..=items).flat_map(|item| ITEM_COLUMNS.map(|name| format!("{name}_{item}")));
    let mut columns = Vec::from_iter(STEP_COLUMNS.map(String::from).into_iter().chain(of_items));
    let (width, is_named) = (columns.len(), followers.len() > 1);
    columns.extend(is_named.then(|| "dataset".into()));
    let rows: usize = followers.iter().map(Follower::steps).sum();
    state_size(&path, rows as f64 * width as f64 * BYTES_A_CELL)?;

    let (progress, mut outcome) = (Progress::start("Following trials", rows as u64), Ok(rows));
    let written = write_atomically(path, |file| {
        let mut csv = csv::Writer::from_writer(file);
        csv.write_record(&columns)?;
        for follower in followers {
            let particles = particles.unwrap_or_else(|| follower.affordable(BUDGET, FEWEST));
            let follow = |trial: &Followed<'_>| {
                let (filter, seed) = follower.of(trial);
                let moments = filter.beliefs(trial.steps, given, particles, seed)?;
                progress.advance(moments.len() as u64).map(|()| moments)
            };
            for trials in follower.trials.chunks(TRIALS_A_THREAD * rayon::current_num_threads()) {
                let followed = match parallel::try_map(trials.iter(), follow) {
                    Ok(followed) => followed,
                    Err(error) => {
                        outcome = Err(error);
                        return Err(io::ErrorKind::Interrupted.into());
                    }
                };
                for (trial, moments) in trials.iter().zip(followed) {
                    for (step, moment) in moments.iter().enumerate() {
                        let mut row = row(trial, step, moment);
                        row.resize(width, String::new());
                        row.extend(is_named.then(|| spreadsheet_text(follower.dataset.name()).into_owned()));
                        csv.write_record(row)?;
                    }
                }
            }
        }
        csv.flush()
    });
    outcome.and_then(|rows| written.map(|()| rows))
}

fn row(Followed { steps, .. }: &Followed<'_>, step: usize, moment: &Moment) -> Vec<String> {
    // Particles give far fewer digits than even 32 bits hold.
    let brief = |number: Option<f64>| number.map_or(String::new(), |number| (number as f32).to_string());
    let of_item = |own: &ItemMoment| [Some(own.mean), Some(own.mean_sd), Some(own.precision), own.voc].map(brief);
    let of_step = [
        spreadsheet_text(steps.trial.subject()).into_owned(),
        steps.trial.id().to_string(),
        step.to_string(),
        moment.step.time_ms.to_string(),
        moment.step.look.map_or(String::new(), |item| (item + 1).to_string()),
        brief(Some(moment.p_stop)),
    ];
    of_step.into_iter().chain(moment.items.iter().flat_map(of_item)).collect()
}
