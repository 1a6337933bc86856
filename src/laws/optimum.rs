//! The laws of a finite model's outcomes, and of its optimum.

use super::{
    Findings, at_most,
    compare::{STANDARD_ERRORS, averages},
    equal,
    law::{Examiner, Law, Ruling},
};
use crate::{
    engine::{Batch, Worlds, evaluate},
    error::{Error, Result},
    exact::{self, Solution},
    mdp::{Action, Finite, Voi},
    policies::{Bmps, Random},
    policy::{GREEDY, Policy},
};
use std::collections::HashMap;

const DRAWS: usize = 4000;
/// A policy that reaches more beliefs than this is simulated.
const SUMMED_BELIEFS: usize = 200_000;
const KEYS: &str = "`key`, `symmetric_key`, `parts` and `outcomes`";

pub(super) fn examine<M: Voi + Finite>(examiner: &Examiner<'_, M>) -> Result<Findings<M::Belief>> {
    let of_outcomes = examine_outcomes(examiner)?;
    // Faulty outcomes leave no optimum to examine.
    if !of_outcomes.all_held() {
        return Ok(of_outcomes);
    }
    let optimum = &exact::solve(examiner.mdp)?;
    let of_optimum = examiner.examine(vec![
        Law::new("myopic − cost ≤ Q* − stop value ≤ full − cost", KEYS, |examiner, belief| {
            action_values_are_bounded(examiner, belief, optimum)
        }),
        Law::new("the optimum goes on while myopic VOI exceeds the cost", KEYS, |examiner, belief| {
            optimum_goes_on(examiner, belief, optimum)
        }),
        Law::new(
            "the optimal policy's expected cost is at most full VOI",
            "`voi_full` and `cost`",
            |examiner, belief| {
                let spent = ("the expected cost", expected_cost(examiner.mdp, belief, optimum));
                at_most(spent, ("full VOI", examiner.mdp.voi_full(belief)), examiner.slack(belief))
            },
        )
        .costly(),
    ])?;
    let unbeaten =
        Findings::of_prior(examiner.mdp, "no policy beats the optimum", KEYS, is_unbeaten(examiner, optimum)?);
    Ok(of_outcomes.and(of_optimum).and(unbeaten))
}

pub(super) fn examine_outcomes<M: Voi + Finite>(examiner: &Examiner<'_, M>) -> Result<Findings<M::Belief>> {
    examiner.examine(vec![
        Law::new(
            "outcome probabilities sum to 1",
            "`outcomes`, or an item's `observations`",
            outcomes_are_a_distribution,
        ),
        Law::new(
            "myopic VOI is the rise in stop value over the outcomes",
            "`voi_myopic` and `outcomes`",
            myopic_follows_the_outcomes,
        ),
        Law::new(
            "transitions follow the outcome probabilities",
            "`transition`, `outcomes` and `key`",
            transitions_follow_the_outcomes,
        )
        .costly(),
    ])
}

fn outcomes_are_a_distribution<M: Finite>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    examiner.each_computation(belief, |computation| {
        let probabilities = || examiner.mdp.outcomes(belief, computation).map(|(_, probability)| probability);
        probabilities().try_for_each(|probability| at_most(("zero", 0.0), ("a probability", probability), 0.0))?;
        equal(("the sum of the probabilities", probabilities().sum()), ("certainty", 1.0), 1e-9)
    })
}

fn myopic_follows_the_outcomes<M: Voi + Finite>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    let (mdp, now) = (examiner.mdp, examiner.mdp.stop_value(belief));
    examiner.each_computation(belief, |computation| {
        let rise = mdp.outcomes(belief, computation).map(|(next, chance)| chance * (mdp.stop_value(&next) - now)).sum();
        equal(("myopic VOI", mdp.voi_myopic(belief, computation)), ("the expected rise", rise), examiner.slack(belief))
    })
}

fn transitions_follow_the_outcomes<M: Finite>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    let mdp = examiner.mdp;
    examiner.each_computation(belief, |computation| {
        let rng = &mut examiner.rng();
        let reached: Vec<M::Key> = (0..DRAWS).map(|_| mdp.key(&examiner.after(belief, computation, rng))).collect();
        let outcomes: Vec<_> =
            mdp.outcomes(belief, computation).map(|(next, chance)| (mdp.key(&next), next, chance)).collect();
        outcomes.iter().try_for_each(|(key, next, _)| {
            let chance = outcomes.iter().filter(|outcome| outcome.0 == *key).map(|outcome| outcome.2).sum();
            let hits: Vec<f64> = reached.iter().map(|other| f64::from(other == key)).collect();
            averages(&format!("the share of {next:?}"), &hits, ("its probability", chance), 1.0, 0.0)
        })
    })
}

