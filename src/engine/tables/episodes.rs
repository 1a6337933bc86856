//! Blocks of episodes. Beliefs are updated, and observations drawn, by the model's own methods.

use super::{
    Tables,
    board::Board,
    probe::{Place, draw_truth},
};
use crate::{
    engine::resolution::Resolution,
    error::{Error, Result},
    item::{ItemBelief, ItemRequest, ItemWorlds, weigh},
    math::argmax::{argmax, maximum},
    mdp::{Block, BlockRunner, BmpsWeights, Detail, Episode, Job, checked},
    rng::SimRng,
};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The smallest difference in the value of computation that the curves resolve, in prior spreads.
const RESOLUTION: f64 = 1e-4;

/// The episodes in flight.
const LANES: usize = 32;

/// The policies of a request, as far as the tables are fine enough for them.
pub struct Policies {
    served: Vec<Option<BmpsWeights>>,
    /// The widest prior spread.
    unit: f64,
}

impl Policies {
    /// Declines the `request` if the tables are too coarse for them all.
    pub fn of<I: ItemBelief>(request: &ItemRequest<'_, I>) -> Result<Self> {
        let unit = maximum(request.priors.iter().map(I::spread));
        let resolution = Resolution { difference: RESOLUTION * unit, item_weight: RESOLUTION };
        let is_served = |policy: &BmpsWeights| request.costs.iter().all(|&costs| resolution.serves(policy, costs));
        let served: Vec<_> = request.checked_bmps()?.iter().map(|&policy| Some(policy).filter(is_served)).collect();
        if served.iter().all(Option::is_none) {
            return Err(Error::Unsupported("the policy acts on differences too small for them".into()));
        }
        Ok(Self { served, unit })
    }
}

pub struct Episodes<'a, I: ItemBelief> {
    request: ItemRequest<'a, I>,
    tables: &'a Tables,
    policies: Policies,
    /// The decisions so far, and those of them that took an integral.
    decisions: [AtomicU64; 2],
}

/// One item's part in an episode. It has random numbers of its own, so that its third sample is the same whichever
/// policy asks for it, and whenever.
struct Source<I: ItemBelief> {
    value: f64,
    nuisance: I::Nuisance,
    rng: SimRng,
    count: usize,
}

/// One episode in flight, as far as it is not on the board.
struct Lane<I: ItemBelief> {
    /// That of its job in the block.
    position: usize,
    key: u64,
    beliefs: Vec<I>,
    /// Drawn when an item is first wanted, since of many items most never are.
    sources: Vec<Option<Source<I>>>,
    episode: Episode,
    expected_gain: f64,
    focus: Option<usize>,
    /// That of the item in focus.
    count: usize,
    looks: Vec<u32>,
}

impl<I: ItemBelief> BlockRunner for Episodes<'_, I> {
    fn block_size(&self) -> u64 {
        (2048 / self.request.priors.len()).clamp(LANES, 512) as u64
    }

    fn serves(&self, policy: usize) -> bool {
        self.policies.served[policy].is_some()
    }

    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        let ItemRequest { priors: beliefs, costs, max_samples, detail, .. } = self.request;
        let (mut block, mut live) =
            (empty_block(jobs.len(), beliefs.len(), detail), Vec::from_iter(0..LANES.min(jobs.len())));
        let mut board = Board::new(self.tables, costs, self.policies.unit, live.len());
        let mut lanes: Vec<_> = live.iter().map(|_| Lane::new(beliefs)).collect();
        let mut waiting = jobs.iter().enumerate();
        let mut admit = |index: usize, lane: &mut Lane<I>, board: &mut _| {
            let (position, job) = waiting.next()?;
            lane.start(beliefs, position, SimRng::subseed(seed, job.stream));
            Board::start(board, index, self.policies.served[job.policy].as_ref()?, lane.key);
            Some(())
        };
        live.retain(|&index| admit(index, &mut lanes[index], &mut board).is_some());
        let (mut sampled, mut ended) = (Vec::with_capacity(LANES), Vec::with_capacity(LANES));
        while !live.is_empty() {
            board.decide(&live, &|index| &lanes[index].beliefs)?;
            for &index in &live {
                let (lane, look) = (&mut lanes[index], board.take_look(index));
                look.map_or(Ok(()), |look| self.sample(lane, look, &mut block.evidence))?;
                match look {
                    Some((item, _)) if lane.episode.samples < max_samples => sampled.push((index, item)),
                    _ => ended.push(index),
                }
            }
            for (index, item) in sampled.drain(..) {
                let Lane { beliefs, count, .. } = &lanes[index];
                board.update(index, &beliefs[item], checked_place(&beliefs[item])?, *count);
            }
            for index in ended.drain(..) {
                self.record(&mut lanes[index], &mut block)?;
                if admit(index, &mut lanes[index], &mut board).is_none() {
                    live.retain(|&other| other != index);
                }
            }
        }
        self.decisions.iter().zip(board.decisions).for_each(|(total, part)| _ = total.fetch_add(part, Relaxed));
        Ok(block)
    }

    fn remark(&self) -> Option<String> {
        let [all, integrated] = [0, 1].map(|kind| self.decisions[kind].load(Relaxed) as f64);
        (integrated >= 1e-3 * all.max(1.0))
            .then(|| format!("{:.1}% of decisions were beyond them, and were integrated", 100.0 * integrated / all))
    }
}

impl<'a, I: ItemBelief> Episodes<'a, I> {
    pub fn new(request: ItemRequest<'a, I>, tables: &'a Tables, policies: Policies) -> Self {
        Self { request, tables, policies, decisions: Default::default() }
    }

