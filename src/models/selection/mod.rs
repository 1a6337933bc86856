//! Choosing the best of several independent items by sampling them.

mod finite;

pub use finite::SelectionKey;

use super::memo::Memo;
use crate::{
    engine::tables::Store,
    error::{Error, Result, finite, within},
    item::{Costs, ItemBelief, ItemRequest, ItemWorlds, MAX_SAMPLES, weigh},
    math::argmax::{Leaders, maximum},
    mdp::{Belief, Computation, MetalevelMdp, Offer, Request, Voi, Worlds, checked},
    rng::SimRng,
    trial::MAX_ITEMS,
};
use std::fmt;

/// The metalevel MDP in which each computation samples one of several independent items, and stopping
/// chooses the item with the highest mean.
///
/// ```
/// use metamdp::{Costs, Gaussian, MetalevelMdp, Selection, Voi};
/// let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 2], Costs::new(0.00373, 0.00995)?, 199)?;
/// let full = mdp.voi_full(&mdp.initial_belief());
/// assert!((full - 1.0 / std::f64::consts::PI.sqrt()).abs() < 1e-15);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Selection<I> {
    prior: SelectionBelief<I>,
    costs: Vec<Costs>,
    max_samples: usize,
    tables: Store,
}

/// One sample of the item with this index, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sample(pub usize);

impl Computation for Sample {
    fn item(self) -> Option<usize> {
        Some(self.0)
    }
}

/// The state of a [`Selection`]: a belief about each item, and what has been sampled.
#[derive(Clone)]
pub struct SelectionBelief<I> {
    items: Vec<I>,
    counts: Vec<usize>,
    samples: usize,
    focus: Option<usize>,
    leaders: Leaders,
    memos: Vec<ItemMemos>,
    full: Memo,
}

/// An item's features, kept until a sample changes the item or its rival.
#[derive(Clone, Default)]
struct ItemMemos {
    myopic: Memo,
    item: Memo,
    /// The expected excess of the value over its own mean, which no rival affects.
    upside: Memo,
}

impl<I: fmt::Debug> fmt::Debug for SelectionBelief<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { items, counts, focus, .. } = self;
        f.debug_struct("SelectionBelief").field("items", items).field("counts", counts).field("focus", focus).finish()
    }
}

/// The truth about each item of a [`Selection`].
#[derive(Clone, Debug)]
pub struct SelectionWorld<I: ItemBelief> {
    values: Vec<f64>,
    nuisances: Vec<I::Nuisance>,
}

impl<I: ItemBelief> SelectionWorld<I> {
    /// Each item's true value.
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

impl<I: ItemBelief> Selection<I> {
    /// A choice among items with these `priors`, with at most `max_samples` samples in all.
    pub fn new(priors: Vec<I>, costs: Costs, max_samples: usize) -> Result<Self> {
        let items = within("items", priors.len(), 1..=MAX_ITEMS)?;
        let max_samples = within("max_samples", max_samples, 0..=MAX_SAMPLES)?;
        for prior in &priors {
            let fault = |quantity| Err(Error::Model(format!("the prior {prior:?} has no finite {quantity}")));
            if !prior.mean().is_finite() {
                return fault("mean, so its VOI is infinite: choose one with lighter tails");
            }
            if !(0.0..f64::INFINITY).contains(&prior.spread()) {
                return fault("spread of at least 0: any width of its bulk will do, such as the interquartile range");
            }
        }
        let mdp = Self {
            prior: SelectionBelief::new(priors),
            costs: vec![costs; items],
            max_samples,
            tables: Store::default(),
        };
        // Every episode starts from a copy of the prior, so these are computed once for all of them.
        for sample in (0..items).map(Sample) {
            checked("myopic VOI", mdp.voi_myopic(&mdp.prior, sample), &mdp.prior)?;
            checked("item VOI", mdp.voi_item(&mdp.prior, sample), &mdp.prior)?;
            mdp.prior.upside(sample.0);
        }
        checked("full VOI", mdp.voi_full(&mdp.prior), &mdp.prior)?;
        Ok(mdp)
    }

    /// The same problem with each item's own costs.
    pub fn with_item_costs(self, costs: &[Costs]) -> Result<Self> {
        one_an_item("costs", costs.len(), self.costs.len())?;
        Ok(Self { costs: costs.to_vec(), ..self })
    }

    /// The same problem, reusing the [tables](crate::Engine::Tables) of `other` if it has the same kinds of item
    /// and sample limit, whatever their costs and numbers. Results do not change. Clones share tables anyway.
    #[must_use]
    pub fn sharing_tables(self, other: &Self) -> Self {
        Self { tables: other.tables.sibling(), ..self }
    }

