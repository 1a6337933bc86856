//! The meaning of the VOI features in any model, by simulation.

use super::{
    compare::averages,
    law::{Examiner, Law, Ruling},
};
use crate::{
    math::argmax::maximum,
    mdp::{Belief, Voi},
};

const DRAWS: usize = 8000;
/// Where each draw takes a full VOI.
const COSTLY_DRAWS: usize = 1000;
/// The most options whose utilities are examined.
const OPTIONS: usize = 8;

pub(super) const MARTINGALE: &str = "means are martingales";
pub(super) const MYOPIC: &str = "myopic VOI is the expected rise in stop value, free of costs";
pub(super) const FULL_FALLS: &str = "a computation lowers full VOI by its myopic VOI, on average";

pub(super) fn laws<M: Voi>() -> Vec<Law<'static, M>> {
    let mut laws = vec![
        Law::new(
            "sampled worlds have the expected utilities",
            "`sample_world`, `utility` and `expected_utilities`",
            worlds_have_the_means,
        )
        .of_sampler(),
        Law::new(MYOPIC, "`voi_myopic`, `transition` and `stop_value`", myopic_is_the_rise).costly(),
        Law::new(
            "full VOI is the expected gain from knowing the world",
            "`voi_full`, `sample_world` and `utility`",
            full_is_the_gain,
        )
        .costly(),
        Law::new(FULL_FALLS, "`voi_full`, `voi_myopic` and `transition`", full_falls_by_myopic).costly(),
    ];
    if M::HAS_FIXED_OPTIONS {
        laws.insert(1, Law::new(MARTINGALE, "`transition` and `sample_world`", means_are_martingales).costly());
    }
    laws
}

/// Where options change with the belief, a rare computation can gain all there is with no sign of it in the draws.
fn hidden_stakes<M: Voi>(mdp: &M, belief: &M::Belief) -> f64 {
    Some(mdp.voi_full_bounds(belief).1).filter(|upper| !M::HAS_FIXED_OPTIONS && upper.is_finite()).unwrap_or(0.0)
}

/// The furthest that any of the `draws` of the utilities lies from those expected in `belief`.
fn reach(belief: &impl Belief, draws: &[Vec<f64>]) -> f64 {
    let distances = |draw| belief.expected_utilities().zip::<&Vec<f64>>(draw).map(|(mean, drawn)| (drawn - mean).abs());
    maximum(draws.iter().flat_map(distances))
}

fn true_utilities<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Vec<Vec<f64>> {
    let (rng, options) = (&mut examiner.rng(), 0..belief.expected_utilities().count());
    let utilities = |world| options.clone().map(|option| examiner.mdp.earned(belief, &world, option)).collect();
    (0..DRAWS).map(|_| utilities(belief.sample_world(rng))).collect()
}

fn have_the_means<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief, what: &str, draws: &[Vec<f64>]) -> Ruling {
    let reach = reach(belief, draws);
    belief.expected_utilities().take(OPTIONS).enumerate().try_for_each(|(option, mean)| {
        let (name, drawn) = (format!("{what} of option {option}"), Vec::from_iter(draws.iter().map(|all| all[option])));
        averages(&name, &drawn, ("its expected utility", mean), reach, examiner.slack(belief))
    })
}

fn worlds_have_the_means<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    have_the_means(examiner, belief, "the mean utility", &true_utilities(examiner, belief))
}

fn next_beliefs<M: Voi>(
    examiner: &Examiner<'_, M>,
    belief: &M::Belief,
    computation: M::Computation,
) -> impl Iterator<Item = M::Belief> {
    let mut rng = examiner.rng();
    (0..DRAWS).map(move |_| examiner.after(belief, computation, &mut rng))
}

fn means_are_martingales<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    examiner.each_computation(belief, |computation| {
        let means = next_beliefs(examiner, belief, computation).map(|next| next.expected_utilities().collect());
        have_the_means(examiner, belief, "the average next mean", &Vec::from_iter(means))
    })
}

/// Gains are measured against the option that would be chosen now, which takes out most of their noise.
fn myopic_is_the_rise<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    let (mdp, choice) = (examiner.mdp, examiner.mdp.choose(belief, &mut examiner.rng()));
    let (now, stakes) = (mdp.stop_value(belief), hidden_stakes(mdp, belief));
    examiner.each_computation(belief, |computation| {
        let (gains, means): (Vec<f64>, Vec<Vec<f64>>) = next_beliefs(examiner, belief, computation)
            .map(|next| {
                let means: Vec<f64> = next.expected_utilities().collect();
                (mdp.stop_value(&next) - if M::HAS_FIXED_OPTIONS { means[choice] } else { now }, means)
            })
            .unzip();
        let myopic = ("myopic VOI", mdp.voi_myopic(belief, computation));
        averages("the mean rise", &gains, myopic, reach(belief, &means).max(stakes), examiner.slack(belief))
    })
}

fn full_is_the_gain<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    let (mdp, rng, options) = (examiner.mdp, &mut examiner.rng(), 0..belief.expected_utilities().count());
    let choice = mdp.choose(belief, rng);
    let draw = |world| {
        let utilities: Vec<f64> = options.clone().map(|option| mdp.utility(&world, option)).collect();
        (maximum(utilities.iter().copied()) - mdp.earned(belief, &world, choice), utilities)
    };
    let (gains, worlds): (Vec<f64>, Vec<_>) = (0..DRAWS).map(|_| draw(belief.sample_world(rng))).unzip();
    let reach = reach(belief, &worlds).max(hidden_stakes(mdp, belief));
    averages("the mean gain", &gains, ("full VOI", mdp.voi_full(belief)), reach, examiner.slack(belief))
}

fn full_falls_by_myopic<M: Voi>(examiner: &Examiner<'_, M>, belief: &M::Belief) -> Ruling {
    let (mdp, full) = (examiner.mdp, examiner.mdp.voi_full(belief));
    examiner.each_computation(belief, |computation| {
        let draws = next_beliefs(examiner, belief, computation).take(COSTLY_DRAWS);
        let (after, means): (Vec<f64>, Vec<Vec<f64>>) =
            draws.map(|next| (mdp.voi_full(&next), next.expected_utilities().collect())).unzip();
        let expected = ("full less myopic VOI", full - mdp.voi_myopic(belief, computation));
        let seen = maximum(after.iter().map(|after| (after - full).abs())).max(hidden_stakes(mdp, belief));
        // A move too rare to be drawn can change full VOI by as much as it changes a mean.
        let reach = seen.max(reach(belief, &means));
        averages("the mean full VOI afterwards", &after, expected, reach, examiner.slack(belief))
    })
}
