//! Estimates with their errors.

use crate::{
    fit::{
        layout::Contrast,
        parameter::Parameter,
        posterior::{Convergence, MAX_R_HAT, MIN_ESS},
        space::Space,
    },
    math::stats::{Moments, quantile},
};
use serde::{Deserialize, Serialize};

/// A side is open if the likelihood at that end of the interval is still this share of its peak. Where a normal
/// likelihood bounds it, the share is 0.15.
const FLAT: f64 = 0.42;

/// A side on which the data do not bound a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// Values down to its lowest limit fit about as well.
    Below,
    /// Values up to its highest limit do.
    Above,
    /// Both do.
    Both,
}

/// One quantity's fitted value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ParameterEstimate {
    /// The parameter's name.
    pub name: String,
    /// The estimate: the posterior mean on the parameter's scale.
    pub mean: f64,
    /// Its standard error; 0 if the parameter was fixed.
    pub sd: f64,
    /// Whether the best value may lie at or beyond an end of what was searched.
    pub at_bound: bool,
    /// The 95% interval. A fit of format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// Where the estimate is one-sided. The interval then ends at the parameter's limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unbounded: Option<Side>,
    /// In a hierarchical fit, how far the chains disagree; 1 if not at all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub r_hat: Option<f64>,
    /// In a hierarchical fit, the number of independent draws that the chains are worth.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ess: Option<f64>,
}

/// How one parameter differs between two levels of a condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effect {
    /// The parameter.
    pub parameter: String,
    /// The condition.
    pub column: String,
    /// The level.
    pub level: String,
    /// The first level in sorted order, which it is set against.
    pub reference: String,
    /// The parameter at the level less that at the reference, in its own units.
    pub difference: ParameterEstimate,
    /// The same on the parameter's scale, where effects add.
    pub shift: f64,
    /// In a hierarchical fit, the spread of the shift between subjects, if it is within them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub between_subjects: Option<ParameterEstimate>,
}

impl Contrast {
    /// Its name in tables and draws.
    pub(crate) fn label(&self, space: &Space) -> String {
        format!("{}[{}={}]", space.parameter(self.axis).name, self.column, self.level)
    }
}

impl ParameterEstimate {
    /// `mean` with a normal error of `sd`, and an interval of this `reach` to each side.
    pub(crate) fn normal(parameter: &Parameter, mean: f64, sd: f64, reach: f64) -> Self {
        let [lowest, highest] = parameter.limits();
        let at_bound =
            parameter.is_free() && f64::min(mean - lowest, highest - mean) <= sd.max(0.01 * (highest - lowest));
        let interval = Some([(mean - reach).max(lowest), (mean + reach).min(highest)]);
        Self { name: parameter.name.clone(), mean, sd, at_bound, interval, unbounded: None, r_hat: None, ess: None }
    }

    /// The paper's estimate, from the `moments` of the best settings.
    pub(crate) fn of_best(parameter: &Parameter, moments: Moments) -> Self {
        let sd = moments.variance().sqrt();
        Self::normal(parameter, moments.mean, sd, 1.96 * sd)
    }

    /// `mean`, with the spread and interval of `draws`.
    pub(super) fn of_draws(name: String, mean: f64, draws: &[f64]) -> Self {
        let (sd, sorted) = (draws.iter().copied().collect::<Moments>().variance().sqrt(), sorted(draws));
        let interval = Some([0.025, 0.975].map(|share| quantile(&sorted, share)));
        Self { name, mean, sd, at_bound: false, interval, unbounded: None, r_hat: None, ess: None }
    }

    /// The same estimate of `parameter`, one-sided where its interval reaches a limit or its likelihood is `flat`.
    pub(super) fn within(self, parameter: &Parameter, flat: [bool; 2]) -> Self {
        let ([lowest, highest], [low, high]) = (parameter.limits(), self.interval.unwrap_or([self.mean; 2]));
        let (unbounded, interval) = match (flat[0] || low <= lowest, flat[1] || high >= highest) {
            (false, false) => (None, [low, high]),
            (true, false) => (Some(Side::Below), [lowest, high]),
            (false, true) => (Some(Side::Above), [low, highest]),
            (true, true) => (Some(Side::Both), [lowest, highest]),
        };
        Self { at_bound: unbounded.is_some(), unbounded, interval: Some(interval), ..self }
    }

    pub(super) fn checked(self, convergence: Option<Convergence>) -> Self {
        Self { r_hat: convergence.map(|chains| chains.r_hat), ess: convergence.map(|chains| chains.ess), ..self }
    }

    /// Whether the 95% interval holds `value`.
    pub fn covers(&self, value: f64) -> bool {
        self.interval.is_some_and(|[low, high]| (low..=high).contains(&value))
    }

    /// Whether its chains agree and are long enough, or it needed none.
    pub fn has_converged(&self) -> bool {
        self.r_hat.is_none_or(|r_hat| r_hat <= MAX_R_HAT) && self.ess.is_none_or(|ess| ess >= MIN_ESS)
    }
}

/// Whether the likelihood is still high at the lower and at the upper end of some posterior `coordinates`.
pub(super) fn flat_sides(coordinates: &[f64]) -> [bool; 2] {
    let sorted = sorted(coordinates);
    // The density between two quantiles, over the prior's.
    let likelihood = |from: f64, to: f64| {
        let (low, high) = (quantile(&sorted, from), quantile(&sorted, to));
        (to - from) / (high - low) * (0.125 * (low + high).powi(2)).exp()
    };
    let peak = (1..=7).map(|tenth| likelihood(0.1 * f64::from(tenth), 0.1 * f64::from(tenth + 2))).fold(0.0, f64::max);
    // A few draws show nothing of the tails.
    [likelihood(0.01, 0.045), likelihood(0.955, 0.99)].map(|end| sorted.len() >= 400 && end > FLAT * peak)
}

fn sorted(draws: &[f64]) -> Vec<f64> {
    let mut sorted = draws.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::SimRng;

    #[test]
    fn a_side_is_flat_only_where_the_prior_or_a_limit_ends_the_draws() {
        let rng = &mut SimRng::new(1);
        let normals: Vec<f64> = (0..4000).map(|_| rng.normal()).collect();
        let sides = |map: fn(f64) -> f64| flat_sides(&Vec::from_iter(normals.iter().map(|&x| map(x))));
        assert_eq!(sides(|x| 0.1 * x), [false, false]);
        assert_eq!(sides(|x| x), [true, true]);
        assert_eq!(sides(|x| 0.1 * x.abs() - 0.5), [true, false]);
    }
}
