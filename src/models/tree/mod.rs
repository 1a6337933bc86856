//! Planning in a tree of hidden rewards, as in the Mouselab-MDP task.

mod shape;

pub(super) use shape::sort_blocks;

use crate::{
    error::{Error, Result, non_negative},
    math::{
        argmax::{Leaders, maximum},
        atoms::expected_highest,
    },
    mdp::{Belief, Combination, Computation, Finite, Layout, MetalevelMdp, Part, Parts, Voi},
    rng::SimRng,
};
use shape::{Branch, Outlook};
use std::{
    fmt,
    sync::{Arc, OnceLock},
};

/// The most states of a branch for which a tree keeps the outlook of each.
const MAX_OUTLOOKS: usize = 20_000;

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
#[derive(Clone)]
pub struct PlanningTree {
    prior: TreeBelief,
    cost: f64,
    forward_only: bool,
    /// By the state of a branch, as they are needed. Empty if branches are large: then beliefs keep their own.
    outlooks: Arc<[OnceLock<Arc<Outlook>>]>,
}

/// A look at the reward of the node with this number, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reveal(pub usize);

impl Computation for Reveal {}

/// The state of a [`PlanningTree`]: the rewards seen so far.
#[derive(Clone)]
pub struct TreeBelief {
    shape: Arc<Branch>,
    rewards: Vec<Option<f64>>,
    branches: Vec<Standing>,
    leaders: Leaders,
}

/// What follows from the rewards seen in one branch.
#[derive(Clone)]
struct Standing {
    /// The expected sum of its best path.
    value: f64,
    /// Its labels as the digits of one number, if they fit.
    state: usize,
    outlook: OnceLock<Arc<Outlook>>,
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
        let shape = Arc::new(Branch::new(levels)?);
        let states = shape.nodes.iter().fold(1_usize, |states, node| states.saturating_mul(node.rewards.len() + 1));
        let outlooks = (0..if states <= MAX_OUTLOOKS { states } else { 0 }).map(|_| OnceLock::new()).collect();
        let rewards = vec![None; levels[0].0 * shape.nodes.len()];
        let branches = vec![Standing::of(&shape, &rewards[..shape.nodes.len()]); levels[0].0];
        let leaders = Leaders::of(branches.iter().map(|branch| branch.value));
        let prior = TreeBelief { shape, rewards, branches, leaders };
        Ok(Self { prior, cost: non_negative("cost", cost)?, forward_only: false, outlooks })
    }

    /// Sets whether a node can be revealed only below the root or a revealed node. By default any can.
    #[must_use]
    pub fn forward_only(self, forward_only: bool) -> Self {
        Self { forward_only, ..self }
    }

    fn outlook<'a>(&'a self, belief: &'a TreeBelief, branch: usize) -> &'a Outlook {
        let standing = &belief.branches[branch];
        let kept = self.outlooks.get(standing.state).unwrap_or(&standing.outlook);
        kept.get_or_init(|| Arc::new(belief.shape.outlook(belief.seen(branch), standing.value)))
    }
}

impl fmt::Debug for PlanningTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PlanningTree");
        fields.field("branches", &self.count()).field("each", &self.prior.shape.nodes);
        fields.field("cost", &self.cost).field("forward_only", &self.forward_only).finish()
    }
}

impl Standing {
    fn of(shape: &Branch, seen: &[Option<f64>]) -> Self {
        let digits = shape.labels(seen).zip(&shape.nodes);
        let state = digits.fold(0_usize, |state, (label, node)| {
            state.saturating_mul(node.rewards.len() + 1).saturating_add(label.into())
        });
        Self { value: maximum(shape.paths.iter().map(|path| shape.worth(path, seen))), state, outlook: OnceLock::new() }
    }
}

impl TreeBelief {
    /// Each node's reward, if it has been revealed.
    pub fn rewards(&self) -> &[Option<f64>] {
        &self.rewards
    }

    /// The branch that holds `node`, and its number within it.
    fn locate(&self, node: usize) -> (usize, usize) {
        (node / self.shape.nodes.len(), node % self.shape.nodes.len())
    }

    fn seen(&self, branch: usize) -> &[Option<f64>] {
        &self.rewards[branch * self.shape.nodes.len()..][..self.shape.nodes.len()]
    }

    fn reveal(&mut self, node: usize, reward: f64) {
        let (branch, _) = self.locate(node);
        self.rewards[node] = Some(reward);
        self.branches[branch] = Standing::of(&self.shape, self.seen(branch));
        self.leaders = Leaders::of(self.branches.iter().map(|branch| branch.value));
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
        let branches = self.rewards.chunks(self.shape.nodes.len());
        branches.flat_map(move |seen| self.shape.paths.iter().map(move |path| self.shape.worth(path, seen)))
    }

