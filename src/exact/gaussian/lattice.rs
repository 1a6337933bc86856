//! Backward induction over sample counts, with the differences between means on a lattice.
//!
//! Shifting all means changes no decision, so values are kept above the stop value, as functions of
//! differences. There is a [`Grid`] for each count of the item in focus and of its rivals, the more
//! sampled rival first. Each grid is trimmed to where it varies, which is a small region once the items
//! are well known.

use super::grid::{Corners, Grid, Kernel, Span};
use crate::{
    error::Result,
    models::{Costs, Gaussian},
    observer::Progress,
    parallel,
};
use std::fmt;

/// The stored gain that stands for one [`Problem::unit`]; no gain is that large.
const FULL_SCALE: f32 = u16::MAX as f32;

/// Grids that a thread takes at once.
const GRIDS_AT_ONCE: parallel::Grain = parallel::Grain::AtLeast(128);

/// A choice between two or three items that differ at most in their prior means.
#[derive(Clone, Copy, Debug)]
pub(super) struct Problem {
    pub items: usize,
    pub prior: Gaussian,
    pub costs: Costs,
    pub max_samples: usize,
    /// For two items, the share of a sample that a look also gives of the rival.
    pub unattended: f64,
}

/// What sampling an item is worth above stopping, before that sample's cost, if all later actions are optimal.
pub(in crate::exact) struct Gains {
    items: usize,
    pub(super) points_per_unit: f64,
    pub(super) resolution: f64,
    /// By the number of samples so far, then by the rivals' counts.
    pub(super) layers: Vec<Vec<Grid<u16>>>,
}

/// The result of a sweep.
pub(super) struct Sweep {
    /// The gains before the first sample, in points and units.
    pub first: Grid,
    /// Every gain, if they were asked for.
    pub gains: Gains,
    /// A measure of the time taken, and of the size of the gains.
    pub cells: usize,
}

/// The place in a layer of the grid for an item whose rivals have these counts. The order makes each
/// layer's grids a prefix of the next layer's.
fn slot(items: usize, [first, second]: [usize; 2]) -> usize {
    if items == 2 { first } else { (first + second + 1).pow(2) / 4 + first.min(second) }
}

impl Problem {
    /// The standard deviation of all the moves that one mean can make. In this unit every value is below 1.
    pub fn unit(&self) -> f64 {
        self.prior.move_sd(self.max_samples.max(1) as f64)
    }

    /// The number of grids in a sweep.
    pub fn grids(&self) -> f64 {
        (1..=self.max_samples).map(|samples| slot(self.items, [samples, 0]) as f64).sum()
    }

    /// Solves the problem at this `spacing`, in units, treating differences below `tolerance` as none.
    pub fn sweep(&self, spacing: f64, tolerance: f32, keeps_gains: bool) -> Result<Sweep> {
        let progress = Progress::start("Solving", self.grids() as u64);
        let kernels: Vec<_> = (0..self.max_samples).map(|count| Kernel::new(self.move_sd(count), spacing)).collect();
        let second_counts = |both: usize| 0..=if self.items == 2 { 0 } else { both / 2 };
        let rivals: Vec<[usize; 2]> = (0..self.max_samples)
            .flat_map(|both| second_counts(both).map(move |second| [both - second, second]))
            .collect();

        let nothing = Grid::from_fn(Span::default(), Span::default(), |_, _| 0.0);
        let (mut values, mut gains) = (vec![nothing.clone(); rivals.len()], vec![nothing]);
        let (mut layers, mut cells) = (Vec::new(), 0);
        for samples in (0..self.max_samples).rev() {
            let layer = rivals[..slot(self.items, [samples + 1, 0])].iter();
            let counts = layer.map(|&[first, second]| [samples - first - second, first, second]);
            let gain = |([own, rival, _], next): ([usize; 3], &Grid)| match self.unattended {
                0.0 => next.before_sample(&kernels[own]),
                _ => next.before_sample(&Kernel::new(self.gap_move_sd(own, rival), spacing)),
            };
            gains = parallel::map_by(GRIDS_AT_ONCE, counts.clone().zip(&values), gain);
            parallel::map_by(GRIDS_AT_ONCE, counts.zip(&mut values), |(counts, next)| {
                *next = self.value(counts, &gains, next, tolerance)
            });
            cells += gains.iter().map(Grid::cells).sum::<usize>();
            if keeps_gains {
                let store = |grid: &Grid| grid.trimmed(1.0 / FULL_SCALE, |gain| (gain * FULL_SCALE + 0.5) as u16);
                layers.push(parallel::map_by(GRIDS_AT_ONCE, &gains, store));
            }
            progress.advance(gains.len() as u64)?;
        }
        layers.reverse();
        let (points_per_unit, resolution) = (1.0 / (spacing * self.unit()), self.unit() / f64::from(FULL_SCALE));
        let first = gains.swap_remove(0);
        Ok(Sweep { first, gains: Gains { items: self.items, points_per_unit, resolution, layers }, cells })
    }

