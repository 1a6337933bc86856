//! The probabilities that a likelihood needs, and their estimation by direct simulation.

use super::{
    Bins, Observation, Summary, censoring_ms,
    classes::{Classes, highest_first},
    summary::MAX_RANKED_ITEMS,
};
use crate::{
    error::{Error, Result, within},
    fit::parameter::{NON_DECISION, Values},
    observer::Progress,
    parallel,
    rng::SimRng,
    trial::{Dataset, Gaze, Simulator, Trial},
};
use std::{borrow::Cow, collections::HashMap, sync::Arc};

/// The trials that the paper simulates for each distinct set of ratings.
pub const PAPER_SIMULATIONS: usize = 50_000;
/// The fewest simulations of a rating set, however many sets share a budget.
const MIN_SIMULATIONS: usize = 400;
/// Trials simulated directly for a data set at each point of a search.
pub(crate) const SEARCH_BUDGET: usize = 250_000;
/// Trials simulated directly for a data set's final score.
pub(crate) const FINAL_BUDGET: usize = 6_000_000;

/// With more sets of ratings than this, a search pools them into classes.
const MOST_SETS_APART: usize = 70;
/// How often the trials are halved for those: with up to three items, and with more. There the ratings tell less of a
/// trial's cell, and the noise of smaller classes would hide a flat ridge.
const CLASS_DEPTHS: [u32; 2] = [5, 3];
/// What classes divide a budget by. Each still has more simulations than a set would have had.
const CLASS_SAVING: usize = 4;

/// The non-decision time that this `share` of trials stay below. It is even within a quarter of `mean_ms`.
pub(crate) fn lag_ms(mean_ms: f64, share: f64) -> f64 {
    mean_ms * (0.75 + 0.5 * share)
}

/// The distinct pairs of a rating set and a cell that some trial ended in, numbered as they are met. A
/// [`Scorer`](super::Scorer) of the summary keeps its trials in one.
#[derive(Clone)]
pub struct Outcomes {
    summary: Arc<dyn Summary>,
    /// The summary again, if it is the built-in one.
    pub(crate) bins: Option<Arc<Bins>>,
    censoring_ms: Option<f64>,
    /// Where the data's times are response times, the mean of what is added to a simulated trial's.
    non_decision_ms: Option<f64>,
    /// If present, the trials of a class count as one set.
    classes: Option<Arc<Classes>>,
    pub(crate) sets: Vec<RatingSet>,
    set_of: HashMap<Vec<u64>, usize>,
    /// The position of each order of ratings among the arrangements of its set.
    arrangement_of: HashMap<Vec<u64>, usize>,
    count: usize,
}

/// The trials that have the same ratings, in any order.
#[derive(Clone)]
pub(crate) struct RatingSet {
    /// Highest first.
    pub ratings: Vec<f64>,
    pub trials: usize,
    /// Each cell that a trial ended in, in order, with the number of that outcome.
    pub cells: Vec<(usize, usize)>,
    /// Each order of the ratings on the screen, with its trials. A model may favour a position.
    arrangements: Vec<(Vec<f64>, usize)>,
}

impl Outcomes {
    /// No outcome yet, under the [`Bins`] of `dataset` unless another `summary` is given.
    pub fn new(dataset: &Dataset, summary: Option<Arc<dyn Summary>>) -> Self {
        let (bins, summary) = match summary {
            Some(summary) => (None, summary),
            None => {
                let bins = Arc::new(Bins::of(dataset));
                (Some(bins.clone()), bins as _)
            }
        };
        let censoring_ms = censoring_ms(dataset);
        let non_decision_ms = (dataset.gaze() == Gaze::Shares).then_some(0.0);
        let (sets, set_of, arrangement_of) = Default::default();
        Self { summary, bins, censoring_ms, non_decision_ms, classes: None, sets, set_of, arrangement_of, count: 0 }
    }

    /// Lets like sets of ratings share their simulations, if `dataset` has too many to simulate each well. A summary
    /// of the user's own may depend on the ratings in any way, so its sets stay apart.
    pub(super) fn pool_sets_of(&mut self, dataset: &Dataset) {
        let mut apart = self.clone();
        let has_many = dataset.trials().iter().any(|trial| apart.add_ratings(trial.ratings()) >= MOST_SETS_APART);
        let depth = CLASS_DEPTHS[usize::from(dataset.items() > MAX_RANKED_ITEMS)];
        self.classes = (has_many && self.bins.is_some()).then(|| Arc::new(Classes::of(dataset, depth)));
    }

