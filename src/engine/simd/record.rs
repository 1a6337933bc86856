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

/// Notes in `block` how the episode in `lane` ended.
#[inline(always)]
pub fn record(block: &mut Block, problem: &Problem, pool: &Pool, lane: usize) {
    let (position, choice) = (pool.position[lane] as usize, choose(pool, lane));
    let chosen = [pool.items[choice].mean[lane], pool.items[choice].value[lane]];
    block.episodes[position] = problem.episode(choice, chosen, pool.samples[lane], pool.fixations[lane]);
    match problem.extra {
        Extra::Nothing => {}
        Extra::ExpectedGain => block.expected_gains[position] = f64::from(pool.expected_gain[lane]) * problem.sigma,
        Extra::Looks => {
            block.set_looks(position, &pool.looks[lane][..pool.samples[lane] as usize]);
            let means = &mut block.final_means[position * pool.items.len()..];
            for (item, (mean, lanes)) in means.iter_mut().zip(&pool.items).enumerate() {
                *mean = problem.expected_utility(item, lanes.mean[lane]);
            }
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
