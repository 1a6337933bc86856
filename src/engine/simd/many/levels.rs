//! The expected maximum of many items, from their cdfs at fixed levels.
//!
//! Only the cdfs of the items that were sampled since the last time are worked out again. The midpoint rule is all but
//! exact for so smooth an integrand, while the levels are about as close as the narrowest belief is wide. An episode moves
//! to further levels when it outgrows its own.

use super::{Row, load, slots::Slots};
use crate::{
    engine::simd::{column::WIDTH, math::tail, problem::Problem},
    math::normal,
};
use fearless_simd::{f32x16, prelude::*};
use std::array;

/// The widest gap between levels, in standard deviations of the prior and of the narrowest belief. The first resolves
/// the maximum of the unseen items.
const GAPS: [f32; 2] = [0.25, 1.15];
/// How far the levels reach, in standard deviations: of the prior or of the true values, and beyond a given value.
const REACH: [f32; 2] = [5.0, 3.5];
/// While so many items are unseen, their maximum is all but surely above this many standard deviations of the prior.
const CROWD: (usize, f32) = (6, -1.4);
/// The most vectors of levels. Samples that need more are so sharp that most episodes would need many.
const MOST_VECTORS: usize = 24;
/// Products of cdfs stop here, well short of the slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-12;

/// Evenly spaced levels, with what all episodes share.
pub struct Levels {
    lowest: f32,
    gap: f32,
    /// The fewest unseen items with which nothing below the lowest level matters.
    fewest_unseen: usize,
    levels: Vec<Row>,
    /// For each number of unseen items, the cdf of their maximum.
    of_unseen: Vec<Row>,
}

/// The cdfs of one episode's seen items.
pub struct Cdfs<'a> {
    all: &'a [Levels],
    /// The levels in use, and then the further ones.
    left: &'a [Levels],
    /// Slot after slot.
    of_slots: Vec<Row>,
    /// The slots whose cdfs are out of date, once for each fixation.
    stale: Vec<usize>,
    /// That of the maximum of all items but the one that is `apart`, until another is sampled.
    of_rest: Vec<Row>,
    apart: Option<usize>,
}

impl Levels {
    /// Ever more levels for `problem`, whose items are alike, down to those that serve any belief.
    pub fn of(problem: &Problem) -> Option<Vec<Self>> {
        let precision = problem.items[0].prior_precision;
        let (sd, narrowest) = (precision.sqrt().recip(), (precision + problem.max_samples as f32).sqrt().recip());
        let mut range = [-REACH[0] * sd, REACH[0] * sd];
        for item in &problem.items {
            let reach = (REACH[0] * item.true_sd).max(REACH[1] * sd);
            range = [range[0].min(item.true_mean - reach), range[1].max(item.true_mean + reach)];
        }
        let vectors = |[low, high]: [f32; 2], gap: f32| ((high - low) / gap / WIDTH as f32).ceil() as usize;
        let (fewest, most) = (vectors(range, GAPS[0] * sd), vectors(range, (GAPS[0] * sd).min(GAPS[1] * narrowest)));
        let counts = std::iter::successors(Some(fewest), |&count| (count < most).then(|| most.min(2 * count)));
        let (upper, items) = ([CROWD.1 * sd, range[1]], problem.items.len());
        let first = || Self { fewest_unseen: CROWD.0, ..Self::new(upper, vectors(upper, GAPS[0] * sd), sd, items) };
        let later = counts.map(|count| Self::new(range, count, sd, items));
        (most <= MOST_VECTORS).then(|| std::iter::once(first()).chain(later).collect())
    }

    fn new([lowest, highest]: [f32; 2], vectors: usize, sd: f32, items: usize) -> Self {
        let gap = (highest - lowest) / (vectors * WIDTH) as f32;
        let row = |vector: usize| array::from_fn(|lane| lowest + gap * ((vector * WIDTH + lane) as f32 + 0.5));
        let levels: Vec<Row> = (0..vectors).map(row).collect();
        let of_one =
            Vec::from_iter(levels.iter().map(|row| row.map(|level| normal::tail(-level / sd).max(NEGLIGIBLE))));
        let mut of_unseen = vec![[1.0; WIDTH]; vectors];
        for (at, one) in of_one.iter().cycle().take(items * vectors).enumerate() {
            of_unseen.push(array::from_fn(|lane| (of_unseen[at][lane] * one[lane]).max(NEGLIGIBLE)));
        }
        Self { lowest, gap, fewest_unseen: 0, levels, of_unseen }
    }

    /// Whether they resolve a belief of this `inverse_sd`, and reach low enough with so many items `unseen`.
    #[inline(always)]
    fn serve(&self, inverse_sd: f32, unseen: usize) -> bool {
        self.gap * inverse_sd <= GAPS[1] && unseen >= self.fewest_unseen
    }

    #[inline(always)]
    fn of_unseen(&self, unseen: usize) -> &[Row] {
        &self.of_unseen[unseen * self.levels.len()..][..self.levels.len()]
    }

    /// The expected maximum of so many `unseen` items.
    pub fn expected_maximum(&self, unseen: usize) -> f32 {
        self.lowest + self.gap * self.of_unseen(unseen).as_flattened().iter().map(|below| 1.0 - below).sum::<f32>()
    }
}

impl<'a> Cdfs<'a> {
    pub fn new(all: &'a [Levels], problem: &Problem) -> Self {
        let finest = &all[all.len() - 1].levels;
        let (of_slots, of_rest) = (finest.repeat(problem.items.len()), finest.clone());
        Self { all, left: all, of_slots, stale: Vec::with_capacity(problem.max_samples as usize), of_rest, apart: None }
    }

