//! Trials that reached their deadline.

use super::{Fixation, Trial};
use crate::error::Result;
use std::sync::Arc;

/// A trial that ended at its data set's [deadline](super::Dataset::deadline_ms), before any choice.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeOut(
    /// All that is known of it. The choice is always 0, and means nothing.
    pub(crate) Trial,
);

impl TimeOut {
    /// As [`Trial::new`], without a choice.
    pub fn new(ratings: &[f64], fixations: impl IntoIterator<Item = Fixation>) -> Result<Self> {
        Trial::new(ratings, 0, fixations).map(Self)
    }

    /// `trial` as far as `total_ms` of fixation, if it lasted longer.
    pub fn of(trial: &Trial, total_ms: f64) -> Option<Self> {
        let cut = |left_ms: &mut f64, look: &Fixation| {
            let kept = (*left_ms > 0.0).then(|| Fixation::new(look.item, look.duration_ms.min(*left_ms)));
            *left_ms -= look.duration_ms;
            kept
        };
        let fixations = || trial.fixations.iter().scan(total_ms, cut).collect();
        (trial.total_fixation_ms() > total_ms)
            .then(|| Self(Trial { choice: 0, fixations: fixations(), ..trial.unanswered() }))
    }

    /// The same time-out, as trial number `id` of `subject`.
    #[must_use]
    pub fn labelled(self, subject: impl Into<Arc<str>>, id: i64) -> Self {
        Self(self.0.labelled(subject, id))
    }

    /// The same time-out, with a value for each of its data set's conditions.
    #[must_use]
    pub fn with_conditions(self, values: impl IntoIterator<Item = impl Into<Arc<str>>>) -> Self {
        Self(self.0.with_conditions(values))
    }

    /// Who did not choose.
    pub fn subject(&self) -> &str {
        self.0.subject()
    }

    /// The trial's number, whose parity puts it in the even or the odd half.
    pub fn id(&self) -> i64 {
        self.0.id()
    }

    /// Each item's rating, in position order.
    pub fn ratings(&self) -> &[f64] {
        self.0.ratings()
    }

    /// The fixations until the deadline, if they were recorded.
    pub fn fixations(&self) -> &[Fixation] {
        self.0.fixations()
    }

    /// The value of each of the data set's [conditions](super::Dataset::condition_names).
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.conditions()
    }
}
