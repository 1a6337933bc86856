//! Student's t distribution with `freedom` degrees of freedom.

use super::beta::{ln_beta, split};

pub(crate) fn ln_density(freedom: f64, t: f64) -> f64 {
    -0.5 * (freedom + 1.0) * (t * t / freedom).ln_1p() - 0.5 * freedom.ln() - ln_beta(0.5 * freedom, 0.5)
}

/// The probability of exceeding `t`.
pub(crate) fn tail(freedom: f64, t: f64) -> f64 {
    let ratio = t * t / freedom;
    let outside = 0.5 * split(0.5 * freedom, 0.5, 1.0 / (1.0 + ratio), 1.0 / (1.0 + 1.0 / ratio)).below;
    if t > 0.0 { outside } else { 1.0 - outside }
}

/// The loss function E[(T − t)⁺], which is finite for `freedom` above 1.
pub(crate) fn loss(freedom: f64, t: f64) -> f64 {
    if t > 1e150 {
        return 0.0;
    }
    ((freedom + t * t) / (freedom - 1.0) * ln_density(freedom, t).exp() - t * tail(freedom, t)).max(0.0)
}
