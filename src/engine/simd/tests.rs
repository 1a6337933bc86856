//! The kernel's formulas against the scalar ones, at the widest level that the processor has and at the plainest.

use super::{
    Extra,
    bounds::Bounds,
    column::Groups,
    expected_maximum::{Normal, excess_of_many, excess_of_three, excess_of_two, rule},
    features::Features,
    math,
    pool::Pool,
    problem::{Prior, Problem, Truth},
    queue::Queue,
    random::Key,
};
use crate::{
    item::ItemBelief,
    math::{expected_maximum, normal, stats::Estimate},
    mdp::{BmpsWeights, Job, MetalevelMdp, Voi},
    models::{Costs, Gaussian, Sample, Selection},
    policies::Bmps,
    rng::SimRng,
};
use approx::{assert_abs_diff_eq, assert_relative_eq};
use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*, u32x16};
use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};

macro_rules! at_each_level {
    ($check:ident($($argument:expr),*)) => {
        for level in [Level::new(), Level::baseline()] {
            dispatch!(level, simd => $check(simd, $($argument),*));
        }
    };
}

fn special_functions<S: Simd>(simd: S, z: f32) {
    let at = |function: fn(f32x16<S>) -> f32x16<S>, x: f32| function(f32x16::splat(simd, x))[0];
    assert_abs_diff_eq!(at(math::loss, z), normal::loss(z), epsilon = 6e-6);
    assert_abs_diff_eq!(at(math::tail, z), normal::tail(z), epsilon = 3e-6);
    assert_relative_eq!(at(math::exp2, -7.0 * z), (-7.0 * z).exp2(), max_relative = 3e-6, epsilon = 0.0);
    assert_abs_diff_eq!(at(math::log2, (z - 4.0).exp2()), z - 4.0, epsilon = 5e-6);
    if z < 4.0 {
        assert_relative_eq!(at(math::loss, z), normal::loss(z), max_relative = 1e-3);
        let x = 1.0 - 2.0 * normal::tail(z);
        let exact = statrs::function::erf::erf_inv(f64::from(x)) * std::f64::consts::SQRT_2;
        assert_abs_diff_eq!(at(math::normal_quantile, -x), -exact as f32, epsilon = 3e-4);
    }
}

fn full_voi<S: Simd>(simd: S, items: &[(f32, f32)]) {
    let splat = |value: f32| f32x16::splat(simd, value);
    let normal = |&(mean, sd): &(f32, f32)| Normal { mean: splat(mean), sd: splat(sd), inverse_sd: splat(1.0 / sd) };
    let lanes: Vec<_> = items.iter().map(normal).collect();
    let gaussian = |&(mean, sd): &(f32, f32)| Gaussian::new(mean.into(), f64::from(sd).powi(-2), 1.0).unwrap();
    let expected = Gaussian::voi_full(&Vec::from_iter(items.iter().map(gaussian))) as f32;
    assert_abs_diff_eq!(excess_of_many(&lanes, rule(250.0))[0], expected, epsilon = 5e-5);

    let (means, variances) = (|item: usize| items[item].0, |item: usize| items[item].1.powi(2));
    let two = excess_of_two(splat((means(0) - means(1)).abs()), splat(variances(0) + variances(1)))[0];
    assert_abs_diff_eq!(two, expected_maximum::excess_of_two([0, 1].map(means), [0, 1].map(variances)), epsilon = 1e-5);
    let three = expected_maximum::excess_of_three([0, 1, 2].map(means), [0, 1, 2].map(variances));
    assert_abs_diff_eq!(excess_of_three(&[lanes[0], lanes[1], lanes[2]])[0], three, epsilon = 3e-5);
}

