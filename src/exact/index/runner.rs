//! Episodes of the greedy index policy, in which a step touches only the item that is sampled.

use super::{Index, Standing};
use crate::{
    engine::tables::probe::draw_truth,
    error::Result,
    item::ItemBelief,
    math::argmax::{argmax, maximum},
    mdp::{Block, BlockRunner, Episode, Job, checked},
    models::Selection,
    rng::SimRng,
};

pub(super) struct Runner<'a, I> {
    policy: &'a Index<I>,
    mdp: &'a Selection<I>,
    /// Each item's standing in the prior: for the first look, and once another item is in focus.
    opening: Vec<Standing>,
    unseen: Vec<Standing>,
}

/// An item that has been looked at.
struct Seen<I: ItemBelief> {
    belief: I,
    count: usize,
    value: f64,
    nuisance: I::Nuisance,
    /// Its own random numbers, so that policies that look in another order still see the same samples.
    rng: SimRng,
}

impl<'a, I: ItemBelief> Runner<'a, I> {
    pub fn new(policy: &'a Index<I>, mdp: &'a Selection<I>) -> Self {
        let standings = |pays_switch: &dyn Fn(usize) -> bool| {
            mdp.priors()
                .iter()
                .enumerate()
                .map(|(item, prior)| policy.standing(item, 0, prior, pays_switch(item)))
                .collect()
        };
        Self {
            policy,
            mdp,
            opening: standings(&|item| mdp.costs()[item].charges_first_look()),
            unseen: standings(&|_| true),
        }
    }

    fn episode(&self, standings: &mut Vec<Standing>, seen: &mut [Option<Seen<I>>], rng: &mut SimRng) -> Episode {
        let (Self { policy, mdp, .. }, mut episode, mut focus) = (self, Episode::default(), None::<usize>);
        let (seed, mut opened) = (rng.index(usize::MAX) as u64, 0);
        standings.clone_from(&self.opening);
        seen.fill_with(|| None);
        // Each round starts with the item in focus, if any, no longer ahead of all others.
        while episode.samples < mdp.max_samples() {
            let item = argmax(standings.iter().map(Standing::index), rng);
            if standings[item].margin(policy.rival_level(standings, item)) <= 0.0 {
                break;
            }
            match focus.and_then(|left| Some((left, seen[left].as_ref()?))) {
                None => standings.clone_from(&self.unseen),
                Some((left, own)) => standings[left] = policy.standing(left, own.count, &own.belief, true),
            }
            let others = standings.iter().enumerate().filter(|&(other, _)| other != item);
            let (rival_index, rival_level) =
                (maximum(others.map(|(_, other)| other.index())), policy.rival_level(standings, item));
            let own = seen[item].get_or_insert_with(|| {
                opened += 1;
                let (belief, mut rng) = (mdp.priors()[item].clone(), SimRng::stream(seed, opened));
                let (value, nuisance) = draw_truth(&belief, &mut rng);
                Seen { belief, count: 0, value, nuisance, rng }
            });
            episode.fixations += usize::from(focus != Some(item));
            loop {
                episode.cost += mdp.costs()[item].of(item, focus.replace(item));
                own.belief = own.belief.update(own.belief.sample_observation(own.value, &own.nuisance, &mut own.rng));
                (own.count, episode.samples) = (own.count + 1, episode.samples + 1);
                let standing = policy.in_focus(item, own.count, &own.belief);
                if !(standing.index() > rival_index
                    && standing.margin(rival_level) > 0.0
                    && episode.samples < mdp.max_samples())
                {
                    standings[item] = standing;
                    break;
                }
            }
        }
        let choice = argmax(standings.iter().map(|standing| standing.mean), rng);
        let utility = seen[choice].as_ref().map_or_else(|| draw_truth(&mdp.priors()[choice], rng).0, |own| own.value);
        Episode { choice, stop_value: maximum(standings.iter().map(|standing| standing.mean)), utility, ..episode }
    }
}

impl<I: ItemBelief> BlockRunner for Runner<'_, I> {
    fn block_size(&self) -> u64 {
        512
    }

    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        let (mut standings, mut seen) = (Vec::new(), Vec::from_iter(self.unseen.iter().map(|_| None)));
        let mut block = Block::default();
        for job in jobs {
            let episode = self.episode(&mut standings, &mut seen, &mut SimRng::stream(seed, job.stream));
            checked("stop value", episode.stop_value, &standings)?;
            block.episodes.push(episode);
        }
        Ok(block)
    }
}
