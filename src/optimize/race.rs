//! Successive halving on common random numbers.

use super::{Finalist, PolicySearch, finalists, keep_best, moments_by_candidate};
use crate::{
    engine::{
        Detail, Runner, Worlds,
        rollout::{Block, Job},
    },
    error::Result,
    math::stats::Moments,
    mdp::Voi,
    policy::Policy,
    rng::SimRng,
};
use rayon::prelude::*;

/// The rollouts shared among the candidates still in the race, each round.
const ROLLOUTS_A_ROUND: f64 = 80_000.0;
/// The fewest candidates that a heat keeps.
const KEPT_A_HEAT: usize = 6;

/// Finds the best of any `candidates` by dropping the worse half again and again, best first.
///
/// Two things make it much cheaper than [`ucb`](crate::ucb). Rivals meet the same worlds. And an episode
/// scores the myopic VOI of its computations rather than what they happened to reveal, which has the same
/// mean and a fraction of the variance.
///
/// Shared worlds tilt all winners the same way, say towards sampling longer. So where many are kept, they
/// come from separate heats, whose tilts cancel in the mixture.
pub fn race<M: Voi, P: Policy<M>>(mdp: &M, candidates: &[P], search: PolicySearch) -> Result<Vec<Finalist>> {
    let keep = search.checked_keep(candidates.len())?;
    let runner = Runner::new(mdp, candidates, Worlds::Prior, search.engine, Detail::ExpectedGain(M::voi_myopic))?;
    let track = Track { runner, search, stop_at_once: mdp.stop_value(&mdp.initial_belief()) };
    let heats = (keep / KEPT_A_HEAT).max(1);
    let run_heat = |heat: usize| {
        // One of each run of neighbours, which tend to be alike, so that no heat is stronger than another.
        let is_in = |&index: &usize| (index + SimRng::stream(0, (index / heats) as u64).index(heats)) % heats == heat;
        let keep = (0..keep).filter(is_in).count();
        track.halve((0..candidates.len()).filter(is_in).collect(), keep, ROLLOUTS_A_ROUND / heats as f64, heat)
    };
    let winners = (0..heats).into_par_iter().map(run_heat).collect::<Result<Vec<_>>>()?.concat();
    if heats == 1 {
        return Ok(winners);
    }
    track.halve(winners.iter().map(|winner| winner.index).collect(), keep, ROLLOUTS_A_ROUND / 4.0, heats)
}

struct Track<'a, M: Voi, P> {
    runner: Runner<'a, M, P>,
    search: PolicySearch,
    stop_at_once: f64,
}

impl<M: Voi, P: Policy<M>> Track<'_, M, P> {
    /// Cuts `entrants` down to `keep`, in rounds of so many `rollouts` on the worlds of this `heat`.
    fn halve(&self, entrants: Vec<usize>, keep: usize, rollouts: f64, heat: usize) -> Result<Vec<Finalist>> {
        let mut field: Vec<_> = entrants.into_iter().map(|index| (index, Moments::default())).collect();
        let (seed, mut worlds_met) = (SimRng::subseed(self.search.seed, heat as u64), 0);
        loop {
            let each = self.search.scaled(rollouts / field.len() as f64);
            let policies: Vec<usize> = field.iter().map(|&(index, _)| index).collect();
            let job = |at: u64| Job { policy: policies[(at / each) as usize], stream: worlds_met + at % each };
            let by_candidate = |first, block: Block| {
                let scored: Vec<_> = block.expected_gains.iter().zip(&block.episodes).collect();
                moments_by_candidate(first, each, &scored, |(gain, episode)| self.stop_at_once + *gain - episode.cost)
            };
            self.runner.run(seed, field.len() as u64 * each, job, by_candidate, |parts| {
                parts.into_iter().for_each(|(position, part)| field[position].1.merge(part));
            })?;
            worlds_met += each;
            let survivors = keep.max(field.len() / 2);
            keep_best(&mut field, survivors);
            if survivors == keep {
                return Ok(finalists(field));
            }
        }
    }
}
