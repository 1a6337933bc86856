//! One pass of the filter through one trial.
//!
//! The particles start as independent families, and resampling keeps them in order. How unevenly the families share
//! the weight at the end then tells the error of this one pass (Chan & Lai, 2013).

use super::{ParticleFilter, SequenceScore, Step, Steps};
use crate::{
    engine::particles::{Particles, Quantity},
    error::{Error, Result},
    rng::SimRng,
};
use std::array;

pub(super) const FAMILIES: usize = 32;
/// Particles are resampled when fewer than this share of them count.
const EFFECTIVE_SHARE: f64 = 0.5;
/// The spread of the families cannot show a larger error than where one has nearly all the weight.
const MOST_UNEVEN: f64 = 0.95;
/// The running sums of a loop, which the compiler can keep in vectors.
const SUMS: usize = 8;

pub(super) struct Pass<'a> {
    filter: &'a ParticleFilter,
    steps: Steps<'a>,
    particles: Box<dyn Particles + 'a>,
    rng: SimRng,
    pub weights: Vec<f64>,
    pub total: f64,
    /// What was last read of each particle.
    column: Vec<f64>,
    /// Where each family starts, and the last ends.
    families: [usize; FAMILIES + 1],
    /// Each particle's parent at every resampling so far, if that is to be kept.
    pub ancestry: Option<Vec<Vec<u32>>>,
    pub resamplings: usize,
    samples: usize,
    gaze: f64,
    decision: f64,
}

impl<'a> Pass<'a> {
    /// So many particles at the prior, a multiple of the families. Each family spreads evenly over the policies.
    pub fn new(filter: &'a ParticleFilter, steps: Steps<'a>, count: usize, seed: u64) -> Result<Self> {
        let (mut rng, size, mut policies) = (SimRng::new(seed), count / FAMILIES, Vec::with_capacity(count));
        let (stride, last) = (filter.policies as f64 / size as f64, filter.policies as u32 - 1);
        for _ in 0..FAMILIES {
            let offset = rng.uniform();
            policies.extend((0..size as u32).map(|member| (((f64::from(member) + offset) * stride) as u32).min(last)));
        }
        Ok(Self {
            particles: filter.source.start(&(filter.values)(steps.trial.ratings()), &policies, &mut rng)?,
            filter,
            steps,
            rng,
            weights: vec![1.0; count],
            total: count as f64,
            column: vec![0.0; count],
            families: array::from_fn(|family| family * size),
            ancestry: None,
            resamplings: 0,
            samples: 0,
            gaze: 0.0,
            decision: 0.0,
        })
    }

    /// Takes every step. `watch` sees the particles in each, weighed by the actions before it.
    pub fn follow(&mut self, watch: &mut dyn FnMut(&mut Self, Step)) -> Result<()> {
        let (lapse, items) = (self.filter.lapse, self.filter.items as f64);
        let by_lapse = lapse / (items + 1.0);
        for step in self.steps.iter() {
            if !self.is_at_limit() {
                self.particles.rate()?;
            }
            watch(self, step);
            if let Some(item) = step.look {
                let goes_on = (1.0 - lapse) * self.average(Quantity::GoOn, None) + items * by_lapse;
                let (looks, effective) = self.weigh(Quantity::Look(item), by_lapse)?;
                self.decision += goes_on.ln();
                self.gaze += (looks / goes_on).ln();
                if effective < EFFECTIVE_SHARE * self.weights.len() as f64 {
                    self.resample();
                }
                self.particles.sample(item, &mut self.rng);
                self.samples += 1;
            }
        }
        if let Some(choice) = self.steps.choice() {
            let stops = if self.is_at_limit() { 1.0 } else { self.weigh(Quantity::Stop, by_lapse)?.0 };
            let chooses = self.weigh(Quantity::Choice(choice), lapse / items)?.0;
            self.decision += stops.ln() + chooses.ln();
        }
        Ok(())
    }

    /// Whether no sample is left, so that stopping is certain.
    pub fn is_at_limit(&self) -> bool {
        self.samples == self.filter.max_samples
    }

    /// The average of `quantity` under the particles' own weights, or under `others` that add up to 1.
    pub fn average(&mut self, quantity: Quantity, others: Option<&[f64]>) -> f64 {
        self.particles.read(quantity, &mut self.column);
        self.column_average(others)
    }

