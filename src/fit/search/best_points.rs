//! The paper's estimator: the mean of the best settings.

use crate::{fit::points::Scored, math::stats::Moments};

/// The settings that an estimate averages, unless that is more than a twentieth of all.
const BEST: usize = 30;

/// For each column, the best settings so far with their scores.
pub(crate) struct BestPoints {
    keep: usize,
    leaders: Vec<Vec<(f64, Vec<f64>)>>,
}

impl BestPoints {
    /// None yet, of a search that will try so many `settings`.
    pub fn new(settings: usize, columns: usize) -> Self {
        Self { keep: (settings / 20).clamp(3, BEST), leaders: vec![Vec::new(); columns] }
    }

    pub fn add(&mut self, scored: &Scored) {
        for (values, log_likelihoods) in scored.values.iter().zip(&scored.log_likelihoods) {
            for (best, &score) in self.leaders.iter_mut().zip(log_likelihoods) {
                let place = best.partition_point(|(other, _)| *other >= score);
                if place < self.keep {
                    best.truncate(self.keep - 1);
                    best.insert(place, (score, values.clone()));
                }
            }
        }
    }

    /// The mean and spread of one `parameter` over the best settings of a `column`.
    pub fn moments(&self, column: usize, parameter: usize) -> Moments {
        self.leaders[column].iter().map(|(_, values)| values[parameter]).collect()
    }
}
