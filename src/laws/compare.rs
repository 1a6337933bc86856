//! Comparisons that name both sides when they fail. NaN fails them all.

use crate::{error::Result, math::stats::Estimate};
use approx::relative_eq;
use std::cell::RefCell;

/// The relative error that rounding may leave in a closed form.
const ROUNDING: f64 = 1e-12;
/// A true law strays this many standard errors once in 25 million tries.
pub(super) const STANDARD_ERRORS: f64 = 5.5;
/// An event that is due this often is missed once in three million tries.
const UNSEEN_EVENTS: f64 = 15.0;

/// A number, and what to call it.
type Named<'a> = (&'a str, f64);

/// How near to failing the comparisons in one case came.
pub(super) struct Margins {
    pub difference: f64,
    /// The difference as a share of both sides.
    pub ratio: f64,
    /// The two sides that had the least difference.
    pub comparison: String,
}

thread_local! {
    /// Present during [`measured`] work. A comparison returns only whether it held, so that `?` can chain it.
    static MARGINS: RefCell<Option<Margins>> = const { RefCell::new(None) };
}

/// Does `work`, and measures the comparisons that it makes.
pub(super) fn measured<T>(work: impl FnOnce() -> T) -> (T, Margins) {
    let none = || Margins { difference: f64::INFINITY, ratio: f64::INFINITY, comparison: String::new() };
    let outer = MARGINS.replace(Some(none()));
    (work(), MARGINS.replace(outer).unwrap_or_else(none))
}

fn note(difference: f64, (name, value): Named<'_>, (other_name, other): Named<'_>) {
    MARGINS.with_borrow_mut(|margins| {
        let Some(margins) = margins else { return };
        margins.ratio = margins.ratio.min(difference / (value.abs() + other.abs()));
        if difference < margins.difference {
            (margins.difference, margins.comparison) =
                (difference, format!("{name} is {value:?}, and {other_name} is {other:?}"));
        }
    });
}

/// Whether one named number is at most another, give or take `slack` and a relative 1e-12.
pub fn at_most((name, value): Named<'_>, (other_name, other): Named<'_>, slack: f64) -> Result<(), String> {
    note(other + slack - value, (name, value), (other_name, other));
    if value <= other || is_close(value, other, slack) {
        return Ok(());
    }
    Err(format!("{name} is {value:?}, but should be at most {other_name}, {other:?}"))
}

/// Whether two named numbers are equal, give or take `slack` and a relative 1e-12.
pub fn equal((name, value): Named<'_>, (other_name, other): Named<'_>, slack: f64) -> Result<(), String> {
    note(slack - (value - other).abs(), (name, value), (other_name, other));
    if is_close(value, other, slack) {
        Ok(())
    } else {
        Err(format!("{name} is {value:?}, but {other_name} is {other:?}"))
    }
}

fn is_close(value: f64, other: f64, slack: f64) -> bool {
    relative_eq!(value, other, epsilon = slack.max(f64::MIN_POSITIVE), max_relative = ROUNDING)
}

/// Whether the mean of `draws` agrees with a named number. An event too rare to be among them would have
/// been about `reach` in size.
pub(super) fn averages(name: &str, draws: &[f64], expected: Named<'_>, reach: f64, slack: f64) -> Result<(), String> {
    let Estimate { mean, se } = Estimate::of(draws.iter().copied());
    let noise = STANDARD_ERRORS * se + UNSEEN_EVENTS * reach / draws.len() as f64;
    equal((&format!("{name} in {} draws", draws.len()), mean), expected, noise + slack)
}
