//! Accounts of whole trials that know nothing of ratings or beliefs, for a model to beat.

use super::{SequenceScore, Step, Steps};

/// The table tells the first, the second and later fixations apart, and their ages up to this many steps.
const FIXATIONS: usize = 3;
const AGES: usize = 12;

const STAY: usize = 0;
const SWITCH: usize = 1;
const STOP: usize = 2;

/// A figure for each baseline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "data", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Baselines<T> {
    /// The chances to stay, switch and stop are the same in every step, and the choice is at random.
    pub memoryless: T,
    /// They depend on the fixation's number and age, and the choice on the last look.
    pub by_age: T,
}

impl<T: Copy> Baselines<T> {
    /// What `of` makes of each figure.
    pub fn map<U>(self, of: impl Fn(T) -> U) -> Baselines<U> {
        Baselines { memoryless: of(self.memoryless), by_age: of(self.by_age) }
    }

    /// Each figure, with its baseline's name in a table.
    pub fn named(self) -> [(&'static str, T); 2] {
        [("baseline: memoryless", self.memoryless), ("baseline: by fixation age", self.by_age)]
    }
}

/// How often people stayed, switched and stopped, from which the [`Baselines`] take their chances.
#[derive(Clone, Debug, PartialEq)]
pub struct Habits {
    /// Before any look, where the first counts as a switch.
    at_start: [f64; 3],
    overall: [f64; 3],
    by_age: [[[f64; 3]; AGES]; FIXATIONS],
    /// The choices of another item than the last one seen, and of that one.
    choices: [f64; 2],
}

impl Habits {
    /// The habits in `trials`, for scoring those same trials.
    pub fn of<'a>(trials: impl IntoIterator<Item = Steps<'a>>) -> Self {
        Self::counted(&mut trials.into_iter(), 0.0)
    }

    /// The same with half a count more of everything, so that no other trial is impossible.
    pub fn for_others<'a>(trials: impl IntoIterator<Item = Steps<'a>>) -> Self {
        Self::counted(&mut trials.into_iter(), 0.5)
    }

    fn counted(trials: &mut dyn Iterator<Item = Steps<'_>>, imagined: f64) -> Self {
        let row = [imagined; 3];
        let mut own = Self { at_start: row, overall: row, by_age: [[row; AGES]; FIXATIONS], choices: [imagined; 2] };
        for (trial, step) in trials.flat_map(|trial| trial.iter().map(move |step| (trial, step))) {
            let Some(action) = action(&step) else { continue };
            let Some((fixation, age)) = cell(&step) else {
                own.at_start[action] += 1.0;
                continue;
            };
            own.overall[action] += 1.0;
            own.by_age[fixation][age][action] += 1.0;
            own.choices[usize::from(trial.choice() == step.focus)] += f64::from(step.stops);
        }
        own
    }

    /// What each baseline makes of `trials`.
    pub fn score<'a>(&self, trials: impl IntoIterator<Item = Steps<'a>>) -> Baselines<SequenceScore> {
        let (mut memoryless, mut by_age) = ([0.0; 2], [0.0; 2]);
        for trial in trials {
            self.add(trial, false, &mut memoryless);
            self.add(trial, true, &mut by_age);
        }
        Baselines { memoryless, by_age }.map(|[gaze, decision]| SequenceScore::exact(gaze, decision))
    }

    fn add(&self, trial: Steps<'_>, has_memory: bool, [gaze, decision]: &mut [f64; 2]) {
        let items = trial.trial.ratings().len() as f64;
        for (step, action) in trial.iter().filter_map(|step| Some((step, action(&step)?))) {
            let counts = match cell(&step) {
                None => self.at_start,
                Some((fixation, age)) if has_memory => self.by_age[fixation][age],
                Some(_) => self.overall,
            };
            let going_on = counts[STAY] + counts[SWITCH];
            let taken = if step.stops { counts[STOP] } else { going_on };
            *decision += (taken / (going_on + counts[STOP])).ln();
            let chosen = |is_last: bool| self.choices[usize::from(is_last)] / (self.choices[0] + self.choices[1]);
            match (action, step.focus) {
                (STOP, Some(last)) if has_memory && trial.choice() == Some(last) => *decision += chosen(true).ln(),
                (STOP, Some(_)) if has_memory => *decision += (chosen(false) / (items - 1.0)).ln(),
                (STOP, _) => *decision -= items.ln(),
                (_, None) => *gaze -= items.ln(),
                (STAY, _) => *gaze += (counts[STAY] / going_on).ln(),
                _ => *gaze += (counts[SWITCH] / going_on / (items - 1.0)).ln(),
            }
        }
    }
}

fn action(step: &Step) -> Option<usize> {
    match step.look {
        None => step.stops.then_some(STOP),
        look => Some(if look == step.focus { STAY } else { SWITCH }),
    }
}

fn cell(step: &Step) -> Option<(usize, usize)> {
    step.focus.map(|_| (step.fixations.min(FIXATIONS) - 1, step.age.min(AGES) - 1))
}
