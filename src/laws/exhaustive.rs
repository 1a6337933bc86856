//! Testing a statement in every belief of a finite model.

use super::{History, Judgement, Reached, Verdict, claim::objection, reachable::take};
use crate::{
    error::{Error, Result},
    exact::{Budget, Everything, MAX_BELIEFS, outcomes},
    mdp::Finite,
};
use std::collections::{HashSet, VecDeque};

/// The seeds that are tried for one that gives an outcome.
const SEEDS: u64 = 10_000_000;

/// The last step to a belief.
struct Link {
    from: usize,
    computation: u32,
    outcome: u32,
}

/// Tests whether a statement `holds` in every belief that `mdp` can reach, which proves it for that model.
/// A counterexample has the shortest history there is. It is an error if there are over
/// [`MAX_BELIEFS`](crate::exact::MAX_BELIEFS).
///
/// ```
/// use metamdp::laws::{self, Verdict};
/// use metamdp::{Bernoulli, Stopping, Voi};
/// let mdp = Stopping::new(Bernoulli::UNIFORM, 0.01, 29)?;
/// let verdict = laws::exhaust(&mdp, |belief| mdp.voi_full(belief) < 0.5 + 1e-12)?;
/// assert!(matches!(verdict, Verdict::Proved { beliefs: 465, .. }));
/// # Ok::<(), metamdp::Error>(())
/// ```
pub fn exhaust<M: Finite, J: Judgement>(
    mdp: &M,
    holds: impl Fn(&M::Belief) -> J,
) -> Result<Verdict<Reached<M::Belief>>> {
    everywhere(mdp, &|belief| holds(belief).objection())
}

pub(super) fn everywhere<M: Finite>(
    mdp: &M,
    judge: &dyn Fn(&M::Belief) -> Option<String>,
) -> Result<Verdict<Reached<M::Belief>>> {
    let (graph, prior) = (Everything { mdp, merges: false }, mdp.initial_belief());
    let mut budget = Budget::new(mdp, "Trying every belief", MAX_BELIEFS);
    let (mut seen, mut links) = (HashSet::from([mdp.key(&prior)]), Vec::new());
    // Beliefs are numbered as they are found, the prior as 0 and each other as one more than its link.
    let (mut queue, mut number) = (VecDeque::from([prior]), 0);
    while let Some(belief) = queue.pop_front() {
        if let Some(reason) = objection(&|| judge(&belief)) {
            return Ok(Verdict::Failed { counterexample: retraced(mdp, &links, number)?, reason });
        }
        for (computation, offered) in (0..).zip(mdp.computations(&belief)) {
            for (outcome, (next, _)) in (0..).zip(outcomes(mdp, &belief, offered)?) {
                if seen.insert(mdp.key(&next)) {
                    budget.visit(&graph)?;
                    links.push(Link { from: number, computation, outcome });
                    queue.push_back(next);
                }
            }
        }
        number += 1;
    }
    Ok(Verdict::Proved { beliefs: number })
}

/// The belief with this `number`, and seeds that lead to it.
fn retraced<M: Finite>(mdp: &M, links: &[Link], number: usize) -> Result<Reached<M::Belief>> {
    let link = |number: usize| links.get(number.checked_sub(1)?);
    let way: Vec<_> = std::iter::successors(link(number), |last| link(last.from)).collect();
    let (mut belief, mut steps) = (mdp.initial_belief(), Vec::new());
    for link in way.into_iter().rev() {
        let position = link.computation as usize;
        let mut offers = mdp.computations(&belief).skip(position).map(|offered| outcomes(mdp, &belief, offered));
        let (wanted, _) = offers.next().transpose()?.unwrap_or_default().swap_remove(link.outcome as usize);
        drop(offers);
        let leads_there = |&seed: &u64| {
            let mut next = belief.clone();
            take(mdp, &mut next, (position, seed));
            mdp.key(&next) == mdp.key(&wanted)
        };
        let seed = (0..SEEDS).find(leads_there).ok_or_else(|| {
            Error::Model(format!("the claim fails at or after {wanted:?}, an outcome that `transition` never gave"))
        })?;
        steps.push((position, seed));
        belief = wanted;
    }
    Ok(Reached { belief, history: History(steps) })
}
