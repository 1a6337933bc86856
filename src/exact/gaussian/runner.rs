//! Episodes of the policies that read the Gaussian tables.
//!
//! A step rereads only the contests that it changed. Episodes take turns, so that their reads from memory overlap;
//! that leaves no pattern for branches to follow, so choices are made without them. With two items, greedy episodes
//! use the reference engine's random numbers in its order, and so are its episodes.

use super::{Gains, PairGains, Standing};
use crate::{
    error::{Error, Result},
    exact::solved::SolvedSelection,
    item::{ItemBelief, weigh},
    math::argmax::argmax,
    mdp::{Action, Block, BlockRunner, Detail, Engine, Episode, Job, MetalevelMdp, Offer, Request, Worlds},
    models::{Gaussian, Selection},
    policies::softmax::Softmax,
    policy::GREEDY,
    rng::SimRng,
};
use std::{any::Any, hint::select_unpredictable, iter::Enumerate, slice::Iter};

/// The episodes that take turns.
const LANES: usize = 16;

/// How a policy values a sample.
#[derive(Clone, Copy)]
pub(in crate::exact) enum Rule<'a> {
    ThreeItems(&'a Gains),
    Pairwise(&'a PairGains),
    Tournament(&'a PairGains),
}

/// Puts the true values of an episode in their place.
type Draw<'a> = dyn Fn(&mut SimRng, &mut [f64]) -> Result<()> + Send + Sync + 'a;

impl<'a> Rule<'a> {
    /// The engine for a policy that acts on this rule by `softmax`.
    pub fn offer<I: ItemBelief>(
        self,
        softmax: Softmax,
        solved: &'a SolvedSelection<I>,
        mdp: &'a Selection<I>,
        Request { worlds, detail, .. }: Request<'a, Selection<I>>,
    ) -> Offer<'a> {
        Offer::new(Engine::Own, "it rereads only the gains that a sample changes", move || {
            let prior = mdp.initial_belief();
            solved.check(mdp, &prior)?;
            let gaussians = (mdp as &dyn Any).downcast_ref().filter(|_| detail != Detail::ExpectedGain);
            let gaussians = gaussians.ok_or_else(|| Error::Unsupported("it does not record myopic VOI".into()))?;
            let draw = move |rng: &mut SimRng, values: &mut [f64]| {
                match worlds {
                    Worlds::Prior => {
                        values.iter_mut().zip(prior.items()).for_each(|(value, item)| *value = item.sample_value(rng))
                    }
                    _ => values.copy_from_slice(worlds.draw(&prior, rng)?.values()),
                }
                Ok(())
            };
            Ok(Box::new(Runner::new(self, softmax, gaussians, Box::new(draw), detail)) as _)
        })
    }
}

struct Runner<'a> {
    rule: Rule<'a>,
    softmax: Softmax,
    priors: &'a [Gaussian],
    /// Before the first look and after it, the cost of a sample in focus and out of it.
    costs: [[f64; 2]; 2],
    /// Whether all items have one prior mean, and so one contest until they are seen.
    are_alike: bool,
    /// For each count, the share of its surprise by which the next sample moves a mean.
    shares: Vec<f64>,
    draw: Box<Draw<'a>>,
    detail: Detail<'a>,
}

/// An episode under way.
struct Lane {
    /// Among the jobs.
    position: usize,
    rng: SimRng,
    values: Vec<f64>,
    items: Vec<Standing>,
    focus: Option<usize>,
    leader: usize,
    /// For each item's contest, the gains from sampling it and from sampling the leader.
    contests: Vec<[f64; 2]>,
    /// The items whose contests may differ from that of the unseen rest.
    distinct: Vec<usize>,
    gains: Vec<f64>,
    looks: Vec<u32>,
    episode: Episode,
}

impl<'a> Runner<'a> {
    fn new(
        rule: Rule<'a>,
        softmax: Softmax,
        mdp: &'a Selection<Gaussian>,
        draw: Box<Draw<'a>>,
        detail: Detail<'a>,
    ) -> Self {
        let (priors, costs) = (mdp.priors(), mdp.costs()[0]);
        let worth = priors[0].precision() * priors[0].sigma().powi(2);
        let shares = (1..=mdp.max_samples()).map(|count| (worth + count as f64).recip()).collect();
        let costs = [None, Some(0)].map(|focus| [0, 1].map(|item| costs.of(item, focus)));
        let are_alike = priors.iter().all(|prior| prior == &priors[0]);
        Self { rule, softmax, priors, costs, are_alike, shares, draw, detail }
    }

    fn lane(&self) -> Lane {
        let (items, rng) = (self.priors.len(), SimRng::new(0));
        let [values, gains] = [(); 2].map(|()| vec![0.0; items]);
        let (contests, items) = (vec![[0.0; 2]; items], vec![Standing::ABSENT; items]);
        Lane {
            position: 0,
            rng,
            values,
            items,
            focus: None,
            leader: 0,
            contests,
            gains,
            distinct: Vec::new(),
            looks: Vec::new(),
            episode: Episode::default(),
        }
    }

