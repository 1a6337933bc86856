//! Priors in the units of the data.
//!
//! Forgetting mixes the prior back in at every step, so a prior in the wrong units never washes out.

use super::{Filter, FilterSettings, FilterStep};
use crate::{
    error::{Error, HUGE, Result, finite, positive},
    math::stats::{Moments, quantile},
    models::NormalInverseGamma,
    observer::Progress,
};

/// The first values of a series, from which its units are taken.
const CALIBRATION: usize = 20;
/// The square of a step that is this many times the median one is taken for an outlier or a change.
const OUTLYING: f64 = 25.0;

/// The parameters of a [`NormalInverseGamma`] prior. Those left open, as all are by default, follow the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct OpenPrior {
    /// The level that forgetting leads back to. If open, the level of the data.
    pub mean: Option<f64>,
    /// How many observations that level is worth. If open, 0.1, or less for arms that lie far apart.
    pub kappa: Option<f64>,
    /// The shape of the belief about the noise's variance. If open, 2.
    pub alpha: Option<f64>,
    /// Its scale. If open, the one that expects the variance of the data's noise.
    pub beta: Option<f64>,
}

impl OpenPrior {
    /// The prior for a bandit whose arms have these `means` and noise `sigma`. It knows nothing of any one arm.
    pub fn for_arms(self, means: &[f64], sigma: f64) -> Result<NormalInverseGamma> {
        let (arms, variance) = (means.iter().copied().collect::<Moments>(), positive("sigma", sigma)?.powi(2));
        let kappa = FilterSettings::default().prior.kappa.min(variance / arms.variance()).max(1.0 / HUGE);
        let kappa = self.kappa.or((self.mean.is_none() && self.beta.is_none()).then_some(kappa));
        Self { kappa, ..self }.close(means.iter().sum::<f64>() / means.len() as f64, variance)
    }

    /// The prior for a series with these `values`, of which there are some. One outlier or change barely moves it.
    fn for_series(self, values: &[f64]) -> Result<NormalInverseGamma> {
        let median = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            quantile(&values, 0.5)
        };
        let level = median(values.to_vec());
        let mut squares: Vec<f64> = values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).collect();
        let moves: Vec<f64> = squares.iter().copied().filter(|&square| square > 0.0).collect();
        if moves.is_empty() {
            return self.close(level, if level == 0.0 { 1.0 } else { level * level });
        }
        let typical = median(moves);
        squares.retain(|&square| square <= OUTLYING * typical);
        self.close(level, 0.5 * squares.iter().sum::<f64>() / squares.len() as f64)
    }

    fn close(self, level: f64, variance: f64) -> Result<NormalInverseGamma> {
        let usual = FilterSettings::default().prior;
        let (kappa, alpha) = (self.kappa.unwrap_or(usual.kappa), self.alpha.unwrap_or(usual.alpha));
        let beta = self.beta.unwrap_or((variance * (alpha - 1.0).max(0.5)).clamp(1.0 / HUGE, HUGE));
        NormalInverseGamma::new(self.mean.unwrap_or(level), kappa, alpha, beta).map_err(|error| match error {
            Error::Parameter { name, problem } => Error::parameter(format!("prior_{name}"), problem),
            other => other,
        })
    }
}

impl Filter {
    /// Filters a whole `series` in any units, with `prior` in place of that of the `settings`. It gives each
    /// step to `watch`, and returns the prior as it was settled.
    ///
    /// What `prior` leaves open comes from the values so far, until there are 20 and they have varied; then it
    /// is fixed. So no step depends on a later value, with one exception: until the series first moves it has
    /// no unit, and `sd`, `sigma` and `elbo` borrow that of the first move.
    ///
    /// ```
    /// use metamdp::learning::{Filter, FilterSettings, OpenPrior};
    /// let (seconds, mut steps) = ([0.412, 0.405, 0.421, 0.409, 0.415, 0.418], Vec::new());
    /// Filter::track(FilterSettings::default(), OpenPrior::default(), &seconds, |step| steps.push(step))?;
    /// assert!((steps[5].mean - 0.413).abs() < 0.002 && steps[5].sigma < 0.01);
    /// # Ok::<(), metamdp::Error>(())
    /// ```
    pub fn track(
        settings: FilterSettings,
        prior: OpenPrior,
        series: &[f64],
        mut watch: impl FnMut(FilterStep),
    ) -> Result<NormalInverseGamma> {
        let first = *series.first().ok_or_else(|| Error::parameter("series", "must hold at least one value"))?;
        for (step, &value) in (1..).zip(series) {
            finite("the value", value).map_err(|cause| Error::Data(format!("at step {step}, {cause}")))?;
        }
        let until_it_moves = series.iter().position(|&value| value != first).map_or(1, |index| index + 1);
        let progress = Progress::start("Filtering", series.len() as u64);
        let (mut filter, mut known) = (Self::new(settings)?, 0);
        for (index, &value) in series.iter().enumerate() {
            let wanted = (index + 1).min(CALIBRATION).max(until_it_moves);
            if wanted > known {
                known = wanted;
                let prior = prior.for_series(&series[known.saturating_sub(CALIBRATION)..known])?;
                filter = Self::new(FilterSettings { prior, ..settings })?;
                series[..index].iter().for_each(|&earlier| _ = filter.learn(0, earlier));
            }
            watch(filter.learn(0, value));
            progress.advance(1)?;
        }
        Ok(filter.settings.prior)
    }
}
