//! GLAM for the subjects of one data set: the race and their lapses, to simulate and to score.

use super::{Glam, race::Race};
use crate::{
    error::{Error, Result},
    fit::{Observation, Scorer, Simulation, Values},
    math::stats::Estimate,
    rng::SimRng,
    trial::{Dataset, Simulator, Trial},
};
use std::collections::HashMap;

/// The share of trials that end in any item, at any time in the range of the subject's.
const LAPSES: f64 = 0.05;
/// That range in seconds, where the data give none.
const USUAL_RANGE: [f64; 2] = [0.5, 5.0];
/// How much of their density lapses keep just outside the range, so that no time is impossible.
const STRAY: f64 = 1e-4;
/// Where a trial has no gaze, shares are drawn from a Dirichlet with this weight for each item.
const EVENNESS: f64 = 4.0;

/// The range of each subject's times in seconds, and that of all for anyone else.
pub(super) struct Ranges {
    own: HashMap<String, [f64; 2]>,
    all: [f64; 2],
}

impl Ranges {
    pub fn of(dataset: &Dataset) -> Self {
        let range = |trials: &mut dyn Iterator<Item = &Trial>| {
            let widen = |[low, high]: [f64; 2], time: f64| [low.min(time), high.max(time)];
            let times = trials.map(seconds).filter(|&time| time > 0.0);
            Some(times.fold([f64::INFINITY, 0.0], widen)).filter(|[low, high]| low < high)
        };
        let of_subject =
            |(subject, trials): (&str, Vec<&Trial>)| Some((subject.to_owned(), range(&mut trials.into_iter())?));
        Self {
            own: dataset.by_subject().into_iter().filter_map(of_subject).collect(),
            all: range(&mut dataset.trials().iter()).unwrap_or(USUAL_RANGE),
        }
    }

    fn around(&self, trial: &Trial) -> [f64; 2] {
        self.own.get(trial.subject()).copied().unwrap_or(self.all)
    }
}

pub(super) fn seconds(trial: &Trial) -> f64 {
    trial.time_ms() / 1000.0
}

fn shares(trial: &Trial) -> Vec<f64> {
    (0..trial.ratings().len()).map(|item| trial.gaze_share(item)).collect()
}

pub(super) struct Responder {
    pub model: Glam,
    pub race: Race,
    pub ranges: Ranges,
}

impl Responder {
    fn respond(&self, design: &Trial, count: usize, rng: &mut SimRng, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        let (ratings, [low, high], mut gaze) = (design.ratings(), self.ranges.around(design), shares(design));
        let (is_blind, mut drifts) = (gaze.iter().all(|&share| share == 0.0), Vec::new());
        for repeat in 0..count {
            if is_blind {
                gaze.fill_with(|| rng.gamma(EVENNESS, 1.0));
                let total: f64 = gaze.iter().sum();
                gaze.iter_mut().for_each(|share| *share /= total);
            }
            if is_blind || repeat == 0 {
                drifts = self.race.drifts(&self.model.items(ratings, &gaze)).collect();
            }
            let (choice, time) = match rng.uniform() < LAPSES {
                true => (rng.index(ratings.len()), low + (high - low) * rng.uniform()),
                false => self.race.run(&drifts, rng),
            };
            each(&Trial::from_shares(ratings, choice, &gaze, 1000.0 * time)?);
        }
        Ok(())
    }
}

impl Simulator for Responder {
    fn simulate(&self, ratings: &[f64], count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        self.answer(&[&Trial::new(ratings, 0, [])?], count, seed, each)
    }

    fn answer(&self, design: &[&Trial], repeats: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        let rng = &mut SimRng::new(seed);
        design.iter().try_for_each(|trial| self.respond(trial, repeats, rng, each))
    }
}

/// GLAM's own likelihood: the density, a second, of each trial's choice and time.
pub(super) struct Density {
    model: Glam,
    ranges: Ranges,
    responses: Vec<Response>,
}

struct Response {
    items: Vec<(f64, f64)>,
    choice: usize,
    time: f64,
    lapse_density: f64,
}

impl Density {
    pub fn new(model: Glam, dataset: &Dataset) -> Self {
        Self { model, ranges: Ranges::of(dataset), responses: Vec::new() }
    }
}

impl Scorer for Density {
    fn method(&self) -> &str {
        "race"
    }

    fn add(&mut self, observation: Observation<'_>) -> Result<usize> {
        let Observation::Choice(trial) = observation else {
            return Err(Error::Unsupported("GLAM scores only whole trials with a choice".into()));
        };
        let (time, [low, high]) = (seconds(trial), self.ranges.around(trial));
        let outside = (low - time).max(time - high) / (high - low);
        let share = if outside > 0.0 { STRAY / (1.0 + outside).powi(2) } else { 1.0 };
        self.responses.push(Response {
            items: self.model.items(trial.ratings(), &shares(trial)),
            choice: trial.choice(),
            time,
            lapse_density: share / (trial.ratings().len() as f64 * (high - low)),
        });
        Ok(self.responses.len() - 1)
    }

    fn score(&self, settings: &[Values], _: Simulation) -> Result<Vec<Vec<Estimate>>> {
        let at = |values: &Values| {
            let race = self.model.race(values)?;
            let score = |own: &Response| {
                let decided = race.density(&own.items, own.choice, own.time);
                Estimate::new(((1.0 - LAPSES) * decided + LAPSES * own.lapse_density).ln(), 0.0)
            };
            Ok(self.responses.iter().map(score).collect())
        };
        settings.iter().map(at).collect()
    }
}
