//! The aDDM's walk for sixteen trials at once, with the steps that are far from the bound drawn as one sum.
//!
//! A trial depends on the seed and its own number alone, never on its lane.

use super::{
    fixations::Scanner,
    walk::{MAX_FIXATIONS, Walk},
};
use crate::{
    engine::simd::{column::WIDTH, math::normal_quantile, random::Key},
    math::argmax::Leaders,
    rng::SimRng,
    trial::{Fixation, Trial},
};
use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};
use rand::RngExt;
use std::ops::Range;

/// A leap keeps the bound this many standard deviations away, so that about one leap in 30,000 touches it unseen,
/// which only delays that choice.
const CLEARANCE: f64 = 4.0;
/// The trials that are finished before they are shown in order.
const BLOCK: usize = 2048;

type Lanes<T> = [T; WIDTH];

/// The trial in one lane, as far as it changes only between fixations.
struct Walker<'a> {
    scanner: Scanner<'a>,
    rng: SimRng,
    /// Its place in the block.
    position: usize,
    fixations: Vec<Fixation>,
    /// The steps of the present fixation, and the time before it.
    length: f32,
    elapsed_ms: f64,
}

/// What changes with every leap.
#[derive(Default)]
struct Evidence {
    /// Each item's evidence, and its drift in a step against the fastest item's.
    levels: Vec<Lanes<f32>>,
    drifts: Vec<Lanes<f32>>,
    bound: Lanes<f32>,
    /// How far the leader's lead is from the bound.
    room: Lanes<f32>,
    /// The steps of a leap, over the square of the room.
    stride: Lanes<f32>,
    /// The steps that are left of the fixation.
    left: Lanes<f32>,
    key: [Lanes<u32>; 2],
    draws: Lanes<u32>,
}

pub(super) struct Leaps<'a> {
    walk: Walk<'a>,
    seed: u64,
    walkers: Vec<Walker<'a>>,
    evidence: Evidence,
    /// The choice of each trial of the block, and where its fixations lie in the log.
    endings: Vec<(usize, Range<usize>)>,
    log: Vec<Fixation>,
}

impl<'a> Leaps<'a> {
    /// Lends so many trials to `each` in turn, as `trial`.
    pub fn run(walk: Walk<'a>, mut trial: Trial, count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) {
        let walker = |_| {
            let (scanner, rng) = (walk.scanner.clone(), SimRng::new(seed));
            Walker { scanner, rng, position: 0, fixations: Vec::new(), length: 0.0, elapsed_ms: 0.0 }
        };
        let (walkers, blank) = ((0..count.min(WIDTH)).map(walker).collect(), vec![[0.0; WIDTH]; walk.ratings.len()]);
        let evidence = Evidence { levels: blank.clone(), drifts: blank, ..Evidence::default() };
        let mut leaps = Self { walk, seed, walkers, evidence, endings: Vec::new(), log: Vec::new() };
        for first in (0..count).step_by(BLOCK) {
            dispatch!(Level::new(), simd => leaps.run_block(simd, first..count.min(first + BLOCK)));
            for (choice, fixations) in &leaps.endings {
                trial.choice = *choice;
                trial.fixations.clear();
                leaps.log[fixations.clone()].iter().for_each(|look| trial.look(look.item, look.duration_ms));
                each(&trial);
            }
        }
    }

    #[inline(always)]
    fn run_block<S: Simd>(&mut self, simd: S, numbers: Range<usize>) {
        self.log.clear();
        self.endings = vec![(0, 0..0); numbers.len()];
        let (mut waiting, mut busy) = (numbers.enumerate(), 0_u64);
        for (lane, next) in (0..WIDTH).zip(&mut waiting) {
            self.start_trial(lane, next);
            busy |= 1 << lane;
        }
        let (noise, closing) = (self.walk.noise() as f32, self.walk.closed_in(self.walk.step_ms) as f32);
        while busy != 0 {
            let mut paused = self.evidence.leap(simd, noise, closing) & busy;
            while let Some(lane) = paused.checked_ilog2() {
                paused ^= 1 << lane;
                if !self.end_fixation(lane as usize) {
                    self.start_fixation(lane as usize);
                } else if let Some(next) = waiting.next() {
                    self.start_trial(lane as usize, next);
                } else {
                    busy ^= 1 << lane;
                }
            }
        }
    }

