//! Simulating data sets to keep.

use super::Predictor;
use crate::{
    behaviour::addm::every_combination,
    data::write_traces,
    error::{Error, Result},
    fit::Simulators,
    observer::Progress,
    rng::SimRng,
    trial::{Dataset, ResponseTimes, Subset},
};
use std::path::PathBuf;

/// What to simulate.
#[derive(Clone, Debug)]
pub struct SimulationSettings {
    /// The trials to simulate.
    pub trials: Subset,
    /// Whether to simulate every combination of the ratings in their place.
    pub combinations: bool,
    /// How often to simulate each.
    pub repeats: usize,
    /// A file for the beliefs behind the trials.
    pub traces: Option<PathBuf>,
}

impl Default for SimulationSettings {
    fn default() -> Self {
        Self { trials: Subset::All, combinations: false, repeats: 1, traces: None }
    }
}

impl Predictor {
    /// Simulates `datasets`. Subjects take turns among several searches for policies, as a fit averages over them:
    /// the luck of one search would look like other values.
    pub fn simulate(&self, datasets: &[Dataset], settings: &SimulationSettings, seed: u64) -> Result<Vec<Dataset>> {
        if settings.combinations && settings.trials != Subset::All {
            return Err(Error::parameter("trials", "selects real trials, and this `design` has none; leave it out"));
        }
        let (mut simulated, mut tracers) = (Vec::new(), Vec::new());
        let progress = settings.traces.is_none().then(|| Progress::start("Simulating", datasets.len() as u64));
        for (index, dataset) in (0..).zip(datasets) {
            let (seed, searches) = (SimRng::subseed(seed, index), self.model().searches(dataset));
            let combinations = settings.combinations.then(|| every_combination(dataset, None)).transpose()?;
            if settings.traces.is_some() {
                let lacking = || Error::parameter("traces", "needs a model that has beliefs, with one set of values");
                tracers.push(self.tracer(dataset, seed)?.ok_or_else(lacking)?);
            }
            let simulators = match (tracers.last(), combinations) {
                (Some(tracer), design) => {
                    Simulators::of(&**tracer, dataset, &design.map_or_else(|| dataset.select(settings.trials), Ok)?)?
                }
                (None, Some(design)) => self.simulators_of(&design, dataset, searches, seed)?,
                (None, None) => self.simulators(dataset, settings.trials, searches, seed)?,
            };
            simulated.push(simulators.simulate(settings.repeats, SimRng::subseed(seed, 0))?);
            progress.iter().try_for_each(|progress| progress.advance(1))?;
        }
        // The trials so far give the design, which is run again one trial at a time.
        let designs = Vec::from_iter(tracers.iter().map(|tracer| &**tracer).zip(&simulated));
        let Some(path) = &settings.traces else { return Ok(simulated) };
        let timed = |(traced, people): (Dataset, &Dataset)| {
            ResponseTimes::of(people).iter().fold(traced, |traced, times| times.added_to(traced, seed))
        };
        Ok(write_traces(path, &designs, seed)?.into_iter().zip(datasets).map(timed).collect())
    }
}