    pub fn reset(&mut self) {
        (self.left, self.apart) = (self.all, None);
        self.stale.clear();
    }

    /// Notes that the belief in `slot` has changed.
    #[inline(always)]
    pub fn outdate(&mut self, slot: usize) {
        if self.stale.last() != Some(&slot) {
            self.stale.push(slot);
            self.apart = self.apart.filter(|&apart| apart == slot);
        }
    }

    /// The expected maximum of `slots`, of which the one in `focus` was the last to change.
    #[inline(always)]
    pub fn expected_maximum<S: Simd>(&mut self, simd: S, slots: &Slots, focus: usize) -> f32 {
        let sharpest = self.stale.iter().fold(0.0, |sharpest, &slot| slots.inverse_sd(slot).max(sharpest));
        while self.left.len() > 1 && !self.left[0].serve(sharpest, slots.unseen()) {
            (self.left, self.apart) = (&self.left[1..], None);
            self.stale.clear();
            self.stale.extend(0..slots.seen);
        }
        if self.apart != Some(focus) {
            self.set_apart(simd, slots, focus);
        }
        self.stale.clear();
        let (Levels { lowest, gap, levels, .. }, mut above) = (&self.left[0], f32x16::splat(simd, 0.0));
        for ((levels, own), rest) in levels.iter().zip(&mut self.of_slots[focus * levels.len()..]).zip(&self.of_rest) {
            let below = cdf(load(simd, levels), slots, focus);
            below.store_slice(own);
            above += (-below).mul_add(load(simd, rest), 1.0);
        }
        lowest + gap * above.reduce_sum()
    }

    /// Works out the cdf of the maximum of all but the item in `focus`.
    #[inline(always)]
    fn set_apart<S: Simd>(&mut self, simd: S, slots: &Slots, focus: usize) {
        let (levels, of_unseen) = (&self.left[0].levels, self.left[0].of_unseen(slots.unseen()));
        for &slot in self.stale.iter().filter(|&&slot| slot != focus) {
            for (levels, own) in levels.iter().zip(&mut self.of_slots[slot * levels.len()..]) {
                cdf(load(simd, levels), slots, slot).store_slice(own);
            }
        }
        for (vector, (of_unseen, rest)) in of_unseen.iter().zip(&mut self.of_rest).enumerate() {
            self.of_slots[focus * levels.len() + vector] = [1.0; WIDTH];
            // Two products take turns, so that neither waits.
            let (mut one, mut other) = (load(simd, of_unseen), f32x16::splat(simd, 1.0));
            for of_slot in self.of_slots.chunks_exact(levels.len()).take(slots.seen) {
                (one, other) = (other, (one * load(simd, &of_slot[vector])).max(NEGLIGIBLE));
            }
            (one * other).store_slice(rest);
        }
        self.apart = Some(focus);
    }
}

/// The chance that the value of `slot` is below each of these `levels`.
#[inline(always)]
fn cdf<S: Simd>(levels: f32x16<S>, slots: &Slots, slot: usize) -> f32x16<S> {
    let z = (levels - slots.mean(slot)) * slots.inverse_sd(slot);
    let beyond = tail(z.abs());
    z.simd_gt(0.0).select(1.0 - beyond, beyond)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        engine::simd::{Extra, Prior, problem::Truth},
        item::{Costs, ItemBelief},
        models::Gaussian,
        rng::SimRng,
    };
    use approx::assert_abs_diff_eq;
    use fearless_simd::{Level, dispatch};

    /// Sees every item, and samples the first ever more, so that all levels have their turn.
    fn follow<S: Simd>(simd: S, items: usize, precision: f64) {
        let (prior, truth) =
            (Prior { mean: 0.0, precision, sigma: 1.0 }, Truth { mean: 0.0, sd: precision.powf(-0.5) });
        let costs = Costs::new(0.01, 0.01).unwrap();
        let problem = Problem::of(&vec![prior; items], costs, 199, &[], &vec![truth; items], Extra::Nothing).unwrap();
        let (levels, rng) = (Levels::of(&problem).unwrap(), &mut SimRng::new(1));
        let (mut slots, mut cdfs) = (Slots::new(items, precision as f32), Cdfs::new(&levels, &problem));
        let mut beliefs = vec![Gaussian::new(0.0, precision, 1.0).unwrap(); items];
        let values = Vec::from_iter((0..items).map(|_| truth.sd * rng.normal()));
        cdfs.reset();
        for slot in (0..199).map(|step| if step % 3 == 0 { step / 3 % items } else { 0 }) {
            if slot == slots.seen {
                slots.open();
            }
            beliefs[slot] = beliefs[slot].update(values[slot] + rng.normal());
            slots.believe(slot, beliefs[slot].mean() as f32, beliefs[slot].precision() as f32);
            cdfs.outdate(slot);
            if rng.uniform() < 0.5 {
                continue;
            }
            let full = cdfs.expected_maximum(simd, &slots, slot) - slots.mean(slots.leader());
            assert_abs_diff_eq!(f64::from(full), Gaussian::voi_full(&beliefs), epsilon = 5e-5 * truth.sd);
        }
    }

    #[test]
    fn full_voi_equals_the_scalar_one_whenever_it_is_wanted() {
        for (items, precision) in [(17, 0.3), (36, 6.76), (200, 1.0)] {
            dispatch!(Level::new(), simd => follow(simd, items, precision));
        }
    }
}