    fn start(&self, lane: &mut Lane, seed: u64, (position, job): (usize, &Job)) -> Result<()> {
        (lane.position, lane.rng) = (position, SimRng::stream(seed, job.stream));
        (lane.focus, lane.episode) = Default::default();
        lane.items
            .iter_mut()
            .zip(self.priors)
            .for_each(|(item, prior)| *item = Standing { count: 0, mean: prior.mean() });
        lane.distinct.clear();
        lane.distinct.extend(0..if self.are_alike { 0 } else { self.priors.len() });
        (self.draw)(&mut lane.rng, &mut lane.values)
    }

    #[inline(always)]
    fn value_samples(&self, lane: &mut Lane, items: usize) {
        let (standings, contests, out) = (&lane.items[..items], &mut lane.contests[..items], &mut lane.gains[..items]);
        let gains = match (self.rule, standings) {
            (Rule::ThreeItems(gains), &[a, b, c]) => {
                return out.copy_from_slice(&[gains.of(a, [b, c]), gains.of(b, [a, c]), gains.of(c, [a, b])]);
            }
            (Rule::ThreeItems(_), _) => return out.fill(0.0),
            (Rule::Pairwise(gains) | Rule::Tournament(gains), &[a, b]) => return out.copy_from_slice(&gains.of(a, b)),
            (Rule::Pairwise(gains) | Rule::Tournament(gains), _) => gains,
        };
        let trails = |&item: &usize| items > 3 && standings[item].mean < standings[lane.leader].mean;
        if let Some(item) = lane.focus.filter(trails) {
            contests[item] = gains.of(standings[item], standings[lane.leader]);
        } else {
            lane.leader = highest(standings.iter().map(|item| item.mean)).0;
            let rivals = [[1, 2], [0, 2], [0, 1]][lane.leader.min(2)];
            if items != 3 && lane.distinct.len() < items {
                contests.fill(gains.of(Standing { count: 0, mean: self.priors[0].mean() }, standings[lane.leader]));
            }
            for &item in if items == 3 { &rivals } else { &lane.distinct[..] } {
                contests[item] = gains.of(standings[item], standings[lane.leader]);
            }
            contests[lane.leader] = [0.0; 2];
        }
        let worth = |[own, leader]: [f64; 2]| higher(own, leader) - self.costs[1][1];
        let (mut best, mut second, mut of_leader) = (0.0, 0.0, 0.0);
        if matches!(self.rule, Rule::Tournament(_)) {
            for worth in contests.iter().copied().map(worth) {
                (best, second) = (higher(best, worth), higher(second, -higher(-best, -worth)));
            }
        }
        for (item, (gain, &contest)) in out.iter_mut().zip(&*contests).enumerate() {
            let later = [best, second][usize::from(worth(contest) == best)];
            *gain = contest[0] + later;
            of_leader = higher(of_leader, [contest[1] + later, 0.0][usize::from(item == lane.leader)]);
        }
        out[lane.leader] = of_leader;
    }

    /// Takes a sample, or else says that the episode is over.
    #[inline(always)]
    fn step(&self, lane: &mut Lane, items: usize, block: &mut Block) -> Result<bool> {
        if lane.episode.samples == self.shares.len() {
            return Ok(false);
        }
        let (costs, focus) = (&self.costs[usize::from(lane.focus.is_some())], lane.focus.unwrap_or(items));
        let advantages = &mut lane.gains[..items];
        advantages.iter_mut().enumerate().for_each(|(item, gain)| *gain -= costs[usize::from(item != focus)]);
        let Some(item) = pick(advantages, self.softmax, &mut lane.rng) else { return Ok(false) };
        lane.episode.cost += costs[usize::from(item != focus)];
        lane.episode.samples += 1;
        lane.episode.fixations += usize::from(item != focus);
        lane.focus = Some(item);
        let observation = lane.values[item] + self.priors[0].sigma() * lane.rng.normal();
        let Standing { count, mean } = lane.items[item];
        lane.items[item] = Standing { count: count + 1, mean: mean + (observation - mean) * self.shares[count] };
        if items > 3 && count == 0 && self.are_alike {
            lane.distinct.push(item);
        }
        if self.detail.has_looks() {
            lane.looks.push(item as u32);
        }
        if let Detail::Evidence(values) = self.detail {
            let evidence = &mut block.evidence[(lane.position * self.priors.len() + item) * values.len()..];
            weigh(&self.priors[item], &observation, values, evidence)?;
        }
        Ok(true)
    }

    #[inline(always)]
    fn take_turns(
        &self,
        items: usize,
        mut lanes: Vec<Lane>,
        mut waiting: Enumerate<Iter<Job>>,
        seed: u64,
        block: &mut Block,
    ) -> Result<()> {
        while !lanes.is_empty() {
            for lane in &mut lanes {
                self.value_samples(lane, items);
            }
            for index in (0..lanes.len()).rev() {
                if !self.step(&mut lanes[index], items, block)? {
                    self.finish(&mut lanes[index], block);
                    match waiting.next() {
                        Some(job) => self.start(&mut lanes[index], seed, job)?,
                        None => drop(lanes.swap_remove(index)),
                    }
                }
            }
        }
        Ok(())
    }

