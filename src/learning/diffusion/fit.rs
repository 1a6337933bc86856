//! The reparameterised estimate of the likelihood, its gradient, and the threshold that maximises it.

use super::{Decision, Diffusion, OVERSHOOT, evidence::Evidence};
use crate::{
    error::{Error, Result, within},
    math::{polygamma::Polygamma, quadrature::integrate_tail, root::root, stats::Estimate},
    models::NormalInverseGamma,
    parallel,
    rng::SimRng,
};

const MAX_DRAWS: usize = 1_000_000;
/// The most draws in all the trials of a fit.
const MAX_TOTAL_DRAWS: f64 = 1e9;
/// The search for a threshold widens by a factor of e at a time, up to this often.
const MAX_WIDENINGS: usize = 40;
/// How much longer a random walk takes than the Wiener process with moved thresholds, in samples.
const LAG: f64 = 0.25;
/// The most samples of a decision without drift that are followed one by one, and of any decision.
const FEW_SAMPLES: f64 = 16.0;
const MAX_FOLLOWED: f64 = 1000.0;
/// The relative change of threshold over which the slope of such a decision's likelihood is measured.
const NUDGE: f64 = 1e-5;

/// One random estimate of a lower bound on a decision's log likelihood, and of the bound's gradient.
/// Both are unbiased, as stochastic gradient ascent needs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LikelihoodBound {
    /// The log of the mean density over the draws.
    pub value: f64,
    /// Its derivative with respect to the threshold.
    pub by_threshold: f64,
    /// Its derivative with respect to each belief's `alpha`.
    pub by_alpha: [f64; 2],
    /// Its derivative with respect to each belief's `beta`.
    pub by_beta: [f64; 2],
}

/// The threshold that best explains some choices and times.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ThresholdFit {
    /// The threshold, with the standard error that the curvature of the bound gives.
    pub threshold: Estimate,
    /// The bound on the log likelihood of all the trials, at that threshold.
    pub bound: f64,
}

/// A decision's log density under one draw of the variances, and its derivatives.
struct Draw {
    ln_density: f64,
    by_threshold: f64,
    /// By the log of each action's variance.
    by_ln_variance: [f64; 2],
    gammas: [f64; 2],
}

impl Diffusion {
    /// Estimates a bound on the log likelihood of `decision` from up to a million `draws` of the variances,
    /// and differentiates through the draws.
    ///
    /// One draw gives the variational bound: the expected log density. More give the importance-weighted
    /// bound, which rises to the log of [`density`](Self::density).
    pub fn likelihood_bound(
        &self,
        beliefs: &[NormalInverseGamma; 2],
        decision: Decision,
        draws: usize,
        rng: &mut SimRng,
    ) -> Result<LikelihoodBound> {
        let gradient = |draw: &Draw| {
            let [alpha, beta] = [
                [0, 1].map(|i| -draw.by_ln_variance[i] * ln_gamma_slope(beliefs[i].alpha, draw.gammas[i])),
                [0, 1].map(|i| draw.by_ln_variance[i] / beliefs[i].beta),
            ];
            [draw.by_threshold, alpha[0], alpha[1], beta[0], beta[1]]
        };
        let draws = (0..within("draws", draws, 1..=MAX_DRAWS)?).map(|_| self.draw(beliefs, decision, rng));
        let (value, [by_threshold, alpha_0, alpha_1, beta_0, beta_1]) =
            ln_mean_density(draws.map(|draw| (draw.ln_density, gradient(&draw))));
        Ok(LikelihoodBound { value, by_threshold, by_alpha: [alpha_0, alpha_1], by_beta: [beta_0, beta_1] })
    }

