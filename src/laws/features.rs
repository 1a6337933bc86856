//! The laws of the VOI features and of BMPS that need nothing but the features.

use super::{
    at_most,
    compare::averages,
    law::{Examiner, Law, Ruling},
};
use crate::{
    error::HUGE,
    math::argmax::maximum,
    mdp::{Action, Belief, Voi},
    policies::Bmps,
    policy::{GREEDY, Policy},
};

const WEIGHTS: [f64; 3] = [0.3, 0.2, 0.5];
const DRAWS: usize = 4000;
const BOUNDS: &str = "`voi_full_bounds` and `voi_full`";

pub(super) fn laws<M: Voi>() -> Vec<Law<'static, M>> {
    vec![
        Law::new("every figure is finite, and no cost is negative", "the method that gives that figure", are_numbers),
        Law::new(
            "0 ≤ myopic ≤ n-sample ≤ item ≤ full VOI",
            "`voi_myopic`, `voi_samples`, `voi_item` and `voi_full`",
            are_ordered,
        ),
        Law::new("full VOI lies within its bounds", BOUNDS, is_bounded),
        Law::new("the short-cut acts as the plain policy does", BOUNDS, short_cut_is_plain),
        Law::new("Gumbel-max draws follow the softmax", BOUNDS, draws_follow_the_softmax).costly(),
    ]
}

fn are_numbers<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    let mdp = examiner.mdp;
    let finite = |name: &str, value: f64| if value.is_finite() { Ok(()) } else { Err(format!("{name} is {value}")) };
    belief.expected_utilities().try_for_each(|utility| finite("an expected utility", utility))?;
    finite("the stop value", mdp.stop_value(belief))?;
    examiner.each_computation(belief, |computation| {
        finite("myopic VOI", mdp.voi_myopic(belief, computation))?;
        finite("item VOI", mdp.voi_item(belief, computation))?;
        finite("the cost", mdp.cost(belief, computation))?;
        at_most(("zero", 0.0), ("the cost", mdp.cost(belief, computation)), 0.0)
    })?;
    finite("full VOI", mdp.voi_full(belief))
}

fn are_ordered<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    let (mdp, slack) = (examiner.mdp, examiner.slack(belief));
    let full = ("full VOI", mdp.voi_full(belief));
    examiner.each_computation(belief, |computation| {
        let myopic = ("myopic VOI", mdp.voi_myopic(belief, computation));
        at_most(("zero", 0.0), myopic, 0.0)?;
        let runs = [("1-sample VOI", 1), ("2-sample VOI", 2), ("7-sample VOI", 7)].into_iter();
        let runs = runs.filter_map(|(name, samples)| Some((name, mdp.voi_samples(belief, computation, samples)?)));
        let item = ("item VOI", mdp.voi_item(belief, computation));
        let chain: Vec<_> = [myopic].into_iter().chain(runs).chain([item, full]).collect();
        chain.windows(2).try_for_each(|pair| at_most(pair[0], pair[1], slack))
    })
}

fn is_bounded<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    let (full, (lower, upper)) = (("full VOI", examiner.mdp.voi_full(belief)), examiner.mdp.voi_full_bounds(belief));
    at_most(("its lower bound", lower), full, examiner.slack(belief))?;
    at_most(full, ("its upper bound", upper), examiner.slack(belief))
}

/// A policy whose best VOC in `belief` is about `margin`, so that full VOI decides whether it stops.
fn on_the_edge<M: Voi>(mdp: &M, belief: &M::Belief, margin: f64, beta: f64) -> Result<Bmps, String> {
    let free = Bmps::new(WEIGHTS, 0.0, beta).and_then(|policy| policy.voc(mdp, belief));
    let edge = free
        .and_then(|vocs| Bmps::new(WEIGHTS, (maximum(vocs.iter().map(|voc| voc.1)) - margin).clamp(0.0, HUGE), beta));
    edge.map_err(|error| error.to_string())
}

fn short_cut_is_plain<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    let (mdp, full) = (examiner.mdp, examiner.mdp.voi_full(belief));
    [-0.1, -0.001, 0.001, 0.1].into_iter().try_for_each(|share| {
        let policy = on_the_edge(mdp, belief, share * full, GREEDY)?;
        let vocs = policy.voc(mdp, belief).map_err(|error| error.to_string())?;
        let action = policy.act(mdp, belief, &mut examiner.rng());
        let taken = vocs.iter().find(|voc| Action::Compute(voc.0) == action).map_or(0.0, |voc| voc.1);
        let best = maximum(vocs.iter().map(|voc| voc.1).chain([0.0]));
        at_most(("the best VOC", best), (&format!("that of its action {action:?}"), taken), examiner.slack(belief))
    })
}

fn draws_follow_the_softmax<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    let (mdp, rng) = (examiner.mdp, &mut examiner.rng());
    // Noise far above the error of the features, which the bounds do not share.
    let temperature = (0.1 * mdp.voi_full(belief)).max(100.0 * examiner.slack(belief)).max(1e-30);
    let policy = on_the_edge(mdp, belief, 0.0, temperature.recip())?;
    let actions: Vec<_> = (0..DRAWS).map(|_| policy.act(mdp, belief, rng)).collect();
    policy.probabilities(mdp, belief).unwrap_or_default().into_iter().try_for_each(|(action, probability)| {
        let taken: Vec<f64> = actions.iter().map(|&drawn| f64::from(drawn == action)).collect();
        averages(&format!("the share of {action:?}"), &taken, ("its softmax probability", probability), 1.0, 0.0)
    })
}
