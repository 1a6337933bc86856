//! Successive halving on common random numbers.

use super::{Finalist, PolicySearch, TASK, finalists, keep_best, moments_by_candidate, screen::Screen};
use crate::{
    engine::{Block, Job, Runner},
    error::Result,
    math::stats::Moments,
    mdp::Voi,
    observer::Progress,
    parallel,
    policy::Policy,
    rng::SimRng,
};

/// The rollouts shared among the candidates still in the race, each round.
const ROLLOUTS_A_ROUND: f64 = 80_000.0;
const ROLLOUTS_AFTER_A_SCREEN: f64 = 40_000.0;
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
    race_after(None, mdp, candidates, search)
}

/// As [`race`], among those that a `screen` leaves, if there is one.
pub(super) fn race_after<M: Voi, P: Policy<M>>(
    screen: Option<&Screen>,
    mdp: &M,
    candidates: &[P],
    search: PolicySearch,
) -> Result<Vec<Finalist>> {
    let keep = search.checked_keep(candidates.len())?;
    let runner = Runner::of_gains(mdp, candidates, search.engine)?;
    run_heats(&runner, screen, mdp.stop_value(&mdp.initial_belief()), candidates.len(), keep, search)
}

fn run_heats(
    runner: &Runner<'_>,
    screen: Option<&Screen>,
    stop_at_once: f64,
    candidates: usize,
    keep: usize,
    search: PolicySearch,
) -> Result<Vec<Finalist>> {
    let count = (keep / KEPT_A_HEAT).max(1);
    let (size, rollouts) =
        screen.map_or((candidates, ROLLOUTS_A_ROUND), |screen| (screen.survivors(keep), ROLLOUTS_AFTER_A_SCREEN));
    let plan = |heat: usize| {
        // One of each run of neighbours, which tend to be alike, so that no heat is stronger than another.
        let is_in = |&index: &usize| (index + SimRng::stream(0, (index / count) as u64).index(count)) % count == heat;
        let entrants: Vec<usize> = (0..size).filter(is_in).collect();
        let rounds = rounds(entrants.len(), (0..keep).filter(is_in).count(), rollouts / count as f64, search);
        (entrants, rounds)
    };
    let heats: Vec<_> = (0..count).map(plan).collect();
    let ranking = if count == 1 { Vec::new() } else { rounds(keep, keep, rollouts / 4.0, search) };
    let all_rounds = heats.iter().flat_map(|(_, rounds)| rounds).chain(&ranking);
    let in_rounds: u64 = all_rounds.map(|round| round.entrants as u64 * round.each).sum();
    let progress = Progress::start(TASK, screen.map_or(0, Screen::rollouts) + in_rounds);
    let track = Track { runner, progress, seed: search.seed, stop_at_once };

    let field = screen.map_or_else(|| Ok((0..size).collect()), |screen| screen.run(&track, keep))?;
    let run_heat = |(heat, (entrants, rounds)): (usize, (Vec<usize>, Vec<_>))| {
        track.halve(entrants.into_iter().map(|at| field[at]).collect(), &rounds, heat)
    };
    let winners = parallel::try_map(heats.into_iter().enumerate(), run_heat)?.concat();
    if count == 1 {
        return Ok(winners);
    }
    track.halve(winners.iter().map(|winner| winner.index).collect(), &ranking, count)
}

#[derive(Clone, Copy)]
struct Round {
    entrants: usize,
    /// The rollouts of each.
    each: u64,
    survivors: usize,
}

/// The rounds, of so many `rollouts` each, that cut `entrants` down to `keep`.
fn rounds(entrants: usize, keep: usize, rollouts: f64, search: PolicySearch) -> Vec<Round> {
    let round = |entrants: usize| Round {
        entrants,
        each: search.scaled(rollouts / entrants as f64),
        survivors: keep.max(entrants / 2),
    };
    std::iter::successors(Some(round(entrants)), |last| (last.survivors > keep).then(|| round(last.survivors)))
        .collect()
}

/// Where candidates are tried.
pub(super) struct Track<'a> {
    runner: &'a Runner<'a>,
    progress: Progress,
    seed: u64,
    stop_at_once: f64,
}

impl Track<'_> {
    /// Puts `entrants` through these `rounds`, on the worlds of this `heat`.
    fn halve(&self, entrants: Vec<usize>, rounds: &[Round], heat: usize) -> Result<Vec<Finalist>> {
        let mut field: Vec<_> = entrants.into_iter().map(|index| (index, Moments::default())).collect();
        let (seed, mut worlds_met) = (SimRng::subseed(self.seed, heat as u64), 0);
        for &Round { each, survivors, .. } in rounds {
            let policies: Vec<usize> = field.iter().map(|&(index, _)| index).collect();
            self.measure(&policies, each, seed, &|_| worlds_met, &mut |position, part| field[position].1.merge(part))?;
            worlds_met += each;
            keep_best(&mut field, survivors);
        }
        Ok(finalists(field))
    }

    /// Runs `policies` in so many worlds `each`, from the `first_world` of its position on. Their rewards are given to
    /// `add` in parts, with that position.
    pub fn measure(
        &self,
        policies: &[usize],
        each: u64,
        seed: u64,
        first_world: &(dyn Fn(usize) -> u64 + Sync),
        add: &mut dyn FnMut(usize, Moments),
    ) -> Result<()> {
        let job = |at: u64| {
            let position = (at / each) as usize;
            Job { policy: policies[position], stream: first_world(position) + at % each }
        };
        let by_candidate = |first, block: Block| {
            let scored: Vec<_> = block.expected_gains.iter().zip(&block.episodes).collect();
            moments_by_candidate(first, each, &scored, |(gain, episode)| self.stop_at_once + *gain - episode.cost)
        };
        self.runner.run_within(&self.progress, seed, policies.len() as u64 * each, &job, &by_candidate, |parts| {
            parts.into_iter().for_each(|(position, part)| add(position, part));
        })
    }
}
