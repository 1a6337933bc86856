//! Each subject's panels and slopes, and how many subjects show each effect.

use super::{
    Measure, Panel, Series, Study,
    measure::{Effect, Predictor, READING_MS, Response},
    regression::{Credible, Regression},
    study::Sample,
};
use crate::{
    error::Result,
    files::{Cell, Table},
    observer::Progress,
    parallel,
    trial::{Trial, TrialSummary},
};
use std::ops::RangeInclusive;

/// Only so many subjects of a data set get panels, which keeps the page small enough to open.
pub(super) const MAX_DRAWN: usize = 100;
const BAND_POINTS: u32 = 16;

pub(super) struct Subject<'a> {
    pub name: &'a str,
    pub trials: usize,
    pub panels: Vec<Panel>,
    /// For each of [`Measure::all`], the person's slope and then each model's, where there is one.
    slopes: Vec<Vec<Option<Credible>>>,
}

/// Advances `progress` by a step for each trial and measure.
pub(super) fn analyse<'a>(study: &'a Study, seed: u64, progress: &Progress) -> Result<Vec<Subject<'a>>> {
    let analyse = |(index, (name, sample)): (usize, (_, Sample))| {
        let mut subject = Subject { name, trials: sample.people.len(), panels: Vec::new(), slopes: Vec::new() };
        let trials = sample.people.len() + sample.models.iter().map(|model| model.1.len()).sum::<usize>();
        for measure in Measure::all() {
            let fits = regressions(measure, &sample);
            subject.slopes.push(fits.iter().map(|fit| fit.as_ref().map(Regression::slope)).collect());
            if index < MAX_DRAWN {
                subject.panels.extend(panel(measure, &sample, &fits, seed));
            }
            progress.advance(trials as u64)?;
        }
        Ok(subject)
    };
    parallel::try_map(study.by_subject().into_iter().enumerate(), analyse)
}

/// The person's fit, then each model's. Few relations are straight, so slopes compare only over the same x:
/// a model is fitted within the person's range.
fn regressions(measure: &Measure, sample: &Sample) -> Vec<Option<Regression>> {
    let observed = sample.people.iter().flat_map(|trial| measure.observations(trial));
    let (low, high) = observed.fold((f64::MAX, f64::MIN), |(low, high), (x, _)| (low.min(x), high.max(x)));
    let series = std::iter::once(&sample.people[..]).chain(measure.simulated_in(sample));
    series.map(|trials| regress(measure, trials, low..=high)).collect()
}

fn regress(measure: &Measure, trials: &[&Trial], range: RangeInclusive<f64>) -> Option<Regression> {
    measure.effect?;
    let observations = trials.iter().flat_map(|trial| measure.observations(trial));
    let points: Vec<_> = observations.filter(|(x, _)| range.contains(x) && measure.is_on_trend(*x)).collect();
    match (measure.x.0, measure.y.0) {
        // The readings within a fixation repeat each other, so on average they count as one observation.
        (Predictor::Clock, _) => {
            let summary = TrialSummary::of(trials.iter().copied());
            Regression::logistic(
                &points,
                (READING_MS * summary.mean_fixations.unwrap_or(0.0) / summary.mean_total_fixation_ms).min(1.0),
            )
        }
        (_, Response::Probability) => Regression::logistic(&points, 1.0),
        _ => Regression::linear(&points),
    }
}

/// The person's binned means under each of the `fits`, or the group's kind of panel where the person has no fit.
fn panel(measure: &Measure, sample: &Sample, fits: &[Option<Regression>], seed: u64) -> Option<Panel> {
    if fits[0].is_none() {
        return measure.binned_panel(measure.title, sample, seed);
    }
    let curves = measure.curves(sample, seed);
    let is_trend = |x: f64| measure.is_on_trend(x);
    let mut centres = curves.first()?.iter().filter(|bin| bin.observations > 0.0 && is_trend(bin.x)).map(|bin| bin.x);
    let first = centres.next()?;
    let last = centres.next_back().unwrap_or(first);
    let band = |name: &str, fit: &Option<Regression>| {
        let grid = (0..=BAND_POINTS).map(|index| first + (last - first) * f64::from(index) / f64::from(BAND_POINTS));
        let points = grid.filter_map(|x| fit.as_ref().map(|fit| fit.at(x)).map(|y| (x, y.mean, y.low, y.high)));
        Series::band(name, points)
    };
    let means = Series::scatter(sample.label, curves[0].iter().map(|bin| (bin.x, bin.y)));
    let mut panel =
        measure.empty_panel(measure.title, sample).with(band(sample.label, &fits[0]).black()).with(means.black());
    for (((model, _), fit), curve) in sample.models.iter().zip(&fits[1..]).zip(&curves[1..]) {
        panel = panel.with(band(&model.name, fit).coloured(model.colour));
        if let Some(off_trend) = curve.iter().find(|bin| !is_trend(bin.x)) {
            panel = panel.with(Series::scatter(&model.name, [(off_trend.x, off_trend.y)]).coloured(model.colour));
        }
    }
    Some(panel)
}

/// Every slope with its 95% credible interval.
pub(super) fn slopes(study: &Study, subjects: &[Subject]) -> Table {
    let mut table = Table::new(["subject", "measure", "series", "slope", "low", "high"]);
    for subject in subjects {
        for (measure, slopes) in Measure::all().zip(&subject.slopes) {
            for (series, slope) in study.names().zip(slopes) {
                let Some(Credible { mean, low, high }) = *slope else { continue };
                let names = [subject.name, measure.name(), series].map(Cell::from);
                table.push(names.into_iter().chain([mean, low, high].map(Cell::from)));
            }
        }
    }
    table
}

/// How many subjects have a slope, how many of those go the expected way, and how many do so over their
/// whole credible interval.
#[derive(Clone, Copy, Default)]
pub(super) struct Prevalence {
    pub fitted: usize,
    pub showing: usize,
    pub credibly: usize,
}

/// Each effect that some person could be fitted for, in words, with its prevalence in the people and each model.
pub(super) fn effects(subjects: &[Subject]) -> Vec<(&'static Measure, &'static str, Vec<Prevalence>)> {
    let count = |(index, measure): (usize, &'static Measure)| {
        let (sign, claim) = match measure.effect? {
            Effect::Rises(claim) => (1.0, claim),
            Effect::Falls(claim) => (-1.0, claim),
        };
        let mut counts = vec![Prevalence::default(); subjects.first()?.slopes[index].len()];
        for (series, slope) in subjects.iter().flat_map(|subject| subject.slopes[index].iter().enumerate()) {
            let (count, Some(slope)) = (&mut counts[series], slope) else { continue };
            count.fitted += 1;
            count.showing += usize::from(sign * slope.mean > 0.0);
            count.credibly += usize::from(sign * slope.low > 0.0 && sign * slope.high > 0.0);
        }
        (counts[0].fitted > 0).then_some((measure, claim, counts))
    };
    Measure::all().enumerate().filter_map(count).collect()
}
