//! How optimal sampling comes by its BMPS policies.

use super::{ItemFamily, OptimalSampling, Settings};
use crate::{
    error::Result,
    fit::PolicySource,
    item::ItemBelief,
    models::Selection,
    optimize::{Optimizer, PolicySearch, optimize},
    policies::Bmps,
    rng::SimRng,
};

/// The most items for which a search has its full effort.
const FULL_SEARCH_ITEMS: f64 = 5.0;
/// The races that share a mixture, times the square of the number of items, and the most.
const RACE_BUDGET: usize = 36;
const MOST_RACES: usize = 4;

/// What becomes of the luck of a race.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Luck {
    /// Several races each give a part of the mixture.
    Averaged,
    /// One is enough, since a fit smooths over many points.
    Smoothed,
}

impl<F: ItemFamily> OptimalSampling<F> {
    /// The more `items`, the longer a rollout takes and the more the best candidates stand out, so the fewer are run.
    pub(super) fn search(&self, beta: f64, items: usize, seed: u64) -> PolicySearch {
        let Settings { optimizer, effort, engine, .. } = self.settings;
        let effort = (effort * (FULL_SEARCH_ITEMS / items as f64).sqrt().min(1.0)).max(effort.min(0.1));
        PolicySearch::new(seed).beta(beta).optimizer(optimizer).effort(effort).engine(engine).screened(true)
    }

    /// The policies that were saved or given, or else those that a search finds.
    pub(super) fn bmps(
        &self,
        mdp: &Selection<F::Item>,
        beta: f64,
        source: PolicySource<'_>,
        luck: Luck,
    ) -> Result<Vec<Bmps>> {
        match (source, self.settings.weights) {
            (PolicySource::Saved(saved), _) => saved.iter().map(|own| Bmps::new(own.voi, own.cost, beta)).collect(),
            (_, Some([myopic, item, full, cost])) => {
                Ok(vec![Bmps::new([myopic, item, full], cost * mdp.priors()[0].spread(), beta)?])
            }
            (PolicySource::Search(seed), None) => self.searched(mdp, beta, seed, luck),
        }
    }

    /// The best of the first race, the second best of the next, and so on in turn.
    fn searched(&self, mdp: &Selection<F::Item>, beta: f64, seed: u64, luck: Luck) -> Result<Vec<Bmps>> {
        let (items, is_shared) =
            (mdp.priors().len(), luck == Luck::Averaged && self.settings.optimizer == Optimizer::Race);
        let races = if is_shared { (RACE_BUDGET / items.pow(2)).clamp(1, MOST_RACES) } else { 1 };
        let mut mixture = optimize(mdp, self.search(beta, items, seed))?;
        for race in 1..races {
            let others = optimize(mdp, self.search(beta, items, SimRng::subseed(!seed, race as u64)))?;
            mixture.iter_mut().zip(others).skip(race).step_by(races).for_each(|(own, other)| *own = other);
        }
        Ok(mixture)
    }
}
