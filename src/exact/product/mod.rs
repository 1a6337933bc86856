//! Backward induction for a model that falls into [`Parts`](crate::Parts).
//!
//! A state is how many parts are at each node of the atlas. It is named by a sum of random 128-bit codes, which
//! a computation changes by two terms; that two of ten million states share a name has a chance below 1e-24.

mod atlas;
mod count;

use super::size::too_large;
use crate::{
    error::{Error, Result},
    mdp::{Combination, Finite, Layout},
    observer::Progress,
};
use atlas::{Atlas, Node, code};
use std::{
    collections::HashMap,
    hash::{BuildHasherDefault, Hash, Hasher},
};

/// The longest episode that is solved here, since each computation takes a frame of the thread's stack.
const MAX_DEPTH: usize = 2000;
/// States between reports of progress.
const STRIDE: usize = 1 << 14;

/// Two halves, since a `u128` would be padded to half as much again beside its value.
#[derive(PartialEq, Eq)]
struct Name(u64, u64);

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0);
    }
}

/// A name is random already, so it is its own hash.
#[derive(Default)]
struct Unhashed(u64);

impl Hasher for Unhashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |bits, &byte| bits << 8 | u64::from(byte));
    }

    fn write_u64(&mut self, bits: u64) {
        self.0 = bits;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

type Values = HashMap<Name, f64, BuildHasherDefault<Unhashed>>;

/// The optimal value of every state.
pub(super) struct PartValues<K> {
    atlas: Atlas<K>,
    product: Product,
    values: Values,
}

struct Product {
    layout: Layout,
    nodes: Vec<Node>,
    /// Each part's node in the prior.
    start: Vec<u32>,
    has_focus: bool,
    /// Whether a part that cannot be the best is dropped. Under a limit or switch costs, the computations
    /// that are wasted on it would still matter.
    forgets: bool,
}

struct State {
    /// Each node with the number of parts at it.
    live: Vec<(u32, u32)>,
    /// The sum of their codes.
    codes: u128,
    /// What the best part is sure to be worth; minus infinity unless parts are forgotten.
    floor: f64,
    focus: Option<u32>,
    taken: usize,
}

impl<K: Eq + Hash> PartValues<K> {
    /// The values, and that of the prior; `None` if `mdp` has no parts, or they are too large to list.
    pub fn solve<M: Finite<Key = K>>(mdp: &M, max_beliefs: usize) -> Result<Option<(Self, f64)>> {
        let Some(parts) = mdp.parts() else { return Ok(None) };
        let (layout, prior) = (parts.layout(), mdp.initial_belief());
        let Some((atlas, nodes)) = Atlas::explore(mdp, parts, &layout)? else { return Ok(None) };
        let start = (0..atlas.parts()).map(|part| atlas.node(part, parts.part_key(&prior, part))).collect();
        let product = Option::map(start, |start| Product::new(layout, nodes, start));
        let Some(product) = product.filter(|product| product.depth() <= MAX_DEPTH) else { return Ok(None) };
        let (values, value) = product.solve(max_beliefs, M::SIZES)?;
        Ok(Some((Self { atlas, product, values }, value)))
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.values.values().copied()
    }

    /// Each part's node in `belief`; `None` if that is no belief of the solved model.
    pub fn locate<M: Finite<Key = K>>(&self, mdp: &M, belief: &M::Belief) -> Option<Vec<u32>> {
        let parts = mdp.parts().filter(|parts| parts.count() == self.atlas.parts())?;
        (0..self.atlas.parts()).map(|part| self.atlas.node(part, parts.part_key(belief, part))).collect()
    }

    /// The value of `belief`, whose parts are at `nodes` but for the one that the computation `last` changed.
    pub fn value<M: Finite<Key = K>>(
        &self,
        mdp: &M,
        nodes: &[u32],
        belief: &M::Belief,
        last: Option<M::Computation>,
    ) -> Option<f64> {
        let parts = mdp.parts()?;
        let moved = match last.map(|computation| parts.part_of(computation)) {
            Some(part) => Some((part, self.atlas.node(part, parts.part_key(belief, part))?)),
            None => None,
        };
        let node = |part: usize| moved.filter(|moved| moved.0 == part).map_or(nodes[part], |moved| moved.1);
        let all = (0..nodes.len()).map(node);
        let floor = self.product.floor(all.clone());
        let codes = self.product.codes(all.map(|node| (node, 1)), floor);
        self.values.get(&self.product.name(codes, floor, parts.focus(belief).map(node))).copied()
    }
}

impl Product {
    fn new(layout: Layout, nodes: Vec<Node>, start: Vec<u32>) -> Self {
        let has_focus = layout.parts.iter().any(|part| part.switch_cost > 0.0 || part.opening_cost > 0.0);
        let forgets = layout.combination == Combination::Highest && layout.limit.is_none() && !has_focus;
        Self { layout, nodes, start, has_focus, forgets }
    }

    /// The most computations in an episode, or more.
    fn depth(&self) -> usize {
        let deepest = self.nodes.iter().map(|node| node.depth).max().unwrap_or(0);
        (self.start.len() * deepest).min(self.layout.limit.unwrap_or(usize::MAX))
    }

    fn node(&self, number: u32) -> &Node {
        &self.nodes[number as usize]
    }

    fn floor(&self, nodes: impl Iterator<Item = u32>) -> f64 {
        nodes.filter(|_| self.forgets).map(|node| self.node(node).low).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The sum of the codes of the parts that can rise above `floor`.
    fn codes(&self, parts: impl Iterator<Item = (u32, u32)>, floor: f64) -> u128 {
        let live = parts.map(|(node, count)| (self.node(node), count)).filter(|(node, _)| node.high > floor);
        live.fold(0, |sum, (node, count)| sum.wrapping_add(node.code.wrapping_mul(count.into())))
    }

    fn name(&self, codes: u128, floor: f64, focus: Option<u32>) -> Name {
        let rest = match focus {
            Some(node) if self.has_focus => code(node.into(), 1),
            _ if self.forgets => code((floor + 0.0).to_bits(), 2),
            _ => 0,
        };
        let name = codes.wrapping_add(rest);
        Name((name >> 64) as u64, name as u64)
    }

    fn solve(&self, max_beliefs: usize, sizes: &str) -> Result<(Values, f64)> {
        let states = self.states();
        if states > max_beliefs as f64 {
            return Err(too_large(states, max_beliefs, sizes));
        }
        let (floor, mut live) = (self.floor(self.start.iter().copied()), Vec::new());
        self.start.iter().filter(|&&node| self.node(node).high > floor).for_each(|&node| add(&mut live, node));
        let prior = State { codes: self.codes(live.iter().copied(), floor), live, floor, focus: None, taken: 0 };
        let progress = Progress::start("Solving", states as u64);
        let mut search = Search { product: self, values: Values::default(), max_beliefs, sizes, progress };
        search.values.try_reserve(states as usize).map_err(|_| {
            Error::TooLarge(format!("there is no memory for this problem's {states:.1e} beliefs; reduce {sizes}"))
        })?;
        let value = search.solve(&prior)?;
        Ok((search.values, value))
    }

    /// The floor and the sum of the codes after a part of `state` has moved `from` one node `to` another.
    fn after(&self, state: &State, from: u32, to: u32) -> (f64, u128) {
        let reached = self.node(to);
        let (floor, others) = if self.forgets && reached.low > state.floor {
            let others = state.live.iter().map(|&(node, count)| (node, count - u32::from(node == from)));
            (reached.low, self.codes(others, reached.low))
        } else {
            (state.floor, state.codes.wrapping_sub(self.node(from).code))
        };
        (floor, if reached.high > floor { others.wrapping_add(reached.code) } else { others })
    }

    fn stop_value(&self, state: &State) -> f64 {
        let values = state.live.iter().map(|&(node, count)| (self.node(node).value, f64::from(count)));
        match self.layout.combination {
            Combination::Highest => values.map(|(value, _)| value).fold(state.floor, f64::max),
            Combination::Sum => values.map(|(value, count)| value * count).sum(),
        }
    }

    /// Of several parts at one `node`, the one in focus is the cheapest and leads to the same states.
    fn cost(&self, state: &State, node: u32) -> f64 {
        let part = self.layout.parts[self.node(node).kind];
        part.cost + state.focus.map_or(part.opening_cost, |focus| if focus == node { 0.0 } else { part.switch_cost })
    }
}

fn add(live: &mut Vec<(u32, u32)>, node: u32) {
    match live.iter_mut().find(|entry| entry.0 == node) {
        Some(entry) => entry.1 += 1,
        None => live.push((node, 1)),
    }
}

struct Search<'a> {
    product: &'a Product,
    values: Values,
    max_beliefs: usize,
    sizes: &'a str,
    progress: Progress,
}

impl Search<'_> {
    fn solve(&mut self, state: &State) -> Result<f64> {
        let product = self.product;
        let mut best = product.stop_value(state);
        for &(from, _) in state.live.iter().filter(|_| product.layout.limit != Some(state.taken)) {
            for reached in &product.node(from).moves {
                let mut value = -product.cost(state, from);
                for &(to, probability) in reached {
                    value += probability * self.after(state, from, to)?;
                }
                best = best.max(value);
            }
        }
        self.values.insert(product.name(state.codes, state.floor, state.focus), best);
        if self.values.len() > self.max_beliefs {
            return Err(too_large(self.values.len() as f64, self.max_beliefs, self.sizes));
        }
        if self.values.len().is_multiple_of(STRIDE) {
            self.progress.advance(STRIDE as u64)?;
        }
        Ok(best)
    }

    fn after(&mut self, state: &State, from: u32, to: u32) -> Result<f64> {
        let (product, (floor, codes)) = (self.product, self.product.after(state, from, to));
        if let Some(&known) = self.values.get(&product.name(codes, floor, Some(to))) {
            return Ok(known);
        }
        let mut live = Vec::with_capacity(state.live.len() + 1);
        live.extend(state.live.iter().map(|&(node, count)| (node, count - u32::from(node == from))));
        add(&mut live, to);
        live.retain(|&(node, count)| count > 0 && product.node(node).high > floor);
        self.solve(&State { live, codes, floor, focus: Some(to), taken: state.taken + 1 })
    }
}
