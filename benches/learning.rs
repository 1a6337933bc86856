//! The forgetting filter, the bandit agents and the diffusion model.

use divan::{AllocProfiler, Bencher, black_box, counter::ItemsCount};
use metamdp::{
    NormalInverseGamma, SimRng,
    learning::{ActionRule, Bandit, Diffusion, Filter, FilterSettings, Forgetting, QLearner, TabularMdp},
};

#[global_allocator]
static ALLOCATOR: AllocProfiler = AllocProfiler::system();

fn main() {
    divan::main();
}

/// An item is an observation of a series whose level jumps every 200 steps.
fn filter(bencher: Bencher, forgetting: Forgetting, observations: usize) {
    bencher.counter(ItemsCount::new(observations)).bench(|| {
        let (mut filter, mut rng) = (Filter::new(FilterSettings::new(forgetting)).unwrap(), SimRng::new(1));
        for step in 0..observations {
            black_box(filter.observe(3.0 * (step / 200 % 3) as f64 + rng.normal()).unwrap());
        }
    });
}

/// Both lengths allocate the same: memory does not grow with the series.
#[divan::bench(args = [1_000, 100_000], sample_count = 3)]
fn filter_two_layers(bencher: Bencher, observations: usize) {
    filter(bencher, Forgetting::TwoLayers, observations);
}

#[divan::bench(args = [Forgetting::Fixed(0.95), Forgetting::OneLayer], sample_count = 5)]
fn filter_simpler(bencher: Bencher, forgetting: Forgetting) {
    filter(bencher, forgetting, 10_000);
}

fn on_threads<T: Send>(threads: usize, bencher: Bencher, items: usize, job: impl Fn() -> T + Sync) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    bencher.counter(ItemsCount::new(items)).bench(|| pool.install(&job));
}

/// An item is a pull by a two-layer agent on the switching bandit.
fn bandit(bencher: Bencher, rule: ActionRule, threads: usize) {
    let bandit = Bandit::new(&[-1.0, 0.0, 1.0], 1000).unwrap().switch_every(200).unwrap();
    on_threads(threads, bencher, 16_000, || bandit.regret(rule, FilterSettings::default(), 1.0, 16, 1).unwrap());
}

#[divan::bench(args = [1, 2], sample_count = 3)]
fn bandit_vpi_on_threads(bencher: Bencher, threads: usize) {
    bandit(bencher, ActionRule::Vpi, threads);
}

#[divan::bench(sample_count = 3)]
fn bandit_volatility_vpi(bencher: Bencher) {
    bandit(bencher, ActionRule::VolatilityVpi, 1);
}

/// An item is a step on the Chain.
#[divan::bench(sample_count = 5)]
fn q_learning(bencher: Bencher) {
    let chain = TabularMdp::chain();
    let learner = QLearner::new(&chain, NormalInverseGamma::new(200.0, 1.0, 2.0, 400.0).unwrap()).unwrap();
    on_threads(1, bencher, 100_000, || learner.evaluate(ActionRule::Vpi, &[2000], 50, 1).unwrap());
}

/// An item is a trial, with 100 draws of its variances.
#[divan::bench(sample_count = 3)]
fn fit_threshold(bencher: Bencher) {
    let beliefs = [(0.2, 4.0), (0.0, 2.0)].map(|(mean, kappa)| NormalInverseGamma::new(mean, kappa, 3.0, 2.0).unwrap());
    let decisions = Diffusion::new(10.0).unwrap().simulate(&beliefs, 1000, 1).unwrap();
    let trials: Vec<_> = decisions.into_iter().map(|decision| (beliefs, decision)).collect();
    on_threads(1, bencher, trials.len(), || Diffusion::new(5.0).unwrap().fit_threshold(&trials, 100, 1).unwrap());
}
