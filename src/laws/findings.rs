//! How each law fared.

use super::{History, Reached, Verdict};
use crate::mdp::MetalevelMdp;
use std::fmt;

/// How one law fared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding<B> {
    /// What the law says.
    pub law: &'static str,
    /// The methods to check if it fails.
    pub methods: &'static str,
    /// Whether it held, and if not, where and by how much it failed.
    pub verdict: Verdict<Reached<B>>,
}

/// How each law fared, for a model whose beliefs are `B`. It prints as a line a law.
#[derive(Clone, Debug)]
#[must_use = "a failed law is no error; ask whether all held"]
pub struct Findings<B>(pub(super) Vec<Finding<B>>);

impl<B> Findings<B> {
    /// The finding of a `law` that concerns all of `mdp`, and so is tried once.
    pub(super) fn of_prior<M: MetalevelMdp<Belief = B>>(
        mdp: &M,
        law: &'static str,
        methods: &'static str,
        ruling: Result<(), String>,
    ) -> Self {
        let counterexample = Reached { belief: mdp.initial_belief(), history: History::default() };
        let held = Verdict::Held { cases: 1, closest: None };
        let verdict = ruling.map_or_else(|reason| Verdict::Failed { counterexample, reason }, |()| held);
        Self(vec![Finding { law, methods, verdict }])
    }

    /// Every law that was tried.
    pub fn laws(&self) -> &[Finding<B>] {
        &self.0
    }

    /// The laws that failed. One fault often breaks several.
    pub fn failures(&self) -> impl Iterator<Item = &Finding<B>> {
        self.0.iter().filter(|finding| finding.verdict.counterexample().is_some())
    }

    /// Whether no law failed.
    pub fn all_held(&self) -> bool {
        self.failures().next().is_none()
    }

    /// These findings, and then the `others`.
    pub fn and(mut self, others: Self) -> Self {
        self.0.extend(others.0);
        self
    }
}

impl<B: fmt::Debug> fmt::Display for Findings<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|finding| writeln!(f, "{finding}"))
    }
}

impl<B: fmt::Debug> fmt::Display for Finding<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.law, self.verdict)?;
        self.verdict.counterexample().map_or(Ok(()), |_| write!(f, "\n    check {}", self.methods))
    }
}
