//! The optimal policy for two items of any kind.

use super::{
    Lattice, Pair, check_size,
    earned::earned,
    pilot::{SPACING_WITH_SPREAD, Survey},
};
use crate::{
    error::{Error, Result},
    exact::{
        Optimum, alike,
        solved::{SolvedSelection, behaviour},
    },
    item::ItemBelief,
    math::argmax::maximum,
    mdp::MetalevelMdp,
    models::{Sample, Selection, SelectionBelief},
    policies::softmax::{Softmax, acts_on_advantages},
};
use std::sync::Arc;

/// The first spacing and the last, in units of all the moves that a mean makes.
const COARSEST: f64 = 0.16;
const FINEST: f64 = 0.01;
/// The error at which refining or simulating stops, and the least that is claimed, in prior spreads.
const WANTED: f64 = 6e-4;
const LEAST_ERROR: f64 = 2e-5;
/// A lattice is not refined once its gains take this many cells, since that would make four times as many.
const SPARE_CELLS: usize = 40_000_000;

/// The optimal policy for two items of any [`ItemBelief`], alike or not, with up to 1,000 samples. Clones share
/// the tables.
///
/// Where an item's count and mean settle its belief, the lattice is refined until the value is good to about
/// 1e-3 of the wider prior's spread. Elsewhere the policy attends to the spread too, and the optimum says that it
/// [is a lower bound](Optimum::is_lower_bound).
///
/// ```
/// use metamdp::{Costs, Gaussian, Selection, exact::SelectionOptimum};
/// let unlike = vec![Gaussian::standard(1.0)?, Gaussian::new(0.3, 4.0, 2.0)?];
/// let policy = SelectionOptimum::new(&Selection::new(unlike, Costs::new(0.01, 0.02)?, 12)?)?;
/// assert!(policy.optimum().value > 0.5 && !policy.optimum().is_lower_bound);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SelectionOptimum<I> {
    optimum: Optimum,
    pair: Arc<Pair>,
    solved: SolvedSelection<I>,
    softmax: Softmax,
}

/// The optimal expected reward of any model that [`SelectionOptimum`] serves.
pub fn selection_value<I: ItemBelief>(mdp: &Selection<I>) -> Result<Optimum> {
    Ok(SelectionOptimum::new(mdp)?.optimum)
}

/// A model with a survey of each item, or one for both if they are alike.
struct Problem<'a, I> {
    mdp: &'a Selection<I>,
    surveys: Vec<Survey>,
    max_samples: usize,
    spread: f64,
}

impl<'a, I: ItemBelief> Problem<'a, I> {
    fn new(mdp: &'a Selection<I>) -> Result<Self> {
        let max_samples = match mdp.priors().len() {
            // Nothing is worth learning about an only item.
            1 => 0,
            2 => check_size(mdp.max_samples())?,
            items => {
                return Err(Error::TooLarge(format!(
                    "the optimum for items of any kind takes two of them, not {items}; reduce `items` to 2, or use \
                     the tournament policy, which serves any number of alike items"
                )));
            }
        };
        let kinds = if alike(mdp, "prior", behaviour).is_ok() { 1 } else { 2 };
        let surveys =
            mdp.priors()[..kinds].iter().map(|prior| Survey::new(prior, max_samples)).collect::<Result<_>>()?;
        Ok(Self { mdp, surveys, max_samples, spread: maximum(mdp.priors().iter().map(I::spread)) })
    }

    fn solve(&self, spacing: f64) -> Result<SelectionOptimum<I>> {
        let Self { mdp, surveys, .. } = self;
        let lattice = |(prior, survey)| Lattice::new(prior, survey, self.max_samples, spacing);
        let lattices = mdp.priors().iter().zip(surveys).map(lattice).collect::<Result<_>>()?;
        let pair = Arc::new(Pair::new(lattices, mdp.costs(), maximum(surveys.iter().map(|survey| survey.unit)))?);
        let (prior, solved) = (mdp.initial_belief(), SolvedSelection::new(mdp, behaviour));
        let optimum = Optimum::new(mdp.stop_value(&prior), 0.0);
        let mut policy = SelectionOptimum { optimum, pair, solved, softmax: Softmax::GREEDY };
        policy.optimum.value += policy.advantages(mdp, &prior).map(|(_, advantage)| advantage).fold(0.0, f64::max);
        Ok(policy)
    }

