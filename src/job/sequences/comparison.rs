//! Fits side by side on whole held-out trials: where people looked, and when and what they chose.

use super::{Shares, is_refusal};
use crate::{
    behaviour::sequence::{Baselines, Habits, SequenceScore},
    error::{Error, Result, within},
    files::{Cell, Table},
    fit::{Difference, Fingerprint, difference, likelihood::steps_of},
    job::Predictor,
    rng::SimRng,
    trial::{Dataset, Trial},
};
use serde::Serialize;
use serde_json::{Value, json};
use std::{collections::HashMap, fmt};

/// The default work for each fit, in particles times steps, and the fewest particles.
const BUDGET: usize = 10_000_000;
const FEWEST: usize = 1024;

const PARTS: [&str; 2] = ["gaze", "decision"];

/// A trial's score for each of the parts. A model that is given the gaze has NaN for that.
type Parts = [f64; 2];

/// The held-out sequence log-likelihoods of several fits, over the trials that all of them score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SequenceComparison {
    /// The number of those trials.
    pub trials: usize,
    /// The length of a step.
    pub step_ms: f64,
    /// Each fit, in the order given.
    pub fits: Vec<SequenceRow>,
    /// The baselines, whose chances come from the fitted trials.
    pub baselines: Baselines<SequenceScore>,
    /// For `gaze` and for `decision`, every pair of fits that have it.
    pub differences: Vec<(&'static str, Difference)>,
}

/// One fit's held-out scores.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SequenceRow {
    /// Its name.
    pub name: String,
    /// The part for gaze, if it predicts that.
    pub gaze: Option<f64>,
    /// The part for stopping and choosing.
    pub decision: Option<f64>,
    /// Why it has neither.
    pub left_out: Option<String>,
}

impl SequenceComparison {
    /// Scores `fits` that a [`FitComparison`](crate::job::FitComparison) accepts, in the steps of the first that can
    /// follow trials. `None` if none can, or the data have no sequences to follow.
    pub fn new(fits: &[(String, Predictor)], particles: Option<usize>, seed: u64) -> Result<Option<Self>> {
        particles.map(|particles| within("particles", particles, 1..=1_000_000)).transpose()?;
        let mut followers =
            fits.iter().filter_map(|(_, one)| Some((one.model().step_ms()?, one.fit()?, one.fitted_data()?)));
        let Some((step_ms, fit, datasets)) = followers.next() else { return Ok(None) };
        let Ok(steps) = datasets.iter().map(|dataset| steps_of(dataset, step_ms)).collect::<Result<Vec<_>>>() else {
            return Ok(None);
        };
        let is_held_out = |_: usize, trial: &Trial| !fit.trained_on().contains(trial);
        let (mut rows, mut scored) = (Vec::new(), Vec::new());
        for (index, (name, one)) in fits.iter().enumerate() {
            let score = |(number, dataset)| {
                one.parts_in(dataset, step_ms, &is_held_out, particles, SimRng::subseed(seed, number))
            };
            let left_out = match (0..).zip(datasets).map(score).collect::<Result<Vec<_>>>() {
                Ok(scores) => {
                    scored.push((index, scores));
                    None
                }
                Err(why) if is_refusal(&why) => Some(why.to_string()),
                Err(error) => return Err(error),
            };
            rows.push(SequenceRow { name: name.clone(), gaze: None, decision: None, left_out });
        }

        let (mut by_subject, mut trials, mut baselines) = (Vec::<Vec<Parts>>::new(), 0, Vec::new());
        for (number, steps) in steps.iter().enumerate() {
            let (mut subjects, mut common) = (HashMap::new(), Vec::new());
            for (position, one) in steps.iter().enumerate().filter(|(_, one)| is_held_out(0, one.trial)) {
                let scores = scored.iter().map(|(_, scores)| scores[number].get(&position).copied());
                let Some(scores) = scores.collect::<Option<Vec<Parts>>>() else { continue };
                let subject = *subjects.entry(one.trial.subject()).or_insert(by_subject.len());
                by_subject.resize(by_subject.len().max(subject + 1), vec![[0.0; 2]; scored.len()]);
                for (sum, own) in by_subject[subject].iter_mut().zip(scores) {
                    *sum = [sum[0] + own[0], sum[1] + own[1]];
                }
                common.push(*one);
            }
            trials += common.len();
            baselines
                .push(Habits::for_others(steps.iter().copied().filter(|one| !is_held_out(0, one.trial))).score(common));
        }

        let mut differences = Vec::new();
        for (part, name) in PARTS.into_iter().enumerate() {
            let sums = Vec::from_iter(by_subject.iter().map(|fits| Vec::from_iter(fits.iter().map(|own| own[part]))));
            let totals = Vec::from_iter((0..scored.len()).map(|fit| sums.iter().map(|own| own[fit]).sum::<f64>()));
            for (a, total) in totals.iter().enumerate().filter(|(_, total)| !total.is_nan()) {
                let row = &mut rows[scored[a].0];
                *(if part == 0 { &mut row.gaze } else { &mut row.decision }) = Some(*total);
                for b in (a + 1..scored.len()).filter(|&b| !totals[b].is_nan()) {
                    let (better, worse) = if *total >= totals[b] { (a, b) } else { (b, a) };
                    let own = difference(better, worse, &sums, seed);
                    differences.push((name, Difference { better: scored[better].0, worse: scored[worse].0, ..own }));
                }
            }
        }
        let baselines = Baselines {
            memoryless: baselines.iter().map(|own| own.memoryless).sum(),
            by_age: baselines.iter().map(|own| own.by_age).sum(),
        };
        Ok(Some(Self { trials, step_ms, fits: rows, baselines, differences }))
    }

