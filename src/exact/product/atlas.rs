//! Every state that one part of each kind can reach, with those that have the same future merged.

use crate::{
    error::{Error, Result},
    exact::induction::outcomes,
    mdp::{Finite, Layout, MetalevelMdp, Parts, checked},
    observer::Progress,
    rng::SimRng,
};
use std::collections::{HashMap, VecDeque};

/// The most outcomes that are explored, of a model with few parts: under a second's work.
const MAX_OUTCOMES: usize = 1_000_000;
/// Values that differ by less than this share of the largest are one value, rounded in two ways.
const ROUNDING: f64 = 1e-13;

type PartsOf<'a, M> = dyn Parts<<M as MetalevelMdp>::Belief, <M as MetalevelMdp>::Computation, <M as Finite>::Key> + 'a;

/// The nodes that a computation leads to, with their probabilities.
type Move = Vec<(u32, f64)>;

/// A state of one part.
#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    /// The first part of its kind.
    pub kind: usize,
    /// The computations that it took to get here.
    pub depth: usize,
    pub value: f64,
    /// The lowest and highest value that it can come to have.
    pub low: f64,
    pub high: f64,
    pub moves: Vec<Move>,
    /// Random bits. Their sum over the parts names a state of the whole model, in any order of the parts.
    pub code: u128,
}

pub(super) struct Atlas<K> {
    /// The node for each kind and key.
    numbers: HashMap<(usize, K), u32>,
    /// For each part, the first of its kind.
    kinds: Vec<usize>,
}

pub(super) fn code(seed: u64, purpose: u64) -> u128 {
    u128::from(SimRng::subseed(seed, 2 * purpose)) << 64 | u128::from(SimRng::subseed(seed, 2 * purpose + 1))
}

impl<K: Eq + std::hash::Hash> Atlas<K> {
    /// `None` if the parts have too many states to list.
    pub fn explore<M: Finite<Key = K>>(
        mdp: &M,
        parts: &PartsOf<'_, M>,
        layout: &Layout,
    ) -> Result<Option<(Self, Vec<Node>)>> {
        let first = |kind| layout.parts.iter().take_while(|other| other.kind != kind).count();
        let kinds: Vec<usize> = layout.parts.iter().map(|part| first(part.kind)).collect();
        let (mut numbers, mut nodes, mut queue) = (HashMap::new(), Vec::new(), VecDeque::new());
        let (progress, mut work) = (Progress::start("Listing beliefs", MAX_OUTCOMES as u64), 0);
        for kind in (0..kinds.len()).filter(|&part| kinds[part] == part) {
            let mut number = |belief: M::Belief, depth, nodes: &mut Vec<Node>, queue: &mut VecDeque<_>| {
                let number = *numbers.entry((kind, parts.part_key(&belief, kind))).or_insert(nodes.len() as u32);
                if number as usize == nodes.len() {
                    let value = checked("value of a part", parts.part_value(&belief, kind), &belief)?;
                    nodes.push(Node { kind, depth, value, ..Node::default() });
                    queue.push_back((number as usize, belief));
                } else if nodes[number as usize].depth != depth {
                    return Err(Error::Model(format!(
                        "`part_key` must tell how many computations a part has had, but does not in {belief:?}"
                    )));
                }
                Ok(number)
            };
            number(mdp.initial_belief(), 0, &mut nodes, &mut queue)?;
            while let Some((node, belief)) = queue.pop_front() {
                let (depth, before) = (nodes[node].depth + 1, work);
                for computation in mdp.computations(&belief).filter(|&offered| parts.part_of(offered) == kind) {
                    let mut reached = Move::new();
                    for (next, probability) in outcomes(mdp, &belief, computation)? {
                        reached.push((number(next, depth, &mut nodes, &mut queue)?, probability));
                        work += 1 + kinds.len() / 16;
                    }
                    nodes[node].moves.push(reached);
                }
                progress.advance((work / 4096 - before / 4096) as u64 * 4096)?;
                if work > MAX_OUTCOMES {
                    return Ok(None);
                }
            }
        }
        let (classes, nodes) = merged(nodes, layout.limit.is_some());
        numbers.values_mut().for_each(|number| *number = classes[*number as usize]);
        Ok(Some((Self { numbers, kinds }, nodes)))
    }

    pub fn parts(&self) -> usize {
        self.kinds.len()
    }

    /// The node of `part`, whose key is `key`.
    pub fn node(&self, part: usize, key: K) -> Option<u32> {
        self.numbers.get(&(*self.kinds.get(part)?, key)).copied()
    }
}

/// The class of each of `nodes`, whose moves lead to later ones, and a node for each class. Nodes are of one
/// class if they have one value and their moves lead to the same classes.
fn merged(nodes: Vec<Node>, keeps_depths: bool) -> (Vec<u32>, Vec<Node>) {
    let grain = ROUNDING * nodes.iter().map(|node| node.value.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let (mut classes, mut kept, mut known) = (vec![0; nodes.len()], Vec::<Node>::new(), HashMap::new());
    for (number, node) in nodes.into_iter().enumerate().rev() {
        let exactly = |reached: &Move| Vec::from_iter(reached.iter().map(|&(class, chance)| (class, chance.to_bits())));
        let mut moves: Vec<Move> = node.moves.iter().map(|reached| by_class(reached, &classes)).collect();
        moves.sort_by_cached_key(exactly);
        moves.dedup();
        let future = Vec::from_iter(moves.iter().map(exactly));
        let signature = (node.kind, keeps_depths.then_some(node.depth), (node.value / grain).round() as i64, future);
        classes[number] = *known.entry(signature).or_insert_with(|| {
            let next = || moves.iter().flatten().map(|&(class, _)| &kept[class as usize]);
            let low = next().map(|next| next.low).fold(node.value, f64::min);
            let high = next().map(|next| next.high).fold(node.value, f64::max);
            kept.push(Node { low, high, moves, code: code(kept.len() as u64, 0), ..node });
            kept.len() as u32 - 1
        });
    }
    (classes, kept)
}

fn by_class(reached: &Move, classes: &[u32]) -> Move {
    let mut reached: Move = reached.iter().map(|&(node, chance)| (classes[node as usize], chance)).collect();
    reached.sort_by_key(|&(class, _)| class);
    reached.dedup_by(|later, kept| {
        let is_same = later.0 == kept.0;
        kept.1 += if is_same { later.1 } else { 0.0 };
        is_same
    });
    reached
}
