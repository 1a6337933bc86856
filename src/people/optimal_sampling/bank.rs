//! Episodes in worlds of every kind, with what is needed to weigh them for any one world.
//!
//! A policy sees only samples, so an episode's probability depends on the true values only through the
//! likelihood of its samples. For Gaussian samples that is a Gaussian bump in each item's value.

use crate::{
    behaviour::Agent,
    engine::{Block, Detail, Worlds, in_turn, simd::Bump},
    error::Result,
    fit::{Bins, Outcomes, likelihood::summary::share},
    item::ItemBelief,
    mdp::MetalevelMdp,
    models::{Costs, Gaussian, Selection},
    policy::Policy,
};
use std::{array, f64::consts::LOG2_E};

/// The Gaussian that a bank's true values are drawn from.
#[derive(Clone, Copy)]
pub(super) struct Proposal {
    pub mean: f64,
    pub sd: f64,
}

/// Episodes under every relabelling of their items, sorted by the cell that they then fall in.
pub(super) struct Bank<const ITEMS: usize> {
    pub weights: Vec<Bump<ITEMS>>,
    /// Where each cell starts among the weights, and where the last ends.
    starts: Vec<usize>,
}

impl<const ITEMS: usize> Bank<ITEMS> {
    pub fn simulate<P: Policy<Selection<Gaussian>>>(
        agent: &Agent<Selection<Gaussian>, P>,
        outcomes: &Outcomes,
        bins: &Bins,
        proposal: Proposal,
        episodes: usize,
        seed: u64,
    ) -> Result<Self> {
        let prior = agent.mdp().priors()[0];
        let wide = Gaussian::new(proposal.mean, proposal.sd.powi(-2), prior.sigma())?;
        let wide = Selection::new(vec![wide; ITEMS], Costs::new(0.0, 0.0)?, 0)?.initial_belief();
        let runner = agent.runner(Worlds::DrawnFrom(&wide), Detail::Looks)?;
        let rankings = rankings::<ITEMS>();
        let relabel = |_, block: Block| {
            let mut entries = Vec::with_capacity(block.episodes.len() * rankings.len());
            for position in 0..block.episodes.len() {
                let (counts, cells) = cells_of(&block, position, outcomes, bins, agent.ms_per_sample(), &rankings);
                let weight = weight(prior, proposal, counts, &block.final_means[position * ITEMS..]);
                let entry = |(ranking, cell): (&[usize; ITEMS], usize)| {
                    (cell as u32, Bump { axes: ranking.map(|item| weight.axes[item]), ..weight })
                };
                entries.extend(rankings.iter().zip(cells).map(entry));
            }
            entries
        };
        let mut blocks = Vec::new();
        runner
            .run(seed, episodes as u64, in_turn(agent.policies().len(), seed), relabel, |block| blocks.push(block))?;
        Ok(Self::sorted(&blocks, outcomes.cells()))
    }

    pub fn in_cell(&self, cell: usize) -> &[Bump<ITEMS>] {
        &self.weights[self.starts[cell]..self.starts[cell + 1]]
    }

    /// A counting sort.
    fn sorted(blocks: &[Vec<(u32, Bump<ITEMS>)>], cells: usize) -> Self {
        let mut starts = vec![0; cells + 1];
        blocks.iter().flatten().for_each(|&(cell, _)| starts[cell as usize + 1] += 1);
        (0..cells).for_each(|cell| starts[cell + 1] += starts[cell]);
        let (mut next, mut weights) = (starts.clone(), vec![Bump::FLAT; starts[cells]]);
        for &(cell, weight) in blocks.iter().flatten() {
            weights[next[cell as usize]] = weight;
            next[cell as usize] += 1;
        }
        Self { weights, starts }
    }
}

/// The samples of each item in the episode at `position`, and its cell if the items' ratings had each of `rankings`.
pub(super) fn cells_of<const ITEMS: usize>(
    block: &Block,
    position: usize,
    outcomes: &Outcomes,
    bins: &Bins,
    ms_per_sample: f64,
    rankings: &[[usize; ITEMS]],
) -> ([u32; ITEMS], impl Iterator<Item = usize>) {
    let (episode, mut counts) = (&block.episodes[position], [0_u32; ITEMS]);
    block.looks_of(position).iter().for_each(|&item| counts[item as usize] += 1);
    let total_ms = episode.samples as f64 * ms_per_sample;
    let shares = counts.map(|count| share(f64::from(count) * ms_per_sample, total_ms));
    let total_ms = if total_ms > 0.0 { total_ms + outcomes.lag_ms(position) } else { 0.0 };
    let (pace, late) = (bins.pace(episode.fixations, total_ms), outcomes.late_cell(|| total_ms));
    let cell = move |ranking: &[usize; ITEMS]| {
        let chosen_rank = ranking.iter().take_while(|&&item| item != episode.choice).count();
        late.unwrap_or_else(|| bins.cell_at(pace, chosen_rank, ranking.iter().map(|&item| shares[item])))
    };
    (counts, rankings.iter().map(cell))
}

/// The likelihood of an episode's samples as a function of the true values, over its average under the proposal.
fn weight<const ITEMS: usize>(prior: Gaussian, proposal: Proposal, counts: [u32; ITEMS], means: &[f64]) -> Bump<ITEMS> {
    let (mut narrowing, mut surprise) = (1.0, 0.0);
    let axes = array::from_fn(|item| {
        let precision = f64::from(counts[item]) / prior.sigma().powi(2);
        let pull = means[item] * (prior.precision() + precision) - prior.mean() * prior.precision();
        let sample_mean = if counts[item] == 0 { 0.0 } else { pull / precision };
        let widening = 1.0 + precision * proposal.sd.powi(2);
        narrowing *= widening;
        surprise += precision * (sample_mean - proposal.mean).powi(2) / widening;
        let slope = (0.5 * LOG2_E * precision).sqrt();
        [slope as f32, (-slope * sample_mean) as f32]
    });
    Bump { axes, log2_height: (0.5 * (narrowing.log2() + LOG2_E * surprise)) as f32 }
}

/// Every order of the items.
pub(super) fn rankings<const ITEMS: usize>() -> Vec<[usize; ITEMS]> {
    let digits = |code: usize| array::from_fn(|rank| code / ITEMS.pow(rank as u32) % ITEMS);
    let is_order = |ranking: &[usize; ITEMS]| (0..ITEMS).all(|item| ranking.contains(&item));
    (0..ITEMS.pow(ITEMS as u32)).map(digits).filter(is_order).collect()
}
