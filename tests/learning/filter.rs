use crate::{any_belief, assert_digits, assert_refused, belief, common};
use metamdp::{
    Estimate, ItemBelief, SimRng,
    learning::{Filter, FilterSettings, FilterStep, Forgetting, OpenPrior},
};
use proptest::{collection::vec, prelude::*};
use rayon::prelude::*;

const KINDS: [Forgetting; 4] = [Forgetting::NONE, Forgetting::Fixed(0.9), Forgetting::OneLayer, Forgetting::TwoLayers];

fn filter(forgetting: Forgetting) -> Filter {
    Filter::new(FilterSettings::new(forgetting)).unwrap()
}

fn last_step(filter: &mut Filter, series: impl IntoIterator<Item = f64>) -> FilterStep {
    let checked = |value| {
        let step = filter.observe(value).unwrap();
        assert!([step.mean, step.sd, step.sigma, step.elbo].iter().all(|number| number.is_finite()), "{step:?}");
        assert!((0.0..=1.0).contains(&step.forgetting), "{step:?}");
        step
    };
    series.into_iter().map(checked).reduce(|_, later| later).unwrap()
}

#[test]
fn every_kind_of_forgetting_follows_the_reference_trace() {
    let trace = common::reference_json("forgetting_trace.json");
    for (name, forgetting) in ["no_forgetting", "fixed_w_0.9", "single_layer", "two_layer"].into_iter().zip(KINDS) {
        let mut filter = filter(forgetting);
        for (index, value) in common::numbers(&trace["observations"]).into_iter().enumerate() {
            let step = filter.observe(value).unwrap();
            for (field, expected) in trace[name][index].as_object().unwrap() {
                let measured = match field.as_str() {
                    "step" => index as f64 + 1.0,
                    "m" => step.mean,
                    "kappa" => step.belief.kappa(),
                    "alpha" => step.belief.alpha(),
                    "beta" => step.belief.beta(),
                    "p" | "q" => step.retention.unwrap()[usize::from(field == "q")],
                    "r" | "s" => step.stability.unwrap()[usize::from(field == "s")],
                    "elbo" => step.elbo,
                    "mean_w" => 1.0 - step.forgetting,
                    "mean_b" => step.stability.map(|[r, s]| r / (r + s)).unwrap(),
                    _ => panic!("unknown field {field}"),
                };
                let expected = common::number(expected);
                let error = (measured - expected).abs() / expected.abs().max(1.0);
                assert!(error <= 1e-5, "{name}, step {}: {field} is {measured}, not {expected}", index + 1);
            }
        }
    }
}

#[test]
fn an_outlier_drops_the_retention() {
    let mut filter = filter(Forgetting::TwoLayers);
    let calm = last_step(&mut filter, [1.2, 0.7, 1.1, 0.9, 1.4, 0.6, 1.0, 1.3, 0.8, 1.1]);
    assert_digits(1.0 - calm.forgetting, "0.970188");
    assert_digits(1.0 - last_step(&mut filter, [6.0]).forgetting, "0.296869");
}

proptest! {
    #![proptest_config(common::seeded(48))]

    #[test]
    fn full_retention_is_bayesian_updating_and_none_is_a_reset(prior in any_belief(), series in vec(-9.0..9.0, 1..40)) {
        let after = |retention| {
            let mut settings = FilterSettings::new(Forgetting::Fixed(retention));
            settings.prior = prior;
            last_step(&mut Filter::new(settings).unwrap(), series.clone()).belief
        };
        prop_assert_eq!(after(1.0), series.iter().fold(prior, |belief, &value| belief.update(value)));
        prop_assert_eq!(after(0.0), prior.update(series[series.len() - 1]));
    }

    #[test]
    fn the_filter_stays_finite_at_any_scale(
        prior in (-50.0..50.0, -50.0..50.0, -9.0..6.9, -50.0..50.0),
        counts in [-3.0..6.0, -3.0..6.0, -3.0..6.0, -3.0..6.0],
        series in vec((-1.0..1.0, -50.0..50.0), 1..8),
        kind in 0..KINDS.len(),
    ) {
        let power = |exponent: f64| 10f64.powf(exponent);
        let mut settings = FilterSettings::new(KINDS[kind]);
        settings.prior = belief(power(prior.0), power(prior.1), 0.5 + power(prior.2), power(prior.3));
        let [p, q, r, s] = counts.map(power);
        (settings.retention_prior, settings.stability_prior) = ([p, q], [r, s]);
        let mut filter = Filter::with_beliefs(settings, &[settings.prior; 2]).unwrap();
        last_step(&mut filter, series.into_iter().map(|(digits, exponent)| digits * power(exponent)));
        prop_assert!(filter.volatility_vpi().vpi.iter().all(|bonus| bonus.is_finite()));
    }
}

#[test]
fn a_constant_series_is_learned() {
    for forgetting in KINDS {
        for level in [0.0, 3.0] {
            let step = last_step(&mut filter(forgetting), [level; 3000]);
            assert!((step.mean - level).abs() < 0.05 && step.sd > 0.0 && step.converged, "{step:?}");
        }
    }
}

