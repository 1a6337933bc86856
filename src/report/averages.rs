//! A model's averages over any number of simulated trials.

use crate::{
    error::{Result, within},
    observer::Progress,
    rng::SimRng,
    trial::{Dataset, TrialSummary},
};

/// The trials, and their items, that are held at once.
const BATCH_TRIALS: usize = 50_000;
const BATCH_ITEMS: usize = 1_000_000;
const MAX_TRIALS: usize = 1_000_000_000;

/// The summary of `repeats` simulations of each trial of `design`, in memory that does not grow with `repeats`.
/// `simulate` is asked for a few repeats at a time, each time with a seed of its own, up to a billion trials in all.
///
/// ```no_run
/// # use metamdp::{Dataset, Simulator, report::summarise_repeats, simulate_like};
/// # fn predict(model: &dyn Simulator, people: &Dataset) -> metamdp::Result<()> {
/// let summary = summarise_repeats(people, 2000, 1, |repeats, seed| simulate_like(model, people, repeats, seed))?;
/// # Ok(()) }
/// ```
pub fn summarise_repeats(
    design: &Dataset,
    repeats: usize,
    seed: u64,
    mut simulate: impl FnMut(usize, u64) -> Result<Dataset>,
) -> Result<TrialSummary> {
    let trials = design.trials().len();
    within("repeats", repeats, 1..=(MAX_TRIALS / trials).max(1))?;
    let at_once = (BATCH_TRIALS.min(BATCH_ITEMS / design.items()) / trials).max(1);
    let (progress, mut outcome) = (Progress::start("Simulating", repeats as u64), Ok(()));
    let batches = (0..repeats).step_by(at_once).map_while(|done| {
        let count = at_once.min(repeats - done);
        let batch = simulate(count, SimRng::subseed(seed, done as u64));
        batch
            .and_then(|batch| progress.advance(count as u64).map(|()| batch))
            .map_err(|error| outcome = Err(error))
            .ok()
    });
    let each = |batch: Dataset| (0..batch.trials().len()).map(move |index| batch.trials()[index].clone());
    let summary = TrialSummary::of(batches.flat_map(each));
    outcome.map(|()| summary)
}
