//! Episodes of the greedy index policy, in which a step touches only the item that is sampled, and a switch only
//! the items that have been.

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
    pools: Vec<Pool>,
    prior_means: Vec<f64>,
}

/// Items that are identical until they are looked at.
struct Pool {
    items: Vec<usize>,
    /// Their standing for the first look, and once another item is in focus.
    opening: Standing,
    unseen: Standing,
}

/// Two items of a pool stand for all that are left in it, so that each has the other as a rival.
enum Contender<I: ItemBelief> {
    FromPool(usize),
    Seen(Seen<I>),
}

struct Seen<I: ItemBelief> {
    item: usize,
    belief: I,
    count: usize,
    value: f64,
    nuisance: I::Nuisance,
    /// Its own random numbers, so that policies that look in another order still see the same samples.
    rng: SimRng,
}

/// The state of an episode, whose memory the next one uses again.
struct Field<I: ItemBelief> {
    contenders: Vec<Contender<I>>,
    standings: Vec<Standing>,
    /// The items that are left in each pool.
    left: Vec<Vec<usize>>,
    means: Vec<f64>,
}

impl<'a, I: ItemBelief> Runner<'a, I> {
    pub fn new(policy: &'a Index<I>, mdp: &'a Selection<I>) -> Self {
        let (prior_means, mut pools) = (Vec::from_iter(mdp.priors().iter().map(I::mean)), Vec::<Pool>::new());
        for (item, prior) in mdp.priors().iter().enumerate() {
            let is_alike = |other: usize| {
                std::ptr::eq(policy.kinds.of(other), policy.kinds.of(item)) && prior_means[other] == prior_means[item]
            };
            match pools.iter_mut().find(|pool| is_alike(pool.items[0])) {
                Some(pool) => pool.items.push(item),
                None => {
                    let opening = policy.standing(item, 0, prior, mdp.costs()[item].charges_first_look());
                    pools.push(Pool { items: vec![item], opening, unseen: policy.standing(item, 0, prior, true) });
                }
            }
        }
        Self { policy, mdp, pools, prior_means }
    }

    fn reset(&self, field: &mut Field<I>) {
        field.contenders.clear();
        field.standings.clear();
        field.means.clone_from(&self.prior_means);
        for (number, pool) in self.pools.iter().enumerate() {
            field.left[number].clone_from(&pool.items);
            field.contenders.extend(pool.items.iter().take(2).map(|_| Contender::FromPool(number)));
            field.standings.extend(pool.items.iter().take(2).map(|_| pool.opening));
        }
    }

    /// Makes the contender at `position` an item of its own, if it is not one yet.
    fn open(&self, field: &mut Field<I>, position: usize, rng: &mut SimRng, own_rng: impl FnOnce() -> SimRng) {
        let Contender::FromPool(pool) = field.contenders[position] else { return };
        let (drawn, mut own_rng) = (rng.index(field.left[pool].len()), own_rng());
        let item = field.left[pool].swap_remove(drawn);
        let belief = self.mdp.priors()[item].clone();
        let (value, nuisance) = draw_truth(&belief, &mut own_rng);
        field.contenders[position] = Contender::Seen(Seen { item, belief, count: 0, value, nuisance, rng: own_rng });
        if field.left[pool].len() >= 2 {
            field.contenders.push(Contender::FromPool(pool));
            field.standings.push(self.pools[pool].unseen);
        }
    }

    fn standing_out_of_focus(&self, contender: &Contender<I>) -> Standing {
        match contender {
            Contender::FromPool(pool) => self.pools[*pool].unseen,
            Contender::Seen(seen) => self.policy.standing(seen.item, seen.count, &seen.belief, true),
        }
    }

    fn episode(&self, field: &mut Field<I>, rng: &mut SimRng) -> Episode {
        let (Self { policy, mdp, .. }, mut episode) = (self, Episode::default());
        let (seed, mut opened, mut last_position, mut focus) = (rng.index(usize::MAX) as u64, 0, None, None);
        self.reset(field);
        // A round is a run of samples of one item, until it is no longer ahead of all others.
        while episode.samples < mdp.max_samples() {
            let position = argmax(field.standings.iter().map(Standing::index), rng);
            if field.standings[position].margin(policy.rivals(&field.standings, position).1) <= 0.0 {
                break;
            }
            for left in last_position.replace(position).map_or(0..field.standings.len(), |last| last..last + 1) {
                field.standings[left] = self.standing_out_of_focus(&field.contenders[left]);
            }
            self.open(field, position, rng, || {
                opened += 1;
                SimRng::stream(seed, opened)
            });
            let (rival_index, rival_level) = policy.rivals(&field.standings, position);
            let Contender::Seen(own) = &mut field.contenders[position] else { break };
            episode.fixations += usize::from(focus != Some(own.item));
            field.standings[position] = loop {
                episode.cost += mdp.costs()[own.item].of(own.item, focus.replace(own.item));
                own.belief = own.belief.update(own.belief.sample_observation(own.value, &own.nuisance, &mut own.rng));
                (own.count, episode.samples) = (own.count + 1, episode.samples + 1);
                let standing = policy.in_focus(own.item, own.count, &own.belief);
                let goes_on = standing.index() > rival_index && standing.margin(rival_level) > 0.0;
                if !goes_on || episode.samples == mdp.max_samples() {
                    break standing;
                }
            };
            field.means[own.item] = own.belief.mean();
        }
        let stop_value = maximum(field.means.iter().copied());
        let choice = argmax(field.means.iter().copied(), rng);
        let seen = field.contenders.iter().find_map(|contender| match contender {
            Contender::Seen(seen) if seen.item == choice => Some(seen.value),
            _ => None,
        });
        Episode {
            choice,
            stop_value,
            utility: seen.unwrap_or_else(|| draw_truth(&mdp.priors()[choice], rng).0),
            ..episode
        }
    }
}

impl<I: ItemBelief> BlockRunner for Runner<'_, I> {
    fn block_size(&self) -> u64 {
        512
    }

    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        let left = vec![Vec::new(); self.pools.len()];
        let mut field = Field { contenders: Vec::new(), standings: Vec::new(), left, means: Vec::new() };
        let mut block = Block::default();
        for job in jobs {
            let episode = self.episode(&mut field, &mut SimRng::stream(seed, job.stream));
            checked("stop value", episode.stop_value, &field.means)?;
            block.episodes.push(episode);
        }
        Ok(block)
    }
}
