//! The vector kernel of the particle filter, for BMPS on Gaussian items.
//!
//! All particles have sampled the same items, so they share their precisions and focus, and differ only in their
//! means and policies.

use super::{
    column::WIDTH,
    expected_maximum::{Normal, excess_of_many, excess_of_three, rule},
    math::{exp2, loss, masked},
    problem::{Prior, Problem, Truth, Weights},
    random::Key,
    record::Extra,
};
use crate::{
    engine::particles::{ParticleSource, Particles, Quantity},
    error::{Error, Result},
    item::Costs,
    mdp::BmpsWeights,
    rng::SimRng,
};
use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};
use rand::RngExt;

/// The lowest lapse rate that hides the floor under [`exp2`].
const MIN_LAPSE: f64 = 1e-9;
/// A true value is held within so many sigmas of its prior, beyond which one sample settles everything.
const FAR: f64 = 1e6;

pub(crate) struct Kernel {
    problem: Problem,
    priors: Vec<Prior>,
}

impl Kernel {
    /// Declines what it cannot carry.
    pub fn new(
        priors: Vec<Prior>,
        costs: &[Costs],
        max_samples: usize,
        policies: &[BmpsWeights],
        lapse: f64,
    ) -> Result<Self> {
        if lapse < MIN_LAPSE {
            return Err(Error::Unsupported("without lapses, chances can be too small for 32-bit arithmetic".into()));
        }
        if costs.iter().any(|other| *other != costs[0]) {
            return Err(Error::Unsupported("the items differ in costs".into()));
        }
        let truths = Vec::from_iter(priors.iter().map(|own| Truth { mean: own.mean, sd: own.precision.powf(-0.5) }));
        Ok(Self { problem: Problem::of(&priors, costs[0], max_samples, policies, &truths, Extra::Nothing)?, priors })
    }
}

impl ParticleSource for Kernel {
    fn start(&self, values: &[f64], policies: &[u32], _: &mut SimRng) -> Result<Box<dyn Particles + '_>> {
        let (problem, blank) = (&self.problem, || vec![0.0; policies.len()]);
        let column = |of: fn(&Weights) -> f32| {
            let distinct = Vec::from_iter(problem.policies.iter().map(of));
            Vec::from_iter(policies.iter().map(|&policy| distinct[policy as usize]))
        };
        let item = |(index, prior): (usize, &Prior)| ItemLanes {
            value: problem.items[index].prior_mean
                + ((values[index] - prior.mean) / problem.sigma).clamp(-FAR, FAR) as f32,
            precision: problem.items[index].prior_precision,
            mean: vec![problem.items[index].prior_mean; policies.len()],
            voc: blank(),
            odds: blank(),
        };
        Ok(Box::new(Lanes {
            problem,
            level: Level::new(),
            focus: None,
            items: self.priors.iter().enumerate().map(item).collect(),
            weights: WeightLanes {
                myopic: column(|own| own.myopic),
                item: column(|own| own.item),
                full: column(|own| own.full),
                cost: column(|own| own.cost),
                beta: column(|own| own.beta),
            },
            best: blank(),
            second: blank(),
            shared: blank(),
            top: blank(),
            stop: blank(),
            go_on: blank(),
            inverse_total: blank(),
        }))
    }
}

struct ItemLanes {
    value: f32,
    precision: f32,
    mean: Vec<f32>,
    voc: Vec<f32>,
    /// Its weight in the softmax.
    odds: Vec<f32>,
}

struct WeightLanes {
    myopic: Vec<f32>,
    item: Vec<f32>,
    full: Vec<f32>,
    cost: Vec<f32>,
    beta: Vec<f32>,
}

struct Lanes<'a> {
    problem: &'a Problem,
    level: Level,
    focus: Option<usize>,
    items: Vec<ItemLanes>,
    weights: WeightLanes,
    /// The highest mean and the next.
    best: Vec<f32>,
    second: Vec<f32>,
    /// The part of the value of computation that all items have.
    shared: Vec<f32>,
    /// The value of the best action.
    top: Vec<f32>,
    /// The softmax weights of stopping and of all items together, and one over their sum.
    stop: Vec<f32>,
    go_on: Vec<f32>,
    inverse_total: Vec<f32>,
}

#[inline(always)]
fn get<S: Simd>(simd: S, column: &[f32], group: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &column.as_chunks::<WIDTH>().0[group])
}

