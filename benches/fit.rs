//! The parts of a fit, on one thread and on simulated data of the size of the paper's.

use divan::Bencher;
use metamdp::{
    Dataset, SimRng, Subset, Trial,
    data::Workspace,
    fit::{Estimator, FitSettings, Fitting, Likelihood, OptimalSampling, SamplingParameters, simulated_dataset},
    sequence::ParticleFilter,
    simulate_like,
};
use std::sync::LazyLock;

/// The points of a search that one sample scores.
const POINTS: usize = 16;

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    divan::main();
}

/// Twice `trials` trials, of which the even ones are fitted. Continuous ratings make every set distinct.
fn study(items: usize, trials: usize, continuous: bool) -> Dataset {
    let (people, rng) = (simulated_dataset(items, 1).unwrap(), &mut SimRng::new(2));
    let copy = |(id, trial): (i64, &Trial)| {
        let jitter = |rating: &f64| rating + if continuous { rng.uniform() } else { 0.0 };
        Trial::new(&Vec::from_iter(trial.ratings().iter().map(jitter)), 0, [])
            .unwrap()
            .labelled(format!("s{}", id / 100), id)
    };
    let design =
        people.with_trials((0..).zip(people.trials().iter().cycle().take(2 * trials)).map(copy).collect()).unwrap();
    let agent = OptimalSampling::new().agent(SamplingParameters::PUBLISHED, &design, 3).unwrap();
    simulate_like(&agent, &design, 1, 4).unwrap()
}

fn both(times: usize, continuous: bool) -> [Dataset; 2] {
    [study(2, 1900 * times, continuous), study(3, 1500 * times, continuous)]
}

static BOTH: LazyLock<[Dataset; 2]> = LazyLock::new(|| both(1, false));

/// An item is a Sobol point: policies for both set sizes, then seven values of the prior bias.
fn sobol_points(bencher: Bencher, datasets: &[Dataset], settings: FitSettings) {
    let model = OptimalSampling::new();
    let fitting = Fitting::new(&model, datasets, settings.estimator(Estimator::BestPoints).points(POINTS)).unwrap();
    // The only shard does the points, and nothing after them.
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::open(&folder, &fitting.record(), "1/1".parse().ok()).unwrap();
    bencher.counter(POINTS).bench_local(|| workspace.until_round(|| fitting.run(&workspace)).unwrap());
}

#[divan::bench(sample_count = 1)]
fn points(bencher: Bencher) {
    sobol_points(bencher, &*BOTH, FitSettings::new(1));
}

#[divan::bench(sample_count = 1)]
fn points_by_subject(bencher: Bencher) {
    sobol_points(bencher, &*BOTH, FitSettings::new(1).by("subject"));
}

#[divan::bench(sample_count = 1)]
fn points_with_ten_times_the_trials(bencher: Bencher) {
    sobol_points(bencher, &both(10, false), FitSettings::new(1));
}

#[divan::bench(sample_count = 1)]
fn points_with_continuous_ratings(bencher: Bencher) {
    sobol_points(bencher, &both(1, true), FitSettings::new(1));
}

/// An item is one step of one particle.
#[divan::bench(args = [2, 3], sample_count = 3)]
fn sequences(bencher: Bencher, items: usize) {
    let dataset = &BOTH[items - 2];
    let agent = OptimalSampling::new().agent(SamplingParameters::PUBLISHED, dataset, 1).unwrap();
    let filter = ParticleFilter::new(agent.lapsing(0.01).unwrap()).unwrap();
    let work = |trial: &Trial| filter.score(filter.steps(trial).unwrap(), 2048, 2).unwrap().particle_steps;
    let follow = || dataset.trials()[..500].iter().map(work).sum::<u64>();
    bencher.counter(follow()).bench_local(follow);
}

/// The cell probabilities of three items at one setting, at the paper's precision, by either method.
#[divan::bench(args = ["reweight", "direct"], sample_count = 1)]
fn probabilities(bencher: Bencher, method: &str) {
    let agent = OptimalSampling::new().agent(SamplingParameters::PUBLISHED, &BOTH[1], 1).unwrap();
    let likelihood = Likelihood::new(&BOTH[1], Subset::Even).unwrap();
    bencher.bench_local(|| match method {
        "reweight" => likelihood.reweight(&agent, 50_000, 2).unwrap(),
        _ => likelihood.simulate(&agent, 50_000, 2).unwrap(),
    });
}
