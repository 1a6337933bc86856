//! Bounds on full VOI, from the leader's contests with each other item.

use super::{
    column::{Column, Groups},
    expected_maximum::excess_of_two,
    features::Features,
    math::loss,
    pool::{ItemLanes, Pool},
};
use fearless_simd::prelude::*;

/// Each lane's bounds: beyond three items, the same that [`Gaussian`](crate::Gaussian) gives the reference engine.
#[derive(Default)]
pub struct Bounds {
    pub lower: Column<f32>,
    pub upper: Column<f32>,
    leader: Column<u32>,
    leader_variance: Column<f32>,
    /// The item whose contest with the leader is worth most.
    closest: Column<u32>,
    /// The worth of all the contests together.
    contests: Column<f32>,
    /// Of three items, the one with the lowest mean.
    last_sd: Column<f32>,
    last_gap: Column<f32>,
    pair_variance: Column<f32>,
}

impl Bounds {
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, groups: Groups<S>, pool: &Pool, features: &Features) {
        if let Ok(three) = pool.items[..].try_into() {
            return self.update_three(groups, three, features);
        }
        self.find_leader(groups, pool, features);
        self.hold_contests(groups, pool, features);
        self.raise_lower(groups, pool, features);
        self.cap(groups, pool, features);
    }

    /// For three items full VOI is cheap enough to need no upper bound. The lower one is the contest of the two
    /// highest means, plus what the last would gain against their expected maximum.
    #[inline(always)]
    fn update_three<S: Simd>(&mut self, groups: Groups<S>, lanes: &[ItemLanes; 3], features: &Features) {
        for at in groups {
            let [a, b, c] = [lanes[0].mean.get(at), lanes[1].mean.get(at), lanes[2].mean.get(at)];
            let [x, y, z] = [features.items[0].sd.get(at), features.items[1].sd.get(at), features.items[2].sd.get(at)];
            let (is_a, is_c) = (a.simd_le(b), c.simd_le(a.min(b)));
            let (higher, lower) = (is_a.select(y, x), is_a.select(x, y));
            let other = is_c.select(lower, z);
            self.last_sd.set(at, is_c.select(z, lower));
            self.last_gap.set(at, features.best.get(at) - a.min(b).min(c));
            self.pair_variance.set(at, higher.mul_add(higher, other * other));
        }
        for at in groups {
            self.lower
                .set(at, excess_of_two(features.best.get(at) - features.second.get(at), self.pair_variance.get(at)));
        }
        for at in groups {
            let (pair, sd) = (self.lower.get(at), self.last_sd.get(at));
            self.lower.set(at, loss((self.last_gap.get(at) + pair) / sd).mul_add(sd, pair));
            self.upper.set(at, at.splat(f32::MAX));
        }
    }

    #[inline(always)]
    fn find_leader<S: Simd>(&mut self, groups: Groups<S>, pool: &Pool, features: &Features) {
        for at in groups {
            let (mut leader, mut sd) = (at.splat(0_u32), at.splat(0.0_f32));
            for (index, (lanes, item)) in pool.items.iter().zip(&features.items).enumerate() {
                let leads = lanes.mean.get(at).simd_eq(features.best.get(at));
                (leader, sd) = (leads.select(at.splat(index as u32), leader), leads.select(item.sd.get(at), sd));
            }
            self.leader.set(at, leader);
            self.leader_variance.set(at, sd * sd);
            self.closest.set(at, leader);
            self.lower.set(at, at.splat(0.0_f32));
            self.contests.set(at, at.splat(0.0_f32));
        }
    }

    /// Full VOI is at least that of the closest pair, and at most the sum over the leader's pairs.
    #[inline(always)]
    fn hold_contests<S: Simd>(&mut self, groups: Groups<S>, pool: &Pool, features: &Features) {
        for (index, (lanes, item)) in pool.items.iter().zip(&features.items).enumerate() {
            for at in groups {
                let (gap, sd, lower) =
                    (features.best.get(at) - lanes.mean.get(at), item.sd.get(at), self.lower.get(at));
                let pair = excess_of_two(gap, sd.mul_add(sd, self.leader_variance.get(at)));
                let pair = self.leader.get(at).simd_eq(index as u32).select(at.splat(0.0_f32), pair);
                self.closest.set(at, pair.simd_gt(lower).select(at.splat(index as u32), self.closest.get(at)));
                self.lower.set(at, lower.max(pair));
                self.contests.set(at, self.contests.get(at) + pair);
            }
        }
    }

    /// Each further item adds at least what it would gain against the expected maximum so far.
    #[inline(always)]
    fn raise_lower<S: Simd>(&mut self, groups: Groups<S>, pool: &Pool, features: &Features) {
        for (index, (lanes, item)) in pool.items.iter().zip(&features.items).enumerate() {
            for at in groups {
                let lower = self.lower.get(at);
                let z = (features.best.get(at) - lanes.mean.get(at) + lower) * item.inverse_sd.get(at);
                let counted = self.leader.get(at).simd_eq(index as u32) | self.closest.get(at).simd_eq(index as u32);
                self.lower.set(at, counted.select(lower, loss(z).mul_add(item.sd.get(at), lower)));
            }
        }
    }

    /// The maximum is at most any level plus every item's excess over that level.
    #[inline(always)]
    fn cap<S: Simd>(&mut self, groups: Groups<S>, pool: &Pool, features: &Features) {
        for at in groups {
            let (best, lower) = (features.best.get(at), self.lower.get(at));
            let mut upper = lower;
            for (lanes, item) in pool.items.iter().zip(&features.items) {
                let z = (best - lanes.mean.get(at) + lower) * item.inverse_sd.get(at);
                upper = loss(z).mul_add(item.sd.get(at), upper);
            }
            self.upper.set(at, upper.min(self.contests.get(at)));
        }
    }
}
