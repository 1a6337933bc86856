//! The likelihood of a data set at given values.

use super::{
    Model,
    likelihood::{FINAL_BUDGET, Observation, OutcomeScores, Outcomes, Score, Simulation, checked_simulations},
    parameter::Values,
    scoring::{Precision, Scoring},
};
use crate::{
    error::Result,
    files::{Cell, Table},
    math::stats::Estimate,
    rng::SimRng,
    trial::{Dataset, Subset},
};
use serde::Serialize;

/// How to score a data set.
#[derive(Clone, Debug, Default)]
pub struct LikelihoodSettings {
    /// The [method](super::Scorer::method); by default, the model's best for the summary, or its own if it is
    /// given the gaze.
    pub method: Option<String>,
    /// The [count](Simulation::count) of simulations; by default, as for a fit's final score.
    pub simulations: Option<usize>,
    /// The trials to score.
    pub trials: Subset,
}

/// The likelihood of one data set.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DatasetLikelihood {
    /// The data set's name.
    pub name: String,
    /// The items in a trial.
    pub items: usize,
    /// The trials and time-outs that were scored.
    pub trials: usize,
    /// Their distinct sets of ratings.
    pub rating_sets: usize,
    /// The cells of the summary, if that is what was scored.
    pub cells: Option<usize>,
    /// The method.
    pub method: String,
    /// Its count of simulations.
    pub simulations: usize,
    /// The log-likelihood.
    pub log_likelihood: f64,
    /// Its error from simulating trials. The luck of a search for policies comes on top.
    pub se: f64,
    /// The lapse share.
    pub epsilon: f64,
    /// The log-likelihood if all cells were equally likely.
    pub baseline: Option<f64>,
    /// That of each trial, and then of each time-out.
    #[serde(skip)]
    pub by_trial: Vec<Estimate>,
}

impl DatasetLikelihood {
    /// A row for each of the `trials` of `datasets` that `all` are of, which ends in its data set if there are several.
    pub fn trials_table(all: &[Self], datasets: &[Dataset], trials: Subset) -> Table {
        let columns = ["subject", "trial", "log_likelihood", "se"];
        let mut table = Table::new(columns.into_iter().chain((all.len() > 1).then_some("dataset")));
        for (own, dataset) in all.iter().zip(datasets) {
            for (trial, score) in dataset.started().filter(|trial| trials.contains(trial)).zip(&own.by_trial) {
                let id = Cell::from(trial.id().to_string());
                table.push([trial.subject().into(), id, score.mean.into(), score.se.into(), own.name.as_str().into()]);
            }
        }
        table
    }

    /// That of `dataset` under `model` at `values`. Every method meets the same policies for a `seed`.
    pub fn new(
        model: &dyn Model,
        values: &[f64],
        dataset: &Dataset,
        settings: &LikelihoodSettings,
        seed: u64,
    ) -> Result<Self> {
        model.check(values, dataset)?;
        let (scoring, chosen) = (Scoring::new(model, dataset, values), dataset.select(settings.trials)?);
        let mut scorer = match &settings.method {
            Some(method) => scoring.scorer(Some(method))?,
            None if scoring.is_given_gaze => scoring.scorer(None)?,
            None => scoring.summary_scorer(),
        };
        let (mut sets, mut outcomes): (Outcomes, _) = (scoring.outcomes.clone(), Vec::new());
        for observation in (0..chosen.started().count()).map(|position| Observation::at(&chosen, position)) {
            sets.add(observation)?;
            outcomes.push(scorer.add(observation)?);
        }
        let simulations = settings.simulations.map(checked_simulations).transpose()?;
        let count = Precision { simulations, quick: false, budget: FINAL_BUDGET }.count(&*scorer);
        let simulation = Simulation { count, policy_seed: SimRng::subseed(seed, 1), trial_seed: seed };
        let mut repeats = vec![0.0; outcomes.iter().max().map_or(0, |last| last + 1)];
        outcomes.iter().for_each(|&outcome| repeats[outcome] += 1.0);
        let values = [Values::new(&model.parameters(), values)?];
        let scores = OutcomeScores::of(&*scorer, repeats.len(), &values, simulation)?.remove(0);

        let (epsilon, trials) = (scores.epsilon(&outcomes), outcomes.len());
        let variances =
            (0..).zip(&repeats).map(|(outcome, repeats)| (repeats * scores.error(outcome, epsilon)).powi(2));
        Ok(Self {
            name: dataset.name().to_owned(),
            items: dataset.items(),
            trials,
            rating_sets: sets.sets.len(),
            cells: scorer.cells(),
            method: scorer.method().to_owned(),
            simulations: count,
            log_likelihood: scores.sum(&outcomes, epsilon),
            se: variances.sum::<f64>().sqrt(),
            epsilon,
            baseline: scorer.cells().map(|cells| Score::new(trials, cells, 0.0, epsilon).baseline),
            by_trial: outcomes
                .iter()
                .map(|&own| Estimate::new(scores.sum(&[own], epsilon), scores.error(own, epsilon)))
                .collect(),
        })
    }
}
