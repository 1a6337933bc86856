//! VPI that allows for uncertainty about how much to forget.

use super::{
    Filter, Latest,
    factor::{Counts, Share},
};
use crate::{
    item::ItemBelief,
    math::argmax::{Leaders, maximum},
    models::NormalInverseGamma,
};
use std::f64::consts::PI;

/// Nodes with less than this share of the heaviest node's weight are dropped.
const NEGLIGIBLE: f64 = 1e-13;
const NODES_PER_UNIT: f64 = 16.0;

/// The actions' values when the Gain is measured against the rival's mean *given* the retention w, and
/// averaged over the joint belief about value and w.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VolatilityVpi {
    /// The expected value of each action, which ranks them.
    pub means: Vec<f64>,
    /// The bonus of each action.
    pub vpi: Vec<f64>,
    /// 1 − E\[w\] under the same belief.
    pub forgetting: f64,
}

impl Filter {
    /// Volatility-aware VPI under the filter's own mean-field posterior, as the source writes it. There
    /// the values are independent of w, so it collapses to plain [`vpi`](crate::learning::vpi).
    pub fn mean_field_vpi(&self) -> VolatilityVpi {
        let retention = match self.latest {
            Some(_) => discretise(self.factors.retention, self.factors.retention, |_| 0.0),
            None => vec![(self.retention(), 1.0)],
        };
        self.average_gain(&retention, |action, _| self.beliefs[action])
    }

    /// Volatility-aware VPI under the exact joint posterior of the latest step, which does not collapse.
    /// With fixed forgetting, or before any observation, it is plain VPI.
    pub fn volatility_vpi(&self) -> VolatilityVpi {
        let Some(Latest { action: observed, value, retention_prior }) = self.latest else {
            return self.mean_field_vpi();
        };
        let ln_likelihood = |w| self.power_prior(observed).ln_predictive(w, value);
        let retention = discretise(retention_prior, self.factors.retention, ln_likelihood);
        self.average_gain(&retention, |action, w| {
            let belief = self.power_prior(action).at(w);
            if action == observed { belief.update(value) } else { belief }
        })
    }

    /// `given(action, w)` is the belief about an action if the retention is w.
    fn average_gain(
        &self,
        retention: &[(Share, f64)],
        given: impl Fn(usize, Share) -> NormalInverseGamma,
    ) -> VolatilityVpi {
        let average = |f: &dyn Fn(Share) -> f64| retention.iter().map(|&(w, weight)| weight * f(w)).sum::<f64>();
        let actions = 0..self.beliefs.len();
        let means: Vec<f64> = actions.clone().map(|action| average(&|w| given(action, w).mean)).collect();
        let leader = Leaders::of(means.iter().copied()).leader;
        let others = actions.clone().filter(|&action| action != leader);
        let runner_up = others.reduce(|best, action| if means[action] > means[best] { action } else { best });

        let bonus = |action: usize| {
            let Some(runner_up) = runner_up else { return 0.0 };
            let (rival, sign) = if action == leader { (runner_up, 1.0) } else { (leader, -1.0) };
            average(&|w| {
                let (belief, rival) = (given(action, w), given(rival, w).mean);
                // The ranks are fixed, so at some w an action is already across its rival, and gains that too.
                belief.voi_item(rival) + (sign * (rival - belief.mean)).max(0.0)
            })
        };
        VolatilityVpi { vpi: actions.map(bonus).collect(), forgetting: average(&|w| w.lost), means }
    }
}

/// Nodes and weights for the density proportional to Beta(w; p, q) × exp(`ln_likelihood(w)`).
///
/// The tanh-sinh rule reaches the mass that a count below 1 puts extremely close to an end. It is centred
/// and scaled by `guide`, a Beta close to the density, because a long series makes that very narrow.
fn discretise([p, q]: Counts, guide: Counts, ln_likelihood: impl Fn(Share) -> f64) -> Vec<(Share, f64)> {
    let centre = (guide[0] / guide[1]).ln();
    let scale = PI * (guide[0].recip() + guide[1].recip()).sqrt().min(1.0);
    // In the logit, a tail fades at the rate of its count.
    let reach = |count: f64| (NODES_PER_UNIT * ((60.0 + 36.0 / count) / scale).asinh()) as i32;
    let node = |index: i32| {
        let position = f64::from(index) / NODES_PER_UNIT;
        let logit = centre + scale * position.sinh();
        let softening = (-logit.abs()).exp().ln_1p();
        let (ln_kept, ln_lost) = (logit.min(0.0) - softening, -logit.max(0.0) - softening);
        let w = Share { kept: ln_kept.exp(), lost: ln_lost.exp() };
        (w, p * ln_kept + q * ln_lost + position.cosh().ln() + ln_likelihood(w))
    };
    let mut nodes: Vec<(Share, f64)> = (-reach(p)..=reach(q)).map(node).collect();
    let heaviest = maximum(nodes.iter().map(|node| node.1));
    nodes.iter_mut().for_each(|node| node.1 = (node.1 - heaviest).exp());
    nodes.retain(|node| node.1 > NEGLIGIBLE);
    let total: f64 = nodes.iter().map(|node| node.1).sum();
    nodes.iter_mut().for_each(|node| node.1 /= total);
    nodes
}
