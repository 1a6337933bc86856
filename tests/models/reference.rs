//! VOI features against figures from 36-digit arithmetic.

use crate::{
    common::items::GammaPoisson,
    common::{number, numbers, reference},
};
use metamdp::{Bernoulli, Correlated, Costs, Gaussian, ItemBelief, NormalInverseGamma, Selection, Voi};
use serde_json::Value;

/// The error allowed in a feature, given its right value.
type Allowance<'a> = &'a dyn Fn(f64) -> f64;

/// Figures below the least normal `f64` have too few digits to compare.
fn closed_form(expected: f64) -> f64 {
    1e-9 * expected + f64::MIN_POSITIVE
}

fn cases(name: &str) -> Vec<Value> {
    let cases: Vec<Value> =
        reference(&format!("voi/{name}.jsonl")).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(cases.len() >= 25);
    cases
}

fn compare<M: Voi>(mdp: &M, case: &Value, of_one: Allowance, of_all: Allowance) {
    let belief = mdp.initial_belief();
    let assert_near = |name: &str, measured: f64, expected: &Value, allowance: Allowance| {
        assert!(measured >= 0.0 && measured.is_finite(), "{name} is {measured} for {case}");
        let expected = number(expected);
        assert!((measured - expected).abs() <= allowance(expected), "{name} is {measured:e}, not {expected:e}: {case}");
    };
    for (item, computation) in mdp.computations(&belief).enumerate() {
        assert_near("myopic", mdp.voi_myopic(&belief, computation), &case["myopic"][item], of_one);
        assert_near("item", mdp.voi_item(&belief, computation), &case["item"][item], of_one);
    }
    // The reference has no full VOI of more than three correlated items; `correlated.rs` tests that.
    if case.get("covariance").is_none() || numbers(&case["mean"]).len() <= 3 {
        assert_near("full", mdp.voi_full(&belief), &case["full"], of_all);
    }
}

/// The items of `case`, each made from its entry in the lists with these `names`.
fn items<I, const N: usize>(case: &Value, names: [&str; N], make: impl Fn([f64; N]) -> I) -> Vec<I> {
    (0..numbers(&case[names[0]]).len()).map(|item| make(names.map(|name| number(&case[name][item])))).collect()
}

/// The selection among `items`, and the error allowed in a numerical integral over them.
fn selection<I: ItemBelief>(items: Vec<I>) -> (Selection<I>, impl Fn(f64) -> f64) {
    let widest = items.iter().map(I::spread).fold(0.0, f64::max);
    (Selection::new(items, Costs::new(0.01, 0.02).unwrap(), 10).unwrap(), move |_| 1e-7 * widest)
}

#[test]
fn gaussian() {
    for case in cases("gaussian") {
        let make = |[mean, precision]: [f64; 2]| Gaussian::new(mean, precision, number(&case["sigma"])).unwrap();
        let (mdp, numerical) = selection(items(&case, ["mean", "precision"], make));
        compare(&mdp, &case, &closed_form, if mdp.priors().len() <= 3 { &closed_form } else { &numerical });
    }
}

#[test]
fn bernoulli() {
    for case in cases("bernoulli") {
        let (mdp, numerical) = selection(items(&case, ["alpha", "beta"], |[a, b]| Bernoulli::new(a, b).unwrap()));
        compare(&mdp, &case, &closed_form, &numerical);
    }
}

#[test]
fn normal_inverse_gamma() {
    for case in cases("normal_inverse_gamma") {
        let make = |[mean, kappa, alpha, beta]: [f64; 4]| NormalInverseGamma::new(mean, kappa, alpha, beta).unwrap();
        let (mdp, numerical) = selection(items(&case, ["mean", "kappa", "alpha", "beta"], make));
        compare(&mdp, &case, &closed_form, &numerical);
    }
}

#[test]
fn gamma_poisson_by_the_numerical_defaults() {
    for case in cases("gamma_poisson") {
        let (mdp, numerical) = selection(items(&case, ["shape", "rate"], |[shape, rate]| GammaPoisson { shape, rate }));
        compare(&mdp, &case, &numerical, &numerical);
    }
}

#[test]
fn correlated_gaussian() {
    for case in cases("correlated_gaussian") {
        let covariance: Vec<_> = case["covariance"].as_array().unwrap().iter().map(numbers).collect();
        let widest = covariance.iter().enumerate().map(|(item, row)| row[item].sqrt()).fold(0.0, f64::max);
        let costs = Costs::new(0.01, 0.02).unwrap();
        let mdp = Correlated::new(&numbers(&case["mean"]), &covariance, number(&case["sigma"]), costs, 10).unwrap();
        compare(&mdp, &case, &|_| 1e-7 * widest, &|_| 1e-7 * widest);
    }
}