    /// Takes one sample of `item`, which has this `myopic` VOI, adding to the block's `evidence` if that is wanted.
    #[inline(always)]
    fn sample(&self, lane: &mut Lane<I>, (item, myopic): (usize, f64), evidence: &mut [f64]) -> Result<()> {
        let (items, ItemRequest { costs, detail, .. }) = (lane.beliefs.len(), &self.request);
        let switches = lane.focus != Some(item);
        let price = [costs[item].of(item, Some(item)), costs[item].of(item, lane.focus.map(|_| item + 1))];
        lane.episode.cost += price[usize::from(switches)];
        lane.episode.samples += 1;
        lane.episode.fixations += usize::from(switches);
        (lane.focus, lane.expected_gain) = (Some(item), lane.expected_gain + myopic);

        let (belief, source) = (&mut lane.beliefs[item], self.source(&mut lane.sources[item], item, lane.key)?);
        let observation = belief.sample_observation(source.value, &source.nuisance, &mut source.rng);
        if detail.has_looks() {
            lane.looks.push(item as u32);
        }
        if let Detail::Evidence(values) = detail {
            weigh(belief, &observation, values, &mut evidence[(lane.position * items + item) * values.len()..])?;
        }
        (*belief, source.count) = (belief.update(observation), source.count + 1);
        lane.count = source.count;
        Ok(())
    }

    /// Notes how an episode ended.
    fn record(&self, lane: &mut Lane<I>, block: &mut Block) -> Result<()> {
        lane.focus.map_or(Ok(()), |item| checked_place(&lane.beliefs[item]).map(drop))?;
        let (position, means) = (lane.position, || lane.beliefs.iter().map(I::mean));
        let choice = argmax(means(), &mut SimRng::new(lane.key));
        let utility = self.source(&mut lane.sources[choice], choice, lane.key)?.value;
        block.episodes[position] = Episode { choice, stop_value: lane.beliefs[choice].mean(), utility, ..lane.episode };
        if self.request.detail == Detail::ExpectedGain {
            block.expected_gains[position] = lane.expected_gain;
        } else if self.request.detail.has_looks() {
            block.set_looks(position, &lane.looks);
            lane.looks.clear();
            block.final_means[position * lane.beliefs.len()..]
                .iter_mut()
                .zip(means())
                .for_each(|(slot, mean)| *slot = mean);
        }
        Ok(())
    }

    #[inline(always)]
    fn source<'s>(&self, slot: &'s mut Option<Source<I>>, item: usize, key: u64) -> Result<&'s mut Source<I>> {
        match slot {
            Some(source) => Ok(source),
            None => Ok(slot.insert(self.draw(item, key)?)),
        }
    }

    fn draw(&self, item: usize, key: u64) -> Result<Source<I>> {
        let (prior, mut rng) = (&self.request.priors[item], SimRng::stream(key, item as u64));
        let given = |value, rng: &mut SimRng| (value, prior.sample_nuisance(value, rng));
        let (value, nuisance) = match self.request.worlds {
            ItemWorlds::DrawnFrom(beliefs) => {
                let (value, nuisance) = draw_truth(&beliefs[item], &mut rng);
                (checked("true value (`sample_value`)", value, &beliefs[item])?, nuisance)
            }
            ItemWorlds::Fixed(values, nuisances) => (values[item], nuisances[item].clone()),
            ItemWorlds::Values(values) => given(values[item], &mut rng),
            ItemWorlds::Among(values) => given(values[rng.index(values.len())], &mut rng),
        };
        Ok(Source { value, nuisance, rng, count: 0 })
    }
}

impl<I: ItemBelief> Lane<I> {
    fn new(priors: &[I]) -> Self {
        Self {
            position: 0,
            key: 0,
            beliefs: priors.to_vec(),
            sources: priors.iter().map(|_| None).collect(),
            episode: Episode::default(),
            expected_gain: 0.0,
            focus: None,
            count: 0,
            looks: Vec::new(),
        }
    }

    fn start(&mut self, priors: &[I], position: usize, key: u64) {
        (self.position, self.key) = (position, key);
        (self.episode, self.expected_gain, self.focus) = Default::default();
        for ((belief, prior), source) in self.beliefs.iter_mut().zip(priors).zip(&mut self.sources) {
            if source.take().is_some() {
                belief.clone_from(prior);
            }
        }
    }
}

/// A block with room for so many `jobs`, in any order.
fn empty_block(jobs: usize, items: usize, detail: Detail<'_>) -> Block {
    let with_looks = if detail.has_looks() { jobs } else { 0 };
    Block {
        episodes: vec![Episode::default(); jobs],
        expected_gains: vec![0.0; if detail == Detail::ExpectedGain { jobs } else { 0 }],
        looks: Vec::new(),
        look_ranges: vec![0..0; with_looks],
        final_means: vec![0.0; with_looks * items],
        evidence: vec![0.0; if let Detail::Evidence(values) = detail { jobs * items * values.len() } else { 0 }],
    }
}

#[inline(always)]
fn checked_place(belief: &impl ItemBelief) -> Result<Place> {
    let place = Place::of(belief);
    if (place.mean + place.spread).is_finite() { Ok(place) } else { Err(lost(belief, place)) }
}

#[cold]
fn lost(belief: &dyn std::fmt::Debug, Place { mean, spread }: Place) -> Error {
    let (method, value) = if mean.is_finite() { ("spread", spread) } else { ("mean", mean) };
    Error::Model(format!(
        "the model gave {value} as its `{method}` in the belief {belief:?}, which came of `sample_observation` and \
         `update`; run `laws::check` on it to find the cause"
    ))
}
