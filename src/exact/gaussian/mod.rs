//! The optimum for two and three Gaussian items, from the differences between their means.

mod grid;
mod lanes;
mod lattice;
mod one_item;
mod optimum;
mod pair;
mod unattended;

pub(super) use lanes::Rule;
pub(super) use one_item::OneItemGains;
pub use optimum::{GaussianOptimum, gaussian_value};
pub(super) use pair::PairGains;
pub use unattended::UnattendedOptimum;

use super::{
    Optimum, alike,
    solved::{SolvedSelection, Traits},
};
use crate::{
    error::{Error, Result},
    item::ItemBelief,
    models::{Gaussian, Selection, SelectionBelief},
};
use lattice::{Gains, Problem, Standing};
use std::any::Any;

/// How finely to solve a problem, in units of all the moves that a mean can make.
struct Plan {
    /// The spacing of the first lattice, which serves only to size the next and to estimate its error.
    coarsest: f64,
    /// The error at which refining stops.
    wanted: f64,
    /// The highest sample limit.
    max_samples: usize,
}

const TWO_ITEMS: Plan = Plan { coarsest: 0.08, wanted: 1e-4, max_samples: 2000 };
const THREE_ITEMS: Plan = Plan { coarsest: 0.2, wanted: 1e-4, max_samples: 250 };

/// The most cells in any lattice, at two bytes each, and in one that merely improves on a second.
const MAX_CELLS: f64 = 1.6e9;
const SPARE_CELLS: f64 = 4e8;
/// The finest spacing.
const FINEST: f64 = 0.005;

/// The problem of choosing among so many `items` of `mdp`.
fn problem(mdp: &Selection<Gaussian>, items: usize) -> Result<Problem> {
    let (prior, costs) = alike(mdp, "prior precision, sigma", |item| (item.precision(), item.sigma()))?;
    let problem = Problem { items, prior: *prior, costs, max_samples: mdp.max_samples(), unattended: 0.0 };
    let limit = plan(&problem).max_samples;
    if problem.max_samples <= limit {
        return Ok(problem);
    }
    Err(Error::TooLarge(format!(
        "solving {items} Gaussian items with {} samples takes {:.1e} tables, one for each set of sample counts; \
         reduce `max_samples` to {limit} or less",
        problem.max_samples,
        problem.grids()
    )))
}

/// The tables hold for any prior means.
pub(super) fn solved<I: ItemBelief>(mdp: &Selection<I>) -> SolvedSelection<I> {
    SolvedSelection::new(mdp, |prior| traits(prior).unwrap_or_default())
}

/// All that a solver needs to know of a `prior`, if it is Gaussian.
pub(super) fn traits<I: ItemBelief>(prior: &I) -> Option<Traits> {
    let prior: &Gaussian = (prior as &dyn Any).downcast_ref()?;
    Some([prior.precision(), prior.sigma(), 0.0, 0.0].map(f64::to_bits))
}

fn plan(problem: &Problem) -> Plan {
    if problem.items == 2 { TWO_ITEMS } else { THREE_ITEMS }
}

/// Solves `problem` on finer and finer lattices, until its value from the prior `means` settles or the next
/// would be too large. The value is above that of stopping at once.
fn refine(problem: &Problem, means: &[f64], keeps_gains: bool) -> Result<(Optimum, Gains)> {
    let (plan, unit) = (plan(problem), problem.unit());
    let standing = |item: usize| means.get(item).map_or(Standing::ABSENT, |&mean| Standing { count: 0, mean });
    let solve = |spacing: f64, keeps_gains| {
        // Trimming gets stricter with the lattice, so that the error estimate covers both.
        let sweep = problem.sweep(spacing, (3e-4 * spacing * spacing).max(2e-7) as f32, keeps_gains)?;
        let gain = |item| {
            let (lead, split) = standing(item).against(rivals(item, standing));
            unit * sweep.first.between(lead / (spacing * unit), split / (spacing * unit))
        };
        let value = (0..problem.items).map(|item| gain(item) - problem.costs.of(item, None)).fold(0.0, f64::max);
        Ok::<_, Error>((value, sweep.cells as f64, sweep.gains))
    };
    let dimensions = problem.items as f64 - 1.0;
    let mut spacing = plan.coarsest;
    let (mut coarse, mut cells, _) = solve(spacing, false)?;
    loop {
        let ratio = (MAX_CELLS / cells).powf(1.0 / dimensions).clamp(1.1, 2.0);
        spacing /= ratio;
        let (value, gains);
        (value, cells, gains) = solve(spacing, keeps_gains)?;
        // Errors fall with the square of the spacing, so this is about three times the error that is left.
        let error = (value - coarse).abs() * 3.0 / (ratio * ratio - 1.0);
        if error <= plan.wanted * unit || cells * dimensions.exp2() > SPARE_CELLS || spacing < 2.0 * FINEST {
            return Ok((Optimum::new(value, error), gains));
        }
        coarse = value;
    }
}

/// The other two of three items, an absent one last.
fn rivals(item: usize, standing: impl Fn(usize) -> Standing) -> [Standing; 2] {
    [usize::from(item == 0), if item == 2 { 1 } else { 2 }].map(standing)
}

pub(super) fn standing<I: ItemBelief>(belief: &SelectionBelief<I>, item: usize) -> Standing {
    let present = |known: &I| Standing { count: belief.counts()[item], mean: known.mean() };
    belief.items().get(item).map_or(Standing::ABSENT, present)
}
