//! One item in every lane: what is believed of it, and its features.

use super::{
    exact::Beliefs,
    likeness::Likeness,
    shape::{Curves, Shape, Standing},
};
use crate::{
    engine::simd::column::{CAPACITY, Column, Group},
    error::Result,
};
use fearless_simd::{f32x16, prelude::*};

/// A number for each lane, where `f32` would lose the differences between items.
pub type Levels = [f64; CAPACITY];

/// Lengths are in a `unit` that all items share, but for the means, which are in the model's.
pub struct Seat<'t> {
    pub mean: Levels,
    /// The spread, or 1 if the shape is unknown.
    pub width: Column<f32>,
    /// How far the rival is ahead.
    pub gap: Column<f32>,
    /// Myopic and item VOI, in widths.
    pub myopic: Column<f32>,
    pub item: Column<f32>,
    likeness: Likeness<Column<f32>>,
    curves: [Option<&'t Curves>; CAPACITY],
    /// Where the shape is unknown: the rival that the features were integrated against, if they have been.
    integrated_against: Levels,
    z: Column<f32>,
}

impl<'t> Seat<'t> {
    pub fn new() -> Self {
        let [width, gap, myopic, item, z, sd, skew, error] = Default::default();
        let (mean, integrated_against, curves) = ([0.0; CAPACITY], [f64::NAN; CAPACITY], [None; CAPACITY]);
        Self { mean, width, gap, myopic, item, likeness: Likeness { sd, skew, error }, curves, integrated_against, z }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, standing: &Standing<'t>, inverse_unit: f64) {
        let (lane, mut width) = (lane % CAPACITY, ((standing.place.spread * inverse_unit) as f32).max(1e-15));
        self.curves[lane] = None;
        match standing.shape {
            Shape::Kept(curves) => self.curves[lane] = Some(curves),
            Shape::Unknown => (width, self.integrated_against[lane]) = (1.0, f64::NAN),
            _ => {}
        }
        let Likeness { sd, skew, error } = standing.shape.curves().map_or(Likeness::NONE, |curves| curves.likeness);
        (self.mean[lane], self.width[lane]) = (standing.place.mean, width);
        (self.likeness.sd[lane], self.likeness.skew[lane], self.likeness.error[lane]) = (sd, skew, error);
    }

    #[inline(always)]
    pub fn likeness<S: Simd>(&self, at: Group<S>) -> Likeness<f32x16<S>> {
        let (Likeness { sd, skew, error }, width) = (&self.likeness, self.width.get(at));
        Likeness { sd: sd.get(at) * width, skew: skew.get(at), error: error.get(at) * width }
    }

    /// Measures the first so many `lanes` against their rivals, given the `best` and `second` means.
    #[inline(always)]
    pub fn face(&mut self, lanes: usize, [best, second]: &[Levels; 2], inverse_unit: f64) {
        for lane in 0..lanes.min(CAPACITY) {
            // The first distance is 0 for the leader, and the second is then negative and otherwise not.
            let (behind, ahead) = (best[lane] - self.mean[lane], second[lane] - self.mean[lane]);
            self.gap[lane] = ((behind + if ahead < 0.0 { ahead } else { 0.0 }) * inverse_unit) as f32;
            self.z[lane] = self.gap[lane] / self.width[lane];
        }
    }

    /// Reads the features of the `live` lanes from the curves that are kept, and lists the lanes that have none.
    #[inline(always)]
    pub fn look_up(&mut self, live: &[usize], others: &mut Vec<usize>) {
        others.clear();
        for lane in live.iter().map(|lane| lane % CAPACITY) {
            match self.curves[lane] {
                Some(curves) => [self.myopic[lane], self.item[lane]] = curves.gains(self.z[lane]),
                None => others.push(lane),
            }
        }
    }

    /// Finds the features of one of those lanes, where this is the `item` with that `standing` and `rival`.
    pub fn work_out(
        &mut self,
        lane: usize,
        standing: &Standing<'_>,
        (beliefs, item): (&dyn Beliefs, usize),
        rival: f64,
        unit: f64,
    ) -> Result<()> {
        [self.myopic[lane], self.item[lane]] = match standing.shape.gains(self.z[lane]) {
            Some(gains) => gains,
            None if std::mem::replace(&mut self.integrated_against[lane], rival) == rival => return Ok(()),
            None => {
                let belief = beliefs.probe(item);
                [belief.checked_myopic(rival)?, belief.checked_item(rival)?].map(|voi| (voi / unit) as f32)
            }
        };
        Ok(())
    }
}
