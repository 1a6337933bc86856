//! Scoring estimates afresh, on the trials that were fitted and on those held out.

use super::{Fit, simulators::Share};
use crate::{
    error::Result,
    fit::{
        Model,
        likelihood::{FINAL_BUDGET, Observation, OutcomeScores, Score, Scorer, Simulation, checked_simulations},
        parameter::Values,
        scoring::{Precision, Scoring},
    },
    rng::SimRng,
    trial::Dataset,
    workspace::Workspace,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The most runs to average, for a fit of one group. Each has its own policies, which are most of the noise.
const REPEATS: usize = 4;
/// The most runs times the square of the number of items, since those make a run dear.
const REPEAT_BUDGET: usize = 72;

/// A figure for the trials that were fitted, and for those held out, if any were.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Halves {
    /// For the fitted trials.
    pub train: f64,
    /// For the held-out trials.
    pub test: Option<f64>,
}

impl Halves {
    pub(super) fn total(parts: impl Iterator<Item = Self>) -> Self {
        parts.fold(Self { train: 0.0, test: None }, |sum, part| Self {
            train: sum.train + part.train,
            test: [sum.test, part.test].into_iter().flatten().reduce(|a, b| a + b),
        })
    }
}

/// How well a group's estimates describe its trials in one data set, on fresh simulations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DatasetScore {
    /// The data set's name.
    pub name: String,
    /// The simulations for each set of ratings.
    pub simulations: usize,
    /// The summary likelihood of the fitted trials, if the group has any here.
    pub train: Option<Score>,
    /// That of the held-out trials, whose lapse share comes from the fitted ones.
    pub test: Option<Score>,
    /// The likelihood that the fit climbed, if that is not the summary's. The two cannot be ranked.
    pub exact_log_likelihood: Option<Halves>,
    /// The [method](Scorer::method) of that likelihood.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Whether the summary is of choice and time alone, once the gaze is known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_given_gaze: bool,
}

/// A group's scores in one data set.
#[derive(Serialize, Deserialize)]
struct Assessment {
    dataset: usize,
    scores: DatasetScore,
    /// The position of each trial in the data set, with its log-likelihood.
    trials: Vec<(usize, f64)>,
}

/// One group's trials in one data set.
struct Assessor<'a> {
    fit: &'a Fit,
    scoring: &'a Scoring<'a>,
    /// Whether each trial of the data set was fitted.
    is_fitted: &'a [bool],
    shares: &'a [Share],
    precision: Precision,
}

/// What one likelihood made of them, on average over its runs.
#[derive(Default)]
struct Averaged {
    simulations: usize,
    /// For the fitted and for the held-out trials, the lapse share and each trial's position and score.
    epsilons: [f64; 2],
    halves: [Vec<(usize, f64)>; 2],
}

impl Fit {
    /// The same fit of `model` to `datasets`, scored again on so many `simulations` of each set of ratings.
    pub fn rescored(&self, model: &dyn Model, datasets: &[Dataset], simulations: usize, seed: u64) -> Result<Self> {
        self.scored_again(model, datasets, false, simulations, seed)
    }

    /// As [`rescored`](Self::rescored), on choice and time once the gaze is known. It can then be compared with a
    /// model that is given the gaze.
    pub fn rescored_given_gaze(
        &self,
        model: &dyn Model,
        datasets: &[Dataset],
        simulations: usize,
        seed: u64,
    ) -> Result<Self> {
        self.scored_again(model, datasets, true, simulations, seed)
    }

    fn scored_again(
        &self,
        model: &dyn Model,
        datasets: &[Dataset],
        given_gaze: bool,
        simulations: usize,
        seed: u64,
    ) -> Result<Self> {
        let values = Vec::from_iter(self.estimates().iter().map(|estimate| estimate.mean));
        let scaled = datasets.iter().map(|dataset| self.scaled(dataset)).collect::<Result<Vec<_>>>()?;
        let mut scorings: Vec<_> = scaled.iter().map(|dataset| Scoring::new(model, dataset, &values)).collect();
        scorings.iter_mut().for_each(|scoring| scoring.is_given_gaze |= given_gaze);
        self.clone().assessed(&scorings, Some(checked_simulations(simulations)?), seed, &Workspace::in_memory())
    }