    /// The move that the sample after `count` others makes in a mean, in units.
    pub fn move_sd(&self, count: usize) -> f64 {
        let noise = self.prior.precision() * self.prior.sigma().powi(2);
        let (before, all) = (noise + count as f64, self.max_samples as f64);
        (noise / before * (noise + all) / (before + 1.0) / all).sqrt()
    }

    /// The move that a look makes in the gap between two means, in units, after so many looks at each.
    fn gap_move_sd(&self, own: usize, rival: usize) -> f64 {
        let (noise, all) = (self.prior.precision() * self.prior.sigma().powi(2), self.max_samples as f64);
        let variance = |looks: usize, others: usize, share: f64| {
            let before = noise + looks as f64 + self.unattended * others as f64;
            noise / before * share * (noise + all) / (before + share) / all
        };
        (variance(own, rival, 1.0) + variance(rival, own, self.unattended)).sqrt()
    }

    /// The optimal value above stopping with the first of `counts` in focus, given the layer's `gains`.
    /// It varies over much the same region as `next`, the value one sample later.
    fn value(&self, [own, first, second]: [usize; 3], gains: &[Grid], next: &Grid, tolerance: f32) -> Grid {
        let [stay, switch] = [0, 1].map(|focus| (self.costs.of(0, Some(focus)) / self.unit()) as f32);
        let gain = |rivals| &gains[slot(self.items, rivals)];
        let (of_own, of_first) = (gain([first, second]), gain([own, second]));
        let best = |lead, split, of_rival: f32| higher(higher(of_own.at(lead, split) - stay, of_rival - switch), 0.0);
        let mut margin = 2;
        loop {
            let (leads, splits) = (next.leads.widened(margin), next.splits.widened(margin));
            let value = if self.items == 2 {
                Grid::from_fn(leads, Span::default(), |lead, _| best(lead, 0, of_first.at(-lead, 0)))
            } else {
                let of_second = gain([own, first]);
                let [over_first, over_second] = [first, second].map(|rival| if own >= rival { 1 } else { -1 });
                Grid::from_fn(leads, splits, |lead, split| {
                    // The means, with the second rival's at 0 and so the first's at `split`.
                    let mean = lead + split.max(0);
                    let of_first = of_first.at(split - mean.max(0), over_second * mean);
                    let of_second = of_second.at(-mean.max(split), over_first * (mean - split));
                    best(lead, split, higher(of_first, of_second))
                })
            };
            let value = value.trimmed(tolerance, |value| value);
            if leads.surrounds(value.leads) && splits.surrounds(value.splits) {
                return value;
            }
            margin *= 2;
        }
    }
}

/// One instruction, where [`f32::max`] takes several to handle NaN.
fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// An item's sample count and mean.
#[derive(Clone, Copy, Debug)]
pub(in crate::exact) struct Standing {
    pub count: usize,
    pub mean: f64,
}

impl Standing {
    /// The missing third of two items.
    pub const ABSENT: Self = Self { count: 0, mean: f64::MIN };

    /// Where this item stands on its grid: its lead, and its rivals' split.
    #[inline]
    pub fn against(self, [first, second]: [Self; 2]) -> (f64, f64) {
        let split = (first.mean - second.mean) * [-1.0, 1.0][usize::from(first.count >= second.count)];
        (self.mean - first.mean.max(second.mean), split)
    }
}

impl Gains {
    /// The gain from sampling the item `own`; 0 at the sample limit.
    #[inline(always)]
    pub fn of(&self, own: Standing, rivals: [Standing; 2]) -> f64 {
        self.around(own, rivals).map_or(0.0, |corners| self.resolution * corners.value())
    }

    /// Where that gain is kept, in units of the resolution.
    #[inline(always)]
    pub(super) fn around(&self, own: Standing, rivals: [Standing; 2]) -> Option<Corners<'_, u16>> {
        let counts = [rivals[0].count, rivals[1].count];
        let grid = self.layers.get(own.count + counts[0] + counts[1])?.get(slot(self.items, counts))?;
        let (lead, split) = own.against(rivals);
        Some(grid.around(lead * self.points_per_unit, split * self.points_per_unit))
    }
}

impl fmt::Debug for Gains {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gains").field("items", &self.items).finish_non_exhaustive()
    }
}
