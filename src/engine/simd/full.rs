//! Full VOI, worked out only as far as each lane's decision needs it.

use super::{
    bounds::Bounds,
    column::{CAPACITY, Column, Groups, LaneSet, WIDTH},
    decision::Decision,
    expected_maximum::{Normal, Rule, excess_of_many, excess_of_three, rule},
    features::Features,
    pool::Pool,
    problem::Problem,
};
use fearless_simd::{f32x16, prelude::*};

/// Each lane's full VOI, or a bound on it that leads to the same decision.
pub struct FullVoi<S: Simd> {
    pub value: Column<f32>,
    bounds: Bounds,
    /// The lanes whose bounds lie on both sides of their hurdle.
    open: LaneSet,
    /// The items of sixteen open lanes.
    gathered: Vec<Normal<S>>,
    rule: Rule,
}

impl<S: Simd> FullVoi<S> {
    pub fn new(problem: &Problem) -> Self {
        Self {
            value: Column::default(),
            bounds: Bounds::default(),
            open: LaneSet::default(),
            gathered: Vec::with_capacity(problem.items.len()),
            rule: rule(problem.precision_ratio),
        }
    }

    #[inline(always)]
    pub fn update(&mut self, groups: Groups<S>, pool: &Pool, features: &Features, decision: &Decision) {
        // Nothing is worth learning about an only item.
        if pool.items.len() > 1 {
            self.bounds.update(groups, pool, features);
            self.find_open(groups, pool, decision);
            self.close(groups.simd(), pool, features);
        }
    }

    #[inline(always)]
    fn find_open(&mut self, groups: Groups<S>, pool: &Pool, decision: &Decision) {
        for at in groups {
            let (lower, upper) = (self.bounds.lower.get(at), self.bounds.upper.get(at));
            let (weight, hurdle) = (pool.weights.full.get(at), decision.hurdle.get(at));
            self.open.set(at, (weight * lower).simd_le(hurdle) & (weight * upper).simd_gt(hurdle));
            self.value.set(at, lower);
        }
    }

    /// Packs the open lanes into vectors of their own, and computes their full VOI.
    #[inline(always)]
    fn close(&mut self, simd: S, pool: &Pool, features: &Features) {
        let mut open = self.open.among(pool.len);
        loop {
            let mut lanes = [0; WIDTH];
            let count = lanes.iter_mut().zip(&mut open).map(|(slot, lane)| *slot = lane).count();
            if count == 0 {
                return;
            }
            self.gathered.clear();
            for (item, features) in pool.items.iter().zip(&features.items) {
                let (mean, sd) = (gather(simd, &item.mean, &lanes), gather(simd, &features.sd, &lanes));
                self.gathered.push(Normal { mean, sd, inverse_sd: sd.recip() });
            }
            let full = match self.gathered[..].try_into() {
                Ok(three) => excess_of_three(three),
                Err(_) => excess_of_many(&self.gathered, self.rule),
            };
            for (&lane, &full) in lanes[..count].iter().zip(full.as_slice()) {
                self.value[lane] = full;
            }
        }
    }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, column: &Column<f32>, lanes: &[usize; WIDTH]) -> f32x16<S> {
    let mut gathered = [0.0; WIDTH];
    for at in 0..WIDTH {
        gathered[at] = column[lanes[at] % CAPACITY];
    }
    f32x16::load_array(simd, gathered)
}
