//! Every policy that suits a model, beside its optimum.

use super::{Options, PolicyChoice, PolicyName, Problem};
use crate::{
    error::{Error, Result},
    exact::Optimum,
    files::Table,
    math::stats::Estimate,
    observer::Progress,
};
use serde::Serialize;
use std::fmt;

/// The episodes for each policy, by default.
const ROLLOUTS: u64 = 100_000;
const UNSUITED: &str = "it does not serve this model";

/// Policies beside the optimum and the bound.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Benchmark {
    /// The optimum, if the optimal policy took part.
    pub optimum: Option<Optimum>,
    /// A reward that no policy exceeds, if the model has such a bound.
    pub upper_bound: Option<f64>,
    /// The policies that took part.
    pub policies: Vec<Entrant>,
    /// Those that could not.
    pub left_out: Vec<LeftOut>,
}

/// One policy of a [`Benchmark`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entrant {
    /// Which.
    pub policy: PolicyName,
    /// The budget that did best in pilot runs, if it has one.
    pub budget: Option<usize>,
    /// The stop value less the costs.
    pub reward: Estimate,
    /// The reward as a share of the optimum, if that is known and positive.
    pub share_of_optimum: Option<f64>,
    /// The reward as a share of the upper bound, likewise.
    pub share_of_bound: Option<f64>,
    /// The number of computations.
    pub samples: Estimate,
    /// The number of unbroken runs of computations on one item.
    pub fixations: Estimate,
}

/// A policy that cannot serve a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Which.
    pub policy: PolicyName,
    /// Why.
    pub reason: String,
}

/// What `work` gives, or why this model is beyond it.
pub(super) fn if_possible<T>(work: Result<T>) -> Result<Result<T, String>> {
    match work {
        Err(Error::Unsupported(why) | Error::TooLarge(why)) => Ok(Err(why)),
        other => other.map(Ok),
    }
}

impl Problem {
    /// Measures these `policies`, or every one if there are none, each on 100,000 episodes by default. Those that
    /// can take a softmax do so if there is a `beta`.
    pub fn benchmark(&self, policies: &[PolicyName], beta: Option<f64>, options: Options) -> Result<Benchmark> {
        let progress = Progress::start("Evaluating", entrants(policies).count() as u64);
        self.compete(policies, beta, options.rollouts(options.rollouts.unwrap_or(ROLLOUTS)), &progress)
    }

    /// Takes a step of `progress` for each of the [`entrants`].
    pub(super) fn compete(
        &self,
        policies: &[PolicyName],
        beta: Option<f64>,
        options: Options,
        progress: &Progress,
    ) -> Result<Benchmark> {
        // Bad settings are reported before any solver runs.
        self.team(&PolicyChoice { beta, ..PolicyName::Myopic.into() }, options)?;
        policies.iter().try_for_each(|&policy| self.check_choice(&policy.into()))?;
        let upper_bound = if_possible(self.upper_bound())?.ok().flatten();
        let mut results = Benchmark { optimum: None, upper_bound, policies: Vec::new(), left_out: Vec::new() };
        for policy in entrants(policies) {
            let choice = PolicyChoice { beta: beta.filter(|_| !policy.has_budget()), ..policy.into() };
            match if self.tasks.offers(policy) {
                if_possible(self.team(&choice, options))?
            } else {
                Err(UNSUITED.into())
            } {
                Err(reason) => results.left_out.push(LeftOut { policy, reason }),
                Ok((PolicyChoice { budget, .. }, team)) => {
                    let measured = self.simulate(&team, &[], options)?;
                    results.optimum = results.optimum.or(team.optimum);
                    // A share of a reward that is not positive means nothing.
                    let share = |whole: Option<f64>| {
                        whole.filter(|&whole| whole > 0.0).map(|whole| measured.reward.mean / whole)
                    };
                    results.policies.push(Entrant {
                        policy,
                        budget,
                        reward: measured.reward,
                        share_of_optimum: share(results.optimum.map(|optimum| optimum.value)),
                        share_of_bound: share(upper_bound),
                        samples: measured.samples,
                        fixations: measured.fixations,
                    });
                }
            }
            progress.advance(1)?;
        }
        Ok(results)
    }
}

/// The `chosen` policies, or all, with the optimal one first.
pub(super) fn entrants(chosen: &[PolicyName]) -> impl Iterator<Item = PolicyName> {
    PolicyName::ALL.iter().map(|policy| policy.0).filter(|policy| chosen.is_empty() || chosen.contains(policy))
}

impl fmt::Display for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.optimum.iter().try_for_each(|optimum| writeln!(f, "The optimum is {optimum}"))?;
        self.upper_bound.iter().try_for_each(|bound| writeln!(f, "No policy earns more than {bound:.5}"))?;
        let by_bound = self.optimum.is_none() && self.upper_bound.is_some();
        let share = if by_bound { "share of bound" } else { "share of optimum" };
        let mut table = Table::new(["policy", "reward", share, "samples", "fixations", "budget"]);
        for entrant in &self.policies {
            let share = if by_bound { entrant.share_of_bound } else { entrant.share_of_optimum };
            let share = share.map(|share| format!("{:.1}%", 100.0 * share));
            let [samples, fixations] =
                [entrant.samples, entrant.fixations].map(|mean| format!("{:.2}", mean.mean).into());
            let name = entrant.policy.to_string();
            table.push([name.into(), entrant.reward.into(), share.into(), samples, fixations, entrant.budget.into()]);
        }
        writeln!(f, "{}{table}", if self.optimum.is_some() || by_bound { "\n" } else { "" })?;
        let mut explained = self.left_out.iter().filter(|left_out| left_out.reason != UNSUITED);
        explained.try_for_each(|LeftOut { policy, reason }| writeln!(f, "Left out {policy}: {reason}"))
    }
}
