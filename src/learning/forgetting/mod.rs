//! Tracking values that may change: fixed forgetting, and the hierarchical adaptive forgetting variational
//! filter (HAFVF) of Moens & Zénon (2019).

mod factor;
mod power_prior;
mod settings;
mod units;
mod variational;
mod volatility;

pub use settings::{FilterSettings, Forgetting};
pub use units::OpenPrior;
pub use volatility::VolatilityVpi;

use super::ActionRule;
use crate::{
    error::{Result, finite, within},
    item::ItemBelief,
    math::argmax::argmax,
    models::NormalInverseGamma,
    rng::SimRng,
    trial::MAX_ITEMS,
};
use factor::{Counts, Share};
use power_prior::PowerPrior;
use variational::{Factors, Objective};

/// Beliefs about the mean and variance of a series, or of several actions' rewards, that drift back to
/// the prior as old observations are forgotten. Its memory does not grow with the series.
///
/// Before each observation the belief becomes belief<sup>w</sup> × prior<sup>1 − w</sup>. The *retention* w
/// is fixed or learned, as [`Forgetting`] says, and all actions share it.
///
/// ```
/// use metamdp::learning::{Filter, FilterSettings};
/// let mut filter = Filter::new(FilterSettings::default())?;
/// for value in [1.2, 0.7, 1.1, 0.9, 1.4, 0.6, 1.0, 1.3, 0.8, 1.1] {
///     assert!(filter.observe(value)?.forgetting < 0.11);
/// }
/// assert!(filter.observe(6.0)?.forgetting > 0.7);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    settings: FilterSettings,
    beliefs: Vec<NormalInverseGamma>,
    /// The beliefs before the latest observation.
    earlier: Vec<NormalInverseGamma>,
    factors: Factors,
    /// Set only if the retention is learned.
    latest: Option<Latest>,
}

/// The latest observation, with the prior that the retention had for it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Latest {
    action: usize,
    value: f64,
    retention_prior: Counts,
}

/// What a [`Filter`] believes after an observation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FilterStep {
    /// The belief about the series or action observed.
    pub belief: NormalInverseGamma,
    /// The expected level.
    pub mean: f64,
    /// The uncertainty about the level, as a standard deviation.
    pub sd: f64,
    /// The noise of an observation: the root of its expected variance about the level.
    pub sigma: f64,
    /// The share of the past that this step dropped: 1 − E\[w\].
    pub forgetting: f64,
    /// The Beta posterior of the retention w, if it is learned.
    pub retention: Option<[f64; 2]>,
    /// The Beta posterior of the stability, if there are two layers.
    pub stability: Option<[f64; 2]>,
    /// The log density of the observation given the past: exact under fixed forgetting, and otherwise
    /// the variational bound, to second order.
    pub elbo: f64,
    /// Whether the variational search settled within its 1,000 rounds. If not, its best point was kept.
    pub converged: bool,
}

impl Filter {
    /// A filter for one series.
    pub fn new(settings: FilterSettings) -> Result<Self> {
        Self::with_beliefs(settings, &[settings.prior])
    }

    /// A filter for up to 1,000 actions, which start at these `beliefs` and forget towards the prior.
    pub fn with_beliefs(settings: FilterSettings, beliefs: &[NormalInverseGamma]) -> Result<Self> {
        settings.check()?;
        within("the number of beliefs", beliefs.len(), 1..=MAX_ITEMS)?;
        let factors = Factors { retention: settings.retention_prior, stability: settings.stability_prior };
        Ok(Self { settings, beliefs: beliefs.to_vec(), earlier: beliefs.to_vec(), factors, latest: None })
    }

    /// The belief about each action.
    pub fn beliefs(&self) -> &[NormalInverseGamma] {
        &self.beliefs
    }

    /// Takes the next `value` of the series (of action 0, if there are several). A value that is not
    /// finite is refused, and leaves the filter as it was.
    pub fn observe(&mut self, value: f64) -> Result<FilterStep> {
        self.observe_action(0, value)
    }

    /// Takes the `value` that `action` paid. The other actions forget as much as it does.
    pub fn observe_action(&mut self, action: usize, value: f64) -> Result<FilterStep> {
        Ok(self.learn(within("action", action, 0..=self.beliefs.len() - 1)?, finite("value", value)?))
    }

    /// The action that `rule` takes on the present beliefs.
    pub fn choose(&self, rule: ActionRule, rng: &mut SimRng) -> usize {
        if rule != ActionRule::VolatilityVpi {
            return rule.choose(&self.beliefs, rng);
        }
        let VolatilityVpi { means, vpi, .. } = self.volatility_vpi();
        argmax(means.iter().zip(vpi).map(|(mean, bonus)| mean + bonus), rng)
    }

    pub(super) fn learn(&mut self, action: usize, value: f64) -> FilterStep {
        std::mem::swap(&mut self.beliefs, &mut self.earlier);
        let (elbo, converged) = if matches!(self.settings.forgetting, Forgetting::Fixed(_)) {
            (self.power_prior(action).ln_predictive(self.retention(), value), true)
        } else {
            let (best, converged) =
                Objective::new(&self.settings, self.factors, self.power_prior(action), value).maximise();
            self.factors = best.factors;
            self.latest = Some(Latest { action, value, retention_prior: best.retention_prior });
            (best.elbo, converged)
        };
        let retention = self.retention();
        for other in 0..self.beliefs.len() {
            self.beliefs[other] = self.power_prior(other).at(retention);
        }
        let belief = self.beliefs[action].update(value);
        self.beliefs[action] = belief;

        let variance = belief.beta / (belief.alpha - 1.0).max(f64::EPSILON);
        FilterStep {
            belief,
            mean: belief.mean,
            sd: (variance / belief.kappa).sqrt(),
            sigma: variance.sqrt(),
            forgetting: retention.lost,
            retention: self.latest.map(|_| self.factors.retention),
            stability: (self.settings.forgetting == Forgetting::TwoLayers).then_some(self.factors.stability),
            elbo,
            converged,
        }
    }

    /// The fixed or expected retention.
    fn retention(&self) -> Share {
        match self.settings.forgetting {
            Forgetting::Fixed(kept) => Share { kept, lost: 1.0 - kept },
            Forgetting::OneLayer | Forgetting::TwoLayers => Share::mean_of(self.factors.retention),
        }
    }

    /// The priors that `action` could have had for the latest observation.
    fn power_prior(&self, action: usize) -> PowerPrior {
        PowerPrior { recent: self.earlier[action], initial: self.settings.prior }
    }
}
