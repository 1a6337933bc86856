//! Full VOI of four or more correlated items, by quasi-Monte Carlo on fixed points.
//!
//! It is the expected excess over the leader of the best of its rivals. Where such an excess is rare, plain
//! points miss it. Then each point is made to let one rival pass the leader, in proportion to the size of its
//! excess, and scores the share that the best rival has of all excesses (after Owen, Maximov & Chertkov, 2019).
//! The sum of the excesses has a known mean and the share is bounded, so the error is a relative one.

use super::joint::{Joint, root};
use crate::math::{
    argmax::{Leaders, maximum},
    normal::{density, expected_gain, loss},
    stats::Estimate,
};
use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ContinuousCDF, Normal};
use std::{
    ops::Range,
    sync::{LazyLock, OnceLock},
};

/// The standard error to reach, as a share of the result.
const STANDARD_ERROR: f64 = 0.002;
/// The independent scramblings of the Sobol sequence, whose differences show the error.
const SCRAMBLINGS: usize = 12;
/// The fewest and the most points of each. A point is used with its mirror image.
const FIRST_POINTS: u32 = 32;
const MAX_POINTS: u32 = 1 << 16;
/// Plain points are tried only if some contest is worth this share of the widest one's standard deviation.
const BROAD: f64 = 0.1;
/// The sets of four coordinates that the most items need.
const SETS: usize = super::MAX_CORRELATED_ITEMS / 4 + 1;
/// The points of each scrambling that are kept for later calls.
const KEPT_POINTS: u32 = 1024;

/// A normal number for each of so many equal shares of probability.
static QUANTILES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let quantile = |share| Normal::standard().inverse_cdf((f64::from(share) + 0.5) / f64::from(1 << 14)) as f32;
    (0..1 << 14).map(quantile).collect()
});

/// Four coordinates of a point, as normal numbers. The very first coordinate stays uniform.
fn coordinates(scrambling: u32, point: u32, set: usize) -> [f32; 4] {
    static KEPT: [OnceLock<Vec<[f32; 4]>>; SETS] = [const { OnceLock::new() }; SETS];
    let compute = |scrambling, point| {
        let uniforms = sobol_burley::sample_4d(point, set as u32, scrambling);
        let mut normals = uniforms.map(|uniform| QUANTILES[(uniform * QUANTILES.len() as f32) as usize]);
        normals[0] = if set == 0 { uniforms[0] } else { normals[0] };
        normals
    };
    if point >= KEPT_POINTS {
        return compute(scrambling, point);
    }
    let all = || (0..SCRAMBLINGS as u32 * KEPT_POINTS).map(|at| compute(at / KEPT_POINTS, at % KEPT_POINTS)).collect();
    KEPT[set].get_or_init(all)[(scrambling * KEPT_POINTS + point) as usize]
}

/// How far each rival lies above the leader.
struct Excesses {
    mean: DVector<f64>,
    covariance: DMatrix<f64>,
    axes: DMatrix<f64>,
    /// The expected positive parts, summed up to each rival.
    contests: Vec<f64>,
    /// For each rival, what gives the weights of its points a mean of 1.
    normalisers: Vec<f64>,
}

/// For each scrambling, the weighted sum of the scores and the sum of the weights.
#[derive(Clone, Copy)]
struct Tally {
    is_plain: bool,
    sums: [[f64; 2]; SCRAMBLINGS],
}

impl Tally {
    fn estimate(&self) -> Estimate {
        let [scores, weights] = [0, 1].map(|part| self.sums.iter().map(|sums| sums[part]).sum::<f64>());
        let residuals = Estimate::of(self.sums.map(|[score, weight]| score - weight * scores / weights));
        Estimate::new(scores / weights, residuals.se * SCRAMBLINGS as f64 / weights)
    }
}

/// Every rival must have some chance of passing the leader.
pub(super) fn full_voi(joint: &Joint) -> f64 {
    let excesses = Excesses::new(joint);
    let start = |is_plain| excesses.add(Tally { is_plain, sums: Default::default() }, 0..FIRST_POINTS);
    let plain = excesses.is_broad().then(|| start(true));
    let forced = start(false);
    let mut tally = plain.filter(|plain| plain.estimate().se < forced.estimate().se).unwrap_or(forced);
    let mut points = FIRST_POINTS;
    loop {
        let Estimate { mean, se } = tally.estimate();
        if se <= STANDARD_ERROR * mean || points == MAX_POINTS {
            return mean;
        }
        (tally, points) = (excesses.add(tally, points..2 * points), 2 * points);
    }
}

