//! The decisions of BMPS in many episodes at once, one a lane.
//!
//! One decision is a long chain of steps that each wait for the last. As short passes over the lanes, the arithmetic
//! is done in vectors and the look-ups overlap.

use super::{
    Tables,
    exact::{Beliefs, full_exceeds},
    full::FullVoi,
    likeness::full_voi,
    probe::{Place, Probe},
    seat::{Levels, Seat},
    shape::Standing,
};
use crate::{
    engine::simd::{
        column::{CAPACITY, Column, Groups, LaneSet},
        softmax::{Draw, Softmax},
    },
    error::Result,
    item::Costs,
    math::argmax::Leaders,
    mdp::BmpsWeights,
};
use fearless_simd::{Level, dispatch, prelude::*};
use std::f64::consts::LOG2_E;

/// In place of an item's index.
const NO_ITEM: u32 = u32::MAX;
/// Advantages that are closer than this, in units, are tied, so that rounding in the curves favours no item.
const TIE: f64 = 1e-6;
/// Costs and temperatures beyond so many units change nothing, and could overflow.
const HUGE: f64 = 1e15;

type BeliefsOf<'f, 'b> = &'f dyn Fn(usize) -> &'b dyn Beliefs;

pub struct Board<'t> {
    tables: &'t Tables,
    /// The items of one lane, and then those of the next.
    standings: Vec<Standing<'t>>,
    seats: Vec<Seat<'t>>,
    /// For each item, what a sample costs at first, in focus and out of it.
    prices: Vec<[f32; 3]>,
    unit: f64,
    inverse_unit: f64,
    /// Each lane's weights on myopic, item and full VOI, its cost weight and its inverse temperature.
    weights: [Column<f32>; 5],
    key: [Column<u32>; 2],
    samples: Column<u32>,
    focus: Column<u32>,
    /// The highest mean and the next.
    ranked: [Levels; 2],
    advantages: Vec<Column<f32>>,
    top_item_voi: Column<f32>,
    softmax: Softmax,
    /// The lane goes on if its weighted full VOI exceeds this.
    deficit: Column<f32>,
    goes_on: Column<u32>,
    full: FullVoi,
    irregular: Vec<usize>,
    /// How many of each lane's shapes are unknown.
    unknown: Column<u32>,
    /// The decisions so far, and those of them that took an integral.
    pub decisions: [u64; 2],
}

impl<'t> Board<'t> {
    /// A board of so many `lanes`, none of which has [started](Self::start). Its `unit` is about a prior spread.
    pub fn new(tables: &'t Tables, costs: &[Costs], unit: f64, lanes: usize) -> Self {
        let prices = |costs: &Costs| [None, Some(0), Some(1)].map(|focus| (costs.of(0, focus) / unit).min(HUGE) as f32);
        Self {
            tables,
            standings: (0..lanes * costs.len()).map(|_| Standing::at(Place { mean: 0.0, spread: 0.0 })).collect(),
            seats: costs.iter().map(|_| Seat::new()).collect(),
            prices: costs.iter().map(prices).collect(),
            unit,
            inverse_unit: unit.recip(),
            weights: Default::default(),
            key: Default::default(),
            samples: Column::default(),
            focus: Column::default(),
            ranked: [[0.0; CAPACITY]; 2],
            advantages: vec![Column::default(); costs.len()],
            top_item_voi: Column::default(),
            softmax: Softmax::new(costs.len()),
            deficit: Column::default(),
            goes_on: Column::default(),
            full: FullVoi::default(),
            irregular: Vec::with_capacity(lanes),
            unknown: Column::default(),
            decisions: [0; 2],
        }
    }

    /// Starts an episode of `policy` in `lane`, on the random numbers of this `key`.
    pub fn start(&mut self, lane: usize, policy: &BmpsWeights, key: u64) {
        let (BmpsWeights { voi: [myopic, item, full], cost, beta }, unit) = (*policy, self.unit);
        let weights = [
            myopic,
            item,
            full,
            (cost * self.inverse_unit).min(HUGE),
            LOG2_E * (beta * unit).clamp(1.0 / HUGE, 1.0 / TIE),
        ];
        self.weights.iter_mut().zip(weights).for_each(|(column, weight)| column[lane] = weight as f32);
        (self.key[0][lane], self.key[1][lane]) = (key as u32, (key >> 32) as u32);
        (self.samples[lane], self.focus[lane]) = (0, NO_ITEM);
        self.unknown[lane] = 0;
        for (item, (seat, standing)) in
            self.seats.iter_mut().zip(&mut self.standings[lane * self.prices.len()..]).enumerate()
        {
            self.tables.of(item).restart(standing);
            seat.set(lane, standing, self.inverse_unit);
            self.unknown[lane] += u32::from(!standing.shape.is_known());
        }
    }

    /// Takes in the new `belief` about the item that `lane` has just sampled, with its place and count.
    pub fn update(&mut self, lane: usize, belief: &dyn Probe, place: Place, count: usize) {
        let item = self.focus[lane] as usize;
        let standing = &mut self.standings[lane * self.seats.len() + item];
        self.unknown[lane] -= u32::from(!standing.shape.is_known());
        self.tables.of(item).follow(standing, belief, place, count);
        self.unknown[lane] += u32::from(!standing.shape.is_known());
        self.seats[item].set(lane, standing, self.inverse_unit);
    }

    /// The item that `lane` has decided to sample, if any, with its myopic VOI. The lane moves on to its next decision.
    #[inline(always)]
    pub fn take_look(&mut self, lane: usize) -> Option<(usize, f64)> {
        (self.goes_on[lane] != 0).then(|| {
            (self.samples[lane], self.focus[lane]) = (self.samples[lane] + 1, self.softmax.item[lane]);
            let item = self.focus[lane] as usize;
            (item, f64::from(self.seats[item].myopic[lane] * self.seats[item].width[lane]) * self.unit)
        })
    }

