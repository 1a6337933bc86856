//! Any item belief behind one interface, so that the tables are compiled once and not for each model.

use super::curve::Side;
use crate::{error::Result, item::ItemBelief, mdp::checked, rng::SimRng};
use std::fmt::{self, Debug, Write};

/// A belief's mean and spread, by which its curves are standardised.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub mean: f64,
    pub spread: f64,
}

impl Place {
    pub fn of(item: &impl ItemBelief) -> Self {
        Self { mean: item.mean(), spread: item.spread() }
    }

    /// The level that lies `z` spreads above the mean.
    pub fn level(self, z: f64) -> f64 {
        self.mean + z * self.spread
    }

    /// Whether levels can be told apart finely enough for a fit.
    #[inline]
    pub fn is_resolved(self) -> bool {
        self.spread > 1e-9 * self.mean.abs() + 1e-150 && self.spread.is_finite()
    }

    /// `key`, with every bit of this mixed in.
    #[inline]
    pub fn mixed_into(self, key: u64) -> u64 {
        SimRng::subseed(key ^ self.mean.to_bits(), self.spread.to_bits())
    }
}

/// The methods of [`ItemBelief`] that curves are made from.
pub trait Probe: Debug {
    fn place(&self) -> Place;
    fn ends(&self) -> (f64, f64);
    fn chance_below(&self, level: f64) -> f64;
    fn myopic_against(&self, rival: f64) -> f64;
    fn item_against(&self, rival: f64) -> f64;
    /// The average of `f` over the mean after one more sample.
    fn over_next_means(&self, f: &dyn Fn(f64) -> f64) -> f64;
}

impl<I: ItemBelief> Probe for I {
    fn place(&self) -> Place {
        Place::of(self)
    }

    fn ends(&self) -> (f64, f64) {
        self.support()
    }

    fn chance_below(&self, level: f64) -> f64 {
        self.cdf(level)
    }

    fn myopic_against(&self, rival: f64) -> f64 {
        self.voi_myopic(rival)
    }

    fn item_against(&self, rival: f64) -> f64 {
        self.voi_item(rival)
    }

    fn over_next_means(&self, f: &dyn Fn(f64) -> f64) -> f64 {
        self.average(|observation| f(self.update(observation).mean()))
    }
}

impl dyn Probe + '_ {
    /// The chance that the value lies on that `side` of `level`.
    pub fn chance_beyond(&self, level: f64, side: Side) -> f64 {
        if side == Side::Above { 1.0 - self.chance_below(level) } else { self.chance_below(level) }
    }

    /// A number that only identical beliefs share. Beliefs cannot be compared, so it rests on how they print and
    /// on what they say.
    pub fn fingerprint(&self) -> u64 {
        let place = self.place();
        let mut printed = Digest { hash: place.mixed_into(0), room: 400 };
        // A long belief is cut short by an error.
        let _ = write!(printed, "{self:?}");
        let said = Place { mean: self.chance_below(place.level(0.37)), spread: self.myopic_against(place.mean) };
        said.mixed_into(printed.hash)
    }

    /// Exact myopic VOI, or an error that names the method at fault.
    pub fn checked_myopic(&self, rival: f64) -> Result<f64> {
        checked("myopic VOI (`voi_myopic`)", self.myopic_against(rival), &self).or_else(|error| {
            checked("myopic VOI (from `average`)", self.over_next_means(&|_| 1.0), &self)?;
            checked("myopic VOI (from the `mean` after `update`)", self.over_next_means(&f64::abs), &self)?;
            Err(error)
        })
    }

    /// Exact item VOI, or an error that names the method at fault.
    pub fn checked_item(&self, rival: f64) -> Result<f64> {
        checked("item VOI (`voi_item`)", self.item_against(rival), &self)
            .or_else(|error| self.check_cdf().and(Err(error)))
    }

    /// An error if the cdf is NaN anywhere that is easily seen.
    pub fn check_cdf(&self) -> Result<()> {
        let (place, (low, high)) = (self.place(), self.ends());
        let levels = (-100..=100).map(|step| place.level((0.1 * f64::from(step)).sinh()).max(low).min(high));
        levels
            .into_iter()
            .try_for_each(|level| checked(&format!("`cdf` at {level}"), self.chance_below(level), &self).map(drop))
    }
}

/// The FNV-1a hash of the start of a text.
struct Digest {
    hash: u64,
    room: usize,
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.hash = text.bytes().fold(self.hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        self.room = self.room.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
    }
}

/// Draws an item's value and nuisance.
pub fn draw_truth<I: ItemBelief>(belief: &I, rng: &mut SimRng) -> (f64, I::Nuisance) {
    belief.sample_truth(rng).unwrap_or_else(|| {
        let value = belief.sample_value(rng);
        (value, belief.sample_nuisance(value, rng))
    })
}
