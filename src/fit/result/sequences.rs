//! What a fit has to do with whole trials.

use super::{Fit, Halves};
use crate::{
    behaviour::sequence::Habits,
    error::Result,
    files::Cell,
    fit::{
        Model,
        likelihood::{SEQUENCE, steps_of},
    },
    rng::SimRng,
    trial::Dataset,
};

impl Fit {
    /// Whether it climbed the sequence likelihood.
    pub fn is_of_sequences(&self) -> bool {
        self.settings.method.as_deref() == Some(SEQUENCE)
    }

    /// The seed of the search for the policies with which it follows trials, so that they are the same every time.
    pub fn policy_seed(&self) -> u64 {
        SimRng::subseed(self.settings.seed(), u64::MAX)
    }

    /// The same fit and, if it is of sequences, a note for each data set that sets its score beside the baselines'.
    pub(crate) fn beside_baselines(mut self, model: &dyn Model, datasets: &[Dataset]) -> Result<Self> {
        let Some(step_ms) = model.step_ms().filter(|_| self.is_of_sequences()) else { return Ok(self) };
        for (index, dataset) in datasets.iter().enumerate() {
            let (name, all) = (&self.datasets[index].name, steps_of(dataset, step_ms)?);
            let scored = all.into_iter().zip(&self.trial_log_likelihoods[index]).filter(|(_, score)| score.is_some());
            let (fitted, held_out): (Vec<_>, Vec<_>) =
                scored.map(|(steps, _)| steps).partition(|steps| self.trained_on().contains(steps.trial));
            let scores = self.groups.iter().flat_map(|group| &group.datasets).filter(|own| own.name == *name);
            let own = Halves::total(scores.filter_map(|own| own.exact_log_likelihood));
            let habits = Habits::for_others(fitted.iter().copied());
            let (half, own, trials) =
                own.test.map_or(("fitted", own.train, &fitted), |test| ("held-out", test, &held_out));
            let baselines = habits.score(trials.iter().copied()).map(|score| Cell::from(score.log_likelihood));
            let note = format!(
                "On the {half} trials of {name}, the sequence log-likelihood is {}. The memoryless baseline scores {}, \
                 and the baseline by fixation age {}.",
                Cell::from(own),
                baselines.memoryless,
                baselines.by_age
            );
            self.notes.push(note);
        }
        Ok(self)
    }
}
