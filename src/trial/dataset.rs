//! Trials that belong together.

use super::{Gaze, RatingScale, TimeOut, Trial};
use crate::{
    error::{Error, Result, positive},
    math::stats::Moments,
};
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    hash::Hash,
};

/// Which of a data set's trials to use, by the parity of their ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "data", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Subset {
    /// Every trial.
    #[default]
    All,
    /// Trials with even ids, which the paper fits.
    Even,
    /// Trials with odd ids, which the paper predicts.
    Odd,
}

impl Subset {
    /// Whether `trial` is among these.
    pub fn contains(self, trial: &Trial) -> bool {
        match self {
            Self::All => true,
            Self::Even => trial.id % 2 == 0,
            Self::Odd => trial.id % 2 != 0,
        }
    }
}

/// One experiment's trials: at least one, all with the same number of items and the same kind of [`Gaze`].
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    name: String,
    condition_names: Vec<String>,
    trials: Vec<Trial>,
    rating_scale: Option<RatingScale>,
    deadline_ms: Option<f64>,
    time_outs: Vec<TimeOut>,
}

impl Dataset {
    /// A data set whose trials have no conditions.
    pub fn new(name: impl Into<String>, trials: Vec<Trial>) -> Result<Self> {
        Self::with_conditions(name, Vec::new(), trials)
    }

    /// A data set whose trials each have a value for every one of `condition_names`.
    pub fn with_conditions(name: impl Into<String>, condition_names: Vec<String>, trials: Vec<Trial>) -> Result<Self> {
        let name = name.into();
        let first = trials.first().ok_or_else(|| Error::Data(format!("{name} has no trials")))?;
        let mut seen = HashSet::new();
        if let Some(twice) = condition_names.iter().find(|&condition| !seen.insert(condition)) {
            return Err(Error::Data(format!("{name} has two conditions called {twice}; give each its own name")));
        }
        trials.iter().try_for_each(|trial| trial.check_shape(first.ratings.len(), condition_names.len()))?;
        if let Some(other) = trials.iter().map(Trial::gaze).find(|&gaze| gaze != first.gaze()) {
            return Err(Error::Data(format!("{name} mixes {} with {other}; make a data set of each", first.gaze())));
        }
        Ok(Self { name, condition_names, trials, rating_scale: None, deadline_ms: None, time_outs: Vec::new() })
    }

    /// The same trials, from a task that allowed `deadline_ms` for a choice, with the trials that ran out of time.
    pub fn with_deadline(self, deadline_ms: f64, mut time_outs: Vec<TimeOut>) -> Result<Self> {
        time_outs.iter_mut().for_each(|late| late.0.reduce_to(self.gaze()));
        time_outs.iter().try_for_each(|late| late.0.check_shape(self.items(), self.condition_names.len()))?;
        Ok(Self { deadline_ms: Some(positive("deadline", deadline_ms)?), time_outs, ..self })
    }

    /// What to call it in tables and figures.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same trials under another name.
    #[must_use]
    pub fn renamed(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The number of items in each trial.
    pub fn items(&self) -> usize {
        self.trials[0].ratings.len()
    }

    /// How much is known of where people looked.
    pub fn gaze(&self) -> Gaze {
        self.trials[0].gaze()
    }

    /// Refuses totals and shares on behalf of `user`, such as "the sequence likelihood".
    pub fn require_sequences(&self, user: &str) -> Result<()> {
        match self.gaze() {
            Gaze::Sequences => Ok(()),
            gaze => Err(Error::Unsupported(format!(
                "{} holds only {gaze}, but {user} needs the sequence of fixations; give a file with a row for each",
                self.name
            ))),
        }
    }

    /// The same trials with no more than `gaze` holds, which shows what the order of looks adds. Shares need a
    /// response time, and a trial without one takes its total fixation time.
    pub fn reduced_to(mut self, gaze: Gaze) -> Result<Self> {
        if gaze < self.gaze() {
            return Err(Error::Data(format!("{} holds only {}, which do not give {gaze}", self.name, self.gaze())));
        }
        let late = self.time_outs.iter_mut().map(|late| &mut late.0);
        self.trials.iter_mut().chain(late).for_each(|trial| trial.reduce_to(gaze));
        Ok(self)
    }

    /// The trials that ended in a choice, in the order given.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    pub(super) fn trials_mut(&mut self) -> &mut [Trial] {
        &mut self.trials
    }

    /// The time allowed for a choice, if it was limited.
    pub fn deadline_ms(&self) -> Option<f64> {
        self.deadline_ms
    }

    /// The trials that reached the deadline. They count in no other figure of the data set.
    pub fn time_outs(&self) -> &[TimeOut] {
        &self.time_outs
    }

    /// Every trial that was started: those with a choice, and then the time-outs, whose choices mean nothing.
    #[cfg(feature = "data")]
    pub(crate) fn started(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().chain(self.time_outs.iter().map(|late| &late.0))
    }

    /// The same simulated trials under a deadline, which those with over `fixation_ms` on the items have missed.
    pub fn cut_off(self, deadline_ms: f64, fixation_ms: f64) -> Result<Self> {
        let time_outs = self.trials.iter().filter_map(|trial| TimeOut::of(trial, fixation_ms)).collect();
        let in_time = self.filtered(|trial| trial.total_fixation_ms() <= fixation_ms).map_err(|_| {
            Error::Data(format!("at these values no trial of {} ends before its deadline; use others", self.name))
        })?;
        in_time.with_deadline(deadline_ms, time_outs)
    }

