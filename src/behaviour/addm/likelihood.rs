//! The first-passage likelihood of a choice between two items.
//!
//! Evidence is measured by its distance from the chosen item's bound, from 0 to 2, and time by the variance
//! of the noise so far. By Girsanov's theorem a constant drift only reweights the driftless paths by their
//! ends, so the surviving density is carried across each fixation by one driftless kernel and tilted in
//! between. Everything is a logarithm, because a fit visits parameters under which a trial is all but
//! impossible.

use super::{Parameters, closing::Fixed, sines};
use crate::{
    error::{Error, Result},
    math::passage,
    math::stats::log_sum_exp,
    trial::{TimeOut, Trial},
};

/// Bounds on the number of grid cells between the two bounds.
const MIN_CELLS: usize = 16;
const MAX_CELLS: usize = 512;
/// The shortest time that the finest grid resolves.
const MIN_TIME: f64 = (2.0 / MAX_CELLS as f64) * (2.0 / MAX_CELLS as f64);

/// A time that asks for a grid of 100 cells, for an integrand that vanishes only linearly at the bounds.
const FINE_TIME: f64 = 0.01;

/// A stretch of constant drift towards the chosen item's bound.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub time: f64,
    pub drift: f64,
}

impl Parameters {
    /// The log density, per second, of making the trial's choice exactly when its fixations end, given
    /// those fixations. Time is continuous, and there is no non-decision time.
    ///
    /// It is finite for every trial of two items that ends before the bounds meet, and an error for more items.
    /// A trial with no fixation time says nothing about the parameters, and scores 0.
    pub fn log_likelihood(&self, trial: &Trial) -> Result<f64> {
        let (stretches, start) = (self.stretches(trial)?, self.distance_from(trial.choice));
        let Some(fixed) = Fixed::new(&stretches, 1.0 - start, self.closing_rate()) else {
            return Ok(if stretches.is_empty() { 0.0 } else { f64::NEG_INFINITY });
        };
        let last = fixed.stretches[stretches.len() - 1];
        let driftless = match stretches.len() {
            1 => passage::ln_density(start, last.time),
            _ => sines::log_passage(start, &fixed.stretches).unwrap_or_else(|| {
                log_through(start, &fixed.stretches, |distance| passage::ln_density(distance, last.time))
            }),
        };
        Ok(driftless + fixed.log_weight_of_passage() + (1000.0 * self.sigma.powi(2)).ln())
    }

    /// The log probability that no choice is made before the fixations of a trial of two items end.
    pub fn log_survival(&self, late: &TimeOut) -> Result<f64> {
        let (stretches, start) = (self.stretches(&late.0)?, self.distance_from(late.0.choice));
        if self.collapse == 0.0 || stretches.is_empty() {
            let by_sines = sines::log_survival(start, &stretches).map(|log| log + log_weight(start, &stretches));
            return Ok(by_sines.unwrap_or_else(|| log_survival(start, stretches)).min(0.0));
        }
        let Some(fixed) = Fixed::new(&stretches, 1.0 - start, self.closing_rate()) else {
            return Ok(f64::NEG_INFINITY);
        };
        let ending = Stretch { time: FINE_TIME, ..fixed.stretches[stretches.len() - 1] };
        let through = [&fixed.stretches[..], &[ending]].concat();
        Ok(log_through(start, &through, |distance| fixed.log_weight_at(distance)).min(0.0))
    }

    /// How far from the bound of `item` the evidence starts.
    fn distance_from(&self, item: usize) -> f64 {
        if item == 0 { 1.0 - self.start } else { 1.0 + self.start }
    }

    /// How fast the bounds close, where time is the variance of the noise.
    fn closing_rate(&self) -> f64 {
        self.collapse / (1000.0 * self.sigma.powi(2))
    }

