//! One episode's beliefs, an item a lane, in the order in which the items were first seen.
//!
//! The first slot after the seen ones stands for all unseen items, so a step does no work for the rest.

use super::{Row, load};
use crate::engine::simd::{
    column::WIDTH,
    math::{exp2, loss, masked},
    problem::Weights,
};
use fearless_simd::{f32x16, prelude::*, u32x16};
use std::array;

/// The mean in a lane that has no item.
const ABSENT: f32 = -1e30;

/// Sixteen slots.
#[derive(Clone, Copy, Default)]
struct Group {
    mean: Row,
    sd: Row,
    inverse_sd: Row,
    /// The standard deviation of the move that a sample makes in the mean, and its inverse.
    move_sd: Row,
    inverse_move_sd: Row,
    /// How many items a slot stands for.
    copies: Row,
    myopic: Row,
    /// Each slot's advantage, and later the sum of the softmax weights up to its own.
    rating: Row,
}

#[derive(Clone, Default)]
pub struct Slots {
    groups: Vec<Group>,
    items: usize,
    pub seen: usize,
    /// The highest mean and the next.
    pub best: f32,
    second: f32,
    /// The highest advantage, and the sum of the softmax weights if that advantage weighs 1.
    pub top: f32,
    pub total: f32,
}

impl Slots {
    /// So many unseen `items`, whose prior has the mean 0 and this `precision`.
    pub fn new(items: usize, precision: f32) -> Self {
        let empty = Group { mean: [ABSENT; WIDTH], ..Group::default() };
        let mut slots = Self { groups: vec![empty; items.div_ceil(WIDTH)], items, ..Self::default() };
        (0..items).for_each(|slot| slots.believe(slot, 0.0, precision));
        slots.groups[0].copies[0] = items as f32;
        slots
    }

    /// Becomes the `prior` again.
    pub fn reset(&mut self, prior: &Self) {
        let used = self.used();
        self.groups[..used].copy_from_slice(&prior.groups[..used]);
        self.seen = 0;
    }

    /// Gives one unseen item the next slot.
    #[inline(always)]
    pub fn open(&mut self) {
        self.groups[self.seen / WIDTH].copies[self.seen % WIDTH] = 1.0;
        self.seen += 1;
        if self.seen < self.items {
            self.groups[self.seen / WIDTH].copies[self.seen % WIDTH] = (self.items - self.seen) as f32;
        }
    }

    /// Sets the belief in `slot`.
    #[inline(always)]
    pub fn believe(&mut self, slot: usize, mean: f32, precision: f32) {
        let (group, lane) = (&mut self.groups[slot / WIDTH], slot % WIDTH);
        let (inverse_sd, inverse_move_sd) = (precision.sqrt(), (precision * (precision + 1.0)).sqrt());
        (group.mean[lane], group.sd[lane], group.inverse_sd[lane]) = (mean, inverse_sd.recip(), inverse_sd);
        (group.move_sd[lane], group.inverse_move_sd[lane]) = (inverse_move_sd.recip(), inverse_move_sd);
    }

    #[inline(always)]
    pub fn unseen(&self) -> usize {
        self.items - self.seen
    }

    #[inline(always)]
    pub fn mean(&self, slot: usize) -> f32 {
        self.groups[slot / WIDTH].mean[slot % WIDTH]
    }

    #[inline(always)]
    pub fn inverse_sd(&self, slot: usize) -> f32 {
        self.groups[slot / WIDTH].inverse_sd[slot % WIDTH]
    }

    /// The myopic VOI of `slot`, as last [rated](Self::rate).
    #[inline(always)]
    pub fn myopic(&self, slot: usize) -> f32 {
        self.groups[slot / WIDTH].myopic[slot % WIDTH]
    }

    /// The first slot with the highest mean.
    pub fn leader(&self) -> usize {
        (1..self.offered()).fold(0, |leader, slot| if self.mean(slot) > self.mean(leader) { slot } else { leader })
    }

    /// Finds the highest mean and the next.
    #[inline(always)]
    pub fn rank<S: Simd>(&mut self, simd: S) {
        let [mut highest, mut next] = [f32x16::splat(simd, ABSENT); 2];
        for group in &self.groups[..self.used()] {
            let mean = load(simd, &group.mean);
            (highest, next) = (highest.max(mean), next.max(highest.min(mean)));
        }
        let best = highest.reduce_max();
        let leads = highest.simd_eq(best);
        let second = leads.select(next, highest).reduce_max();
        (self.best, self.second) =
            (best, std::hint::select_unpredictable(leads.to_bitmask().count_ones() > 1, best, second));
    }

    /// Rates a sample of each slot. The one in `focus` is spared the `switch_cost`.
    #[inline(always)]
    pub fn rate<S: Simd>(&mut self, simd: S, weights: &Weights, focus: Option<usize>, switch_cost: f32) {
        let focus = focus.map_or(u32::MAX, |slot| slot as u32);
        let (best, second, used) = (self.best, self.second, self.used());
        let (mut slots, mut top) =
            (u32x16::load_array(simd, array::from_fn(|lane| lane as u32)), f32x16::splat(simd, 0.0));
        for group in &mut self.groups[..used] {
            // The first distance is 0 for the leader, and the second at most 0 for any other item.
            let gap = (best - load(simd, &group.mean)).max(load(simd, &group.mean) - second);
            let myopic = load(simd, &group.move_sd) * loss(gap * load(simd, &group.inverse_move_sd));
            let voi_item = load(simd, &group.sd) * loss(gap * load(simd, &group.inverse_sd));
            let spared = masked(slots.simd_eq(focus), f32x16::splat(simd, switch_cost));
            let advantage = myopic.mul_add(weights.myopic, voi_item.mul_add(weights.item, spared));
            myopic.store_slice(&mut group.myopic);
            advantage.store_slice(&mut group.rating);
            (slots, top) = (slots + WIDTH as u32, top.max(advantage));
        }
        self.top = top.reduce_max();
    }

    /// Turns the ratings into softmax weights, at the inverse temperature `beta`.
    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, simd: S, beta: f32) {
        let (top, used, mut total) = (self.top, self.used(), 0.0);
        for group in &mut self.groups[..used] {
            let odds = exp2((load(simd, &group.rating) - top) * beta) * load(simd, &group.copies);
            (running_sums(odds) + total).store_slice(&mut group.rating);
            total = group.rating[WIDTH - 1];
        }
        self.total = total;
    }

    /// The slot whose share of the total softmax weight holds this `mark`.
    #[inline(always)]
    pub fn pick<S: Simd>(&self, simd: S, mark: f32) -> usize {
        let mut below = 0;
        for group in &self.groups[..self.used()] {
            below += load(simd, &group.rating).simd_lt(mark).to_bitmask().count_ones() as usize;
        }
        below.min(self.offered() - 1)
    }

    #[inline(always)]
    fn offered(&self) -> usize {
        self.items.min(self.seen + 1)
    }

    /// The groups that matter. Two unseen items do, since each may be the other's best rival.
    #[inline(always)]
    fn used(&self) -> usize {
        self.items.min(self.seen + 2).div_ceil(WIDTH)
    }
}

#[inline(always)]
fn running_sums<S: Simd>(lanes: f32x16<S>) -> f32x16<S> {
    let lanes = lanes + lanes.shift_elements_right::<1>(0.0);
    let lanes = lanes + lanes.shift_elements_right::<2>(0.0);
    let lanes = lanes + lanes.shift_elements_right::<4>(0.0);
    lanes + lanes.shift_elements_right::<8>(0.0)
}