    fn start_trial(&mut self, lane: usize, (position, number): (usize, usize)) {
        let (walker, evidence) = (&mut self.walkers[lane], &mut self.evidence);
        (walker.rng, walker.position, walker.elapsed_ms) = (SimRng::stream(self.seed, number as u64), position, 0.0);
        walker.scanner.start_trial();
        evidence.levels.iter_mut().zip(self.walk.starts()).for_each(|(level, start)| level[lane] = start as f32);
        evidence.key.iter_mut().for_each(|half| half[lane] = walker.rng.random());
        let Leaders { best, second, .. } = Leaders::of(self.walk.starts());
        (evidence.room[lane], evidence.draws[lane]) = ((1.0 - (best - second)) as f32, 0);
        self.start_fixation(lane);
    }

    fn start_fixation(&mut self, lane: usize) {
        let (walk, walker, evidence) = (&self.walk, &mut self.walkers[lane], &mut self.evidence);
        let fixation = walker.scanner.next(&mut walker.rng);
        let widen = |(low, high): (f64, f64), drift: f64| (low.min(drift), high.max(drift));
        let (slowest, fastest) = walk.drifts(fixation.item).fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        for (lanes, drift) in evidence.drifts.iter_mut().zip(walk.drifts(fixation.item)) {
            lanes[lane] = (drift - fastest) as f32;
        }
        // In stride·room² steps, drift and CLEARANCE standard deviations of noise together cover at most `room`.
        let widest_drift = fastest - slowest + walk.closed_in(walk.step_ms);
        evidence.stride[lane] = (1.0 / ((CLEARANCE * walk.noise()).powi(2) + 2.0 * widest_drift)) as f32;
        evidence.bound[lane] = (1.0 - walk.closed_in(walker.elapsed_ms)) as f32;
        walker.length = walk.steps_in(fixation) as f32;
        evidence.left[lane] = walker.length;
        walker.fixations.push(fixation);
    }

    /// Says whether the trial ends with it.
    fn end_fixation(&mut self, lane: usize) -> bool {
        let (walker, evidence) = (&mut self.walkers[lane], &self.evidence);
        let (duration_ms, count) =
            (f64::from(walker.length - evidence.left[lane]) * self.walk.step_ms, walker.fixations.len());
        walker.fixations[count - 1].duration_ms = duration_ms;
        walker.elapsed_ms += duration_ms;
        let has_ended = evidence.room[lane] <= 0.0 || count == MAX_FIXATIONS;
        if has_ended {
            let choice = Leaders::of(evidence.levels.iter().map(|level| f64::from(level[lane]))).leader;
            self.endings[walker.position] = (choice, self.log.len()..self.log.len() + count);
            self.log.append(&mut walker.fixations);
        }
        has_ended
    }
}

impl Evidence {
    /// Takes a leap in every lane, where a step adds this `noise` to a lead and the bound is `closing` by this much.
    /// Gives a bit for each lane that has reached the bound or the end of its fixation.
    #[inline(always)]
    fn leap<S: Simd>(&mut self, simd: S, noise: f32, closing: f32) -> u64 {
        let [room, stride, left, bound] = [
            f32x16::load_array(simd, self.room),
            f32x16::load_array(simd, self.stride),
            f32x16::load_array(simd, self.left),
            f32x16::load_array(simd, self.bound),
        ];
        let key = Key(u32x16::load_array(simd, self.key[0]), u32x16::load_array(simd, self.key[1]));
        let (steps, mut draws) =
            ((stride * room * room).floor().max(1.0).min(left), u32x16::load_array(simd, self.draws));
        // Only the gap between two items counts, so one can have all its noise.
        let (noisy, share) = if self.levels.len() == 2 { (1, 1.0) } else { (self.levels.len(), 0.5_f32.sqrt()) };
        let (spread, [mut best, mut second]) = (steps.sqrt() * (share * noise), [f32x16::splat(simd, f32::MIN); 2]);
        for (item, (lanes, &drift)) in self.levels.iter_mut().zip(&self.drifts).enumerate() {
            let mut level = steps.mul_add(f32x16::load_array(simd, drift), f32x16::load_array(simd, *lanes));
            if item < noisy {
                level = normal_quantile(key.noise(u32x16::splat(simd, 0), draws)).mul_add(spread, level);
                draws += 1;
            }
            level.store_slice(lanes);
            (best, second) = (best.max(level), second.max(best.min(level)));
        }
        let (bound, left) = (steps.mul_add(-closing, bound), left - steps);
        let room = bound - (best - second);
        bound.store_slice(&mut self.bound);
        room.store_slice(&mut self.room);
        left.store_slice(&mut self.left);
        draws.store_slice(&mut self.draws);
        (room.simd_le(0.0) | left.simd_le(0.0)).to_bitmask()
    }
}
