//! One branch of a tree, with its nodes in depth-first order, so that each subtree is a range of them.

use crate::{
    error::{Result, finite, within},
    math::atoms::Atoms,
};
use std::{iter::successors, ops::Range};

const MAX_LEVELS: usize = 5;
const MAX_REWARDS: usize = 8;
const MAX_NODES: usize = 200;

#[derive(Debug)]
pub(super) struct Node {
    /// Equally likely.
    pub rewards: Vec<f64>,
    pub mean: f64,
    pub parent: Option<usize>,
    /// The first node after its subtree.
    pub end: usize,
}

/// A child of the root, and all that lies below it. Every branch of a tree has this shape.
#[derive(Debug, Default)]
pub(super) struct Branch {
    pub nodes: Vec<Node>,
    pub paths: Vec<Vec<usize>>,
}

/// What the best path through a branch seems worth, and may come to seem worth.
#[derive(Debug)]
pub(super) struct Outlook {
    /// After learning each node's reward, and after learning every reward on the paths through it.
    pub after_node: Vec<Prospect>,
    pub after_paths: Vec<Prospect>,
    pub after_all: Atoms,
}

#[derive(Debug)]
pub(super) struct Prospect {
    values: Atoms,
    /// How much better the branch is expected to seem, since the best path in it may change.
    rise: f64,
}

impl Prospect {
    /// The gain in stop value, if the branch is now worth `value` and the best other one `rival`.
    pub fn gain(&self, value: f64, rival: f64) -> f64 {
        if value > rival { self.rise + self.values.shortfall(rival) } else { self.values.excess(rival) }
    }
}

impl Branch {
    pub fn new(levels: &[(usize, impl AsRef<[f64]>)]) -> Result<Self> {
        let levels: Vec<_> = levels.iter().map(|(children, rewards)| (*children, rewards.as_ref())).collect();
        within("levels", levels.len(), 1..=MAX_LEVELS)?;
        let (mut width, mut nodes) = (1, 0);
        for &(children, rewards) in &levels {
            within("rewards of a level", rewards.len(), 1..=MAX_REWARDS)?;
            rewards.iter().try_for_each(|&reward| finite("rewards", reward).map(drop))?;
            width *= within("children", children, 1..=MAX_NODES)?;
            nodes = within("nodes", nodes + width, 1..=MAX_NODES)?;
        }
        let mut branch = Self::default();
        branch.grow(levels[0].1, &levels[1..], &[]);
        Ok(branch)
    }

    /// Adds a node with these `rewards` at the end of `path`, and the levels `below` it.
    fn grow(&mut self, rewards: &[f64], below: &[(usize, &[f64])], path: &[usize]) {
        let (node, mean) = (self.nodes.len(), rewards.iter().sum::<f64>() / rewards.len() as f64);
        self.nodes.push(Node { rewards: rewards.to_vec(), mean, parent: path.last().copied(), end: 0 });
        let path = [path, &[node]].concat();
        match below.split_first() {
            Some((&(children, rewards), below)) => (0..children).for_each(|_| self.grow(rewards, below, &path)),
            None => self.paths.push(path),
        }
        self.nodes[node].end = self.nodes.len();
    }

    fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[node].end;
        successors(Some(node + 1), |&child| self.nodes.get(child).map(|child| child.end))
            .take_while(move |&at| at < end)
    }

    fn subtree(&self, node: usize) -> Range<usize> {
        node..self.nodes[node].end
    }

    /// The expected sum along `path`, given the rewards `seen`.
    pub fn worth(&self, path: &[usize], seen: &[Option<f64>]) -> f64 {
        path.iter().rev().map(|&node| seen[node].unwrap_or(self.nodes[node].mean)).sum()
    }

    /// The position of each node's reward among its rewards, or their number if it is not `seen`.
    pub fn labels(&self, seen: &[Option<f64>]) -> impl Iterator<Item = u8> {
        let label =
            |(node, &seen): (&Node, _)| node.rewards.iter().take_while(|&&reward| Some(reward) != seen).count() as u8;
        self.nodes.iter().zip(seen).map(label)
    }

    /// Puts `labels` in an order that does not depend on which sibling is which.
    pub fn sort_siblings(&self, labels: &mut [u8]) {
        for (node, Node { end, .. }) in self.nodes.iter().enumerate().rev().filter(|(node, it)| it.end > node + 1) {
            sort_blocks(&mut labels[node + 1..*end], self.subtree(node + 1).len());
        }
    }

    /// The outlook of a branch whose best path is now worth `value`.
    pub fn outlook(&self, seen: &[Option<f64>], value: f64) -> Outlook {
        let prospect = |node: usize, learnt: &dyn Fn(usize) -> bool| {
            let values = if seen[node].is_some() { Atoms::certain(value) } else { self.best(0, seen, learnt) };
            Prospect { rise: (values.mean() - value).max(0.0), values }
        };
        let on_a_path = |node, other| self.subtree(node).contains(&other) || self.subtree(other).contains(&node);
        let nodes = 0..self.nodes.len();
        Outlook {
            after_node: nodes.clone().map(|node| prospect(node, &|other| other == node)).collect(),
            after_paths: nodes.map(|node| prospect(node, &|other| on_a_path(node, other))).collect(),
            after_all: self.best(0, seen, &|_| true),
        }
    }

    /// What the best path from `top` will seem worth, once the rewards of the nodes that are `learnt` are `seen` too.
    fn best(&self, top: usize, seen: &[Option<f64>], learnt: &dyn Fn(usize) -> bool) -> Atoms {
        let below = self.children(top).map(|child| self.best(child, seen, learnt)).reduce(Atoms::higher);
        let (below, node) = (below.unwrap_or_else(|| Atoms::certain(0.0)), &self.nodes[top]);
        match seen[top] {
            None if learnt(top) => below.plus_one_of(&node.rewards),
            known => below.shifted(known.unwrap_or(node.mean)),
        }
    }
}

/// Sorts the blocks of `size` labels each, of which there are few.
pub(in crate::models) fn sort_blocks(labels: &mut [u8], size: usize) {
    for next in (size..labels.len()).step_by(size) {
        for at in (size..=next).rev().step_by(size) {
            let (before, after) = labels[at - size..at + size].split_at_mut(size);
            if before <= after {
                break;
            }
            before.swap_with_slice(after);
        }
    }
}