impl Excesses {
    fn new(joint: &Joint) -> Self {
        let Leaders { leader, best, .. } = Leaders::of(joint.mean.iter().copied());
        let (rivals, item) = (joint.mean.len() - 1, |rival: usize| rival + usize::from(rival >= leader));
        let mean = DVector::from_fn(rivals, |rival, _| joint.mean[item(rival)] - best);
        let covariance = DMatrix::from_fn(rivals, rivals, |i, j| joint.of_differences(leader, item(i), item(j)));
        let gaps = || (0..rivals).map(|rival| (-mean[rival], covariance[(rival, rival)].sqrt()));
        let contests = gaps().scan(0.0, |sum, (gap, sd)| {
            *sum += expected_gain(gap, sd);
            Some(*sum)
        });
        let normalisers = gaps().map(|(gap, sd)| density(gap / sd) / loss(gap / sd)).collect();
        Self { contests: contests.collect(), normalisers, axes: root(covariance.clone()), mean, covariance }
    }

    fn is_broad(&self) -> bool {
        let sds = self.covariance.diagonal().map(f64::sqrt);
        maximum(self.mean.iter().zip(&sds).map(|(&mean, &sd)| expected_gain(mean, sd))) > BROAD * sds.max()
    }

    fn add(&self, mut tally: Tally, points: Range<u32>) -> Tally {
        let rivals = self.mean.len();
        let (mut sets, mut noise) = (vec![[0.0; 4]; rivals / 4 + 1], vec![0.0; rivals]);
        for (scrambling, [scores, weights]) in (0..).zip(&mut tally.sums) {
            for point in points.clone() {
                sets.iter_mut().enumerate().for_each(|(set, four)| *four = coordinates(scrambling, point, set));
                let (uniform, normals) = (f64::from(sets[0][0]), &sets.as_flattened()[1..]);
                noise.fill(0.0);
                for (axis, &normal) in self.axes.as_slice().chunks_exact(rivals).zip(normals) {
                    noise.iter_mut().zip(axis).for_each(|(noise, length)| *noise += f64::from(normal) * length);
                }
                let (score, weight) =
                    if tally.is_plain { (self.plain(&noise), 1.0) } else { self.forced(&noise, uniform) };
                (*scores, *weights) = (*scores + weight * score, *weights + weight);
            }
        }
        tally
    }

    fn plain(&self, noise: &[f64]) -> f64 {
        let best = |sign: f64| {
            self.mean.as_slice().iter().zip(noise).map(|(mean, noise)| mean + sign * noise).fold(0.0, f64::max)
        };
        0.5 * (best(1.0) + best(-1.0))
    }

    /// The score and weight of a point whose `uniform` number picks the rival that passes, and by how much.
    fn forced(&self, noise: &[f64], uniform: f64) -> (f64, f64) {
        let (rivals, total) = (noise.len(), self.contests[noise.len() - 1]);
        let rival = self.contests.partition_point(|&sum| sum <= uniform * total);
        let before = if rival == 0 { 0.0 } else { self.contests[rival - 1] };
        let quantile = (self.contests[rival] - uniform * total) / (self.contests[rival] - before);
        // The tail of a Rayleigh distribution is easy to draw, and close to the one wanted.
        let (mean, shared) = (self.mean.as_slice(), &self.covariance.as_slice()[rival * rivals..][..rivals]);
        let moved = (mean[rival].powi(2) - 2.0 * shared[rival] * quantile.ln()).sqrt();
        if moved + mean[rival] <= 0.0 {
            return (0.0, 0.0);
        }
        let share = |sign: f64| {
            let along = (moved - sign * noise[rival]) / shared[rival];
            let excesses =
                (0..rivals).map(|other| (mean[other] + sign * noise[other] + along * shared[other]).max(0.0));
            let (best, sum) = excesses.fold((0.0, 0.0), |(best, sum), excess| (excess.max(best), sum + excess));
            if sum > 0.0 { best / sum } else { 1.0 }
        };
        (0.5 * total * (share(1.0) + share(-1.0)), self.normalisers[rival] * (moved + mean[rival]) / moved)
    }
}
