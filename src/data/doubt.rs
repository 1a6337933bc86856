//! Evidence that a file, read as declared, would give a wrong result.

use crate::error::{Error, Result};
use serde::{Serialize, Serializer};
use std::{fmt, str::FromStr};

/// What a [`Doubt`] is about. Its name, such as `time-unit`, is what [`Mapping::accept`](super::Mapping::accept) takes
/// on the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DoubtKind {
    /// The times are implausible in their unit, for everyone or for some.
    TimeUnit,
    /// Choices do not follow the ratings.
    Choices,
    /// The worse item wins, for everyone or in one condition or subject.
    Goal,
    /// A rating looks like a code for a missing one.
    MissingRating,
    /// Items with one rating are never seen or chosen.
    EmptySlot,
    /// One position is never seen.
    UnseenItem,
    /// A total or share is missing, and seems not to mean 0.
    MissingGaze,
    /// The rows look like totals, and not like fixations.
    Totals,
    /// Time is counted more than once, or exceeds the response time.
    ExcessGaze,
    /// Missing choices pile up at one duration, or choices come after the deadline.
    Deadline,
    /// A few trials have another number of items than the rest.
    SetSize,
    /// Pooled files have trials of the same subject and id.
    RepeatedTrials,
    /// A row of a series looks like a summary of the others.
    TotalRow,
}

impl DoubtKind {
    /// Every kind, with its name.
    pub const NAMED: &[(&str, Self)] = &[
        ("time-unit", Self::TimeUnit),
        ("choices", Self::Choices),
        ("goal", Self::Goal),
        ("missing-rating", Self::MissingRating),
        ("empty-slot", Self::EmptySlot),
        ("unseen-item", Self::UnseenItem),
        ("missing-gaze", Self::MissingGaze),
        ("totals", Self::Totals),
        ("excess-gaze", Self::ExcessGaze),
        ("deadline", Self::Deadline),
        ("set-size", Self::SetSize),
        ("repeated-trials", Self::RepeatedTrials),
        ("total-row", Self::TotalRow),
    ];

    /// A doubt of this kind, from its `evidence` and the `cure` if the doubt is right.
    pub(super) fn raise(self, evidence: impl fmt::Display, cure: impl fmt::Display) -> Doubt {
        Doubt { kind: self, message: format!("{evidence}; {cure}. If the data really is so, give `accept` {self}") }
    }
}

impl fmt::Display for DoubtKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMED.iter().find(|(_, kind)| kind == self).map_or("", |&(name, _)| name))
    }
}

impl FromStr for DoubtKind {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        Self::NAMED.iter().find(|(name, _)| *name == given).map(|&(_, kind)| kind).ok_or_else(|| {
            let names: Vec<_> = Self::NAMED.iter().map(|&(name, _)| name).collect();
            Error::parameter("accept", format!("must be one of {}, but is {given}", names.join(", ")))
        })
    }
}

impl Serialize for DoubtKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Clear evidence that a file, read as declared, would give a wrong result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Doubt {
    /// What it is about.
    pub kind: DoubtKind,
    /// The evidence, and the settings that settle it.
    pub message: String,
}

impl Doubt {
    /// The same doubt, said of `source`.
    pub(super) fn about(self, source: &str) -> Self {
        Self { message: format!("{source}: {}", self.message), ..self }
    }
}

/// An error that gives all of `doubts`, if there is any.
pub(super) fn refuse<'a>(doubts: impl IntoIterator<Item = &'a Doubt>) -> Result<()> {
    let messages: Vec<&str> = doubts.into_iter().map(|doubt| &*doubt.message).collect();
    if messages.is_empty() { Ok(()) } else { Err(Error::Data(messages.join("\n"))) }
}
