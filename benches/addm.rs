//! The aDDM on one thread, and the report on all, with simulated trials. An item is a trial.

use divan::Bencher;
use metamdp::{
    Dataset, Simulator,
    addm::{Addm, FixationProcess, Parameters},
    fit::simulated_dataset,
    report::{Report, Study},
    simulate_like,
};

fn main() {
    divan::main();
}

/// The aDDM, and its own trials on a design like the paper's.
fn addm(items: usize) -> (Addm, Dataset) {
    let design = simulated_dataset(items, 1).unwrap();
    let addm = Addm::new(Parameters::PUBLISHED, FixationProcess::of(&design).unwrap());
    let trials = simulate_like(&addm, &design, 1, 2).unwrap();
    (addm, trials)
}

#[divan::bench(sample_count = 10)]
fn likelihood(bencher: Bencher) {
    let (_, dataset) = addm(2);
    let of_trial = |trial| Parameters::PUBLISHED.log_likelihood(trial).unwrap();
    bencher.counter(dataset.trials().len()).bench(|| dataset.trials().iter().map(of_trial).sum::<f64>());
}

#[divan::bench(args = [2, 3], sample_count = 10)]
fn simulation(bencher: Bencher, items: usize) {
    const REPEATS: usize = 20;
    let (addm, dataset) = addm(items);
    bencher.counter(REPEATS * dataset.trials().len()).bench(|| {
        for (seed, trial) in (0..).zip(dataset.trials()) {
            addm.simulate(trial.ratings(), REPEATS, seed, &mut |trial| divan::black_box_drop(trial)).unwrap();
        }
    });
}

#[divan::bench(sample_count = 1)]
fn report(bencher: Bencher) {
    let (models, folder) = ([addm(2), addm(3)], tempfile::tempdir().unwrap());
    let study =
        |(addm, people): &(Addm, Dataset)| Study::of_simulated(people.clone()).with_model("aDDM", addm, 1).unwrap();
    bencher.bench(|| Report::new(models.iter().map(study)).save(folder.path(), 1).unwrap());
}
