//! The laws of a finite model's outcomes, and of its optimum.

use super::{
    Cases, Finding, Findings, History, Reached, at_most, claim,
    compare::averages,
    equal,
    law::{Examiner, Law, Ruling},
};
use crate::{
    error::Result,
    exact::{self, Solution},
    mdp::{Action, Finite, Voi},
    policies::{Bmps, Random},
    policy::{GREEDY, Policy},
};
use proptest::strategy::Just;

const DRAWS: usize = 4000;

pub(super) fn examine<M: Voi + Finite>(examiner: &Examiner<'_, M>) -> Result<Findings<M::Belief>> {
    let of_outcomes = examiner.examine([
        Law::new("outcome probabilities sum to 1", outcomes_are_a_distribution),
        Law::new("myopic VOI is the rise in stop value over the outcomes", myopic_follows_the_outcomes),
        Law::new("transitions follow the outcome probabilities", transitions_follow_the_outcomes).costly(),
    ])?;
    // Faulty outcomes leave no optimum to examine.
    if !of_outcomes.all_held() {
        return Ok(of_outcomes);
    }
    let optimum = &exact::solve(examiner.mdp)?;
    let of_optimum = examiner.examine([
        Law::new("myopic − cost ≤ Q* − stop value ≤ full − cost", |examiner, belief| {
            action_values_are_bounded(examiner, belief, optimum)
        }),
        Law::new("the optimum goes on while myopic VOI exceeds the cost", |examiner, belief| {
            optimum_goes_on(examiner, belief, optimum)
        }),
    ])?;
    let prior = Just(Reached { belief: examiner.mdp.initial_belief(), history: History::default() });
    let once = Cases { count: 1, ..examiner.cases };
    let verdict = claim(prior, once, |prior| optimum_is_unbeaten(examiner, &prior.belief, optimum))?;
    Ok(of_outcomes.and(of_optimum).and(Findings(vec![Finding { law: "no policy beats the optimum", verdict }])))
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

fn optimum_is_unbeaten<M: Voi + Finite>(
    examiner: &Examiner<'_, M>,
    prior: &M::Belief,
    optimum: &Solution<M>,
) -> Ruling {
    let (mdp, slack, value) = (examiner.mdp, examiner.slack(prior), ("the optimum", optimum.value()));
    let reward = |policy: &dyn Policy<M>| exact::reward(mdp, policy).map_err(|error| error.to_string());
    equal(("the reward of the optimal policy", reward(optimum)?), value, slack)?;
    at_most(("the reward of a random policy", reward(&Random::new(3))?), value, slack)?;
    [[1.0, 0.0, 0.0], [0.5, 0.3, 0.2]].into_iter().try_for_each(|weights| {
        let policy = Bmps::new(weights, 0.0, GREEDY).map_err(|error| error.to_string())?;
        at_most((&format!("the reward of {policy:?}"), reward(&policy)?), value, slack)
    })
}
