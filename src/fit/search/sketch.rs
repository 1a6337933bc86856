//! What a model does at one setting, in a few numbers: a count sketch (Charikar, Chen & Farach-Colton, 2002) of the
//! scores of all trials.
//!
//! Half the squared distance between two sketches is about the log-likelihood that the trials would lose at one setting
//! if they came from the other.

use crate::{fit::likelihood::OutcomeScores, rng::SimRng};

/// The noise of all trials is spread over so many numbers, so little of it falls along any one direction.
pub(super) const SKETCH: usize = 128;
/// The share of lapses, which keeps the rarest outcomes from outweighing the rest.
const EPSILON: f64 = 0.05;
/// Far beyond any setting that matters, and within what a checkpoint can hold.
const LARGEST: f64 = 1e20;

/// Adds the `scores` of the data set with this `number`, whose outcomes each have so many `trials`.
pub(super) fn add_to_sketch(sketch: &mut [f32], number: u64, scores: &OutcomeScores, trials: &[f64]) {
    let scores = Vec::from_iter((0..trials.len()).map(|outcome| scores.of_one(outcome, EPSILON)));
    let mean =
        scores.iter().zip(trials).map(|(score, trials)| score * trials).sum::<f64>() / trials.iter().sum::<f64>();
    for (outcome, (score, trials)) in scores.iter().zip(trials).enumerate() {
        let sign = if SimRng::subseed(number, outcome as u64) & 1 == 0 { 1.0 } else { -1.0 };
        sketch[outcome % SKETCH] += (sign * trials.sqrt() * (score - mean)).clamp(-LARGEST, LARGEST) as f32;
    }
}
