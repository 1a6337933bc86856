//! Behavioural measures: from trials to binned tables, for people and models alike.

mod bins;
mod catalogue;
mod curve;
mod observe;

pub(super) use bins::EqualBins;
pub(super) use catalogue::GROUPS;
pub(super) use curve::MIN_SUBJECTS;
pub(super) use observe::READING_MS;

use super::{Panel, Series, Study, study::Sample};
use crate::{
    error::{Error, Result},
    files::{Cell, Table},
    trial::{Gaze, Trial},
};
use curve::{Curve, Tally};

/// One relation between choices, ratings and fixations, such as P(left chosen) against the left item's
/// relative rating. "Relative" is an item's value less the mean of the others'. Beyond three items, a measure
/// of the left item takes each item in turn.
///
/// ```
/// use metamdp::report::{Measure, Study};
/// use metamdp::{Dataset, Trial};
/// let trials = vec![Trial::new(&[5.0, 3.0], 0, [])?, Trial::new(&[2.0, 3.0], 1, [])?];
/// let choice = Measure::named("choice")?;
/// assert_eq!(choice.observations(&trials[0]), [(2.0, 1.0)]);
/// println!("{}", choice.table(&Study::new(Dataset::new("people", trials)?), 1));
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Debug)]
pub struct Measure {
    name: &'static str,
    pub(super) title: &'static str,
    pub(super) caption: &'static str,
    /// The kind and label of each axis.
    pub(super) x: (Predictor, &'static str),
    pub(super) y: (Response, &'static str),
    needs: Needs,
    pub(super) effect: Option<Effect>,
    observe: fn(&Trial) -> Vec<(f64, f64)>,
}

/// The least that a trial must hold for a measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Needs {
    Shares,
    /// Shares that are its own, and were not given to a model.
    OwnShares,
    Totals,
    Sequence,
    SequenceOfThree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Predictor {
    Rating,
    Time,
    /// Time at readings through a trial, which are far from independent.
    Clock,
    Count,
    Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Response {
    Mean,
    Probability,
    /// The distribution of x, per thousand of its units.
    Density,
    /// The distribution of x, per unit.
    Frequency,
}

/// The slope that subjects are counted for, in words.
#[derive(Clone, Copy, Debug)]
pub(super) enum Effect {
    Rises(&'static str),
    Falls(&'static str),
}

/// The usual number of bins in a measure: of a group of subjects, and of one.
const GROUP_BINS: usize = 11;
const SUBJECT_BINS: usize = 6;

impl Measure {
    /// Every measure, in the order of the report.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        GROUPS.iter().flat_map(|group| group.1)
    }

    /// The measure of this [`name`](Self::name).
    pub fn named(name: &str) -> Result<&'static Self> {
        Self::all().find(|measure| measure.name == name).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            Error::parameter("measure", format!("must be one of {}, but is {name:?}", names.join(", ")))
        })
    }

    /// What it is called here and in the report's files.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The names of the measures that trials of so many `items` would give, if they held more than this `gaze`.
    pub fn left_out(gaze: Gaze, items: usize) -> Vec<&'static str> {
        let is_lost = |measure: &&Self| measure.applies(Gaze::Sequences, items) && !measure.applies(gaze, items);
        Self::all().filter(is_lost).map(Self::name).collect()
    }

    fn applies(&self, gaze: Gaze, items: usize) -> bool {
        match self.needs {
            Needs::Shares | Needs::OwnShares => true,
            Needs::Totals => gaze <= Gaze::Totals,
            Needs::Sequence => gaze == Gaze::Sequences,
            Needs::SequenceOfThree => gaze == Gaze::Sequences && items == 3,
        }
    }

    /// The `(x, y)` pairs that `trial` contributes, if any. A yes or no is 1 or 0; in a distribution of
    /// x, y is always 1.
    pub fn observations(&self, trial: &Trial) -> Vec<(f64, f64)> {
        if !self.applies(trial.gaze(), trial.ratings.len()) {
            return Vec::new();
        }
        let mut observations = (self.observe)(trial);
        observations.retain(|(x, y)| x.is_finite() && y.is_finite());
        observations
    }

