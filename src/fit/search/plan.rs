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
/// The last rounds, which take any points beyond the usual. By then the search has closed in.
const LAST: usize = 2;
pub(super) const EXTRA_ROUNDS: usize = 6;
/// Values of the swept parameter at a Sobol point, besides the two ends of its range.
pub(super) const SOBOL_SWEEP: usize = 5;
/// The most log-likelihoods in the table of points, and the most that a scorer's wish for more points leads to.
const MAX_SCORES: usize = 40_000_000;
const ROOMY_SCORES: usize = 32_000_000;

impl FitSettings {
    /// Whether the ranges may widen.
    pub(crate) fn widens(&self) -> bool {
        self.search != Some(Search::Sobol) && !self.takes_best_points()
    }

    pub(crate) fn takes_best_points(&self) -> bool {
        self.estimator == Some(Estimator::BestPoints)
    }

    /// The same settings with every default filled in, for a search that serves so many `blocks` with so many
    /// `columns`, and whose scorers ask for so many `times` the usual points.
    pub(crate) fn planned(self, space: &Space, [blocks, columns]: [usize; 2], times: usize) -> Result<Self> {
        self.simulations.map(checked_simulations).transpose()?;
        self.points.map(|points| within("points", points, 1..=MAX_POINTS)).transpose()?;
        self.draws.map(|draws| within("draws", draws, 10..=10_000)).transpose()?;
        if self.takes_best_points() && self.search == Some(Search::Adaptive) {
            return Err(Error::parameter("estimator", "best-points averages Sobol points; leave out `search`"));
        }
        let usual = adaptive_points(None, space, blocks, self.quick);
        let asked = if self.quick { 0 } else { times * usual };
        let wanted = self.points.unwrap_or(usual.max(asked.min(ROOMY_SCORES / (rows_a_point(space) * columns).max(1))));
        let (search, points) = match self.points {
            // With nothing to search for, one Sobol point is the fixed values.
            _ if space.axes() == 0 => (Search::Sobol, 1),
            _ if self.widens() => (Search::Adaptive, adaptive_points(Some(wanted), space, blocks, self.quick)),
            Some(points) => (Search::Sobol, points),
            None if self.quick => (Search::Sobol, QUICK_POINTS),
            None => (Search::Sobol, if blocks > 1 && self.by.is_some() { SHARED_POINTS } else { PAPER_POINTS }),
        };
        let refines = search == Search::Adaptive && (self.refines || self.points.is_none());
        let round = (search == Search::Adaptive).then(|| self.round.unwrap_or(points.min(usual) / ROUNDS));
        Ok(Self {
            search: Some(search),
            points: Some(points),
            round,
            refines,
            ranges: space.parameters.clone(),
            ..self
        })
    }

    /// The points that were planned.
    pub(crate) fn planned_points(&self) -> usize {
        self.points.unwrap_or(1)
    }

    /// The Sobol points, which depend on no others.
    pub(crate) fn first_round(&self) -> Round {
        Round::from(self.round.map_or(self.planned_points(), |round| START * round))
    }

    /// The points in this `round` of an adaptive search.
    pub(super) fn points_in(&self, round: usize) -> usize {
        let usual = self.round.unwrap_or(1);
        let is_last = (ROUNDS - LAST..ROUNDS).contains(&round);
        if is_last { (self.planned_points() - (ROUNDS - LAST) * usual) / LAST } else { usual }
    }

    /// The most rows that those points have.
    pub(crate) fn planned_rows(&self, space: &Space) -> usize {
        self.planned_points() * rows_a_point(space)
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

fn rows_a_point(space: &Space) -> usize {
    if space.swept.is_some() { SOBOL_SWEEP + 2 } else { 1 }
}

fn adaptive_points(given: Option<usize>, space: &Space, blocks: usize, quick: bool) -> usize {
    // Even one axis needs as many points as two, to see through the noise.
    let for_one = POINTS_A_TERM * terms(space.costly_axes().max(2), 2) as f64 * if quick { 0.5 } else { 1.0 };
    let default = (for_one * (blocks as f64).sqrt().min(MOST_TIMES)) as usize;
    given.unwrap_or(default).max(2 * enough_points(space)).next_multiple_of(ROUNDS)
}