    /// Fits the threshold to `trials`, each the beliefs held and the decision made, by maximising the sum of
    /// their [`likelihood_bound`](Self::likelihood_bound)s. This model's threshold is only the first guess.
    ///
    /// The Wiener approximation fails for decisions of few samples. So if [`overshoot`](Self::overshoot) is on
    /// and all times are whole numbers, short decisions are scored by their probability sample by sample.
    /// Other times lose a quarter of a sample, by which whole samples lag the Wiener process.
    ///
    /// Use 100 `draws` or more: with one, the bound is so loose that the threshold is biased. Each trial
    /// keeps its draws throughout, so one seed gives the same fit on any number of threads.
    pub fn fit_threshold(
        &self,
        trials: &[([NormalInverseGamma; 2], Decision)],
        draws: usize,
        seed: u64,
    ) -> Result<ThresholdFit> {
        if trials.is_empty() {
            return Err(Error::parameter("trials", "must hold at least one decision"));
        }
        if within("draws", draws, 1..=MAX_DRAWS)? as f64 * trials.len() as f64 > MAX_TOTAL_DRAWS {
            let trials = trials.len();
            return Err(Error::TooLarge(format!(
                "{draws} draws for each of {trials} trials exceed a billion; use fewer"
            )));
        }
        if let Some(index) = trials.iter().position(|(_, decision)| decision.time <= self.lag()) {
            let time = trials[index].1.time;
            return Err(Error::Data(format!(
                "trial {index} is too fast, at {time} samples; count time in samples, or turn overshoot off"
            )));
        }
        let are_counts = self.overshoot && trials.iter().all(|(_, decision)| decision.time.fract() == 0.0);
        if are_counts && trials.iter().all(|(_, decision)| decision.time == 1.0) {
            return Err(Error::Data("every decision took one sample, so the threshold is too low to measure".into()));
        }

        // Searching over the log of the room between start and threshold keeps every candidate valid.
        let threshold = |ln_room: f64| self.start.abs() + ln_room.exp();
        let total =
            |ln_room: f64| Self { threshold: threshold(ln_room), ..*self }.total_bound(trials, are_counts, draws, seed);
        let slope = |ln_room: f64| total(ln_room).1;

        let guess = (self.threshold - self.start.abs()).ln();
        let uphill = slope(guess).signum();
        let mut outwards = (1..=MAX_WIDENINGS).map(|widenings| guess + uphill * widenings as f64);
        let beyond = outwards.find(|&ln_room| slope(ln_room) * uphill <= 0.0);
        let Some(best) = beyond.and_then(|beyond| root(slope, beyond - uphill, beyond, 1e-5)) else {
            return Err(Error::Data(format!(
                "no threshold fits, because the decisions are too {} for these beliefs; count time in samples",
                if uphill > 0.0 { "slow" } else { "fast" }
            )));
        };
        let (bound, [below, above]) = (total(best).0, [best - 0.01, best + 0.01]);
        let curvature = (slope(below) - slope(above)) / (threshold(above) - threshold(below));
        Ok(ThresholdFit { threshold: Estimate::new(threshold(best), curvature.max(0.0).sqrt().recip()), bound })
    }

    /// The bound of all `trials`, and its derivative by the threshold.
    fn total_bound(
        &self,
        trials: &[([NormalInverseGamma; 2], Decision)],
        are_counts: bool,
        draws: usize,
        seed: u64,
    ) -> (f64, f64) {
        let bound = |(index, (beliefs, decision)): (usize, &([NormalInverseGamma; 2], Decision))| {
            // Not the streams of `simulate`, or under one seed each trial's first draw would be its true variances.
            let rng = &mut SimRng::stream(SimRng::subseed(seed, u64::MAX), index as u64);
            let draws = (0..draws).map(|_| self.draw_for_fit(beliefs, *decision, are_counts, rng));
            ln_mean_density(draws)
        };
        let bounds = parallel::map(trials.iter().enumerate(), bound);
        bounds.iter().fold((0.0, 0.0), |(sum, slopes), (value, [slope])| (sum + value, slopes + slope))
    }

