//! The decisions of BMPS, with features from the tables where they have them.
//!
//! One decision is a long chain of steps that each wait for the last. So many episodes take each step together,
//! which lets the processor overlap them.

use super::{
    full::FullVoi,
    probe::Probe,
    shape::{Shape, Standing},
};
use crate::{
    engine::simd::{exp2_each, log2_each},
    error::Result,
    item::{Costs, ItemBelief},
    math::argmax::Leaders,
    mdp::{BmpsWeights, Episode, checked},
    rng::SimRng,
};
use std::{
    f64::consts::{LN_2, LOG2_E},
    hint::select_unpredictable as select,
};

/// In place of an item's index.
const NO_ITEM: usize = usize::MAX;

/// An episode's own beliefs, for the features that must be integrated.
pub trait Beliefs {
    fn probe(&self, item: usize) -> &dyn Probe;
    fn full_bounds(&self) -> Option<(f64, f64)>;
    fn full(&self) -> Result<f64>;
}

impl<I: ItemBelief> Beliefs for Vec<I> {
    fn probe(&self, item: usize) -> &dyn Probe {
        &self[item]
    }

    fn full_bounds(&self) -> Option<(f64, f64)> {
        I::voi_full_bounds(self)
    }

    fn full(&self) -> Result<f64> {
        checked("full VOI (`voi_full`)", I::voi_full(self), self)
            .or_else(|error| (0..self.len()).try_for_each(|item| self.probe(item).check_cdf()).and(Err(error)))
    }
}

/// A policy, and whether the tables are fine enough for it.
#[derive(Clone, Copy)]
pub struct Rule {
    pub policy: BmpsWeights,
    pub uses_tables: bool,
}

/// What is known of one item's worth.
#[derive(Clone, Copy)]
struct Rating {
    /// The rival that the features are against; NaN if they are stale.
    rival: f64,
    myopic: f64,
    item: f64,
    /// The part of the value of computation that differs between items.
    advantage: f64,
    /// What a sample costs, in focus and out of it.
    prices: [f64; 2],
}

/// One episode, as far as its policy sees it.
pub struct Board<'t> {
    pub rule: Rule,
    pub rng: SimRng,
    pub standings: Vec<Standing<'t>>,
    /// Its costs and counts so far.
    pub episode: Episode,
    /// The sum of the myopic VOI of its samples.
    pub expected_gain: f64,
    /// The item that it has just decided to sample, if any.
    pub look: Option<usize>,
    focus: usize,
    ratings: Vec<Rating>,
    /// How many of the shapes are unknown.
    unknown: usize,
    leaders: Leaders,
    top_advantage: f64,
    top_item_voi: f64,
    /// The policy goes on if its weighted full VOI exceeds this.
    deficit: f64,
    /// The item to sample if it does.
    pick: usize,
}

