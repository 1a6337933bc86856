//! Successive halving on common random numbers.

use super::{Finalist, PolicySearch, keep_best, moments_by_candidate};
use crate::{
    Estimate, Policy, Result, Voi, Worlds,
    batch::{Detail, Runner},
    math::stats::Moments,
    rollout::{Block, Job},
};

/// The rollouts shared among the candidates still in the race, each round.
const ROLLOUTS_A_ROUND: f64 = 64_000.0;

/// Finds the best of any `candidates` by dropping the worse half again and again, best first.
///
/// Two things make it much cheaper than [`ucb`](crate::ucb). All candidates meet the same worlds. And
/// an episode scores the myopic VOI of its computations rather than what they happened to reveal, which
/// has the same mean and a fraction of the variance.
pub fn race<M: Voi, P: Policy<M>>(mdp: &M, candidates: &[P], search: PolicySearch) -> Result<Vec<Finalist>> {
    let keep = search.checked_keep(candidates.len())?;
    let runner = Runner::new(mdp, candidates, Worlds::Prior, search.engine, Detail::ExpectedGain(M::voi_myopic))?;
    let stop_at_once = mdp.stop_value(&mdp.initial_belief());
    let mut rewards = vec![Moments::default(); candidates.len()];
    let mut field: Vec<Finalist> =
        (0..candidates.len()).map(|index| Finalist { index, reward: Estimate::default() }).collect();
    let mut worlds_met = 0;
    loop {
        let each = search.scaled(ROLLOUTS_A_ROUND / field.len() as f64);
        let job = |at: u64| Job { policy: field[(at / each) as usize].index, stream: worlds_met + at % each };
        let by_candidate = |first, block: Block| {
            let scored: Vec<_> = block.expected_gains.iter().zip(&block.episodes).collect();
            moments_by_candidate(first, each, &scored, |(gain, episode)| stop_at_once + *gain - episode.cost)
        };
        runner.run(search.seed, field.len() as u64 * each, job, by_candidate, |parts| {
            parts.into_iter().for_each(|(position, part)| rewards[field[position].index].merge(part));
        })?;
        worlds_met += each;
        field.iter_mut().for_each(|finalist| finalist.reward = rewards[finalist.index].estimate());
        let survivors = keep.max(field.len() / 2);
        keep_best(&mut field, survivors);
        if survivors == keep {
            return Ok(field);
        }
    }
}