#[inline(always)]
fn set<S: Simd>(column: &mut [f32], group: usize, vector: f32x16<S>) {
    vector.store_slice(&mut column.as_chunks_mut::<WIDTH>().0[group]);
}

#[inline(always)]
fn widen<S: Simd>(column: &mut [f64], group: usize, vector: f32x16<S>) {
    for (wide, &narrow) in column.as_chunks_mut::<WIDTH>().0[group].iter_mut().zip(vector.as_slice()) {
        *wide = f64::from(narrow);
    }
}

impl Lanes<'_> {
    #[inline(always)]
    fn groups(&self) -> std::ops::Range<usize> {
        0..self.top.len() / WIDTH
    }

    #[inline(always)]
    fn rate_on<S: Simd>(&mut self, simd: S) {
        self.rank(simd);
        self.weigh_full_voi(simd);
        for item in 0..self.items.len() {
            self.rate_item(simd, item);
        }
        self.softmax(simd);
    }

    #[inline(always)]
    fn rank<S: Simd>(&mut self, simd: S) {
        for at in self.groups() {
            let (mut best, mut second) = (get(simd, &self.items[0].mean, at), f32x16::splat(simd, f32::NEG_INFINITY));
            for item in &self.items[1..] {
                let mean = get(simd, &item.mean, at);
                (best, second) = (best.max(mean), second.max(best.min(mean)));
            }
            set(&mut self.best, at, best);
            set(&mut self.second, at, second);
        }
    }

    #[inline(always)]
    fn weigh_full_voi<S: Simd>(&mut self, simd: S) {
        let (zero, rule) = (f32x16::splat(simd, 0.0), rule(self.problem.precision_ratio));
        let pair_sd = self.items.iter().map(|item| item.precision.recip()).sum::<f32>().sqrt();
        let mut normals = Vec::with_capacity(self.items.len());
        for item in &self.items {
            let inverse_sd = item.precision.sqrt();
            normals.push(Normal { mean: zero, sd: zero + inverse_sd.recip(), inverse_sd: zero + inverse_sd });
        }
        for at in self.groups() {
            let full = match normals.len() {
                1 => zero,
                2 => loss((get(simd, &self.best, at) - get(simd, &self.second, at)) * pair_sd.recip()) * pair_sd,
                _ => {
                    for (normal, item) in normals.iter_mut().zip(&self.items) {
                        normal.mean = get(simd, &item.mean, at) - get(simd, &self.best, at);
                    }
                    match normals[..].try_into() {
                        Ok(three) => excess_of_three(three),
                        Err(_) => excess_of_many(&normals, rule),
                    }
                }
            };
            let shared = full.mul_sub(get(simd, &self.weights.full, at), get(simd, &self.weights.cost, at));
            set(&mut self.shared, at, shared);
            set(&mut self.top, at, zero);
        }
    }

    #[inline(always)]
    fn rate_item<S: Simd>(&mut self, simd: S, index: usize) {
        let switch_cost = match self.focus {
            None => self.problem.first_switch_cost,
            Some(focus) if focus == index => 0.0,
            Some(_) => self.problem.switch_cost,
        };
        let (groups, item) = (self.groups(), &mut self.items[index]);
        let inverse_sd = item.precision.sqrt();
        let inverse_move_sd = inverse_sd * (item.precision + 1.0).sqrt();
        let (sd, move_sd) = (inverse_sd.recip(), inverse_move_sd.recip());
        for at in groups {
            // The first distance is 0 for the leader, and the second at most 0 for any other item.
            let mean = get(simd, &item.mean, at);
            let gap = (get(simd, &self.best, at) - mean).max(mean - get(simd, &self.second, at));
            let (myopic, voi_item) = (loss(gap * inverse_move_sd) * move_sd, loss(gap * inverse_sd) * sd);
            let rest = voi_item.mul_add(get(simd, &self.weights.item, at), get(simd, &self.shared, at) - switch_cost);
            let voc = myopic.mul_add(get(simd, &self.weights.myopic, at), rest);
            let top = get(simd, &self.top, at).max(voc);
            set(&mut item.voc, at, voc);
            set(&mut self.top, at, top);
        }
    }

    #[inline(always)]
    fn softmax<S: Simd>(&mut self, simd: S) {
        let zero = f32x16::splat(simd, 0.0);
        for at in self.groups() {
            let (beta, top, mut go_on) = (get(simd, &self.weights.beta, at), get(simd, &self.top, at), zero);
            for item in &mut self.items {
                let odds = exp2(beta * (get(simd, &item.voc, at) - top));
                set(&mut item.odds, at, odds);
                go_on += odds;
            }
            let stop = exp2(beta * (zero - top));
            set(&mut self.stop, at, stop);
            set(&mut self.go_on, at, go_on);
            set(&mut self.inverse_total, at, 1.0 / (stop + go_on));
        }
    }

    #[inline(always)]
    fn chances_on<S: Simd>(&self, simd: S, odds: &[f32], column: &mut [f64]) {
        for at in self.groups() {
            widen(column, at, get(simd, odds, at) * get(simd, &self.inverse_total, at));
        }
    }

    /// The items with the highest mean share the choice.
    #[inline(always)]
    fn choose_on<S: Simd>(&mut self, simd: S, chosen: usize, column: &mut [f64]) {
        self.rank(simd);
        for at in self.groups() {
            let (best, mut ties) = (get(simd, &self.best, at), f32x16::splat(simd, 0.0));
            for item in &self.items {
                ties += masked(get(simd, &item.mean, at).simd_eq(best), f32x16::splat(simd, 1.0));
            }
            widen(column, at, masked(get(simd, &self.items[chosen].mean, at).simd_eq(best), 1.0 / ties));
        }
    }

    #[inline(always)]
    fn sample_on<S: Simd>(&mut self, simd: S, index: usize, [low, high]: [u32; 2]) {
        let (groups, item) = (self.groups(), &mut self.items[index]);
        item.precision += 1.0;
        let mut lanes = u32x16::load_array(simd, std::array::from_fn(|lane| low.wrapping_add(lane as u32)));
        let (high, purpose, gain) = (u32x16::splat(simd, high), u32x16::splat(simd, 0), item.precision.recip());
        for at in groups {
            let (mean, noise) = (get(simd, &item.mean, at), Key(lanes, high).value(purpose));
            set(&mut item.mean, at, (noise + item.value - mean).mul_add(gain, mean));
            lanes += WIDTH as u32;
        }
    }
}