impl<'t> Board<'t> {
    /// A board that has yet to [`start`](Self::start).
    pub fn new(priors: &[Standing<'t>], costs: &[Costs], rule: Rule) -> Self {
        let rating = |costs: &Costs| Rating {
            rival: f64::NAN,
            myopic: 0.0,
            item: 0.0,
            advantage: 0.0,
            prices: [0, 1].map(|item| costs.of(item, Some(0))),
        };
        Self {
            rule,
            rng: SimRng::new(0),
            standings: priors.to_vec(),
            episode: Episode::default(),
            expected_gain: 0.0,
            look: None,
            focus: NO_ITEM,
            ratings: costs.iter().map(rating).collect(),
            unknown: priors.iter().filter(|prior| !prior.shape.is_known()).count(),
            leaders: Leaders::of(std::iter::empty()),
            top_advantage: 0.0,
            top_item_voi: 0.0,
            deficit: 0.0,
            pick: 0,
        }
    }

    pub fn start(&mut self, priors: &[Standing<'t>], rule: Rule, rng: SimRng) {
        (self.rule, self.rng, self.focus) = (rule, rng, NO_ITEM);
        (self.episode, self.expected_gain) = Default::default();
        for (item, prior) in priors.iter().enumerate() {
            self.set(
                item,
                if rule.uses_tables { prior.clone() } else { Standing::new(prior.place, Shape::Unknown, 0) },
            );
        }
    }

    #[inline(always)]
    pub fn set(&mut self, item: usize, standing: Standing<'t>) {
        let old = &mut self.standings[item];
        self.unknown = self.unknown + usize::from(old.shape.is_known()) - usize::from(standing.shape.is_known());
        (*old, self.ratings[item].rival) = (standing, f64::NAN);
    }

    #[inline(always)]
    fn price(&self, item: usize, costs: &[Costs]) -> f64 {
        let switches = if self.focus == NO_ITEM { costs[item].charges_first_look() } else { self.focus != item };
        self.ratings[item].prices[usize::from(switches)]
    }

    /// Rates each item, and puts the base-2 logarithms of their softmax weights in `powers`.
    #[inline(always)]
    fn rate<'b>(&mut self, costs: &[Costs], beliefs: impl Fn() -> &'b dyn Beliefs, powers: &mut [f32]) -> Result<()> {
        let (mut leader, mut best, mut second) = (0, f64::NEG_INFINITY, f64::NEG_INFINITY);
        for (item, standing) in self.standings.iter().enumerate() {
            let mean = standing.place.mean;
            leader = select(mean > best, item, leader);
            (best, second) = (greater(mean, best), greater(second, if mean < best { mean } else { best }));
        }
        let BmpsWeights { voi: [on_myopic, on_item, on_full], beta, .. } = self.rule.policy;
        let (mut top, mut top_item) = (f64::NEG_INFINITY, 0.0);
        for item in 0..self.standings.len() {
            let (price, rival) = (self.price(item, costs), [best, second][usize::from(item == leader)]);
            let (standing, rating) = (&self.standings[item], &mut self.ratings[item]);
            if rating.rival != rival {
                [rating.myopic, rating.item] = match standing.features(rival) {
                    Some(features) => features,
                    None => integrated(beliefs().probe(item), rival, on_item + on_full > 0.0)?,
                };
                rating.rival = rival;
            }
            rating.advantage = on_myopic * rating.myopic + on_item * rating.item - price;
            (top, top_item) = (greater(rating.advantage, top), greater(rating.item, top_item));
        }
        for (power, rating) in powers.iter_mut().zip(&self.ratings) {
            *power = (beta * (LOG2_E * (rating.advantage - top))) as f32;
        }
        (self.leaders, self.top_advantage, self.top_item_voi) = (Leaders { leader, best, second }, top, top_item);
        Ok(())
    }

    /// Picks an item by these softmax `weights`, and gives the odds that going on must beat, against the top item's.
    #[inline(always)]
    fn draw(&mut self, weights: &[f32]) -> f32 {
        let total: f64 = weights.iter().map(|&weight| f64::from(weight)).sum();
        let (mut mark, chance) = (self.rng.uniform() * total, self.rng.uniform());
        self.pick = 0;
        for &weight in &weights[..weights.len() - 1] {
            mark -= f64::from(weight);
            self.pick += usize::from(mark > 0.0);
        }
        (chance / ((1.0 - chance) * total)) as f32
    }

    /// Bounds on full VOI that cost next to nothing.
    #[inline(always)]
    fn quick_bounds(&self, full: &FullVoi) -> (f64, f64) {
        let (lower, upper) = full.bounds_of_two(&self.standings).unwrap_or((0.0, f64::MAX));
        (greater(lower, self.top_item_voi), upper)
    }

    #[inline(never)]
    fn exact_full_exceeds(&self, needed: f64, beliefs: &dyn Beliefs) -> Result<bool> {
        let Leaders { leader, best, .. } = self.leaders;
        let (lower, upper) = match beliefs.full_bounds() {
            Some(bounds) => bounds,
            None => {
                let all: f64 = self.ratings.iter().map(|rating| rating.item).sum();
                (0.0, all - self.ratings[leader].item + beliefs.probe(leader).checked_item(best)?)
            }
        };
        Ok(if lower > needed || upper <= needed { lower > needed } else { beliefs.full()? > needed })
    }

    /// Pays for the sample that was picked.
    #[inline(always)]
    fn book(&mut self, costs: &[Costs]) {
        self.episode.cost += self.price(self.pick, costs);
        self.episode.samples += 1;
        self.episode.fixations += usize::from(self.focus != self.pick);
        self.expected_gain += self.ratings[self.pick].myopic;
        self.focus = self.pick;
    }
}

#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(never)]
fn integrated(belief: &dyn Probe, rival: f64, needs_item: bool) -> Result<[f64; 2]> {
    Ok([belief.checked_myopic(rival)?, if needs_item { belief.checked_item(rival)? } else { 0.0 }])
}

/// Makes the next decision of many episodes.
pub struct Decider<'a> {
    costs: &'a [Costs],
    full: FullVoi,
    weights: Vec<f32>,
    odds: Vec<f32>,
    /// The boards whose quick bounds leave the decision open.
    open: Vec<usize>,
    /// The decisions so far, and those of them that took an integral.
    pub decisions: [u64; 2],
}

impl<'a> Decider<'a> {
    pub fn new(costs: &'a [Costs]) -> Self {
        Self { costs, full: FullVoi::new(), weights: Vec::new(), odds: Vec::new(), open: Vec::new(), decisions: [0; 2] }
    }

    /// Sets the [`look`](Board::look) of each of the `boards`, and pays for it. `beliefs` gives those of each.
    pub fn decide<'b>(&mut self, boards: &mut [Board<'_>], beliefs: &dyn Fn(usize) -> &'b dyn Beliefs) -> Result<()> {
        let Self { costs, full, weights, odds, open, decisions } = self;
        weights.resize(boards.len() * costs.len(), 0.0);
        for (lane, (board, powers)) in boards.iter_mut().zip(weights.chunks_exact_mut(costs.len())).enumerate() {
            board.rate(costs, || beliefs(lane), powers)?;
            *decisions = [decisions[0] + 1, decisions[1] + u64::from(board.unknown > 0)];
        }
        exp2_each(weights);
        odds.clear();
        odds.extend(
            boards.iter_mut().zip(weights.chunks_exact(costs.len())).map(|(board, weights)| board.draw(weights)),
        );
        log2_each(odds);

        open.resize(boards.len(), 0);
        let mut still_open = 0;
        for (lane, (board, &log2_odds)) in boards.iter_mut().zip(&*odds).enumerate() {
            let (BmpsWeights { voi: [.., on_full], cost, beta }, (lower, upper)) =
                (board.rule.policy, board.quick_bounds(full));
            board.deficit = cost - board.top_advantage + LN_2 * f64::from(log2_odds) / beta;
            let (must, may) = (on_full * lower > board.deficit, on_full * upper > board.deficit);
            board.look = select(must, Some(board.pick), None);
            open[still_open] = lane;
            still_open += usize::from(may & !must);
        }
        for &lane in &open[..still_open] {
            let board = &mut boards[lane];
            let needed = board.deficit / board.rule.policy.voi[2];
            let goes_on = match board.unknown {
                0 => full.narrow(&board.standings, board.leaders, Some(needed)) > needed,
                _ => board.exact_full_exceeds(needed, beliefs(lane))?,
            };
            board.look = goes_on.then_some(board.pick);
        }
        boards.iter_mut().filter(|board| board.look.is_some()).for_each(|board| board.book(costs));
        Ok(())
    }
}
