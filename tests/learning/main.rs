//! VPI, bandits, Q-learning, forgetting and the diffusion model.
//!
//! The expected figures were measured with an independent implementation; none is a published number.

#[path = "../common/mod.rs"]
mod common;

mod bandit;
#[cfg(feature = "cli")]
mod commands;
mod diffusion;
mod filter;
mod q_learning;
mod threshold;
mod vpi;

use metamdp::NormalInverseGamma;
use proptest::strategy::Strategy;

fn belief(mean: f64, kappa: f64, alpha: f64, beta: f64) -> NormalInverseGamma {
    NormalInverseGamma::new(mean, kappa, alpha, beta).unwrap()
}

fn any_belief() -> impl Strategy<Value = NormalInverseGamma> {
    (-2.0..2.0, 0.2..10.0, 1.5..10.0, 0.2..5.0).prop_map(|(mean, kappa, alpha, beta)| belief(mean, kappa, alpha, beta))
}

/// Asserts that `measured` rounds to the digits `expected`.
#[track_caller]
fn assert_digits(measured: f64, expected: &str) {
    let decimals = expected.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    assert_eq!(format!("{measured:.decimals$}"), expected);
}

/// Asserts that `result` is an error whose message holds `words`.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: metamdp::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} should hold {words:?}");
}

/// Asserts that `job` gives the same result on one thread and on three.
#[track_caller]
fn assert_thread_independent<T: PartialEq + std::fmt::Debug + Send>(job: impl Fn() -> T + Sync) {
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(&job);
    assert_eq!(on(1), on(3));
}

/// Simpson's rule.
fn integrate(f: impl Fn(f64) -> f64, low: f64, high: f64, panels: u32) -> f64 {
    let width = (high - low) / f64::from(panels);
    let panel = |left: f64| width / 6.0 * (f(left) + 4.0 * f(left + 0.5 * width) + f(left + width));
    (0..panels).map(|index| panel(low + width * f64::from(index))).sum()
}
