//! Cell probabilities for every rating set and rating scale, from one bank of Gaussian episodes.

use super::bank::{Bank, Proposal};
use crate::{
    behaviour::Agent,
    engine::simd::BumpSums,
    error::{Error, Result},
    fit::{Bins, Outcomes},
    math::stats::Moments,
    models::{Gaussian, Selection},
    parallel,
    policy::Policy,
    rng::SimRng,
    trial::RatingScale,
};
use std::{array, collections::HashMap};

/// The proposal's standard deviation, against that of the values that it must cover.
const PROPOSAL_WIDTH: f64 = 1.2;
/// Values that agree this closely share their total weight and effective sample size. The total has the same
/// expectation everywhere, and its error varies slowly.
const NEIGHBOURHOOD: f64 = 0.5;
/// The most episodes in memory at once.
const MAX_ROUND: usize = 25_000;
/// The most episodes in a bank, for each simulation asked for.
const MAX_BANK: usize = 6;
/// A rating set left with less than this share of the simulations asked for is simulated directly.
const THIN: f64 = 0.1;

/// For each of the `scales`, which differ only in origin, the probability of every outcome.
///
/// The bank grows until the trials' harmonic mean effective sample size reaches `simulations`.
pub(super) fn reweight<P: Policy<Selection<Gaussian>>>(
    outcomes: &Outcomes,
    agent: &Agent<Selection<Gaussian>, P>,
    scales: &[RatingScale],
    simulations: usize,
    seed: u64,
) -> Result<Vec<Vec<f64>>> {
    let (priors, costs) = (agent.mdp().priors(), agent.mdp().costs());
    let symmetric = priors.iter().all(|prior| *prior == priors[0])
        && costs.iter().all(|cost| *cost == costs[0])
        && agent.policies().iter().all(P::is_symmetric)
        && outcomes.sets.iter().all(|set| set.ratings.len() == priors.len());
    match (outcomes.bins.as_deref().filter(|_| symmetric), priors.len()) {
        (Some(bins), 2) => Tally::<2>::new(outcomes, scales).run(agent, bins, simulations, seed),
        (Some(bins), 3) => Tally::<3>::new(outcomes, scales).run(agent, bins, simulations, seed),
        _ => Err(Error::Unsupported(
            "reweighting needs two or three alike items, symmetric policies and the built-in summary; \
             simulate directly instead"
                .into(),
        )),
    }
}

/// The weight of a bank so far: in all, and in the cell of each outcome.
struct Tally<'a, const ITEMS: usize> {
    outcomes: &'a Outcomes,
    scales: &'a [RatingScale],
    /// For each rating set and then each scale, the neighbourhood that its values lie in.
    neighbourhood_of: Vec<usize>,
    /// At the centre of each neighbourhood, the weight of all episodes.
    totals: BumpSums<ITEMS>,
    /// For each cell, the rating set and number of each outcome in it.
    wanted: Vec<Vec<(usize, usize)>>,
    /// For each cell, and in it each outcome and then each scale, the weight of the cell's episodes.
    in_cells: Vec<BumpSums<ITEMS>>,
}

impl<'a, const ITEMS: usize> Tally<'a, ITEMS> {
    fn new(outcomes: &'a Outcomes, scales: &'a [RatingScale]) -> Self {
        let values = |set: usize, scale: &RatingScale| -> [f64; ITEMS] {
            array::from_fn(|rank| scale.value(outcomes.sets[set].ratings[rank]))
        };
        let (mut known, mut centres, mut wanted) = (HashMap::new(), Vec::new(), vec![Vec::new(); outcomes.cells()]);
        let mut neighbourhood_of = Vec::new();
        for (number, set) in outcomes.sets.iter().enumerate() {
            for scale in scales {
                let place = values(number, scale).map(|value| (value / NEIGHBOURHOOD).round() as i64);
                neighbourhood_of.push(*known.entry(place).or_insert_with(|| {
                    centres.push(place.map(|steps| steps as f64 * NEIGHBOURHOOD));
                    centres.len() - 1
                }));
            }
            set.cells.iter().for_each(|&(cell, outcome)| wanted[cell].push((number, outcome)));
        }
        let in_cell = |wanted: &Vec<(usize, usize)>| {
            BumpSums::at(wanted.iter().flat_map(|&(set, _)| scales.iter().map(move |scale| values(set, scale))))
        };
        let (totals, in_cells) = (BumpSums::at(centres.into_iter()), wanted.iter().map(in_cell).collect());
        Self { outcomes, scales, neighbourhood_of, totals, wanted, in_cells }
    }

