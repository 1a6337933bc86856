//! The tabulated engine, on models with no closed forms, at the paper's costs and on one core. Every run builds its
//! tables anew. In `step`, an item is one step: a decision, with the sample that follows it.

#[path = "../tests/common/items.rs"]
mod items;

use divan::Bencher;
use metamdp::{Batch, Costs, Gaussian, ItemBelief, PolicySearch, Selection, Worlds, evaluate_mixture, optimize};

const MODELS: [&str; 5] = ["counts", "waiting", "stars", "heavy tails", "unlike Gaussians"];
const ROLLOUTS: u64 = 1_000_000;

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    divan::main();
}

macro_rules! with_priors {
    ($name:expr, $bench:ident($bencher:expr)) => {
        match $name {
            "counts" => $bench($bencher, &[items::counts(); 2]),
            "waiting" => $bench($bencher, &[items::waiting(); 2]),
            "stars" => $bench($bencher, &[items::stars(); 2]),
            "heavy tails" => $bench($bencher, &[items::heavy_tails(); 2]),
            _ => $bench($bencher, &[2.5, 2.7].map(|sigma| Gaussian::standard(sigma).unwrap())),
        }
    };
}

fn model<I: ItemBelief>(priors: &[I]) -> Selection<I> {
    Selection::new(priors.to_vec(), Costs::new(0.00373, 0.00995).unwrap(), 199).unwrap()
}

fn time_search(bencher: Bencher, priors: &[impl ItemBelief]) {
    bencher.bench_local(|| optimize(&model(priors), PolicySearch::new(1).beta(364.0)).unwrap());
}

fn time_steps(bencher: Bencher, priors: &[impl ItemBelief]) {
    let policies = optimize(&model(priors), PolicySearch::new(1).beta(364.0)).unwrap();
    let run = || evaluate_mixture(&model(priors), &policies, Worlds::Prior, Batch::new(ROLLOUTS, 2)).unwrap();
    bencher.counter(((run().samples.mean + 1.0) * ROLLOUTS as f64) as u64).bench_local(run);
}

#[divan::bench(args = MODELS, sample_count = 3, sample_size = 1)]
fn step(bencher: Bencher, name: &str) {
    with_priors!(name, time_steps(bencher));
}

#[divan::bench(args = MODELS, sample_count = 3, sample_size = 1)]
fn search(bencher: Bencher, name: &str) {
    with_priors!(name, time_search(bencher));
}

#[divan::bench(sample_count = 3, sample_size = 1)]
fn search_among_three_counts(bencher: Bencher) {
    time_search(bencher, &[items::counts(); 3]);
}
