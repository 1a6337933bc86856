//! A likelihood whose peak is a narrow, curved ridge, as that of `beta` and `switch_cost` is.

use metamdp::{
    Dataset, Estimate, Fixation, Result, SimRng, Simulator, Subset, Trial,
    data::Workspace,
    fit::{FitSettings, Fitting, Model, Parameter, Summary},
    simulate_like,
};
use statrs::distribution::{Continuous, ContinuousCDF, Normal};
use std::sync::Arc;

const NOISE: f64 = 2.0;
const TRIALS: usize = 10;
const TRUTH: [f64; 4] = [0.7, 1.2, 0.0, 0.0];

/// A trial is four looks, whose log lengths are normal. Only the first tells of `along`, so its posterior is normal.
struct Ridge;

struct Looks([f64; 4]);

fn log_medians(values: &[f64]) -> [f64; 4] {
    [values[0], 3.0 * (values[1] - 2.0 * values[0].tanh()), values[2], values[3]]
}

impl Model for Ridge {
    fn parameters(&self) -> Vec<Parameter> {
        ["along", "across", "third", "fourth"].map(|name| Parameter::new(name, -5.0, 5.0)).into()
    }

    fn simulator(&self, values: &[f64], _: &Dataset, _: u64) -> Result<Box<dyn Simulator>> {
        Ok(Box::new(Looks(log_medians(values))))
    }

    fn exact_log_likelihood(&self, values: &[f64], trial: &Trial) -> Option<f64> {
        let errors = trial.fixations().iter().zip(log_medians(values)).map(|(look, own)| look.duration_ms.ln() - own);
        Some(-0.5 * errors.map(|error| (error / NOISE).powi(2)).sum::<f64>())
    }
}

impl Simulator for Looks {
    fn simulate(&self, ratings: &[f64], count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        let rng = &mut SimRng::new(seed);
        (0..count).try_for_each(|_| {
            let look = |turn: usize| Fixation::new(turn % 2, (self.0[turn] + NOISE * rng.normal()).exp());
            Trial::new(ratings, 0, (0..4).map(look)).map(|trial| each(&trial))
        })
    }
}

fn study(looks: &Looks, subjects: usize, seed: u64) -> Dataset {
    let blank = |at: usize| Trial::new(&[1.0, 2.0], 0, []).unwrap().labelled(format!("s{}", at / TRIALS), at as i64);
    simulate_like(looks, &Dataset::new("ridge", (0..subjects * TRIALS).map(blank).collect()).unwrap(), 1, seed).unwrap()
}

#[test]
fn each_subjects_posterior_follows_the_crest() {
    let datasets = [study(&Looks(log_medians(&TRUTH)), 8, 1)];
    let settings = FitSettings::new(1).trials(Subset::All).by("subject").simulations(1);
    let fit = Fitting::new(&Ridge, &datasets, settings).unwrap().run(&Workspace::in_memory()).unwrap();

    let (sd, mut squares) = (NOISE / (TRIALS as f64).sqrt(), [0.0; 2]);
    for (group, (_, trials)) in fit.groups.iter().zip(datasets[0].by_subject()) {
        let expected = Estimate::of(trials.iter().map(|trial| trial.fixations()[0].duration_ms.ln())).mean;
        squares[0] += ((group.estimates[0].mean - expected) / sd).powi(2);
        squares[1] += (group.estimates[0].sd / sd).ln().powi(2);
    }
    // A polynomial that follows the slopes too misses each by over a third.
    let [of_means, of_sds] = squares.map(|sum| (sum / fit.groups.len() as f64).sqrt());
    assert!(of_means < 0.25 && of_sds < 0.2, "means are off by {of_means} sd, and sds by {of_sds} of themselves");
}