    /// The same outcomes, which on gaze shares add any non-decision time among `values` to the trials that they
    /// [`simulate`](Self::simulate).
    pub fn delayed_as(&self, values: &Values) -> Cow<'_, Self> {
        match self.non_decision_ms.and(values.named(NON_DECISION).ok()) {
            None => Cow::Borrowed(self),
            non_decision_ms => Cow::Owned(Self { non_decision_ms, ..self.clone() }),
        }
    }

    /// The non-decision time of simulated trial `number`. Steps of the golden ratio spread them evenly.
    pub(crate) fn lag_ms(&self, number: usize) -> f64 {
        self.non_decision_ms.map_or(0.0, |mean_ms| lag_ms(mean_ms, (0.618_034 * number as f64).fract()))
    }

    /// The simulations for each rating set that a `budget` for them all allows.
    pub fn affordable(&self, budget: usize) -> usize {
        let budget = if self.classes.is_some() { budget / CLASS_SAVING } else { budget };
        (budget / self.sets.len().max(1)).clamp(MIN_SIMULATIONS, PAPER_SIMULATIONS)
    }

    /// The number of outcomes so far.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The cells of the summary and, after them, one for time-outs if the task had a deadline.
    pub fn cells(&self) -> usize {
        self.summary.cells() + usize::from(self.censoring_ms.is_some())
    }

    /// The cell of time-outs, if a trial of `total_ms` is one.
    pub(crate) fn late_cell(&self, total_ms: impl FnOnce() -> f64) -> Option<usize> {
        self.censoring_ms.filter(|&censoring_ms| total_ms() > censoring_ms).map(|_| self.summary.cells())
    }

    /// The cell that `trial` ended in.
    pub fn cell(&self, trial: &Trial) -> Result<usize> {
        match (self.summary.cell(trial), self.summary.cells()) {
            (cell, cells) if cell < cells => Ok(self.late_cell(|| trial.total_fixation_ms()).unwrap_or(cell)),
            (cell, cells) => Err(Error::Model(format!("the summary gave cell {cell}, but has only {cells} cells"))),
        }
    }

    /// Adds a trial, and gives the number of its outcome.
    pub fn add(&mut self, observation: Observation<'_>) -> Result<usize> {
        let (ratings, cell) = match observation {
            Observation::Choice(trial) => (trial.ratings(), self.cell(trial)?),
            Observation::TimeOut(late) => (late.ratings(), self.summary.cells()),
            Observation::Cell { ratings, cell } => (ratings, cell),
        };
        within("cell", cell, 0..=self.cells().saturating_sub(1))?;
        let set = self.add_ratings(ratings);
        let set = &mut self.sets[set];
        let position = set.find(cell).unwrap_or_else(|position| {
            set.cells.insert(position, (cell, self.count));
            self.count += 1;
            position
        });
        Ok(set.cells[position].1)
    }

    /// Adds a trial's ratings, and gives the number of their set.
    pub(super) fn add_ratings(&mut self, ratings: &[f64]) -> usize {
        let sorted = highest_first(ratings);
        let key = match &self.classes {
            Some(classes) => vec![classes.number(&sorted)],
            None => sorted.iter().map(|rating| rating.to_bits()).collect(),
        };
        let number = *self.set_of.entry(key).or_insert(self.sets.len());
        if number == self.sets.len() {
            self.sets.push(RatingSet { ratings: sorted, trials: 0, cells: Vec::new(), arrangements: Vec::new() });
        }
        let set = &mut self.sets[number];
        set.trials += 1;
        let bits = ratings.iter().map(|rating| rating.to_bits()).collect();
        let position = *self.arrangement_of.entry(bits).or_insert(set.arrangements.len());
        match set.arrangements.get_mut(position) {
            Some((_, trials)) => *trials += 1,
            None => set.arrangements.push((ratings.to_vec(), 1)),
        }
        number
    }

    /// Each outcome's frequency in so many `simulations` of its rating set.
    pub fn simulate(&self, simulator: &dyn Simulator, simulations: usize, seed: u64) -> Result<Vec<f64>> {
        let mut probabilities = vec![0.0; self.count];
        self.simulate_sets(&Vec::from_iter(0..self.sets.len()), simulator, simulations, seed, &mut probabilities)?;
        Ok(probabilities)
    }

    /// As [`simulate`](Self::simulate), replacing only the `probabilities` of these `sets`.
    pub(crate) fn simulate_sets(
        &self,
        sets: &[usize],
        simulator: &dyn Simulator,
        simulations: usize,
        seed: u64,
        probabilities: &mut [f64],
    ) -> Result<()> {
        let progress = Progress::start("Simulating", sets.len() as u64);
        let of_set = |&set: &usize| {
            let frequencies =
                self.frequencies(&self.sets[set], simulator, simulations, SimRng::subseed(seed, set as u64));
            progress.advance(1).and(frequencies)
        };
        let frequencies = parallel::try_map(sets.iter(), of_set)?;
        for (&set, frequencies) in sets.iter().zip(frequencies) {
            for (&(_, outcome), frequency) in self.sets[set].cells.iter().zip(frequencies) {
                probabilities[outcome] = frequency;
            }
        }
        Ok(())
    }

    fn frequencies(
        &self,
        set: &RatingSet,
        simulator: &dyn Simulator,
        simulations: usize,
        seed: u64,
    ) -> Result<Vec<f64>> {
        let (mut counts, mut total) = (vec![0.0; set.cells.len()], 0.0);
        for (index, (ratings, trials)) in (0..).zip(&set.arrangements) {
            let count = (simulations * trials).div_ceil(set.trials);
            simulator.simulate(ratings, count, SimRng::subseed(seed, index), &mut |trial| {
                let lag_ms = self.lag_ms(total as usize);
                let delayed = (lag_ms > 0.0).then(|| trial.delayed(lag_ms, Gaze::Shares));
                let trial = delayed.as_ref().unwrap_or(trial);
                total += 1.0;
                let cell = self.late_cell(|| trial.total_fixation_ms()).unwrap_or_else(|| self.summary.cell(trial));
                if let Ok(position) = set.find(cell) {
                    counts[position] += 1.0;
                }
            })?;
        }
        if total == 0.0 {
            return Err(Error::Model(format!("the simulator gave no trial for the ratings {:?}", set.ratings)));
        }
        Ok(counts.into_iter().map(|count| count / total).collect())
    }
}

impl RatingSet {
    fn find(&self, cell: usize) -> Result<usize, usize> {
        self.cells.binary_search_by_key(&cell, |&(cell, _)| cell)
    }
}
