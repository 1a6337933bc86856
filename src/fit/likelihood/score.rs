//! From the scores of outcomes to the log-likelihood of trials, some of which may be lapses.

use super::{Scorer, Simulation};
use crate::{
    error::{Error, Result},
    fit::parameter::Values,
};
use serde::{Deserialize, Serialize};

/// The largest share of trials that may be put down to lapses.
pub(crate) const MAX_EPSILON: f64 = 0.5;

/// How well a model predicts the cells of some trials: Σ ln(ε/C + (1 − ε)·p), for C cells.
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
    pub(crate) fn new(trials: usize, cells: usize, log_likelihood: f64, epsilon: f64) -> Self {
        Self { trials, cells, log_likelihood, epsilon, baseline: trials as f64 * (1.0 / cells as f64).ln() }
    }

    /// The score, at the best ε, of trials whose own cells have these `probabilities`.
    pub(super) fn of(probabilities: &[f64], cells: usize) -> Self {
        let ratios: Vec<f64> = probabilities.iter().map(|probability| probability * cells as f64).collect();
        let at_chance = Self::new(ratios.len(), cells, 0.0, best_epsilon(&ratios));
        Self { log_likelihood: at_chance.baseline + gain(&ratios, at_chance.epsilon), ..at_chance }
    }
}

/// What a scorer made of each outcome at one setting.
#[derive(Default)]
pub(crate) struct OutcomeScores {
    /// Each outcome's log-likelihood or, where there are lapses, the log of its chance in one.
    bases: Vec<f64>,
    /// Where there are lapses, each outcome's likelihood over that chance.
    ratios: Vec<f64>,
    /// The simulation error of each log-likelihood, before lapses.
    errors: Vec<f64>,
}

impl OutcomeScores {
    /// The scores of the first so many `outcomes` of `scorer` at each of `settings`.
    pub fn of(scorer: &dyn Scorer, outcomes: usize, settings: &[Values], simulation: Simulation) -> Result<Vec<Self>> {
        let chances: Option<Vec<f64>> = (0..outcomes).map(|outcome| scorer.chance(outcome).map(f64::ln)).collect();
        let (method, scored) = (scorer.method(), scorer.score(settings, simulation)?);
        if scored.len() != settings.len() || scored.iter().any(|scores| scores.len() != outcomes) {
            return Err(Error::Model(format!("the {method} scorer must score every outcome at every setting")));
        }
        let is_sound = |log: f64| log.is_finite() || (chances.is_some() && log == f64::NEG_INFINITY);
        let mut all = Vec::new();
        for (values, scores) in settings.iter().zip(scored) {
            let (logs, errors): (Vec<f64>, Vec<f64>) = scores.iter().map(|score| (score.mean, score.se)).unzip();
            if let Some(log) = logs.iter().find(|&&log| !is_sound(log)) {
                return Err(Error::Model(format!(
                    "the {method} likelihood of a trial is {log} at {:?}; it must be finite within the limits",
                    Vec::from_iter(values.pairs())
                )));
            }
            let ratios = logs.iter().zip(chances.iter().flatten()).map(|(log, chance)| (log - chance).exp()).collect();
            all.push(Self { bases: chances.clone().unwrap_or(logs), ratios, errors });
        }
        Ok(all)
    }

    /// The lapse share that suits trials with these `outcomes` best; 0 if there are no lapses.
    pub fn epsilon(&self, outcomes: &[usize]) -> f64 {
        best_epsilon(&self.ratios_of(outcomes))
    }

    /// As [`epsilon`](Self::epsilon), after one imagined lapse, so that other trials are never impossible.
    pub fn cautious_epsilon(&self, outcomes: &[usize]) -> f64 {
        best_epsilon(&[self.ratios_of(outcomes), vec![0.0]].concat())
    }

    /// The log-likelihood of trials with these `outcomes`.
    pub fn sum(&self, outcomes: &[usize], epsilon: f64) -> f64 {
        outcomes.iter().map(|&outcome| self.bases[outcome]).sum::<f64>() + gain(&self.ratios_of(outcomes), epsilon)
    }

    /// That of one trial.
    pub fn of_one(&self, outcome: usize, epsilon: f64) -> f64 {
        self.bases[outcome] + gain(self.ratios.get(outcome..=outcome).unwrap_or_default(), epsilon)
    }

    /// The simulation error of the log-likelihood of one trial with this `outcome`.
    pub fn error(&self, outcome: usize, epsilon: f64) -> f64 {
        let attended = |ratio: &f64| (1.0 - epsilon) * ratio / (epsilon + (1.0 - epsilon) * ratio);
        self.errors[outcome] * self.ratios.get(outcome).map_or(1.0, attended)
    }

    /// Adds the outcomes of `other` after these.
    pub fn append(&mut self, other: Self) {
        self.bases.extend(other.bases);
        self.ratios.extend(other.ratios);
        self.errors.extend(other.errors);
    }

    fn ratios_of(&self, outcomes: &[usize]) -> Vec<f64> {
        if self.ratios.is_empty() { Vec::new() } else { outcomes.iter().map(|&at| self.ratios[at]).collect() }
    }
}

/// The log-likelihood above chance of trials whose likelihoods are these `ratios` of chance.
fn gain(ratios: &[f64], epsilon: f64) -> f64 {
    // Logarithms are slow, and near the best ε no factor is far below 1/trials, so eight cannot underflow.
    let of_eight = |eight: &[f64]| eight.iter().map(|ratio| epsilon + (1.0 - epsilon) * ratio).product::<f64>().ln();
    ratios.chunks(8).map(of_eight).sum()
}

/// The log-likelihood is concave in ε, so Newton's method within a bracket finds its peak.
fn best_epsilon(ratios: &[f64]) -> f64 {
    let slope_and_bend = |epsilon: f64| {
        // Four running sums, which the compiler can keep in vectors. A trial at chance adds nothing.
        let (fours, rest) = ratios.as_chunks::<4>();
        let last = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(1.0));
        let (mut slopes, mut bends) = ([0.0; 4], [0.0; 4]);
        for four in fours.iter().chain([&last]) {
            for (lane, ratio) in four.iter().enumerate() {
                let term = (1.0 - ratio) / (ratio + epsilon * (1.0 - ratio));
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

    #[test]
    fn the_cautious_share_counts_one_lapse_more() {
        let scores = OutcomeScores { bases: vec![0.25_f64.ln()], ratios: vec![4.0], errors: vec![0.0] };
        assert_eq!(scores.epsilon(&[0; 9]), 0.0);
        assert_abs_diff_eq!(scores.cautious_epsilon(&[0; 9]), 2.0 / 15.0, epsilon = 1e-8);
    }
}
