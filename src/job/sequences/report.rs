//! The trials that a report follows.

use super::{Followed, is_refusal};
use crate::{
    behaviour::sequence::Given,
    error::Result,
    job::Predictor,
    observer::Progress,
    parallel,
    report::Report,
    trial::{Dataset, Gaze, Subset, Trial},
};
use std::collections::HashSet;

/// The most trials, of up to three items, whose steps are forecast. Where each subject needs a search for policies,
/// they are those of so many subjects.
const TRIALS: usize = 1000;
const SUBJECTS: usize = 12;
/// How many times fewer trials a slow filter follows.
const SLOW: usize = 8;
/// The work, in particles times steps, and the fewest particles.
const BUDGET: usize = 3_000_000;
const FEWEST: usize = 128;
/// The trials whose beliefs are drawn, as the share of trials that are shorter.
const EXAMPLES: [f64; 3] = [0.3, 0.6, 0.85];

impl Predictor {
    /// Adds to `report` the panels of this model, called `name`, along trials of its study with this `number`.
    pub(in crate::job) fn add_sequences(
        &self,
        report: &mut Report,
        name: &str,
        (number, dataset): (usize, &Dataset),
        subset: Subset,
        seed: u64,
    ) -> Result<()> {
        if self.model().step_ms().is_none() || dataset.gaze() != Gaze::Sequences {
            return Ok(());
        }
        let chosen = self.reported(dataset, subset);
        let mut follower = match self.following(dataset, &|position, _| chosen.contains(&position), seed) {
            Err(why) if is_refusal(&why) => {
                report.note(format!("{name} follows no trial of {}: {why}.", dataset.name()));
                return Ok(());
            }
            follower => follower?,
        };
        if follower.filters[0].is_slow() {
            follower.trials = follower.trials.iter().copied().step_by(SLOW).collect();
        }
        let particles = follower.affordable(BUDGET, FEWEST);
        let progress = Progress::start("Following trials", follower.trials.len() as u64);
        let forecast = |trial: &Followed<'_>| {
            let (filter, seed) = follower.of(trial);
            filter.forecasts(trial.steps, particles, seed).and_then(|own| progress.advance(1).map(|()| own))
        };
        let mut by_length = follower.trials.clone();
        by_length.sort_by_key(|trial| trial.steps.samples());
        let mut examples = EXAMPLES.map(|share| by_length[(share * by_length.len() as f64) as usize]).to_vec();
        examples.dedup_by_key(|trial| trial.position);
        let panels = parallel::try_map(follower.trials.iter(), forecast).and_then(|forecasts| {
            let mut beliefs = Vec::new();
            for trial in &examples {
                let (filter, seed) = follower.of(trial);
                let particles = filter.affordable(10 * trial.steps.samples(), BUDGET, 8 * FEWEST);
                beliefs.push((trial.steps, filter.beliefs(trial.steps, Given::WholeTrial, particles, seed)?));
            }
            Ok((forecasts.concat(), beliefs))
        });
        match panels {
            Ok((forecasts, beliefs)) => report.add_sequences(name, number, &forecasts, &beliefs),
            Err(why) if is_refusal(&why) => {
                report.note(format!("{name} follows no trial of {}: {why}.", dataset.name()))
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// The positions of trials that are spread evenly over `subset`.
    fn reported(&self, dataset: &Dataset, subset: Subset) -> HashSet<usize> {
        let (all, is_grouped) = (dataset.by_subject(), self.fit().is_some_and(|fit| fit.groups.len() > SUBJECTS));
        let stride = if is_grouped { all.len().div_ceil(SUBJECTS) } else { 1 };
        let subjects: HashSet<&str> = all.iter().step_by(stride).map(|subject| subject.0).collect();
        let is_wanted = |trial: &Trial| subset.contains(trial) && subjects.contains(trial.subject());
        let positions = Vec::from_iter((0..dataset.trials().len()).filter(|&at| is_wanted(&dataset.trials()[at])));
        let most = (3 * TRIALS / dataset.items().max(3)).max(1);
        positions.iter().copied().step_by(positions.len().div_ceil(most).max(1)).collect()
    }
}
