//! The distributions that a gamble's hidden payoffs can have.

use crate::{
    error::{Error, Result, finite, within},
    math::{
        atoms::{Atoms, expected_highest},
        normal::expected_gain,
        normal_maximum::expected_excess,
    },
    rng::SimRng,
};
use std::fmt;

/// The most values that the expected payoff of one gamble can take, over all that may be revealed of it.
const MAX_ATOMS: f64 = 2e6;

/// The distribution of each payoff of some [`Gambles`](super::Gambles), and what revealing payoffs does to a
/// gamble's expected payoff. A set of `outcomes` has a bit for each.
pub trait Payoffs: fmt::Debug + Send + Sync + 'static {
    /// The expected payoff.
    fn mean(&self) -> f64;

    /// Draws a payoff.
    fn draw(&self, rng: &mut SimRng) -> f64;

    /// The gain from revealing these `outcomes` of a gamble that has this `lead` over its best rival.
    fn gain(&self, lead: f64, outcomes: u32) -> f64;

    /// The gain from revealing some outcomes of every gamble, given with how far each lies above the best.
    fn joint_gain(&self, gambles: impl Iterator<Item = (f64, u32)>) -> f64;
}

/// Normally distributed payoffs.
#[derive(Clone, Debug)]
pub struct NormalPayoffs {
    mean: f64,
    sd: f64,
    probabilities: Vec<f64>,
}

impl NormalPayoffs {
    pub(super) fn new(probabilities: &[f64], mean: f64, sd: f64) -> Result<Self> {
        let (mean, sd) = (finite("mean", mean)?, within("sd", sd, 1e-25..=1e25)?);
        Ok(Self { mean, sd, probabilities: probabilities.to_vec() })
    }

    fn move_sd(&self, mut outcomes: u32) -> f64 {
        let mut squares = 0.0;
        while outcomes != 0 {
            squares += self.probabilities[outcomes.trailing_zeros() as usize].powi(2);
            outcomes &= outcomes - 1;
        }
        self.sd * squares.sqrt()
    }
}

impl Payoffs for NormalPayoffs {
    fn mean(&self) -> f64 {
        self.mean
    }

    fn draw(&self, rng: &mut SimRng) -> f64 {
        self.mean + self.sd * rng.normal()
    }

    fn gain(&self, lead: f64, outcomes: u32) -> f64 {
        expected_gain(lead, self.move_sd(outcomes))
    }

    fn joint_gain(&self, gambles: impl Iterator<Item = (f64, u32)>) -> f64 {
        expected_excess(gambles.map(|(lead, outcomes)| (lead, self.move_sd(outcomes))))
    }
}

/// Payoffs that are equally likely to be any of a list.
#[derive(Clone)]
pub struct ListedPayoffs {
    pub(super) rewards: Vec<f64>,
    mean: f64,
    /// The move in a gamble's expected payoff, by the outcomes that are revealed.
    moves: Vec<Atoms>,
}

impl ListedPayoffs {
    pub(super) fn new(probabilities: &[f64], rewards: &[f64]) -> Result<Self> {
        if !(1..=100).contains(&rewards.len()) {
            return Err(Error::parameter("rewards", format!("must be 1 to 100 numbers, but has {}", rewards.len())));
        }
        rewards.iter().try_for_each(|&reward| finite("rewards", reward).map(drop))?;
        let atoms = (rewards.len() as f64 + 1.0).powi(probabilities.len() as i32);
        if atoms > MAX_ATOMS {
            return Err(Error::TooLarge(format!(
                "a gamble of {} outcomes and {} rewards has {atoms:.1e} states, and the limit is {MAX_ATOMS:.0e}; \
                 give fewer `probabilities` or `rewards`, or normal payoffs",
                probabilities.len(),
                rewards.len()
            )));
        }
        let (mean, mut moves) = (rewards.iter().sum::<f64>() / rewards.len() as f64, vec![Atoms::certain(0.0)]);
        for probability in probabilities {
            let terms: Vec<f64> = rewards.iter().map(|reward| probability * (reward - mean)).collect();
            moves.extend(Vec::from_iter(moves.iter().map(|without| without.plus_one_of(&terms))));
        }
        Ok(Self { rewards: rewards.to_vec(), mean, moves })
    }
}

impl fmt::Debug for ListedPayoffs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ListedPayoffs").field(&self.rewards).finish()
    }
}

impl Payoffs for ListedPayoffs {
    fn mean(&self) -> f64 {
        self.mean
    }

    fn draw(&self, rng: &mut SimRng) -> f64 {
        self.rewards[rng.index(self.rewards.len())]
    }

    fn gain(&self, lead: f64, outcomes: u32) -> f64 {
        let moves = &self.moves[outcomes as usize];
        if lead > 0.0 { moves.shortfall(-lead) } else { moves.excess(-lead) }
    }

    fn joint_gain(&self, gambles: impl Iterator<Item = (f64, u32)>) -> f64 {
        expected_highest(gambles.map(|(lead, outcomes)| (lead, &self.moves[outcomes as usize]))).max(0.0)
    }
}