    /// The measure for the people and each model: a row a bin, under `series`, `x` (the bin's centre), `y`,
    /// `low`, `high` and `observations`. It has no rows if the people's trials give no observation.
    ///
    /// The bins cover the middle 95% of the people's x. `low` and `high` are the people's 95% bootstrap
    /// interval, resampling subjects if there are at least ten, and otherwise trials.
    pub fn table(&self, study: &Study, seed: u64) -> Table {
        let mut table = Table::new(["series", "x", "y", "low", "high", "observations"]);
        for (name, curve) in study.names().zip(self.curves(&study.whole(), seed)) {
            for bin in curve {
                let numbers = [bin.x, bin.y, bin.low, bin.high, bin.observations];
                table.push([name.into()].into_iter().chain(numbers.map(Cell::from)));
            }
        }
        table
    }

    /// The [`table`](Self::table) as a panel, with the people in black; `None` if it has no rows.
    pub fn panel(&self, study: &Study, seed: u64) -> Option<Panel> {
        self.binned_panel(study.people().name(), &study.whole(), seed)
    }

    pub(super) fn binned_panel(&self, title: &str, sample: &Sample, seed: u64) -> Option<Panel> {
        let mut curves = self.curves(sample, seed).into_iter();
        let people = curves.next()?.into_iter().map(|bin| (bin.x, bin.y, bin.low, bin.high));
        let panel = self.empty_panel(title, sample).with(Series::intervals(sample.label, people).black());
        Some(sample.models.iter().zip(curves).fold(panel, |panel, ((model, _), curve)| {
            panel.with(Series::line(&model.name, curve.iter().map(|bin| (bin.x, bin.y))).coloured(model.colour))
        }))
    }

    pub(super) fn empty_panel(&self, title: &str, sample: &Sample) -> Panel {
        let has_left = sample.people[0].ratings.len() <= 3;
        let label = |label: &str| label.replace("left", if has_left { "left" } else { "item" });
        let panel = Panel::new(title, label(self.x.1), label(self.y.1));
        match (self.x.0, self.y.0) {
            (Predictor::Position, _) => {
                panel.x_ticks((1..).map(f64::from).zip(["1", "2", "3", "4", "5", "later", "final"]))
            }
            (_, Response::Density | Response::Frequency) => panel.y_including([0.0]),
            _ => panel,
        }
    }

    /// The people's curve, then each model's; none at all if the people give no observation.
    pub(super) fn curves(&self, sample: &Sample, seed: u64) -> Vec<Curve> {
        let Some(bins) = self.bins(sample) else { return Vec::new() };
        let tally = |trials: &[&Trial]| Tally::of(trials.iter().flat_map(|trial| self.observations(trial)), &bins);
        let units: Vec<Tally> = curve::resampling_units(&sample.people).iter().map(|unit| tally(unit)).collect();
        let models = self.simulated_in(sample).map(|trials| tally(trials).curve(self.y.0, &bins));
        std::iter::once(curve::bootstrap(&units, self.y.0, &bins, seed)).chain(models).collect()
    }

    /// Each model's trials, or none if they only repeat what this measures.
    pub(super) fn simulated_in<'a>(&self, sample: &'a Sample<'_>) -> impl Iterator<Item = &'a [&'a Trial]> {
        let of_gaze = self.needs == Needs::OwnShares;
        sample.models.iter().map(move |(model, trials)| if of_gaze && model.is_given_gaze { &[] } else { &trials[..] })
    }

    fn bins(&self, sample: &Sample) -> Option<EqualBins> {
        let values: Vec<f64> = sample.people.iter().flat_map(|trial| self.observations(trial)).map(|xy| xy.0).collect();
        let count = if sample.is_one_subject { SUBJECT_BINS } else { GROUP_BINS };
        let count = if matches!(self.y.0, Response::Density | Response::Frequency) { count * 3 / 2 } else { count };
        match self.x.0 {
            Predictor::Position => (!values.is_empty()).then(|| EqualBins::whole_numbers(1, observe::FINAL as usize)),
            Predictor::Rating => EqualBins::covering(values, count, None),
            Predictor::Count => EqualBins::covering(values, count, Some((0.0, 1.0))),
            // Models that sample every 100 ms would give jagged curves in bins of any other width.
            Predictor::Time => EqualBins::covering(values, count, Some((0.0, 100.0))),
            Predictor::Clock => EqualBins::covering(values, count, Some((50.0, 100.0))),
        }
    }

    /// Whether a fitted line should pass through `x`: anywhere but at the final fixations.
    pub(super) fn is_on_trend(&self, x: f64) -> bool {
        self.x.0 != Predictor::Position || x != observe::FINAL
    }
}
