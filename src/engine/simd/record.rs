//! Turning lanes back into episodes, in the model's own units and in the order of their jobs.

use super::{pool::Pool, problem::Problem};
use crate::{mdp::Block, rng::SimRng};

/// What to record of each episode besides how it ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extra {
    Nothing,
    ExpectedGain,
    Looks,
}

/// A [`Block`] in the making.
pub struct Record {
    block: Block,
    extra: Extra,
    /// The job position and the item of every look, in the order in which they were taken.
    log: [Vec<u32>; 2],
}

impl Record {
    pub fn new(problem: &Problem, jobs: usize) -> Self {
        let looks = if problem.extra == Extra::Looks { jobs * problem.max_samples as usize } else { 0 };
        Self {
            block: problem.blank_block(jobs),
            extra: problem.extra,
            log: [(); 2].map(|()| Vec::with_capacity(looks)),
        }
    }

    /// Notes the sample that each episode in the pool has just taken.
    #[inline(always)]
    pub fn step(&mut self, pool: &Pool) {
        if self.extra == Extra::Looks {
            self.log[0].extend_from_slice(pool.position.first(pool.len));
            self.log[1].extend_from_slice(pool.focus.first(pool.len));
        }
    }

    /// Notes how the episode in `lane` ended.
    #[inline(always)]
    pub fn stop(&mut self, problem: &Problem, pool: &Pool, lane: usize) {
        let (position, choice) = (pool.position[lane] as usize, choose(pool, lane));
        let chosen = [pool.items[choice].mean[lane], pool.items[choice].value[lane]];
        self.block.episodes[position] = problem.episode(choice, chosen, pool.samples[lane], pool.fixations[lane]);
        match self.extra {
            Extra::Nothing => {}
            Extra::ExpectedGain => {
                self.block.expected_gains[position] = f64::from(pool.expected_gain[lane]) * problem.sigma;
            }
            Extra::Looks => {
                let means = &mut self.block.final_means[position * pool.items.len()..];
                for (item, (mean, lanes)) in means.iter_mut().zip(&pool.items).enumerate() {
                    *mean = problem.expected_utility(item, lanes.mean[lane]);
                }
            }
        }
    }

    pub fn finish(mut self) -> Block {
        if self.extra == Extra::Looks {
            self.sort_looks();
        }
        self.block
    }

    /// A counting sort of the log by episode: each range starts empty, and grows over its own share.
    fn sort_looks(&mut self) {
        let Block { episodes, looks, look_ranges, .. } = &mut self.block;
        let mut total = 0;
        for (range, episode) in look_ranges.iter_mut().zip(episodes) {
            (*range, total) = (total..total, total + episode.samples);
        }
        *looks = vec![0; total];
        for (&position, &item) in self.log[0].iter().zip(&self.log[1]) {
            let range = &mut look_ranges[position as usize];
            looks[range.end] = item;
            range.end += 1;
        }
    }
}

/// The item with the highest mean, ties broken at random.
#[inline(always)]
fn choose(pool: &Pool, lane: usize) -> usize {
    let (mut choice, mut best, mut tied) = (0, pool.items[0].mean[lane], false);
    for (item, lanes) in pool.items.iter().enumerate().skip(1) {
        let mean = lanes.mean[lane];
        tied |= mean == best;
        choice = std::hint::select_unpredictable(mean > best, item, choice);
        best = if mean > best { mean } else { best };
    }
    if tied { break_tie(pool, lane, best) } else { choice }
}

fn break_tie(pool: &Pool, lane: usize, best: f32) -> usize {
    let leaders = || (0..pool.items.len()).filter(|&item| pool.items[item].mean[lane] == best);
    let random = SimRng::subseed(u64::from(pool.key[0][lane]), u64::from(pool.key[1][lane])) >> 32;
    leaders().nth(((random * leaders().count() as u64) >> 32) as usize).unwrap_or(0)
}
