//! What a policy for two items earns, by simulation.

use crate::{
    engine::rollout_with,
    error::Result,
    item::ItemBelief,
    math::{
        normal::tail,
        stats::{Estimate, Moments},
    },
    mdp::{Action, Belief, MetalevelMdp},
    models::{Sample, Selection},
    observer::Progress,
    parallel,
    policy::Policy,
    rng::SimRng,
};

/// The episodes that a thread takes at once, and the blocks between looks at the error.
const BLOCK: u64 = 500;
const ROUND: u64 = 40;
const MAX_ROUNDS: u64 = 20;

/// The reward, from 20,000 to 400,000 episodes: as many as bring its standard error down to `wanted`.
pub(super) fn earned<I: ItemBelief>(
    mdp: &Selection<I>,
    policy: &dyn Policy<Selection<I>>,
    wanted: f64,
) -> Result<Estimate> {
    let block = |block: u64| {
        let episodes = block * BLOCK..(block + 1) * BLOCK;
        episodes.map(|index| score(mdp, policy, &mut SimRng::stream(u64::MAX, index))).collect::<Result<Moments>>()
    };
    let mut total = Moments::default();
    let mut add = |round: u64| {
        let blocks = parallel::map(round * ROUND..(round + 1) * ROUND, block);
        blocks.into_iter().try_for_each(|block| block.map(|block| total.merge(block)))?;
        Result::<_>::Ok(total.estimate())
    };
    let first = add(0)?;
    let rounds = ((first.se / wanted).powi(2).ceil() as u64).clamp(1, MAX_ROUNDS);
    let progress = Progress::start("Simulating the policy", rounds - 1);
    (1..rounds).try_fold(first, |_, round| progress.advance(1).and_then(|()| add(round)))
}

/// An episode's reward, less each move of a mean times about the chance that its item will be chosen. Moves
/// average 0, so that changes only the noise, most of which it takes away.
fn score<I: ItemBelief>(mdp: &Selection<I>, policy: &dyn Policy<Selection<I>>, rng: &mut SimRng) -> Result<f64> {
    let world = mdp.initial_belief().sample_world(rng);
    let (mut luck, mut last) = (0.0, None);
    let episode = rollout_with(mdp, policy, &world, rng, |belief, action| {
        let items = belief.items();
        if let Some((item, mean, chance)) = last.take() {
            luck += chance * (I::mean(&items[item]) - mean);
        }
        if let Action::Compute(Sample(item)) = action {
            let doubt = (0.7 * items[0].spread().hypot(items[1].spread())).max(f64::MIN_POSITIVE);
            last = Some((item, items[item].mean(), tail((belief.rival(item) - items[item].mean()) / doubt)));
        }
    })?;
    Ok(episode.reward() - luck)
}
