//! Scoring many clusters of trials on the simulations of one point.

use super::sketch::{SKETCH, add_to_sketch};
use crate::{
    error::Result,
    fit::{
        layout::{Analysis, Place},
        likelihood::{OutcomeScores, SEARCH_BUDGET, Scorer, Simulation},
        points::{Point, Scored, Tabled},
        scoring::Precision,
        space::Space,
    },
    rng::SimRng,
};

/// Adds the trials at a place to the scorer of their data set, and lists their outcomes.
pub(crate) type Observe<'o> = dyn FnMut(&mut dyn Scorer, Place, &mut Vec<usize>) -> Result<()> + 'o;

/// What a search scores: for each cluster of each block, its log-likelihood over all data sets.
pub(crate) struct Objective<'a> {
    space: &'a Space,
    precision: Precision,
    sources: Vec<Source<'a>>,
    columns: usize,
}

/// One data set's scorer, and the trials that it has been given.
struct Source<'a> {
    scorer: Box<dyn Scorer + 'a>,
    /// How many have each outcome.
    trials: Vec<f64>,
    pools: Vec<Pool>,
}

/// The trials of one block in one data set, which have one lapse share.
#[derive(Default)]
struct Pool {
    outcomes: Vec<usize>,
    /// Each column, with where its trials end among the outcomes.
    columns: Vec<(usize, usize)>,
}

impl<'a> Objective<'a> {
    /// Nothing to score yet, with one of `scorers` for each data set.
    pub fn new(space: &'a Space, scorers: Vec<Box<dyn Scorer + 'a>>, precision: Precision) -> Self {
        let sources =
            scorers.into_iter().map(|scorer| Source { scorer, trials: Vec::new(), pools: Vec::new() }).collect();
        Self { space, precision, sources, columns: 0 }
    }

    /// Gives `analysis` its columns, and fills them with what `observe` makes of each of its places.
    pub fn add<'t>(&mut self, analysis: &'t Analysis, observe: &mut Observe<'_>) -> Result<Tabled<'t>> {
        let mut columns = Vec::new();
        for block in &analysis.blocks {
            columns.push(self.columns..self.columns + block.clusters.len());
            for (index, source) in self.sources.iter_mut().enumerate() {
                let mut pool = Pool::default();
                for (column, places) in (self.columns..).zip(block.clusters.values()) {
                    for &place in places.iter().filter(|place| place.dataset == index) {
                        observe(&mut *source.scorer, place, &mut pool.outcomes)?;
                    }
                    pool.columns.push((column, pool.outcomes.len()));
                }
                if let Some(&last) = pool.outcomes.iter().max() {
                    source.trials.resize(source.trials.len().max(last + 1), 0.0);
                    pool.outcomes.iter().for_each(|&outcome| source.trials[outcome] += 1.0);
                    source.pools.push(pool);
                }
            }
            self.columns += block.clusters.len();
        }
        Ok(Tabled { analysis, columns })
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Whether no score is simulated.
    pub fn is_exact(&self) -> bool {
        self.sources.iter().all(|source| source.scorer.simulations(SEARCH_BUDGET) == 0)
    }

    pub fn score(&self, point: Point, seed: u64, is_sketched: bool) -> Result<Scored> {
        let settings = point.iter().map(|values| self.space.named(values)).collect::<Result<Vec<_>>>()?;
        let mut log_likelihoods = vec![vec![0.0; self.columns]; point.len()];
        let mut sketches = vec![vec![0.0; SKETCH]; if is_sketched { point.len() } else { 0 }];
        for (index, source) in (0..).zip(&self.sources).filter(|(_, source)| !source.trials.is_empty()) {
            let simulation = Simulation::new(self.precision.count(&*source.scorer), SimRng::subseed(seed, index));
            let scored = OutcomeScores::of(&*source.scorer, source.trials.len(), &settings, simulation)?;
            for (scores, sketch) in scored.iter().zip(&mut sketches) {
                add_to_sketch(sketch, index, scores, &source.trials);
            }
            for (scores, sums) in scored.iter().zip(&mut log_likelihoods) {
                for pool in &source.pools {
                    let (epsilon, mut start) = (scores.epsilon(&pool.outcomes), 0);
                    for &(column, end) in &pool.columns {
                        sums[column] += scores.sum(&pool.outcomes[start..end], epsilon);
                        start = end;
                    }
                }
            }
        }
        Ok(Scored { values: point, log_likelihoods, sketches })
    }
}
