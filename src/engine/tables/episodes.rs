//! Blocks of episodes. Beliefs are updated, and observations drawn, by the model's own methods.

use super::{
    Tables,
    board::{Board, Decider, Rule},
    probe::{Place, draw_truth},
    shape::{Shape, Standing},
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
/// Advantages closer than this are tied, so that rounding in the curves favours no item.
const TIE: f64 = 1e-6;

/// The most episodes in flight, and the most items among them.
const LANES: usize = 32;
const ITEMS_IN_FLIGHT: usize = 256;

pub struct Episodes<'a, I: ItemBelief> {
    request: ItemRequest<'a, I>,
    tables: &'a Tables,
    rules: Vec<Rule>,
    /// The decisions so far, and those of them that took an integral.
    decisions: [AtomicU64; 2],
}

/// The rule for each of the policies of `request`; it is declined if the tables are too coarse for them all.
pub fn rules<I: ItemBelief>(request: &ItemRequest<'_, I>) -> Result<Vec<Rule>> {
    let widest = maximum(request.priors.iter().map(I::spread));
    let resolution = Resolution { difference: RESOLUTION * widest, item_weight: RESOLUTION };
    let rule = |policy: &BmpsWeights| {
        let uses_tables = request.costs.iter().all(|&costs| resolution.serves(policy, costs));
        let beta = policy.beta.min(if uses_tables { (TIE * widest).recip() } else { f64::MAX });
        Rule { policy: BmpsWeights { beta, ..*policy }, uses_tables }
    };
    let rules: Vec<Rule> = request.checked_bmps()?.iter().map(rule).collect();
    if !rules.iter().any(|rule| rule.uses_tables) {
        return Err(Error::Unsupported("the policy acts on differences too small for them".into()));
    }
    Ok(rules)
}

/// One item's part in an episode. It has random numbers of its own, so that its third sample is the same whichever
/// policy asks for it, and whenever.
struct Source<I: ItemBelief> {
    value: f64,
    nuisance: I::Nuisance,
    rng: SimRng,
    count: usize,
}

/// One episode in flight, as far as the model's own types are needed.
struct Lane<I: ItemBelief> {
    /// That of its job in the block.
    position: usize,
    key: u64,
    beliefs: Vec<I>,
    /// Drawn when an item is first wanted, since of many items most never are.
    sources: Vec<Option<Source<I>>>,
    /// The place and count of the item that was sampled last.
    latest: (Place, usize),
    looks: Vec<u32>,
}

impl<I: ItemBelief> BlockRunner for Episodes<'_, I> {
    fn block_size(&self) -> u64 {
        8 * self.lanes() as u64
    }

    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        let ItemRequest { priors: beliefs, costs, max_samples, detail, .. } = self.request;
        let priors: Vec<Standing<'_>> = (0..beliefs.len()).map(|item| self.tables.of(item).prior()).collect();
        let (mut block, mut decider) = (empty_block(jobs.len(), beliefs.len(), detail), Decider::new(costs));
        let new_lane = |_| {
            let (sources, latest) = (beliefs.iter().map(|_| None).collect(), (priors[0].place, 0));
            let lane = Lane { position: 0, key: 0, beliefs: beliefs.to_vec(), sources, latest, looks: Vec::new() };
            (lane, Board::new(&priors, costs, self.rules[0]))
        };
        let (mut lanes, mut boards): (Vec<_>, Vec<_>) = (0..self.lanes().min(jobs.len())).map(new_lane).unzip();
        let mut waiting = jobs.iter().enumerate();
        let mut admit = |lane: &mut Lane<I>, board: &mut _| {
            let (position, job) = waiting.next()?;
            lane.start(beliefs, position, SimRng::subseed(seed, job.stream));
            Board::start(board, &priors, self.rules[job.policy], SimRng::new(lane.key));
            Some(())
        };
        lanes.iter_mut().zip(&mut boards).for_each(|(lane, board)| _ = admit(lane, board));
        while !lanes.is_empty() {
            decider.decide(&mut boards, &|lane| &lanes[lane].beliefs)?;
            for (lane, board) in lanes.iter_mut().zip(&boards) {
                board.look.map_or(Ok(()), |item| self.sample(lane, item, &mut block.evidence))?;
            }
            // From the last lane down, so that the episode that fills a gap has had its turn.
            for index in (0..lanes.len()).rev() {
                let (lane, board) = (&mut lanes[index], &mut boards[index]);
                if let Some(item) = board.look {
                    let goes_on = board.episode.samples < max_samples;
                    let ((place, count), before) = (lane.latest, board.standings[item].key);
                    let standing = if goes_on && board.rule.uses_tables {
                        self.tables.of(item).standing(&lane.beliefs[item], place, count, before)
                    } else {
                        Standing::new(place, Shape::Unknown, 0)
                    };
                    board.set(item, standing);
                    if goes_on {
                        continue;
                    }
                }
                self.record(lane, board, &mut block)?;
                if admit(lane, board).is_none() {
                    lanes.swap_remove(index);
                    boards.swap_remove(index);
                }
            }
        }
        self.decisions.iter().zip(decider.decisions).for_each(|(total, part)| _ = total.fetch_add(part, Relaxed));
        Ok(block)
    }

    fn remark(&self) -> Option<String> {
        let [all, integrated] = [0, 1].map(|kind| self.decisions[kind].load(Relaxed) as f64);
        (integrated >= 1e-3 * all.max(1.0))
            .then(|| format!("{:.1}% of decisions were beyond them, and were integrated", 100.0 * integrated / all))
    }
}