    /// Adds itself to the `document` of a [`FitComparison`](crate::job::FitComparison) of the same fits.
    pub fn add_to(&self, document: &mut Value) {
        for (entry, row) in document["fits"].as_array_mut().into_iter().flatten().zip(&self.fits) {
            entry["gaze"] = row.gaze.into();
            entry["decision"] = row.decision.into();
        }
        let differences = self.differences.iter().map(|(part, pair)| {
            let [better, worse] = [pair.better, pair.worse].map(|fit| &self.fits[fit].name);
            let difference = json!({ "mean": pair.mean, "se": pair.se });
            json!({ "part": part, "better": better, "worse": worse, "difference": difference, "subjects_better": pair.subjects_better })
        });
        document["sequences"] = json!({
            "trials": self.trials,
            "step_ms": self.step_ms,
            "fits": self.fits,
            "baselines": self.baselines.map(|own| json!({ "gaze": own.gaze, "decision": own.decision })),
            "differences": Value::from_iter(differences),
        });
    }
}

impl Predictor {
    /// By position, the score of each wanted trial in the fit's own copy of `dataset`, which has its conditions.
    fn parts_in(
        &self,
        dataset: &Dataset,
        step_ms: f64,
        is_wanted: &dyn Fn(usize, &Trial) -> bool,
        particles: Option<usize>,
        seed: u64,
    ) -> Result<HashMap<usize, Parts>> {
        let (wanted, copies) = (Fingerprint::of(dataset), self.fitted_data().unwrap_or_default());
        let dataset = copies.iter().find(|own| Fingerprint::of(own).has_trials_of(&wanted)).unwrap_or(dataset);
        match self.model().step_ms() {
            None => self.decisions_in(dataset, step_ms, is_wanted),
            Some(own) if own != step_ms => Err(Error::Data(format!("its steps take {own} ms, and not {step_ms}"))),
            Some(_) => {
                let follower = self.following(dataset, is_wanted, seed)?;
                if particles.is_none() && follower.filters[0].is_slow() {
                    return Err(Error::TooLarge("it follows trials slowly; give `particles` to score it".into()));
                }
                let scores = follower.scores(particles.unwrap_or_else(|| follower.affordable(BUDGET, FEWEST)))?;
                Ok(follower
                    .trials
                    .iter()
                    .zip(scores)
                    .map(|(one, own)| (one.position, [own.gaze, own.decision]))
                    .collect())
            }
        }
    }

    fn decisions_in(
        &self,
        dataset: &Dataset,
        step_ms: f64,
        is_wanted: &dyn Fn(usize, &Trial) -> bool,
    ) -> Result<HashMap<usize, Parts>> {
        let Shares { scaled, values, mut trials } = self.shares(dataset, step_ms, is_wanted)?;
        let mut scores = HashMap::new();
        trials.sort_by_key(|trial| trial.share);
        for alike in trials.chunk_by(|a, b| a.share == b.share) {
            let steps = Vec::from_iter(alike.iter().map(|trial| trial.steps));
            let decisions = self.model().decision_log_likelihoods(&values[alike[0].share], &scaled, &steps)?;
            scores.extend(alike.iter().zip(decisions).map(|(trial, decision)| (trial.position, [f64::NAN, decision])));
        }
        Ok(scores)
    }
}

impl fmt::Display for SequenceComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut scores = Table::new(["whole trials", "gaze", "decision", "both"]);
        let fits = self.fits.iter().map(|row| (row.name.as_str(), row.gaze, row.decision));
        let baselines = self.baselines.named().map(|(name, own)| (name, Some(own.gaze), Some(own.decision)));
        for (name, gaze, decision) in fits.chain(baselines) {
            let both = gaze.zip(decision).map(|(gaze, decision)| gaze + decision);
            scores.push([name.into(), gaze.into(), decision.into(), both.into()]);
        }
        let mut pairs = Table::new(["part", "better", "worse", "difference", "se", "subjects who agree"]);
        for &(part, pair) in &self.differences {
            let [better, worse] = [pair.better, pair.worse].map(|fit| Cell::from(self.fits[fit].name.as_str()));
            pairs.push([part.into(), better, worse, pair.mean.into(), pair.se.into(), pair.subjects_better.into()]);
        }
        writeln!(f, "{scores}")?;
        if !self.differences.is_empty() {
            writeln!(f, "{pairs}")?;
        }
        write!(
            f,
            "Every step of {} ms in {} held-out trials is scored: gaze is which item is looked at, and decision is \
             whether to stop and what to choose. A model with no score for gaze is given it.",
            self.step_ms, self.trials
        )?;
        let mut left_out = self.fits.iter().filter_map(|row| Some((&row.name, row.left_out.as_ref()?)));
        left_out.try_for_each(|(name, why)| write!(f, "\n{name} is left out: {why}."))
    }
}
