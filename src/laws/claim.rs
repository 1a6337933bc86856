//! Testing one statement on many cases.

use crate::{
    error::{Error, Result, within},
    observer::Progress,
};
use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::{Config, RngSeed, TestRunner},
};
use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

/// The most cases that are tried in shrinking, which only a strategy that never settles comes near.
const MAX_SHRINKS: usize = 1_000_000;

/// How many cases to try, and on which random numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cases {
    pub(super) count: u32,
    pub(super) seed: u64,
    pub(super) tolerance: f64,
}

impl Cases {
    /// So many cases, from 1 to a million. Laws that simulate or nest integrals take a share of them.
    pub fn new(count: u32, seed: u64) -> Self {
        Self { count, seed, tolerance: 1e-7 }
    }

    /// Sets the error that the laws allow in a numerical integral, as a share of the widest item's spread or,
    /// in other models, of the prior's full VOI. The default is 1e-7.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    pub(super) fn checked(self) -> Result<Self> {
        within("cases", self.count, 1..=1_000_000)?;
        within("tolerance", self.tolerance, 0.0..=1.0)?;
        Ok(self)
    }
}

/// What a claim returns for a case: a `bool`, or a `Result` whose error says what went wrong.
pub trait Judgement {
    /// Why the claim does not hold, if it does not.
    fn objection(self) -> Option<String>;
}

impl Judgement for bool {
    fn objection(self) -> Option<String> {
        (!self).then(|| "the claim is false".into())
    }
}

impl<E: fmt::Display> Judgement for Result<(), E> {
    fn objection(self) -> Option<String> {
        self.err().map(|error| error.to_string())
    }
}

/// How a claim fared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict<T> {
    /// No counterexample was found, which is evidence and not proof.
    #[non_exhaustive]
    Held {
        /// The number of cases tried.
        cases: u32,
        /// How near to failing it came, if it was [searched](super::search()).
        closest: Option<Closest<T>>,
    },
    /// It holds in every belief that the model can reach, which is a proof for that model.
    #[non_exhaustive]
    Proved {
        /// The number of those beliefs.
        beliefs: usize,
    },
    /// The claim is false.
    #[non_exhaustive]
    Failed {
        /// The simplest case found.
        counterexample: T,
        /// What went wrong in it.
        reason: String,
    },
}

/// The case in which a claim came nearest to failing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Closest<T> {
    /// The case.
    pub case: T,
    /// How far its tightest comparison was from failing.
    pub margin: f64,
    /// Both sides of that comparison.
    pub comparison: String,
}

impl<T> Verdict<T> {
    /// The case in which the claim is false, if one was found.
    pub fn counterexample(&self) -> Option<&T> {
        match self {
            Self::Held { .. } | Self::Proved { .. } => None,
            Self::Failed { counterexample, .. } => Some(counterexample),
        }
    }
}

impl<T: fmt::Debug> fmt::Display for Verdict<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Held { cases, closest } => {
                write!(f, "held on {cases} case{}", if *cases == 1 { "" } else { "s" })?;
                closest.iter().try_for_each(|Closest { case, margin, comparison }| {
                    write!(f, ", at the closest by {margin:.3e}: {comparison}\n    in {case:?}")
                })
            }
            Self::Proved { beliefs } => write!(f, "proved for this model, in all {beliefs} beliefs that it can reach"),
            Self::Failed { counterexample, reason } => write!(f, "FAILED: {reason}\n    in {counterexample:?}"),
        }
    }
}

/// Tests whether a statement `holds` for the values of `strategy`, such as [`reachable`](super::reachable)
/// beliefs. A panic counts as a failure.
pub fn claim<S: Strategy, J: Judgement>(
    strategy: S,
    cases: Cases,
    holds: impl Fn(&S::Value) -> J,
) -> Result<Verdict<S::Value>> {
    let progress = Progress::start("Testing", cases.checked()?.count.into());
    test(&strategy, cases, &|case| holds(case).objection(), &progress)
}

/// As [`claim`], as part of a task whose steps are cases.
pub(super) fn test<S: Strategy>(
    strategy: &S,
    cases: Cases,
    objects: &dyn Fn(&S::Value) -> Option<String>,
    progress: &Progress,
) -> Result<Verdict<S::Value>> {
    let config = Config { rng_seed: RngSeed::Fixed(cases.seed), failure_persistence: None, ..Config::default() };
    let (mut runner, judge) = (TestRunner::new(config), |case: &S::Value| objection(&|| objects(case)));
    for _ in 0..cases.count {
        let tree = strategy.new_tree(&mut runner).map_err(|cause| {
            Error::Unsupported(format!("the strategy gave too few cases ({cause}); mend its ranges, or filter less"))
        })?;
        if let Some(reason) = judge(&tree.current()) {
            return shrunk(tree, reason, &judge, progress);
        }
        progress.advance(1)?;
    }
    Ok(Verdict::Held { cases: cases.count, closest: None })
}

/// What `judge` objects, or the message that it panics with.
pub(super) fn objection(judge: &dyn Fn() -> Option<String>) -> Option<String> {
    catch_unwind(AssertUnwindSafe(judge)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Some(message.unwrap_or("it panicked").into())
    })
}

/// The simplest failure in `tree`, whose current case fails for this `reason`.
pub(super) fn shrunk<T: ValueTree>(
    mut tree: T,
    mut reason: String,
    judge: &dyn Fn(&T::Value) -> Option<String>,
    progress: &Progress,
) -> Result<Verdict<T::Value>> {
    let (mut counterexample, mut has_failed) = (tree.current(), true);
    for _ in 0..MAX_SHRINKS {
        if !(if has_failed { tree.simplify() } else { tree.complicate() }) {
            break;
        }
        let case = tree.current();
        has_failed = judge(&case).map(|why| (counterexample, reason) = (case, why)).is_some();
        progress.advance(0)?;
    }
    Ok(Verdict::Failed { counterexample, reason })
}
