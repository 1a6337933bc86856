//! One episode under way.

use super::{ManyItems, levels::Cdfs, slots::Slots};
use crate::{
    engine::simd::{math::exp2, problem::Weights, record::Extra},
    mdp::Block,
    rng::SimRng,
};
use fearless_simd::{f32x16, prelude::*};

/// An item that has a slot.
struct Seen {
    item: usize,
    value: f32,
    precision: f32,
    /// Rivals in a race meet the same samples in their first slot, in their second, and so on.
    rng: SimRng,
}

pub struct Rollout<'a> {
    many: &'a ManyItems,
    /// The position of its job in the block.
    position: usize,
    seed: u64,
    rng: SimRng,
    weights: Weights,
    pub slots: Slots,
    cdfs: Cdfs<'a>,
    seen: Vec<Seen>,
    unseen: Vec<usize>,
    focus: Option<usize>,
    /// The slot that was last [decided](Self::decide) on.
    next: Option<usize>,
    looks: Vec<u32>,
    fixations: u32,
    expected_gain: f32,
}

impl<'a> Rollout<'a> {
    /// Room for one, which has yet to [`start`](Self::start).
    pub fn new(many: &'a ManyItems) -> Self {
        let items = many.problem.items.len();
        Self {
            many,
            position: 0,
            seed: 0,
            rng: SimRng::new(0),
            weights: many.problem.policies[0],
            slots: many.prior.clone(),
            cdfs: Cdfs::new(&many.levels, &many.problem),
            seen: Vec::with_capacity(items),
            unseen: Vec::with_capacity(items),
            focus: None,
            next: None,
            looks: Vec::with_capacity(many.problem.max_samples as usize),
            fixations: 0,
            expected_gain: 0.0,
        }
    }

    pub fn start(&mut self, position: usize, policy: usize, seed: u64) {
        let ManyItems { problem, prior, .. } = self.many;
        (self.position, self.seed, self.rng, self.weights) =
            (position, seed, SimRng::new(seed), problem.policies[policy]);
        (self.focus, self.fixations, self.expected_gain) = (None, 0, 0.0);
        self.slots.reset(prior);
        self.cdfs.reset();
        self.seen.clear();
        self.unseen.clear();
        self.unseen.extend(0..problem.items.len());
        self.looks.clear();
    }

    #[inline(always)]
    pub fn rate<S: Simd>(&mut self, simd: S) {
        self.slots.rate(simd, &self.weights, self.focus, self.many.problem.switch_cost);
    }

    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, simd: S) {
        self.slots.weigh(simd, self.weights.beta);
    }

    /// Picks the slot to sample, if any.
    #[inline(always)]
    pub fn decide<S: Simd>(&mut self, simd: S) {
        let goes_on = self.looks.len() < self.many.problem.max_samples as usize && self.goes_on(simd);
        self.next = goes_on.then_some(self.slots.pick(simd, self.rng.uniform() as f32 * self.slots.total));
    }

    /// Takes that sample, or else says that the episode is over.
    #[inline(always)]
    pub fn act(&mut self) -> bool {
        let Some(slot) = self.next else { return false };
        if slot == self.seen.len() {
            self.open();
        }
        self.cdfs.outdate(slot);
        self.fixations += u32::from(Some(slot) != self.focus);
        self.expected_gain += self.slots.myopic(slot);
        self.focus = Some(slot);

        let (Seen { item, value, precision, rng }, mean) = (&mut self.seen[slot], self.slots.mean(slot));
        *precision += 1.0;
        self.slots.believe(slot, mean + (*value + rng.normal() as f32 - mean) / *precision, *precision);
        self.looks.push(*item as u32);
        true
    }

    /// The unseen items alone bound full VOI from below, and mostly that is enough to go on. At first it is exact.
    #[inline(always)]
    fn goes_on<S: Simd>(&mut self, simd: S) -> bool {
        let for_stopping = self.rng.uniform();
        let needed = for_stopping / (1.0 - for_stopping);
        if self.odds(simd, self.many.of_unseen[self.slots.unseen()]) > needed {
            return true;
        }
        let Some(focus) = self.focus else { return false };
        let expected_maximum = self.cdfs.expected_maximum(simd, &self.slots, focus);
        self.odds(simd, expected_maximum) > needed
    }

    /// The odds of going on, if this is the `expected_maximum`.
    #[inline(always)]
    fn odds<S: Simd>(&self, simd: S, expected_maximum: f32) -> f64 {
        let (problem, Weights { full, cost, beta, .. }, slots) = (&self.many.problem, self.weights, &self.slots);
        let to_switch = if self.focus.is_none() { problem.first_switch_cost } else { problem.switch_cost };
        let best_voc = full * (expected_maximum - slots.best).max(0.0) + (slots.top - to_switch) - cost;
        f64::from(slots.total * exp2(f32x16::splat(simd, beta * best_voc).min(60.0))[0])
    }

    /// Puts the episode in its place in `block`.
    pub fn record(&mut self, block: &mut Block) {
        let (problem, leader) = (&self.many.problem, self.slots.leader());
        if leader == self.seen.len() {
            self.open();
        }
        let (Seen { item, value, .. }, samples) = (&self.seen[leader], self.looks.len());
        let chosen = [self.slots.mean(leader), *value];
        block.episodes[self.position] = problem.episode(*item, chosen, samples as u32, self.fixations);
        match problem.extra {
            Extra::Nothing => {}
            Extra::ExpectedGain => block.expected_gains[self.position] = f64::from(self.expected_gain) * problem.sigma,
            Extra::Looks => {
                block.set_looks(self.position, &self.looks);
                let means = &mut block.final_means[self.position * problem.items.len()..];
                let seen = self.seen.iter().enumerate().map(|(slot, seen)| (seen.item, self.slots.mean(slot)));
                for (item, mean) in seen.chain(self.unseen.iter().map(|&item| (item, 0.0))) {
                    means[item] = problem.expected_utility(item, mean);
                }
            }
        }
    }

    /// Gives the next slot to an unseen item, each as likely.
    #[inline(always)]
    fn open(&mut self) {
        let mut rng = SimRng::stream(self.seed, self.seen.len() as u64);
        let item = self.unseen.swap_remove(rng.index(self.unseen.len()));
        let truth = &self.many.problem.items[item];
        let value = truth.true_mean + truth.true_sd * rng.normal() as f32;
        self.seen.push(Seen { item, value, precision: truth.prior_precision, rng });
        self.slots.open();
    }
}
