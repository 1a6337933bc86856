//! The first-passage density of an ordinary trial, from a few sine waves in place of a grid.
//!
//! Between the bounds at 0 and 2, each wave sin(kπx/2) decays at a rate of its own, and a change of drift mixes the
//! waves by integrals that have a closed form. Waves of opposite sign cancel for an unlikely trial or a strong drift,
//! so those are left to the grid.

use super::likelihood::Stretch;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

const MAX_WAVES: usize = 64;
/// A wave is dropped once it has decayed by this exponent more than the first.
const NEGLIGIBLE: f64 = 34.0;
/// The strongest change of drift, and the least that may be left of the last sum, for rounding not to show.
const MAX_TILT: f64 = 6.0;
const MIN_REMAINDER: f64 = 1e-4;
const DECAY: f64 = 0.5 * FRAC_PI_2 * FRAC_PI_2;

/// The log density of first passage from the distance `start` at the end of `stretches`, with the weight of each change of
/// drift; `None` where the waves cannot give it accurately.
pub(super) fn log_passage(start: f64, stretches: &[Stretch]) -> Option<f64> {
    log_ending(start, stretches, |k| FRAC_PI_4 * k)
}

/// As [`log_passage`], for the probability of no passage by then.
pub(super) fn log_survival(start: f64, stretches: &[Stretch]) -> Option<f64> {
    let drift = stretches.last().map(|last| last.drift).filter(|drift| drift.abs() <= MAX_TILT)?;
    let far = (-2.0 * drift).exp();
    // The integral of exp(−drift·x)·sin(kπx/2).
    log_ending(start, stretches, |k| {
        k * FRAC_PI_2 * (1.0 + if k % 2.0 == 0.0 { -far } else { far }) / (drift * drift + (k * FRAC_PI_2).powi(2))
    })
}

/// The log of the sum of the last waves, each times the `weight` of its number.
fn log_ending(start: f64, stretches: &[Stretch], weight: impl Fn(f64) -> f64) -> Option<f64> {
    let (mut waves, mut count, mut log_scale) = ([0.0; MAX_WAVES], 0, 0.0);
    for (index, stretch) in stretches.iter().enumerate() {
        let needed =
            Some((1.0 + NEGLIGIBLE / (DECAY * stretch.time)).sqrt() as usize).filter(|&all| all <= MAX_WAVES)?;
        match index.checked_sub(1).map(|last| stretch.drift - stretches[last].drift) {
            None => {
                // sin(k·a) by its recurrence, which costs one sine and one cosine.
                let ((mut sine, cosine), mut before) = ((FRAC_PI_2 * start).sin_cos(), 0.0);
                for wave in &mut waves[..needed] {
                    (*wave, before, sine) = (sine, sine, 2.0 * cosine * sine - before);
                }
            }
            Some(tilt) if tilt.abs() <= MAX_TILT => waves = tilted(&waves[..count], tilt, needed),
            Some(_) => return None,
        }
        let (first, size) = ((-DECAY * stretch.time).exp(), waves[0]);
        let (mut decay, mut step) = (size.recip(), first.powi(3));
        for wave in &mut waves[..needed] {
            (*wave, decay, step) = (*wave * decay, decay * step, step * first * first);
        }
        (count, log_scale) = (needed, log_scale + size.ln() - DECAY * stretch.time);
    }
    let flows = (1..).zip(&waves[..count]).map(|(k, wave)| weight(f64::from(k)) * wave);
    let (sum, size) = flows.fold((0.0, 0.0), |(sum, size), flow| (sum + flow, size + flow.abs()));
    (sum > MIN_REMAINDER * size).then(|| log_scale + sum.ln()).filter(|log| log.is_finite())
}

/// The first so many waves of exp(`tilt`·x) times the sum of `waves`.
fn tilted(waves: &[f64], tilt: f64, count: usize) -> [f64; MAX_WAVES] {
    // Half the integral of exp(tilt·x)·cos(mπx/2), for m from −MAX_WAVES on.
    let (mut integrals, rise) = ([0.0; 3 * MAX_WAVES + 1], (2.0 * tilt).exp_m1());
    for m in 0..=count + waves.len() {
        let ends = if m % 2 == 0 { rise } else { -rise - 2.0 };
        let integral = if m == 0 && tilt == 0.0 {
            1.0
        } else {
            0.5 * tilt * ends / (tilt * tilt + (m as f64 * FRAC_PI_2).powi(2))
        };
        integrals[MAX_WAVES + m] = integral;
        integrals[MAX_WAVES - m.min(MAX_WAVES)] = integrals[MAX_WAVES + m.min(MAX_WAVES)];
    }
    let mut mixed = [0.0; MAX_WAVES];
    for (k, wave) in (1..).zip(waves) {
        let (near, far) = (&integrals[MAX_WAVES + 1 - k..], &integrals[MAX_WAVES + 1 + k..]);
        mixed[..count].iter_mut().zip(near).zip(far).for_each(|((sum, near), far)| *sum += wave * (near - far));
    }
    mixed
}
