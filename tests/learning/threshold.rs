use crate::{
    assert_refused, assert_thread_independent, belief,
    common::assert_agrees,
    diffusion::{model, pair},
};
use approx::assert_relative_eq;
use metamdp::{
    Estimate, ItemBelief, NormalInverseGamma, SimRng,
    learning::{Decision, Diffusion},
};

/// Decisions between beliefs that differ from trial to trial.
fn trials(truth: Diffusion, count: usize) -> Vec<([NormalInverseGamma; 2], Decision)> {
    let rng = &mut SimRng::new(1);
    let trial = |_| {
        let beliefs = [(); 2].map(|()| belief(0.5 * rng.uniform(), 1.0 + 4.0 * rng.uniform(), 3.0, 2.0));
        (beliefs, truth.decide(&beliefs, rng).unwrap())
    };
    (0..count).map(trial).collect()
}

#[test]
fn a_threshold_is_recovered_from_choices_and_times() {
    for (enriched, truth, start, guess) in [(false, 5.0, 0.0, 0.1), (false, 12.0, 3.0, 200.0), (true, 10.0, 0.0, 2.0)] {
        let at = |threshold| model(enriched, threshold).start(start).unwrap();
        let fit = at(guess).fit_threshold(&trials(at(truth), 600), 100, 1).unwrap();
        assert_agrees("threshold", fit.threshold, Estimate::new(truth, 0.0));
        assert!(fit.threshold.se < 0.025 * truth, "{fit:?}");
    }
}

#[test]
fn a_threshold_is_recovered_from_decisions_of_few_samples() {
    for (enriched, truth, start, count) in [(false, 0.1, 0.0, 1500), (true, 0.1, 0.0, 800), (true, 0.7, 0.3, 300)] {
        let at = |threshold| model(enriched, threshold).start(start).unwrap();
        let fit = at(1.0).fit_threshold(&trials(at(truth), count), 100, 1).unwrap();
        assert_agrees("threshold", fit.threshold, Estimate::new(truth, 0.0));
        assert!(fit.threshold.se < 0.13 * truth, "{fit:?}");
    }
}

#[test]
fn short_decisions_have_the_likelihood_of_their_frequencies() {
    for enriched in [false, true] {
        let (truth, count) = (model(enriched, 0.6), 100_000.0);
        let decisions = truth.simulate(&pair(), count as usize, 1).unwrap();
        let few: Vec<_> = decisions.iter().take(12).map(|&decision| (pair(), decision)).collect();
        let fit = truth.fit_threshold(&few, 4000, 1).unwrap();
        let at_the_fit = model(enriched, fit.threshold.mean).simulate(&pair(), count as usize, 2).unwrap();
        let share = |decision: Decision| at_the_fit.iter().filter(|&&other| other == decision).count() as f64 / count;
        let observed: f64 = few.iter().map(|trial| share(trial.1).ln()).sum();
        assert!((fit.bound - observed).abs() < 0.15, "{fit:?} should have the bound {observed}");
    }
}

#[test]
#[ignore = "fits 5,000 trials"]
fn whole_samples_do_not_inflate_the_threshold() {
    let fit = model(false, 1.0).fit_threshold(&trials(model(false, 3.0), 5000), 100, 1).unwrap();
    assert_agrees("threshold", fit.threshold, Estimate::new(3.0, 0.0));
}

#[test]
fn the_gradient_is_that_of_the_bound() {
    for (enriched, overshoot, choice, time) in
        [(false, false, 0, 4.0), (false, true, 1, 40.0), (true, true, 0, 9.0), (true, false, 1, 25.0)]
    {
        let bound = |threshold: f64, betas: [f64; 2]| {
            let beliefs = [belief(0.1, 4.0, 3.0, betas[0]), belief(0.4, 2.0, 2.0, betas[1])];
            let model = model(enriched, threshold).overshoot(overshoot).start(0.5).unwrap();
            model.likelihood_bound(&beliefs, Decision::new(choice, time).unwrap(), 8, &mut SimRng::new(1)).unwrap()
        };
        let slope = |at: &dyn Fn(f64) -> f64| (at(1e-5) - at(-1e-5)) / 2e-5;
        let here = bound(3.0, [2.0, 1.0]);
        assert_relative_eq!(here.by_threshold, slope(&|step| bound(3.0 + step, [2.0, 1.0]).value), epsilon = 1e-7);
        assert_relative_eq!(here.by_beta[0], slope(&|step| bound(3.0, [2.0 + step, 1.0]).value), epsilon = 1e-7);
        assert_relative_eq!(here.by_beta[1], slope(&|step| bound(3.0, [2.0, 1.0 + step]).value), epsilon = 1e-7);
    }
}

#[test]
fn more_draws_close_the_gap_to_the_likelihood_and_its_gradient() {
    let (model, decision, rng) = (model(true, 3.0), Decision::new(0, 4.0).unwrap(), &mut SimRng::new(1));
    let mut bound = |draws| model.likelihood_bound(&pair(), decision, draws, rng).unwrap();
    let (loose, tight) = (Estimate::of((0..3000).map(|_| bound(1).value)), [(); 60].map(|()| bound(400)));
    let exact = model.density(&pair(), decision).ln();
    assert!(loose.mean + 4.0 * loose.se < exact, "{loose} should be below {exact}");
    assert_agrees("value", Estimate::of(tight.map(|bound| bound.value)), Estimate::new(exact, 0.0));

    for action in 0..2 {
        let with_alpha = |alpha| {
            let mut beliefs = pair();
            beliefs[action] = belief(beliefs[action].mean(), beliefs[action].kappa(), alpha, 2.0);
            model.density(&beliefs, decision).ln()
        };
        let slope = Estimate::new((with_alpha(3.001) - with_alpha(2.999)) / 0.002, 0.0);
        assert_agrees("slope by alpha", Estimate::of(tight.map(|bound| bound.by_alpha[action])), slope);
    }
}

#[test]
fn a_fit_is_repeatable_and_refuses_what_it_cannot_explain() {
    let model = model(false, 3.0);
    assert_thread_independent(|| model.fit_threshold(&trials(model, 50), 10, 1).unwrap());
    assert_refused(model.fit_threshold(&[], 10, 1), "at least one decision");
    let fit_one = |time| model.fit_threshold(&[(pair(), Decision::new(0, time).unwrap())], 10, 1);
    assert_refused(fit_one(0.01), "trial 0 is too fast");
    assert_refused(fit_one(1.0), "every decision took one sample");
    assert_refused(fit_one(0.26), "no threshold fits");
}
