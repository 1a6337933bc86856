//! The episodes in flight, packed into the first lanes of each column.

use super::{
    column::{CAPACITY, Column, Group},
    math::masked,
    problem::Problem,
    queue::Queue,
    random::Key,
};
use fearless_simd::{f32x16, prelude::*};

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
    /// Each lane's focus after each step, if that is [noted](Self::note_looks).
    pub looks: Vec<Vec<u32>>,
}

impl Pool {
    pub fn new(items: usize) -> Self {
        Self { items: vec![ItemLanes::default(); items], looks: vec![Vec::new(); CAPACITY], ..Self::default() }
    }

    #[inline(always)]
    pub fn key<S: Simd>(&self, at: Group<S>) -> Key<S> {
        Key(self.key[0].get(at), self.key[1].get(at))
    }

    /// What it costs to look at an item that is not in focus.
    #[inline(always)]
    pub fn switch_cost<S: Simd>(&self, at: Group<S>, problem: &Problem) -> f32x16<S> {
        self.samples.get(at).simd_eq(0).select(at.splat(problem.first_switch_cost), at.splat(problem.switch_cost))
    }

    /// The switch cost in the lanes that have `item` in focus, and so are spared it.
    #[inline(always)]
    pub fn spared<S: Simd>(&self, at: Group<S>, problem: &Problem, item: usize) -> f32x16<S> {
        masked(self.focus.get(at).simd_eq(item as u32), at.splat(problem.switch_cost))
    }

    /// Starts the next episode of `queue` in `lane`, or else says that none is left.
    #[inline(always)]
    pub fn admit<S: Simd>(&mut self, simd: S, problem: &Problem, queue: &mut Queue<'_>, lane: usize) -> bool {
        let Some(position) = queue.advance(simd, problem) else { return false };
        let (weights, waiting) = (problem.policies[queue.jobs[position].policy], position % CAPACITY);
        self.position[lane] = position as u32;
        self.key[0][lane] = queue.key[0][waiting];
        self.key[1][lane] = queue.key[1][waiting];
        self.weights.myopic[lane] = weights.myopic;
        self.weights.item[lane] = weights.item;
        self.weights.full[lane] = weights.full;
        self.weights.cost[lane] = weights.cost;
        self.weights.beta[lane] = weights.beta;
        for ((lanes, item), values) in self.items.iter_mut().zip(&problem.items).zip(&queue.values) {
            (lanes.mean[lane], lanes.count[lane], lanes.value[lane]) = (item.prior_mean, 0.0, values[waiting]);
        }
        (self.focus[lane], self.samples[lane], self.fixations[lane], self.expected_gain[lane]) = (NO_ITEM, 0, 0, 0.0);
        self.looks[lane].clear();
        true
    }

    #[inline(always)]
    pub fn note_looks(&mut self) {
        self.looks.iter_mut().zip(self.focus.first(self.len)).for_each(|(looks, &item)| looks.push(item));
    }

    /// Frees `lane` by moving the last episode into it.
    #[inline(always)]
    pub fn swap_remove(&mut self, lane: usize) {
        self.len -= 1;
        let Self {
            len: last,
            position,
            key: [low, high],
            weights,
            items,
            focus,
            samples,
            fixations,
            expected_gain,
            looks,
        } = self;
        let WeightLanes { myopic, item, full, cost, beta } = weights;
        let last = *last;
        looks.swap(last, lane);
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
