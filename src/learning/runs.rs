//! Independent runs of a learner, on all threads.

use crate::{
    error::{Error, Result, within},
    math::stats::{Estimate, Moments},
    parallel,
    rng::SimRng,
};

const MAX_RUNS: usize = 1_000_000;
/// The most steps in all runs together.
const MAX_WORK: f64 = 1e10;
/// Runs that are held before they are averaged, which bounds the memory in use.
const RUNS_AT_ONCE: usize = 1024;

/// Averages each measure that `run` returns over `runs` runs of `steps` steps. `inspect` sees every
/// run's measures in order, so the thread count cannot show in a result.
pub(super) fn average_runs(
    runs: usize,
    steps: usize,
    seed: u64,
    run: impl Fn(&mut SimRng) -> Vec<f64> + Sync,
    mut inspect: impl FnMut(&[f64]),
) -> Result<Vec<Estimate>> {
    if within("runs", runs, 1..=MAX_RUNS)? as f64 * steps as f64 > MAX_WORK {
        return Err(Error::TooLarge(format!(
            "{runs} runs of {steps} steps exceed the limit of ten billion steps in all; ask for fewer of either"
        )));
    }
    let mut moments = Vec::new();
    for first in (0..runs).step_by(RUNS_AT_ONCE) {
        let indices = first..runs.min(first + RUNS_AT_ONCE);
        for measures in parallel::map(indices, |index| run(&mut SimRng::stream(seed, index as u64))) {
            inspect(&measures);
            moments.resize(measures.len(), Moments::default());
            moments.iter_mut().zip(measures).for_each(|(total, measure)| total.merge(Moments::from_iter([measure])));
        }
    }
    Ok(moments.iter().map(Moments::estimate).collect())
}
