//! Finished fits side by side, at one precision.

use super::Predictor;
use crate::{
    error::{Error, Result},
    files::{Cell, Table},
    fit::{Comparison, Fit, Roles, compare_as_scored},
    trial::{Dataset, Trial},
};
use serde_json::{Value, json};
use std::{collections::HashSet, fmt};

/// The trials that there is time to simulate for each fit that is scored again.
const BUDGET: usize = 12_000_000;

/// Named fits, and how they compare on the trials that they held out.
pub struct FitComparison<'a> {
    fits: &'a [(String, Predictor)],
    /// The scores and their differences.
    pub comparison: Comparison,
    /// The simulations for each set of ratings on which all fits were scored again, if they had to be.
    pub rescored: Option<usize>,
    /// What each fit's model takes from the data, and what it predicts.
    pub roles: Vec<Roles>,
}

impl<'a> FitComparison<'a> {
    /// Compares `fits`. The log of a noisy frequency is too low on average, so fits that were scored at unlike
    /// precision are scored again. So are those of format 1, whose held-out trials chose their own lapse share.
    /// If any model is given the gaze, all are scored on choice and time once that is known.
    pub fn new(fits: &'a [(String, Predictor)], seed: u64) -> Result<Self> {
        let fitted = |(name, one): &'a (String, Predictor)| {
            one.fit().zip(one.fitted_data()).ok_or_else(|| Error::Data(format!("{name} is not a fit")))
        };
        let all = fits.iter().map(fitted).collect::<Result<Vec<_>>>()?;
        let Some(&(_, datasets)) = all.first() else {
            return Err(Error::parameter("fits", "must hold at least one fit"));
        };
        let compared = |scored: &[&Fit]| {
            compare_as_scored(
                &Vec::from_iter(fits.iter().map(|(name, _)| name.as_str()).zip(scored.iter().copied())),
                datasets,
                seed,
            )
        };
        // Format 1 hashed every column, so its data are told by its copy of them.
        let saved = Vec::from_iter(all.iter().map(|(fit, datasets)| fit.with_fingerprints_of(datasets)));
        let roles = Vec::from_iter(fits.iter().map(|(_, one)| one.model().roles(&datasets[0])));
        let is_mixed = roles.iter().any(|own| own.is_given_gaze != roles[0].is_given_gaze);
        if !is_mixed {
            let comparison = compared(&Vec::from_iter(&saved))?;
            if saved.iter().all(|fit| fit.model.is_some() && fit.has_precision_of(&saved[0])) {
                return Ok(Self { fits, comparison, rescored: None, roles });
            }
        }
        let counts =
            || saved.iter().flat_map(|fit| &fit.groups).flat_map(|group| &group.datasets).map(|own| own.simulations);
        let affordable = all.iter().map(|(fit, datasets)| BUDGET / rating_sets(fit, datasets)).min().unwrap_or(0);
        let simulations = affordable.clamp(counts().min().unwrap_or(1), counts().max().unwrap_or(1));
        let rescore = if is_mixed { Fit::rescored_given_gaze } else { Fit::rescored };
        let again = |at: usize| rescore(&saved[at], &**fits[at].1.model(), all[at].1, simulations, seed);
        let rescored = (0..fits.len()).map(again).collect::<Result<Vec<_>>>()?;
        Ok(Self { fits, comparison: compared(&Vec::from_iter(&rescored))?, rescored: Some(simulations), roles })
    }

    /// The document that the command line prints under `--json`.
    pub fn to_json(&self) -> Value {
        let Comparison { trials, subjects, differences, .. } = &self.comparison;
        let fits = self.rows().zip(&self.roles).map(|((name, model, free, log_likelihood), roles)| {
            json!({
                "name": name, "model": model, "free_parameters": free, "log_likelihood": log_likelihood,
                "takes": roles.takes, "predicts": roles.predicts(),
            })
        });
        let differences = differences.iter().map(|pair| {
            let ([better, worse], difference) = ([pair.better, pair.worse].map(|fit| &self.fits[fit].0), json!({ "mean": pair.mean, "se": pair.se }));
            json!({ "better": better, "worse": worse, "difference": difference, "subjects_better": pair.subjects_better })
        });
        let (fits, differences) = (Value::from_iter(fits), Value::from_iter(differences));
        json!({
            "trials": trials, "subjects": subjects, "scored_on": self.scored_on(), "rescored": self.rescored,
            "fits": fits, "differences": differences,
        })
    }

    /// What all the models predict.
    fn scored_on(&self) -> &'static str {
        match self.roles.iter().any(|own| own.is_given_gaze) {
            true => "choice and time, given the gaze",
            false => "choice, time and gaze",
        }
    }

    /// Each fit's name, model, free parameters and score.
    fn rows(&self) -> impl Iterator<Item = (&str, &str, usize, f64)> {
        let scored = self.fits.iter().zip(&self.comparison.log_likelihoods);
        scored.map(|((name, one), &score)| {
            (name.as_str(), one.model().name(), one.fit().map_or(0, Fit::free_parameters), score)
        })
    }
}

impl fmt::Display for FitComparison<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Comparison { trials, subjects, differences, .. } = &self.comparison;
        let mut fits = Table::new(["fit", "model", "free parameters", "held-out log-likelihood"]);
        self.rows()
            .for_each(|(name, model, free, score)| fits.push([name.into(), model.into(), free.into(), score.into()]));
        let mut pairs = Table::new(["better", "worse", "difference", "se", "subjects who agree"]);
        for pair in differences {
            let [better, worse] = [pair.better, pair.worse].map(|fit| Cell::from(self.fits[fit].0.as_str()));
            pairs.push([
                better,
                worse,
                pair.mean.into(),
                pair.se.into(),
                format!("{} of {subjects}", pair.subjects_better).into(),
            ]);
        }
        write!(
            f,
            "{fits}\n{pairs}\nOn {trials} held-out trials of {subjects} subjects; se is bootstrapped over subjects."
        )?;
        for ((name, _), roles) in self.fits.iter().zip(&self.roles) {
            write!(f, "\n{name} takes {}; it predicts {}.", roles.takes, roles.predicts())?;
        }
        write!(f, "\nThe scores are of {}.", self.scored_on())?;
        self.rescored.map_or(Ok(()), |count| {
            write!(f, "\nAll were scored again, on {count} simulations of each set of ratings.")
        })
    }
}

/// About how many sets of ratings must be simulated, over all the groups of `fit`.
fn rating_sets(fit: &Fit, datasets: &[Dataset]) -> usize {
    let of_dataset = |dataset: &Dataset| {
        let sorted = |trial: &Trial| {
            let mut bits = Vec::from_iter(trial.ratings().iter().map(|rating| rating.to_bits()));
            bits.sort_unstable();
            bits
        };
        (HashSet::<Vec<u64>>::from_iter(dataset.trials().iter().map(sorted)).len() * fit.groups.len())
            .min(dataset.trials().len())
    };
    datasets.iter().map(of_dataset).sum()
}
