//! How each law fared.

use super::{Reached, Verdict};
use std::fmt;

/// How one law fared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding<B> {
    /// What the law says.
    pub law: &'static str,
    /// Whether it held, and if not, where and by how much it failed.
    pub verdict: Verdict<Reached<B>>,
}

/// How each law fared, for a model whose beliefs are `B`. It prints as a line a law.
#[derive(Clone, Debug)]
#[must_use = "a failed law is no error; ask whether all held"]
pub struct Findings<B>(pub(super) Vec<Finding<B>>);

impl<B> Findings<B> {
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
        self.0.iter().try_for_each(|Finding { law, verdict }| writeln!(f, "{law}: {verdict}"))
    }
}
