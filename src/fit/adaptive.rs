//! A search that closes in on the peak of a noisy likelihood.
//!
//! Each round fits a quadratic to the points near the present region, and draws the next points from it as
//! if it were a posterior, flattened until the differences among those points stand clear of the noise.

use super::{
    ParameterEstimate,
    scorer::Scored,
    space::{Point, Space},
    surrogate::{Observation, Region, Surrogate, terms},
};
use crate::{Estimate, Result, SimRng};

/// Rounds by default, and in a quick search. The first two are Sobol points.
const ROUNDS: usize = 12;
const QUICK_ROUNDS: usize = 6;
const SOBOL_ROUNDS: usize = 2;
/// The temperature of the draws, against the noise.
const WARMTH: f64 = 1.5;
/// Draws that outline a region, for each point that is then tried in it.
const DRAWS_A_POINT: usize = 16;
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
        let search = Self { space, rounds: if quick { QUICK_ROUNDS } else { ROUNDS } };
        points.map_or(search, |points| Self { rounds: points.div_ceil(search.round()).max(SOBOL_ROUNDS + 1), ..search })
    }

    /// The points in all rounds.
    pub fn points(&self) -> usize {
        self.rounds * self.round()
    }

    /// The points in all rounds, and those that are scored again.
    pub fn tasks(&self) -> usize {
        self.points() + (1 + RIVALS) * RESCORES
    }

    pub fn run(&self, seed: u64, score: &mut Scoring<'_>) -> Result<Vec<ParameterEstimate>> {
        let rng = &mut SimRng::new(seed);
        let (mut region, mut observations) = (Region::everything(self.space.axes()), Vec::new());
        let start = (0..SOBOL_ROUNDS * self.round()).map(|index| self.space.sobol(index, seed));
        self.observe(start, &region, score, &mut observations)?;
        for _ in SOBOL_ROUNDS..self.rounds {
            let surrogate = Surrogate::fit(&region, &observations, |_| 1.0);
            let temperature = f64::max(WARMTH * surrogate.noise, 1.0);
            let draws = surrogate.draws(&surrogate.peak(), temperature, DRAWS_A_POINT * self.round(), rng);
            region = Region::around(&draws);
            self.observe(draws.into_iter().rev().step_by(DRAWS_A_POINT), &region, score, &mut observations)?;
        }
        let peak = Surrogate::fit(&region, &observations, |_| 1.0).peak();
        let best = self.confirm(&peak, &observations, score)?;
        Ok(self.with_uncertainty(&best, &region, &observations, rng))
    }

    /// Half as many again as the quadratic has terms, not counting the swept axis.
    fn round(&self) -> usize {
        let costly_axes = self.space.axes() - usize::from(self.space.swept.is_some());
        (3 * terms(costly_axes) / 2).next_multiple_of(8)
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
        let mut luckiest: Vec<&Observation> = observations.iter().collect();
        luckiest.sort_by(|a, b| b.score.total_cmp(&a.score));
        luckiest.dedup_by_key(|observation| observation.point);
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
