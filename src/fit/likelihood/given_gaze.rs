//! The likelihood of choice and response time once the gaze is known, on which a model that predicts gaze can meet
//! one that is given it.

use super::{
    Observation, Outcomes, Scorer, Simulation, log_frequencies,
    summary::{Edges, rank},
};
use crate::{
    error::{Error, Result},
    fit::parameter::Values,
    math::{argmax::Leaders, stats::Estimate},
    parallel,
    rng::SimRng,
    trial::{Dataset, ResponseTimes, Simulator, Trial},
};

/// Counts the cells of choice and time among the simulated trials whose gaze is of the same kind as the real one's.
pub(crate) struct GivenGaze<F> {
    ranks: Edges,
    shares: Edges,
    times: Edges,
    /// Whether ranks are pooled, and so no longer say if the item seen longest was chosen.
    is_pooled: bool,
    response_times: Option<ResponseTimes>,
    /// Only to tell the sets of ratings.
    outcomes: Outcomes,
    /// For each set of ratings, its trials with the numbers of their outcomes.
    sets: Vec<Vec<(usize, Trial)>>,
    count: usize,
    simulator: F,
}

impl<F> GivenGaze<F> {
    /// For `dataset`, whose empty `outcomes` these are. `simulator` makes one for some values and a seed.
    pub fn new(dataset: &Dataset, outcomes: Outcomes, simulator: F) -> Self {
        let ranks = Edges::of_ranks(dataset.items());
        Self {
            is_pooled: ranks.bins() < dataset.items(),
            ranks,
            shares: Edges::at_quantiles(3, dataset.trials(), |trial| trial.gaze_share(seen_longest(trial))),
            times: Edges::at_quantiles(5, dataset.trials(), Trial::time_ms),
            response_times: ResponseTimes::of(dataset),
            outcomes,
            sets: Vec::new(),
            count: 0,
            simulator,
        }
    }

    fn cell_count(&self) -> usize {
        (1 + usize::from(self.is_pooled)) * self.ranks.bins() * self.times.bins()
    }

    /// The kind of gaze in `trial`, and its cell if it took `time_ms`.
    fn place(&self, trial: &Trial, time_ms: f64) -> (usize, usize) {
        let longest = seen_longest(trial);
        let by_rank = |cell, item| self.ranks.refine(cell, rank(trial.ratings(), item) as f64);
        let choice = by_rank(usize::from(self.is_pooled && trial.choice() == longest), trial.choice());
        (self.shares.refine(by_rank(0, longest), trial.gaze_share(longest)), self.times.refine(choice, time_ms))
    }

    /// The score of each trial of one `set`, from about `count` simulations in all.
    fn score_set(
        &self,
        set: &[(usize, Trial)],
        simulator: &dyn Simulator,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Estimate>> {
        let (cells, rng) = (self.cell_count(), &mut SimRng::stream(seed, u64::MAX));
        let mut tally = vec![vec![0.0; cells]; self.ranks.bins() * self.shares.bins()];
        let mut design = Vec::from_iter(set.iter().map(|(_, trial)| trial));
        design.sort_by_cached_key(|trial| Vec::from_iter(trial.ratings().iter().map(|rating| rating.to_bits())));
        for (index, alike) in (0..).zip(design.chunk_by(|a, b| a.ratings() == b.ratings())) {
            simulator.answer(alike, count.div_ceil(set.len()), SimRng::subseed(seed, index), &mut |trial| {
                let time_ms = self.response_times.map_or_else(|| trial.time_ms(), |times| times.draw(trial, rng));
                let (kind, cell) = self.place(trial, time_ms);
                tally[kind][cell] += 1.0;
            })?;
        }
        let score = |(_, trial): &(usize, Trial)| {
            let (kind, cell) = self.place(trial, trial.time_ms());
            // One imagined trial, spread over the cells, speaks for a kind of gaze that the model never shows.
            let all = tally[kind].iter().sum::<f64>() + 1.0;
            log_frequencies(&[(tally[kind][cell] + 1.0 / cells as f64) / all], all as usize)[0]
        };
        Ok(set.iter().map(score).collect())
    }
}

fn seen_longest(trial: &Trial) -> usize {
    Leaders::of((0..trial.ratings().len()).map(|item| trial.dwell_ms(item))).leader
}

impl<F: Fn(&[f64], u64) -> Result<Box<dyn Simulator>> + Send + Sync> Scorer for GivenGaze<F> {
    fn method(&self) -> &str {
        "given-gaze"
    }

    fn add(&mut self, observation: Observation<'_>) -> Result<usize> {
        let Observation::Choice(trial) = observation else {
            return Err(Error::Unsupported("a score that is given the gaze needs whole trials with a choice".into()));
        };
        let set = self.outcomes.add_ratings(trial.ratings());
        self.sets.resize_with(self.outcomes.sets.len(), Vec::new);
        self.sets[set].push((self.count, trial.clone()));
        self.count += 1;
        Ok(self.count - 1)
    }

    fn score(&self, settings: &[Values], simulation: Simulation) -> Result<Vec<Vec<Estimate>>> {
        let Simulation { count, policy_seed, trial_seed } = simulation;
        let at = |values: &Values| {
            let simulator = (self.simulator)(values, policy_seed)?;
            let of_set = |(number, set): (usize, &Vec<_>)| {
                self.score_set(set, &simulator, count, SimRng::subseed(trial_seed, number as u64))
            };
            let by_set = parallel::try_map(self.sets.iter().enumerate(), of_set)?;
            let mut scores = vec![Estimate::new(0.0, 0.0); self.count];
            for ((outcome, _), score) in self.sets.iter().flatten().zip(by_set.into_iter().flatten()) {
                scores[*outcome] = score;
            }
            Ok(scores)
        };
        settings.iter().map(at).collect()
    }

    fn simulations(&self, budget: usize) -> usize {
        self.outcomes.affordable(budget)
    }

    fn cells(&self) -> Option<usize> {
        Some(self.cell_count())
    }
}
