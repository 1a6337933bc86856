//! The optimum when only one item can be sampled, against a rival that is known.

use super::{
    Lattice,
    band::{Band, Scale},
    check_size,
    layer::Layer,
    pilot::Survey,
};
use crate::{
    error::{Result, non_negative},
    item::ItemBelief,
};
use std::{fmt, sync::Arc};

/// Rivals are cheaper than nodes, so they lie closer together.
const RIVAL_SPACING: f64 = 0.02;

/// One item of any kind, solved against every outside option of known value. Clones share the tables.
///
/// ```
/// use metamdp::{Bernoulli, exact::OneItem};
/// let solved = OneItem::new(&Bernoulli::UNIFORM, 0.01, 1)?;
/// assert!((solved.gain(0, &Bernoulli::UNIFORM, 0.6) - 1.0 / 30.0).abs() < 1e-6);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone)]
pub struct OneItem(Arc<Tables>);

struct Tables {
    layers: Vec<Layer>,
    rivals: Layer,
    /// By sample count.
    gains: Vec<Band>,
    scale: Scale,
}

impl OneItem {
    /// Solves the item with this `prior`, of which up to `max_samples` samples (at most 1,000) can be bought.
    pub fn new<I: ItemBelief>(prior: &I, sample_cost: f64, max_samples: usize) -> Result<Self> {
        non_negative("sample_cost", sample_cost)?;
        let survey = Survey::new(prior, check_size(max_samples)?)?;
        Ok(Self::solve(Lattice::new(prior, &survey, max_samples, survey.usual_spacing())?, &survey, sample_cost))
    }

    fn solve(Lattice { layers, steps }: Lattice, survey: &Survey, sample_cost: f64) -> Self {
        let (rivals, scale) = (Layer::of_means(survey.axis(RIVAL_SPACING)), Scale::new(survey.unit, sample_cost));
        let (mut value, mut gains) = (Band::default(), Vec::new());
        for (layer, steps) in layers.iter().zip(&steps).rev() {
            let gain = Band::before_sample(layer, steps, &rivals, &value, scale);
            value = gain.best(scale.keep(sample_cost), &Band::default(), 0.0);
            gains.push(gain);
        }
        gains.reverse();
        Self(Arc::new(Tables { layers, rivals, gains, scale }))
    }

    /// What another sample is worth above choosing now between the item and `rival`, before that sample's cost,
    /// if all later actions are optimal. `belief` is the item's after `count` samples. It is 0 at the limit.
    pub fn gain<I: ItemBelief>(&self, count: usize, belief: &I, rival: f64) -> f64 {
        let Tables { layers, rivals, gains, scale } = &*self.0;
        let place = || layers[count].place(belief.mean(), belief.spread());
        gains.get(count).map_or(0.0, |gains| gains.between(&place(), &rivals.place(rival, 0.0), *scale))
    }

    /// How far the rival may lie above the mean, and how far below, while the [`gain`](Self::gain) exceeds
    /// `cost`; `None` if it does against no rival.
    pub fn reach<I: ItemBelief>(&self, count: usize, belief: &I, cost: f64) -> Option<(f64, f64)> {
        let Tables { layers, rivals, gains, scale } = &*self.0;
        (self.gain(count, belief, belief.mean()) > cost).then_some(())?;
        let (layer, cost) = (layers.get(count)?, scale.keep(cost));
        let of_node = |node: usize| {
            let ((first, row), mean) = (gains.get(count)?.row(node), layer.mean_of(node));
            let crossing = |inside: usize, outside: usize| {
                let (within, beyond) = (gains[count].at(node, inside), gains[count].at(node, outside));
                let share = if beyond < within { f64::from((within - cost) / (within - beyond)) } else { 0.0 };
                rivals.means[inside] + share * (rivals.means[outside] - rivals.means[inside])
            };
            let low = first + row.iter().position(|&gain| gain > cost)?;
            let high = first + row.iter().rposition(|&gain| gain > cost)?;
            let above = crossing(high, (high + 1).min(rivals.means.len() - 1)) - mean;
            Some((above.max(0.0), (mean - crossing(low, low.saturating_sub(1))).max(0.0)))
        };
        let add = |sums: (f64, f64), (node, share): (usize, f64)| {
            of_node(node).map_or(sums, |(above, below)| (sums.0 + share * above, sums.1 + share * below))
        };
        Some(layer.place(belief.mean(), belief.spread()).nodes().fold((0.0, 0.0), add))
    }
}

impl fmt::Debug for OneItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OneItem").field("max_samples", &self.0.gains.len()).finish_non_exhaustive()
    }
}
