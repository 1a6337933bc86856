//! Built-in data. No person took part: every trial is simulated.

use super::optimal_sampling::{OptimalSampling, SamplingParameters};
use crate::{
    error::{Result, within},
    rng::SimRng,
    trial::{Dataset, MAX_ITEMS, Trial, simulate_like},
};

const SUBJECTS: usize = 20;
const TRIALS_EACH: i64 = 100;

/// A made-up experiment, with no choices or fixations yet: 20 subjects with 100 trials each, whose `items`
/// have whole ratings from 0 to 10, low ones more often.
pub fn simulated_design(items: usize, seed: u64) -> Result<Dataset> {
    let (items, rng) = (within("items", items, 1..=MAX_ITEMS)?, &mut SimRng::new(seed));
    let mut trials = Vec::new();
    for (subject, id) in (1..=SUBJECTS).flat_map(|subject| (1..=TRIALS_EACH).map(move |id| (subject, id))) {
        let ratings: Vec<f64> = (0..items).map(|_| rng.index(11).min(rng.index(11)) as f64).collect();
        trials.push(Trial::new(&ratings, 0, [])?.labelled(format!("simulated-{subject:02}"), id));
    }
    Dataset::new(format!("simulated_{items}_items"), trials)
}

/// The [`simulated_design`], with choices and fixations from the optimal-sampling model at the published
/// parameters.
pub fn simulated_dataset(items: usize, seed: u64) -> Result<Dataset> {
    let [of_design, of_policies, of_trials] = [0, 1, 2].map(|part| SimRng::subseed(seed, part));
    let design = simulated_design(items, of_design)?;
    let agent = OptimalSampling::new().agent(SamplingParameters::PUBLISHED, &design, of_policies)?;
    simulate_like(&agent, &design, 1, of_trials)
}