impl Particles for Lanes<'_> {
    fn rate(&mut self) -> Result<()> {
        let level = self.level;
        dispatch!(level, simd => self.rate_on(simd));
        Ok(())
    }

    fn read(&mut self, quantity: Quantity, column: &mut [f64]) {
        let sigma = self.problem.sigma;
        let chances =
            |odds: &[f32], column: &mut [f64]| dispatch!(self.level, simd => self.chances_on(simd, odds, column));
        match quantity {
            Quantity::Stop => chances(&self.stop, column),
            Quantity::GoOn => chances(&self.go_on, column),
            Quantity::Look(item) => chances(&self.items[item].odds, column),
            Quantity::Choice(item) => dispatch!(self.level, simd => self.choose_on(simd, item, column)),
            Quantity::Mean(item) => {
                let (origin, means) = (self.problem.expected_utility(item, 0.0), &self.items[item].mean);
                column.iter_mut().zip(means).for_each(|(own, &mean)| *own = origin + f64::from(mean) * sigma);
            }
            Quantity::Precision(item) => column.fill(f64::from(self.items[item].precision) / (sigma * sigma)),
            Quantity::Voc(item) => {
                column.iter_mut().zip(&self.items[item].voc).for_each(|(own, &voc)| *own = f64::from(voc) * sigma);
            }
        }
    }

    fn resample(&mut self, parents: &[u32]) {
        let WeightLanes { myopic, item, full, cost, beta } = &mut self.weights;
        // The ratings are stale, so one of their columns is spare.
        let spare = &mut self.top;
        for column in [myopic, item, full, cost, beta].into_iter().chain(self.items.iter_mut().map(|own| &mut own.mean))
        {
            let old = &column[..];
            spare.iter_mut().zip(parents).for_each(|(child, &parent)| *child = old[parent as usize]);
            std::mem::swap(column, spare);
        }
    }

    fn sample(&mut self, item: usize, rng: &mut SimRng) {
        let (level, key) = (self.level, [rng.random::<u32>(), rng.random::<u32>()]);
        dispatch!(level, simd => self.sample_on(simd, item, key));
        self.focus = Some(item);
    }
}
