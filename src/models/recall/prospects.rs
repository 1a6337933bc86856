//! Backward induction over the steps of a memory search, with its progress on a lattice.

use super::{REWARD, THRESHOLD};
use crate::{
    error::Result,
    item::ItemBelief,
    math::normal::{density, tail},
    models::Gaussian,
    observer::Progress,
};

/// Standard deviations beyond which a step, or a sum of them, is taken never to fall.
const STEP_REACH: f64 = 6.0;
const WALK_REACH: f64 = 7.0;
/// A prospect below this is none.
const NEGLIGIBLE: f64 = 1e-10;
/// Gregory's weights for the end of the trapezoid rule at the threshold, where the integrand is cut off.
const END_WEIGHTS: [f64; 5] = [95.0 / 288.0, 317.0 / 240.0, 23.0 / 30.0, 793.0 / 720.0, 157.0 / 160.0];

/// What a search is worth after its next step, if that does not end it, and later steps are optimal at some cost.
pub(crate) struct Prospects {
    spacing: f64,
    /// By the steps so far.
    layers: Vec<Layer>,
}

/// Values at `first`, `first + 1`, … spacings below the threshold. Progress nearer to it is out of reach, and
/// further off is out of reach or hopeless.
#[derive(Default)]
struct Layer {
    first: usize,
    values: Vec<f64>,
}

/// The belief about the strength after so many `steps` have made this `progress`, as its mean and variance.
pub(super) fn strength(prior: &Gaussian, steps: usize, progress: f64) -> (f64, f64) {
    let evidence = prior.sigma().powi(-2);
    let precision = prior.precision() + steps as f64 * evidence;
    ((prior.mean() * prior.precision() + progress * evidence) / precision, 1.0 / precision)
}

/// The mean and sd of the progress that is then still to make after one more step.
fn shortfall(prior: &Gaussian, steps: usize, progress: f64) -> (f64, f64) {
    let (mean, variance) = strength(prior, steps, progress);
    (THRESHOLD - progress - mean, (variance + prior.sigma().powi(2)).sqrt())
}

/// The reward expected from the next step alone.
pub(super) fn at_once(prior: &Gaussian, steps: usize, progress: f64) -> f64 {
    let (mean, sd) = shortfall(prior, steps, progress);
    REWARD * tail(mean / sd)
}

impl Prospects {
    /// On a lattice of so many `points` to a standard deviation of the noise.
    pub fn new(prior: &Gaussian, cost: f64, max_samples: usize, points: f64) -> Result<Self> {
        let (spacing, task) = (prior.sigma() / points, Progress::start("Solving", max_samples as u64));
        // The optimal values one step later, each times its weight in the integral.
        let (mut next, mut layers) = (Layer::default(), Vec::new());
        for steps in (0..max_samples).rev() {
            let (taken, centre) = (steps as f64, THRESHOLD - steps as f64 * prior.mean());
            let reach = WALK_REACH * (taken * prior.spread()).hypot(taken.sqrt() * prior.sigma()) + 3.0 * spacing;
            let [first, last] = [centre - reach, centre + reach].map(|shortfall| (shortfall / spacing) as usize);
            let (mut later, mut values) = (Vec::new(), Vec::new());
            for point in first..=last.max(first + 3) {
                let progress = THRESHOLD - point as f64 * spacing;
                let (mean, sd) = shortfall(prior, steps, progress);
                let prospect = next.average(mean / spacing, sd / spacing);
                let gain = at_once(prior, steps, progress) + prospect;
                later.push(prospect);
                values.push((gain - cost).max(0.0) * END_WEIGHTS.get(point).unwrap_or(&1.0));
                if gain < NEGLIGIBLE && later.len() >= 4 {
                    break;
                }
            }
            values.truncate(values.iter().rposition(|&value| value > 0.0).map_or(0, |last| last + 1));
            next = Layer { first, values };
            layers.push(Layer { first, values: later });
            task.advance(1)?;
        }
        layers.reverse();
        Ok(Self { spacing, layers })
    }

    /// After so many `steps` have made this `progress`, by cubic interpolation.
    pub fn of(&self, steps: usize, progress: f64) -> f64 {
        let Some(Layer { first, values }) = self.layers.get(steps) else { return 0.0 };
        let position = ((THRESHOLD - progress) / self.spacing - *first as f64).clamp(0.0, values.len() as f64 - 1.0);
        let start = (position as usize).saturating_sub(1).min(values.len() - 4);
        let (x, [a, b, c, d]) = (position - start as f64, [0, 1, 2, 3].map(|point| values[start + point]));
        let differences = [b - a, c - 2.0 * b + a, d - 3.0 * (c - b) - a];
        (a + x * (differences[0] + (x - 1.0) / 2.0 * (differences[1] + (x - 2.0) / 3.0 * differences[2]))).max(0.0)
    }
}

impl Layer {
    /// The sum of the values, weighted by a normal density of this `mean` and `sd` in spacings.
    fn average(&self, mean: f64, sd: f64) -> f64 {
        let (mean, reach) = (mean - self.first as f64, STEP_REACH * sd);
        let [low, high] = [mean - reach, mean + reach + 1.0].map(|end| (end as usize).min(self.values.len()));
        // The ratio of neighbouring densities changes by a constant factor, which spares an exponential a point.
        let z = (low as f64 - mean) / sd;
        let (mut weight, mut ratio, factor) = (density(z) / sd, (-(z + 0.5 / sd) / sd).exp(), (-1.0 / (sd * sd)).exp());
        self.values[low..high].iter().fold(0.0, |sum, value| {
            let term = weight * value;
            (weight, ratio) = (weight * ratio, ratio * factor);
            sum + term
        })
    }
}
