//! Where a Gaussian agent's policy looks, over its beliefs.

use super::{Panel, Series, measure::EqualBins};
use crate::{
    behaviour::Agent,
    engine::rollout_with,
    error::Result,
    mdp::{Action, Belief, MetalevelMdp},
    models::{Gaussian, Sample, Selection},
    observer::Progress,
    policy::Policy,
    rng::SimRng,
    trial::Dataset,
};
use rayon::prelude::*;

/// Episodes times the square of the number of items, since their length and the cost of a step both grow.
const BUDGET: usize = 80_000;
/// A cell visited less often is left blank.
const MIN_VISITS: f64 = 20.0;

/// One item at a moment when some item was sampled.
struct Visit {
    relative_mean: f64,
    precision: f64,
    is_sampled: bool,
}

/// The map of `agent` on the ratings of `design`; `None` if it never samples.
pub(super) fn policy_map<P: Policy<Selection<Gaussian>>>(
    agent: &Agent<Selection<Gaussian>, P>,
    design: &Dataset,
    seed: u64,
) -> Result<Option<Panel>> {
    let count = BUDGET.div_ceil(design.items().pow(2));
    let progress = Progress::start("Mapping the policy", count as u64);
    let episode = |index| visits(agent, design, index, seed).and_then(|visits| progress.advance(1).map(|()| visits));
    let episodes: Vec<_> = (0..count).into_par_iter().map(episode).collect::<Result<_>>()?;
    let visits = || episodes.iter().flatten();
    let columns = EqualBins::covering(visits().map(|visit| visit.relative_mean).collect(), 21, None);
    let rows = EqualBins::covering(visits().map(|visit| visit.precision).collect(), 16, None);
    let Some((columns, rows)) = columns.zip(rows) else { return Ok(None) };

    let mut cells = vec![(0.0, 0.0); columns.count * rows.count];
    for visit in visits() {
        if let Some((column, row)) = columns.index(visit.relative_mean).zip(rows.index(visit.precision)) {
            let (count, sampled) = &mut cells[row * columns.count + column];
            (*count, *sampled) = (*count + 1.0, *sampled + f64::from(visit.is_sampled));
        }
    }
    let tiles = cells.iter().enumerate().filter(|(_, cell)| cell.0 >= MIN_VISITS).map(|(index, (count, sampled))| {
        (columns.centre(index % columns.count), rows.centre(index / columns.count), sampled / count)
    });
    let panel = Panel::new(design.name(), "Relative mean (prior SDs)", "Precision of belief");
    Ok(Some(panel.with(Series::tiles("P(item sampled)", (columns.width(), rows.width()), tiles))))
}

fn visits<P: Policy<Selection<Gaussian>>>(
    agent: &Agent<Selection<Gaussian>, P>,
    design: &Dataset,
    episode: usize,
    seed: u64,
) -> Result<Vec<Visit>> {
    let mut rng = SimRng::stream(seed, episode as u64);
    let ratings = design.trials()[rng.index(design.trials().len())].ratings();
    let values: Vec<f64> = ratings.iter().map(|&rating| agent.scale().value(rating)).collect();
    let world = agent.mdp().initial_belief().sample_world_given(&values, &mut rng)?;
    let policy = &agent.policies()[episode % agent.policies().len()];
    let mut visits = Vec::new();
    rollout_with(agent.mdp(), policy, &world, &mut rng, |belief, action| {
        let Action::Compute(Sample(sampled)) = action else { return };
        let (total, others) = (belief.expected_utilities().sum::<f64>(), (values.len() - 1).max(1) as f64);
        visits.extend(belief.expected_utilities().zip(belief.items()).enumerate().map(|(index, (mean, item))| Visit {
            relative_mean: mean - (total - mean) / others,
            precision: item.precision(),
            is_sampled: index == sampled,
        }));
    })?;
    Ok(visits)
}