#[test]
fn two_layers_recover_from_a_huge_outlier_and_one_does_not() {
    let forgetting = KINDS.map(|forgetting| {
        let rng = &mut SimRng::new(1);
        last_step(&mut filter(forgetting), (0..251).map(|step| if step == 50 { 1e6 } else { rng.normal() })).forgetting
    });
    assert!(forgetting[2] > 0.5 && forgetting[3] < 0.15, "{forgetting:?}");
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut filter = filter(Forgetting::TwoLayers);
    let before = filter.clone();
    assert_refused(filter.observe(f64::NAN), "must be a finite number");
    assert_refused(filter.observe_action(1, 0.0), "action must be from 0 to 0");
    assert_eq!(filter, before);
    assert_refused(Filter::new(FilterSettings::new(Forgetting::Fixed(1.5))), "retention must be from 0 to 1");
    assert_refused(Filter::with_beliefs(FilterSettings::default(), &[]), "number of beliefs");
}

/// After `history` standard normal values, 5 is added to the next one (an outlier) or to all (a change).
/// The measures are w before; w after one; w, then the mean, after five of each; and the lag of the mean.
fn outlier_or_change(forgetting: Forgetting, history: usize, rng: &mut SimRng) -> [f64; 7] {
    let mut changed = filter(forgetting);
    let before = last_step(&mut changed, (0..history).map(|_| rng.normal()));
    let mut steps = vec![changed.observe(5.0 + rng.normal()).unwrap()];
    let outlier = last_step(&mut changed.clone(), (0..4).map(|_| rng.normal()));
    while steps.len() < 5 || steps.iter().all(|step| step.mean <= 2.5) {
        steps.push(changed.observe(5.0 + rng.normal()).unwrap());
    }
    let lag = steps.iter().position(|step| step.mean > 2.5).unwrap() + 1;
    let [a, b, c, d] = [before, steps[0], outlier, steps[4]].map(|step| 1.0 - step.forgetting);
    [a, b, c, d, outlier.mean, steps[4].mean, lag as f64]
}

#[test]
#[ignore = "filters a quarter of a million observations"]
fn a_change_differs_from_an_outlier() {
    #[rustfmt::skip]
    let table = [
        (Forgetting::OneLayer, 20, [0.9660, 0.9421, 0.9574, 0.9583, 0.277, 1.536, 10.83], [1e-4, 9e-4, 7e-4, 7e-4, 0.007, 0.008, 0.05]),
        (Forgetting::OneLayer, 200, [0.9931, 0.9926, 0.9927, 0.9919, 0.053, 0.262, 70.95], [1e-4, 1e-4, 1e-4, 1e-4, 0.003, 0.003, 0.12]),
        (Forgetting::TwoLayers, 20, [0.9524, 0.888, 0.917, 0.924, 0.296, 1.813, 9.00], [1e-4, 0.004, 0.004, 0.004, 0.008, 0.019, 0.06]),
        (Forgetting::TwoLayers, 200, [0.9785, 0.9688, 0.9717, 0.9648, 0.108, 0.581, 27.59], [1e-4, 3e-4, 2e-4, 2e-4, 0.004, 0.004, 0.08]),
    ];
    for (forgetting, history, means, errors) in table {
        let run = |index| outlier_or_change(forgetting, history, &mut SimRng::stream(1, index));
        let runs: Vec<_> = (0..500).into_par_iter().map(run).collect();
        for column in 0..7 {
            let measured = Estimate::of(runs.iter().map(|run| run[column]));
            let what = format!("{forgetting}, {history}, measure {column}");
            common::assert_agrees(&what, measured, Estimate::new(means[column], errors[column]));
        }
    }
}

fn track(series: &[f64]) -> Vec<FilterStep> {
    let mut steps = Vec::new();
    Filter::track(FilterSettings::default(), OpenPrior::default(), series, |step| steps.push(step)).unwrap();
    steps
}

/// Noise of 0.1, and a step from 0 to 0.4 halfway.
fn small_step() -> Vec<f64> {
    let rng = &mut SimRng::new(1);
    (0..120).map(|step| if step < 60 { 0.0 } else { 0.4 } + 0.1 * rng.normal()).collect()
}

#[test]
fn an_open_prior_follows_a_series_in_any_units() {
    let steps = track(&small_step());
    let FilterStep { mean, sd, sigma, .. } = steps[119];
    assert!((mean - 0.4).abs() < 2.0 * sd, "{:?}", steps[119]);
    let in_unit_noise = last_step(&mut filter(Forgetting::TwoLayers), small_step().iter().map(|value| 10.0 * value));
    let expected = [in_unit_noise.mean, in_unit_noise.sd, in_unit_noise.sigma].map(|figure| 0.1 * figure);
    approx::assert_relative_eq!([mean, sd, sigma][..], expected[..], max_relative = 0.03);
    for (origin, unit) in [(700.0, 1000.0), (-3e-6, 1e-8)] {
        let moved = track(&Vec::from_iter(small_step().iter().map(|value| origin + unit * value)));
        for (step, moved) in steps.iter().zip(moved) {
            let back = [(moved.mean - origin) / unit, moved.sd / unit, moved.forgetting];
            approx::assert_abs_diff_eq!(back[..], [step.mean, step.sd, step.forgetting], epsilon = 1e-6);
        }
    }
}

#[test]
fn an_open_prior_does_not_look_ahead() {
    let (series, steps) = (small_step(), track(&small_step()));
    for length in [2, 3, 19, 20, 21, 70] {
        assert_eq!(track(&series[..length]), steps[..length]);
    }
    let late_start = track(&[&[3.0; 30][..], &[3.001, 3.0]].concat());
    assert!((late_start[29].mean - 3.0).abs() < 1e-12 && (1e-5..1e-3).contains(&late_start[31].sigma));
    assert!(track(&[0.0; 3])[2].sd > 0.0);
}
