//! Backward induction over the product of two items' lattices.

use super::{
    Lattice,
    band::{Band, Scale},
    layer::Layer,
};
use crate::{
    error::Result,
    item::ItemBelief,
    models::{Costs, SelectionBelief},
    observer::Progress,
    parallel,
};
use std::fmt;

/// Gains change slowly with high counts, so they are kept for counts of this many significant bits.
const COUNT_BITS: u32 = 5;

/// The highest kept count that is at most `count`, and its position among the kept ones.
fn kept(count: usize) -> (usize, usize) {
    let dropped = (usize::BITS - count.leading_zeros()).saturating_sub(COUNT_BITS);
    (count >> dropped << dropped, (count >> dropped) + ((dropped as usize) << (COUNT_BITS - 1)))
}

/// What sampling one of two items is worth above stopping, before that sample's cost, if all later actions
/// are optimal. Alike items share one side.
pub(in crate::exact) struct Pair {
    sides: Vec<Side>,
    scale: Scale,
}

struct Side {
    layers: Vec<Layer>,
    /// By the positions of the item's count and of its rival's.
    gains: Vec<Vec<Band>>,
}

impl Pair {
    /// Solves the choice between two items, given a lattice and costs for each or one for both.
    pub(super) fn new(lattices: Vec<Lattice>, costs: &[Costs], unit: f64) -> Result<Self> {
        let (sides, max_samples) = (lattices.len(), lattices[0].steps.len());
        let scale = Scale::new(unit, costs.iter().map(Costs::sample_cost).fold(f64::INFINITY, f64::min));
        let empty = |count: usize| Vec::from_iter(std::iter::repeat_with(Band::default).take(count));
        let positions = kept(max_samples).1 + 1;
        let mut all_gains: Vec<Vec<Vec<Band>>> =
            (0..sides).map(|_| (0..positions).map(|_| empty(positions)).collect()).collect();
        // For each item in focus and each of its counts, the optimal value above stopping one sample later.
        let mut values: Vec<Vec<Band>> = (0..sides).map(|_| empty(max_samples + 1)).collect();
        let progress = Progress::start("Solving", (max_samples * (max_samples + 1) / 2) as u64);
        for samples in (0..max_samples).rev() {
            let each = |band: &(dyn Fn(usize, usize, usize) -> Band + Sync)| -> Vec<Vec<Band>> {
                let of_side = |own| parallel::map(0..samples + 1, |count| band(own, (own + 1) % sides, count));
                (0..sides).map(of_side).collect()
            };
            let gains = each(&|own, rival, count| {
                let (Lattice { layers, steps }, rival) = (&lattices[own], &lattices[rival].layers[samples - count]);
                Band::before_sample(&layers[count], &steps[count], rival, &values[own][count + 1], scale)
            });
            values = each(&|own, rival, count| {
                let [stay, switch] =
                    [costs[own].of(0, Some(0)), costs[rival].of(1, Some(0))].map(|cost| scale.keep(cost));
                gains[own][count].best(stay, &gains[rival][samples - count], switch)
            });
            for (all, gains) in all_gains.iter_mut().zip(gains) {
                for (count, band) in gains.into_iter().enumerate() {
                    let (own, rival) = (kept(count), kept(samples - count));
                    if own.0 + rival.0 == samples {
                        all[own.1][rival.1] = band;
                    }
                }
            }
            progress.advance(samples as u64 + 1)?;
        }
        let side = |(lattice, gains): (Lattice, _)| Side { layers: lattice.layers, gains };
        Ok(Self { sides: lattices.into_iter().zip(all_gains).map(side).collect(), scale })
    }

    /// A measure of the memory held, at four bytes each.
    pub(super) fn cells(&self) -> usize {
        self.sides.iter().flat_map(|side| &side.gains).flatten().map(Band::cells).sum()
    }

    /// The gains from sampling `item` and from sampling `other`, if there are no others.
    pub fn gains<I: ItemBelief>(&self, belief: &SelectionBelief<I>, item: usize, other: usize) -> [f64; 2] {
        let [first, second] = [item, other].map(|item| {
            let (side, known) = (&self.sides[item % self.sides.len()], &belief.items()[item]);
            let (count, position) = kept(belief.counts()[item].min(side.layers.len() - 1));
            (side, position, side.layers[count].place(known.mean(), known.spread()))
        });
        [(&first, &second), (&second, &first)]
            .map(|(own, rival)| own.0.gains[own.1][rival.1].between(&own.2, &rival.2, self.scale))
    }
}

impl fmt::Debug for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pair").field("cells", &self.cells()).finish_non_exhaustive()
    }
}