    fn finish(&self, lane: &mut Lane, block: &mut Block) {
        let choice = argmax(lane.items.iter().map(|item| item.mean), &mut lane.rng);
        let (stop_value, utility) = (lane.items[choice].mean, lane.values[choice]);
        block.episodes[lane.position] = Episode { choice, stop_value, utility, ..lane.episode };
        if self.detail.has_looks() {
            block.look_ranges[lane.position] = block.looks.len()..block.looks.len() + lane.looks.len();
            block.looks.append(&mut lane.looks);
            let means = &mut block.final_means[lane.position * lane.items.len()..];
            means.iter_mut().zip(&lane.items).for_each(|(mean, item)| *mean = item.mean);
        }
    }
}

/// One instruction, where [`f64::max`] takes several to handle NaN.
fn higher(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The first position of the highest of the `values`, and that value.
#[inline]
fn highest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    let keep =
        |(at, best): (usize, f64), (next, value)| (select_unpredictable(value > best, next, at), higher(value, best));
    values.enumerate().fold((0, f64::NEG_INFINITY), keep)
}

/// The item to sample, if any, in the distribution of [`Softmax::act`]. It overwrites the `advantages`.
#[inline(always)]
fn pick(advantages: &mut [f64], softmax: Softmax, rng: &mut SimRng) -> Option<usize> {
    let (best, top) = highest(advantages.iter().copied());
    if softmax.beta() == GREEDY {
        let ties = advantages.iter().filter(|&&advantage| advantage == top).count();
        return match ties {
            _ if top <= 0.0 => None,
            1 => Some(best),
            _ => match softmax.act(advantages.iter().copied().enumerate(), rng) {
                Action::Compute(item) => Some(item),
                Action::Stop => None,
            },
        };
    }
    let weight = |advantage: f64| (softmax.beta() * (advantage - higher(top, 0.0))).exp();
    let (mut total, mut last) = (0.0, (f64::NAN, 0.0));
    for advantage in advantages.iter_mut() {
        // Unseen items come in runs.
        last = if *advantage == last.0 { last } else { (*advantage, weight(*advantage)) };
        total += last.1;
        *advantage = total;
    }
    let mark = rng.uniform() * (total + weight(0.0));
    (mark < total).then(|| advantages.iter().filter(|&&sum| sum <= mark).count())
}

impl BlockRunner for Runner<'_> {
    fn block_size(&self) -> u64 {
        (16_384 / self.priors.len() as u64).clamp(64, 2048)
    }

    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        let (mut block, cells) = (Block::default(), jobs.len() * self.priors.len());
        block.episodes.resize(jobs.len(), Episode::default());
        if self.detail.has_looks() {
            (block.look_ranges, block.final_means) = (vec![0..0; jobs.len()], vec![0.0; cells]);
        }
        if let Detail::Evidence(values) = self.detail {
            block.evidence = vec![0.0; cells * values.len()];
        }
        let (mut waiting, mut lanes) = (jobs.iter().enumerate(), Vec::new());
        for job in waiting.by_ref().take(LANES) {
            let mut lane = self.lane();
            self.start(&mut lane, seed, job)?;
            lanes.push(lane);
        }
        // With the number of items as a constant, the loops over them unroll.
        match self.priors.len() {
            2 => self.take_turns(2, lanes, waiting, seed, &mut block),
            3 => self.take_turns(3, lanes, waiting, seed, &mut block),
            items => self.take_turns(items, lanes, waiting, seed, &mut block),
        }?;
        Ok(block)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{engine, exact::Pairwise, item::Costs};
    use approx::assert_abs_diff_eq;

    #[test]
    fn looks_and_evidence_are_the_reference_engines() {
        let priors = [0.0, 0.21].map(|mean| Gaussian::new(mean, 1.0, 2.0).unwrap());
        let mdp = Selection::new(priors.to_vec(), Costs::new(0.004, 0.01).unwrap(), 15).unwrap();
        let (policies, values) = ([Pairwise::new(&mdp).unwrap()], [-1.0, 0.5, 2.0]);
        let [own, plain] = [Engine::Own, Engine::Reference].map(|engine| {
            let runner =
                engine::Runner::new(&mdp, &policies, Worlds::Among(&values), engine, Detail::Evidence(&values));
            let mut blocks = Vec::new();
            runner.unwrap().run(1, 50, engine::in_turn(1, 1), |_, block| block, |block| blocks.push(block)).unwrap();
            blocks.remove(0)
        });
        assert!((0..50).all(|episode| own.looks_of(episode) == plain.looks_of(episode)));
        assert_abs_diff_eq!(own.final_means[..], plain.final_means[..], epsilon = 1e-12);
        assert_abs_diff_eq!(own.evidence[..], plain.evidence[..], epsilon = 1e-12);
    }
}
