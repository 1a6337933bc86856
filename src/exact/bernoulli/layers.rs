//! Backward induction over dense layers of Bernoulli beliefs, one layer for each number of samples.
//!
//! Items are kept in falling order of their sample counts. A layer has a block for each such set of counts,
//! and a block has a cell for each set of successes.

use crate::{
    error::Result,
    models::{Bernoulli, Costs},
    observer::Progress,
    parallel,
};
use std::{array, cmp::Reverse};

/// The most items. With fewer, the last are absent: they are never sampled, and never chosen.
pub(super) const ITEMS: usize = 3;

/// A number for each item.
pub(super) type Each<T = usize> = [T; ITEMS];

/// A choice among alike items.
#[derive(Clone, Copy, Debug)]
pub(super) struct Problem {
    pub items: usize,
    pub prior: Bernoulli,
    pub costs: Costs,
    pub max_samples: usize,
}

/// Where the cells of one layer lie.
pub(super) struct Layout {
    /// The counts of each block, in rising order, with its first cell.
    blocks: Vec<(Each, usize)>,
    cells: usize,
    items: usize,
}

/// Where the cells for some counts lie, with the items in any order.
pub(super) struct Place {
    first: usize,
    strides: Each,
    /// Each item's position in the block's own order.
    pub ranks: Each,
}

fn cells_in(counts: Each) -> usize {
    counts.iter().map(|count| count + 1).product()
}

impl Layout {
    fn new(items: usize, samples: usize) -> Self {
        let splits = |most: usize| (0..=most.min(samples - most)).map(move |next| [most, next, samples - most - next]);
        let mut layout = Self { blocks: Vec::new(), cells: 0, items };
        for counts in (0..=samples).flat_map(splits) {
            if counts[1] >= counts[2] && layout.holds(counts) {
                layout.blocks.push((counts, layout.cells));
                layout.cells += cells_in(counts);
            }
        }
        layout
    }

    /// Whether no absent item has been sampled.
    pub fn holds(&self, counts: Each) -> bool {
        counts[self.items..].iter().all(|&count| count == 0)
    }

    /// The layer must hold `counts`, and they must add up to its samples.
    pub fn place(&self, counts: Each) -> Place {
        let mut order: Each = array::from_fn(|item| item);
        order.sort_by_key(|&item| Reverse(counts[item]));
        let sorted = order.map(|item| counts[item]);
        let first = self.blocks[self.blocks.partition_point(|&(other, _)| other < sorted)].1;
        let strides = [1, sorted[0] + 1, (sorted[0] + 1) * (sorted[1] + 1)];
        let ranks = array::from_fn(|item| order.iter().take_while(|&&other| other != item).count());
        Place { first, strides: ranks.map(|rank| strides[rank]), ranks }
    }

    /// Cuts `cells` into the blocks, which are empty if there are no cells.
    fn split<'a, T>(&self, mut cells: &'a mut [T]) -> Vec<&'a mut [T]> {
        self.blocks.iter().map(|&(counts, _)| cells.split_off_mut(..cells_in(counts)).unwrap_or_default()).collect()
    }
}

impl Place {
    pub fn cell(&self, successes: Each) -> usize {
        self.first + successes.iter().zip(self.strides).map(|(count, stride)| count * stride).sum::<usize>()
    }
}

/// For each belief of a layer, what sampling each item is worth above stopping, before that sample's cost.
pub(super) struct Gains {
    pub layout: Layout,
    pub cells: Vec<Each<f32>>,
}

impl Problem {
    /// About how many beliefs there are in all, and in the last layer.
    pub fn beliefs(&self) -> (f64, f64) {
        let (samples, outcomes) = (self.max_samples as f64, 2 * self.items);
        let labellings: f64 = (1..=self.items).map(|item| item as f64).product();
        let all = (1..=outcomes).map(|outcome| samples / outcome as f64 + 1.0).product::<f64>() / labellings;
        (all, all * outcomes as f64 / (samples + outcomes as f64))
    }

