//! Following people's own trials with a model at given or fitted values.

mod beliefs;
mod comparison;
mod likelihood;
mod policies;
mod report;

pub use beliefs::write_beliefs;
pub use comparison::{SequenceComparison, SequenceRow};
pub use likelihood::SequenceLikelihood;
pub(super) use policies::SavedPolicies;

use super::Predictor;
use crate::{
    behaviour::sequence::{ParticleFilter, SequenceScore, Steps},
    error::{Error, Result},
    fit::{Fit, PolicySource, likelihood::steps_of},
    observer::{Progress, warn},
    parallel,
    rng::SimRng,
    trial::{Dataset, Subset, Trial},
};

/// Trials of one data set, each with the filter of its own group's values. Any search for policies is over.
pub struct Follower<'a> {
    dataset: &'a Dataset,
    filters: Vec<ParticleFilter>,
    trials: Vec<Followed<'a>>,
    seed: u64,
}

#[derive(Clone, Copy)]
struct Followed<'a> {
    steps: Steps<'a>,
    /// Its place among the data set's trials and time-outs.
    position: usize,
    /// The number of its set of values.
    share: usize,
}

/// Trials sorted by the values that they get. Those of a group that has no estimates are left out.
struct Shares<'a> {
    /// The whole data set, on the rating scale that the values belong to.
    scaled: Dataset,
    values: Vec<Vec<f64>>,
    trials: Vec<Followed<'a>>,
}

impl Predictor {
    /// Gets ready to follow the trials of `dataset` in `subset`. A fit keeps the same policies whatever the `seed`.
    pub fn follower<'a>(&self, dataset: &'a Dataset, subset: Subset, seed: u64) -> Result<Follower<'a>> {
        let chosen = dataset.select(subset)?.started().count();
        let follower = self.following(dataset, &|_, trial| subset.contains(trial), seed)?;
        if follower.trials.len() < chosen {
            let (count, name) = (chosen - follower.trials.len(), dataset.name());
            warn(format_args!(
                "{count} trials of {name} are left out, since the fit has no estimates for their groups"
            ));
        }
        Ok(follower)
    }

    fn following<'a>(
        &self,
        dataset: &'a Dataset,
        is_wanted: &dyn Fn(usize, &Trial) -> bool,
        seed: u64,
    ) -> Result<Follower<'a>> {
        let step_ms = self.model().step_ms().ok_or_else(|| {
            let name = self.model().name();
            Error::Unsupported(format!("{name} does not predict where people look, so it cannot follow their trials"))
        })?;
        let Shares { scaled, values, trials } = self.shares(dataset, step_ms, is_wanted)?;
        let (model, progress) = (self.model(), Progress::start("Searching for policies", values.len() as u64));
        let search = PolicySource::Search(self.fit().map_or(SimRng::subseed(seed, 1), Fit::policy_seed));
        let filter = |values: &Vec<f64>| {
            let saved = self.policies.of(dataset.items(), values);
            let filter =
                model.particle_filter(values, &scaled, saved.as_deref().map_or(search, PolicySource::Saved))?;
            progress.advance(1).map(|()| filter)
        };
        let filters = parallel::try_map(values.iter(), filter)?;
        Ok(Follower { dataset, filters, trials, seed: SimRng::subseed(seed, 2) })
    }

    fn shares<'a>(
        &self,
        dataset: &'a Dataset,
        step_ms: f64,
        is_wanted: &dyn Fn(usize, &Trial) -> bool,
    ) -> Result<Shares<'a>> {
        let steps = steps_of(dataset, step_ms)?;
        let (scaled, shares) = match self.fit() {
            Some(fit) => (fit.scaled(dataset)?, fit.values_in(dataset)?),
            None => (dataset.clone(), vec![(self.values(dataset)?.to_vec(), Vec::from_iter(0..steps.len()))]),
        };
        let (mut values, mut trials) = (Vec::new(), Vec::new());
        for (own, positions) in shares {
            let (share, before) = (values.len(), trials.len());
            let followed = positions.into_iter().map(|position| Followed { steps: steps[position], position, share });
            trials.extend(followed.filter(|one| is_wanted(one.position, one.steps.trial)));
            values.extend((trials.len() > before).then_some(own));
        }
        if trials.is_empty() {
            return Err(Error::Data(format!("the fit is by group, and has none of the groups in {}", dataset.name())));
        }
        trials.sort_by_key(|trial| trial.position);
        Ok(Shares { scaled, values, trials })
    }
}

impl Follower<'_> {
    /// The samples of all its trials, and their stops.
    fn steps(&self) -> usize {
        self.trials.iter().fold(0, |sum, trial| trial.steps.samples().saturating_add(sum).saturating_add(1))
    }

    fn affordable(&self, budget: usize, fewest: usize) -> usize {
        self.filters[0].affordable(self.steps(), budget, fewest)
    }

    /// The filter and the seed of one of its trials.
    fn of(&self, trial: &Followed<'_>) -> (&ParticleFilter, u64) {
        (&self.filters[trial.share], SimRng::subseed(self.seed, trial.position as u64))
    }

    fn scores(&self, particles: usize) -> Result<Vec<SequenceScore>> {
        let progress = Progress::start("Following trials", self.trials.len() as u64);
        let score = |trial: &Followed<'_>| {
            let (filter, seed) = self.of(trial);
            filter.score(trial.steps, particles, seed).and_then(|score| progress.advance(1).map(|()| score))
        };
        parallel::try_map(&self.trials, score)
    }
}

/// Whether `error` says only that this model cannot follow these trials.
fn is_refusal(error: &Error) -> bool {
    matches!(error, Error::Data(_) | Error::Unsupported(_) | Error::TooLarge(_) | Error::Parameter { .. })
}
