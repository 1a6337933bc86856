//! Tasks that can be done side by side.

use super::{Shard, Workspace};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Tasks that do not depend on one another, and that shards therefore divide among them. They may depend on all
/// the results of earlier rounds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    pub(super) stage: String,
    pub(super) tasks: Range<usize>,
}

/// How far [`Workspace::until_round`] took a job.
#[derive(Debug)]
pub enum Reached<T> {
    /// The job is finished, with this result.
    End(T),
    /// The job waits for the shards of this round or, if that is empty, for a run that has the folder to itself.
    Round(Round),
}

impl Round {
    /// These `tasks` of a `stage`.
    pub fn new(stage: impl Into<String>, tasks: Range<usize>) -> Self {
        Self { stage: stage.into(), tasks }
    }

    /// The number of tasks.
    pub fn len(&self) -> usize {
        self.tasks.len()
    }

    /// Whether there is no task.
    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Whether no task of its stage comes before it.
    pub fn is_first(&self) -> bool {
        self.tasks.start == 0
    }

    pub(super) fn share_of(&self, shard: Shard) -> impl Iterator<Item = usize> {
        shard.tasks(self.len()).map(|place| self.tasks.start + place)
    }
}

/// The only round of a job that has so many tasks in its [`SHARED`](Workspace::SHARED) stage.
impl From<usize> for Round {
    fn from(tasks: usize) -> Self {
        Self::new(Workspace::SHARED, 0..tasks)
    }
}
