//! How many points a search scores, and in which rounds.

use crate::{
    error::{Error, Result, within},
    fit::{
        likelihood::checked_simulations,
        posterior::{enough_points, terms},
        settings::{Estimator, FitSettings, Search},
        space::{MAX_POINTS, Space},
    },
    workspace::Round,
};

/// Sobol points for one block, as in the paper; for many; and in a quick search.
const PAPER_POINTS: usize = 10_000;
const SHARED_POINTS: usize = 512;
const QUICK_POINTS: usize = 128;
/// Adaptive points for each term of a quadratic in the costly axes, and the most times that for many blocks.
const POINTS_A_TERM: f64 = 14.5;
const MOST_TIMES: f64 = 2.5;
/// The rounds that the planned points fill, of which the Sobol start takes the place of so many, and the most added.
pub(super) const ROUNDS: usize = 8;
pub(super) const START: usize = 2;
pub(super) const EXTRA_ROUNDS: usize = 6;
/// Values of the swept parameter at a Sobol point, besides the two ends of its range.
pub(super) const SOBOL_SWEEP: usize = 5;
/// The most log-likelihoods in the table of points.
const MAX_SCORES: usize = 40_000_000;

impl FitSettings {
    /// Whether the ranges may widen.
    pub(crate) fn widens(&self) -> bool {
        self.search != Some(Search::Sobol) && !self.takes_best_points()
    }

    pub(crate) fn takes_best_points(&self) -> bool {
        self.estimator == Some(Estimator::BestPoints)
    }

    /// The same settings with every default filled in, for a search that serves so many `blocks`.
    pub(crate) fn planned(self, space: &Space, blocks: usize) -> Result<Self> {
        self.simulations.map(checked_simulations).transpose()?;
        self.points.map(|points| within("points", points, 1..=MAX_POINTS)).transpose()?;
        self.draws.map(|draws| within("draws", draws, 10..=10_000)).transpose()?;
        if self.takes_best_points() && self.search == Some(Search::Adaptive) {
            return Err(Error::parameter("estimator", "best-points averages Sobol points; leave out `search`"));
        }
        let (search, points) = match self.points {
            // With nothing to search for, one Sobol point is the fixed values.
            _ if space.axes() == 0 => (Search::Sobol, 1),
            given if self.widens() => (Search::Adaptive, adaptive_points(given, space, blocks, self.quick)),
            Some(points) => (Search::Sobol, points),
            None if self.quick => (Search::Sobol, QUICK_POINTS),
            None => (Search::Sobol, if blocks > 1 && self.by.is_some() { SHARED_POINTS } else { PAPER_POINTS }),
        };
        let refines = search == Search::Adaptive && (self.refines || self.points.is_none());
        Ok(Self { search: Some(search), points: Some(points), refines, ranges: space.parameters.clone(), ..self })
    }

    /// The points that were planned.
    pub(crate) fn planned_points(&self) -> usize {
        self.points.unwrap_or(1)
    }

    /// The Sobol points, which depend on no others.
    pub(crate) fn first_round(&self) -> Round {
        Round::from(if self.search == Some(Search::Sobol) {
            self.planned_points()
        } else {
            self.planned_points() / ROUNDS * START
        })
    }

    /// The most rows that those points have.
    pub(crate) fn planned_rows(&self, space: &Space) -> usize {
        self.planned_points() * if space.swept.is_some() { SOBOL_SWEEP + 2 } else { 1 }
    }

    /// Refuses a table of so many `columns` that would not fit in memory.
    pub(crate) fn check_table(&self, space: &Space, columns: usize) -> Result<()> {
        if self.planned_rows(space).saturating_mul(columns) <= MAX_SCORES {
            return Ok(());
        }
        Err(Error::TooLarge(format!(
            "{} points for {columns} subjects or groups make more than {MAX_SCORES} scores; use fewer `points`, \
             or fewer of those",
            self.planned_points()
        )))
    }
}

fn adaptive_points(given: Option<usize>, space: &Space, blocks: usize, quick: bool) -> usize {
    // Even one axis needs as many points as two, to see through the noise.
    let for_one = POINTS_A_TERM * terms(space.costly_axes().max(2), 2) as f64 * if quick { 0.5 } else { 1.0 };
    let default = (for_one * (blocks as f64).sqrt().min(MOST_TIMES)) as usize;
    given.unwrap_or(default).max(2 * enough_points(space)).next_multiple_of(ROUNDS)
}
