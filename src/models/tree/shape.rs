//! A tree's nodes in depth-first order, so that each subtree is a range of them.

use crate::error::{Result, finite, within};
use std::{iter::successors, ops::Range};

const MAX_LEVELS: usize = 5;
const MAX_REWARDS: usize = 8;
const MAX_NODES: usize = 200;

/// Values in rising order, each with its probability.
type Distribution = Vec<(f64, f64)>;

#[derive(Debug)]
pub(super) struct Node {
    /// Equally likely.
    pub rewards: Vec<f64>,
    pub mean: f64,
    /// The first node after its subtree.
    pub end: usize,
}

#[derive(Debug, Default)]
pub(super) struct Shape {
    pub nodes: Vec<Node>,
    pub paths: Vec<Vec<usize>>,
}

impl Shape {
    pub fn new(levels: &[(usize, impl AsRef<[f64]>)]) -> Result<Self> {
        within("levels", levels.len(), 1..=MAX_LEVELS)?;
        let (mut width, mut nodes) = (1, 0);
        for (children, rewards) in levels {
            within("rewards of a level", rewards.as_ref().len(), 1..=MAX_REWARDS)?;
            rewards.as_ref().iter().try_for_each(|&reward| finite("a reward", reward).map(drop))?;
            width *= within("children", *children, 1..=MAX_NODES)?;
            nodes = within("nodes", nodes + width, 1..=MAX_NODES)?;
        }
        let mut shape = Self::default();
        shape.grow(levels, &[]);
        Ok(shape)
    }

    fn grow(&mut self, levels: &[(usize, impl AsRef<[f64]>)], path: &[usize]) {
        let Some(((children, rewards), below)) = levels.split_first() else { return self.paths.push(path.to_vec()) };
        for _ in 0..*children {
            let (node, rewards) = (self.nodes.len(), rewards.as_ref().to_vec());
            self.nodes.push(Node { mean: rewards.iter().sum::<f64>() / rewards.len() as f64, rewards, end: 0 });
            self.grow(below, &[path, &[node]].concat());
            self.nodes[node].end = self.nodes.len();
        }
    }

    /// The tops of the subtrees that make up `forest`.
    fn siblings(&self, forest: Range<usize>) -> impl Iterator<Item = usize> {
        successors(Some(forest.start), |&node| self.nodes.get(node).map(|node| node.end))
            .take_while(move |&node| node < forest.end)
    }

    /// One label a node of `forest`, in an order that does not depend on which sibling is which.
    pub fn with_siblings_sorted(&self, labels: &[u8], forest: Range<usize>) -> Vec<u8> {
        let subtree =
            |top: usize| [vec![labels[top]], self.with_siblings_sorted(labels, top + 1..self.nodes[top].end)].concat();
        let mut subtrees: Vec<Vec<u8>> = self.siblings(forest).map(subtree).collect();
        subtrees.sort_unstable();
        subtrees.concat()
    }

    /// What the best path is expected to seem worth, once the rewards of the nodes that are `learnt` are `seen` too.
    pub fn expected_best(&self, seen: &[Option<f64>], learnt: &dyn Fn(usize) -> bool) -> f64 {
        self.best(0..self.nodes.len(), seen, learnt).iter().map(|(value, probability)| value * probability).sum()
    }

    fn best(&self, forest: Range<usize>, seen: &[Option<f64>], learnt: &dyn Fn(usize) -> bool) -> Distribution {
        let through = |top: usize| {
            let Node { rewards, mean, end } = &self.nodes[top];
            let (known, mut below) = (seen[top].unwrap_or(*mean), self.best(top + 1..*end, seen, learnt));
            if seen[top].is_some() || !learnt(top) {
                below.iter_mut().for_each(|(value, _)| *value += known);
                return below;
            }
            let share = 1.0 / rewards.len() as f64;
            merged(
                rewards
                    .iter()
                    .flat_map(|reward| below.iter().map(move |(value, p)| (value + reward, p * share)))
                    .collect(),
            )
        };
        self.siblings(forest).map(through).reduce(higher).unwrap_or_else(|| vec![(0.0, 1.0)])
    }
}

fn merged(mut atoms: Distribution) -> Distribution {
    atoms.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    atoms.dedup_by(|later, kept| {
        let is_same = later.0 == kept.0;
        kept.1 += if is_same { later.1 } else { 0.0 };
        is_same
    });
    atoms
}

/// The distribution of the higher of two independent values.
fn higher(first: Distribution, second: Distribution) -> Distribution {
    let (mut sides, mut below, mut atoms) = ([&first[..], &second[..]], [0.0; 2], Vec::new());
    loop {
        let side = match sides.map(<[_]>::first) {
            [None, None] => return merged(atoms),
            [Some(a), Some(b)] => usize::from(b.0 < a.0),
            [a, _] => usize::from(a.is_none()),
        };
        let (value, probability) = sides[side][0];
        atoms.extend((below[1 - side] > 0.0).then_some((value, probability * below[1 - side])));
        (below[side], sides[side]) = (below[side] + probability, &sides[side][1..]);
    }
}
