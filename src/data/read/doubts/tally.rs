//! Counts over all trials, and over those of each subject and condition, where a fault may hide among sound ones.

use crate::{
    data::{
        Mapping,
        read::{MOST_LEVELS, times::PLAUSIBLE_TRIAL_MS},
        sheet::{excerpt, quoted},
    },
    math::stats::Moments,
    trial::{Dataset, Gaze, Trial},
};
use std::{collections::HashMap, ops::RangeInclusive};

/// No eye tracker's fixations have a median outside this range, and a factor of 1,000 leaves it.
const PLAUSIBLE_FIXATION_MS: RangeInclusive<f64> = 20.0..=10_000.0;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub trials: usize,
    /// The [`times`], and those that are implausibly short and long.
    pub times: usize,
    pub short: usize,
    pub long: usize,
    /// The trials with a response time, those in which it is implausibly long, and those whose gaze exceeds it.
    pub timed: usize,
    pub slow: usize,
    pub excess: usize,
    /// The trials with one best item, and those in which it was chosen.
    pub with_best: usize,
    pub chose_best: usize,
    /// The trials in which the chosen item beat more items than it lost to, and fewer.
    pub better: usize,
    pub worse: usize,
    /// The range of the ratings in those.
    pub spread: Moments,
}

/// The times that show a unit: each fixation's, or else the whole trial's.
pub fn times(trial: &Trial) -> impl Iterator<Item = f64> {
    let whole = trial.sequence().is_none().then(|| trial.total_fixation_ms());
    trial.fixations().iter().map(|fixation| fixation.duration_ms).chain(whole).filter(|&time| time > 0.0)
}

/// Whether the gaze outlasts the response. A last fixation often ends a little after it, which a total should not hold.
pub fn exceeds_response(trial: &Trial) -> bool {
    let allowed = |rt: f64| if trial.gaze() == Gaze::Sequences { 1.2 * rt + 50.0 } else { 1.02 * rt + 20.0 };
    trial.rt_ms().is_some_and(|rt| trial.total_fixation_ms() > allowed(rt))
}

impl Tally {
    fn of(trial: &Trial) -> Self {
        let plausible = if trial.gaze() == Gaze::Sequences { PLAUSIBLE_FIXATION_MS } else { PLAUSIBLE_TRIAL_MS };
        let (ratings, chosen) = (trial.ratings(), trial.ratings()[trial.choice()]);
        let [beaten, ahead] =
            [f64::lt, f64::gt].map(|compare| ratings.iter().filter(|own| compare(own, &chosen)).count());
        let [lowest, highest] = [f64::min, f64::max].map(|pick| ratings.iter().copied().fold(chosen, pick));
        let chose_best = trial.chose_best();
        Self {
            trials: 1,
            times: times(trial).count(),
            short: times(trial).filter(|time| time < plausible.start()).count(),
            long: times(trial).filter(|time| time > plausible.end()).count(),
            timed: usize::from(trial.rt_ms().is_some()),
            slow: usize::from(trial.rt_ms().is_some_and(|rt| rt > *PLAUSIBLE_TRIAL_MS.end())),
            excess: usize::from(exceeds_response(trial)),
            with_best: usize::from(chose_best.is_some()),
            chose_best: usize::from(chose_best == Some(true)),
            better: usize::from(beaten > ahead),
            worse: usize::from(beaten < ahead),
            spread: Moments::repeated(highest - lowest, usize::from(beaten != ahead)),
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.trials += other.trials;
        self.times += other.times;
        self.short += other.short;
        self.long += other.long;
        self.timed += other.timed;
        self.slow += other.slow;
        self.excess += other.excess;
        self.with_best += other.with_best;
        self.chose_best += other.chose_best;
        self.better += other.better;
        self.worse += other.worse;
        if other.spread.count > 0.0 {
            self.spread.merge(other.spread);
        }
    }
}

/// The trials divided by their subject, or by one condition.
pub struct Division<'a> {
    /// The column, as a setting would name it.
    pub column: &'a str,
    /// The position of the condition; `None` for the subject.
    pub condition: Option<usize>,
    pub parts: Vec<(&'a str, Tally)>,
}

impl<'a> Division<'a> {
    pub fn value_of(&self, trial: &'a Trial) -> &'a str {
        self.condition.map_or(trial.subject(), |at| &trial.conditions[at])
    }

    /// The words for the trials that have `value`.
    pub fn describe(&self, value: &str) -> String {
        match self.condition {
            Some(_) => format!("where {} is {}, ", excerpt(self.column), quoted(value)),
            None => format!("for subject {}, ", quoted(value)),
        }
    }
}

pub struct Tallies<'a> {
    pub all: Tally,
    /// By each condition of the design, and last by subject.
    pub divisions: Vec<Division<'a>>,
}

impl<'a> Tallies<'a> {
    pub fn of(dataset: &'a Dataset, mapping: &'a Mapping) -> Self {
        let names = dataset.condition_names().iter().enumerate();
        let mut divisions: Vec<_> =
            names.map(|(at, column)| Division { column, condition: Some(at), parts: Vec::new() }).collect();
        let column = mapping.subject_column.as_deref().and_then(|names| names.split(',').next()).unwrap_or("subject");
        let (mut subjects, mut positions) = (Division { column, condition: None, parts: Vec::new() }, HashMap::new());
        let mut all = Tally::default();
        for run in dataset.trials().chunk_by(|one, next| one.subject() == next.subject()) {
            let subject = *positions.entry(run[0].subject()).or_insert_with(|| {
                subjects.parts.push((run[0].subject(), Tally::default()));
                subjects.parts.len() - 1
            });
            for trial in run {
                let own = Tally::of(trial);
                all.add(&own);
                subjects.parts[subject].1.add(&own);
                divisions.retain_mut(|division| {
                    let value = division.value_of(trial);
                    match division.parts.iter_mut().find(|(known, _)| *known == value) {
                        Some((_, tally)) => tally.add(&own),
                        None => division.parts.push((value, own)),
                    }
                    division.parts.len() <= MOST_LEVELS
                });
            }
        }
        divisions.push(subjects);
        divisions.retain(|division| division.parts.len() > 1);
        Self { all, divisions }
    }

    /// All trials if they pass `test`, or else the first part that does: the subjects' before the conditions'.
    pub fn find(&self, test: impl Fn(&Tally) -> bool) -> Option<Part<'_, 'a>> {
        let parts = self.divisions.iter().rev().flat_map(|division| {
            division.parts.iter().map(move |(value, tally)| Part { tally, of: Some((division, value)) })
        });
        std::iter::once(Part { tally: &self.all, of: None }).chain(parts).find(|part| test(part.tally))
    }
}

/// Some or all of the trials.
pub struct Part<'t, 'a> {
    pub tally: &'t Tally,
    of: Option<(&'t Division<'a>, &'a str)>,
}

impl<'a> Part<'_, 'a> {
    pub fn is_all(&self) -> bool {
        self.of.is_none()
    }

    pub fn contains(&self, trial: &'a Trial) -> bool {
        self.of.is_none_or(|(division, value)| division.value_of(trial) == value)
    }

    /// The words that start a sentence about it.
    pub fn describe(&self) -> String {
        self.of.map(|(division, value)| division.describe(value)).unwrap_or_default()
    }
}
