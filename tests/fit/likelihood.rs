//! Summaries, and the two ways to estimate their probabilities.

use crate::{glancing::Glancer, study::glances};
use approx::assert_abs_diff_eq;
use metamdp::{
    Dataset, Fixation, Subset, Trial,
    fit::{Bins, Likelihood, OptimalSampling, SamplingParameters, Summary, simulated_dataset},
    simulate_like,
};
use std::{collections::HashSet, sync::Arc};

fn trial(ratings: &[f64], choice: usize, looks: &[(usize, f64)]) -> Trial {
    Trial::new(ratings, choice, looks.iter().map(|&(item, duration)| Fixation::new(item, duration))).unwrap()
}

#[test]
fn a_cell_depends_on_the_ranks_of_items_and_not_on_their_positions() {
    let bins = Bins::of(&glances(3, 5, 1));
    let cell = |ratings: [f64; 3], choice, [first, second]: [usize; 2]| {
        bins.cell(&trial(&ratings, choice, &[(first, 700.0), (second, 500.0)]))
    };
    assert_eq!(cell([7.0, 5.0, 1.0], 0, [0, 1]), cell([1.0, 7.0, 5.0], 1, [1, 2]));
    assert_ne!(cell([7.0, 5.0, 1.0], 0, [0, 1]), cell([7.0, 5.0, 1.0], 1, [0, 1]));
    assert_ne!(cell([7.0, 5.0, 1.0], 0, [0, 1]), cell([7.0, 5.0, 1.0], 0, [0, 2]));
    assert_eq!(cell([5.0, 5.0, 1.0], 0, [0, 1]), cell([7.0, 5.0, 1.0], 0, [0, 1]), "ties go by position");
}

#[test]
fn the_summary_of_many_items_has_a_fixed_size() {
    let [nine, many] = [9, 36].map(|items| glances(items, 2, 1));
    for dataset in [nine, many] {
        let bins = Bins::of(&dataset);
        let used: HashSet<usize> = dataset.trials().iter().map(|trial| bins.cell(trial)).collect();
        assert!(bins.cells() <= 180 && used.len() > 20 && used.iter().all(|&cell| cell < bins.cells()));
    }
}

#[test]
fn tied_quantiles_give_fewer_cells_and_a_finite_score() {
    let alike = (0..20).map(|id| trial(&[id as f64, 3.0], 0, &[(0, 400.0)]).labelled("s", id)).collect();
    let dataset = Dataset::new("alike", alike).unwrap();
    assert_eq!(Bins::of(&dataset).time_edges(), [400.0]);
    let likelihood = Likelihood::new(&dataset, Subset::All).unwrap();
    let score = likelihood.score(&likelihood.simulate(&Glancer { noise: 3.0, threshold: 4.0 }, 200, 1).unwrap());
    // The simulator always looks at both items, so every trial is a lapse.
    assert_eq!(score.epsilon, 0.5);
    assert_abs_diff_eq!(score.log_likelihood, score.baseline + 20.0 * 0.5_f64.ln(), epsilon = 1e-9);
}

struct ChoseFirst;

impl Summary for ChoseFirst {
    fn cells(&self) -> usize {
        2
    }

    fn cell(&self, trial: &Trial) -> usize {
        usize::from(trial.choice() == 0)
    }
}

#[test]
fn a_summary_of_ones_own_gets_the_simulators_frequency() {
    let dataset = Dataset::new("one", vec![trial(&[1.0, 0.0], 0, &[])]).unwrap();
    let likelihood = Likelihood::with_summary(&dataset, Subset::All, Arc::new(ChoseFirst)).unwrap();
    // One glance each decides, so the first item wins with probability Φ(1/√2).
    let probabilities = likelihood.simulate(&Glancer { noise: 1.0, threshold: 0.0 }, 40_000, 1).unwrap();
    assert_abs_diff_eq!(probabilities[0], 0.760_25, epsilon = 4.0 * (0.76_f64 * 0.24 / 40_000.0).sqrt());
    assert!(!likelihood.can_reweight());
}

#[test]
fn reweighted_and_direct_probabilities_agree_within_sampling_error() {
    const SIMULATIONS: usize = 20_000;
    for items in [2, 3] {
        let people = simulated_dataset(items, 1).unwrap();
        let extremes = [[0.0, 0.0, 0.0], [10.0, 10.0, 10.0], [0.0, 10.0, 1.0], [3.0, 4.0, 2.0], [7.0, 2.0, 2.0]];
        let design =
            people.with_trials(extremes.iter().map(|ratings| trial(&ratings[..items], 0, &[])).collect()).unwrap();
        for prior_bias in [0.0, 1.0] {
            let mut parameters = SamplingParameters::PUBLISHED;
            parameters.prior_bias = prior_bias;
            let agent = OptimalSampling::new().effort(0.1).agent(parameters, &people, 2).unwrap();
            let dataset = simulate_like(&agent, &design, 60, 3).unwrap();
            let likelihood = Likelihood::new(&dataset, Subset::All).unwrap();
            let direct = likelihood.simulate(&agent, SIMULATIONS, 4).unwrap();
            let reweighted = likelihood.reweight(&agent, SIMULATIONS, 5).unwrap();

            let mut seen = HashSet::new();
            let pairs = direct.iter().zip(&reweighted).filter(|&(p, q)| seen.insert((p.to_bits(), q.to_bits())));
            let squares: Vec<f64> = pairs
                .map(|(p, q)| (p - q).powi(2) / ((p + q) * (1.0 - (p + q) / 2.0) / SIMULATIONS as f64))
                .filter(|square| square.is_finite())
                .collect();
            let mean = squares.iter().sum::<f64>() / squares.len() as f64;
            // Equal precision gives 1. The bank is as precise on average, and less so for the most extreme set.
            assert!(squares.len() > 50 && mean < 2.0, "{items} items, prior bias {prior_bias}: mean z² {mean}");
        }
    }
}
