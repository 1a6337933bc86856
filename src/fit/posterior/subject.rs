//! One subject of a hierarchy, given the population.
//!
//! A chain does not keep the subject's deviations from the population, but a `residue`: how far they lie from where
//! a normal approximation of the subject's likelihood expects them, given the population. That is close to standard
//! normal whether the subject has few trials or many, so the population moves freely and no funnel forms. The
//! approximation only guides the chain, whose target is the emulators themselves.

use super::{cloud::Cloud, emulator::Emulator, pooled::Pooled, walk::normals};
use crate::{fit::space::MAX_FREE, math::stats::log_sum_exp, rng::SimRng};
use nalgebra::{DMatrix, DVector};

/// The step of the differences that give a slope and curvature, in standard deviations.
const STEP: f64 = 1.3;
/// The states over which a subject's likelihood is averaged: from the approximation, and from the population itself,
/// which bounds their weights where the approximation is bad.
const STATES: [usize; 2] = [6, 2];

/// A log-likelihood near its posterior, as `pull`·x − x·`information`·x/2.
struct Quadratic {
    information: DMatrix<f64>,
    pull: DVector<f64>,
}

impl Quadratic {
    fn over(cloud: &Cloud, score: impl Fn(DVector<f64>) -> f64) -> Self {
        let axes = cloud.centre.len();
        let at = |steps: &[(usize, f64)]| {
            let mut standard = DVector::zeros(axes);
            steps.iter().for_each(|&(axis, sign)| standard[axis] += sign * STEP);
            score(cloud.position(&standard))
        };
        let slope = DVector::from_fn(axes, |axis, _| (at(&[(axis, 1.0)]) - at(&[(axis, -1.0)])) / (2.0 * STEP));
        let bend = DMatrix::from_fn(axes, axes, |a, b| {
            let size = if a == b { 0.5 } else { 0.7 };
            let corner = |x: f64, y: f64| x * y * at(&[(a, size * x), (b, size * y)]);
            -(corner(1.0, 1.0) + corner(1.0, -1.0) + corner(-1.0, 1.0) + corner(-1.0, -1.0))
                / (2.0 * size * STEP).powi(2)
        });
        let mut bend = bend.symmetric_eigen();
        bend.eigenvalues.apply(|eigenvalue| *eigenvalue = eigenvalue.max(0.0));
        let unshape = cloud.shape.solve_lower_triangular_unchecked(&DMatrix::identity(axes, axes));
        let information = unshape.tr_mul(&bend.recompose()) * &unshape;
        Self { pull: unshape.tr_mul(&slope) + &information * &cloud.centre, information }
    }
}

/// A subject's blocks, and the normal approximation of their likelihood.
pub(super) struct Subject<'a> {
    pub own: Pooled<'a>,
    /// The coordinates of the population's state in which subjects differ.
    pub varying: &'a [usize],
    /// The information about those coordinates, and a column for each about it and the whole state.
    information: DMatrix<f64>,
    cross: DMatrix<f64>,
    pull: DVector<f64>,
}

/// Where a residue puts a subject.
#[derive(Clone)]
pub(super) struct Standing {
    /// The subject's own state, and its log-likelihood.
    pub state: DVector<f64>,
    score: f64,
    /// The log of its likelihood and prior, as a density of the residue, over the standard normal's.
    pub weight: f64,
}

impl<'a> Subject<'a> {
    /// The subject as approximated over one of `clouds` for each block.
    pub fn new(own: Pooled<'a>, varying: &'a [usize], clouds: impl Iterator<Item = Cloud>) -> Self {
        let (axes, size) = (own.space.axes(), own.space.axes() + own.contrasts.len());
        let (mut information, mut pull) = (DMatrix::zeros(size, size), DVector::zeros(size));
        for ((block, emulator), cloud) in own.blocks.iter().zip(own.emulators).zip(clouds) {
            let quadratic = Quadratic::over(&cloud, |mut position| score(own, emulator, position.as_mut_slice()));
            let mut design = DMatrix::identity(axes, size);
            block.active.iter().for_each(|&contrast| design[(own.contrasts[contrast].axis, axes + contrast)] = 1.0);
            information += design.tr_mul(&quadratic.information) * &design;
            pull += design.tr_mul(&quadratic.pull);
        }
        let (cross, pull) = (information.select_columns(varying), pull.select_rows(varying));
        Self { own, varying, information: cross.select_rows(varying), cross, pull }
    }

    /// Where `residue` puts the subject, in a `population` of a state followed by its spreads.
    pub fn standing(&self, population: &DVector<f64>, residue: &DVector<f64>) -> Standing {
        let (means, spreads) = population.as_slice().split_at(self.cross.nrows());
        let (size, mut state, mut numbers) =
            (spreads.len(), DVector::from_column_slice(means), self.expect(means, spreads));
        let ((factor, deviations), mut volume) = (numbers.split_at_mut(size * size), 1.0);
        for row in (0..size).rev() {
            let explained: f64 = (row + 1..size).map(|later| factor[later * size + row] * deviations[later]).sum();
            deviations[row] = (deviations[row] + residue[row] - explained) / factor[row * size + row];
            state[self.varying[row]] += spreads[row] * deviations[row];
            volume *= factor[row * size + row];
        }
        let of_prior = 0.5 * (dot(residue.as_slice(), residue.as_slice()) - dot(deviations, deviations)) - volume.ln();
        let score = self.score(&state);
        Standing { state, score, weight: of_prior + score }
    }

