//! Testing one statement on many cases.

use crate::error::{Error, Result, within};
use proptest::{
    strategy::Strategy,
    test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner},
};
use std::fmt;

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

impl<T> Verdict<T> {
    /// The case in which the claim is false, if one was found.
    pub fn counterexample(&self) -> Option<&T> {
        match self {
            Self::Held { .. } => None,
            Self::Failed { counterexample, .. } => Some(counterexample),
        }
    }
}

impl<T: fmt::Debug> fmt::Display for Verdict<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Held { cases: 1 } => write!(f, "held on 1 case"),
            Self::Held { cases } => write!(f, "held on {cases} cases"),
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
    let config = Config {
        cases: within("cases", cases.count, 1..=1_000_000)?,
        rng_seed: RngSeed::Fixed(cases.seed),
        max_shrink_iters: cases.count.saturating_mul(8).max(64),
        failure_persistence: None,
        ..Config::default()
    };
    let test = |case| holds(&case).objection().map_or(Ok(()), |reason| Err(TestCaseError::fail(reason)));
    match TestRunner::new(config).run(&strategy, test) {
        Ok(()) => Ok(Verdict::Held { cases: cases.count }),
        Err(TestError::Fail(reason, counterexample)) => {
            Ok(Verdict::Failed { counterexample, reason: reason.to_string() })
        }
        Err(TestError::Abort(cause)) => {
            Err(Error::Unsupported(format!("the strategy gave too few cases ({cause}); filter less strictly")))
        }
    }
}