/// With sigma 1 and prior means of 0, the kernel's units are the model's.
fn features_and_bounds<S: Simd>(simd: S, items: usize, precision: f64, samples: &[(usize, f64)]) {
    let priors = vec![Gaussian::new(0.0, precision, 1.0).unwrap(); items];
    let mdp = Selection::new(priors, Costs::new(0.004, 0.01).unwrap(), 199).unwrap();
    let mut belief = mdp.initial_belief();
    samples.iter().for_each(|&(item, observation)| belief.observe(item % items, observation));

    let policy = Bmps::new([0.3, 0.7, 0.0], 0.0, 100.0).unwrap();
    let weights = [BmpsWeights { voi: policy.voi_weights(), cost: policy.cost_weight(), beta: policy.beta() }];
    let (priors, truths) =
        (vec![Prior { mean: 0.0, precision, sigma: 1.0 }; items], vec![Truth { mean: 0.0, sd: 1.0 }; items]);
    let problem = Problem::of(&priors, mdp.costs()[0], 199, &weights, &truths, Extra::Nothing).unwrap();
    let (mut pool, mut features, mut bounds) = (Pool::new(items), Features::new(items), Bounds::default());
    pool.admit(simd, &problem, &mut Queue::new(&problem, 1, &[Job { policy: 0, stream: 0 }]), 0);
    pool.focus[0] = belief.focus().unwrap() as u32;
    for (lanes, (item, &count)) in pool.items.iter_mut().zip(belief.items().iter().zip(belief.counts())) {
        (lanes.mean[0], lanes.count[0]) = (item.mean() as f32, count as f32);
    }
    features.update(Groups::new(simd, 0..1), &problem, &pool);
    for (lanes, (sample, voc)) in features.items.iter().zip(policy.voc(&mdp, &belief).unwrap()) {
        assert_abs_diff_eq!(f64::from(lanes.myopic[0]), mdp.voi_myopic(&belief, sample), epsilon = 2e-5);
        assert_abs_diff_eq!(f64::from(features.advantages[sample.0][0]) - 0.014, voc, epsilon = 2e-5);
    }
    bounds.update(Groups::new(simd, 0..1), &pool, &features);
    let full = mdp.voi_full(&belief) as f32;
    let rising = [mdp.voi_item(&belief, Sample(belief.leader())) as f32, bounds.lower[0], full, bounds.upper[0]];
    assert!(rising.windows(2).all(|pair| pair[0] <= pair[1] + 5e-5), "{rising:?}");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn special_functions_equal_the_scalar_ones(z in 0.0..8.0_f32) {
        at_each_level!(special_functions(z));
    }

    #[test]
    fn full_voi_equals_the_scalar_one(items in vec((-2.0..2.0_f32, 0.07..1.0_f32), 3..12)) {
        at_each_level!(full_voi(&items));
    }

    #[test]
    fn features_equal_the_scalar_ones(items in 3..7_usize, precision in 1.0..25.0, samples in vec((0..6_usize, -3.0..3.0), 1..60)) {
        at_each_level!(features_and_bounds(items, precision, &samples));
    }
}

/// Counters that differ by one are the hash's hardest case.
fn neighbours_are_unrelated<S: Simd>(simd: S) {
    let splat = |value: u32| u32x16::splat(simd, value);
    let draws = |episode: u64| {
        let key = SimRng::subseed(1, episode);
        let key = Key(splat(key as u32), splat((key >> 32) as u32));
        let noise = |item, count| key.noise(splat(item), splat(count));
        let [[stop, item], [next_stop, _]] = [key.decision(splat(0)), key.decision(splat(1))];
        [noise(0, 0), noise(0, 1), noise(0, 2), noise(0, 4), noise(1, 0), stop, item, next_stop]
            .map(|x| f64::from(x[0]))
    };
    let draws: Vec<_> = (0..100_000).map(draws).collect();
    for (first, second) in (0..8).flat_map(|first| (0..first).map(move |second| (first, second))) {
        for power in [1, 2] {
            let centred = |x: f64| x.powi(power) - if power == 2 { 1.0 / 3.0 } else { 0.0 };
            let product = Estimate::of(draws.iter().map(|draw| centred(draw[first]) * centred(draw[second])));
            assert!(product.standard_errors_from(Estimate::default()) < 4.0, "{first} and {second}: {product}");
        }
    }
}

#[test]
fn random_numbers_are_uncorrelated() {
    dispatch!(Level::new(), simd => neighbours_are_unrelated(simd));
}
