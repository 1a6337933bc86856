//! The gains of two Gaussian items, laid out so that one look-up gives both.

use super::{
    lattice::{Gains, Standing},
    problem, refine,
};
use crate::{
    error::Result,
    models::{Gaussian, Selection},
};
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