    fn run<P: Policy<Selection<Gaussian>>>(
        mut self,
        agent: &Agent<Selection<Gaussian>, P>,
        bins: &Bins,
        simulations: usize,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>> {
        let (proposal, floor) = (self.proposal(), (THIN * simulations as f64).ceil());
        let round = simulations.div_ceil(2).min(MAX_ROUND);
        for index in 0..(MAX_BANK * simulations / round) as u64 {
            let bank = Bank::simulate(agent, self.outcomes, bins, proposal, round, SimRng::subseed(seed, index))?;
            self.totals.add(&bank.weights);
            parallel::map(self.in_cells.iter_mut().enumerate(), |(cell, sums)| sums.add(bank.in_cell(cell)));
            if (0..self.scales.len()).all(|scale| self.mean_sample_size(scale, floor) >= simulations as f64) {
                break;
            }
        }
        let on_scale = |scale: usize| {
            let mut probabilities = self.probabilities(scale);
            let is_thin = |&set: &usize| self.sample_size(set, scale) < floor;
            let thin: Vec<usize> = (0..self.outcomes.sets.len()).filter(is_thin).collect();
            let (rescaled, seed) = (agent.rescaled(self.scales[scale]), SimRng::subseed(seed, u64::MAX));
            self.outcomes.simulate_sets(&thin, &rescaled, floor as usize, seed, &mut probabilities)?;
            Ok(probabilities)
        };
        (0..self.scales.len()).map(on_scale).collect()
    }

    /// Somewhat wider than the trials' values on all scales.
    fn proposal(&self) -> Proposal {
        let mut values = Moments::default();
        for (scale, set) in self.scales.iter().flat_map(|scale| self.outcomes.sets.iter().map(move |set| (scale, set)))
        {
            set.ratings.iter().for_each(|&rating| values.merge(Moments::repeated(scale.value(rating), set.trials)));
        }
        Proposal { mean: values.mean, sd: PROPOSAL_WIDTH * values.variance().sqrt().max(0.1) }
    }

    /// The sum of the weights of all episodes for a rating set, and of their squares.
    fn total(&self, set: usize, scale: usize) -> (f64, f64) {
        self.totals.get(self.neighbourhood_of[set * self.scales.len() + scale])
    }

    /// The number of direct simulations that the bank is worth to a rating set (Kish's effective sample size).
    fn sample_size(&self, set: usize, scale: usize) -> f64 {
        let (sum, squares) = self.total(set, scale);
        if squares > 0.0 { sum * sum / squares } else { 0.0 }
    }

    fn mean_sample_size(&self, scale: usize, floor: f64) -> f64 {
        let trials = self.outcomes.sets.iter().map(|set| set.trials as f64);
        let variances =
            trials.clone().enumerate().map(|(set, trials)| trials / self.sample_size(set, scale).max(floor));
        trials.sum::<f64>() / variances.sum::<f64>()
    }

    fn probabilities(&self, scale: usize) -> Vec<f64> {
        let mut probabilities = vec![0.0; self.outcomes.count()];
        for (wanted, sums) in self.wanted.iter().zip(&self.in_cells) {
            for (position, &(set, outcome)) in wanted.iter().enumerate() {
                let (weight, _) = sums.get(position * self.scales.len() + scale);
                probabilities[outcome] = (weight / self.total(set, scale).0).min(1.0);
            }
        }
        probabilities
    }
}