    #[cfg(feature = "laws")]
    pub(crate) fn tables(&self) -> Result<&crate::engine::tables::Tables> {
        self.tables.tables(self.priors(), self.max_samples)
    }

    /// The prior belief about each item.
    pub fn priors(&self) -> &[I] {
        &self.prior.items
    }

    /// The costs of sampling each item.
    pub fn costs(&self) -> &[Costs] {
        &self.costs
    }

    /// The most samples in one episode.
    pub fn max_samples(&self) -> usize {
        self.max_samples
    }

    /// Whether the items give the [density of an observation](ItemBelief::ln_density), so that episodes can be
    /// reweighted.
    pub fn can_weigh(&self) -> bool {
        let rng = &mut SimRng::new(0);
        let SelectionWorld { values, nuisances } = self.prior.sample_world(rng);
        self.priors().iter().zip(values).zip(nuisances).all(|((prior, value), nuisance)| {
            prior.ln_density(&prior.sample_observation(value, &nuisance, rng), value).is_some()
        })
    }

    /// The same request in terms of the items.
    pub(crate) fn item_request<'a>(
        &'a self,
        Request { worlds, detail, bmps }: Request<'a, Self>,
    ) -> ItemRequest<'a, I> {
        let worlds = match worlds {
            Worlds::Prior => ItemWorlds::DrawnFrom(self.priors()),
            Worlds::DrawnFrom(belief) => ItemWorlds::DrawnFrom(belief.items()),
            Worlds::Fixed(world) => ItemWorlds::Fixed(&world.values, &world.nuisances),
            Worlds::Values(values) => ItemWorlds::Values(values),
            Worlds::Among(values) => ItemWorlds::Among(values),
        };
        let (priors, costs, max_samples) = (self.priors(), self.costs(), self.max_samples);
        ItemRequest { priors, costs, max_samples, worlds, detail, bmps }
    }
}

pub(crate) fn one_an_item(name: &str, given: usize, items: usize) -> Result<()> {
    if given == items {
        return Ok(());
    }
    Err(Error::parameter(name, format!("must have one entry for each of the {items} items, but has {given}")))
}

impl<I: ItemBelief> SelectionBelief<I> {
    /// The state with these beliefs and nothing sampled.
    pub fn new(items: Vec<I>) -> Self {
        let (counts, memos) = (vec![0; items.len()], vec![ItemMemos::default(); items.len()]);
        let leaders = Leaders::of(items.iter().map(I::mean));
        Self { items, counts, samples: 0, focus: None, leaders, memos, full: Memo::default() }
    }

    /// The same beliefs, reached by so many samples of each item, of which the last was of `focus`.
    pub fn with_history(self, counts: &[usize], focus: Option<usize>) -> Result<Self> {
        one_an_item("counts", counts.len(), self.items.len())?;
        let samples = within(
            "the sum of counts",
            counts.iter().fold(0, |sum, &count| count.saturating_add(sum)),
            0..=MAX_SAMPLES,
        )?;
        if let Some(item) = focus.filter(|&item| counts.get(item).is_none_or(|&count| count == 0)) {
            return Err(Error::parameter("focus", format!("must be an item that has been sampled, but is {item}")));
        }
        Ok(Self { counts: counts.to_vec(), samples, focus, ..self })
    }

    /// The belief about each item.
    pub fn items(&self) -> &[I] {
        &self.items
    }

    /// How often each item has been sampled.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    /// How many samples have been taken in all.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// The item sampled last, if any.
    pub fn focus(&self) -> Option<usize> {
        self.focus
    }

    /// The first item with the highest mean.
    pub fn leader(&self) -> usize {
        self.leaders.leader
    }

    /// The highest mean of any item but `item`; minus infinity if there is no other.
    pub fn rival(&self, item: usize) -> f64 {
        self.leaders.rival(item)
    }

    /// Takes in one observation of `item`, which must be one of the items.
    pub fn observe(&mut self, item: usize, observation: I::Observation) {
        self.items[item] = self.items[item].update(observation);
        self.counts[item] += 1;
        self.samples += 1;
        self.focus = Some(item);
        let before = std::mem::replace(&mut self.leaders, Leaders::of(self.items.iter().map(I::mean)));
        (self.memos[item], self.full) = Default::default();
        for (other, memos) in self.memos.iter_mut().enumerate() {
            if before.rival(other) != self.leaders.rival(other) {
                (memos.myopic, memos.item) = Default::default();
            }
        }
    }

    fn upside(&self, item: usize) -> f64 {
        self.memos[item].upside.get(|| self.items[item].voi_item(self.items[item].mean()))
    }

