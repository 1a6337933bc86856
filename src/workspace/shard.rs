//! One machine's share of a job.

use crate::error::{Error, Result};
use std::{fmt, str::FromStr};

/// Share `I/N` of a job's numbered tasks: every Nth one, starting from the Ith.
///
/// ```
/// let shard: metamdp::data::Shard = "2/3".parse()?;
/// assert_eq!(shard.tasks(8).collect::<Vec<_>>(), [1, 4, 7]);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// The most shards of one job.
    pub const MAX_COUNT: usize = 100_000;

    /// Share `number` of `count`, counted from 1.
    pub fn new(number: usize, count: usize) -> Result<Self> {
        if (1..=count).contains(&number) && count <= Self::MAX_COUNT {
            return Ok(Self { number, count });
        }
        Err(Self::malformed(&format!("{number}/{count}")))
    }

    /// Which share this is, counted from 1.
    pub fn number(self) -> usize {
        self.number
    }

    /// How many shares there are.
    pub fn count(self) -> usize {
        self.count
    }

    /// This share of the tasks `0..all`.
    pub fn tasks(self, all: usize) -> impl Iterator<Item = usize> {
        (self.number - 1..all).step_by(self.count)
    }

    fn malformed(text: &str) -> Error {
        let most = Self::MAX_COUNT;
        Error::parameter("shard", format!("must be I/N with I from 1 to N and N at most {most}, but is {text}"))
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(number, count)| (number.trim().parse(), count.trim().parse())) {
            Some((Ok(number), Ok(count))) => Self::new(number, count),
            _ => Err(Self::malformed(text)),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
