//! The episodes in flight, packed into the first lanes of each column.

use super::{
    column::{CAPACITY, Column, Group, Groups, WIDTH},
    problem::Problem,
    random::Key,
};
use crate::{mdp::Job, rng::SimRng};
use fearless_simd::prelude::*;

/// In place of an item's index: nothing is in focus, or nothing is to be sampled.
pub const NO_ITEM: u32 = u32::MAX;

/// What each lane believes of one item, and the truth about it.
#[derive(Clone, Default)]
pub struct ItemLanes {
    pub mean: Column<f32>,
    pub count: Column<f32>,
    pub value: Column<f32>,
}

/// Each lane's [`Weights`](super::problem::Weights).
#[derive(Default)]
pub struct WeightLanes {
    pub myopic: Column<f32>,
    pub item: Column<f32>,
    pub full: Column<f32>,
    pub cost: Column<f32>,
    pub beta: Column<f32>,
}

/// The state of every episode in flight.
#[derive(Default)]
pub struct Pool {
    pub len: usize,
    /// The position of the episode's job in its block.
    pub position: Column<u32>,
    pub key: [Column<u32>; 2],
    pub weights: WeightLanes,
    pub items: Vec<ItemLanes>,
    pub focus: Column<u32>,
    pub samples: Column<u32>,
    pub fixations: Column<u32>,
    /// The sum of the myopic VOI of the samples so far.
    pub expected_gain: Column<f32>,
}

impl Pool {
    pub fn new(items: usize) -> Self {
        Self { items: vec![ItemLanes::default(); items], ..Self::default() }
    }

    #[inline(always)]
    pub fn key<S: Simd>(&self, at: Group<S>) -> Key<S> {
        Key(self.key[0].get(at), self.key[1].get(at))
    }

    /// Fills the free lanes with the `jobs` from position `next` on, and returns how many it took.
    #[inline(always)]
    pub fn admit<S: Simd>(&mut self, simd: S, problem: &Problem, seed: u64, jobs: &[Job], next: usize) -> usize {
        // A group costs the same to start whether it is full or not.
        let lanes = self.len..self.len + ((CAPACITY - self.len) / WIDTH * WIDTH).min(jobs.len() - next);
        for (lane, position) in lanes.clone().zip(next..) {
            let Job { policy, stream } = jobs[position];
            let (key, weights) = (SimRng::subseed(seed, stream), problem.policies[policy]);
            self.position[lane] = position as u32;
            self.key[0][lane] = key as u32;
            self.key[1][lane] = (key >> 32) as u32;
            self.weights.myopic[lane] = weights.myopic;
            self.weights.item[lane] = weights.item;
            self.weights.full[lane] = weights.full;
            self.weights.cost[lane] = weights.cost;
            self.weights.beta[lane] = weights.beta;
        }
        for at in Groups::new(simd, lanes.clone()) {
            self.start(at, problem);
        }
        self.len = lanes.end;
        lanes.len()
    }

    /// Sets a group to the prior, and draws its worlds.
    #[inline(always)]
    fn start<S: Simd>(&mut self, at: Group<S>, problem: &Problem) {
        let key = self.key(at);
        for (index, (lanes, item)) in self.items.iter_mut().zip(&problem.items).enumerate() {
            lanes.mean.set(at, at.splat(item.prior_mean));
            lanes.count.set(at, at.splat(0.0_f32));
            lanes.value.set(at, key.value(at.splat(index as u32)).mul_add(item.true_sd, item.true_mean));
        }
        self.focus.set(at, at.splat(NO_ITEM));
        self.samples.set(at, at.splat(0_u32));
        self.fixations.set(at, at.splat(0_u32));
        self.expected_gain.set(at, at.splat(0.0_f32));
    }

    /// Frees `lane` by moving the last episode into it.
    #[inline(always)]
    pub fn swap_remove(&mut self, lane: usize) {
        self.len -= 1;
        let Self { len: last, position, key: [low, high], weights, items, focus, samples, fixations, expected_gain } =
            self;
        let WeightLanes { myopic, item, full, cost, beta } = weights;
        let last = *last;
        for column in [position, low, high, focus, samples, fixations] {
            column.copy_lane(last, lane);
        }
        for column in [myopic, item, full, cost, beta, expected_gain] {
            column.copy_lane(last, lane);
        }
        for ItemLanes { mean, count, value } in items {
            for column in [mean, count, value] {
                column.copy_lane(last, lane);
            }
        }
    }
}