    /// Makes the next decision in the `live` lanes, which are in rising order.
    pub fn decide(&mut self, live: &[usize], beliefs: BeliefsOf<'_, '_>) -> Result<()> {
        dispatch!(Level::new(), simd => self.decide_on(simd, live, beliefs))
    }

    #[inline(always)]
    fn decide_on<S: Simd>(&mut self, simd: S, live: &[usize], beliefs: BeliefsOf<'_, '_>) -> Result<()> {
        let lanes = live.last().map_or(0, |last| last + 1).next_multiple_of(16).min(CAPACITY);
        let groups = Groups::new(simd, 0..lanes);
        self.rank(lanes);
        for item in 0..self.seats.len() {
            self.seats[item].face(lanes, &self.ranked, self.inverse_unit);
            self.seats[item].look_up(live, &mut self.irregular);
            if !self.irregular.is_empty() {
                self.work_out(item, beliefs)?;
            }
            self.rate(groups, item);
        }
        self.softmax.update(
            groups,
            &self.advantages,
            Draw { beta: &self.weights[4], key: &self.key, samples: &self.samples },
        );
        let open = self.settle(groups);
        self.decisions[0] += live.len() as u64;
        self.decisions[1] += live.iter().map(|&lane| u64::from(self.unknown[lane] > 0)).sum::<u64>();
        for lane in open.among(lanes) {
            if live.len() == lanes || live.binary_search(&lane).is_ok() {
                self.goes_on[lane] = self.close(lane, beliefs)?.into();
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn rank(&mut self, lanes: usize) {
        let [best, second] = &mut self.ranked;
        best[..lanes].copy_from_slice(&self.seats[0].mean[..lanes]);
        second[..lanes].fill(f64::NEG_INFINITY);
        for seat in &self.seats[1..] {
            for ((best, second), &mean) in best[..lanes].iter_mut().zip(&mut *second).zip(&seat.mean) {
                let (higher, lower) =
                    (if mean > *best { mean } else { *best }, if mean < *best { mean } else { *best });
                (*best, *second) = (higher, if lower > *second { lower } else { *second });
            }
        }
    }

    #[inline(never)]
    fn work_out(&mut self, item: usize, beliefs: BeliefsOf<'_, '_>) -> Result<()> {
        let ([best, second], items) = (&self.ranked, self.seats.len());
        self.irregular.iter().try_for_each(|&lane| {
            let standing = &self.standings[lane * items + item];
            let rival = if standing.place.mean == best[lane] { second[lane] } else { best[lane] };
            self.seats[item].work_out(lane, standing, (beliefs(lane), item), rival, self.unit)
        })
    }

    #[inline(always)]
    fn rate<S: Simd>(&mut self, groups: Groups<S>, item: usize) {
        let (seat, [at_first, in_focus, out_of_focus]) = (&self.seats[item], self.prices[item]);
        for at in groups {
            let (focus, width) = (self.focus.get(at), seat.width.get(at));
            let price = focus.simd_eq(NO_ITEM).select(at.splat(at_first), at.splat(out_of_focus));
            let price = focus.simd_eq(item as u32).select(at.splat(in_focus), price);
            let gain =
                self.weights[0].get(at).mul_add(seat.myopic.get(at), self.weights[1].get(at) * seat.item.get(at));
            self.advantages[item].set(at, gain.mul_sub(width, price));
            let so_far = if item == 0 { at.splat(0.0_f32) } else { self.top_item_voi.get(at) };
            self.top_item_voi.set(at, so_far.max(seat.item.get(at) * width));
        }
    }

    /// Decides the lanes that quick bounds on full VOI can, and gives the others.
    #[inline(always)]
    fn settle<S: Simd>(&mut self, groups: Groups<S>) -> LaneSet {
        let mut open = LaneSet::default();
        for at in groups {
            let (mut lower, mut upper) = (self.top_item_voi.get(at), at.splat(f32::MAX));
            if let [first, second] = &self.seats[..] {
                let [estimate, error] = full_voi([first.likeness(at), second.likeness(at)], first.gap.get(at));
                (lower, upper) = (lower.max(estimate - error), estimate + error);
            }
            let deficit = self.weights[3].get(at) - self.softmax.top.get(at) + self.softmax.noise.get(at);
            let weight = self.weights[2].get(at);
            let must = (weight * lower).simd_gt(deficit);
            self.deficit.set(at, deficit);
            self.goes_on.set(at, must.select(at.splat(1_u32), at.splat(0_u32)));
            open.set(at, (weight * upper).simd_gt(deficit) & !must);
        }
        open
    }

    /// Whether an open `lane` goes on.
    #[inline(never)]
    fn close(&mut self, lane: usize, beliefs: BeliefsOf<'_, '_>) -> Result<bool> {
        let standings = &self.standings[lane * self.seats.len()..][..self.seats.len()];
        let leaders = Leaders::of(standings.iter().map(|standing| standing.place.mean));
        let needed = f64::from(self.deficit[lane]) / f64::from(self.weights[2][lane]) * self.unit;
        if self.unknown[lane] == 0 {
            return Ok(self.full.narrow(standings, leaders, Some(needed)) > needed);
        }
        let others = self.seats.iter().enumerate().filter(|&(item, _)| item != leaders.leader);
        let of_others: f64 = others.map(|(_, seat)| f64::from(seat.item[lane] * seat.width[lane])).sum();
        full_exceeds(beliefs(lane), leaders, of_others * self.unit, needed)
    }
}