#[test]
fn each_subjects_score_in_a_hierarchy_is_their_likelihood_over_the_population() {
    let own = |subject: usize| {
        let along = 0.6 * subject as f64 - 2.0;
        let trials = study(&Looks(log_medians(&[along, 0.5 * along.cos(), 0.0, 0.0])), 8, subject as u64);
        trials.trials()[subject * TRIALS..][..TRIALS].to_vec()
    };
    let (datasets, out) =
        ([Dataset::new("ridge", (0..8).flat_map(own).collect()).unwrap()], tempfile::tempdir().unwrap());
    let settings = FitSettings::new(1).trials(Subset::All).hierarchical(true).simulations(1).draws(100);
    let fitting = Fitting::new(&Ridge, &datasets, settings.fix("third", 0.0).fix("fourth", 0.0)).unwrap();
    let fit = fitting.run(&Workspace::open(out.path(), &fitting.record(), None).unwrap()).unwrap();
    let (draws, scores) = (fit.draws.unwrap(), std::fs::read_to_string(out.path().join("subject_log_likelihood.csv")));

    let (normal, mut errors) = (Normal::standard(), Vec::new());
    for (draw, row) in scores.unwrap().lines().skip(1).enumerate().step_by(10) {
        let value = |name: &str, z: f64| {
            let of = |name: &str| f64::from(draws.of(name).unwrap()[draw]);
            (of(name) + z * of(&format!("{name}_between_subjects"))).clamp(-5.0, 5.0)
        };
        let grid = || (-40..=40).map(|step| f64::from(step) / 10.0);
        for (score, trials) in row.split(',').skip(2).zip(datasets[0].trials().chunks(TRIALS)) {
            let at = |x: f64, y: f64| {
                let values = [value("along", x), value("across", y), 0.0, 0.0];
                let own: f64 = trials.iter().filter_map(|trial| Ridge.exact_log_likelihood(&values, trial)).sum();
                own.exp() * normal.pdf(x) * normal.pdf(y) / 100.0
            };
            let exact: f64 = grid().flat_map(|x| grid().map(move |y| at(x, y))).sum();
            errors.push(score.parse::<f64>().unwrap() - exact.ln());
        }
    }
    // Leaving a subject out weighs each draw by the inverse of their likelihood, so one far too low would decide it.
    let of_inverse = Estimate::of(errors.iter().map(|error| (-error).exp())).mean;
    assert!((of_inverse - 1.0).abs() < 0.15 && errors.iter().all(|&error| error > -2.0), "{of_inverse}: {errors:?}");
}

/// The same ridge, but far flatter, and known only by simulation. Like a search for policies, each simulator has luck of
/// its own, and more of it the further along the ridge.
struct LuckyRidge;

/// Whether each look is short, middling or long.
struct Lengths;

const FLATNESS: f64 = 0.2;
const EDGES: [f64; 2] = [-1.2, 1.2];

fn lucky_looks(values: &[f64], luck: f64) -> Looks {
    let [along, across, third, fourth] = log_medians(values);
    Looks([FLATNESS * along, across + 0.04 * (1.5 + along.tanh()) * luck, third, fourth])
}

fn length(look: &Fixation) -> usize {
    EDGES.iter().filter(|&&edge| look.duration_ms.ln() > edge).count()
}

impl Summary for Lengths {
    fn cells(&self) -> usize {
        81
    }

    fn cell(&self, trial: &Trial) -> usize {
        trial.fixations().iter().fold(0, |cell, look| 3 * cell + length(look))
    }
}

impl Model for LuckyRidge {
    fn parameters(&self) -> Vec<Parameter> {
        let ranges = [("along", -2.0, 3.0), ("across", -1.0, 3.0), ("third", -1.0, 1.0), ("fourth", -1.0, 1.0)];
        ranges.map(|(name, low, high)| Parameter::new(name, low, high)).into()
    }

    fn simulator(&self, values: &[f64], _: &Dataset, seed: u64) -> Result<Box<dyn Simulator>> {
        Ok(Box::new(lucky_looks(values, SimRng::new(seed).normal())))
    }

    fn summary(&self, _: &Dataset) -> Option<Arc<dyn Summary>> {
        Some(Arc::new(Lengths))
    }
}

/// The mean and sd of `along`, given the lengths of the first looks.
fn exact_posterior(dataset: &Dataset) -> [f64; 2] {
    let density = |along: f64| {
        let [short, not_long] = EDGES.map(|edge| Normal::new(FLATNESS * along, NOISE).unwrap().cdf(edge));
        let chances = [short, not_long - short, 1.0 - not_long];
        dataset.trials().iter().map(|trial| (3.0 * chances[length(&trial.fixations()[0])]).ln()).sum::<f64>().exp()
    };
    let grid = Vec::from_iter((-100..=100).map(|step| 0.05 * f64::from(step)).map(|along| (along, density(along))));
    let [total, sum, squares] =
        [0, 1, 2].map(|power| grid.iter().map(|(along, own)| along.powi(power) * own).sum::<f64>());
    [sum / total, (squares / total - (sum / total).powi(2)).sqrt()]
}

#[test]
fn neither_luck_nor_few_points_narrow_or_move_the_posterior_along_a_flat_ridge() {
    let (seeds, mut squares) = (4, [0.0; 2]);
    for seed in 0..seeds {
        let datasets = [study(&lucky_looks(&TRUTH, 0.0), 100, seed)];
        let settings = FitSettings::new(seed).trials(Subset::All).simulations(4000).points(240).draws(250);
        let fit = Fitting::new(&LuckyRidge, &datasets, settings).unwrap().run(&Workspace::in_memory()).unwrap();
        let ([mean, sd], along) = (exact_posterior(&datasets[0]), &fit.groups[0].estimates[0]);
        squares[0] += ((along.mean - mean) / sd).powi(2);
        squares[1] += (along.sd / sd).ln().powi(2);
    }
    // A polynomial alone misses by about 2 and 1.
    let [of_means, of_sds] = squares.map(|sum| (sum / seeds as f64).sqrt());
    assert!(of_means < 0.8 && of_sds < 0.55, "means are off by {of_means} sd, and sds by {of_sds} of themselves");
}
