//! Scoring many groups of trials on the simulations of one point.

use super::{
    Bins, FitSettings, Model, PAPER_SIMULATIONS, SamplingParameters, Score,
    optimal_sampling::PRIOR_BIAS,
    outcomes::{Outcomes, SEARCH_BUDGET},
    reweight::{reweight, serves},
    space::Point,
};
use crate::{
    error::{Error, Result},
    fit::model::Token,
    rng::SimRng,
    trial::{Dataset, RatingScale, Trial},
};
use serde::{Deserialize, Serialize};

/// What a quick fit divides its simulations by.
const QUICK: usize = 5;

/// A point with its log-likelihoods.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Scored {
    pub values: Point,
    /// For each setting of the point, each group's.
    pub log_likelihoods: Vec<Vec<f64>>,
}

/// One data set under one model: the outcomes whose probabilities are wanted.
pub(super) struct Study<'a> {
    pub model: &'a dyn Model,
    pub dataset: &'a Dataset,
    pub outcomes: Outcomes,
}

impl<'a> Study<'a> {
    pub fn new(model: &'a dyn Model, dataset: &'a Dataset) -> Self {
        let outcomes = model.summary(dataset).map_or_else(|| Outcomes::binned(Bins::of(dataset)), Outcomes::new);
        Self { model, dataset, outcomes }
    }

    /// The same study, with nothing wanted yet.
    pub fn blank(&self) -> Self {
        Self { outcomes: self.outcomes.blank(), ..*self }
    }

    pub fn add(&mut self, trials: &[&Trial]) -> Result<Vec<usize>> {
        trials.iter().map(|trial| self.outcomes.add(trial)).collect()
    }

    pub fn is_reweighted(&self) -> bool {
        self.model.as_optimal_sampling(Token).is_some() && serves(&self.outcomes)
    }

    /// The simulations for each rating set, where direct simulation has this `budget` for them all.
    pub fn simulations(&self, settings: &FitSettings, budget: usize) -> usize {
        let default = if self.is_reweighted() { PAPER_SIMULATIONS } else { self.outcomes.affordable(budget) };
        settings.simulations.unwrap_or(if settings.quick { default / QUICK } else { default })
    }

    /// For each setting of `point`, the probability of every outcome.
    pub fn probabilities(&self, point: &[Vec<f64>], simulations: usize, seed: u64) -> Result<Vec<Vec<f64>>> {
        let [of_policies, of_trials] = [0, 1].map(|part| SimRng::subseed(seed, part));
        if let Some(model) = self.model.as_optimal_sampling(Token).filter(|_| self.is_reweighted()) {
            let agent = model.agent(SamplingParameters::from_values(&point[0])?, self.dataset, of_policies)?;
            let scales = point.iter().map(|values| RatingScale::of(self.dataset, values[PRIOR_BIAS]));
            return reweight(&self.outcomes, &agent, &scales.collect::<Result<Vec<_>>>()?, simulations, of_trials);
        }
        let simulate = |values: &Vec<f64>| {
            self.outcomes.simulate(&self.model.simulator(values, self.dataset, of_policies)?, simulations, of_trials)
        };
        point.iter().map(simulate).collect()
    }

    pub fn score(&self, observed: &[usize], probabilities: &[f64]) -> Score {
        Score::of(&Vec::from_iter(observed.iter().map(|&outcome| probabilities[outcome])), self.outcomes.cells())
    }

    /// The model's own log-likelihood of `trials`, if it has one.
    pub fn exact(&self, values: &[f64], trials: &[&Trial]) -> Result<Option<f64>> {
        match trials.iter().map(|trial| self.model.exact_log_likelihood(values, trial)).sum::<Option<f64>>() {
            Some(sum) if !sum.is_finite() => Err(Error::Model(format!(
                "the model gave {} a log-likelihood of {sum} at {values:?}; it must be finite over all ranges",
                self.dataset.name()
            ))),
            sum => Ok(sum),
        }
    }
}

/// What one group showed in one study.
pub(super) enum Observed<'a> {
    /// The outcome of each trial, for the summary likelihood.
    Outcomes(Vec<usize>),
    /// The trials themselves, for the model's own likelihood.
    Trials(Vec<&'a Trial>),
}

/// The objective of a search: for each group, the sum of its log-likelihoods over the data sets.
pub(super) struct Scorer<'a> {
    pub settings: &'a FitSettings,
    pub groups: usize,
    /// Each study, with the number of each group in it and what that group showed.
    pub studies: Vec<(Study<'a>, Vec<(usize, Observed<'a>)>)>,
}

impl Scorer<'_> {
    pub fn score(&self, point: Point, seed: u64) -> Result<Scored> {
        let mut log_likelihoods = vec![vec![0.0; self.groups]; point.len()];
        for (index, (study, groups)) in (0..).zip(&self.studies) {
            let simulations = study.simulations(self.settings, SEARCH_BUDGET);
            let probabilities = match study.outcomes.count() {
                0 => Vec::new(),
                _ => study.probabilities(&point, simulations, SimRng::subseed(seed, index))?,
            };
            for (setting, sums) in log_likelihoods.iter_mut().enumerate() {
                for (group, observed) in groups {
                    sums[*group] += match observed {
                        Observed::Outcomes(outcomes) => study.score(outcomes, &probabilities[setting]).log_likelihood,
                        Observed::Trials(trials) => study.exact(&point[setting], trials)?.ok_or_else(|| {
                            Error::Model("the model has an exact likelihood for some trials or values only".into())
                        })?,
                    };
                }
            }
        }
        Ok(Scored { values: point, log_likelihoods })
    }
}
