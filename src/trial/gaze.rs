//! Trials that hold less than a sequence of fixations: each item's dwell time, or its share of gaze.

use super::Trial;
use crate::error::{Error, Result, non_negative, positive, within};
use std::fmt;

/// How much is known of where people looked. Each kind can be reduced to those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "data", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Gaze {
    /// Every fixation, in order.
    Sequences,
    /// The time spent on each item.
    Totals,
    /// Each item's share of the time, and the response time.
    Shares,
}

impl fmt::Display for Gaze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Sequences => "sequences of fixations",
            Self::Totals => "dwell totals",
            Self::Shares => "gaze shares",
        })
    }
}

/// A number for each item, in place of the fixations.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Summed {
    Milliseconds(Box<[f64]>),
    /// They add up to 1, or to 0 in a trial without a look.
    Shares(Box<[f64]>),
}

impl Summed {
    /// `amounts` as shares of their sum. Those that are so already keep every digit.
    pub(crate) fn shares(mut amounts: Vec<f64>) -> Self {
        let sum: f64 = amounts.iter().sum();
        if sum > 0.0 && (sum - 1.0).abs() > 1e-12 {
            amounts.iter_mut().for_each(|amount| *amount /= sum);
        }
        Self::Shares(amounts.into())
    }
}

/// The most that so many `items`' shares can add up to, when each was rounded to two decimals.
pub(crate) fn most_shares(items: usize) -> f64 {
    1.0 + (0.005 * items as f64).min(0.1) + 1e-9
}

impl Trial {
    /// A trial of which only the time spent on each item is known.
    ///
    /// ```
    /// let trial = metamdp::Trial::from_totals(&[4.0, 6.0], 1, &[300.0, 900.0])?;
    /// assert_eq!((trial.total_fixation_ms(), trial.gaze_share(1), trial.sequence()), (1200.0, 0.75, None));
    /// # Ok::<(), metamdp::Error>(())
    /// ```
    pub fn from_totals(ratings: &[f64], choice: usize, dwell_ms: &[f64]) -> Result<Self> {
        let summed = Summed::Milliseconds(one_for_each("dwell_ms", dwell_ms, ratings.len())?.into());
        Ok(Self { summed: Some(summed), ..Self::new(ratings, choice, [])? })
    }

    /// A trial of which only the response time and each item's share of gaze are known. Shares that add up to less
    /// than 1 leave gaze off the items, and are rescaled.
    pub fn from_shares(ratings: &[f64], choice: usize, shares: &[f64], rt_ms: f64) -> Result<Self> {
        let shares = one_for_each("shares", shares, ratings.len())?;
        let sum: f64 = shares.iter().sum();
        if sum > most_shares(shares.len()) {
            return Err(Error::parameter("shares", format!("must add up to 1 or less, but add up to {sum}")));
        }
        Self { summed: Some(Summed::shares(shares)), ..Self::new(ratings, choice, [])? }.with_rt_ms(rt_ms)
    }

    /// The same trial, with its response time.
    pub fn with_rt_ms(self, rt_ms: f64) -> Result<Self> {
        Ok(Self { rt_ms: Some(positive("rt_ms", rt_ms)?), ..self })
    }

    /// How much is known of where the subject looked.
    pub fn gaze(&self) -> Gaze {
        match self.summed {
            None => Gaze::Sequences,
            Some(Summed::Milliseconds(_)) => Gaze::Totals,
            Some(Summed::Shares(_)) => Gaze::Shares,
        }
    }

    /// The time spent on all items. Where only shares are known, the response time stands in for it.
    pub fn total_fixation_ms(&self) -> f64 {
        match &self.summed {
            None => self.fixations.iter().fold(0.0, |total, fixation| total + fixation.duration_ms),
            Some(Summed::Milliseconds(dwell)) => dwell.iter().sum(),
            Some(Summed::Shares(shares)) => self.rt_ms.filter(|_| shares.iter().any(|&s| s > 0.0)).unwrap_or(0.0),
        }
    }

    /// The part of [that time](Self::total_fixation_ms) which was spent on `item`.
    pub fn dwell_ms(&self, item: usize) -> f64 {
        match &self.summed {
            None => {
                let on_item = self.fixations.iter().filter(|fixation| fixation.item == item);
                on_item.fold(0.0, |total, fixation| total + fixation.duration_ms)
            }
            Some(Summed::Milliseconds(dwell)) => dwell.get(item).copied().unwrap_or(0.0),
            Some(Summed::Shares(_)) => self.gaze_share(item) * self.rt_ms.unwrap_or(0.0),
        }
    }

    /// The share of that time which was spent on `item`; 0 in a trial without a look.
    pub fn gaze_share(&self, item: usize) -> f64 {
        if let Some(Summed::Shares(shares)) = &self.summed {
            return shares.get(item).copied().unwrap_or(0.0);
        }
        let total = self.total_fixation_ms();
        if total > 0.0 { self.dwell_ms(item) / total } else { 0.0 }
    }

    /// The [time spent on each item](Self::dwell_ms), in position order.
    pub fn dwell_times_ms(&self) -> Vec<f64> {
        let mut dwell = vec![0.0; self.ratings.len()];
        match self.sequence() {
            Some(fixations) => fixations.iter().for_each(|fixation| dwell[fixation.item] += fixation.duration_ms),
            None => dwell.iter_mut().enumerate().for_each(|(item, time)| *time = self.dwell_ms(item)),
        }
        dwell
    }

    /// Forgets what `gaze` does not hold. Shares without a response time take the time on the items for it.
    pub(super) fn reduce_to(&mut self, gaze: Gaze) {
        if gaze <= self.gaze() {
            return;
        }
        let (dwell, total) = (self.dwell_times_ms(), self.total_fixation_ms());
        self.fixations = Vec::new();
        if gaze == Gaze::Totals {
            self.summed = Some(Summed::Milliseconds(dwell.into()));
        } else {
            self.rt_ms = self.rt_ms.or((total > 0.0).then_some(total));
            self.summed = Some(Summed::shares(dwell));
        }
    }
}

fn one_for_each(name: &str, amounts: &[f64], items: usize) -> Result<Vec<f64>> {
    within(&format!("the length of {name}"), amounts.len(), items..=items)?;
    amounts.iter().map(|&amount| non_negative(name, amount)).collect()
}