    fn score(&self, state: &DVector<f64>) -> f64 {
        let (position, mut sum) = (&mut [0.0; MAX_FREE][..self.own.space.axes()], 0.0);
        for (block, emulator) in self.own.blocks.iter().zip(self.own.emulators) {
            self.own.place(block, state.as_slice(), position);
            sum += score(self.own, emulator, position);
        }
        sum
    }

    /// May move the subject's state to anywhere in the `crowd` or on their own summit, which no small step could
    /// cross between. Only the state and score of their `standing` then hold.
    pub fn leap(&self, crowd: &Cloud, standing: &mut Standing, rng: &mut SimRng) {
        let (axes, summit) = (self.own.space.axes(), self.own.emulators[0].summit());
        let mut shift = DVector::zeros(axes);
        self.own.place(&self.own.blocks[0], standing.state.as_slice(), shift.as_mut_slice());
        shift -= standing.state.rows(0, axes);
        // The log of the prior over the density of a leap.
        let bias = |state: &DVector<f64>| {
            let position = &shift + state.rows(0, axes);
            -(summit.log_density(position.as_slice()) - crowd.log_density(&state.as_slice()[..axes])).exp().ln_1p()
        };
        let (mut state, noise) = (standing.state.clone(), normals(axes, rng));
        let there = if rng.uniform() < 0.5 { crowd.position(&noise) } else { summit.position(&noise) - &shift };
        state.rows_mut(0, axes).copy_from(&there);
        let score = self.score(&state);
        if score + bias(&state) - standing.score - bias(&standing.state) > rng.uniform().ln() {
            (standing.state, standing.score) = (state, score);
        }
    }

    /// The log of the subject's mean likelihood over a `population`, by importance sampling.
    ///
    /// Their `own` state, which was drawn with that population, takes the place of one of the others. So the peak is
    /// never missed, and the inverse of the mean has no bias, which is what leaving the subject out needs.
    pub fn score_as_new(&self, population: &DVector<f64>, own: &DVector<f64>, rng: &mut SimRng) -> f64 {
        let (means, spreads) = population.as_slice().split_at(self.cross.nrows());
        // The log of each way's density at a state, over that of the likelihood and prior.
        let ways = |residue: &DVector<f64>| {
            let Standing { weight, score, .. } = self.standing(population, residue);
            [(STATES[0] as f64).ln() - weight, (STATES[1] as f64).ln() - score]
        };
        let (of_own, mut counts) = (ways(&self.residue(population, own)), STATES);
        counts[usize::from(rng.uniform().ln() < of_own[1] - log_sum_exp(&of_own))] -= 1;

        let mut residues = Vec::from_iter((0..counts[0]).map(|_| normals(spreads.len(), rng)));
        for _ in 0..counts[1] {
            let mut state = DVector::from_column_slice(means);
            self.varying.iter().zip(spreads).for_each(|(&at, spread)| state[at] += spread * rng.normal());
            residues.push(self.residue(population, &state));
        }
        log_sum_exp(&Vec::from_iter(residues.iter().map(ways).chain([of_own]).map(|ways| -log_sum_exp(&ways))))
    }

    /// The residue that puts the subject in `state`.
    pub fn residue(&self, population: &DVector<f64>, state: &DVector<f64>) -> DVector<f64> {
        let (means, spreads) = population.as_slice().split_at(self.cross.nrows());
        let (size, numbers) = (spreads.len(), self.expect(means, spreads));
        let deviation = |row: usize| (state[self.varying[row]] - means[self.varying[row]]) / spreads[row];
        let whitened =
            |row: usize| (row..size).map(|later| numbers[later * size + row] * deviation(later)).sum::<f64>();
        DVector::from_fn(size, |row, _| whitened(row) - numbers[size * size + row])
    }

    /// The rows of the Cholesky factor L of the deviations' precision, and then Lᵀ times their expectation.
    ///
    /// Deviations are in units of the `spreads`, which stays sound as those near 0. This is the sampler's inner loop,
    /// so the precision is factored as it is met.
    fn expect(&self, means: &[f64], spreads: &[f64]) -> Vec<f64> {
        let (size, mut numbers) = (spreads.len(), vec![0.0; spreads.len() * (spreads.len() + 1)]);
        let (factor, expected) = numbers.split_at_mut(size * size);
        for row in 0..size {
            let (earlier, own) = factor.split_at_mut(row * size);
            for column in 0..=row {
                let entry = spreads[row] * self.information.as_slice()[row * size + column] * spreads[column];
                own[column] = match earlier.get(column * size..=column * size + column) {
                    Some(above) => (entry - dot(&own[..column], above)) / above[column],
                    None => (1.0 + entry - dot(&own[..column], own)).sqrt(),
                };
            }
            let pull = self.pull[row] - dot(&self.cross.as_slice()[row * means.len()..], means);
            expected[row] = (spreads[row] * pull - dot(&own[..row], expected)) / own[row];
        }
        numbers
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A subject whose normal value lies beyond a limit has the value at that limit.
fn score(own: Pooled<'_>, emulator: &Emulator, position: &mut [f64]) -> f64 {
    own.space.clamp(position);
    emulator.score(position)
}
