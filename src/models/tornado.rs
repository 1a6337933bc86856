//! Which cities to evacuate, after a few simulations of a storm (Callaway, Gul, Krueger, Griffiths & Lieder, 2018).

use super::{Bernoulli, Costs, Sample, Selection, SelectionBelief, SelectionWorld};
use crate::{
    error::Result,
    item::ItemBelief,
    mdp::{Belief, Combination, Finite, Layout, MetalevelMdp, Parts, Voi},
    rng::SimRng,
};
use std::{fmt, iter::once};

/// What is lost if a city is hit with its people in it, and what evacuating it costs.
const DISASTER: f64 = 20.0;
const EVACUATION: f64 = 1.0;
/// The risk at which the two are equal.
const THRESHOLD: f64 = EVACUATION / DISASTER;

/// The metalevel MDP in which each computation simulates whether one city is hit, and stopping decides for every
/// city whether to evacuate it, which costs 1, or to risk a loss of 20.
///
/// There are too many sets of cities to list, so option k is to evacuate the k that seem most at risk.
///
/// ```
/// use metamdp::{Bernoulli, Costs, Tornado, exact};
/// let mdp = Tornado::new(vec![Bernoulli::new(0.1, 0.9)?; 10], Costs::new(0.0, 0.0)?, 6)?;
/// assert!((exact::solve(&mdp)?.value() + 9.100119625).abs() < 1e-9);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tornado {
    cities: Selection<Bernoulli>,
    prior: TornadoBelief,
}

/// The state of a [`Tornado`] problem.
#[derive(Clone)]
pub struct TornadoBelief {
    cities: SelectionBelief<Bernoulli>,
    /// What learning each city's risk would gain.
    gains: Vec<f64>,
}

type Key = <Selection<Bernoulli> as Finite>::Key;

impl Tornado {
    /// Cities with these `priors` over the chance of being hit, and at most `max_samples` simulations in all.
    pub fn new(priors: Vec<Bernoulli>, costs: Costs, max_samples: usize) -> Result<Self> {
        let gains = priors.iter().map(gain).collect();
        let cities = Selection::new(priors, costs, max_samples)?;
        Ok(Self { prior: TornadoBelief { cities: cities.initial_belief(), gains }, cities })
    }

    /// The costs of simulating each city.
    pub fn costs(&self) -> &[Costs] {
        self.cities.costs()
    }

    /// The most simulations.
    pub fn max_samples(&self) -> usize {
        self.cities.max_samples()
    }
}

fn gain(city: &Bernoulli) -> f64 {
    DISASTER * city.voi_item(THRESHOLD)
}

/// The utility of evacuating none of the cities with these `risks`, then the first, the first two, and so on.
fn plans(risks: Vec<f64>) -> impl Iterator<Item = f64> {
    let none = -DISASTER * risks.iter().sum::<f64>();
    once(none).chain(risks.into_iter().scan(none, |utility, risk| {
        *utility += DISASTER * risk - EVACUATION;
        Some(*utility)
    }))
}

/// The `risks` in falling order of how great they `seem`.
fn ranked(risks: impl Iterator<Item = f64>, seem: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut pairs: Vec<_> = seem.zip(risks).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs.into_iter().map(|(_, risk)| risk).collect()
}

impl TornadoBelief {
    /// The belief about each city's chance of being hit.
    pub fn cities(&self) -> &[Bernoulli] {
        self.cities.items()
    }

    /// How often each city has been simulated.
    pub fn counts(&self) -> &[usize] {
        self.cities.counts()
    }
}

impl fmt::Debug for TornadoBelief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TornadoBelief").field("cities", &self.cities()).field("focus", &self.cities.focus()).finish()
    }
}

impl Belief for TornadoBelief {
    /// Each city's chance of being hit.
    type World = SelectionWorld<Bernoulli>;

    fn expected_utilities(&self) -> impl Iterator<Item = f64> {
        plans(ranked(self.cities.expected_utilities(), self.cities.expected_utilities()))
    }

    fn sample_world(&self, rng: &mut SimRng) -> Self::World {
        self.cities.sample_world(rng)
    }

