//! Cell probabilities from one bank of episodes, for any item that gives the density of an observation.
//!
//! The bank's true values are drawn from a grid. A policy sees only samples, so an episode counts for any other
//! values by the likelihood of its samples under them. A value between two of the grid's is a mixture of the two.

use super::bank::{cells_of, rankings};
use crate::{
    behaviour::Agent,
    engine::{Block, Detail, Runner, Worlds, in_turn},
    error::{Error, Result},
    fit::{Bins, Outcomes},
    item::ItemBelief,
    models::Selection,
    policy::Policy,
    trial::RatingScale,
};
use std::array;

/// The trials of plain simulation that cost as much as one simulation of every rating set does here.
pub(super) const BUDGET_A_SIMULATION: usize = 25;
/// The values of the grid. Mixing neighbours adds about 1% to the variance of the ratings.
const GRID: usize = 16;

/// An outcome on one scale, and where each of its items lies on the grid: below which value, and how near it.
struct Wanted<const ITEMS: usize> {
    slot: usize,
    places: [(usize, f64); ITEMS],
}

/// For each of the `scales`, the probability of every outcome.
pub(super) fn reweight<I: ItemBelief, P: Policy<Selection<I>>>(
    outcomes: &Outcomes,
    agent: &Agent<Selection<I>, P>,
    scales: &[RatingScale],
    simulations: usize,
    seed: u64,
) -> Result<Vec<Vec<f64>>> {
    let value = |scale: usize, rating: f64| agent.value_on(scales[scale], rating);
    let all = (0..scales.len())
        .flat_map(|scale| outcomes.sets.iter().flat_map(move |set| set.ratings.iter().map(move |&r| value(scale, r))));
    let (low, high) = all.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), one| (low.min(one), high.max(one)));
    let grid: [f64; GRID] = array::from_fn(|at| (low + (high - low) * at as f64 / (GRID - 1) as f64).min(high));
    let runner = agent.runner(Worlds::Among(&grid), Detail::Evidence(&grid))?;
    let bank =
        Bank { outcomes, runner, grid, policies: agent.policies().len(), ms_per_sample: agent.ms_per_sample(), seed };
    let sums = match (outcomes.bins.as_deref(), agent.mdp().priors().len()) {
        (Some(bins), 2) => bank.weigh::<2>(bins, scales.len(), &value, simulations)?,
        (Some(bins), 3) => bank.weigh::<3>(bins, scales.len(), &value, simulations)?,
        _ => return Err(Error::Unsupported("reweighting needs two or three items, and the built-in summary".into())),
    };
    Ok(sums.chunks(outcomes.count()).map(<[f64]>::to_vec).collect())
}

struct Bank<'a> {
    outcomes: &'a Outcomes,
    runner: Runner<'a>,
    grid: [f64; GRID],
    policies: usize,
    ms_per_sample: f64,
    seed: u64,
}

impl Bank<'_> {
    /// The probability of every outcome on the first of so many `scales`, then on the next.
    fn weigh<const ITEMS: usize>(
        &self,
        bins: &Bins,
        scales: usize,
        value: &dyn Fn(usize, f64) -> f64,
        simulations: usize,
    ) -> Result<Vec<f64>> {
        let (count, rankings) = (self.outcomes.count(), rankings::<ITEMS>());
        let mut wanted: Vec<Vec<Wanted<ITEMS>>> = (0..self.outcomes.cells()).map(|_| Vec::new()).collect();
        for (scale, set) in (0..scales).flat_map(|scale| self.outcomes.sets.iter().map(move |set| (scale, set))) {
            let places = array::from_fn(|rank| self.place(value(scale, set.ratings[rank])));
            set.cells
                .iter()
                .for_each(|&(cell, outcome)| wanted[cell].push(Wanted { slot: scale * count + outcome, places }));
        }
        let weigh = |_, block: Block| {
            let mut sums = vec![0.0; scales * count];
            for position in 0..block.episodes.len() {
                let weights: [_; ITEMS] =
                    array::from_fn(|item| weights(&block.evidence_of(position)[item * GRID..][..GRID]));
                let (_, cells) = cells_of(&block, position, self.outcomes, bins, self.ms_per_sample, &rankings);
                for (ranking, cell) in rankings.iter().zip(cells) {
                    for Wanted { slot, places } in &wanted[cell] {
                        let of_item = |(&item, &(above, near)): (&usize, &(usize, f64))| {
                            near * weights[item][above] + (1.0 - near) * weights[item][above - 1]
                        };
                        sums[*slot] += ranking.iter().zip(places).map(of_item).product::<f64>();
                    }
                }
            }
            sums
        };
        // Uneven weights make an episode worth about half as much for each item.
        let (episodes, mut sums) = (simulations << ITEMS, vec![0.0; scales * count]);
        self.runner.run(self.seed, episodes as u64, in_turn(self.policies, self.seed), weigh, |own: Vec<f64>| {
            sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
        })?;
        Ok(sums.into_iter().map(|sum| (sum / (episodes * rankings.len()) as f64).min(1.0)).collect())
    }

    fn place(&self, value: f64) -> (usize, f64) {
        let above = self.grid.partition_point(|&node| node < value).clamp(1, GRID - 1);
        let gap = self.grid[above] - self.grid[above - 1];
        (above, if gap > 0.0 { (value - self.grid[above - 1]) / gap } else { 1.0 })
    }
}

/// The likelihood of one item's samples at each value of the grid, over its mean.
fn weights(evidence: &[f64]) -> [f64; GRID] {
    let top = evidence.iter().copied().fold(f64::MIN, f64::max);
    let likelihoods: [f64; GRID] = array::from_fn(|at| (evidence[at] - top).exp());
    let mean = likelihoods.iter().sum::<f64>() / GRID as f64;
    likelihoods.map(|likelihood| likelihood / mean)
}
