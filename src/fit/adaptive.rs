//! A search that closes in on the peak of a noisy likelihood.
//!
//! Each round outlines a region around the best points so far, and fits a quadratic to the points near it. The
//! next points are drawn from that as if it were a posterior, flattened to the size of its own residuals.

use super::{
    ParameterEstimate,
    scorer::Scored,
    space::{Point, Space},
    surrogate::{Observation, Region, Surrogate, ranked, terms},
};
use crate::{error::Result, math::stats::Estimate, rng::SimRng};

/// The points in a round.
const ROUND: usize = 8;
/// Points for each term of a quadratic in the axes that are not swept: in the Sobol start, in a quick search,
/// and by default.
const SOBOL_POINTS: usize = 2;
const QUICK_POINTS: usize = 8;
const POINTS: usize = 16;
/// Draws that are passed over for each that is tried, since neighbouring ones are alike.
const DRAWS_A_POINT: usize = 8;
/// The luckiest settings, which are scored again beside the peak, and how often each is.
const RIVALS: usize = 2;
const RESCORES: usize = 4;
const BOOTSTRAPS: usize = 40;
const DRAWS_A_BOOTSTRAP: usize = 50;

/// Scores these points, each on a seed of its own.
pub(super) type Scoring<'a> = dyn FnMut(Vec<Point>) -> Result<Vec<Scored>> + 'a;

#[derive(Clone, Copy)]
pub(super) struct AdaptiveSearch<'a> {
    space: &'a Space,
    rounds: usize,
}

impl<'a> AdaptiveSearch<'a> {
    pub fn new(space: &'a Space, points: Option<usize>, quick: bool) -> Self {
        let rounds = points.map_or(rounds_for(space, if quick { QUICK_POINTS } else { POINTS }), |n| n.div_ceil(ROUND));
        Self { space, rounds: rounds.max(rounds_for(space, SOBOL_POINTS) + 1) }
    }

    /// The points in all rounds.
    pub fn points(&self) -> usize {
        self.rounds * ROUND
    }

    /// The points in all rounds, and those that are scored again.
    pub fn tasks(&self) -> usize {
        self.points() + (1 + RIVALS) * RESCORES
    }

    pub fn run(&self, seed: u64, score: &mut Scoring<'_>) -> Result<Vec<ParameterEstimate>> {
        let rng = &mut SimRng::new(seed);
        let (sobol_rounds, mut observations) = (rounds_for(self.space, SOBOL_POINTS), Vec::new());
        let start = (0..sobol_rounds * ROUND).map(|index| self.space.sobol(index, seed));
        self.observe(start, &Region::everything(self.space.axes()), score, &mut observations)?;
        for _ in sobol_rounds..self.rounds {
            let region = Region::of_the_best(&observations);
            let surrogate = Surrogate::fit(&region, &observations, |_| 1.0);
            let draws = surrogate.draws(&surrogate.peak(), surrogate.noise.max(1.0), DRAWS_A_POINT * ROUND, rng);
            self.observe(draws.into_iter().rev().step_by(DRAWS_A_POINT), &region, score, &mut observations)?;
        }
        let region = Region::of_the_best(&observations);
        let peak = Surrogate::fit(&region, &observations, |_| 1.0).peak();
        let best = self.confirm(&peak, &observations, score)?;
        Ok(self.with_uncertainty(&best, &region, &observations, rng))
    }

    fn observe(
        &self,
        positions: impl Iterator<Item = Vec<f64>>,
        region: &Region,
        score: &mut Scoring<'_>,
        observations: &mut Vec<Observation>,
    ) -> Result<()> {
        let step = self.space.swept.map_or(0.0, |axis| region.width(axis).min(0.3));
        let places = |place: f64| [-step, 0.0, step].map(|offset| place.max(step).min(1.0 - step) + offset);
        let point = |position: Vec<f64>| -> Point {
            self.space.sweep(&position, places).iter().map(|position| self.space.by_ratio(position)).collect()
        };
        for scored in score(positions.map(point).collect())? {
            let point = observations.last().map_or(0, |last| last.point + 1);
            observations.extend(scored.values.iter().zip(&scored.log_likelihoods).map(|(values, scores)| {
                Observation { position: self.space.position_by_ratio(values), score: scores[0], point }
            }));
        }
        Ok(())
    }

    /// The `peak`, unless one of the best-scoring settings clearly beats it on fresh seeds.
    fn confirm(&self, peak: &[f64], observations: &[Observation], score: &mut Scoring<'_>) -> Result<Vec<f64>> {
        let luckiest = ranked(observations);
        let positions = std::iter::once(peak).chain(luckiest.iter().take(RIVALS).map(|lucky| &lucky.position[..]));
        let scored =
            score(positions.flat_map(|position| vec![vec![self.space.by_ratio(position)]; RESCORES]).collect())?;
        let rescored = |runs: &[Scored]| {
            (runs[0].values[0].clone(), Estimate::of(runs.iter().map(|run| run.log_likelihoods[0][0])))
        };
        let mut contenders: Vec<(Vec<f64>, Estimate)> = scored.chunks(RESCORES).map(rescored).collect();
        // So few scores give a poor standard error, so the contenders pool theirs.
        let variance = contenders.iter().map(|(_, score)| score.se.powi(2)).sum::<f64>() / contenders.len() as f64;
        contenders[0].1.mean += 3.0 * (2.0 * variance).sqrt();
        contenders.sort_by(|(_, a), (_, b)| b.mean.total_cmp(&a.mean));
        Ok(contenders.swap_remove(0).0)
    }

    /// Draws from the likelihood, as the quadratics of bootstrapped points see it, and measures their
    /// distance from `best`.
    fn with_uncertainty(
        &self,
        best: &[f64],
        region: &Region,
        observations: &[Observation],
        rng: &mut SimRng,
    ) -> Vec<ParameterEstimate> {
        let mut draws = Vec::new();
        for _ in 0..BOOTSTRAPS {
            let emphasis: Vec<f64> = observations.iter().map(|_| -rng.uniform().ln()).collect();
            let surrogate = Surrogate::fit(region, observations, |point| emphasis[point]);
            let positions = surrogate.draws(&surrogate.peak(), 1.0, DRAWS_A_BOOTSTRAP, rng);
            draws.extend(positions.iter().map(|position| self.space.by_ratio(position)));
        }
        let estimate = |(index, parameter): (usize, _)| {
            let squares: f64 = draws.iter().map(|values| (values[index] - best[index]).powi(2)).sum();
            ParameterEstimate::new(parameter, best[index], (squares / draws.len() as f64).sqrt())
        };
        self.space.parameters.iter().enumerate().map(estimate).collect()
    }
}

fn rounds_for(space: &Space, points_a_term: usize) -> usize {
    // Even one axis needs as many points as two, to see through the noise.
    let axes = (space.axes() - usize::from(space.swept.is_some())).max(2);
    (points_a_term * terms(axes)).div_ceil(ROUND)
}
