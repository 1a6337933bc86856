//! The softmax on many lanes, as far as it can be drawn without full VOI.

use super::{
    column::{Column, Groups},
    math::{exp2, log2},
    random::Key,
};
use fearless_simd::prelude::*;

/// What a lane's draw depends on, besides its advantages.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    /// The inverse temperature, for powers of 2.
    pub beta: &'a Column<f32>,
    pub key: &'a [Column<u32>; 2],
    pub samples: &'a Column<u32>,
}

#[derive(Default)]
pub struct Softmax {
    /// The item to sample, unless the lane stops.
    pub item: Column<u32>,
    /// The highest advantage.
    pub top: Column<f32>,
    /// The lane goes on if its highest value of computation exceeds this.
    pub noise: Column<f32>,
    /// For each item, the sum of the softmax weights up to its own. The top item weighs 1.
    cumulative: Vec<Column<f32>>,
    total: Column<f32>,
}

impl Softmax {
    pub fn new(items: usize) -> Self {
        Self { cumulative: vec![Column::default(); items], ..Self::default() }
    }

    /// Draws from each item's `advantages`.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, groups: Groups<S>, advantages: &[Column<f32>], draw: Draw<'_>) {
        self.weigh(groups, advantages, draw.beta);
        self.draw(groups, draw);
    }

    #[inline(always)]
    fn weigh<S: Simd>(&mut self, groups: Groups<S>, advantages: &[Column<f32>], beta: &Column<f32>) {
        for at in groups {
            let mut top = advantages[0].get(at);
            for advantage in &advantages[1..] {
                top = top.max(advantage.get(at));
            }
            self.top.set(at, top);
            self.total.set(at, at.splat(0.0_f32));
        }
        for (advantage, cumulative) in advantages.iter().zip(&mut self.cumulative) {
            for at in groups {
                let weight = exp2(beta.get(at) * (advantage.get(at) - self.top.get(at)));
                let total = self.total.get(at) + weight;
                cumulative.set(at, total);
                self.total.set(at, total);
            }
        }
    }

    /// The odds of going on are `total × 2^(beta × the best VOC)`. A lane goes on if they beat the odds of
    /// a uniform number, and that inequality is solved for the best VOC.
    #[inline(always)]
    fn draw<S: Simd>(&mut self, groups: Groups<S>, Draw { beta, key, samples }: Draw<'_>) {
        let Some((_, all_but_last)) = self.cumulative.split_last() else { return };
        for at in groups {
            let total = self.total.get(at);
            let [for_stopping, for_item] = Key(key[0].get(at), key[1].get(at)).decision(samples.get(at));

            let (mark, mut item) = (for_item.abs() * total, at.splat(0_u32));
            for cumulative in all_but_last {
                item = cumulative.get(at).simd_lt(mark).select(item + 1, item);
            }
            self.item.set(at, item);
            self.noise.set(at, (1.0 + for_stopping) / ((1.0 - for_stopping) * total));
        }
        for at in groups {
            self.noise.set(at, log2(self.noise.get(at)) / beta.get(at));
        }
    }
}