    /// The trial's fixations, joined where the drift stays the same or one is too brief to resolve.
    fn stretches(&self, trial: &Trial) -> Result<Vec<Stretch>> {
        if trial.ratings.len() != 2 {
            return Err(Error::Unsupported(format!(
                "the first-passage likelihood is for two items, not {}; use the summary likelihood",
                trial.ratings.len()
            )));
        }
        if trial.sequence().is_none() {
            return Err(Error::Unsupported(format!("this likelihood needs fixations, and not {}", trial.gaze())));
        }
        let variance = self.sigma.powi(2);
        let mut stretches: Vec<Stretch> = Vec::with_capacity(trial.fixations.len());
        for fixation in trial.fixations.iter().filter(|fixation| fixation.duration_ms > 1e-50) {
            let gain = |item: usize| self.drift(trial.ratings[item], item == fixation.item) / variance;
            let (time, drift) = (variance * fixation.duration_ms, gain(trial.choice) - gain(1 - trial.choice));
            match stretches.last_mut() {
                Some(last) if last.drift == drift || last.time.min(time) < MIN_TIME => {
                    last.time += time;
                    last.drift += (drift - last.drift) * time / last.time;
                }
                _ => stretches.push(Stretch { time, drift }),
            }
        }
        Ok(stretches)
    }
}

/// The log probability of no passage by the end of `stretches`, on the grid.
fn log_survival(start: f64, mut stretches: Vec<Stretch>) -> f64 {
    let Some(last) = stretches.pop() else { return 0.0 };
    let survival = |distance| passage::ln_survival(distance, last.drift, last.time);
    if stretches.is_empty() {
        return survival(start);
    }
    // The survival has the whole weight of the last drift.
    stretches.push(Stretch { drift: 0.0, ..last });
    log_through(start, &stretches, survival) + log_weight(start, &stretches)
}

/// The part of Girsanov's weight that is the same for every path.
fn log_weight(start: f64, stretches: &[Stretch]) -> f64 {
    start * stretches[0].drift - stretches.iter().map(|stretch| 0.5 * stretch.drift.powi(2) * stretch.time).sum::<f64>()
}

/// The log probability of going from `start` through two or more stretches, with the weight of each change of
/// drift. `ending` gives the log probability of the last stretch, from each distance.
///
/// The integrands vanish quadratically at both bounds, so the trapezoid rule is of fourth order.
fn log_through(start: f64, stretches: &[Stretch], ending: impl Fn(f64) -> f64) -> f64 {
    let tilts: Vec<f64> = stretches.windows(2).map(|pair| pair[1].drift - pair[0].drift).collect();
    let needs = stretches.iter().map(|each| 10.0 / each.time.sqrt()).chain(tilts.iter().map(|tilt| 14.0 * tilt.abs()));
    let cells = (needs.fold(0.0, f64::max) as usize).clamp(MIN_CELLS, MAX_CELLS).next_multiple_of(2);
    let width = 2.0 / cells as f64;
    let distance = |node: usize| width * node as f64;

    let ways = |end: f64| [(start - end).abs(), (start + end).min(4.0 - start - end)];
    let (log_scale, profile) = passage::ln_kernel_profile(stretches[0].time, (1..cells).map(distance).flat_map(ways));
    let mut density: Vec<f64> = profile.chunks(2).map(|both| log_scale + log_difference(both[0], both[1])).collect();
    for (index, tilt) in (1..).zip(&tilts) {
        (1..).zip(&mut density).for_each(|(node, log)| *log += tilt * distance(node));
        if index < tilts.len() {
            density = Kernel::new(stretches[index].time, cells).carry(&density);
        }
    }
    (1..).zip(&mut density).for_each(|(node, log)| *log += ending(distance(node)));
    log_sum_exp(&density) + tilts.len() as f64 * width.ln()
}

/// The log of the `direct` density less the `mirrored` one.
fn log_difference(direct: f64, mirrored: f64) -> f64 {
    direct + if direct - mirrored < 40.0 { (-(mirrored - direct).exp_m1()).ln() } else { 0.0 }
}

