//! One observation's variational problem: the best beliefs about the retention and the stability.
//!
//! The bound can have several maxima after a surprise, so where the search starts and how it steps are
//! part of the filter's definition.

use super::{
    FilterSettings, Forgetting,
    factor::{Counts, Factor, Share},
    power_prior::PowerPrior,
};
use crate::math::argmax::maximum;
use std::f64::consts::TAU;

/// The search ends when no count is further than this, relatively, from its target.
const TOLERANCE: f64 = 1e-8;
const MAX_ROUNDS: usize = 1000;
const MAX_HALVINGS: usize = 30;
/// How far the bound may fall in a step that is taken, beyond its rounding error.
const SLACK: f64 = 1e-10;

/// The Beta beliefs of the two layers. With one layer, `stability` never changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Factors {
    pub retention: Counts,
    pub stability: Counts,
}

impl Factors {
    fn towards(self, target: Self, fraction: f64) -> Self {
        let step = |from: Counts, to: Counts| [0, 1].map(|side| from[side] + fraction * (to[side] - from[side]));
        Self { retention: step(self.retention, target.retention), stability: step(self.stability, target.stability) }
    }

    fn counts(self) -> impl Iterator<Item = f64> {
        self.retention.into_iter().chain(self.stability)
    }
}

/// Candidate factors, and what the objective makes of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub factors: Factors,
    pub elbo: f64,
    pub retention_prior: Counts,
    rounding: f64,
    target: Factors,
}

impl Point {
    fn distance_to_target(&self) -> f64 {
        maximum(self.target.counts().zip(self.factors.counts()).map(|(target, count)| (target / count - 1.0).abs()))
    }
}

/// The evidence lower bound, with the belief about the series already at its best for any factors.
pub(super) struct Objective {
    before: PowerPrior,
    after: PowerPrior,
    previous: Factors,
    initial_retention: Counts,
    /// `None` with one layer.
    stability_prior: Option<Factor>,
}

impl Objective {
    pub fn new(settings: &FilterSettings, previous: Factors, before: PowerPrior, value: f64) -> Self {
        let gamma = Share { kept: settings.gamma, lost: 1.0 - settings.gamma };
        let stability_prior = (settings.forgetting == Forgetting::TwoLayers)
            .then(|| Factor::new(gamma.blend_counts(previous.stability, settings.stability_prior)));
        Self {
            before,
            after: before.update(value),
            previous,
            initial_retention: settings.retention_prior,
            stability_prior,
        }
    }

    /// Climbs from the priors by damped natural-gradient steps. Also says whether the climb settled.
    pub fn maximise(&self) -> (Point, bool) {
        let stability = self.stability_prior.map_or(self.previous.stability, |prior| prior.counts);
        let mut point = self.evaluate(Factors { retention: self.retention_prior(stability), stability });
        for _ in 0..MAX_ROUNDS {
            let distance = point.distance_to_target();
            if distance < TOLERANCE {
                return (point, true);
            }
            // No count moves by more than half of itself, so all stay positive.
            let fractions = std::iter::successors(Some(0.5 / distance.max(1.0)), |fraction| Some(0.5 * fraction));
            let mut steps =
                fractions.take(MAX_HALVINGS).map(|by| self.evaluate(point.factors.towards(point.target, by)));
            match steps.find(|next| next.elbo.is_finite() && next.elbo >= point.elbo - SLACK - point.rounding) {
                Some(next) => point = next,
                None => break,
            }
        }
        (point, false)
    }

    fn retention_prior(&self, stability: Counts) -> Counts {
        match self.stability_prior {
            Some(_) => Share::mean_of(stability).blend_counts(self.previous.retention, self.initial_retention),
            None => self.previous.retention,
        }
    }

    fn evaluate(&self, factors: Factors) -> Point {
        let retention = Factor::new(factors.retention);
        let retention_prior = Factor::new(self.retention_prior(factors.stability));
        let w = Share::mean_of(factors.retention);
        let (before, after) = (self.before.normaliser(w), self.after.normaliser(w));
        let ln_predictive = after.value - before.value - 0.5 * TAU.ln();
        let mut elbo = ln_predictive - retention.penalty(&retention_prior, &before);
        let mut target = Factors { retention: retention.target(&retention_prior, &before, &after), ..factors };

        // The second layer is to the retention what the first is to the series.
        let learned = [0, 1].map(|side| self.previous.retention[side] - self.initial_retention[side]);
        let (upper_before, upper_after) = (retention_prior.normaliser(learned), retention.normaliser(learned));
        let mut size = after.size + upper_after.size;
        if let Some(prior) = &self.stability_prior {
            let stability = Factor::new(factors.stability);
            elbo -= stability.penalty(prior, &upper_before);
            target.stability = stability.target(prior, &upper_before, &upper_after);
            size += prior.normaliser(learned).size;
        }
        Point { factors, elbo, retention_prior: retention_prior.counts, rounding: 8.0 * f64::EPSILON * size, target }
    }
}
