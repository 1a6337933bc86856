//! The expected maximum of many items, from their cdfs at fixed levels.
//!
//! A sample changes one item, so only that cdf is worked out again. The midpoint rule is all but exact for so smooth
//! an integrand, while the levels are about as close as the narrowest belief is wide. An episode moves to further levels
//! when it outgrows its own.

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
    unseen: usize,
    /// Slot after slot.
    of_slots: Vec<Row>,
    /// That of the maximum of all but the one in focus.
    of_rest: Vec<Row>,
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
    pub fn new(all: &'a [Levels], items: usize) -> Self {
        let finest = &all[all.len() - 1].levels;
        Self { all, left: all, unseen: items, of_slots: finest.repeat(items), of_rest: finest.clone() }
    }

    pub fn reset(&mut self) {
        self.left = self.all;
        self.of_rest.fill([1.0; WIDTH]);
    }

    /// Moves the focus from the `last` slot, if any, to a new one. So many items are still `unseen`.
    #[inline(always)]
    pub fn focus_on_new<S: Simd>(&mut self, simd: S, last: Option<usize>, unseen: usize) {
        let vectors = self.left[0].levels.len();
        self.unseen = unseen;
        let Some(last) = last else { return };
        for (vector, rest) in self.of_rest[..vectors].iter_mut().enumerate() {
            (load(simd, rest) * load(simd, &self.of_slots[last * vectors + vector])).max(NEGLIGIBLE).store_slice(rest);
        }
    }

    /// Moves the focus to `slot`, which is among the first so many, that were `seen`.
    #[inline(always)]
    pub fn focus_on_seen<S: Simd>(&mut self, simd: S, slot: usize, seen: usize) {
        let vectors = self.left[0].levels.len();
        for vector in 0..vectors {
            self.of_slots[slot * vectors + vector] = [1.0; WIDTH];
            let mut rest = f32x16::splat(simd, 1.0);
            for other in 0..seen {
                rest = (rest * load(simd, &self.of_slots[other * vectors + vector])).max(NEGLIGIBLE);
            }
            rest.store_slice(&mut self.of_rest[vector]);
        }
    }

    /// The expected maximum of `slots`, of which only the one in `focus` has changed.
    #[inline(always)]
    pub fn revise<S: Simd>(&mut self, simd: S, slots: &Slots, focus: usize) -> f32 {
        while self.left.len() > 1 && !self.left[0].serve(slots.inverse_sd(focus), self.unseen) {
            self.left = &self.left[1..];
            for slot in 0..slots.seen {
                self.tabulate(simd, slots, slot);
            }
            self.focus_on_seen(simd, focus, slots.seen);
        }
        self.left[0].lowest + self.left[0].gap * self.tabulate(simd, slots, focus).reduce_sum()
    }

    /// Works out the cdf of `slot`. If it is in focus, this gives the chances that the maximum is above each level,
    /// summed lane by lane.
    #[inline(always)]
    fn tabulate<S: Simd>(&mut self, simd: S, slots: &Slots, slot: usize) -> f32x16<S> {
        let (levels, of_unseen) = (&self.left[0].levels[..], self.left[0].of_unseen(self.unseen));
        let (own, of_rest) = (&mut self.of_slots[slot * levels.len()..][..levels.len()], &self.of_rest[..levels.len()]);
        let (mean, inverse_sd, mut above) = (slots.mean(slot), slots.inverse_sd(slot), f32x16::splat(simd, 0.0));
        for at in 0..levels.len() {
            let z = (load(simd, &levels[at]) - mean) * inverse_sd;
            let beyond = tail(z.abs());
            let below = z.simd_gt(0.0).select(1.0 - beyond, beyond);
            below.store_slice(&mut own[at]);
            above += (-below).mul_add(load(simd, &of_rest[at]) * load(simd, &of_unseen[at]), 1.0);
        }
        above
    }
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
        let (mut slots, mut cdfs) = (Slots::new(items, precision as f32), Cdfs::new(&levels, items));
        let (mut beliefs, mut focus) = (vec![Gaussian::new(0.0, precision, 1.0).unwrap(); items], None);
        let values = Vec::from_iter((0..items).map(|_| truth.sd * rng.normal()));
        cdfs.reset();
        for slot in (0..199).map(|step| if step % 3 == 0 { step / 3 % items } else { 0 }) {
            if slot == slots.seen {
                slots.open();
                cdfs.focus_on_new(simd, focus, items - slots.seen);
            } else if Some(slot) != focus {
                cdfs.focus_on_seen(simd, slot, slots.seen);
            }
            (focus, beliefs[slot]) = (Some(slot), beliefs[slot].update(values[slot] + rng.normal()));
            slots.believe(slot, beliefs[slot].mean() as f32, beliefs[slot].precision() as f32);
            let full = cdfs.revise(simd, &slots, slot) - slots.mean(slots.leader());
            assert_abs_diff_eq!(f64::from(full), Gaussian::voi_full(&beliefs), epsilon = 5e-5 * truth.sd);
        }
    }

    #[test]
    fn full_voi_equals_the_scalar_one_after_every_sample() {
        for (items, precision) in [(17, 0.3), (36, 6.76), (200, 1.0)] {
            dispatch!(Level::new(), simd => follow(simd, items, precision));
        }
    }
}
