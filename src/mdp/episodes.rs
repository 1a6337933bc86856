//! The terms in which episodes are asked for and reported, whichever engine runs them.

use super::{Belief, MetalevelMdp, World};
use crate::{
    error::{Error, Result, within},
    rng::SimRng,
};
use std::{borrow::Cow, ops::Range};

/// Where the hidden truth of each episode comes from.
#[non_exhaustive]
pub enum Worlds<'a, M: MetalevelMdp> {
    /// Drawn from the agent's own prior.
    Prior,
    /// Drawn from this belief, which need not be the agent's.
    DrawnFrom(&'a M::Belief),
    /// Always this world.
    Fixed(&'a World<M>),
    /// Drawn from the prior, given that the options have these true values.
    Values(&'a [f64]),
    /// Drawn from the prior, given for each option a true value that is picked at random from these.
    Among(&'a [f64]),
}

impl<'a, M: MetalevelMdp> Worlds<'a, M> {
    /// The world of one episode of a model with this `prior`.
    pub fn draw(self, prior: &M::Belief, rng: &mut SimRng) -> Result<Cow<'a, World<M>>> {
        Ok(Cow::Owned(match self {
            Self::Prior => prior.sample_world(rng),
            Self::DrawnFrom(belief) => belief.sample_world(rng),
            Self::Fixed(world) => return Ok(Cow::Borrowed(world)),
            Self::Values(values) => prior.sample_world_given(values, rng)?,
            Self::Among(values) => {
                within("the number of values", values.len(), 1..=usize::MAX)?;
                let picked: Vec<f64> = prior.expected_utilities().map(|_| values[rng.index(values.len())]).collect();
                prior.sample_world_given(&picked, rng)?
            }
        }))
    }

    /// Refuses worlds that do not fit a model with this `prior`, as far as that can be seen.
    pub(crate) fn check(self, prior: &M::Belief) -> Result<()> {
        let (options, rng) = (prior.expected_utilities().count(), &mut SimRng::new(0));
        match self {
            Self::Prior | Self::Fixed(_) => Ok(()),
            Self::DrawnFrom(belief) => same_options(belief.expected_utilities().count(), options),
            Self::Values(_) | Self::Among([]) => self.draw(prior, rng).map(drop),
            Self::Among(values) => {
                values.iter().try_for_each(|&value| prior.sample_world_given(&vec![value; options], rng).map(drop))
            }
        }
    }
}

pub(crate) fn same_options(of_worlds: usize, of_model: usize) -> Result<()> {
    if of_worlds == of_model {
        return Ok(());
    }
    Err(Error::parameter("worlds", format!("must have the model's {of_model} options, but have {of_worlds}")))
}

impl<M: MetalevelMdp> Clone for Worlds<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: MetalevelMdp> Copy for Worlds<'_, M> {}

/// How one episode ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Episode {
    /// The option chosen, counted from 0.
    pub choice: usize,
    /// What the agent expected the chosen option to be worth.
    pub stop_value: f64,
    /// What the chosen option is really worth.
    pub utility: f64,
    /// The cost of all computations.
    pub cost: f64,
    /// The number of computations.
    pub samples: usize,
    /// The number of unbroken runs of computations on one item.
    pub fixations: usize,
}

impl Episode {
    /// The metalevel reward: the stop value less the costs.
    pub fn reward(&self) -> f64 {
        self.stop_value - self.cost
    }
}

/// One episode of a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Job {
    /// The position of the policy that acts, among those of the batch.
    pub policy: usize,
    /// Which random numbers it meets, as in [`SimRng::stream`]. Rivals in a race share streams.
    pub stream: u64,
}

/// What to record of each episode, besides how it ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Detail<'a> {
    /// Nothing more.
    Outcome,
    /// [`Block::expected_gains`].
    ExpectedGain,
    /// [`Block::looks`], [`Block::look_ranges`] and [`Block::final_means`].
    Looks,
    /// All that, and [`Block::evidence`] for each of these values.
    Evidence(&'a [f64]),
}

impl Detail<'_> {
    /// Whether the looks are to be recorded.
    pub fn has_looks(self) -> bool {
        matches!(self, Self::Looks | Self::Evidence(_))
    }
}

/// What an engine reports of a block of jobs, in their order. Details that were not asked for stay empty.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Block {
    /// How each episode ended.
    pub episodes: Vec<Episode>,
    /// Each episode's sum of the myopic VOI of its computations.
    pub expected_gains: Vec<f64>,
    /// The item of every look.
    pub looks: Vec<u32>,
    /// Where each episode's looks lie among those.
    pub look_ranges: Vec<Range<usize>>,
    /// Each episode's final expected utilities, one episode after another.
    pub final_means: Vec<f64>,
    /// For each episode, in it each item, and then each value: the log-likelihood of the item's samples, had it
    /// that value.
    pub evidence: Vec<f64>,
}

impl Block {
    /// The looks of the episode at this `position`.
    pub fn looks_of(&self, position: usize) -> &[u32] {
        &self.looks[self.look_ranges[position].clone()]
    }

    /// Gives these `looks` to the episode at this `position`, for which there is a range already.
    pub(crate) fn set_looks(&mut self, position: usize, looks: &[u32]) {
        self.look_ranges[position] = self.looks.len()..self.looks.len() + looks.len();
        self.looks.extend_from_slice(looks);
    }

    /// The [`evidence`](Self::evidence) of the episode at this `position`.
    pub fn evidence_of(&self, position: usize) -> &[f64] {
        let each = self.evidence.len() / self.episodes.len();
        &self.evidence[position * each..][..each]
    }

    /// Adds all that `other` has of the episode at this `position`.
    pub(crate) fn push_from(&mut self, other: &Self, position: usize) {
        self.episodes.push(other.episodes[position]);
        self.expected_gains.extend(other.expected_gains.get(position));
        if !other.look_ranges.is_empty() {
            let (first, options) = (self.looks.len(), other.final_means.len() / other.episodes.len());
            self.looks.extend(other.looks_of(position));
            self.look_ranges.push(first..self.looks.len());
            self.final_means.extend(&other.final_means[position * options..][..options]);
            self.evidence.extend(other.evidence_of(position));
        }
    }

    /// Whether this is a report of so many `jobs`, in this `detail`, on a model of so many `options`.
    pub(crate) fn is_whole(&self, jobs: usize, detail: Detail<'_>, options: usize) -> bool {
        let has_looks = || {
            (self.look_ranges.len(), self.final_means.len()) == (jobs, jobs * options)
                && self.look_ranges.iter().all(|range| range.start <= range.end && range.end <= self.looks.len())
        };
        let has_detail = match detail {
            Detail::Outcome => true,
            Detail::ExpectedGain => self.expected_gains.len() == jobs,
            Detail::Looks => has_looks(),
            Detail::Evidence(values) => has_looks() && self.evidence.len() == jobs * options * values.len(),
        };
        has_detail && self.episodes.len() == jobs && self.episodes.iter().all(|episode| episode.choice < options)
    }
}
