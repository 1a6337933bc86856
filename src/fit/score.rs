//! From cell probabilities to a log-likelihood.

use serde::{Deserialize, Serialize};

/// The largest share of trials that may be put down to lapses.
const MAX_EPSILON: f64 = 0.5;

/// How well a model predicts the cells of some trials: Σ ln(ε/C + (1 − ε)·p), for C cells and the best ε.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The number of trials.
    pub trials: usize,
    /// The number of cells, C.
    pub cells: usize,
    /// The log-likelihood, which is always finite.
    pub log_likelihood: f64,
    /// The lapse share ε, from 0 to 0.5: the trials that are taken to fall in a random cell.
    pub epsilon: f64,
    /// The log-likelihood of a model that finds all cells equally likely.
    pub baseline: f64,
}

impl Score {
    /// The score of trials whose own cells, out of so many `cells`, have these `probabilities`.
    pub(super) fn of(probabilities: &[f64], cells: usize) -> Self {
        let (trials, chance) = (probabilities.len(), 1.0 / cells as f64);
        let epsilon = best_epsilon(probabilities, chance);
        let score = Self { trials, cells, log_likelihood: 0.0, epsilon, baseline: trials as f64 * chance.ln() };
        // Logarithms are slow, and at the best ε no factor is below 1/(trials × cells), so eight cannot underflow.
        let of_eight = |eight: &[f64]| eight.iter().map(|&probability| score.mixed(probability)).product::<f64>().ln();
        Self { log_likelihood: probabilities.chunks(8).map(of_eight).sum(), ..score }
    }

    /// What a trial whose cell has this `probability` adds to the log-likelihood.
    pub(super) fn of_trial(&self, probability: f64) -> f64 {
        self.mixed(probability).ln()
    }

    fn mixed(&self, probability: f64) -> f64 {
        self.epsilon / self.cells as f64 + (1.0 - self.epsilon) * probability
    }
}

/// The log-likelihood is concave in ε, so Newton's method within a bracket finds its peak.
fn best_epsilon(probabilities: &[f64], chance: f64) -> f64 {
    let slope_and_bend = |epsilon: f64| {
        // Four running sums, which the compiler can keep in vectors. A probability at chance adds nothing.
        let (fours, rest) = probabilities.as_chunks::<4>();
        let last = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(chance));
        let (mut slopes, mut bends) = ([0.0; 4], [0.0; 4]);
        for four in fours.iter().chain([&last]) {
            for (lane, p) in four.iter().enumerate() {
                let term = (chance - p) / (p + epsilon * (chance - p));
                (slopes[lane], bends[lane]) = (slopes[lane] + term, bends[lane] + term * term);
            }
        }
        (slopes.iter().sum::<f64>(), bends.iter().sum::<f64>())
    };
    if slope_and_bend(0.0).0 <= 0.0 {
        return 0.0;
    }
    let (mut low, mut high, mut epsilon) = (0.0, MAX_EPSILON, MAX_EPSILON);
    loop {
        let (slope, bend) = slope_and_bend(epsilon);
        *(if slope > 0.0 { &mut low } else { &mut high }) = epsilon;
        let step = slope / bend;
        if high - low < 1e-9 || step.abs() < 1e-5 * epsilon {
            return (epsilon + step).clamp(low, high);
        }
        epsilon = Some(epsilon + step).filter(|next| low < *next && *next < high).unwrap_or(0.5 * (low + high));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_abs_diff_eq;

    #[test]
    fn epsilon_explains_the_impossible_trials() {
        // ln(ε/4) + 9·ln(1 − 3ε/4) peaks at ε = 2/15.
        let score = Score::of(&[[0.0].as_slice(), &[1.0; 9]].concat(), 4);
        assert_abs_diff_eq!(score.epsilon, 2.0 / 15.0, epsilon = 1e-8);
        assert_abs_diff_eq!(score.log_likelihood, (1.0_f64 / 30.0).ln() + 9.0 * 0.9_f64.ln(), epsilon = 1e-12);
    }

    #[test]
    fn epsilon_stays_within_its_bounds() {
        assert_eq!(Score::of(&[0.5; 3], 4).epsilon, 0.0);
        let hopeless = Score::of(&[0.0; 3], 4);
        assert_eq!(hopeless.epsilon, 0.5);
        assert_abs_diff_eq!(hopeless.log_likelihood, 3.0 * 0.125_f64.ln(), epsilon = 1e-12);
    }
}
