use crate::{any_belief, assert_digits, assert_refused, assert_thread_independent, belief, common, integrate};
use approx::{assert_abs_diff_eq, assert_relative_eq};
use metamdp::{
    Estimate, ItemBelief, NormalInverseGamma, SimRng,
    learning::{ActionRule, Decision, Diffusion, Wiener, vpi},
};
use proptest::prelude::*;

pub fn pair() -> [NormalInverseGamma; 2] {
    [belief(0.2, 4.0, 3.0, 2.0), belief(0.0, 2.0, 3.0, 2.0)]
}

pub fn model(enriched: bool, threshold: f64) -> Diffusion {
    Diffusion::new(threshold).unwrap().enriched(enriched)
}

fn share_of_first(decisions: &[Decision]) -> Estimate {
    Estimate::of(decisions.iter().map(|decision| f64::from(decision.choice() == 0)))
}

#[test]
fn simulated_choices_and_times() {
    for (enriched, threshold, first, time) in [
        (false, 1.0, Estimate::new(0.7232, 0.0007), Estimate::new(3.475, 0.004)),
        (false, 10.0, Estimate::new(0.9877, 0.0002), Estimate::new(51.38, 0.04)),
        (true, 1.0, Estimate::new(0.6664, 0.0007), Estimate::new(2.944, 0.004)),
        (true, 10.0, Estimate::new(0.8586, 0.0006), Estimate::new(62.19, 0.08)),
    ] {
        let decisions = model(enriched, threshold).simulate(&pair(), 100_000, 1).unwrap();
        common::assert_agrees("choice", share_of_first(&decisions), first);
        common::assert_agrees("time", Estimate::of(decisions.iter().map(Decision::time)), time);
    }
    assert_thread_independent(|| model(true, 2.0).simulate(&pair(), 500, 1).unwrap());
}

#[test]
fn the_wiener_approximation_with_and_without_overshoot() {
    for (enriched, threshold, expected) in [
        (false, 1.0, [["0.66295", "1.6295"], ["0.72281", "3.2169"]]),
        (false, 10.0, [["0.98575", "48.5746"], ["0.98797", "51.1254"]]),
        (true, 1.0, [["0.59720", "1.2252"], ["0.63580", "2.7068"]]),
        (true, 10.0, [["0.85611", "57.9119"], ["0.85958", "62.8189"]]),
    ] {
        for (overshoot, [first, time]) in [false, true].into_iter().zip(expected) {
            let prediction = model(enriched, threshold).overshoot(overshoot).predict(&pair());
            assert_digits(prediction.choice_probability[0], first);
            assert_digits(prediction.mean_time, time);
        }
    }
    let wiener = Wiener::new(0.3, 0.8, 1.5, 0.4).unwrap();
    assert_digits(wiener.density(Decision::new(0, 1.0).unwrap()), "0.328881");
    assert_digits(wiener.density(Decision::new(1, 1.0).unwrap()), "0.041128");
}

#[test]
fn a_known_variance_leaves_one_wiener_process() {
    let beliefs = [belief(0.3, 2.0, 1e7, 1e7), belief(0.0, 4.0, 1e7, 1e7)];
    let averaged = model(false, 2.0).overshoot(false).start(0.5).unwrap().predict(&beliefs);
    assert_relative_eq!(
        averaged.mean_time,
        Wiener::new(0.3, 0.75, 2.0, 0.5).unwrap().predict().mean_time,
        epsilon = 1e-5
    );
}

#[test]
fn a_vanishing_threshold_is_thompson_sampling() {
    let rng = &mut SimRng::new(2);
    let thompson = Estimate::of((0..50_000).map(|_| f64::from(ActionRule::Thompson.choose(&pair(), rng) == 0)));
    let decisions = model(false, 1e-9).simulate(&pair(), 50_000, 1).unwrap();
    common::assert_agrees("first action", share_of_first(&decisions), thompson);
}

#[test]
fn identical_beliefs_are_chosen_evenly() {
    let decisions = model(true, 1.0).simulate(&[pair()[0]; 2], 50_000, 1).unwrap();
    common::assert_agrees("first action", share_of_first(&decisions), Estimate::new(0.5, 0.0));
}

