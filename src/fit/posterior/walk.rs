//! A Metropolis sampler that learns the shape of its target while it warms up.

use super::cloud::Cloud;
use crate::rng::SimRng;
use nalgebra::{DMatrix, DVector};

/// The share of short steps that warming up aims to have accepted.
const ACCEPTANCE: f64 = 0.25;
/// The degrees of freedom of a leap's Student distribution, whose tails must outreach the target's.
const FREEDOM: f64 = 7.0;
/// The weight of the earlier shape in the next, which keeps a direction open that the walk has yet to try.
const MEMORY: f64 = 0.02;

/// What a [`Walk`] moves on.
pub(super) trait Target {
    fn here(&self) -> &DVector<f64>;

    /// Moves `there` if that raises the log density by more than `hurdle`, and says whether it did.
    fn try_move(&mut self, there: DVector<f64>, hurdle: f64) -> bool;
}

/// Takes short steps and, once it knows the target, leaps to anywhere in it by turns.
pub(super) struct Walk {
    cloud: Cloud,
    stride: f64,
    lessons: usize,
    is_leap: bool,
    pub is_warming_up: bool,
}

pub(super) fn normals(count: usize, rng: &mut SimRng) -> DVector<f64> {
    DVector::from_fn(count, |_, _| rng.normal())
}

impl Walk {
    /// A walk on a target that is guessed to look like `cloud`.
    pub fn new(cloud: Cloud) -> Self {
        Self { cloud, stride: 0.5, lessons: 0, is_leap: false, is_warming_up: true }
    }

    pub fn step(&mut self, target: &mut impl Target, rng: &mut SimRng) {
        let (noise, hurdle) = (normals(self.cloud.centre.len(), rng), rng.uniform().ln());
        self.is_leap = !self.is_leap && self.lessons > 1;
        if self.is_leap {
            let there = self.cloud.position(&(noise / rng.gamma(0.5 * FREEDOM, 0.5 * FREEDOM).sqrt()));
            let bias = self.log_leap_density(&there) - self.log_leap_density(target.here());
            target.try_move(there, hurdle + bias);
            return;
        }
        let moved = target.try_move(target.here() + &self.cloud.shape * noise * self.stride, hurdle);
        if self.is_warming_up {
            self.stride *= (0.1 * (f64::from(moved) - ACCEPTANCE)).exp();
        }
    }

    /// Takes the shape of the places `visited` lately, which are columns.
    pub fn learn(&mut self, visited: &DMatrix<f64>) {
        // The best stride on a normal target, in its standard deviations.
        let stride = 2.38 / (visited.nrows() as f64).sqrt();
        let earlier = &self.cloud.shape * (self.stride / stride);
        let floor = &earlier * earlier.transpose() * MEMORY;
        self.cloud = Cloud::weighted(visited, &DVector::repeat(visited.ncols(), 1.0), 0.0, &floor);
        (self.stride, self.lessons) = (stride, self.lessons + 1);
    }

    fn log_leap_density(&self, place: &DVector<f64>) -> f64 {
        -0.5 * (FREEDOM + place.len() as f64) * (self.cloud.distance(place.as_slice()).powi(2) / FREEDOM).ln_1p()
    }
}
