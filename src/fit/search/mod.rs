//! Choosing the points at which the data are scored.
//!
//! The costly part of a point, its policies and cell probabilities, serves every subject and condition at once. So
//! all analyses share one table, and each round adds points wherever any of them has posterior mass. The points of a
//! round are independent tasks.

mod best_points;
mod objective;
mod plan;
mod sketch;

pub(crate) use best_points::BestPoints;
pub(crate) use objective::Objective;

use super::{
    points::{Point, Rows, Scored, Tabled},
    posterior::{Emulated, Emulator},
    settings::{FitSettings, Search},
    space::Space,
};
use crate::{
    error::Result,
    math::stats::Moments,
    parallel,
    rng::SimRng,
    workspace::{Round, Workspace},
};
use nalgebra::DMatrix;
use plan::{EXTRA_ROUNDS, ROUNDS, SOBOL_SWEEP, START};
use std::ops::Range;

/// Positions drawn for each block, beyond those that are scored, to tell where its posterior lies.
const SPARE_DRAWS: usize = 24;
/// The widest step between values of the swept parameter, in widths of its range.
const WIDEST_SWEEP: f64 = 0.3;
/// The most variance that the points may add to an estimate, against that of the data, if scores are exact, if they are
/// not, and in a quick search.
const EXACT_BLUR: f64 = 0.01;
const NOISY_BLUR: f64 = 0.25;
const QUICK_BLUR: f64 = 2.0;

pub(crate) struct Searcher<'a> {
    pub space: &'a Space,
    pub settings: &'a FitSettings,
    pub objective: &'a Objective<'a>,
    /// The analyses whose posteriors lead the search.
    pub guides: &'a [Tabled<'a>],
    pub seed: u64,
    /// Where the points are kept. A search that is itself a task has none, and scores them one by one.
    pub workspace: Option<&'a Workspace>,
}

/// The points of a finished search.
pub(crate) struct Searched {
    pub points: Vec<Rows>,
    /// Whether the posteriors had come to rest among the points, and fresh ones scored as foreseen.
    pub has_settled: bool,
}

