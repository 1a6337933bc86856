//! The exact solvers at the paper's sizes, on all threads.

#[path = "../tests/common/items.rs"]
mod items;

use metamdp::{
    Batch, Bernoulli, Costs, Engine, Gaussian, ItemBelief, Selection, Worlds, evaluate,
    exact::{self, BernoulliOptimum, GaussianOptimum, Optimum, Tournament},
};

fn main() {
    divan::main();
}

fn coins(max_samples: usize) -> Selection<Bernoulli> {
    Selection::new(vec![Bernoulli::UNIFORM; 3], Costs::new(0.0025, 0.005).unwrap(), max_samples).unwrap()
}

fn gaussians(items: usize) -> Selection<Gaussian> {
    Selection::new(vec![Gaussian::standard(2.6).unwrap(); items], Costs::new(0.00373, 0.00995).unwrap(), 199).unwrap()
}

#[divan::bench(sample_count = 3)]
fn bernoulli_value() -> Optimum {
    exact::bernoulli_value(&coins(75)).unwrap()
}

#[divan::bench(sample_count = 3)]
fn bernoulli_policy() -> BernoulliOptimum {
    BernoulliOptimum::new(&coins(75)).unwrap()
}

#[divan::bench(sample_count = 3)]
fn generic_solver_on_20_samples() -> f64 {
    exact::solve(&coins(20)).unwrap().value()
}

#[divan::bench(args = [2, 3], sample_count = 3)]
fn gaussian_value(items: usize) -> Optimum {
    exact::gaussian_value(&gaussians(items)).unwrap()
}

#[divan::bench(args = [2, 3], sample_count = 1)]
fn gaussian_policy(items: usize) -> GaussianOptimum {
    GaussianOptimum::new(&gaussians(items)).unwrap()
}

#[divan::bench(args = ["gaussian", "counts", "waiting", "stars", "heavy tails"], sample_count = 1)]
fn selection_value(kind: &str) -> Optimum {
    fn of<I: ItemBelief>(prior: I) -> Optimum {
        exact::selection_value(&Selection::new(vec![prior; 2], gaussians(2).costs()[0], 199).unwrap()).unwrap()
    }
    match kind {
        "gaussian" => of(gaussians(2).priors()[0]),
        "counts" => of(items::counts()),
        "waiting" => of(items::waiting()),
        "stars" => of(items::stars()),
        _ => of(items::heavy_tails()),
    }
}

/// An item is one step: a decision, with the sample that follows it.
#[divan::bench(consts = [2, 3, 9, 36], args = [Engine::Own, Engine::Reference], sample_count = 10, sample_size = 1)]
fn tournament_step<const ITEMS: usize>(bencher: divan::Bencher, engine: Engine) {
    let (mdp, rollouts) = (gaussians(ITEMS), 200_000 / ITEMS as u64);
    let policy = Tournament::new(&mdp).unwrap();
    let run = || evaluate(&mdp, &policy, Worlds::Prior, Batch::new(rollouts, 1).engine(engine)).unwrap();
    bencher.counter(((run().samples.mean + 1.0) * rollouts as f64) as u64).bench_local(run);
}
