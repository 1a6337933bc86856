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

/// A sample as a rising function of one standard normal number: the line through four points.
pub(super) struct RisingSample([[f64; 2]; 4]);

impl RisingSample {
    pub fn at(&self, normal: f64) -> f64 {
        self.follow(0, normal)
    }

    pub fn normal_for(&self, sample: f64) -> f64 {
        self.follow(1, sample)
    }

    /// The other coordinate of the point that has `value` on this `axis`.
    fn follow(&self, axis: usize, value: f64) -> f64 {
        let piece = usize::from(value >= self.0[1][axis]) + usize::from(value >= self.0[2][axis]);
        let [from, to] = [self.0[piece], self.0[piece + 1]];
        let run = (to[axis] - from[axis]).max(f64::MIN_POSITIVE);
        from[1 - axis] + (to[1 - axis] - from[1 - axis]) * (value - from[axis]) / run
    }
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
        self.of([0, 1].map(|action| self.means[action] + self.variances[action].sqrt() * rng.normal()))
    }

    /// The sample that these draws of the two `values` make.
    fn of(&self, values: [f64; 2]) -> f64 {
        let [first, second] = [0, 1].map(|action| {
            let value = values[action];
            value + self.side(action).map_or(0.0, |side| (side * (value - self.means[1 - action])).max(0.0))
        });
        first - second
    }

    /// The sample, once the normal number `across` has fixed the part of the draws that leaves their
    /// difference alone.
    pub fn given_across(&self, across: f64) -> RisingSample {
        let ([first, second], sd) = (self.variances, (self.variances[0] + self.variances[1]).sqrt());
        let shared = across * (first * second).sqrt() / sd;
        let values =
            |normal: f64| [self.means[0] + shared + normal * first / sd, self.means[1] + shared - normal * second / sd];
        // A Gain begins where a value crosses its rival's mean.
        let gap = self.means[0] - self.means[1];
        let kinks =
            if self.leader.is_some() { [-(gap + shared) * sd / first, (shared - gap) * sd / second] } else { [0.0; 2] };
        let [low, high] = [kinks[0].min(kinks[1]), kinks[0].max(kinks[1])].map(|kink| kink.clamp(-40.0, 40.0));
        RisingSample([low - 1.0, low, high, high + 1.0].map(|normal| [normal, self.of(values(normal))]))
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
