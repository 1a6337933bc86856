//! Trials of choice with eye tracking, and the models that yield them.

mod dataset;
mod gaze;
mod rating_scale;
mod response;
mod simulator;
mod summary;
mod time_out;

#[cfg(feature = "data")]
pub(crate) use dataset::letters;
pub use dataset::{Dataset, Subset};
pub use gaze::Gaze;
#[cfg(feature = "data")]
pub(crate) use gaze::{Summed, most_shares};
pub use rating_scale::RatingScale;
pub use response::ResponseTimes;
#[cfg(feature = "data")]
pub(crate) use simulator::simulate_by_group;
pub use simulator::{Simulator, simulate_like};
pub use summary::TrialSummary;
pub use time_out::TimeOut;

use crate::{
    error::{Error, Result, finite, non_negative, within},
    math::argmax::Leaders,
};
use std::sync::{Arc, LazyLock};

/// The most items in a model or a trial.
pub const MAX_ITEMS: usize = 1000;

/// An unbroken look at one item.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fixation {
    /// The item, counted from 0.
    pub item: usize,
    /// How long it lasted.
    pub duration_ms: f64,
}

impl Fixation {
    /// A look at `item`, counted from 0.
    pub fn new(item: usize, duration_ms: f64) -> Self {
        Self { item, duration_ms }
    }
}

/// One choice among rated items, with the fixations that led to it. Items are counted from 0.
///
/// ```
/// use metamdp::{Fixation, Trial};
/// let looks = [Fixation::new(0, 300.0), Fixation::new(1, 200.0), Fixation::new(1, 250.0)];
/// let trial = Trial::new(&[4.0, 6.0], 1, looks)?.labelled("s01", 17);
/// assert_eq!(trial.fixations().len(), 2);
/// assert_eq!(trial.dwell_ms(1), 450.0);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub(crate) subject: Arc<str>,
    pub(crate) id: i64,
    pub(crate) ratings: Vec<f64>,
    pub(crate) choice: usize,
    pub(crate) fixations: Vec<Fixation>,
    /// What stands in for the fixations where their sequence is unknown.
    pub(crate) summed: Option<gaze::Summed>,
    pub(crate) rt_ms: Option<f64>,
    pub(crate) conditions: Vec<Arc<str>>,
}

impl Trial {
    /// A trial of the subject "simulated" with id 0. Neighbouring fixations on one item are merged.
    pub fn new(ratings: &[f64], choice: usize, fixations: impl IntoIterator<Item = Fixation>) -> Result<Self> {
        static SIMULATED: LazyLock<Arc<str>> = LazyLock::new(|| "simulated".into());
        let last = within("items", ratings.len(), 1..=MAX_ITEMS)? - 1;
        let mut trial = Self {
            subject: SIMULATED.clone(),
            id: 0,
            ratings: ratings.iter().map(|&rating| finite("rating", rating)).collect::<Result<_>>()?,
            choice: within("choice", choice, 0..=last)?,
            fixations: Vec::new(),
            summed: None,
            rt_ms: None,
            conditions: Vec::new(),
        };
        for Fixation { item, duration_ms } in fixations {
            trial.look(within("item", item, 0..=last)?, non_negative("duration_ms", duration_ms)?);
        }
        Ok(trial)
    }

    /// The same trial, as number `id` of `subject`.
    #[must_use]
    pub fn labelled(self, subject: impl Into<Arc<str>>, id: i64) -> Self {
        Self { subject: subject.into(), id, ..self }
    }

    /// The same trial, with a value for each of its data set's [conditions](Dataset::condition_names).
    #[must_use]
    pub fn with_conditions(self, values: impl IntoIterator<Item = impl Into<Arc<str>>>) -> Self {
        Self { conditions: values.into_iter().map(Into::into).collect(), ..self }
    }

    /// Who chose.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// The trial's number, whose parity puts it in the even or the odd half.
    pub fn id(&self) -> i64 {
        self.id
    }

    /// Each item's rating, in position order.
    pub fn ratings(&self) -> &[f64] {
        &self.ratings
    }

    /// The chosen item.
    pub fn choice(&self) -> usize {
        self.choice
    }

    /// The response time, if it is known.
    pub fn rt_ms(&self) -> Option<f64> {
        self.rt_ms
    }

    /// The fixations in order, which may be none; `None` if the trial holds only [totals or shares](Gaze).
    pub fn sequence(&self) -> Option<&[Fixation]> {
        self.summed.is_none().then_some(&self.fixations)
    }

    /// The [sequence](Self::sequence), or nothing. Whatever needs one starts with [`Dataset::require_sequences`].
    pub fn fixations(&self) -> &[Fixation] {
        &self.fixations
    }

    /// The value of each of the data set's [conditions](Dataset::condition_names).
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.conditions.iter().map(|value| &**value)
    }

    /// Whether the best-rated item was chosen; `None` if several tie for best.
    pub fn chose_best(&self) -> Option<bool> {
        let leaders = Leaders::of(self.ratings.iter().copied());
        (leaders.best > leaders.second).then_some(self.choice == leaders.leader)
    }

    /// Whether the item fixated last was chosen; `None` if no fixation is known.
    pub fn chose_last_fixated(&self) -> Option<bool> {
        self.fixations.last().map(|last| last.item == self.choice)
    }

    /// The trial as it was put to the subject, for a model to answer.
    pub(crate) fn unanswered(&self) -> Self {
        Self { fixations: Vec::new(), summed: None, rt_ms: None, ..self.clone() }
    }

    /// Adds time on `item`, which lengthens the last fixation if that was on it too.
    pub(crate) fn look(&mut self, item: usize, duration_ms: f64) {
        match self.fixations.last_mut() {
            Some(last) if last.item == item => last.duration_ms += duration_ms,
            _ => self.fixations.push(Fixation { item, duration_ms }),
        }
    }

    /// Checks that the trial fits a data set of this shape.
    fn check_shape(&self, items: usize, conditions: usize) -> Result<()> {
        if (self.ratings.len(), self.conditions.len()) == (items, conditions) {
            return Ok(());
        }
        Err(Error::Data(format!(
            "trial {} of subject {} has {} items and {} conditions, but its data set has {items} and {conditions}; \
             make a data set for each set size",
            self.id,
            self.subject,
            self.ratings.len(),
            self.conditions.len()
        )))
    }
}