fn highest(logs: &[f64]) -> f64 {
    logs.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

/// The driftless density of moving between two nodes without touching a bound: a function of their
/// distance, less the same function of the distance to the nearer mirror image.
struct Kernel {
    cells: usize,
    log_scale: f64,
    /// The log of that function at each number of cells.
    profile: Vec<f64>,
}

impl Kernel {
    fn new(time: f64, cells: usize) -> Self {
        let distances = (0..=cells).map(|node| 2.0 * node as f64 / cells as f64);
        let (log_scale, profile) = passage::ln_kernel_profile(time, distances);
        Self { cells, log_scale, profile }
    }

    fn log_density(&self, from: usize, to: usize) -> f64 {
        let direct = self.profile[from.abs_diff(to)];
        let mirrored = self.profile[(from + to).min(2 * self.cells - from - to)];
        self.log_scale + log_difference(direct, mirrored)
    }

    /// The sum over the inner nodes of `density` times the kernel, at each inner node; all in logs.
    fn carry(&self, density: &[f64]) -> Vec<f64> {
        // Subnormal numbers are slow, and no product of two of these is one.
        let plain = |log: f64| if log > -350.0 { log.exp() } else { 0.0 };
        let (cells, top) = (self.cells, highest(density));
        let half: Vec<f64> = self.profile.iter().map(|&log| plain(log)).collect();
        let period = half.iter().chain(half[1..cells].iter().rev());
        let periodic: Vec<f64> = period.cycle().take(3 * cells).copied().collect();
        let mut sums = vec![0.0; cells - 1];
        for (from, log) in (1..).zip(density) {
            let (weight, direct, mirrored) =
                (plain(log - top), &periodic[2 * cells + 1 - from..], &periodic[from + 1..]);
            for ((sum, direct), mirrored) in sums.iter_mut().zip(direct).zip(mirrored) {
                *sum += weight * (direct - mirrored);
            }
        }
        let log = |(to, sum): (usize, f64)| {
            if sum > 1e-135 { top + self.log_scale + sum.ln() } else { self.carry_in_logs(density, to) }
        };
        (1..).zip(sums).map(log).collect()
    }

    /// One node of [`carry`](Self::carry), however small.
    fn carry_in_logs(&self, density: &[f64], to: usize) -> f64 {
        log_sum_exp(&(1..).zip(density).map(|(from, log)| log + self.log_density(from, to)).collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::passage::LONG_TIME;
    use approx::assert_abs_diff_eq;

    #[test]
    fn the_sines_agree_with_the_grid_wherever_they_answer() {
        let (rng, mut answered) = (&mut crate::rng::SimRng::new(1), 0);
        for _ in 0..2000 {
            let (count, strength) = (2 + rng.index(6), 4.0 * rng.uniform());
            let stretch = |_| Stretch { time: 0.1 * (1.2 * rng.normal()).exp(), drift: strength * rng.normal() };
            let stretches: Vec<Stretch> = (0..count).map(stretch).collect();
            let start = 1.0 + strength / 8.0;
            let Some(fast) = sines::log_passage(start, &stretches) else { continue };
            let plain =
                log_through(start, &stretches, |distance| passage::ln_density(distance, stretches[count - 1].time));
            assert_abs_diff_eq!(fast, plain, epsilon = 1e-3);
            if let Some(fast) = sines::log_survival(start, &stretches) {
                assert_abs_diff_eq!(
                    fast + log_weight(start, &stretches),
                    log_survival(start, stretches),
                    epsilon = 1e-3
                );
            }
            answered += 1;
        }
        assert!(answered > 1000, "{answered}");
    }

    #[test]
    fn carrying_plain_numbers_agrees_with_carrying_logs() {
        for (time, slope) in [(0.001, 0.1), (0.001, 12.0), (0.1, -3.0), (0.6, 1.0), (80.0, -20.0)] {
            let (kernel, density) =
                (Kernel::new(time, 64), Vec::from_iter((1..64).map(|node| slope * f64::from(node))));
            for (to, fast) in (1..).zip(kernel.carry(&density)) {
                assert_abs_diff_eq!(fast, kernel.carry_in_logs(&density, to), epsilon = 1e-9);
            }
        }
    }

    #[test]
    fn the_image_and_sine_series_meet() {
        let (short, long) = (Kernel::new(LONG_TIME, 20), Kernel::new(LONG_TIME.next_up(), 20));
        for node in 1..20 {
            assert_abs_diff_eq!(short.log_density(3, node), long.log_density(3, node), epsilon = 1e-10);
        }
    }
}
