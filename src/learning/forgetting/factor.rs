//! A Beta belief about how much to keep, which is what each layer of the filter holds.

use crate::math::polygamma::Polygamma;

/// The two parameters of a Beta distribution.
pub(super) type Counts = [f64; 2];

/// A number from 0 to 1 and its complement, which a subtraction would lose when the number is nearly 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Share {
    pub kept: f64,
    pub lost: f64,
}

impl Share {
    pub fn mean_of([p, q]: Counts) -> Self {
        Self { kept: p / (p + q), lost: q / (p + q) }
    }

    pub fn blend(self, recent: f64, initial: f64) -> f64 {
        self.kept * recent + self.lost * initial
    }

    pub fn blend_counts(self, recent: Counts, initial: Counts) -> Counts {
        [0, 1].map(|side| self.blend(recent[side], initial[side]))
    }
}

/// The log normaliser of a power prior and its derivatives, with respect to the share kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Normaliser {
    pub value: f64,
    /// The size of the terms in `value`, which sets its rounding error.
    pub size: f64,
    pub first: f64,
    pub second: f64,
    pub third: f64,
}

/// A Beta distribution, with the special functions that every formula needs of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Factor {
    pub counts: Counts,
    /// At each count, and at their sum.
    gammas: [Polygamma; 3],
}

impl Factor {
    pub fn new([p, q]: Counts) -> Self {
        Self { counts: [p, q], gammas: [p, q, p + q].map(Polygamma::at) }
    }

    fn variance(&self) -> f64 {
        let (mean, [p, q]) = (Share::mean_of(self.counts), self.counts);
        mean.kept * mean.lost / (p + q + 1.0)
    }

    /// The log Beta function, as the counts move along `direction`.
    pub fn normaliser(&self, [dp, dq]: Counts) -> Normaliser {
        let [p, q, sum] = self.gammas;
        let dn = dp + dq;
        Normaliser {
            value: p.ln_gamma + q.ln_gamma - sum.ln_gamma,
            size: sum.ln_gamma.abs(),
            first: dp * p.digamma + dq * q.digamma - dn * sum.digamma,
            second: dp * dp * p.trigamma + dq * dq * q.trigamma - dn * dn * sum.trigamma,
            third: dp.powi(3) * p.tetragamma + dq.powi(3) * q.tetragamma - dn.powi(3) * sum.tetragamma,
        }
    }

    /// What this factor takes off the bound: its divergence from `prior`, and the second-order term in the
    /// mean of the `normaliser` of the layer that it governs.
    pub fn penalty(&self, prior: &Self, normaliser: &Normaliser) -> f64 {
        let shift = [0, 1].map(|side| self.counts[side] - prior.counts[side]);
        let own = self.normaliser(shift);
        prior.normaliser(shift).value - own.value + own.first + 0.5 * self.variance() * normaliser.second
    }

    /// Where a full natural-gradient step leads, given the normalisers of the governed layer `before` and
    /// `after` the observation.
    pub fn target(&self, prior: &Self, before: &Normaliser, after: &Normaliser) -> Counts {
        let ([p, q], variance) = (self.counts, self.variance());
        let total = p + q;
        // The bound depends on the counts through the factor's mean and the log of its variance.
        let by_mean = (after.first - before.first - 0.5 * variance * before.third) / (total * total);
        let by_ln_variance = -0.5 * variance * before.second;
        let shrinking = 2.0 / total + 1.0 / (total + 1.0);
        let by_p = by_mean * q + by_ln_variance * (1.0 / p - shrinking);
        let by_q = -by_mean * p + by_ln_variance * (1.0 / q - shrinking);

        let shared = self.gammas[2].trigamma;
        let [fisher_p, fisher_q] = [0, 1].map(|side| self.gammas[side].trigamma - shared);
        let determinant = fisher_p * fisher_q - shared * shared;
        [
            prior.counts[0] + (fisher_q * by_p + shared * by_q) / determinant,
            prior.counts[1] + (shared * by_p + fisher_p * by_q) / determinant,
        ]
    }
}