    fn sample_world(&self, rng: &mut SimRng) -> Vec<f64> {
        let nodes = self.rewards.iter().zip(self.shape.nodes.iter().cycle());
        nodes.map(|(seen, node)| seen.unwrap_or_else(|| node.rewards[rng.index(node.rewards.len())])).collect()
    }

    fn sample_world_given(&self, _: &[f64], _: &mut SimRng) -> Result<Vec<f64>> {
        Err(Error::parameter("values", "cannot be given for a tree, whose paths share their rewards; leave them out"))
    }
}

impl MetalevelMdp for PlanningTree {
    type Belief = TreeBelief;
    type Computation = Reveal;

    fn initial_belief(&self) -> TreeBelief {
        self.prior.clone()
    }

    fn computations(&self, belief: &TreeBelief) -> impl Iterator<Item = Reveal> {
        let is_in_reach = |node| {
            let (branch, within) = belief.locate(node);
            belief.shape.nodes[within].parent.is_none_or(|parent| belief.seen(branch)[parent].is_some())
        };
        let hidden = (0..belief.rewards.len()).filter(|&node| belief.rewards[node].is_none());
        hidden.filter(move |&node| !self.forward_only || is_in_reach(node)).map(Reveal)
    }

    fn cost(&self, _: &TreeBelief, _: Reveal) -> f64 {
        self.cost
    }

    fn transition(&self, belief: &mut TreeBelief, Reveal(node): Reveal, world: &Vec<f64>, _: &mut SimRng) {
        belief.reveal(node, world[node]);
    }

    fn utility(&self, world: &Vec<f64>, option: usize) -> f64 {
        let Branch { nodes, paths } = &*self.prior.shape;
        paths[option % paths.len()].iter().map(|&node| world[option / paths.len() * nodes.len() + node]).sum()
    }

    fn stop_value(&self, belief: &TreeBelief) -> f64 {
        belief.leaders.best
    }
}

impl Voi for PlanningTree {
    fn voi_myopic(&self, belief: &TreeBelief, Reveal(node): Reveal) -> f64 {
        let (branch, node) = belief.locate(node);
        self.outlook(belief, branch).after_node[node].gain(belief.branches[branch].value, belief.leaders.rival(branch))
    }

    fn voi_item(&self, belief: &TreeBelief, Reveal(node): Reveal) -> f64 {
        let (branch, node) = belief.locate(node);
        self.outlook(belief, branch).after_paths[node].gain(belief.branches[branch].value, belief.leaders.rival(branch))
    }

    fn voi_full(&self, belief: &TreeBelief) -> f64 {
        let above_the_best = |branch| (-belief.leaders.best, &self.outlook(belief, branch).after_all);
        expected_highest((0..belief.branches.len()).map(above_the_best)).max(0.0)
    }

    /// Computing it costs little more than the default bounds would.
    fn voi_full_bounds(&self, _: &TreeBelief) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }
}

impl Finite for PlanningTree {
    type Key = TreeKey;

    const SIZES: &'static str = "`branching` or the number of `rewards`";

    fn outcomes(&self, belief: &TreeBelief, Reveal(node): Reveal) -> impl Iterator<Item = (TreeBelief, f64)> {
        let rewards = &self.prior.shape.nodes[self.prior.locate(node).1].rewards;
        rewards.iter().map(move |&reward| {
            let mut next = belief.clone();
            next.reveal(node, reward);
            (next, 1.0 / rewards.len() as f64)
        })
    }

    fn key(&self, belief: &TreeBelief) -> TreeKey {
        TreeKey((0..belief.branches.len()).flat_map(|branch| belief.shape.labels(belief.seen(branch))).collect())
    }

    fn symmetric_key(&self, belief: &TreeBelief) -> TreeKey {
        let (mut key, size) = (self.key(belief), belief.shape.nodes.len());
        key.0.chunks_mut(size).for_each(|branch| belief.shape.sort_siblings(branch));
        sort_blocks(&mut key.0, size);
        key
    }

    fn parts(&self) -> Option<&dyn Parts<TreeBelief, Reveal, TreeKey>> {
        Some(self)
    }
}

impl Parts<TreeBelief, Reveal, TreeKey> for PlanningTree {
    fn count(&self) -> usize {
        self.prior.branches.len()
    }

    fn layout(&self) -> Layout {
        let branch = Part { kind: 0, cost: self.cost, switch_cost: 0.0, opening_cost: 0.0 };
        Layout { parts: vec![branch; self.count()], combination: Combination::Highest, limit: None }
    }

    fn part_of(&self, Reveal(node): Reveal) -> usize {
        self.prior.locate(node).0
    }

    fn part_key(&self, belief: &TreeBelief, branch: usize) -> TreeKey {
        let mut labels: Vec<u8> = belief.shape.labels(belief.seen(branch)).collect();
        belief.shape.sort_siblings(&mut labels);
        TreeKey(labels)
    }

    fn part_value(&self, belief: &TreeBelief, branch: usize) -> f64 {
        belief.branches[branch].value
    }
}