    fn sample_world_given(&self, values: &[f64], rng: &mut SimRng) -> Result<Self::World> {
        self.cities.sample_world_given(values, rng)
    }
}

impl MetalevelMdp for Tornado {
    type Belief = TornadoBelief;
    type Computation = Sample;

    const HAS_FIXED_OPTIONS: bool = false;

    fn initial_belief(&self) -> TornadoBelief {
        self.prior.clone()
    }

    fn computations(&self, belief: &TornadoBelief) -> impl Iterator<Item = Sample> {
        self.cities.computations(&belief.cities)
    }

    fn cost(&self, belief: &TornadoBelief, sample: Sample) -> f64 {
        self.cities.cost(&belief.cities, sample)
    }

    fn transition(
        &self,
        belief: &mut TornadoBelief,
        city: Sample,
        world: &SelectionWorld<Bernoulli>,
        rng: &mut SimRng,
    ) {
        self.cities.transition(&mut belief.cities, city, world, rng);
        belief.gains[city.0] = gain(&belief.cities()[city.0]);
    }

    fn utility(&self, world: &SelectionWorld<Bernoulli>, option: usize) -> f64 {
        let risks = || world.values().iter().copied();
        plans(ranked(risks(), risks())).nth(option).unwrap_or(f64::NAN)
    }

    fn earned(&self, belief: &TornadoBelief, world: &SelectionWorld<Bernoulli>, option: usize) -> f64 {
        plans(ranked(world.values().iter().copied(), belief.cities.expected_utilities()))
            .nth(option)
            .unwrap_or(f64::NAN)
    }

    fn stop_value(&self, belief: &TornadoBelief) -> f64 {
        (0..belief.gains.len()).map(|city| self.part_value(belief, city)).sum()
    }
}

impl Voi for Tornado {
    fn voi_myopic(&self, belief: &TornadoBelief, Sample(city): Sample) -> f64 {
        DISASTER * belief.cities()[city].voi_myopic(THRESHOLD)
    }

    fn voi_item(&self, belief: &TornadoBelief, Sample(city): Sample) -> f64 {
        belief.gains[city]
    }

    fn voi_full(&self, belief: &TornadoBelief) -> f64 {
        belief.gains.iter().sum()
    }

    fn voi_full_bounds(&self, belief: &TornadoBelief) -> (f64, f64) {
        [self.voi_full(belief); 2].into()
    }

    fn voi_samples(&self, belief: &TornadoBelief, Sample(city): Sample, samples: usize) -> Option<f64> {
        Some(DISASTER * belief.cities()[city].voi_samples(THRESHOLD, samples)?)
    }
}

impl Finite for Tornado {
    type Key = Key;

    const SIZES: &'static str = "`max_samples` or `items`";

    fn outcomes(&self, belief: &TornadoBelief, city: Sample) -> impl Iterator<Item = (TornadoBelief, f64)> {
        self.cities.outcomes(&belief.cities, city).map(move |(cities, probability)| {
            let mut gains = belief.gains.clone();
            gains[city.0] = gain(&cities.items()[city.0]);
            (TornadoBelief { cities, gains }, probability)
        })
    }

    fn key(&self, belief: &TornadoBelief) -> Key {
        self.cities.key(&belief.cities)
    }

    fn symmetric_key(&self, belief: &TornadoBelief) -> Key {
        self.cities.symmetric_key(&belief.cities)
    }

    fn parts(&self) -> Option<&dyn Parts<TornadoBelief, Sample, Key>> {
        Some(self)
    }
}

impl Parts<TornadoBelief, Sample, Key> for Tornado {
    fn count(&self) -> usize {
        self.cities.count()
    }

    fn layout(&self) -> Layout {
        Layout { combination: Combination::Sum, ..self.cities.layout() }
    }

    fn part_of(&self, Sample(city): Sample) -> usize {
        city
    }

    fn part_key(&self, belief: &TornadoBelief, city: usize) -> Key {
        self.cities.part_key(&belief.cities, city)
    }

    fn part_value(&self, belief: &TornadoBelief, city: usize) -> f64 {
        -EVACUATION.min(DISASTER * belief.cities()[city].mean())
    }

    fn focus(&self, belief: &TornadoBelief) -> Option<usize> {
        belief.cities.focus()
    }
}
