//! Rollouts and policy searches at the paper's settings. In `step` and `threads`, an item is one step: a
//! decision, with the sample that follows it. `max alloc` is the peak of the heap.

use divan::{AllocProfiler, Bencher};
use metamdp::{Batch, Costs, Engine, Gaussian, Optimizer, PolicySearch, Selection, Worlds, evaluate_mixture, optimize};
use rayon::ThreadPoolBuilder;

#[global_allocator]
static ALLOCATOR: AllocProfiler = AllocProfiler::system();

fn main() {
    // The only thread is this one, whose allocations are the ones that are counted.
    ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    divan::main();
}

fn model(items: usize) -> Selection<Gaussian> {
    Selection::new(vec![Gaussian::standard(2.6).unwrap(); items], Costs::new(0.00373, 0.00995).unwrap(), 199).unwrap()
}

fn search() -> PolicySearch {
    PolicySearch::new(1).beta(364.0)
}

/// A run of the 80 near-optimal policies, and the steps that it takes.
fn rollouts(items: usize, engine: Engine, count: usize) -> (impl Fn() + Sync, u64) {
    let (mdp, batch) = (model(items), Batch::new(count as u64, 2).engine(engine));
    let policies = optimize(&mdp, search().effort(if items > 3 { 0.1 } else { 1.0 })).unwrap();
    let run = move || evaluate_mixture(&mdp, &policies, Worlds::Prior, batch).unwrap();
    let steps = (run().samples.mean + 1.0) * count as f64;
    (move || drop(run()), steps as u64)
}

#[divan::bench(consts = [2, 3, 9, 36], args = [Engine::Simd, Engine::Reference], sample_count = 30, sample_size = 1)]
fn step<const ITEMS: usize>(bencher: Bencher, engine: Engine) {
    let (run, steps) = rollouts(ITEMS, engine, if engine == Engine::Simd { 200_000 } else { 8000 } / ITEMS.pow(2) + 50);
    bencher.counter(steps).bench_local(run);
}

#[divan::bench(args = [1, 2], sample_count = 10, sample_size = 1)]
fn threads(bencher: Bencher, threads: usize) {
    let ((run, steps), pool) =
        (rollouts(3, Engine::Simd, 500_000), ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    bencher.counter(steps).bench_local(|| pool.install(&run));
}

#[divan::bench(args = [1_000_000, 10_000_000], sample_count = 1, sample_size = 1)]
fn memory(bencher: Bencher, count: usize) {
    bencher.bench_local(rollouts(2, Engine::Simd, count).0);
}

#[divan::bench(args = [Optimizer::Race, Optimizer::Ucb], sample_count = 3, sample_size = 1)]
fn search_for_both_set_sizes(optimizer: Optimizer) {
    for items in [2, 3] {
        optimize(&model(items), search().optimizer(optimizer)).unwrap();
    }
}
