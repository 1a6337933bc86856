//! The probabilities that a likelihood needs, and their estimation by direct simulation.

use super::{Bins, Summary};
use crate::{
    error::{Error, Result},
    rng::SimRng,
    trial::{Simulator, Trial},
};
use rayon::prelude::*;
use std::{collections::HashMap, sync::Arc};

/// The trials that the paper simulates for each distinct set of ratings.
pub const PAPER_SIMULATIONS: usize = 50_000;
/// The fewest simulations of a rating set, however many sets share a budget.
const MIN_SIMULATIONS: usize = 400;
/// Trials simulated directly for a data set at each point of a search.
pub(super) const SEARCH_BUDGET: usize = 250_000;
/// Trials simulated directly for a data set's final score.
pub(super) const FINAL_BUDGET: usize = 6_000_000;

/// The distinct pairs of a rating set and a cell that some trial ended in, numbered as they are met.
#[derive(Clone)]
pub(super) struct Outcomes {
    summary: Arc<dyn Summary>,
    /// The summary again, if it is the built-in one.
    pub bins: Option<Arc<Bins>>,
    pub sets: Vec<RatingSet>,
    set_of: HashMap<Vec<u64>, usize>,
    count: usize,
}

/// The trials that have the same ratings, in any order.
#[derive(Clone)]
pub(super) struct RatingSet {
    /// Highest first.
    pub ratings: Vec<f64>,
    pub trials: usize,
    /// Each cell that a trial ended in, in order, with the number of that outcome.
    pub cells: Vec<(usize, usize)>,
    /// Each order of the ratings on the screen, with its trials. A model may favour a position.
    arrangements: Vec<(Vec<f64>, usize)>,
}

impl Outcomes {
    pub fn new(summary: Arc<dyn Summary>) -> Self {
        Self { summary, bins: None, sets: Vec::new(), set_of: HashMap::new(), count: 0 }
    }

    pub fn binned(bins: Bins) -> Self {
        let bins = Arc::new(bins);
        Self { bins: Some(bins.clone()), ..Self::new(bins) }
    }

    /// The same summary, with no trial yet.
    pub fn blank(&self) -> Self {
        Self { bins: self.bins.clone(), ..Self::new(self.summary.clone()) }
    }

    /// The simulations for each rating set that a `budget` for them all allows.
    pub fn affordable(&self, budget: usize) -> usize {
        (budget / self.sets.len().max(1)).clamp(MIN_SIMULATIONS, PAPER_SIMULATIONS)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn cells(&self) -> usize {
        self.summary.cells()
    }

    pub fn cell(&self, trial: &Trial) -> Result<usize> {
        match (self.summary.cell(trial), self.cells()) {
            (cell, cells) if cell < cells => Ok(cell),
            (cell, cells) => Err(Error::Model(format!("the summary gave cell {cell}, but has only {cells} cells"))),
        }
    }

    /// Adds a trial, and gives the number of its outcome.
    pub fn add(&mut self, trial: &Trial) -> Result<usize> {
        let (set, cell) = (self.add_ratings(trial.ratings()), self.cell(trial)?);
        Ok(self.add_cell(set, cell))
    }

    /// Adds a trial's ratings, and gives the number of their set.
    pub fn add_ratings(&mut self, ratings: &[f64]) -> usize {
        let mut sorted = ratings.to_vec();
        sorted.sort_by(|a, b| b.total_cmp(a));
        let number = *self.set_of.entry(sorted.iter().map(|x| x.to_bits()).collect()).or_insert(self.sets.len());
        if number == self.sets.len() {
            self.sets.push(RatingSet { ratings: sorted, trials: 0, cells: Vec::new(), arrangements: Vec::new() });
        }
        let set = &mut self.sets[number];
        set.trials += 1;
        match set.arrangements.iter_mut().find(|(known, _)| known == ratings) {
            Some((_, trials)) => *trials += 1,
            None => set.arrangements.push((ratings.to_vec(), 1)),
        }
        number
    }

    /// Gives the number of the outcome `cell` of a rating `set`, adding it if it is new.
    pub fn add_cell(&mut self, set: usize, cell: usize) -> usize {
        let set = &mut self.sets[set];
        let position = set.find(cell).unwrap_or_else(|position| {
            set.cells.insert(position, (cell, self.count));
            self.count += 1;
            position
        });
        set.cells[position].1
    }

    /// Each outcome's frequency in so many `simulations` of its rating set.
    pub fn simulate(&self, simulator: &dyn Simulator, simulations: usize, seed: u64) -> Result<Vec<f64>> {
        let mut probabilities = vec![0.0; self.count];
        self.simulate_sets(&Vec::from_iter(0..self.sets.len()), simulator, simulations, seed, &mut probabilities)?;
        Ok(probabilities)
    }

    /// As [`simulate`](Self::simulate), replacing only the `probabilities` of these `sets`.
    pub fn simulate_sets(
        &self,
        sets: &[usize],
        simulator: &dyn Simulator,
        simulations: usize,
        seed: u64,
        probabilities: &mut [f64],
    ) -> Result<()> {
        let of_set =
            |&set: &usize| self.frequencies(&self.sets[set], simulator, simulations, SimRng::subseed(seed, set as u64));
        let frequencies: Vec<Vec<f64>> = sets.par_iter().map(of_set).collect::<Result<_>>()?;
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
                total += 1.0;
                if let Ok(position) = set.find(self.summary.cell(trial)) {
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
