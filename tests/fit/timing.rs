//! A model whose estimates have closed forms: a trial is one look, whose length is log-normal.

use metamdp::{
    Dataset, Fixation, Result, SimRng, Simulator, Trial,
    data::Workspace,
    fit::{Fit, FitSettings, Fitting, Model, Parameter},
};

pub const SCATTER: f64 = 0.5;

pub struct Timing;

struct Timer {
    median_ms: f64,
    scatter: f64,
}

impl Model for Timing {
    fn parameters(&self) -> Vec<Parameter> {
        vec![
            Parameter::new("median_ms", 500.0, 4000.0).with_limits(1.0, 1e6).with_default(1000.0),
            Parameter::new("scatter", 0.2, 1.2).with_limits(0.01, 10.0).with_default(SCATTER),
        ]
    }

    fn simulator(&self, values: &[f64], _: &Dataset, _: u64) -> Result<Box<dyn Simulator>> {
        Ok(Box::new(Timer { median_ms: values[0], scatter: values[1] }))
    }

    fn exact_log_likelihood(&self, values: &[f64], trial: &Trial) -> Option<f64> {
        Some(-0.5 * ((trial.total_fixation_ms() / values[0]).ln() / values[1]).powi(2) - values[1].ln())
    }
}

impl Simulator for Timer {
    fn simulate(&self, ratings: &[f64], count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        let rng = &mut SimRng::new(seed);
        (0..count).try_for_each(|_| {
            look(ratings, self.median_ms * (self.scatter * rng.normal()).exp()).map(|trial| each(&trial))
        })
    }
}

fn look(ratings: &[f64], duration_ms: f64) -> Result<Trial> {
    Trial::new(ratings, 0, [Fixation::new(0, duration_ms)])
}

/// Subjects whose log medians have this `spread`. Every other pair of trials is in the phase "late", where they take
/// `ratio` times as long, and every other subject is in the cohort "old".
pub fn timed(subjects: usize, trials: i64, median_ms: f64, spread: f64, ratio: f64) -> Dataset {
    let (rng, mut all) = (&mut SimRng::new(1), Vec::new());
    for subject in 0..subjects {
        let own_ms = median_ms * (spread * rng.normal()).exp();
        for id in 0..trials {
            let (phase, factor) = if id % 4 < 2 { ("early", 1.0) } else { ("late", ratio) };
            let trial = look(&[1.0, 2.0], own_ms * factor * (SCATTER * rng.normal()).exp()).unwrap();
            let conditions = [phase, ["old", "young"][subject % 2], &format!("s{subject}"), "one"].map(String::from);
            all.push(trial.labelled(format!("s{subject}"), id).with_conditions(conditions));
        }
    }
    Dataset::with_conditions("timed", ["phase", "cohort", "code", "site"].map(String::from).into(), all).unwrap()
}

/// All trials, and a rough final score.
pub fn settings() -> FitSettings {
    FitSettings::new(1).trials(metamdp::Subset::All).simulations(400)
}

pub fn fit(dataset: &Dataset, settings: FitSettings) -> Fit {
    Fitting::new(&Timing, std::slice::from_ref(dataset), settings).unwrap().run(&Workspace::in_memory()).unwrap()
}

/// Each subject's mean log time over the trials that pass `test`.
pub fn log_means(dataset: &Dataset, test: impl Fn(&Trial) -> bool) -> Vec<f64> {
    let mean = |trials: Vec<&Trial>| {
        metamdp::Estimate::of(
            trials.into_iter().filter(|trial| test(trial)).map(|trial| trial.total_fixation_ms().ln()),
        )
        .mean
    };
    dataset.by_subject().into_iter().map(|(_, trials)| mean(trials)).collect()
}