    /// The optimal value from the prior and, if they are asked for, the gains of each layer but the last.
    pub fn sweep(&self, keeps_gains: bool) -> Result<(f64, Vec<Gains>)> {
        let cells = (0..self.max_samples).map(|samples| Layout::new(self.items, samples).cells as u64);
        let progress = Progress::start("Solving", cells.sum());
        // A cell holds the optimal value with each item in focus.
        let mut next_layout = Layout::new(self.items, self.max_samples);
        let [mut values, mut next] = [(); 2].map(|()| vec![[0.0_f64; ITEMS]; next_layout.cells]);
        parallel::map(next_layout.split(&mut next).into_iter().zip(&next_layout.blocks), |(cells, &(counts, _))| {
            self.each_belief(counts, |cell, _, means| cells[cell] = [highest(means); ITEMS]);
        });
        let (mut layers, mut value) = (Vec::new(), highest(self.means([0; ITEMS]).map(|means| means[0])));
        for samples in (0..self.max_samples).rev() {
            let layout = Layout::new(self.items, samples);
            let mut gains = vec![[0.0; ITEMS]; if keeps_gains { layout.cells } else { 0 }];
            let blocks = layout.split(&mut values).into_iter().zip(layout.split(&mut gains)).zip(&layout.blocks);
            parallel::map(blocks, |((values, gains), &(counts, _))| {
                self.solve(counts, (&next_layout, &next), values, gains)
            });
            if samples == 0 {
                let after = |successes: usize| next[successes][0];
                value = value.max(value * after(1) + (1.0 - value) * after(0) - self.costs.of(0, None));
            }
            layers.extend(keeps_gains.then(|| Gains { layout: Layout::new(self.items, samples), cells: gains }));
            progress.advance(layout.cells as u64)?;
            (values, next, next_layout) = (next, values, layout);
        }
        layers.reverse();
        Ok((value, layers))
    }

    /// Fills in the block for `counts` from the `next` layer.
    fn solve(&self, counts: Each, next: (&Layout, &[Each<f64>]), values: &mut [Each<f64>], gains: &mut [Each<f32>]) {
        let ((layout, next), [stay, switch]) = (next, [0, 1].map(|focus| self.costs.of(0, Some(focus))));
        let after = |sampled: usize| layout.place(array::from_fn(|item| counts[item] + usize::from(item == sampled)));
        let places: Each<Option<Place>> = array::from_fn(|item| (item < self.items).then(|| after(item)));
        self.each_belief(counts, |cell, successes, means| {
            let worth: Each<f64> = array::from_fn(|item| {
                let Some(place) = &places[item] else { return 0.0 };
                let (at, focus) = (place.cell(successes), place.ranks[item]);
                let (failure, success) = (next[at][focus], next[at + place.strides[item]][focus]);
                failure + means[item] * (success - failure)
            });
            let stop = highest(means);
            let elsewhere = higher(stop, highest(worth) - switch);
            values[cell] = worth.map(|worth| higher(worth - stay, elsewhere));
            if let Some(gains) = gains.get_mut(cell) {
                *gains = worth.map(|worth| (worth - stop) as f32);
            }
        });
    }

    /// Shows `visit` each cell of the block for `counts`, with the items' successes and means.
    #[inline(always)]
    fn each_belief(&self, counts: Each, mut visit: impl FnMut(usize, Each, Each<f64>)) {
        let ([firsts, seconds, thirds], mut cell) = (self.means(counts), 0);
        for (c, &third) in thirds.iter().enumerate() {
            for (b, &second) in seconds.iter().enumerate() {
                for (a, &first) in firsts.iter().enumerate() {
                    visit(cell, [a, b, c], [first, second, third]);
                    cell += 1;
                }
            }
        }
    }

    /// Each item's mean after each number of successes. That of an absent item is 0.
    fn means(&self, counts: Each) -> Each<Vec<f64>> {
        let (alpha, total) = (self.prior.alpha(), self.prior.alpha() + self.prior.beta());
        array::from_fn(|item| {
            let mean = |successes| (alpha + successes as f64) / (total + counts[item] as f64);
            if item < self.items { (0..=counts[item]).map(mean).collect() } else { vec![0.0] }
        })
    }
}

/// One instruction, where [`f64::max`] takes several to handle NaN.
fn higher(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

fn highest([a, b, c]: Each<f64>) -> f64 {
    higher(higher(a, b), c)
}
