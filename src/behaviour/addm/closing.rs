//! Bounds that close at a steady rate, as fixed ones in other units.
//!
//! Where the bound is b = 1 − c·t, a driftless path x becomes one between fixed bounds in y = x/b and u = t/b, with a
//! weight that depends only on its ends (Appell's transformation). A change of drift is still a tilt in y.

use super::likelihood::Stretch;

/// Stretches between fixed bounds that stand for some between closing ones.
pub(super) struct Fixed {
    /// Only the changes of their drifts count.
    pub stretches: Vec<Stretch>,
    /// The bound at the end.
    bound: f64,
    rate: f64,
    last_drift: f64,
    /// The part of the weight that is the same wherever a path ends.
    log_weight: f64,
}

impl Fixed {
    /// For a path from `lead` towards the chosen bound, where both close at `rate`; `None` once they have met.
    pub fn new(closing: &[Stretch], lead: f64, rate: f64) -> Option<Self> {
        let first = closing.first()?.drift;
        let log_weight = -first * lead - 0.5 * rate * lead * lead;
        let mut own = Self { stretches: Vec::new(), bound: 1.0, rate, last_drift: first, log_weight };
        let mut tilts = 0.0;
        for &Stretch { time, drift } in closing {
            let bound = Some(own.bound - rate * time).filter(|&bound| bound > 0.0)?;
            tilts += (drift - own.last_drift) * own.bound;
            own.stretches.push(Stretch { time: time / (own.bound * bound), drift: tilts });
            own.log_weight -= 0.5 * drift * drift * time;
            (own.bound, own.last_drift) = (bound, drift);
        }
        own.log_weight -= tilts;
        Some(own)
    }

    /// The log weight of a path that is at `distance` from the chosen bound at the end, in the fixed units.
    pub fn log_weight_at(&self, distance: f64) -> f64 {
        let (place, bound) = (1.0 - distance, self.bound);
        self.log_weight + 0.5 * bound.ln() + bound * place * (self.last_drift + 0.5 * self.rate * place)
    }

    /// That of one which touches the bound then, for a density in the first units of time.
    pub fn log_weight_of_passage(&self) -> f64 {
        self.log_weight_at(0.0) - 2.0 * self.bound.ln()
    }
}
