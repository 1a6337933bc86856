//! A likelihood whose peak is a narrow, curved ridge, as that of `beta` and `switch_cost` is.

use metamdp::{
    Dataset, Estimate, Fixation, Result, SimRng, Simulator, Subset, Trial,
    data::Workspace,
    fit::{FitSettings, Fitting, Model, Parameter},
    simulate_like,
};

const NOISE: f64 = 2.0;
const TRIALS: usize = 10;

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

#[test]
fn each_subjects_posterior_follows_the_crest() {
    let blank = |at: usize| Trial::new(&[1.0, 2.0], 0, []).unwrap().labelled(format!("s{}", at / TRIALS), at as i64);
    let design = Dataset::new("ridge", (0..8 * TRIALS).map(blank).collect()).unwrap();
    let datasets = [simulate_like(&Looks(log_medians(&[0.7, 1.2, 0.0, 0.0])), &design, 1, 1).unwrap()];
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
