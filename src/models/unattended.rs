//! Gaussian items that are all sampled at once, the attended one best (Jang, Sharma & Drugowitsch, 2021).

use super::{Gaussian, Sample, Selection, selection::one_an_item};
use crate::{
    error::{Result, finite, within},
    item::ItemBelief,
    math::normal_maximum::expected_excess,
    mdp::{Belief, MetalevelMdp, Voi},
    rng::SimRng,
};

/// The metalevel MDP in which a look at one Gaussian item also samples every other, with a share of the precision.
/// Item VOI is the value of learning the item that is looked at, with that look's samples of the others.
///
/// ```
/// use metamdp::{Costs, Gaussian, Selection, Unattended, exact::UnattendedOptimum};
/// let items = Selection::new(vec![Gaussian::standard(2.6)?; 2], Costs::new(0.00373, 0.00995)?, 80)?;
/// let optimum = UnattendedOptimum::new(&Unattended::new(items, 0.2)?)?.optimum();
/// assert!((optimum.value - 0.40757).abs() < 1e-4);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Unattended {
    items: Selection<Gaussian>,
    share: f64,
}

/// The state of an [`Unattended`] model.
#[derive(Clone, Debug)]
pub struct UnattendedBelief {
    means: Vec<f64>,
    precisions: Vec<f64>,
    counts: Vec<usize>,
    focus: Option<usize>,
}

impl Unattended {
    /// The choice among `items`, where those that are not looked at get this `share`, from 0 to 1, of the precision.
    pub fn new(items: Selection<Gaussian>, share: f64) -> Result<Self> {
        Ok(Self { items, share: within("unattended", share, 0.0..=1.0)? })
    }

    /// The same choice with nothing learnt of unattended items: its priors, costs and sample limit.
    pub fn items(&self) -> &Selection<Gaussian> {
        &self.items
    }

    /// The precision of a sample of an unattended item, as a share of that of a look.
    pub fn share(&self) -> f64 {
        self.share
    }

    /// The precision of the sample of `item` that a look at `attended` gives.
    fn evidence(&self, item: usize, attended: usize) -> f64 {
        (if item == attended { 1.0 } else { self.share }) / self.items.priors()[item].sigma().powi(2)
    }

    /// The gain from samples of each item with this much `evidence`, which may be infinite.
    fn voi(belief: &UnattendedBelief, evidence: impl Fn(usize) -> f64) -> f64 {
        let move_sd = |item: usize, precision: f64| (precision * (1.0 + precision / evidence(item))).sqrt().recip();
        let items = belief.means.iter().zip(&belief.precisions).enumerate();
        let moves = items.map(|(item, (&mean, &precision))| (mean, move_sd(item, precision)));
        if belief.means.len() == 1 { 0.0 } else { expected_excess(moves) }
    }
}

impl UnattendedBelief {
    /// The expected value of each item.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// One over the variance of each item's value.
    pub fn precisions(&self) -> &[f64] {
        &self.precisions
    }

    /// How often each item has been looked at.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    /// The item looked at last, if any.
    pub fn focus(&self) -> Option<usize> {
        self.focus
    }
}

impl Belief for UnattendedBelief {
    /// Each item's true value.
    type World = Vec<f64>;

    fn expected_utilities(&self) -> impl Iterator<Item = f64> {
        self.means.iter().copied()
    }

    fn sample_world(&self, rng: &mut SimRng) -> Vec<f64> {
        self.means
            .iter()
            .zip(&self.precisions)
            .map(|(mean, precision)| mean + rng.normal() / precision.sqrt())
            .collect()
    }

    fn sample_world_given(&self, values: &[f64], _: &mut SimRng) -> Result<Vec<f64>> {
        one_an_item("values", values.len(), self.means.len())?;
        values.iter().map(|&value| finite("values", value)).collect()
    }
}

impl MetalevelMdp for Unattended {
    type Belief = UnattendedBelief;
    type Computation = Sample;

    fn initial_belief(&self) -> UnattendedBelief {
        let priors = self.items.priors();
        let [means, precisions] = [Gaussian::mean, Gaussian::precision].map(|of| priors.iter().map(of).collect());
        UnattendedBelief { means, precisions, counts: vec![0; priors.len()], focus: None }
    }

    fn computations(&self, belief: &UnattendedBelief) -> impl Iterator<Item = Sample> {
        let is_open = belief.counts.iter().sum::<usize>() < self.items.max_samples();
        (0..if is_open { belief.counts.len() } else { 0 }).map(Sample)
    }

    fn cost(&self, belief: &UnattendedBelief, Sample(item): Sample) -> f64 {
        self.items.costs()[item].of(item, belief.focus)
    }

    fn transition(&self, belief: &mut UnattendedBelief, Sample(attended): Sample, world: &Vec<f64>, rng: &mut SimRng) {
        for (item, (mean, precision)) in belief.means.iter_mut().zip(&mut belief.precisions).enumerate() {
            let evidence = self.evidence(item, attended);
            *precision += evidence;
            *mean += (evidence * (world[item] - *mean) + evidence.sqrt() * rng.normal()) / *precision;
        }
        belief.counts[attended] += 1;
        belief.focus = Some(attended);
    }

    fn utility(&self, world: &Vec<f64>, option: usize) -> f64 {
        world[option]
    }
}

impl Voi for Unattended {
    fn voi_myopic(&self, belief: &UnattendedBelief, Sample(attended): Sample) -> f64 {
        Self::voi(belief, |item| self.evidence(item, attended))
    }

    fn voi_item(&self, belief: &UnattendedBelief, Sample(attended): Sample) -> f64 {
        Self::voi(belief, |item| if item == attended { f64::INFINITY } else { self.evidence(item, attended) })
    }

    fn voi_full(&self, belief: &UnattendedBelief) -> f64 {
        Self::voi(belief, |_| f64::INFINITY)
    }

    /// Computing it costs less than the default bounds would.
    fn voi_full_bounds(&self, _: &UnattendedBelief) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }
}