    /// The same fit, with the scores of each group's estimates.
    pub(crate) fn assessed(
        mut self,
        scorings: &[Scoring<'_>],
        simulations: Option<usize>,
        seed: u64,
        workspace: &Workspace,
    ) -> Result<Self> {
        let mut by_group: BTreeMap<usize, Vec<Vec<Share>>> = BTreeMap::new();
        for (index, Scoring { dataset, .. }) in scorings.iter().enumerate() {
            for share in self.shares(&self.datasets[index].name, dataset)? {
                let Some(group) = share.group else { continue };
                by_group.entry(group).or_insert_with(|| vec![Vec::new(); scorings.len()])[index].push(share);
            }
        }
        let by_group = Vec::from_iter(by_group);
        let halves =
            |scoring: &Scoring<'_>| scoring.dataset.started().map(|one| self.trained_on().contains(one)).collect();
        let is_fitted: Vec<Vec<bool>> = scorings.iter().map(halves).collect();
        let task = |number: usize| {
            let in_dataset = |(index, shares): (usize, &Vec<Share>)| {
                let budget = FINAL_BUDGET / (by_group.len() * shares.len());
                let precision = Precision { simulations, quick: self.settings.quick, budget };
                let (scoring, is_fitted) = (&scorings[index], &is_fitted[index][..]);
                let runs = scoring.model.searches(scoring.dataset).min(REPEAT_BUDGET / scoring.dataset.items().pow(2));
                let repeats = if by_group.len() == 1 { runs.clamp(1, REPEATS) } else { 1 };
                let seed = SimRng::subseed(seed, (number * scorings.len() + index) as u64);
                Assessor { fit: &self, scoring, is_fitted, shares, precision }.assess(index, repeats, seed)
            };
            let present = by_group[number].1.iter().enumerate().filter(|(_, shares)| !shares.is_empty());
            present.map(in_dataset).collect::<Result<Vec<_>>>()
        };
        // Scores of estimates from fewer draws must not be taken up by a fit that was extended.
        let (stage, mut assessments) = (format!("scores-{}", self.settings.draws.unwrap_or(0)), Vec::new());
        workspace.begin("Scoring", by_group.len());
        workspace.run(&stage, 0..by_group.len(), task, |of_group| assessments.push(of_group))?;
        workspace.end_stage();

        self.trial_log_likelihoods = is_fitted.iter().map(|trials| vec![None; trials.len()]).collect();
        for ((group, _), of_group) in by_group.iter().zip(assessments) {
            self.groups[*group].datasets.clear();
            for Assessment { dataset, scores, trials } in of_group {
                trials.into_iter().for_each(|(at, score)| self.trial_log_likelihoods[dataset][at] = Some(score));
                self.groups[*group].datasets.push(scores);
            }
        }
        Ok(self)
    }
}

impl<'a> Assessor<'a> {
    fn assess(&self, dataset: usize, repeats: usize, seed: u64) -> Result<Assessment> {
        let summary = self.average(&|| Ok(self.scoring.summary_scorer()), repeats, seed)?;
        let (cells, is_given_gaze) = (self.scoring.summary_scorer().cells().unwrap_or(1), self.scoring.is_given_gaze);
        let [train, test] = [0, 1].map(|half| {
            let score = |sum| Score::new(summary.halves[half].len(), cells, sum, summary.epsilons[half]);
            summary.sum(half).map(score)
        });
        let climbed = || self.scoring.scorer(self.fit.settings.method.as_deref());
        let method = Some(climbed()?).filter(|own| own.cells().is_none()).map(|own| own.method().to_owned());
        let own = method.as_ref().map(|_| self.average(&climbed, 1, seed)).transpose()?;
        let exact_log_likelihood = own.and_then(|own| Some(Halves { train: own.sum(0)?, test: own.sum(1) }));
        let (name, simulations) = (self.fit.datasets[dataset].name.clone(), summary.simulations);
        let scores = DatasetScore { name, simulations, train, test, exact_log_likelihood, method, is_given_gaze };
        Ok(Assessment { dataset, scores, trials: summary.halves.concat() })
    }

    fn average(
        &self,
        scorer: &dyn Fn() -> Result<Box<dyn Scorer + 'a>>,
        repeats: usize,
        seed: u64,
    ) -> Result<Averaged> {
        let (mut scorers, mut averaged) = (Vec::new(), Averaged::default());
        let (mut outcomes, mut first) = ([Vec::new(), Vec::new()], 0);
        for share in self.shares {
            let (mut scorer, mut count) = (scorer()?, 0);
            for &position in &share.positions {
                let outcome = scorer.add(Observation::at(self.scoring.dataset, position))?;
                let half = usize::from(!self.is_fitted[position]);
                outcomes[half].push(first + outcome);
                averaged.halves[half].push((position, 0.0));
                count = count.max(outcome + 1);
            }
            first += count;
            averaged.simulations = averaged.simulations.max(self.precision.count(&*scorer));
            scorers.push((scorer, count, [Values::new(self.fit.parameters(), &share.values)?]));
        }
        for repeat in 0..repeats as u64 {
            let (mut scores, simulation) =
                (OutcomeScores::default(), Simulation::new(averaged.simulations, SimRng::subseed(seed, repeat)));
            for (scorer, count, values) in &scorers {
                OutcomeScores::of(&**scorer, *count, values, simulation)?
                    .into_iter()
                    .for_each(|own| scores.append(own));
            }
            for (half, epsilon) in
                [scores.epsilon(&outcomes[0]), scores.cautious_epsilon(&outcomes[0])].into_iter().enumerate()
            {
                averaged.epsilons[half] += epsilon / repeats as f64;
                for ((_, mean), &outcome) in averaged.halves[half].iter_mut().zip(&outcomes[half]) {
                    *mean += scores.sum(&[outcome], epsilon) / repeats as f64;
                }
            }
        }
        Ok(averaged)
    }
}

impl Averaged {
    fn sum(&self, half: usize) -> Option<f64> {
        self.halves[half].iter().map(|trial| trial.1).reduce(|sum, score| sum + score)
    }
}
