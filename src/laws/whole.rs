//! The laws of a model as a whole: how its optimum depends on costs and time.

use super::{Findings, at_most, compare::STANDARD_ERRORS, law::Ruling};
use crate::{
    engine::{Batch, Worlds, evaluate},
    error::Result,
    exact::{self, GaussianOptimum, Index, Optimum},
    item::ItemBelief,
    math::argmax::maximum,
    mdp::{MetalevelMdp, Voi},
    models::{Costs, Gaussian, Selection, SelectionBelief},
};

/// The longest episode of the two Gaussian items that are solved.
const GAUSSIAN_SAMPLES: usize = 60;
const ROLLOUTS: u64 = 10_000;
/// The error allowed in the bound, as a share of the widest spread.
const LATTICE_ERROR: f64 = 1e-3;

/// One of a model's costs: its name, its value, and the optimum when it has another.
pub type Cost<'a> = (&'a str, f64, &'a dyn Fn(f64) -> Result<Optimum>);

/// Checks that the optimum of `mdp` is convex and falling in each of its `costs`, from 0 to twice its value. It
/// must be, as the highest of the policies' rewards, each of which falls in a line.
pub fn check_costs<M: Voi>(mdp: &M, costs: &[Cost<'_>]) -> Result<Findings<M::Belief>> {
    let stakes = mdp.voi_full(&mdp.initial_belief());
    let rulings = costs.iter().map(|&cost| is_convex_and_falling(cost, stakes)).collect::<Result<Vec<_>>>()?;
    let ruling = rulings.into_iter().collect();
    Ok(Findings::of_prior(mdp, "the optimum is convex and falling in each cost", "`cost`", ruling))
}

fn is_convex_and_falling((name, cost, optimum_at): Cost<'_>, stakes: f64) -> Result<Ruling> {
    let step = if cost > 0.0 { 0.5 * cost } else { 0.01 * stakes };
    let optima = (0..5).map(|steps| optimum_at(f64::from(steps) * step)).collect::<Result<Vec<_>>>()?;
    let slack = optima.iter().map(|optimum| 2.0 * optimum.error).fold(1e-12 * stakes, f64::max);
    let named = |steps: usize| format!("the optimum at a {name} of {}", steps as f64 * step);
    Ok((1..optima.len()).try_for_each(|at| {
        let (here, before) = ((&*named(at), optima[at].value), optima[at - 1].value);
        at_most(here, (&named(at - 1), before), slack)?;
        optima
            .get(at + 1)
            .map_or(Ok(()), |after| at_most(here, ("the mean of its neighbours", 0.5 * (before + after.value)), slack))
    }))
}

/// [`check_costs`] for a selection, in which every item's cost moves with the first's.
pub(super) fn of_selection<I: ItemBelief>(
    mdp: &Selection<I>,
    optimum: fn(&Selection<I>) -> Result<Optimum>,
) -> Result<Findings<SelectionBelief<I>>> {
    let with = |change: &dyn Fn(&Costs) -> (f64, f64)| {
        let changed = |costs: &Costs| {
            let (sample_cost, switch_cost) = change(costs);
            Ok(Costs::new(sample_cost, switch_cost)?.charge_first_look(costs.charges_first_look()))
        };
        optimum(&mdp.clone().with_item_costs(&mdp.costs().iter().map(changed).collect::<Result<Vec<_>>>()?)?)
    };
    let (of_samples, of_switches) =
        (|cost| with(&|costs| (cost, costs.switch_cost())), |cost| with(&|costs| (costs.sample_cost(), cost)));
    let first = mdp.costs()[0];
    check_costs(
        mdp,
        &[("sample cost", first.sample_cost(), &of_samples), ("switch cost", first.switch_cost(), &of_switches)],
    )
}

/// No policy beats the bound: neither the `optimum`, nor the index policy in simulation.
pub(super) fn of_bound<I: ItemBelief>(
    mdp: &Selection<I>,
    optimum: Optimum,
    seed: u64,
) -> Result<Findings<SelectionBelief<I>>> {
    let (bound, widest) = (("the bound", exact::upper_bound(mdp)?), maximum(mdp.priors().iter().map(I::spread)));
    let earned = evaluate(mdp, &Index::new(mdp)?, Worlds::Prior, Batch::new(ROLLOUTS, seed))?.reward;
    let slack = LATTICE_ERROR * widest;
    let ruling = at_most(("the optimum", optimum.value), bound, slack + optimum.error).and(at_most(
        ("the reward of the index policy", earned.mean),
        bound,
        slack + STANDARD_ERRORS * earned.se,
    ));
    Ok(Findings::of_prior(mdp, "no policy beats the bound", "`update`, `average` and `sample_observation`", ruling))
}

/// The laws of the optimum for two items like the first of `mdp`.
pub(super) fn of_gaussians(mdp: &Selection<Gaussian>, seed: u64) -> Result<Findings<SelectionBelief<Gaussian>>> {
    let (first, limit) = (mdp.priors()[0], mdp.max_samples().min(GAUSSIAN_SAMPLES));
    let prior = Gaussian::new(0.0, first.precision(), first.sigma())?;
    let pair = Selection::new(vec![prior; 2], mdp.costs()[0], limit)?;
    // With samples all but free, the boundary lies where the lattice has no resolution left.
    let unit = prior.move_sd(limit.max(1) as f64);
    let free_switches =
        pair.clone().with_item_costs(&[Costs::new(mdp.costs()[0].sample_cost().max(1e-3 * unit), 0.0)?; 2])?;
    let law = "with two items and no switch cost, the stopping boundary falls with time";
    let boundary = Findings::of_prior(&free_switches, law, "`update`", boundary_falls(&free_switches, unit)?);
    Ok(of_selection(&pair, exact::gaussian_value)?.and(boundary).and(of_bound(
        &pair,
        exact::gaussian_value(&pair)?,
        seed,
    )?))
}

/// Fudenberg, Strack & Strzalecki (2018). It holds in discrete time too: the value of going on is convex in the
/// gap, and each later sample moves the gap less than the one before.
fn boundary_falls(mdp: &Selection<Gaussian>, unit: f64) -> Result<Ruling> {
    let (policy, mut tied, mut boundaries) = (GaussianOptimum::new(mdp)?, mdp.initial_belief(), Vec::new());
    for sampled in (0..mdp.max_samples()).map(|step| step % 2) {
        let next = tied.items()[sampled].update(0.0);
        let goes_on = |gap: f64| {
            let mut belief = tied.clone();
            belief.observe(sampled, gap * next.precision() * next.sigma().powi(2));
            policy.advantages(mdp, &belief).any(|(_, advantage)| advantage > 0.0)
        };
        let halve = |(low, high): (f64, f64), _| {
            let middle = 0.5 * (low + high);
            if goes_on(middle) { (middle, high) } else { (low, middle) }
        };
        boundaries.push((0..30).fold((0.0, 10.0 * unit), halve).0);
        tied.observe(sampled, 0.0);
    }
    Ok((1..boundaries.len()).try_for_each(|later| {
        let name = format!("the boundary after {} samples", later + 1);
        at_most((&name, boundaries[later]), ("that one sample earlier", boundaries[later - 1]), 0.01 * unit)
    }))
}
