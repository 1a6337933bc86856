//! Choosing among items whose values are believed to be correlated.

mod joint;
mod points;

use super::{Costs, MAX_SAMPLES, Sample, selection::one_an_item};
use crate::{
    error::{Result, finite, positive, within},
    mdp::{Belief, MetalevelMdp, Voi},
    rng::SimRng,
};
use joint::Joint;
use nalgebra::{DMatrix, DVector};
use std::{fmt, sync::OnceLock};

/// The most items of a [`Correlated`] model, whose work grows with the cube of their number.
pub const MAX_CORRELATED_ITEMS: usize = 200;

/// The metalevel MDP in which the items' values are jointly Gaussian, so that a sample of one item is
/// evidence about the others too.
///
/// Myopic and item VOI are exact, and so is full VOI up to three items. Beyond that, full VOI is a
/// quasi-Monte Carlo estimate on fixed points, within 1% of itself.
///
/// ```
/// use metamdp::{Correlated, Costs, MetalevelMdp};
/// let mdp = Correlated::new(&[0.0, 0.0], &[[1.0, 0.5], [0.5, 1.0]], 1.0, Costs::new(0.01, 0.0)?, 50)?;
/// let mut belief = mdp.initial_belief();
/// mdp.observe(&mut belief, 0, 2.0);
/// assert_eq!(belief.means(), [1.0, 0.5]);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Correlated {
    prior: CorrelatedBelief,
    sigmas: Vec<f64>,
    costs: Vec<Costs>,
    max_samples: usize,
}

/// The state of a [`Correlated`] model: a joint belief about the values, and what has been sampled.
#[derive(Clone)]
pub struct CorrelatedBelief {
    joint: Joint,
    counts: Vec<usize>,
    focus: Option<usize>,
    /// The square root of the covariance, once a world has been drawn.
    root: OnceLock<DMatrix<f64>>,
}

impl Correlated {
    /// A choice among items whose values have these prior `means` and this `covariance`, given as rows.
    /// A sample is N(value, `sigma`²), and there are at most `max_samples` in all.
    ///
    /// The covariance must be symmetric and positive semi-definite. It may be singular.
    pub fn new(
        means: &[f64],
        covariance: &[impl AsRef<[f64]>],
        sigma: f64,
        costs: Costs,
        max_samples: usize,
    ) -> Result<Self> {
        let items = within("items", means.len(), 1..=MAX_CORRELATED_ITEMS)?;
        let joint = Joint::new(means, covariance)?;
        Ok(Self {
            prior: CorrelatedBelief { joint, counts: vec![0; items], focus: None, root: OnceLock::new() },
            sigmas: vec![positive("sigma", sigma)?; items],
            costs: vec![costs; items],
            max_samples: within("max_samples", max_samples, 0..=MAX_SAMPLES)?,
        })
    }

    /// The same problem with each item's own noise.
    pub fn with_item_sigmas(self, sigmas: &[f64]) -> Result<Self> {
        one_an_item("sigma", sigmas.len(), self.sigmas.len())?;
        Ok(Self { sigmas: sigmas.iter().map(|&sigma| positive("sigma", sigma)).collect::<Result<_>>()?, ..self })
    }

    /// The same problem with each item's own costs.
    pub fn with_item_costs(self, costs: &[Costs]) -> Result<Self> {
        one_an_item("costs", costs.len(), self.costs.len())?;
        Ok(Self { costs: costs.to_vec(), ..self })
    }

    /// The standard deviation of a sample of each item about its value.
    pub fn sigmas(&self) -> &[f64] {
        &self.sigmas
    }

    /// The costs of sampling each item.
    pub fn costs(&self) -> &[Costs] {
        &self.costs
    }

    /// The most samples in one episode.
    pub fn max_samples(&self) -> usize {
        self.max_samples
    }

    /// Updates `belief` on one observation of `item`, which must be one of the items.
    pub fn observe(&self, belief: &mut CorrelatedBelief, item: usize, observation: f64) {
        belief.joint.observe(item, observation, self.sigmas[item].powi(2));
        belief.counts[item] += 1;
        belief.focus = Some(item);
        belief.root.take();
    }
}

impl CorrelatedBelief {
    /// The expected value of each item.
    pub fn means(&self) -> &[f64] {
        self.joint.mean.as_slice()
    }

    /// The covariance of the values of two items.
    pub fn covariance(&self, item: usize, other: usize) -> f64 {
        self.joint.covariance[(item, other)]
    }

    /// How often each item has been sampled.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    /// How many samples have been taken in all.
    pub fn samples(&self) -> usize {
        self.counts.iter().sum()
    }

    /// The item sampled last, if any.
    pub fn focus(&self) -> Option<usize> {
        self.focus
    }
}

impl fmt::Debug for CorrelatedBelief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows: Vec<_> = self.joint.covariance.as_slice().chunks(self.counts.len()).collect();
        let mut fields = f.debug_struct("CorrelatedBelief");
        fields.field("means", &self.means()).field("covariance", &rows);
        fields.field("counts", &self.counts).field("focus", &self.focus).finish()
    }
}

impl Belief for CorrelatedBelief {
    /// Each item's true value.
    type World = Vec<f64>;

    fn expected_utilities(&self) -> impl Iterator<Item = f64> {
        self.means().iter().copied()
    }

    fn sample_world(&self, rng: &mut SimRng) -> Vec<f64> {
        let root = self.root.get_or_init(|| joint::root(self.joint.covariance.clone()));
        let normals = DVector::from_fn(self.counts.len(), |_, _| rng.normal());
        (root * normals + &self.joint.mean).data.into()
    }

    fn sample_world_given(&self, values: &[f64], _rng: &mut SimRng) -> Result<Vec<f64>> {
        one_an_item("values", values.len(), self.counts.len())?;
        values.iter().map(|&value| finite("values", value)).collect()
    }
}

impl MetalevelMdp for Correlated {
    type Belief = CorrelatedBelief;
    type Computation = Sample;

    fn initial_belief(&self) -> CorrelatedBelief {
        self.prior.clone()
    }

    fn computations(&self, belief: &CorrelatedBelief) -> impl Iterator<Item = Sample> {
        (0..if belief.samples() < self.max_samples { self.sigmas.len() } else { 0 }).map(Sample)
    }

    fn cost(&self, belief: &CorrelatedBelief, Sample(item): Sample) -> f64 {
        self.costs[item].of(item, belief.focus)
    }

    fn transition(&self, belief: &mut CorrelatedBelief, Sample(item): Sample, world: &Vec<f64>, rng: &mut SimRng) {
        self.observe(belief, item, world[item] + self.sigmas[item] * rng.normal());
    }

    fn utility(&self, world: &Vec<f64>, option: usize) -> f64 {
        world[option]
    }
}

impl Voi for Correlated {
    fn voi_myopic(&self, belief: &CorrelatedBelief, Sample(item): Sample) -> f64 {
        belief.joint.voi(item, self.sigmas[item].powi(2))
    }

    fn voi_item(&self, belief: &CorrelatedBelief, Sample(item): Sample) -> f64 {
        belief.joint.voi(item, 0.0)
    }

    fn voi_full(&self, belief: &CorrelatedBelief) -> f64 {
        belief.joint.full()
    }

    fn voi_samples(&self, belief: &CorrelatedBelief, Sample(item): Sample, samples: usize) -> Option<f64> {
        Some(belief.joint.voi(item, self.sigmas[item].powi(2) / samples as f64))
    }

    fn voi_full_bounds(&self, belief: &CorrelatedBelief) -> (f64, f64) {
        belief.joint.full_bounds()
    }
}
