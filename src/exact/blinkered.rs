//! The blinkered policy (Hay, Russell, Tolpin & Shimony, 2012).

use super::{
    gaussian::{self, OneItemGains},
    induction::is_distribution,
    lattice::OneItem,
    solved::{SolvedSelection, Traits, behaviour},
};
use crate::{
    error::{Error, Result},
    item::{FiniteItem, ItemBelief, numeric::gain},
    mdp::MetalevelMdp,
    models::{Costs, Gaussian, Sample, Selection, SelectionBelief},
    policies::softmax::{Softmax, acts_on_advantages},
};
use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

/// The most beliefs that all the items of a finite model can reach alone.
const MAX_NODES: usize = 1_000_000;
/// The most gains that are remembered, over all items and rivals.
const MAX_REMEMBERED: usize = 30_000_000;

/// What sampling an item is worth above stopping, before that sample's cost.
type Gain<I> = dyn Fn(&SelectionBelief<I>, usize) -> f64 + Send + Sync;

/// The policy that values a sample as if only that item could ever be sampled again, optimally and up to
/// the sample limit.
#[derive(Clone)]
pub struct Blinkered<I> {
    gain: Arc<Gain<I>>,
    solved: SolvedSelection<I>,
    softmax: Softmax,
}

impl Blinkered<Gaussian> {
    /// The greedy policy for items that differ at most in their prior means.
    pub fn gaussian(mdp: &Selection<Gaussian>) -> Result<Self> {
        let gains = OneItemGains::new(mdp)?;
        Ok(Self::of(gaussian::solved(mdp).of_any_number(), move |belief, item| {
            gains.of(belief.counts()[item], belief.items()[item].mean() - belief.rival(item))
        }))
    }
}

impl<I: FiniteItem> Blinkered<I> {
    /// The greedy policy for items that, sampled alone, reach up to a million beliefs in all.
    pub fn finite(mdp: &Selection<I>) -> Result<Self> {
        let items = mdp.priors().len();
        let graph = |(prior, costs): (&I, &Costs)| Graph::new(prior, costs.sample_cost(), mdp.max_samples(), items);
        let graphs = mdp.priors().iter().zip(mdp.costs()).map(graph).collect::<Result<Vec<_>>>()?;
        let solved = SolvedSelection::new(mdp, behaviour);
        Ok(Self::of(solved, move |belief, item| graphs.get(item).map_or(0.0, |graph| graph.gain(belief, item))))
    }
}

impl<I: ItemBelief> Blinkered<I> {
    /// The greedy policy for items of any kind, alike or not, with up to 1,000 samples. Each kind is solved
    /// as a [`OneItem`]. If all are alike, it serves any number of them.
    pub fn new(mdp: &Selection<I>) -> Result<Self> {
        let mut kinds: Vec<((Traits, Costs), OneItem)> = Vec::new();
        let mut items = Vec::new();
        for (prior, &costs) in mdp.priors().iter().zip(mdp.costs()) {
            let kind = (behaviour(prior), costs);
            let known = kinds.iter().position(|(other, _)| *other == kind).unwrap_or(kinds.len());
            if known == kinds.len() {
                kinds.push((kind, OneItem::new(prior, costs.sample_cost(), mdp.max_samples())?));
            }
            items.push(kinds[known].1.clone());
        }
        let solved = SolvedSelection::new(mdp, behaviour);
        Ok(Self::of(if kinds.len() == 1 { solved.of_any_number() } else { solved }, move |belief, item| {
            items[item % items.len()].gain(belief.counts()[item], &belief.items()[item], belief.rival(item))
        }))
    }

    fn of(
        solved: SolvedSelection<I>,
        gain: impl Fn(&SelectionBelief<I>, usize) -> f64 + Send + Sync + 'static,
    ) -> Self {
        Self { gain: Arc::new(gain), solved, softmax: Softmax::GREEDY }
    }

    /// The policy that takes a softmax of the same advantages, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// How much more than stopping each sample earns, if no other item is sampled afterwards.
    pub fn advantages(&self, mdp: &Selection<I>, belief: &SelectionBelief<I>) -> impl Iterator<Item = (Sample, f64)> {
        let gain = |item| if belief.items().len() == 1 { 0.0 } else { (self.gain)(belief, item) };
        mdp.computations(belief).map(move |sample| (sample, gain(sample.0) - mdp.cost(belief, sample)))
    }
}

acts_on_advantages!(impl[I: ItemBelief] Policy<Selection<I>> for Blinkered<I>, checked by solved);

impl<I> fmt::Debug for Blinkered<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blinkered").field("softmax", &self.softmax).finish_non_exhaustive()
    }
}

/// Every belief that one item can reach, in order of the samples taken.
struct Graph<I: FiniteItem> {
    nodes: Vec<Node>,
    /// The node for each number of samples and key.
    numbers: HashMap<(usize, I::Key), usize>,
    sample_cost: f64,
    /// Every node's gain, by the bits of the rival's mean.
    remembered: Mutex<HashMap<u64, Vec<f64>>>,
    max_rivals: usize,
}

struct Node {
    mean: f64,
    successors: Vec<(usize, f64)>,
}

impl<I: FiniteItem> Graph<I> {
    /// The graph of one of so many `items`, which share the limits.
    fn new(prior: &I, sample_cost: f64, max_samples: usize, items: usize) -> Result<Self> {
        let (mut beliefs, mut nodes) = (vec![(0, prior.clone())], Vec::new());
        let mut numbers = HashMap::from([((0, prior.key()), 0)]);
        while let Some((count, belief)) = beliefs.get(nodes.len()).cloned() {
            if !is_distribution(belief.observations().map(|(_, probability)| probability)) {
                return Err(Error::Model(format!("the observations of {belief:?} need probabilities that sum to 1")));
            }
            let successor = |(observation, probability)| {
                let next = belief.update(observation);
                let number = numbers.entry((count + 1, next.key())).or_insert_with(|| {
                    beliefs.push((count + 1, next));
                    beliefs.len() - 1
                });
                (*number, probability)
            };
            let successors = belief.observations().filter(|_| count < max_samples).map(successor).collect();
            nodes.push(Node { mean: belief.mean(), successors });
            if beliefs.len() * items > MAX_NODES {
                return Err(Error::TooLarge(format!(
                    "the blinkered policy would follow over {MAX_NODES} beliefs; reduce `max_samples` or `items`"
                )));
            }
        }
        let max_rivals = MAX_REMEMBERED / (items * nodes.len());
        Ok(Self { nodes, numbers, sample_cost, remembered: Mutex::default(), max_rivals })
    }

    fn gain(&self, belief: &SelectionBelief<I>, item: usize) -> f64 {
        let Some(&node) = self.numbers.get(&(belief.counts()[item], belief.items()[item].key())) else { return 0.0 };
        let (rival, mut remembered) =
            (belief.rival(item), self.remembered.lock().unwrap_or_else(PoisonError::into_inner));
        if remembered.len() > self.max_rivals {
            remembered.clear();
        }
        remembered.entry(rival.to_bits()).or_insert_with(|| self.gains(rival))[node]
    }

    fn gains(&self, rival: f64) -> Vec<f64> {
        let mut gains = vec![0.0; self.nodes.len()];
        for (number, node) in self.nodes.iter().enumerate().rev() {
            let rise = |&(next, probability): &(usize, f64)| {
                let now = gain(node.mean, self.nodes[next].mean, rival);
                probability * (now + f64::max(gains[next] - self.sample_cost, 0.0))
            };
            gains[number] = node.successors.iter().map(rise).sum();
        }
        gains
    }
}
