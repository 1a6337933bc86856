//! Optima for items of any kind, from a lattice of each item's beliefs.
//!
//! A belief is taken to be settled by its sample count and mean, and its spread where that varies besides.
//! Simulated histories supply a real belief for each node, and its own methods say where a sample takes it.
//! While an item has few enough beliefs, the nodes are those beliefs themselves.

mod band;
mod earned;
mod layer;
mod one_item;
mod optimum;
mod pair;
mod pilot;
mod step;

pub use one_item::OneItem;
pub use optimum::{SelectionOptimum, selection_value};
pub(super) use pair::Pair;

use crate::{
    error::{Error, Result},
    item::ItemBelief,
    observer::Progress,
    parallel,
    rng::SimRng,
};
use layer::{Layer, bracket};
use pilot::{Pilot, Survey, exact_width};
use step::{Origin, Step, estimate};

/// The highest sample limit of a lattice for any kind of item.
pub const MAX_LATTICE_SAMPLES: usize = 1000;
/// The draws behind a step on a lattice with levels of spread are these, and these divided by the count: early steps are long.
const DRAWS: (usize, usize) = (48, 2048);
/// On such a lattice only so many first steps are integrated, and an exact layer has up to so many nodes.
const LONG_STEPS: usize = 8;
const EXACT_NODES: usize = 330;

fn check_size(max_samples: usize) -> Result<usize> {
    if max_samples <= MAX_LATTICE_SAMPLES {
        return Ok(max_samples);
    }
    Err(Error::TooLarge(format!(
        "a lattice of these beliefs would have {max_samples} layers; reduce `max_samples` to {MAX_LATTICE_SAMPLES} or less"
    )))
}

/// One item's beliefs, as a Markov chain.
struct Lattice {
    /// By sample count.
    layers: Vec<Layer>,
    /// For each node of each layer but the last.
    steps: Vec<Vec<Step>>,
}

impl Lattice {
    fn new<I: ItemBelief>(prior: &I, survey: &Survey, max_samples: usize, spacing: f64) -> Result<Self> {
        let (axis, mut pilot) = (survey.axis(spacing), Pilot::new(prior));
        let root = Layer::of_means(vec![survey.centre]);
        let (mut lattice, mut beliefs) = (Self { layers: vec![root], steps: Vec::new() }, vec![prior.clone()]);
        let progress = Progress::start("Laying a lattice of beliefs", max_samples as u64);
        for (count, seed) in (0..max_samples).zip(1..) {
            let (layer, points) = (&lattice.layers[count], pilot.advance()?);
            let width = if survey.spread_varies { EXACT_NODES } else { exact_width(spacing) };
            let exact = (count == 0 || layer.is_exact)
                .then(|| Layer::exact(&points, 1e-6 * survey.unit, width, survey.spread_varies));
            let (next, chosen) = exact.flatten().unwrap_or_else(|| {
                // No layer is narrower than the one before, so that every node can stay where it is.
                let low = bracket(&axis, points[0].mean.min(layer.means[0]))[0].0;
                let high = points[points.len() - 1].mean.max(layer.means[layer.means.len() - 1]);
                let high = axis.partition_point(|&mean| mean < high).clamp(low, axis.len() - 1);
                Layer::around(&axis[low..=high], &points, survey.spread_varies)
            });
            let is_integrated = !survey.spread_varies || next.is_exact || count < LONG_STEPS;
            let draws = if next.levels > 1 { DRAWS.0 + DRAWS.1 / (count + 1) } else { 0 };
            let step = |(node, belief): (usize, &I)| {
                let origin = Origin { belief, mean: layer.mean_of(node), next: &next };
                let draws = origin.draw(draws, &mut SimRng::stream(seed, node as u64))?;
                let means = match is_integrated {
                    true => origin.integrate(spacing * survey.unit)?,
                    false => estimate(&draws, origin.mean, &next),
                };
                Ok(Step::new(means, &draws, &next))
            };
            let steps: Vec<Result<Step>> = parallel::map(beliefs.iter().enumerate(), step);
            lattice.steps.push(steps.into_iter().collect::<Result<_>>()?);
            lattice.layers.push(next);
            beliefs = chosen.into_iter().map(|point| pilot.belief(point)).collect();
            progress.advance(1)?;
        }
        Ok(lattice)
    }
}
