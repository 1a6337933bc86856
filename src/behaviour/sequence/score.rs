//! The log-likelihood of whole trials, in its two parts.

use std::iter::Sum;

/// The log probability of every action in a trial, or the sum over several trials.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "data", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SequenceScore {
    /// The sum of the two parts.
    pub log_likelihood: f64,
    /// Its error from the particles. The luck of a search for policies comes on top.
    pub se: f64,
    /// The part for which item was looked at in each step, given that the person went on.
    pub gaze: f64,
    /// The part for whether they stopped in each step, and for the choice.
    pub decision: f64,
    /// The work that it took: particles times steps.
    pub particle_steps: u64,
}

impl SequenceScore {
    /// A score with no error.
    pub fn exact(gaze: f64, decision: f64) -> Self {
        Self { log_likelihood: gaze + decision, gaze, decision, ..Self::default() }
    }
}

impl Sum for SequenceScore {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), |sum, own| Self {
            se: sum.se.hypot(own.se),
            particle_steps: sum.particle_steps + own.particle_steps,
            ..Self::exact(sum.gaze + own.gaze, sum.decision + own.decision)
        })
    }
}
