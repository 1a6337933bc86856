//! GLAM's race: each item is a Brownian motion with a drift of its own, and the first to reach 1 is chosen.

use crate::{
    math::{
        argmax::Leaders,
        normal::{density, ln_tail, tail},
    },
    rng::SimRng,
};

/// The values of GLAM's parameters, with time in seconds.
#[derive(Clone, Copy)]
pub(super) struct Race {
    pub v: f64,
    pub gamma: f64,
    pub s: f64,
    pub tau: f64,
    pub non_decision: f64,
}

impl Race {
    /// The drift of each of `items`, which are pairs of a rating and a share of gaze.
    pub fn drifts(self, items: &[(f64, f64)]) -> impl Iterator<Item = f64> {
        let signal = move |&(rating, share): &(f64, f64)| rating * (share + (1.0 - share) * self.gamma);
        let Leaders { leader, best, second } = Leaders::of(items.iter().map(signal));
        let drift = move |(item, own): (usize, f64)| {
            self.v / (1.0 + (-self.tau * (own - if item == leader { second } else { best })).exp())
        };
        items.iter().map(signal).enumerate().map(drift)
    }

    /// The density, a second, of responding with `choice` at `time`.
    pub fn density(self, items: &[(f64, f64)], choice: usize, time: f64) -> f64 {
        let time = time - self.non_decision;
        if time <= 0.0 {
            return 0.0;
        }
        let spread = self.s * time.sqrt();
        let factor = |(item, drift): (usize, f64)| {
            let [near, far] = [-1.0, 1.0].map(|bound| (drift * time + bound) / spread);
            if item == choice {
                density(near) / (spread * time)
            } else {
                (tail(near) - (2.0 * drift / self.s.powi(2) + ln_tail(far)).exp()).max(0.0)
            }
        };
        self.drifts(items).enumerate().map(factor).product()
    }

    /// The winner among items with these `drifts`, and the time of the response.
    pub fn run(self, drifts: &[f64], rng: &mut SimRng) -> (usize, f64) {
        // Michael, Schucany & Haas (1976), for one over the time, which keeps its digits at any drift.
        let speed = |&drift: &f64| {
            let half = 0.5 * (self.s * rng.normal()).powi(2);
            let faster = drift + half + (half * (half + 2.0 * drift)).sqrt();
            if rng.uniform() * (faster + drift) <= faster { faster } else { drift * drift / faster }
        };
        let Leaders { leader, best, .. } = Leaders::of(drifts.iter().map(speed));
        (leader, best.recip() + self.non_decision)
    }
}