    /// Whether a rating scale was [pinned](Self::with_rating_scale).
    pub fn has_pinned_scale(&self) -> bool {
        self.rating_scale.is_some()
    }

    /// The names of the further columns that describe each trial.
    pub fn condition_names(&self) -> &[String] {
        &self.condition_names
    }

    /// The mean rating, taking each item once a trial.
    pub fn rating_mean(&self) -> f64 {
        self.rating_moments().mean
    }

    /// The standard deviation of the ratings, with n − 1 in the denominator.
    pub fn rating_sd(&self) -> f64 {
        self.rating_moments().variance().sqrt()
    }

    /// The scale that standardises the ratings, whose origin is their mean and whose unit is their standard
    /// deviation, unless another was [pinned](Self::with_rating_scale).
    pub fn rating_scale(&self) -> Result<RatingScale> {
        if let Some(pinned) = self.rating_scale {
            return Ok(pinned);
        }
        let moments = self.rating_moments();
        RatingScale::new(moments.mean, moments.variance().sqrt()).map_err(|_| {
            let name = &self.name;
            Error::Data(format!("the ratings in {name} never vary, so they give no scale; check the rating columns"))
        })
    }

    /// The same trials, with `scale` in place of their ratings' own mean and standard deviation. Every data set
    /// that is made from this one keeps it.
    #[must_use]
    pub fn with_rating_scale(self, scale: RatingScale) -> Self {
        Self { rating_scale: Some(scale), ..self }
    }

    fn rating_moments(&self) -> Moments {
        self.trials.iter().flat_map(|trial| trial.ratings.iter().copied()).collect()
    }

    /// The trials and time-outs in `subset`, as a data set of the same name; an error if there are none.
    pub fn select(&self, subset: Subset) -> Result<Self> {
        self.filtered(|trial| subset.contains(trial)).map_err(|_| {
            let half = format!("{subset:?}").to_lowercase();
            Error::Data(format!("{} has no trial with an {half} id; use all trials, or renumber them", self.name))
        })
    }

    /// The trials and time-outs that pass `test`, which must not depend on the choice; an error if no trial does.
    pub fn filtered(&self, test: impl Fn(&Trial) -> bool) -> Result<Self> {
        let chosen = self.with_trials(self.trials.iter().filter(|trial| test(trial)).cloned().collect())?;
        let time_outs = self.time_outs.iter().filter(|late| test(&late.0)).cloned().collect();
        Ok(Self { deadline_ms: self.deadline_ms, time_outs, ..chosen })
    }

    /// The same data set without any condition but those among `names`, which match as columns do, whatever their
    /// case and punctuation. Names that it lacks are passed over.
    #[must_use]
    pub fn keeping_conditions(&self, names: &[impl AsRef<str>]) -> Self {
        let kept: BTreeSet<usize> = names.iter().filter_map(|name| self.find_condition(name.as_ref())).collect();
        let mut copy = self.clone();
        copy.condition_names = kept.iter().map(|&at| self.condition_names[at].clone()).collect();
        for trial in copy.trials.iter_mut().chain(copy.time_outs.iter_mut().map(|late| &mut late.0)) {
            trial.conditions = kept.iter().map(|&at| trial.conditions[at].clone()).collect();
        }
        copy
    }

    /// The position of the condition called `name` or, failing that, called so but for case and punctuation.
    pub(crate) fn find_condition(&self, name: &str) -> Option<usize> {
        let (names, wanted) = (&self.condition_names, letters(name));
        let is_alike = |own: &String| !wanted.is_empty() && letters(own) == wanted;
        names.iter().position(|own| own == name).or_else(|| names.iter().position(is_alike))
    }

    /// A data set of the same name, conditions and pinned scale that holds other trials, and has no deadline.
    pub fn with_trials(&self, trials: Vec<Trial>) -> Result<Self> {
        let dataset = Self::with_conditions(self.name.clone(), self.condition_names.clone(), trials)?;
        Ok(Self { rating_scale: self.rating_scale, ..dataset })
    }

    /// Each subject with their trials, in order of first appearance.
    pub fn by_subject(&self) -> Vec<(&str, Vec<&Trial>)> {
        let groups = self.group_by(Trial::subject).into_iter();
        groups
            .map(|group| (self.trials[group[0]].subject(), group.iter().map(|&at| &self.trials[at]).collect()))
            .collect()
    }

    /// The positions of the trials that share each `key`, in order of first appearance.
    pub(crate) fn group_by<'a, K: Eq + Hash>(&'a self, key: impl Fn(&'a Trial) -> K) -> Vec<Vec<usize>> {
        positions_by_key(self.trials.iter().map(key))
    }
}

/// A name's letters and digits in lower case, by which `Value 1` is `value_1`.
pub(crate) fn letters(name: &str) -> String {
    name.chars().filter(|symbol| symbol.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The positions of each distinct key among `keys`, in order of first appearance.
pub(crate) fn positions_by_key<K: Eq + Hash>(keys: impl IntoIterator<Item = K>) -> Vec<Vec<usize>> {
    let mut known = HashMap::new();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (position, key) in keys.into_iter().enumerate() {
        let group = *known.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(position);
    }
    groups
}
