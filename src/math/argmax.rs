//! Maxima, with ties broken fairly.

use crate::rng::SimRng;

/// The entry with the highest score, ties broken uniformly at random; `None` if there is no entry.
pub(crate) fn best<T>(scored: impl Iterator<Item = (T, f64)>, rng: &mut SimRng) -> Option<(T, f64)> {
    let mut ties = 1;
    scored.reduce(|best, next| {
        if next.1 > best.1 {
            ties = 1;
            next
        } else if next.1 == best.1 {
            ties += 1;
            if rng.index(ties) == 0 { next } else { best }
        } else {
            best
        }
    })
}

/// The position of the highest value, ties broken uniformly at random; 0 if there is none.
pub(crate) fn argmax(values: impl Iterator<Item = f64>, rng: &mut SimRng) -> usize {
    best(values.enumerate(), rng).map_or(0, |(position, _)| position)
}

/// The highest value; NaN if any is, unlike [`f64::max`], so that a broken model is noticed.
pub(crate) fn maximum(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::NEG_INFINITY, |best, value| if value > best || value.is_nan() { value } else { best })
}

/// The two highest of some values, which give each value's best rival.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leaders {
    /// The first position that holds the highest value.
    pub leader: usize,
    pub best: f64,
    /// Minus infinity if there is only one value.
    pub second: f64,
}

impl Leaders {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut top = Self { leader: 0, best: f64::NEG_INFINITY, second: f64::NEG_INFINITY };
        for (position, value) in values.enumerate() {
            if value > top.best {
                top = Self { leader: position, best: value, second: top.best };
            } else if value > top.second {
                top.second = value;
            }
        }
        top
    }

    /// The highest value at any other position.
    pub fn rival(&self, position: usize) -> f64 {
        if position == self.leader { self.second } else { self.best }
    }
}
