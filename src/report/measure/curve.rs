//! Binned means and densities, with bootstrap intervals.

use super::{EqualBins, Response};
use crate::{math::stats::quantile, rng::SimRng, trial::Trial};
use std::collections::BTreeMap;

/// With fewer subjects their spread is too poorly known, so trials are resampled instead.
pub(crate) const MIN_SUBJECTS: usize = 10;
/// More units are dealt into this many, which are as independent and quicker to resample.
const MAX_UNITS: usize = 500;
const RESAMPLES: usize = 1000;

/// One bin of a measure. What cannot be estimated is NaN.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bin {
    pub x: f64,
    pub y: f64,
    pub low: f64,
    pub high: f64,
    pub observations: f64,
}

pub(crate) type Curve = Vec<Bin>;

/// The count and sum of y in each bin, and the count of all observations, in a bin or not.
#[derive(Clone, Debug)]
pub(super) struct Tally {
    bins: Vec<(f64, f64)>,
    all: f64,
}

impl Tally {
    pub fn of(observations: impl Iterator<Item = (f64, f64)>, bins: &EqualBins) -> Self {
        let mut tally = Self { bins: vec![(0.0, 0.0); bins.count], all: 0.0 };
        for (x, y) in observations {
            tally.all += 1.0;
            if let Some(index) = bins.index(x) {
                tally.bins[index].0 += 1.0;
                tally.bins[index].1 += y;
            }
        }
        tally
    }

    fn pooled<'a>(parts: impl Iterator<Item = &'a Self>, bins: &EqualBins) -> Self {
        parts.fold(Self::of(std::iter::empty(), bins), |mut total, part| {
            total.all += part.all;
            total.bins.iter_mut().zip(&part.bins).for_each(|(sum, bin)| *sum = (sum.0 + bin.0, sum.1 + bin.1));
            total
        })
    }

    pub fn curve(&self, response: Response, bins: &EqualBins) -> Curve {
        let bin = |(index, &(count, sum)): (usize, &(f64, f64))| {
            let y = match response {
                Response::Mean | Response::Probability => sum / count,
                Response::Density => 1000.0 * count / (self.all * bins.width()),
                Response::Frequency => count / (self.all * bins.width()),
            };
            Bin { x: bins.centre(index), y, low: f64::NAN, high: f64::NAN, observations: count }
        };
        self.bins.iter().enumerate().map(bin).collect()
    }
}

/// The groups of trials that a bootstrap draws whole.
pub(super) fn resampling_units<'a>(trials: &[&'a Trial]) -> Vec<Vec<&'a Trial>> {
    let mut subjects = BTreeMap::new();
    for trial in trials {
        let next = subjects.len();
        subjects.entry(trial.subject()).or_insert(next);
    }
    let by_subject = subjects.len() >= MIN_SUBJECTS;
    let mut units = vec![Vec::new(); if by_subject { subjects.len() } else { trials.len() }.min(MAX_UNITS)];
    for (position, &trial) in trials.iter().enumerate() {
        units[if by_subject { subjects[trial.subject()] } else { position } % MAX_UNITS].push(trial);
    }
    units
}

/// The curve of all `units`, with a 95% percentile interval in each bin that two or more of them reach.
pub(super) fn bootstrap(units: &[Tally], response: Response, bins: &EqualBins, seed: u64) -> Curve {
    let mut rng = SimRng::new(seed);
    let mut resample = || Tally::pooled(units.iter().map(|_| &units[rng.index(units.len())]), bins);
    let resamples: Vec<Curve> = (0..RESAMPLES).map(|_| resample().curve(response, bins)).collect();
    let mut curve = Tally::pooled(units.iter(), bins).curve(response, bins);
    for (index, bin) in curve.iter_mut().enumerate() {
        if units.iter().filter(|unit| unit.bins[index].0 > 0.0).count() >= 2 {
            let mut values: Vec<f64> = resamples.iter().map(|curve| curve[index].y).filter(|y| !y.is_nan()).collect();
            values.sort_unstable_by(f64::total_cmp);
            (bin.low, bin.high) = (quantile(&values, 0.025), quantile(&values, 0.975));
        }
    }
    curve
}
