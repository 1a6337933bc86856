//! Fits side by side, on the trials that they held out.

use super::Fit;
use crate::{
    error::{Error, Result},
    fit::Fingerprint,
    math::stats::Moments,
    rng::SimRng,
    trial::Dataset,
};
use serde::Serialize;
use std::collections::HashMap;

const BOOTSTRAPS: usize = 2000;
/// The most times as many simulations as another that a score may have had. The log of a noisy frequency is too low
/// on average, so a rougher score is a handicap.
const LIKE_PRECISION: f64 = 1.5;

/// The held-out summary log-likelihoods of several fits, over the trials that all of them score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The number of those trials.
    pub trials: usize,
    /// The number of their subjects.
    pub subjects: usize,
    /// Each fit's log-likelihood, in the order given.
    pub log_likelihoods: Vec<f64>,
    /// Every pair of fits.
    pub differences: Vec<Difference>,
}

/// By how much one fit beats another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The position of the fit with the higher log-likelihood.
    pub better: usize,
    /// The position of the other.
    pub worse: usize,
    /// The difference of their log-likelihoods.
    pub mean: f64,
    /// Its standard error, bootstrapped over subjects; `None` for a single subject.
    pub se: Option<f64>,
    /// The subjects whose own trials favour the better fit.
    pub subjects_better: usize,
}

impl Fit {
    /// The same fit, with the fingerprints that its `datasets` have today.
    #[cfg(feature = "report")]
    pub(crate) fn with_fingerprints_of(&self, datasets: &[Dataset]) -> Self {
        Self { datasets: datasets.iter().map(Fingerprint::of).collect(), ..self.clone() }
    }

    /// Whether each data set was scored on about as many simulations as in `other`.
    pub(crate) fn has_precision_of(&self, other: &Self) -> bool {
        let fewest = |fit: &Self, dataset: &Fingerprint| {
            let name = &fit.datasets.iter().find(|known| known.has_trials_of(dataset))?.name;
            fit.groups
                .iter()
                .flat_map(|group| &group.datasets)
                .filter(|own| own.name == *name)
                .map(|own| own.simulations)
                .min()
        };
        let mut pairs = self.datasets.iter().filter_map(|dataset| fewest(self, dataset).zip(fewest(other, dataset)));
        pairs.all(|(own, other)| own.max(other) as f64 <= LIKE_PRECISION * own.min(other) as f64)
    }
}

/// Compares named `fits` of `datasets`. Fits of other data, that held out other trials or none, or that were
/// scored at unlike precision are refused.
pub fn compare(fits: &[(&str, &Fit)], datasets: &[Dataset], seed: u64) -> Result<Comparison> {
    let comparison = compare_as_scored(fits, datasets, seed)?;
    match fits.iter().find(|fit| !fit.1.has_precision_of(fits[0].1)) {
        Some((name, _)) => Err(Error::Data(format!(
            "{} and {name} were scored on unlike numbers of simulations; compare them after Fit::rescored",
            fits[0].0
        ))),
        None => Ok(comparison),
    }
}

/// As [`compare`], whatever the precision.
pub(crate) fn compare_as_scored(fits: &[(&str, &Fit)], datasets: &[Dataset], seed: u64) -> Result<Comparison> {
    let Some(&first) = fits.first() else { return Err(Error::parameter("fits", "must hold at least one fit")) };
    let (mut by_subject, mut trials) = (Vec::<Vec<f64>>::new(), 0);
    for dataset in datasets {
        let own = Fingerprint::of(dataset);
        let scores = fits.iter().map(|&fit| scores_in(fit, first, &own, datasets.len())).collect::<Result<Vec<_>>>()?;
        let mut subjects = HashMap::new();
        let held_out = dataset.started().enumerate().filter(|(_, trial)| !first.1.trained_on().contains(trial));
        for (position, trial) in held_out {
            let Some(scores) = scores.iter().map(|scores| *scores.get(position)?).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let subject = *subjects.entry(trial.subject()).or_insert(by_subject.len());
            by_subject.resize(by_subject.len().max(subject + 1), vec![0.0; fits.len()]);
            by_subject[subject].iter_mut().zip(scores).for_each(|(sum, score)| *sum += score);
            trials += 1;
        }
    }
    if trials == 0 {
        return Err(Error::Data(format!("{} held out no trials; fit the even or the odd ones only", first.0)));
    }
    let log_likelihoods: Vec<f64> = (0..fits.len()).map(|fit| by_subject.iter().map(|sums| sums[fit]).sum()).collect();
    let pairs = (0..fits.len()).flat_map(|a| (a + 1..fits.len()).map(move |b| (a, b)));
    let ordered = pairs.map(|(a, b)| if log_likelihoods[a] >= log_likelihoods[b] { (a, b) } else { (b, a) });
    let differences = ordered.map(|(better, worse)| difference(better, worse, &by_subject, seed)).collect();
    Ok(Comparison { trials, subjects: by_subject.len(), log_likelihoods, differences })
}

/// A fit's log-likelihood of each trial in the `wanted` data set, if it can stand beside the `first`.
fn scores_in<'a>(
    fit: (&str, &'a Fit),
    first: (&str, &Fit),
    wanted: &Fingerprint,
    datasets: usize,
) -> Result<&'a [Option<f64>]> {
    let refusal = |how: &str, cure: &str| Error::Data(format!("{} and {} {how}; {cure}", first.0, fit.0));
    let place = |fit: &Fit| {
        fit.datasets.iter().position(|known| known.has_trials_of(wanted)).filter(|_| fit.datasets.len() == datasets)
    };
    let cells = |fit: &Fit| {
        let name = &fit.datasets[place(fit)?].name;
        let mut scores = fit.groups.iter().flat_map(|group| &group.datasets).filter(|scores| scores.name == *name);
        scores.find_map(|scores| Some((scores.test?.cells, scores.is_given_gaze)))
    };
    let scores = place(fit.1).and_then(|place| fit.1.trial_log_likelihoods.get(place));
    let scores = scores.ok_or_else(|| refusal("are fits of different data", "fit both to the same files"))?;
    if fit.1.trained_on() != first.1.trained_on() {
        return Err(refusal("held out different trials", "fit both to the same half"));
    }
    if cells(fit.1).zip(cells(first.1)).is_some_and(|(own, other)| own.1 != other.1) {
        return Err(refusal(
            "differ in whether they are given the gaze",
            "compare them after Fit::rescored_given_gaze",
        ));
    }
    if cells(fit.1).zip(cells(first.1)).is_some_and(|(own, other)| own != other) {
        return Err(refusal("were scored on different summaries", "give both models the same one"));
    }
    Ok(scores)
}

/// The gap between two fits, from every subject's sum for each fit.
pub(crate) fn difference(better: usize, worse: usize, by_subject: &[Vec<f64>], seed: u64) -> Difference {
    let gaps: Vec<f64> = by_subject.iter().map(|sums| sums[better] - sums[worse]).collect();
    let rng = &mut SimRng::new(seed);
    let resampled: Moments =
        (0..BOOTSTRAPS).map(|_| gaps.iter().map(|_| gaps[rng.index(gaps.len())]).sum::<f64>()).collect();
    Difference {
        better,
        worse,
        mean: gaps.iter().sum(),
        se: (gaps.len() > 1).then(|| resampled.variance().sqrt()),
        subjects_better: gaps.iter().filter(|&&gap| gap > 0.0).count(),
    }
}
