//! Each kind of item of a model, solved alone against an outside option of known value.

use crate::{
    error::Result,
    exact::{
        gaussian::{self, OneItemGains},
        lattice::OneItem,
        solved::{SolvedSelection, Traits, behaviour},
    },
    item::{Costs, ItemBelief},
    models::{Gaussian, Selection},
    observer::Progress,
};
use std::any::Any;

/// Spreads beyond which no outside option is looked for.
pub(super) const FAR: f64 = 50.0;

/// How far the outside option may lie above an item's mean, and how far below, while another sample pays. Where
/// none does, both are negative: twice what the best one loses, which continues them smoothly.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    pub above: f64,
    pub below: f64,
}

impl Reach {
    fn even(distance: f64) -> Self {
        Self { above: distance, below: distance }
    }
}

enum Solver {
    /// Only the lead matters, so the reach is known for each count: in focus, and out of it.
    Gaussian(OneItemGains, Vec<[f64; 2]>),
    Lattice(OneItem),
}

pub(super) struct Kind {
    solver: Solver,
    /// The cost of a sample in focus, and out of it.
    costs: [f64; 2],
}

impl Kind {
    fn new<I: ItemBelief>(prior: &I, sample_cost: f64, switch_cost: f64, max_samples: usize) -> Result<Self> {
        let costs = [sample_cost, sample_cost + switch_cost];
        let Some(&prior) = (prior as &dyn Any).downcast_ref::<Gaussian>() else {
            return Ok(Self { solver: Solver::Lattice(OneItem::new(prior, sample_cost, max_samples)?), costs });
        };
        let gains = OneItemGains::new(&Selection::new(vec![prior], Costs::new(sample_cost, 0.0)?, max_samples)?)?;
        let reach = |count: usize, cost: f64| match gains.of(count, 0.0) - cost {
            loss @ ..=0.0 => 2.0 * loss,
            _ => edge(FAR * prior.spread(), |lead| gains.of(count, lead) > cost),
        };
        let reaches = (0..=max_samples).map(|count| costs.map(|cost| reach(count, cost))).collect();
        Ok(Self { solver: Solver::Gaussian(gains, reaches), costs })
    }

    /// What sampling on is worth above choosing between the item and `rival`, before the next sample's cost.
    fn gain<I: ItemBelief>(&self, count: usize, belief: &I, rival: f64) -> f64 {
        match &self.solver {
            Solver::Gaussian(gains, _) => gains.of(count, belief.mean() - rival),
            Solver::Lattice(item) => item.gain(count, belief, rival),
        }
    }

    /// The value of the item with this `prior` above an outside option `rival`, if its first look pays the switch cost.
    pub fn value_above<I: ItemBelief>(&self, prior: &I, rival: f64) -> f64 {
        (prior.mean() - rival).max(0.0) + (self.gain(0, prior, rival) - self.costs[1]).max(0.0)
    }

    #[inline]
    pub fn reach<I: ItemBelief>(&self, count: usize, belief: &I, pays_switch: bool) -> Reach {
        let cost = self.costs[usize::from(pays_switch)];
        match &self.solver {
            Solver::Gaussian(_, reaches) => {
                Reach::even(reaches[count.min(reaches.len() - 1)][usize::from(pays_switch)])
            }
            Solver::Lattice(item) => item.reach(count, belief, cost).map_or_else(
                || Reach::even(2.0 * (item.gain(count, belief, belief.mean()) - cost)),
                |(above, below)| Reach { above, below },
            ),
        }
    }
}

/// The last number from 0 to `high` that `is_inside`, by bisection.
pub(super) fn edge(high: f64, is_inside: impl Fn(f64) -> bool) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = 0.5 * (low + high);
        if is_inside(middle) { (middle, high) } else { (low, middle) }
    };
    (0..48).fold((0.0, high), halve).0
}

pub(super) struct Kinds {
    kinds: Vec<Kind>,
    of_items: Vec<usize>,
}

impl Kinds {
    /// Also the models that they serve. A sample costs at least `least_cost` of its item's spread.
    pub fn new<I: ItemBelief>(mdp: &Selection<I>, least_cost: f64) -> Result<(Self, SolvedSelection<I>)> {
        let traits: fn(&I) -> Traits = |prior| gaussian::traits(prior).unwrap_or_else(|| behaviour(prior));
        let items: Vec<_> = mdp.priors().iter().map(traits).zip(mdp.costs()).collect();
        let first_alike = |item| items.iter().take_while(|&other| other != item).count();
        let mut firsts: Vec<usize> = items.iter().map(first_alike).collect();
        let of_items = firsts.clone();
        firsts.sort_unstable();
        firsts.dedup();
        let progress = Progress::start("Solving each kind of item", firsts.len() as u64);
        let solve = |&item: &usize| {
            let (prior, costs) = (&mdp.priors()[item], mdp.costs()[item]);
            let sample_cost = costs.sample_cost().max(least_cost * prior.spread());
            let kind = Kind::new(prior, sample_cost, costs.switch_cost(), mdp.max_samples())?;
            progress.advance(1).map(|()| kind)
        };
        let kinds = firsts.iter().map(solve).collect::<Result<Vec<_>>>()?;
        let of_items = of_items.iter().map(|first| firsts.partition_point(|other| other < first)).collect();
        let solved = SolvedSelection::new(mdp, traits);
        let solved = if kinds.len() == 1 { solved.of_any_number() } else { solved };
        Ok((Self { kinds, of_items }, solved))
    }

    /// Items beyond those of the solved model are like its first.
    #[inline]
    pub fn of(&self, item: usize) -> &Kind {
        &self.kinds[self.of_items.get(item).copied().unwrap_or(0)]
    }
}