    /// Solves finer and finer lattices until the value settles, or the next would be too large.
    fn refine(&self) -> Result<SelectionOptimum<I>> {
        let (mut coarse, mut earlier_change) = (self.solve(COARSEST)?.optimum.value, f64::INFINITY);
        let mut spacing = COARSEST;
        loop {
            spacing *= 0.5;
            let mut policy = self.solve(spacing)?;
            // Changes fall with the square of the spacing, unless two lattices agree by chance.
            let change = (policy.optimum.value - coarse).abs();
            policy.optimum.error = change.max(0.25 * earlier_change).max(LEAST_ERROR * self.spread);
            let is_last = spacing <= FINEST || earlier_change.is_finite() && policy.pair.cells() > SPARE_CELLS;
            if is_last || policy.optimum.error <= WANTED * self.spread {
                return Ok(policy);
            }
            (coarse, earlier_change) = (policy.optimum.value, change);
        }
    }

    /// Whether simulation bears out the value of `policy`. A belief may hold more than its spread shows.
    fn bears_out(&self, policy: &SelectionOptimum<I>) -> Result<bool> {
        if self.max_samples == 0 || self.surveys.iter().any(|survey| survey.has_unseen_tails) {
            return Ok(true);
        }
        let (earned, Optimum { value, error, .. }) = (earned(self.mdp, policy, f64::INFINITY)?, policy.optimum);
        Ok((earned.mean - value).abs() <= 5.0 * earned.se + error + WANTED * self.spread + 1e-12 * value.abs())
    }
}

impl<I: ItemBelief> SelectionOptimum<I> {
    /// Solves `mdp`. The policy is greedy.
    pub fn new(mdp: &Selection<I>) -> Result<Self> {
        let problem = Problem::new(mdp)?;
        let spread_varies = problem.surveys.iter().any(|survey| survey.spread_varies);
        let policy = if spread_varies { problem.solve(SPACING_WITH_SPREAD)? } else { problem.refine()? };
        if !spread_varies && problem.bears_out(&policy)? {
            return Ok(policy);
        }
        let earned = earned(mdp, &policy, WANTED * problem.spread / 3.0)?;
        Ok(Self { optimum: Optimum { value: earned.mean, error: 3.0 * earned.se, is_lower_bound: true }, ..policy })
    }

    /// The policy that takes a softmax of the same advantages, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// The expected reward of the greedy policy, from the prior.
    pub fn optimum(&self) -> Optimum {
        self.optimum
    }

    /// How much more than stopping each sample earns, if all later actions are optimal.
    pub fn advantages(&self, mdp: &Selection<I>, belief: &SelectionBelief<I>) -> impl Iterator<Item = (Sample, f64)> {
        let gains = if belief.items().len() == 2 { self.pair.gains(belief, 0, 1) } else { [0.0; 2] };
        mdp.computations(belief).map(move |sample| (sample, gains[sample.0 % 2] - mdp.cost(belief, sample)))
    }
}

acts_on_advantages!(impl[I: ItemBelief] Policy<Selection<I>> for SelectionOptimum<I>, checked by solved);

impl Pair {
    /// The gains for two items like the first of `mdp`, without the work of knowing their value.
    pub(in crate::exact) fn of_alike<I: ItemBelief>(mdp: &Selection<I>) -> Result<Self> {
        let (prior, costs) = alike(mdp, "prior", behaviour)?;
        let survey = Survey::new(prior, check_size(mdp.max_samples())?)?;
        Self::new(vec![Lattice::new(prior, &survey, mdp.max_samples(), survey.usual_spacing())?], &[costs], survey.unit)
    }
}