impl Searcher<'_> {
    pub fn run(&self) -> Result<Searched> {
        let mut points = Vec::new();
        if self.settings.search == Some(Search::Sobol) {
            self.sobol(|scored| points.push(scored.into_rows(self.space)))?;
            return Ok(Searched { points, has_settled: true });
        }
        let start = (0..self.settings.first_round().len())
            .map(|index| self.space.sobol(index, self.seed).iter().map(|x| x - 0.5).collect());
        self.score_round(start.collect(), &mut points)?;
        let most = ROUNDS + if self.settings.refines { EXTRA_ROUNDS } else { 0 };
        for round in START.. {
            let (size, last) = (self.settings.points_in(round), self.settings.points_in(round - 1));
            let guides = self.guides_of(round, size);
            let (positions, strays) = self.explore(&guides, &points, round, size)?;
            let has_settled = round >= ROUNDS && !strays && !self.misses(&guides, &points, last);
            if round == most || has_settled && !self.is_blurred(&guides, &points) {
                return Ok(Searched { points, has_settled });
            }
            self.score_round(positions, &mut points)?;
        }
        unreachable!("the rounds have an end")
    }

    /// Scores Sobol points alone, and shows `each`.
    pub fn sobol(&self, each: impl FnMut(Scored)) -> Result<()> {
        let places =
            |at: f64| (0..SOBOL_SWEEP).map(move |step| (step as f64 + at) / SOBOL_SWEEP as f64).chain([0.0, 1.0]);
        let values = |place: &Vec<f64>| match self.settings.takes_best_points() {
            true => self.space.evenly(place),
            false => self.space.values(&Vec::from_iter(place.iter().map(|x| x - 0.5))),
        };
        let point = |index| self.space.sweep(&self.space.sobol(index, self.seed), places).iter().map(values).collect();
        self.score(0..self.settings.planned_points(), point, each)
    }

    fn score(
        &self,
        numbers: Range<usize>,
        point: impl Fn(usize) -> Point + Sync,
        mut each: impl FnMut(Scored),
    ) -> Result<()> {
        let is_sketched = !(self.settings.takes_best_points() || self.objective.is_exact());
        let task =
            |number: usize| self.objective.score(point(number), SimRng::subseed(self.seed, number as u64), is_sketched);
        match self.workspace {
            Some(workspace) => workspace.run_round(&Round::new(Workspace::SHARED, numbers), task, each),
            None => numbers.into_iter().try_for_each(|number| task(number).map(&mut each)),
        }
    }

    fn score_round(&self, positions: Vec<Vec<f64>>, points: &mut Vec<Rows>) -> Result<()> {
        let (first, axis) = (points.len(), self.space.swept.unwrap_or(0));
        // Many blocks lie far apart along the swept axis, and each wants values near its own.
        let reach = if self.guides.iter().map(|guide| guide.columns.len()).sum::<usize>() > 2 { 2 } else { 1 };
        let spread = positions.iter().map(|position| position[axis]).collect::<Moments>().variance().sqrt();
        let (span, [low, high]) = ((1.3 * spread).min(WIDEST_SWEEP), self.space.limits[axis]);
        let step = span / f64::from(reach);
        let places =
            |at: f64| (-reach..=reach).map(move |steps| at.clamp(low + span, high - span) + f64::from(steps) * step);
        let point = |number: usize| {
            self.space.sweep(&positions[number - first], places).iter().map(|row| self.space.values(row)).collect()
        };
        self.score(first..first + positions.len(), point, |scored| points.push(scored.into_rows(self.space)))
    }

    /// The analyses whose turn it is: enough for a block a point.
    fn guides_of(&self, round: usize, size: usize) -> Vec<&Tabled<'_>> {
        let count = size.div_ceil(self.guides[0].columns.len()).min(self.guides.len());
        self.guides.iter().cycle().skip(count * (round - START)).take(count).collect()
    }

    /// So many positions from the posteriors of `guides`, and whether most of those lie beyond their points.
    fn explore(
        &self,
        guides: &[&Tabled<'_>],
        points: &[Rows],
        round: usize,
        size: usize,
    ) -> Result<(Vec<Vec<f64>>, bool)> {
        let blocks: usize = guides.iter().map(|guide| guide.columns.len()).sum();
        let seed = SimRng::subseed(SimRng::subseed(self.seed, u64::MAX), round as u64);
        let of_guide = |(index, guide): (usize, &&Tabled<'_>)| {
            let (emulated, rng) = (Emulated::new(guide, points, self.space), SimRng::stream(seed, index as u64));
            let places = emulated.explore(size.div_ceil(blocks) + SPARE_DRAWS, rng)?;
            Ok(Vec::from_iter(emulated.strays(&places).into_iter().zip(places)))
        };
        let explored = parallel::try_map(guides.iter().enumerate(), of_guide)?;
        let (strays, places): (Vec<bool>, Vec<DMatrix<f64>>) = explored.into_iter().flatten().unzip();
        let position = |draw: usize| {
            let mut position: Vec<f64> =
                places[(round * size + draw) % blocks].column(draw / blocks).iter().copied().collect();
            self.space.clamp(&mut position);
            position
        };
        Ok(((0..size).map(position).collect(), is_most(&strays)))
    }

    /// Whether more points would sharpen most pooled estimates.
    fn is_blurred(&self, guides: &[&Tabled<'_>], points: &[Rows]) -> bool {
        let noisy = if self.settings.quick { QUICK_BLUR } else { NOISY_BLUR };
        let most = if self.objective.is_exact() { EXACT_BLUR } else { noisy };
        let is_blurred = |guide: &&Tabled<'_>| {
            !guide.analysis.is_hierarchical && Emulated::new(guide, points, self.space).blur(self.seed) > most
        };
        is_most(&parallel::map(guides.iter(), is_blurred))
    }

    /// Whether the emulators of the earlier points mostly fail to foresee the last round.
    fn misses(&self, guides: &[&Tabled<'_>], points: &[Rows], size: usize) -> bool {
        let (earlier, fresh) = points.split_at(points.len() - size);
        let columns: Vec<_> = guides.iter().flat_map(|guide| &guide.columns).take(size).collect();
        let misses = |columns: &&Range<usize>| Emulator::new(earlier, columns, self.space).misses(fresh, columns);
        is_most(&parallel::map(columns.iter(), misses))
    }
}

fn is_most(flags: &[bool]) -> bool {
    2 * flags.iter().filter(|&&flag| flag).count() >= flags.len()
}