    /// A decision's log likelihood under one draw of the variances, and its derivative by the threshold.
    fn draw_for_fit(
        &self,
        beliefs: &[NormalInverseGamma; 2],
        decision: Decision,
        is_count: bool,
        rng: &mut SimRng,
    ) -> (f64, [f64; 1]) {
        let (evidence, _) = Evidence::draw(beliefs, self.enriched, rng);
        let wiener = self.wiener(&evidence.terms());
        // A strong drift leaves little doubt about the time, so that rounding it up to a sample matters for longer.
        let few = (FEW_SAMPLES * (1.0 + wiener.drift.powi(2) / wiener.variance)).min(MAX_FOLLOWED);
        if is_count && decision.time <= few {
            let nudged = Self { threshold: self.threshold * (1.0 + NUDGE), ..*self };
            let (there, here) =
                (nudged.ln_walk(&evidence, decision, &mut rng.clone()), self.ln_walk(&evidence, decision, rng));
            let slope = (there - here) / (nudged.threshold - self.threshold);
            return if slope.is_finite() { (here, [slope]) } else { (f64::MIN, [0.0]) };
        }
        let ln_density = wiener.ln_density(Decision { time: decision.time - self.lag(), ..decision });
        (ln_density.value, [ln_density.by_threshold])
    }

    fn lag(&self) -> f64 {
        if self.overshoot { LAG } else { 0.0 }
    }

    fn draw(&self, beliefs: &[NormalInverseGamma; 2], decision: Decision, rng: &mut SimRng) -> Draw {
        let (evidence, gammas) = Evidence::draw(beliefs, self.enriched, rng);
        let terms = evidence.terms();
        let wiener = self.wiener(&terms);
        let ln_density = wiener.ln_density(decision);
        let margin_slope = if self.overshoot { 0.5 * OVERSHOOT / wiener.variance.sqrt() } else { 0.0 };
        let by_variance = ln_density.by_variance + ln_density.by_threshold * margin_slope;
        let by_ln_variance = [0, 1].map(|action| {
            let term = terms[action];
            evidence.variances[action] * (ln_density.by_drift * term.drift_slope + by_variance * term.variance_slope)
        });
        Draw { ln_density: ln_density.value, by_threshold: ln_density.by_threshold, by_ln_variance, gammas }
    }
}

/// The log of the mean density, and its gradient: the mean of the draws' gradients, weighted by density.
fn ln_mean_density<const N: usize>(draws: impl ExactSizeIterator<Item = (f64, [f64; N])>) -> (f64, [f64; N]) {
    let count = draws.len() as f64;
    let (mut highest, mut total, mut sums) = (f64::MIN, 0.0, [0.0; N]);
    for (ln_density, gradient) in draws {
        let smaller = (-(ln_density - highest).abs()).exp();
        let (shrink, weight) = if ln_density > highest { (smaller, 1.0) } else { (1.0, smaller) };
        highest = highest.max(ln_density);
        total = total * shrink + weight;
        sums.iter_mut().zip(gradient).for_each(|(sum, slope)| *sum = *sum * shrink + weight * slope);
    }
    (highest + (total / count).ln(), sums.map(|sum| sum / total))
}

/// How fast the log of a Gamma(`alpha`, 1) number grows with `alpha` while its quantile stays the same.
///
/// That is −(∂cdf/∂α)/pdf over the number, so the cdf need not be inverted. It is integrated over the tail
/// on which the integrand keeps one sign.
fn ln_gamma_slope(alpha: f64, gamma: f64) -> f64 {
    let offset = gamma.ln() - Polygamma::at(alpha).digamma;
    let integrand = |ln_ratio: f64| (offset + ln_ratio).abs() * (alpha * ln_ratio - gamma * ln_ratio.exp_m1()).exp();
    let width = (gamma.sqrt() + (gamma - alpha).abs()).recip();
    integrate_tail(&integrand, 0.0, (2.0 * width).copysign(offset), 1e-8 / alpha)
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;
    use statrs::function::gamma::gamma_lr;

    #[test]
    fn the_slope_of_a_gamma_number_is_that_of_the_inverse_cdf() {
        for (alpha, quantile) in [(0.6, 0.01), (0.6, 0.9), (3.0, 0.3), (3.0, 0.999), (400.0, 0.5)] {
            let ln_gamma = |alpha| root(|ln| gamma_lr(alpha, ln.exp()) - quantile, -20.0, 7.0, 1e-14).unwrap();
            let numeric = (ln_gamma(alpha * 1.0001) - ln_gamma(alpha * 0.9999)) / (alpha * 2e-4);
            assert_relative_eq!(ln_gamma_slope(alpha, ln_gamma(alpha).exp()), numeric, max_relative = 1e-6);
        }
    }
}
