//! The gains of two Gaussian items, laid out so that one look-up gives both.

use super::{
    lattice::{Gains, Standing},
    problem, refine,
};
use crate::{
    engine::simd::column::{CAPACITY, Column, Group, Groups},
    error::Result,
    models::{Gaussian, Selection},
};
use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};
use std::{fmt, sync::Arc};

/// What sampling each of two items is worth above stopping, before that sample's cost. Clones share the table.
#[derive(Clone)]
pub(in crate::exact) struct PairGains {
    points_per_unit: f64,
    resolution: f64,
    /// By [`position`].
    rows: Arc<[Row]>,
    /// The gains of the more sampled item and of the other, at each lead of the first.
    values: Arc<[[u16; 2]]>,
}

/// The stretch of `values` for one pair of counts. It has a spare value at its end.
#[derive(Clone, Copy)]
struct Row {
    start: u32,
    /// The lowest lead in points, and how far the highest is from it.
    low: f32,
    width: f32,
}

/// Pairs of counts are in order of their sum, and then of the lower.
fn position(first: usize, second: usize) -> usize {
    (first + second + 1).pow(2) / 4 + first.min(second)
}

impl PairGains {
    /// For two items like those of `mdp`.
    pub fn new(mdp: &Selection<Gaussian>) -> Result<Self> {
        Ok(Self::from(refine(&problem(mdp, 2)?, &[0.0; 2], true)?.1))
    }

    /// The gains of the `first` and of the `second`; 0 at the sample limit.
    #[inline(always)]
    pub fn of(&self, first: Standing, second: Standing) -> [f64; 2] {
        let Some(&Row { start, low, width }) = self.rows.get(position(first.count, second.count)) else {
            return [0.0; 2];
        };
        let side = usize::from(first.count < second.count);
        let lead = (first.mean - second.mean) * [self.points_per_unit, -self.points_per_unit][side];
        let offset = (lead - f64::from(low)).max(0.0).min(f64::from(width));
        let (below, share) = (start as usize + offset as i32 as usize, offset - f64::from(offset as i32));
        let around = &self.values[below..below + 2];
        [side, 1 - side].map(|side| {
            let [below, above] = [f64::from(around[0][side]), f64::from(around[1][side])];
            self.resolution * (below + (above - below) * share)
        })
    }
}

/// [`PairGains::of`] for many lanes. Only the reads from the table are made one by one.
#[derive(Default)]
pub(super) struct Lookups {
    row: Column<u32>,
    /// 1 where the first item is the more sampled, and else −1.
    side: Column<f32>,
    /// The lead of the more sampled item in points, and later how far it lies between two of them.
    lead: Column<f32>,
    /// The values at those two, each pair as one number.
    around: [Column<u32>; 2],
}

impl Lookups {
    /// Asks for two items with these `counts`, of which the first has this `lead`.
    #[inline(always)]
    pub fn ask<S: Simd>(&mut self, at: Group<S>, table: &PairGains, [first, second]: [f32x16<S>; 2], lead: f32x16<S>) {
        let side = first.simd_lt(second).select(at.splat(-1.0_f32), at.splat(1.0_f32));
        let [both, fewer] = [(first + second + 1.0).to_int::<i32x16<S>>(), first.min(second).to_int()];
        self.row.set(at, (((both * both) >> 2) + fewer).cast_unsigned());
        self.side.set(at, side);
        self.lead.set(at, lead * side * table.points_per_unit as f32);
    }

    /// Writes the `gains` of the first and of the second, in this `unit`. Those at the sample limit are meaningless.
    #[inline(always)]
    pub fn answer<S: Simd>(&mut self, groups: Groups<S>, table: &PairGains, unit: f64, gains: &mut [Column<f32>; 2]) {
        for lane in 0..groups.lanes().min(CAPACITY) {
            let Some(&Row { start, low, width }) = table.rows.get(self.row[lane] as usize) else { continue };
            let offset = self.lead[lane] - low;
            let offset = if offset > 0.0 { offset } else { 0.0 };
            let offset = if offset < width { offset } else { width };
            let below = offset as i32 as u32;
            let around = &table.values[(start + below) as usize..][..2];
            self.lead[lane] = offset - below as i32 as f32;
            let joined = |[of_more, of_fewer]: [u16; 2]| u32::from(of_more) | u32::from(of_fewer) << 16;
            (self.around[0][lane], self.around[1][lane]) = (joined(around[0]), joined(around[1]));
        }
        for at in groups {
            let (below, above, share) = (self.around[0].get(at), self.around[1].get(at), self.lead.get(at));
            let scale = (table.resolution / unit) as f32;
            let (of_more, of_fewer) = (
                between(below & 0xffff, above & 0xffff, share) * scale,
                between(below >> 16, above >> 16, share) * scale,
            );
            let is_first = self.side.get(at).simd_gt(0.0);
            gains[0].set(at, is_first.select(of_more, of_fewer));
            gains[1].set(at, is_first.select(of_fewer, of_more));
        }
    }
}

#[inline(always)]
fn between<S: Simd>(below: u32x16<S>, above: u32x16<S>, share: f32x16<S>) -> f32x16<S> {
    let below: f32x16<S> = below.cast_signed().to_float();
    (above.cast_signed().to_float::<f32x16<S>>() - below).mul_add(share, below)
}

impl From<Gains> for PairGains {
    fn from(Gains { points_per_unit, resolution, layers, .. }: Gains) -> Self {
        let (mut rows, mut values) = (Vec::new(), Vec::new());
        for (samples, layer) in layers.into_iter().enumerate() {
            for fewer in 0..=samples / 2 {
                let (own, other) = (&layer[fewer], &layer[samples - fewer]);
                let (low, high) = (own.leads.low.min(-other.leads.high), own.leads.high.max(-other.leads.low));
                rows.push(Row { start: values.len() as u32, low: low as f32, width: (high - low) as f32 });
                values.extend((low..=high + 1).map(|lead| [own.at(lead, 0), other.at(-lead, 0)]));
            }
        }
        Self { points_per_unit, resolution, rows: rows.into(), values: values.into() }
    }
}

impl fmt::Debug for PairGains {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PairGains").finish_non_exhaustive()
    }
}
