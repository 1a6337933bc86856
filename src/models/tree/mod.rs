//! Planning in a tree of hidden rewards, as in the Mouselab-MDP task.

mod shape;

use crate::{
    error::{Result, non_negative},
    mdp::{Belief, Computation, Finite, MetalevelMdp, Voi},
    rng::SimRng,
};
use shape::Shape;
use std::{fmt, sync::Arc};

/// The metalevel MDP in which each computation reveals one node's reward, and stopping takes the path from the
/// root to a leaf with the highest expected sum.
///
/// Nodes and paths are numbered depth first, and the root, which has no reward, is left out. Item VOI is the
/// value of learning every reward on the paths through a node.
///
/// ```
/// use metamdp::{PlanningTree, exact};
/// // Two branches, each with a small reward and then a large one.
/// let tree = PlanningTree::new(&[(2, [-1.0, 1.0]), (1, [-8.0, 8.0])], 1.0)?;
/// assert_eq!(exact::solve(&tree)?.value(), 3.0);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PlanningTree {
    shape: Arc<Shape>,
    cost: f64,
}

/// A look at the reward of the node with this number, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reveal(pub usize);

impl Computation for Reveal {}

/// The state of a [`PlanningTree`]: the rewards seen so far.
#[derive(Clone)]
pub struct TreeBelief {
    shape: Arc<Shape>,
    rewards: Vec<Option<f64>>,
}

/// The [`Finite::Key`] of a [`PlanningTree`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TreeKey(Vec<u8>);

impl PlanningTree {
    /// A tree with these `levels` below the root, in which each look has this `cost`. A level gives the
    /// children of each node above it, and the equally likely rewards of each of them.
    ///
    /// There can be up to 5 levels, 8 rewards a level and 200 nodes.
    pub fn new(levels: &[(usize, impl AsRef<[f64]>)], cost: f64) -> Result<Self> {
        Ok(Self { shape: Arc::new(Shape::new(levels)?), cost: non_negative("cost", cost)? })
    }

    /// The gain in stop value expected from learning the rewards of the nodes that are `learnt`.
    fn voi(&self, belief: &TreeBelief, learnt: impl Fn(usize) -> bool) -> f64 {
        let best = |learnt: &dyn Fn(usize) -> bool| self.shape.expected_best(&belief.rewards, learnt);
        (best(&learnt) - best(&|_| false)).max(0.0)
    }
}

impl TreeBelief {
    /// Each node's reward, if it has been revealed.
    pub fn rewards(&self) -> &[Option<f64>] {
        &self.rewards
    }
}

impl fmt::Debug for TreeBelief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TreeBelief").field("rewards", &self.rewards).finish()
    }
}

impl Belief for TreeBelief {
    /// Each node's reward.
    type World = Vec<f64>;

    fn expected_utilities(&self) -> impl Iterator<Item = f64> {
        let expected = |&node: &usize| self.rewards[node].unwrap_or(self.shape.nodes[node].mean);
        self.shape.paths.iter().map(move |path| path.iter().map(expected).sum())
    }

    fn sample_world(&self, rng: &mut SimRng) -> Vec<f64> {
        let nodes = self.shape.nodes.iter().zip(&self.rewards);
        nodes.map(|(node, seen)| seen.unwrap_or_else(|| node.rewards[rng.index(node.rewards.len())])).collect()
    }
}

impl MetalevelMdp for PlanningTree {
    type Belief = TreeBelief;
    type Computation = Reveal;

    fn initial_belief(&self) -> TreeBelief {
        TreeBelief { shape: self.shape.clone(), rewards: vec![None; self.shape.nodes.len()] }
    }

    fn computations(&self, belief: &TreeBelief) -> impl Iterator<Item = Reveal> {
        (0..belief.rewards.len()).filter(|&node| belief.rewards[node].is_none()).map(Reveal)
    }

    fn cost(&self, _: &TreeBelief, _: Reveal) -> f64 {
        self.cost
    }

    fn transition(&self, belief: &mut TreeBelief, Reveal(node): Reveal, world: &Vec<f64>, _: &mut SimRng) {
        belief.rewards[node] = Some(world[node]);
    }

    fn utility(&self, world: &Vec<f64>, option: usize) -> f64 {
        self.shape.paths[option].iter().map(|&node| world[node]).sum()
    }
}

impl Voi for PlanningTree {
    fn voi_myopic(&self, belief: &TreeBelief, Reveal(node): Reveal) -> f64 {
        self.voi(belief, |other| other == node)
    }

    fn voi_item(&self, belief: &TreeBelief, Reveal(node): Reveal) -> f64 {
        let is_under = |top: usize, node: usize| (top..self.shape.nodes[top].end).contains(&node);
        self.voi(belief, |other| is_under(node, other) || is_under(other, node))
    }

    fn voi_full(&self, belief: &TreeBelief) -> f64 {
        self.voi(belief, |_| true)
    }

    /// Computing it costs less than the default bounds would.
    fn voi_full_bounds(&self, _: &TreeBelief) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }
}

impl Finite for PlanningTree {
    type Key = TreeKey;

    fn outcomes(&self, belief: &TreeBelief, Reveal(node): Reveal) -> impl Iterator<Item = (TreeBelief, f64)> {
        let rewards = &self.shape.nodes[node].rewards;
        rewards.iter().map(move |&reward| {
            let mut next = belief.clone();
            next.rewards[node] = Some(reward);
            (next, 1.0 / rewards.len() as f64)
        })
    }

    fn key(&self, belief: &TreeBelief) -> TreeKey {
        let nodes = self.shape.nodes.iter().zip(&belief.rewards);
        TreeKey(
            nodes
                .map(|(node, &seen)| node.rewards.iter().take_while(|&&reward| Some(reward) != seen).count() as u8)
                .collect(),
        )
    }

    fn symmetric_key(&self, belief: &TreeBelief) -> TreeKey {
        TreeKey(self.shape.with_siblings_sorted(&self.key(belief).0, 0..belief.rewards.len()))
    }
}