impl<'a, I: ItemBelief> Episodes<'a, I> {
    pub fn new(request: ItemRequest<'a, I>, tables: &'a Tables, rules: Vec<Rule>) -> Self {
        Self { request, tables, rules, decisions: Default::default() }
    }

    fn lanes(&self) -> usize {
        (ITEMS_IN_FLIGHT / self.request.priors.len()).clamp(1, LANES)
    }

    /// Takes one sample of `item`, adding to the block's `evidence` if that is wanted.
    #[inline]
    fn sample(&self, lane: &mut Lane<I>, item: usize, evidence: &mut [f64]) -> Result<()> {
        let (items, detail) = (lane.beliefs.len(), self.request.detail);
        let (belief, source) = (&mut lane.beliefs[item], self.source(&mut lane.sources[item], item, lane.key)?);
        let observation = belief.sample_observation(source.value, &source.nuisance, &mut source.rng);
        if detail.has_looks() {
            lane.looks.push(item as u32);
        }
        if let Detail::Evidence(values) = detail {
            weigh(belief, &observation, values, &mut evidence[(lane.position * items + item) * values.len()..])?;
        }
        let next = belief.update(observation);
        let place = Place::of(&next);
        if !(place.mean + place.spread).is_finite() {
            return Err(lost(belief, &next, place));
        }
        (*belief, source.count) = (next, source.count + 1);
        lane.latest = (place, source.count);
        Ok(())
    }

    /// Notes how an episode ended.
    fn record(&self, lane: &mut Lane<I>, board: &mut Board<'_>, block: &mut Block) -> Result<()> {
        let (position, means) = (lane.position, || board.standings.iter().map(|standing| standing.place.mean));
        let choice = argmax(means(), &mut board.rng);
        let utility = self.source(&mut lane.sources[choice], choice, lane.key)?.value;
        block.episodes[position] =
            Episode { choice, stop_value: board.standings[choice].place.mean, utility, ..board.episode };
        if self.request.detail == Detail::ExpectedGain {
            block.expected_gains[position] = board.expected_gain;
        } else if self.request.detail.has_looks() {
            block.look_ranges[position] = block.looks.len()..block.looks.len() + lane.looks.len();
            block.looks.append(&mut lane.looks);
            block.final_means[position * lane.beliefs.len()..]
                .iter_mut()
                .zip(means())
                .for_each(|(slot, mean)| *slot = mean);
        }
        Ok(())
    }

    #[inline]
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
    fn start(&mut self, priors: &[I], position: usize, key: u64) {
        (self.position, self.key) = (position, key);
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

#[cold]
fn lost(before: &dyn std::fmt::Debug, after: &dyn std::fmt::Debug, Place { mean, spread }: Place) -> Error {
    let (method, value) = if mean.is_finite() { ("spread", spread) } else { ("mean", mean) };
    Error::Model(format!(
        "the model gave {value} as its `{method}` in the belief {after:?}, which `sample_observation` and `update` made \
         from {before:?}; run `laws::check` on it to find the cause"
    ))
}
