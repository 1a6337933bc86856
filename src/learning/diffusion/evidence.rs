//! One sample of evidence, once the variances of a decision are drawn.

use crate::{
    math::{
        argmax::argmax,
        normal::{density, loss, tail},
    },
    models::NormalInverseGamma,
    rng::SimRng,
};

/// The two Gaussians that the accumulator samples in one decision.
#[derive(Clone, Copy, Debug)]
pub(super) struct Evidence {
    means: [f64; 2],
    pub variances: [f64; 2],
    /// If the Gains are added, the action that counts as leading.
    leader: Option<usize>,
}

/// What one action's term adds to a sample, and how that changes with the variance of its Gaussian.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub drift: f64,
    pub variance: f64,
    pub drift_slope: f64,
    pub variance_slope: f64,
}

impl Evidence {
    /// `gammas` are Gamma(α, 1) numbers, which fix each action's σ² at β/gamma.
    pub fn new(beliefs: &[NormalInverseGamma; 2], gammas: [f64; 2], leader: Option<usize>) -> Self {
        let variances = [0, 1].map(|action| beliefs[action].beta / (beliefs[action].kappa * gammas[action]));
        Self { means: beliefs.map(|belief| belief.mean), variances, leader }
    }

    /// Draws the variances, and the leader if the means are equal. Also returns the Gamma numbers.
    pub fn draw(beliefs: &[NormalInverseGamma; 2], enriched: bool, rng: &mut SimRng) -> (Self, [f64; 2]) {
        let gammas = beliefs.map(|belief| rng.gamma(belief.alpha, 1.0));
        let leader = enriched.then(|| argmax(beliefs.iter().map(|belief| belief.mean), rng));
        (Self::new(beliefs, gammas, leader), gammas)
    }

    /// One sample in favour of action 0.
    pub fn sample(&self, rng: &mut SimRng) -> f64 {
        let [first, second] = [0, 1].map(|action| {
            let value = self.means[action] + self.variances[action].sqrt() * rng.normal();
            value + self.side(action).map_or(0.0, |side| (side * (value - self.means[1 - action])).max(0.0))
        });
        first - second
    }

    /// The mean and variance of a sample, as the sum of a term for each action.
    pub fn terms(&self) -> [Term; 2] {
        [(0, 1.0), (1, -1.0)].map(|(action, sign)| {
            let (mean, variance) = (self.means[action], self.variances[action]);
            let Some(side) = self.side(action) else {
                return Term { drift: sign * mean, variance, drift_slope: 0.0, variance_slope: 1.0 };
            };
            let sd = variance.sqrt();
            let z = (self.means[0] - self.means[1]).abs() / sd;
            let (crossing, height, loss) = (tail(z), density(z), loss(z));
            // The Gain has variance v(Q − zL − L²), and covariance ±vQ with the value.
            Term {
                drift: sign * (mean + sd * loss),
                variance: variance * (1.0 + crossing - loss * (z + loss) + 2.0 * side * crossing),
                drift_slope: sign * 0.5 * height / sd,
                variance_slope: 1.0 + crossing - loss * height + side * (2.0 * crossing + z * height),
            }
        })
    }

    /// The direction in which a value must cross its rival's mean to gain anything.
    fn side(&self, action: usize) -> Option<f64> {
        self.leader.map(|leader| if action == leader { -1.0 } else { 1.0 })
    }
}
