//! Where an agent's policy looks, over its beliefs.

use super::{Panel, Series, measure::EqualBins};
use crate::{behaviour::Tracer, error::Result, observer::Progress, parallel, rng::SimRng, trial::Dataset};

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
pub(super) fn policy_map(agent: &dyn Tracer, design: &Dataset, seed: u64) -> Result<Option<Panel>> {
    let count = BUDGET.div_ceil(design.items().pow(2));
    let progress = Progress::start("Mapping the policy", count as u64);
    let episode = |index| visits(agent, design, index, seed).and_then(|visits| progress.advance(1).map(|()| visits));
    let episodes = parallel::try_map(0..count, episode)?;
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

/// Beliefs are in the units of the prior's spread.
fn visits(agent: &dyn Tracer, design: &Dataset, episode: usize, seed: u64) -> Result<Vec<Visit>> {
    let (rng, mut visits, mut unit) = (&mut SimRng::stream(seed, episode as u64), Vec::new(), None);
    agent.trace(&design.trials()[rng.index(design.trials().len())], episode, rng, &mut |items| {
        let (total, others) = (items.iter().map(|item| item.mean).sum::<f64>(), (items.len() - 1).max(1) as f64);
        let (unit, goes_on) = (*unit.get_or_insert(items[0].spread), items.iter().any(|item| item.is_sampled));
        visits.extend(items.iter().filter(|item| goes_on && item.spread > 0.0).map(|item| Visit {
            relative_mean: (item.mean - (total - item.mean) / others) / unit,
            precision: (unit / item.spread).powi(2),
            is_sampled: item.is_sampled,
        }));
    })?;
    Ok(visits)
}
