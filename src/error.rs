//! The crate's one error type, and the checks that constructors share.

use std::{fmt::Display, io, ops::RangeInclusive, path::PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message names the cause and, where there is one, the cure. Settings appear by their
/// names in the library, in backticks, so that a front end can put its own spelling in.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument has a value that it cannot take.
    #[error("{name} {problem}")]
    #[non_exhaustive]
    Parameter {
        /// The argument, by its name in the library.
        name: String,
        /// What is wrong with it, as the rest of the sentence.
        problem: String,
    },
    /// A job is beyond a stated limit, and was refused before it started.
    #[error("{0}")]
    TooLarge(String),
    /// A model or policy cannot do what was asked of it.
    #[error("{0}")]
    Unsupported(String),
    /// A model or policy broke its contract, by returning NaN for instance.
    #[error("{0}")]
    Model(String),
    /// Trials, or the contents of a file, cannot be used as they are.
    #[error("{0}")]
    Data(String),
    /// An [`Observer`](crate::observer::Observer) asked for the work to stop.
    #[error("the work was cancelled")]
    Cancelled,
    /// A file could not be read.
    #[error("cannot read {}: {source}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// The operating system's reason.
        source: io::Error,
    },
    /// A file could not be written. What it held before is intact.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// The operating system's reason.
        source: io::Error,
    },
}

impl Error {
    /// An [`Error::Parameter`]: `name`, then `problem`, reads as a sentence.
    pub fn parameter(name: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Parameter { name: name.into(), problem: problem.into() }
    }

    /// An [`Error::Read`].
    pub fn read(path: impl Into<PathBuf>, source: io::Error) -> Self {
        Self::Read { path: path.into(), source }
    }

    /// An [`Error::Write`].
    pub fn write(path: impl Into<PathBuf>, source: io::Error) -> Self {
        Self::Write { path: path.into(), source }
    }
}

/// The largest size of any real parameter. Products of several such numbers still fit an `f64`.
pub(crate) const HUGE: f64 = 1e50;

fn require(holds: bool, name: &str, wanted: impl Display, value: f64) -> Result<f64> {
    if holds { Ok(value) } else { Err(Error::parameter(name, format!("must be {wanted}, but is {value:?}"))) }
}

pub(crate) fn finite(name: &str, value: f64) -> Result<f64> {
    require(value.abs() <= HUGE, name, "a finite number (of size at most 1e50)", value)
}

pub(crate) fn positive(name: &str, value: f64) -> Result<f64> {
    require((1.0 / HUGE..=HUGE).contains(&value), name, "a positive number (from 1e-50 to 1e50)", value)
}

pub(crate) fn non_negative(name: &str, value: f64) -> Result<f64> {
    require((0.0..=HUGE).contains(&value), name, "zero or a positive number (up to 1e50)", value)
}

pub(crate) fn within<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    let [low, high, value] = [range.start(), range.end(), &value].map(|number| brief(number.to_string()));
    Err(Error::parameter(name, format!("must be from {low} to {high}, but is {value}")))
}

/// A `number` with an exponent in place of a long run of zeros.
fn brief(number: String) -> String {
    match number.parse::<f64>() {
        Ok(value) if number.contains("000000000") && number.len() > 12 => format!("{value:e}"),
        _ => number,
    }
}