    /// As [`average`](Self::average), with the standard deviation.
    pub fn average_and_sd(&mut self, quantity: Quantity, others: Option<&[f64]>) -> (f64, f64) {
        self.particles.read(quantity, &mut self.column);
        // Measured from one particle, so that where all agree nothing is left to rounding.
        let origin = self.column[0];
        self.column.iter_mut().for_each(|own| *own -= origin);
        let shift = self.column_average(others);
        self.column.iter_mut().for_each(|own| *own = (*own - shift) * (*own - shift));
        (origin + shift, self.column_average(others).sqrt())
    }

    /// The score of a pass that has ended. The product of the mean weights is unbiased, so its log is too low by
    /// half its variance, which is added back to the two parts alike.
    pub fn score(&self) -> SequenceScore {
        let share = |ends: &[usize]| self.weights[ends[0]..ends[1]].iter().sum::<f64>() / self.total;
        let squares: f64 = self.families.windows(2).map(|ends| (share(ends) - 1.0 / FAMILIES as f64).powi(2)).sum();
        let variance = (squares * FAMILIES as f64 / (FAMILIES - 1) as f64).min(MOST_UNEVEN);
        SequenceScore {
            se: (-(-variance).ln_1p()).sqrt(),
            particle_steps: (self.weights.len() as u64) * (self.samples as u64 + 1),
            ..SequenceScore::exact(self.gaze + 0.25 * variance, self.decision + 0.25 * variance)
        }
    }

    fn column_average(&self, others: Option<&[f64]>) -> f64 {
        let (weights, total) = others.map_or((&self.weights[..], self.total), |others| (others, 1.0));
        let mut sums = [0.0; SUMS];
        for (weights, column) in weights.as_chunks::<SUMS>().0.iter().zip(self.column.as_chunks::<SUMS>().0) {
            sums = array::from_fn(|lane| sums[lane] + weights[lane] * column[lane]);
        }
        sums.iter().sum::<f64>() / total
    }

    /// Weighs each particle by its chance of an event, which a lapse brings about `by_lapse`. Gives the event's
    /// probability, and the effective number of particles.
    fn weigh(&mut self, event: Quantity, by_lapse: f64) -> Result<(f64, f64)> {
        self.particles.read(event, &mut self.column);
        let (slope, floor) = ((1.0 - self.filter.lapse) / self.total, by_lapse / self.total);
        let (mut sums, mut squares) = ([0.0; SUMS], [0.0; SUMS]);
        for (weights, chances) in
            self.weights.as_chunks_mut::<SUMS>().0.iter_mut().zip(self.column.as_chunks::<SUMS>().0)
        {
            let next: [f64; SUMS] = array::from_fn(|lane| weights[lane] * (slope * chances[lane] + floor));
            sums = array::from_fn(|lane| sums[lane] + next[lane]);
            squares = array::from_fn(|lane| squares[lane] + next[lane] * next[lane]);
            *weights = next;
        }
        self.total = sums.iter().sum();
        if self.total.is_nan() {
            return Err(Error::Model(format!("the policy gave a probability of NaN in {}", self.steps.name())));
        }
        if self.total < 1e-290 {
            let (lapse, trial) = (self.filter.lapse, self.steps.name());
            let problem = format!("is {lapse:?}, which leaves {trial} next to no chance; give a larger one");
            return Err(Error::parameter("lapse", problem));
        }
        Ok((self.total, self.total * self.total / squares.iter().sum::<f64>()))
    }

    /// Systematic resampling, with no branch to mispredict: each particle marks the place of its first child, where
    /// the next overwrites it if it has none, and a running maximum fills the places between.
    fn resample(&mut self) {
        let count = self.weights.len();
        let (mut parents, mut reach, scale) = (vec![0_u32; count + 1], self.rng.uniform(), count as f64 / self.total);
        for (parent, weight) in (0..).zip(&self.weights) {
            parents[(reach as u32 as usize).min(count)] = parent;
            reach += weight * scale;
        }
        parents.truncate(count);
        let mut latest = 0;
        for parent in &mut parents {
            latest = latest.max(*parent);
            *parent = latest;
        }
        self.particles.resample(&parents);
        self.families = self.families.map(|start| parents.partition_point(|&parent| (parent as usize) < start));
        self.weights.fill(1.0);
        self.total = count as f64;
        self.resamplings += 1;
        if let Some(ancestry) = &mut self.ancestry {
            ancestry.push(parents);
        }
    }
}
