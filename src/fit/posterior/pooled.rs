//! The posterior of parameters that all trials of an analysis share, apart from its contrasts.
//!
//! A *state* is a position, followed by a shift along its axis for each contrast.

use super::{
    cloud::Cloud,
    emulator::Emulator,
    walk::{Target, Walk},
};
use crate::{
    fit::{
        layout::{Block, Contrast},
        space::{MAX_FREE, Space},
    },
    math::minimize::minimize,
    rng::SimRng,
};
use nalgebra::{DMatrix, DVector};

/// Warming up has so many lessons, each of so many steps for every coordinate of the state.
const LESSONS: usize = 6;
const STEPS_A_COORDINATE: usize = 80;

/// How near the peak, in log density, a chain starts.
const PEAK_TOLERANCE: f64 = 0.1;

/// The degrees of freedom of the crowd as a prior. Its tails are heavy, so that a subject far from it is sought too.
const CROWD_FREEDOM: f64 = 5.0;

/// Some blocks with their emulators.
#[derive(Clone, Copy)]
pub(super) struct Pooled<'a> {
    pub space: &'a Space,
    pub contrasts: &'a [Contrast],
    pub blocks: &'a [Block],
    pub emulators: &'a [Emulator],
}

/// What draws are for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// For estimates, with all scores divided by this temperature.
    Estimating(f64),
    /// For further points, from a flattened posterior. A cloud of states may stand in for the prior.
    Exploring(Option<&'a Cloud>),
}

struct Chain<'a> {
    pooled: Pooled<'a>,
    purpose: Purpose<'a>,
    /// For each block, the radius of its focus that the chain keeps within.
    rims: Vec<f64>,
    state: DVector<f64>,
    density: f64,
}

impl Pooled<'_> {
    /// Writes the position of `block` in `state`.
    pub fn place(&self, block: &Block, state: &[f64], position: &mut [f64]) {
        let (base, shifts) = state.split_at(self.space.axes());
        position.copy_from_slice(base);
        block.active.iter().for_each(|&contrast| position[self.contrasts[contrast].axis] += shifts[contrast]);
    }

    /// The position of `block` in each of `states`, as columns.
    pub fn places(&self, block: &Block, states: &DMatrix<f64>) -> DMatrix<f64> {
        let mut positions = DMatrix::zeros(self.space.axes(), states.ncols());
        let columns = positions.as_mut_slice().chunks_mut(self.space.axes());
        states.as_slice().chunks(states.nrows()).zip(columns).for_each(|(state, at)| self.place(block, state, at));
        positions
    }

    /// Each block's [rim](Emulator::rim), for a posterior that peaks at this `state`.
    fn rims(&self, state: &[f64]) -> Vec<f64> {
        let position = &mut [0.0; MAX_FREE][..self.space.axes()];
        let rim = |(block, emulator): (&Block, &Emulator)| {
            self.place(block, state, position);
            emulator.rim(position)
        };
        self.blocks.iter().zip(self.emulators).map(rim).collect()
    }

    /// So many states from one chain, as columns.
    pub fn draw(self, count: usize, purpose: Purpose<'_>, rng: &mut SimRng) -> DMatrix<f64> {
        let (axes, first) = (self.space.axes(), self.emulators[0].cloud());
        let size = axes + self.contrasts.len();
        let mut state = first.centre.clone().resize_vertically(size, 0.0);
        self.space.clamp(&mut state.as_mut_slice()[..axes]);
        let mut shape = first.shape.clone().resize(size, size, 0.0);
        (axes..).zip(self.contrasts).for_each(|(at, contrast)| shape[(at, at)] = first.width(contrast.axis));
        let (guess, rims) =
            (Cloud { centre: state.clone(), shape }, self.emulators.iter().map(Emulator::reach).collect());
        let mut chain = Chain { pooled: self, purpose, rims, state, density: 0.0 };
        // A posterior can be far narrower than its points are spread, so the chain starts from its peak.
        let place = |standard: &[f64]| guess.position(&DVector::from_column_slice(standard));
        let peak =
            minimize(|standard| -chain.density_at(place(standard).as_slice()), &vec![0.0; size], 0.5, PEAK_TOLERANCE);
        chain.state = place(&peak);
        if matches!(purpose, Purpose::Estimating(_)) {
            chain.rims = self.rims(chain.state.as_slice());
        }
        chain.density = chain.density_at(chain.state.as_slice());
        let mut walk = Walk::new(guess);

        let mut run = |walk: &mut Walk, count: usize, steps: usize| {
            let mut states = DMatrix::zeros(size, count);
            for mut column in states.column_iter_mut() {
                (0..steps).for_each(|_| walk.step(&mut chain, rng));
                column.copy_from(&chain.state);
            }
            states
        };
        for _ in 0..LESSONS {
            let visited = run(&mut walk, STEPS_A_COORDINATE * size / 2, 2);
            walk.learn(&visited.columns_range(visited.ncols() / 4..).into_owned());
        }
        walk.is_warming_up = false;
        run(&mut walk, count, (size + 3) * if matches!(purpose, Purpose::Estimating(_)) { 1 } else { 3 })
    }
}

impl Chain<'_> {
    fn density_at(&self, state: &[f64]) -> f64 {
        let Pooled { space, blocks, emulators, .. } = self.pooled;
        let position = &mut [0.0; MAX_FREE][..space.axes()];
        let mut density = match self.purpose {
            Purpose::Exploring(Some(prior)) => {
                -0.5 * (CROWD_FREEDOM + state.len() as f64) * (prior.distance(state).powi(2) / CROWD_FREEDOM).ln_1p()
            }
            _ => -0.5 * state.iter().map(|x| x * x).sum::<f64>(),
        };
        for ((block, emulator), &rim) in blocks.iter().zip(emulators).zip(&self.rims) {
            self.pooled.place(block, state, position);
            if !space.contains(position) {
                return f64::NEG_INFINITY;
            }
            let temperature = match self.purpose {
                Purpose::Estimating(temperature) => temperature,
                Purpose::Exploring(_) => emulator.exploring_temperature(),
            };
            density += emulator.score_within(position, rim) / temperature;
        }
        density
    }
}

impl Target for Chain<'_> {
    fn here(&self) -> &DVector<f64> {
        &self.state
    }

    fn try_move(&mut self, there: DVector<f64>, hurdle: f64) -> bool {
        let density = self.density_at(there.as_slice());
        let moves = density - self.density > hurdle;
        if moves {
            (self.state, self.density) = (there, density);
        }
        moves
    }
}
