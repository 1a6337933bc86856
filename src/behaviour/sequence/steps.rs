//! A trial as the actions of an agent that samples.

use crate::{
    error::{Error, Result, positive},
    trial::{Fixation, TimeOut, Trial},
};

/// A trial in steps. A fixation of d ms is max(1, round(d / `step_ms`)) samples of its item.
#[derive(Clone, Copy, Debug)]
pub struct Steps<'a> {
    pub(crate) trial: &'a Trial,
    step_ms: f64,
    has_choice: bool,
}

/// One moment of a trial, with the action taken in it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The time on the trial's own clock of fixations, among whose samples each duration is divided evenly.
    pub time_ms: f64,
    /// The item sampled last.
    pub focus: Option<usize>,
    /// The number of fixations begun so far.
    pub fixations: usize,
    /// The samples so far in the last of them.
    pub age: usize,
    /// The item sampled next; `None` at the end.
    pub look: Option<usize>,
    /// Whether the person stops here. A trial that ran out of time ends without that.
    pub stops: bool,
}

impl Step {
    /// Whether the eyes move from one item to another.
    pub fn switches(&self) -> bool {
        self.focus.zip(self.look).is_some_and(|(focus, look)| focus != look)
    }
}

impl<'a> Steps<'a> {
    /// The steps of a `trial` that has its sequence of fixations.
    pub fn of(trial: &'a Trial, step_ms: f64) -> Result<Self> {
        Self::new(trial, step_ms, true)
    }

    /// The steps of a trial that ran out of time, in none of which the person stopped.
    pub fn of_time_out(late: &'a TimeOut, step_ms: f64) -> Result<Self> {
        Self::new(&late.0, step_ms, false)
    }

    pub(crate) fn new(trial: &'a Trial, step_ms: f64, has_choice: bool) -> Result<Self> {
        let steps = Self { trial, step_ms: positive("step_ms", step_ms)?, has_choice };
        match trial.sequence() {
            None => Err(Error::Unsupported(format!("following a trial needs its fixations, and not {}", trial.gaze()))),
            Some([]) if !has_choice => Err(Error::Data(format!(
                "{} ran out of time and has no fixations to follow; give them, or use the summary likelihood",
                steps.name()
            ))),
            Some(_) => Ok(steps),
        }
    }

    /// How long a step is taken to be.
    pub fn step_ms(self) -> f64 {
        self.step_ms
    }

    /// The number of samples, which is one less than that of steps.
    pub fn samples(self) -> usize {
        self.trial.fixations().iter().fold(0, |sum, fixation| self.samples_in(fixation).saturating_add(sum))
    }

    /// The chosen item, unless the trial ran out of time.
    pub fn choice(self) -> Option<usize> {
        self.has_choice.then_some(self.trial.choice())
    }

    /// Every step, from before the first sample to after the last.
    pub fn iter(self) -> impl Iterator<Item = Step> + 'a {
        let (all, mut start_ms) = (self.trial.fixations(), 0.0);
        let step = move |time_ms, focus, fixations, age, look: Option<usize>| Step {
            time_ms,
            focus,
            fixations,
            age,
            look,
            stops: look.is_none() && self.has_choice,
        };
        std::iter::successors(Some(step(0.0, None, 0, 0, all.first().map(|first| first.item))), move |last: &Step| {
            let item = last.look?;
            let (fixations, age) = match all[..last.fixations].last() {
                Some(current) if last.age < self.samples_in(current) => (last.fixations, last.age + 1),
                ended => {
                    start_ms += ended.map_or(0.0, |ended| ended.duration_ms);
                    (last.fixations + 1, 1)
                }
            };
            let (duration_ms, samples) = (all[fixations - 1].duration_ms, self.samples_in(&all[fixations - 1]));
            let look = if age < samples { Some(item) } else { all.get(fixations).map(|next| next.item) };
            Some(step(start_ms + duration_ms * age as f64 / samples as f64, Some(item), fixations, age, look))
        })
    }

    /// The trial, as a message names it.
    pub(crate) fn name(self) -> String {
        format!("trial {} of subject {}", self.trial.id(), self.trial.subject())
    }

    fn samples_in(self, fixation: &Fixation) -> usize {
        ((fixation.duration_ms / self.step_ms).round() as usize).max(1)
    }
}
