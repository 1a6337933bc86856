//! The geometric mixture of two Normal-Inverse-Gamma beliefs, which is one itself.

use super::factor::{Normaliser, Share};
use crate::{
    item::ItemBelief,
    math::{polygamma::Polygamma, student},
    models::NormalInverseGamma,
};

/// The beliefs `recent`ʷ × `initial`¹⁻ʷ, for every w.
#[derive(Clone, Copy, Debug)]
pub(super) struct PowerPrior {
    pub recent: NormalInverseGamma,
    pub initial: NormalInverseGamma,
}

impl PowerPrior {
    pub fn at(&self, w: Share) -> NormalInverseGamma {
        let Self { recent, initial } = self;
        let kappa = w.blend(recent.kappa, initial.kappa);
        let pull = self.pull(w, kappa);
        let disagreement = 0.5 * kappa * pull.kept * pull.lost * (recent.mean - initial.mean).powi(2);
        NormalInverseGamma {
            mean: pull.blend(recent.mean, initial.mean),
            kappa,
            alpha: w.blend(recent.alpha, initial.alpha),
            beta: w.blend(recent.beta, initial.beta) + disagreement,
        }
    }

    /// The share that each belief has in the mixture's mean.
    fn pull(&self, w: Share, kappa: f64) -> Share {
        Share { kept: w.kept * self.recent.kappa / kappa, lost: w.lost * self.initial.kappa / kappa }
    }

    /// The posteriors after `value`: updating and mixing commute.
    pub fn update(&self, value: f64) -> Self {
        Self { recent: self.recent.update(value), initial: self.initial.update(value) }
    }

    /// The log density of the next observation.
    pub fn ln_predictive(&self, w: Share, value: f64) -> f64 {
        let belief = self.at(w);
        let scale = belief.spread() * (belief.kappa + 1.0).sqrt();
        student::ln_density(2.0 * belief.alpha, (value - belief.mean) / scale) - scale.ln()
    }

    /// ln Γ(α) − α ln β − ½ ln κ, as a function of w.
    pub fn normaliser(&self, w: Share) -> Normaliser {
        let Self { recent, initial } = self;
        let NormalInverseGamma { kappa, alpha, beta, .. } = self.at(w);
        let (gamma, ln_beta, pull) = (Polygamma::at(alpha), beta.ln(), self.pull(w, kappa));
        let gap = recent.mean - initial.mean;

        // α and κ are linear in w. `kappa_1` is κ′/κ, and `beta_n` is the nth derivative of β over β.
        let (alpha_1, kappa_1) = (recent.alpha - initial.alpha, (recent.kappa - initial.kappa) / kappa);
        let imbalance = recent.kappa * pull.lost.powi(2) - initial.kappa * pull.kept.powi(2);
        let beta_1 = (recent.beta - initial.beta + 0.5 * imbalance * gap * gap) / beta;
        let beta_2 = -kappa * (recent.kappa / kappa * initial.kappa / kappa * gap).powi(2) / beta;
        let beta_3 = -3.0 * kappa_1 * beta_2;
        let ln_beta_2 = beta_2 - beta_1 * beta_1;
        let ln_beta_3 = beta_3 - 3.0 * beta_1 * beta_2 + 2.0 * beta_1.powi(3);
        Normaliser {
            value: gamma.ln_gamma - alpha * ln_beta - 0.5 * kappa.ln(),
            size: gamma.ln_gamma.abs() + alpha * ln_beta.abs(),
            first: alpha_1 * (gamma.digamma - ln_beta) - alpha * beta_1 - 0.5 * kappa_1,
            second: alpha_1.powi(2) * gamma.trigamma - 2.0 * alpha_1 * beta_1 - alpha * ln_beta_2
                + 0.5 * kappa_1.powi(2),
            third: alpha_1.powi(3) * gamma.tetragamma - 3.0 * alpha_1 * ln_beta_2 - alpha * ln_beta_3 - kappa_1.powi(3),
        }
    }
}
