//! The step of a policy that looks up what each sample gains.

use super::{
    Step, block_size,
    column::{Column, Groups},
    decision::Decision,
    pool::{ItemLanes, Pool},
    problem::{Prior, Problem},
    record::Extra,
    run_on,
    sample::Actions,
};
use crate::{
    error::{Error, Result},
    item::{ItemBelief, ItemRequest},
    mdp::{Block, BlockRunner, BmpsWeights, Job},
};
use fearless_simd::{Level, dispatch, prelude::*};

/// What sampling each item is worth above stopping, before that sample's cost.
pub(crate) trait LaneGains: Send + Sync {
    /// Room to work in.
    type Scratch: Default;

    /// Writes the `gains` of these `items`. Means and gains are in units of sigma.
    fn fill<S: Simd>(
        &self,
        groups: Groups<S>,
        items: &[ItemLanes],
        scratch: &mut Self::Scratch,
        gains: &mut [Column<f32>],
    );
}

/// The runner of a softmax of some gains, less their costs.
pub(crate) struct Solved<G> {
    problem: Problem,
    gains: G,
}

struct LookingUp<'a, G: LaneGains> {
    gains: &'a G,
    scratch: G::Scratch,
    advantages: Vec<Column<f32>>,
    decision: Decision,
}

impl<G: LaneGains> Solved<G> {
    /// At the inverse temperature `beta`, for items whose parameters `describe` gives.
    pub fn new<I: ItemBelief>(
        request: ItemRequest<'_, I>,
        describe: impl Fn(&I) -> Prior,
        beta: f64,
        gains: G,
    ) -> Result<Self> {
        // With no weight on any feature, only the costs and the temperature are left.
        let bmps = Some([BmpsWeights { voi: [0.0; 3], cost: 0.0, beta }].into());
        match Problem::new(&ItemRequest { bmps, ..request }, describe)? {
            Problem { extra: Extra::ExpectedGain, .. } => {
                Err(Error::Unsupported("it does not record myopic VOI".into()))
            }
            problem => Ok(Self { problem, gains }),
        }
    }
}

impl<G: LaneGains> BlockRunner for Solved<G> {
    fn block_size(&self) -> u64 {
        block_size(&self.problem)
    }

    fn run(&self, seed: u64, jobs: &[Job]) -> Result<Block> {
        let items = self.problem.items.len();
        let (scratch, advantages) = (G::Scratch::default(), vec![Column::default(); items]);
        let step = LookingUp { gains: &self.gains, scratch, advantages, decision: Decision::new(items) };
        Ok(dispatch!(Level::new(), simd => run_on(simd, step, &self.problem, seed, jobs)))
    }
}

impl<G: LaneGains, S: Simd> Step<S> for LookingUp<'_, G> {
    #[inline(always)]
    fn take(&mut self, groups: Groups<S>, problem: &Problem, pool: &mut Pool, actions: &mut Actions) {
        self.gains.fill(groups, &pool.items, &mut self.scratch, &mut self.advantages);
        for (item, advantage) in self.advantages.iter_mut().enumerate() {
            for at in groups {
                advantage.set(at, advantage.get(at) + pool.spared(at, problem, item));
            }
        }
        self.decision.update(groups, problem, pool, &self.advantages);
        // Full VOI has no weight, so any finite column serves.
        actions.take(groups, problem, pool, &self.decision, &self.advantages[0]);
    }
}
