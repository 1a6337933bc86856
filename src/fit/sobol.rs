//! The paper's search: Sobol points, and the mean of the best.

use super::{
    ParameterEstimate,
    scorer::{Scored, Scorer},
    space::Space,
};
use crate::{error::Result, math::stats::Moments, rng::SimRng, workspace::Workspace};

/// The settings that an estimate averages, unless that is more than a twentieth of all.
const BEST: usize = 30;
/// Values of the swept parameter at a point, besides the two ends of its range.
const SWEEP: usize = 5;

pub(super) struct SobolSearch<'a> {
    pub space: &'a Space,
    pub scorer: &'a Scorer<'a>,
    pub points: usize,
    pub seed: u64,
}

impl SobolSearch<'_> {
    /// Gives each group's estimates, and shows `each` point on the way.
    pub fn run(&self, workspace: &Workspace, mut each: impl FnMut(Scored)) -> Result<Vec<Vec<ParameterEstimate>>> {
        let keep = (settings(self.space, self.points) / 20).clamp(3, BEST);
        let mut leaders = vec![Vec::<(f64, Vec<f64>)>::new(); self.scorer.groups];
        let rank = |scored: Scored| {
            for (values, log_likelihoods) in scored.values.iter().zip(&scored.log_likelihoods) {
                for (best, &score) in leaders.iter_mut().zip(log_likelihoods) {
                    let place = best.partition_point(|(other, _)| *other >= score);
                    if place < keep {
                        best.truncate(keep - 1);
                        best.insert(place, (score, values.clone()));
                    }
                }
            }
            each(scored);
        };
        workspace.run(Workspace::SHARED, 0..self.points, |index| self.score(index), rank)?;
        Ok(leaders.iter().map(|best| self.mean_of(best)).collect())
    }

    pub fn run_shard(&self, workspace: &Workspace) -> Result<()> {
        workspace.run_shard(self.points, |index| self.score(index))
    }

    fn score(&self, index: usize) -> Result<Scored> {
        let places = |offset: f64| (0..SWEEP).map(move |step| (step as f64 + offset) / SWEEP as f64).chain([0.0, 1.0]);
        let positions = self.space.sweep(&self.space.sobol(index, self.seed), places);
        let point = positions.iter().map(|position| self.space.evenly(position)).collect();
        self.scorer.score(point, SimRng::subseed(self.seed, index as u64))
    }

    fn mean_of(&self, best: &[(f64, Vec<f64>)]) -> Vec<ParameterEstimate> {
        let estimate = |(index, parameter)| {
            let moments: Moments = best.iter().map(|(_, values): &(f64, Vec<f64>)| values[index]).collect();
            ParameterEstimate::new(parameter, moments.mean, moments.variance().sqrt())
        };
        (0_usize..).zip(&self.space.parameters).map(estimate).collect()
    }
}

/// The number of settings in so many `points`.
pub(super) fn settings(space: &Space, points: usize) -> usize {
    points * if space.swept.is_some() { SWEEP + 2 } else { 1 }
}
