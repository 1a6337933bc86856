//! Property tests for models, and for claims about them.
//!
//! [`check`] tests that a model obeys the laws that every metalevel MDP must, and [`claim()`] tests a statement
//! of your own. Both try beliefs that the model can reach, and shrink a failure to a minimal history. [`search()`] climbs
//! towards a rare counterexample, [`over_models`] lets a claim range over settings, and [`exhaust`] proves one.
//!
//! ```
//! use metamdp::laws::{self, Cases, Verdict};
//! use metamdp::{Costs, Gaussian, Sample, Selection, Voi};
//! let mdp = Selection::new(vec![Gaussian::standard(2.0)?; 2], Costs::new(0.01, 0.0)?, 50)?;
//! assert!(laws::check(&mdp, Cases::new(50, 1))?.all_held());
//!
//! let verdict = laws::claim(laws::reachable(&mdp, 20), Cases::new(200, 1), |case| {
//!     let items = mdp.voi_item(&case.belief, Sample(0)) + mdp.voi_item(&case.belief, Sample(1));
//!     laws::at_most(("full VOI", mdp.voi_full(&case.belief)), ("the sum of item VOIs", items), 0.0)
//! })?;
//! assert!(matches!(verdict, Verdict::Failed { .. }), "{verdict}");
//! # Ok::<(), metamdp::Error>(())
//! ```

mod claim;
mod compare;
mod exhaustive;
mod features;
mod findings;
mod items;
mod law;
mod optimum;
mod reachable;
mod search;
mod shrink;
mod simulated;
mod tables;
mod whole;

pub use claim::{Cases, Closest, Judgement, Verdict, claim};
pub use compare::{at_most, equal};
pub use exhaustive::exhaust;
pub use findings::{Finding, Findings};
/// The version that [`reachable`] and [`claim`] use, for building strategies of your own.
pub use proptest;
pub use reachable::{
    History, Reachable, Reached, Situation, bernoulli_models, gaussian_models, over_models, reachable,
};
pub use search::search;
pub use whole::{Cost, check_costs};

use crate::{
    error::Result,
    exact,
    item::{FiniteItem, ItemBelief},
    mdp::{Finite, Voi},
    models::{Gaussian, Selection, SelectionBelief},
};
use law::Examiner;

/// The most sequences of outcomes, in any order, in a model that [`check_finite`] solves.
const SOLVED_BELIEFS: f64 = 50_000.0;

/// Checks every law of a [`Selection`]: the order of the VOI features, their meaning, the agreement of the
/// item's methods with one another and with Bayes' rule, the behaviour of BMPS, and the accuracy of its tables.
pub fn check<I: ItemBelief>(mdp: &Selection<I>, cases: Cases) -> Result<Findings<SelectionBelief<I>>> {
    let examiner = Examiner::new(mdp, cases, items::scale)?;
    let findings = examiner.examine(features::laws().into_iter().chain(items::laws()).collect())?;
    // The tables of a broken model would only repeat its faults.
    if findings.all_held() { tables::examine(&examiner, findings) } else { Ok(findings) }
}

/// As [`check`], and then [`check_optimum`] with the sample limit cut so that the model is solved at once.
pub fn check_finite<I: FiniteItem>(mdp: &Selection<I>, cases: Cases) -> Result<Findings<SelectionBelief<I>>> {
    let outcomes = mdp.priors().iter().map(|prior| prior.observations().count()).sum::<usize>() as f64;
    let sizes = (1..=mdp.max_samples().min(20)).scan(1.0, |size, samples| {
        *size *= outcomes / samples as f64 + 1.0;
        Some(*size)
    });
    let limit = sizes.take_while(|&size| size <= SOLVED_BELIEFS).count().max(mdp.max_samples().min(1));
    let short = Selection::new(mdp.priors().to_vec(), mdp.costs()[0], limit)?.with_item_costs(mdp.costs())?;
    let findings = check(mdp, cases)?.and(check_optimum(&short, cases)?);
    if !findings.all_held() {
        return Ok(findings);
    }
    let optimum = |mdp: &Selection<I>| Ok(exact::solve(mdp)?.optimum());
    Ok(findings.and(whole::of_selection(&short, optimum)?).and(whole::of_bound(&short, optimum(&short)?, cases.seed)?))
}

/// As [`check`], and then the laws of the optimum for two items like the first.
pub fn check_gaussian(mdp: &Selection<Gaussian>, cases: Cases) -> Result<Findings<SelectionBelief<Gaussian>>> {
    Ok(check(mdp, cases)?.and(whole::of_gaussians(mdp, cases.seed)?))
}

/// Checks the laws of any model with VOI features, such as one that is no [`Selection`]. The meaning of the
/// features is tested by simulation, so utilities must have a finite variance.
pub fn check_mdp<M: Voi>(mdp: &M, cases: Cases) -> Result<Findings<M::Belief>> {
    Examiner::new(mdp, cases, law::prior_scale)?
        .examine(features::laws().into_iter().chain(simulated::laws()).collect())
}

/// Checks the laws of a [`Finite`] model's outcomes and of its optimum. It is an error if the model is too
/// large to [solve](crate::exact::solve).
pub fn check_optimum<M: Voi + Finite>(mdp: &M, cases: Cases) -> Result<Findings<M::Belief>> {
    optimum::examine(&Examiner::new(mdp, cases, law::prior_scale)?)
}

/// Checks only the laws of a [`Finite`] model's outcomes, which serves a model of any size.
pub fn check_outcomes<M: Voi + Finite>(mdp: &M, cases: Cases) -> Result<Findings<M::Belief>> {
    optimum::examine_outcomes(&Examiner::new(mdp, cases, law::prior_scale)?)
}

/// Checks the laws of the features, outcomes and optimum in every belief that `mdp` can reach, which proves them
/// for that model. The few that simulate still take their share of `cases`.
pub fn prove<M: Voi + Finite>(mdp: &M, cases: Cases) -> Result<Findings<M::Belief>> {
    let examiner = Examiner::new(mdp, cases, law::prior_scale)?.exhaustive();
    Ok(examiner.examine(features::laws())?.and(optimum::examine(&examiner)?))
}
