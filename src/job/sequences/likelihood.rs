//! The sequence likelihood of a data set, beside the baselines'.

use super::Follower;
use crate::{
    behaviour::sequence::{Baselines, Habits, SequenceScore},
    error::Result,
    files::{Cell, Table},
    fit::SEQUENCE,
    mdp::Engine,
};
use serde::Serialize;

/// The default work, in particles times steps, and the fewest particles.
const BUDGET: usize = 100_000_000;
const FEWEST: usize = 1536;

/// The likelihood of every action in the trials of one data set.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SequenceLikelihood {
    /// The data set's name.
    pub name: String,
    /// The items in a trial.
    pub items: usize,
    /// The trials and time-outs that were scored.
    pub trials: usize,
    /// Their samples.
    pub samples: usize,
    /// Always `sequence`.
    pub method: &'static str,
    /// The code that moved the particles.
    pub engine: Engine,
    /// The particles of an ordinary trial.
    pub particles: usize,
    /// The lapse rate, unless groups have their own.
    pub lapse: Option<f64>,
    /// The score.
    #[serde(flatten)]
    pub score: SequenceScore,
    /// The log-likelihood of each baseline, with the chances that suit these trials best.
    pub baselines: Baselines<f64>,
    /// Its part for gaze.
    pub baseline_gaze: Baselines<f64>,
    /// Its part for the decision.
    pub baseline_decision: Baselines<f64>,
    /// Each trial's subject, id and score.
    #[serde(skip)]
    pub by_trial: Vec<(String, i64, SequenceScore)>,
}

impl Follower<'_> {
    /// Scores its trials with so many `particles`. The default is 1,536, or more if the trials are few.
    pub fn likelihood(&self, particles: Option<usize>) -> Result<SequenceLikelihood> {
        let particles = particles.unwrap_or_else(|| self.affordable(BUDGET, FEWEST));
        let (scores, steps) = (self.scores(particles)?, || self.trials.iter().map(|trial| trial.steps));
        let (baselines, lapse) = (Habits::of(steps()).score(steps()), self.filters[0].lapse());
        Ok(SequenceLikelihood {
            name: self.dataset.name().to_owned(),
            items: self.dataset.items(),
            trials: self.trials.len(),
            samples: self.steps() - self.trials.len(),
            method: SEQUENCE,
            engine: self.filters[0].engine(),
            particles,
            lapse: self.filters.iter().all(|filter| filter.lapse() == lapse).then_some(lapse),
            score: scores.iter().copied().sum(),
            baselines: baselines.map(|score| score.log_likelihood),
            baseline_gaze: baselines.map(|score| score.gaze),
            baseline_decision: baselines.map(|score| score.decision),
            by_trial: steps()
                .zip(scores)
                .map(|(one, score)| (one.trial.subject().into(), one.trial.id(), score))
                .collect(),
        })
    }
}

impl SequenceLikelihood {
    /// For each of `all`, a row for the model and for each baseline.
    pub fn table(all: &[Self]) -> Table {
        let mut table = Table::new(["data set", "", "trials", "log-likelihood", "se", "gaze", "decision"]);
        for own in all {
            let SequenceScore { log_likelihood, se, gaze, decision, .. } = own.score;
            let names = [own.name.as_str().into(), "model".into(), own.trials.into()];
            table.push(names.into_iter().chain([log_likelihood, se, gaze, decision].map(Cell::from)));
            for ((name, gaze), (_, decision)) in
                own.baseline_gaze.named().into_iter().zip(own.baseline_decision.named())
            {
                let figures = [None, Some(gaze + decision), None, Some(gaze), Some(decision)].map(Cell::from);
                table.push(["".into(), name.into()].into_iter().chain(figures));
            }
        }
        table
    }

    /// A row for each trial of `all`, which ends in its data set if there are several.
    pub fn trials_table(all: &[Self]) -> Table {
        let columns = ["subject", "trial", "log_likelihood", "se", "gaze", "decision"];
        let mut table = Table::new(columns.into_iter().chain((all.len() > 1).then_some("dataset")));
        for (own, (subject, id, score)) in all.iter().flat_map(|own| own.by_trial.iter().map(move |one| (own, one))) {
            let figures = [score.log_likelihood, score.se, score.gaze, score.decision].map(Cell::from);
            let names = [subject.as_str().into(), id.to_string().into()];
            table.push(names.into_iter().chain(figures).chain([own.name.as_str().into()]));
        }
        table
    }
}
