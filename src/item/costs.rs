//! The price of sampling.

use crate::{
    error::{Result, non_negative},
    mdp::Part,
};

/// What a sample of an item costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Costs {
    sample: f64,
    switch: f64,
    charge_first_look: bool,
}

impl Costs {
    /// Every sample costs `sample_cost`, plus `switch_cost` if the one before was of another item.
    pub fn new(sample_cost: f64, switch_cost: f64) -> Result<Self> {
        Ok(Self {
            sample: non_negative("sample_cost", sample_cost)?,
            switch: non_negative("switch_cost", switch_cost)?,
            charge_first_look: false,
        })
    }

    /// Sets whether the very first sample pays the switch cost too. By default it does not.
    #[must_use]
    pub fn charge_first_look(self, charge_first_look: bool) -> Self {
        Self { charge_first_look, ..self }
    }

    /// The cost of every sample.
    #[inline]
    pub fn sample_cost(&self) -> f64 {
        self.sample
    }

    /// The further cost of moving to the item.
    #[inline]
    pub fn switch_cost(&self) -> f64 {
        self.switch
    }

    /// Whether the very first sample pays the switch cost.
    #[inline]
    pub fn charges_first_look(&self) -> bool {
        self.charge_first_look
    }

    /// The cost of sampling `item` when the last sample, if any, was of `focus`.
    #[inline]
    pub fn of(&self, item: usize, focus: Option<usize>) -> f64 {
        let switches = focus.map_or(self.charge_first_look, |focus| focus != item);
        if switches { self.sample + self.switch } else { self.sample }
    }

    /// A [`Part`] of this `kind` that has these costs.
    pub fn of_part(&self, kind: usize) -> Part {
        let opening_cost = if self.charge_first_look { self.switch } else { 0.0 };
        Part { kind, cost: self.sample, switch_cost: self.switch, opening_cost }
    }
}