fn action_values_are_bounded<M: Voi + Finite>(
    examiner: &Examiner<'_, M>,
    belief: &M::Belief,
    optimum: &Solution<M>,
) -> Ruling {
    let (mdp, slack) = (examiner.mdp, examiner.slack(belief));
    let values = optimum.action_values(mdp, belief).ok_or("transitions lead here, but no outcome does")?;
    values.into_iter().try_for_each(|(action, value)| {
        let Action::Compute(computation) = action else { return Ok(()) };
        let name = format!("Q* of {computation:?}, less the stop value and before the cost");
        let gain = (&*name, value - mdp.stop_value(belief) + mdp.cost(belief, computation));
        at_most(("myopic VOI", mdp.voi_myopic(belief, computation)), gain, slack)?;
        at_most(gain, ("full VOI", mdp.voi_full(belief)), slack)
    })
}

fn optimum_goes_on<M: Voi + Finite>(examiner: &Examiner<'_, M>, belief: &M::Belief, optimum: &Solution<M>) -> Ruling {
    let mdp = examiner.mdp;
    if optimum.act(mdp, belief, &mut examiner.rng()) != Action::Stop {
        return Ok(());
    }
    examiner.each_computation(belief, |computation| {
        let myopic = ("myopic VOI where the optimum stops", mdp.voi_myopic(belief, computation));
        at_most(myopic, ("the cost", mdp.cost(belief, computation)), examiner.slack(belief))
    })
}

/// What the optimal policy spends from `belief` on. Hay et al. (2012) bound it: the policy earns at least the
/// stop value, and stops with no more than that plus full VOI.
fn expected_cost<M: Finite>(mdp: &M, belief: &M::Belief, optimum: &Solution<M>) -> f64 {
    let (mut layer, mut spent) = (vec![(belief.clone(), 1.0)], 0.0);
    while !layer.is_empty() {
        let (mut next, mut positions) = (Vec::<(M::Belief, f64)>::new(), HashMap::new());
        for (belief, probability) in layer {
            let actions = optimum.probabilities(mdp, &belief).unwrap_or_default();
            let Some(&(Action::Compute(computation), _)) = actions.iter().find(|action| action.1 > 0.0) else {
                continue;
            };
            spent += probability * mdp.cost(&belief, computation);
            for (reached, chance) in mdp.outcomes(&belief, computation) {
                let position = *positions.entry(mdp.symmetric_key(&reached)).or_insert(next.len());
                next.extend((position == next.len()).then_some((reached, 0.0)));
                next[position].1 += probability * chance;
            }
        }
        layer = next;
    }
    spent
}

fn is_unbeaten<M: Voi + Finite>(examiner: &Examiner<'_, M>, optimum: &Solution<M>) -> Result<Ruling> {
    let (mdp, value) = (examiner.mdp, ("the optimum", optimum.value()));
    let slack = examiner.slack(&mdp.initial_belief());
    let reward = |policy: &dyn Policy<M>| match exact::reward_within(mdp, policy, SUMMED_BELIEFS) {
        Err(Error::TooLarge(_)) => {
            let reward = evaluate(mdp, policy, Worlds::Prior, Batch::new(DRAWS as u64, examiner.cases.seed))?.reward;
            Ok((reward.mean, slack + STANDARD_ERRORS * reward.se))
        }
        summed => Ok((summed?, slack)),
    };
    let (myopic, farsighted) = (Bmps::myopic(GREEDY)?, Bmps::new([0.5, 0.3, 0.2], 0.0, GREEDY)?);
    let rivals: [(&str, &dyn Policy<M>); 4] =
        [("optimal", optimum), ("random", &Random::new(3)), ("myopic", &myopic), ("BMPS", &farsighted)];
    for (name, policy) in rivals {
        let compare = if name == "optimal" { equal } else { at_most };
        let ruling = match reward(policy) {
            Ok((reward, slack)) => compare((&format!("the reward of the {name} policy"), reward), value, slack),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => Err(error.to_string()),
        };
        if ruling.is_err() {
            return Ok(ruling);
        }
    }
    Ok(Ok(()))
}