proptest! {
    #![proptest_config(common::seeded(32))]

    #[test]
    fn densities_integrate_to_the_choice_probabilities_and_the_mean_time(
        drift in prop_oneof![-2.0..2.0, -1e-3..1e-3, Just(0.0)],
        variance in 0.3..3.0,
        threshold in 0.3..3.0,
        start in -0.9..0.9,
    ) {
        let wiener = Wiener::new(drift, variance, threshold, start * threshold).unwrap();
        let moment = |choice, power| {
            let weighted = |time: f64| time.powi(power + 1) * wiener.density(Decision::new(choice, time).unwrap());
            integrate(|ln_time| weighted(ln_time.exp()), -14.0, 8.0, 500)
        };
        let prediction = wiener.predict();
        assert_abs_diff_eq!(&[moment(0, 0), moment(1, 0)][..], &prediction.choice_probability[..], epsilon = 1e-10);
        assert_relative_eq!(moment(0, 1) + moment(1, 1), prediction.mean_time, max_relative = 1e-9);
        let waiting = integrate(|ln_time| ln_time.exp() * wiener.survival(ln_time.exp()).unwrap(), -30.0, 8.0, 800);
        assert_relative_eq!(waiting, prediction.mean_time, max_relative = 1e-9);
    }

    #[test]
    fn swapping_the_actions_swaps_the_prediction(first in any_belief(), second in any_belief(), enriched: bool) {
        let predict = |beliefs, start| model(enriched, 2.0).start(start).unwrap().predict(&beliefs);
        let (forth, back) = (predict([first, second], 0.7), predict([second, first], -0.7));
        assert_relative_eq!(forth.choice_probability[0], back.choice_probability[1], max_relative = 1e-10);
        assert_relative_eq!(forth.mean_time, back.mean_time, max_relative = 1e-10);
    }
}

#[test]
fn the_plain_process_cannot_tell_which_action_is_uncertain() {
    for (kappas, margin, plain, enriched) in [
        ([4.0, 4.0], "0.2000", "0.6241", "0.9296"),
        ([0.25, 4.0], "0.7489", "0.5168", "0.9727"),
        ([4.0, 0.25], "-0.3489", "0.5168", "0.4073"),
    ] {
        let beliefs = [belief(0.2, kappas[0], 3.0, 2.0), belief(0.0, kappas[1], 3.0, 2.0)];
        assert_digits(0.2 + vpi(&beliefs)[0] - vpi(&beliefs)[1], margin);
        assert_digits(model(false, 0.5).overshoot(false).predict(&beliefs).choice_probability[0], plain);
        assert_digits(model(true, 5.0).overshoot(false).predict(&beliefs).choice_probability[0], enriched);
    }
}

#[test]
fn low_thresholds_agree_with_vpi_only_where_it_explores() {
    let rng = &mut SimRng::new(1);
    let mut random_pair = || {
        let beliefs = [rng.uniform(), 0.0].map(|mean| belief(mean, 0.25 * 64f64.powf(rng.uniform()), 3.0, 2.0));
        (beliefs, ActionRule::Vpi.choose(&beliefs, rng))
    };
    let pairs: Vec<_> = (0..100_000).map(|_| random_pair()).collect();
    for (enriched, threshold, overall, exploring) in [
        (false, 0.1, 0.689, 0.453),
        (false, 1.0, 0.762, 0.418),
        (false, 10.0, 0.891, 0.210),
        (true, 0.1, 0.734, 0.434),
        (true, 1.0, 0.806, 0.469),
        (true, 10.0, 0.914, 0.638),
    ] {
        let mut agrees = |(beliefs, favoured): &([NormalInverseGamma; 2], usize)| {
            f64::from(model(enriched, threshold).decide(beliefs, rng).unwrap().choice() == *favoured)
        };
        let trailing = pairs.iter().filter(|(beliefs, favoured)| beliefs[*favoured].mean() < beliefs[0].mean());
        common::assert_agrees("all", Estimate::of(pairs.iter().map(&mut agrees)), Estimate::new(overall, 0.0015));
        common::assert_agrees("exploring", Estimate::of(trailing.map(agrees)), Estimate::new(exploring, 0.005));
    }
}

#[test]
fn impossible_and_endless_decisions_are_refused() {
    assert_refused(Diffusion::new(0.0), "threshold must be a positive number");
    assert_refused(model(false, 1.0).start(1.0), "between the thresholds");
    assert_refused(Decision::new(2, 1.0), "choice must be from 0 to 1");
    assert_refused(Decision::new(0, 0.0), "time must be a positive number");
    assert_refused(model(false, 1e12).decide(&pair(), &mut SimRng::new(1)), "use the Wiener approximation");
    assert_refused(model(false, 1e6).simulate(&pair(), 1_000_000, 1), "use the Wiener approximation");
}