    fn world(&self, values: Vec<f64>, rng: &mut SimRng) -> SelectionWorld<I> {
        let nuisances = self.items.iter().zip(&values).map(|(item, &value)| item.sample_nuisance(value, rng)).collect();
        SelectionWorld { values, nuisances }
    }

    /// A feature of `item` against its rival. Nothing is worth learning about an only item.
    fn against_rival(&self, item: usize, feature: impl Fn(&I, f64) -> f64) -> f64 {
        if self.items.len() == 1 { 0.0 } else { feature(&self.items[item], self.rival(item)) }
    }
}

impl<I: ItemBelief> Belief for SelectionBelief<I> {
    type World = SelectionWorld<I>;

    fn expected_utilities(&self) -> impl Iterator<Item = f64> {
        self.items.iter().map(I::mean)
    }

    fn sample_world(&self, rng: &mut SimRng) -> Self::World {
        match self.items.iter().map(|item| item.sample_truth(rng)).collect() {
            Some((values, nuisances)) => SelectionWorld { values, nuisances },
            None => self.world(self.items.iter().map(|item| item.sample_value(rng)).collect(), rng),
        }
    }

    fn sample_world_given(&self, values: &[f64], rng: &mut SimRng) -> Result<Self::World> {
        one_an_item("values", values.len(), self.items.len())?;
        for (item, &value) in self.items.iter().zip(values) {
            let (low, high) = item.support();
            within("values", finite("values", value)?, low..=high)?;
        }
        Ok(self.world(values.to_vec(), rng))
    }
}

impl<I: ItemBelief> MetalevelMdp for Selection<I> {
    type Belief = SelectionBelief<I>;
    type Computation = Sample;

    fn initial_belief(&self) -> Self::Belief {
        self.prior.clone()
    }

    fn computations(&self, belief: &Self::Belief) -> impl Iterator<Item = Sample> {
        (0..if belief.samples < self.max_samples { belief.items.len() } else { 0 }).map(Sample)
    }

    fn cost(&self, belief: &Self::Belief, Sample(item): Sample) -> f64 {
        self.costs[item].of(item, belief.focus)
    }

    fn transition(&self, belief: &mut Self::Belief, Sample(item): Sample, world: &SelectionWorld<I>, rng: &mut SimRng) {
        belief.observe(item, belief.items[item].sample_observation(world.values[item], &world.nuisances[item], rng));
    }

    fn utility(&self, world: &SelectionWorld<I>, option: usize) -> f64 {
        world.values[option]
    }

    fn weigh_transition(
        &self,
        belief: &mut Self::Belief,
        Sample(item): Sample,
        world: &SelectionWorld<I>,
        rng: &mut SimRng,
        values: &[f64],
        evidence: &mut [f64],
    ) -> Result<()> {
        let observation = belief.items[item].sample_observation(world.values[item], &world.nuisances[item], rng);
        weigh(&belief.items[item], &observation, values, &mut evidence[item * values.len()..])?;
        belief.observe(item, observation);
        Ok(())
    }

    fn offers<'a>(&'a self, request: Request<'a, Self>) -> Vec<Offer<'a>> {
        let request = self.item_request(request);
        I::offers(request.clone()).into_iter().chain([self.tables.offer(request)]).collect()
    }
}

impl<I: ItemBelief> Voi for Selection<I> {
    fn voi_myopic(&self, belief: &Self::Belief, Sample(item): Sample) -> f64 {
        belief.memos[item].myopic.get(|| belief.against_rival(item, I::voi_myopic))
    }

    fn voi_item(&self, belief: &Self::Belief, Sample(item): Sample) -> f64 {
        belief.memos[item].item.get(|| belief.against_rival(item, I::voi_item))
    }

    fn voi_full(&self, belief: &Self::Belief) -> f64 {
        belief.full.get(|| I::voi_full(&belief.items))
    }

    fn voi_samples(&self, belief: &Self::Belief, Sample(item): Sample, samples: usize) -> Option<f64> {
        if belief.items.len() == 1 { Some(0.0) } else { belief.items[item].voi_samples(belief.rival(item), samples) }
    }

    /// Unless the items know better: the best value exceeds the highest mean by no more than all the
    /// items' excesses over that mean together, and those of the others are their item VOIs.
    fn voi_full_bounds(&self, belief: &Self::Belief) -> (f64, f64) {
        I::voi_full_bounds(&belief.items).unwrap_or_else(|| {
            let (items, leader) = (0..belief.items.len(), belief.leader());
            let voi = |item| self.voi_item(belief, Sample(item));
            let others: f64 = items.clone().filter(|&item| item != leader).map(voi).sum();
            (maximum(items.map(voi)), belief.upside(leader) + others)
        })
    }
}
