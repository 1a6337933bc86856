//! Scoring a group's estimates afresh, on its fitted and its held-out trials.

use super::{DatasetScore, FitSettings, Halves, Score, outcomes::FINAL_BUDGET, scorer::Study};
use crate::{error::Result, rng::SimRng, trial::Trial};
use serde::{Deserialize, Serialize};

/// Runs to average where the model is reweighted. Each has its own policies, which are most of the noise.
const REPEATS: u64 = 4;

/// A group's scores in one data set.
#[derive(Serialize, Deserialize)]
pub(super) struct Assessment {
    pub scores: DatasetScore,
    /// The position of each trial in the data set, with its log-likelihood.
    pub trials: Vec<(usize, f64)>,
}

impl Assessment {
    /// Scores the trials at `positions` of a study. The budget of simulations is shared among `groups`.
    pub fn new(
        study: &Study<'_>,
        positions: &[usize],
        values: &[f64],
        settings: &FitSettings,
        groups: usize,
        seed: u64,
    ) -> Result<Self> {
        let (mut study, all) = (study.blank(), study.dataset.trials());
        let (train, test): (Vec<usize>, Vec<usize>) =
            positions.iter().partition(|&&at| settings.trials.contains(&all[at]));
        let trials = [&train, &test].map(|half| half.iter().map(|&at| &all[at]).collect::<Vec<&Trial>>());
        let observed = [study.add(&trials[0])?, study.add(&trials[1])?];

        let simulations = study.simulations(settings, FINAL_BUDGET / groups);
        let repeats = if study.is_reweighted() && groups == 1 { REPEATS } else { 1 };
        let run = |repeat| study.probabilities(&[values.to_vec()], simulations, SimRng::subseed(seed, repeat));
        let runs = (0..repeats).map(run).collect::<Result<Vec<_>>>()?.concat();
        let [(train_score, of_train), (test_score, of_test)] = observed.map(|half| average(&study, &half, &runs));

        let exact = |trials: &[&Trial]| if trials.is_empty() { Ok(None) } else { study.exact(values, trials) };
        let exact_test = exact(&trials[1])?;
        let exact_log_likelihood = exact(&trials[0])?.map(|train| Halves { train, test: exact_test });
        let name = study.dataset.name().to_owned();
        Ok(Self {
            scores: DatasetScore { name, simulations, train: train_score, test: test_score, exact_log_likelihood },
            trials: train.into_iter().zip(of_train).chain(test.into_iter().zip(of_test)).collect(),
        })
    }
}

/// The mean score of the `observed` outcomes over `runs` of probabilities, and each trial's part in it.
fn average(study: &Study<'_>, observed: &[usize], runs: &[Vec<f64>]) -> (Option<Score>, Vec<f64>) {
    if observed.is_empty() {
        return (None, Vec::new());
    }
    let scores: Vec<Score> = runs.iter().map(|probabilities| study.score(observed, probabilities)).collect();
    let mean = |of: &dyn Fn(usize) -> f64| (0..runs.len()).map(of).sum::<f64>() / runs.len() as f64;
    let by_trial: Vec<f64> =
        observed.iter().map(|&outcome| mean(&|run| scores[run].of_trial(runs[run][outcome]))).collect();
    let score = Score { log_likelihood: by_trial.iter().sum(), epsilon: mean(&|run| scores[run].epsilon), ..scores[0] };
    (Some(score), by_trial)
}
