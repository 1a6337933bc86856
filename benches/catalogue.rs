//! The published problems and the index policy, on one thread. Steps are decisions, the last of each episode included.

use divan::{Bencher, counter::ItemsCount};
use metamdp::{
    Batch, Bernoulli, Bmps, Costs, GREEDY, Gambles, Gaussian, MetalevelMdp, PlanningTree, Policy, PolicySearch,
    Selection, Voi, Worlds, evaluate, exact, optimize_over,
};

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    divan::main();
}

fn steps<M: MetalevelMdp>(bencher: Bencher, mdp: &M, policy: &dyn Policy<M>) {
    const EPISODES: u64 = 20_000;
    let run = || evaluate(mdp, policy, Worlds::Prior, Batch::new(EPISODES, 1)).unwrap();
    bencher.counter(ItemsCount::new((EPISODES as f64 * (run().samples.mean + 1.0)) as u64)).bench(run);
}

fn tree() -> PlanningTree {
    let rewards = [[-4.0, -2.0, 2.0, 4.0], [-8.0, -4.0, 4.0, 8.0], [-48.0, -24.0, 24.0, 48.0]];
    PlanningTree::new(&[(3, rewards[0]), (1, rewards[1]), (2, rewards[2])], 1.0).unwrap()
}

#[divan::bench(sample_count = 5)]
fn steps_in_the_tree(bencher: Bencher) {
    steps(bencher, &tree(), &Bmps::new([0.3, 0.4, 0.3], 1.0, GREEDY).unwrap());
}

#[divan::bench(args = [4, 9, 36, 200], sample_count = 5)]
fn steps_of_the_index_policy(bencher: Bencher, items: usize) {
    let costs = Costs::new(0.00373, 0.00995).unwrap();
    let mdp = Selection::new(vec![Gaussian::standard(2.6).unwrap(); items], costs, 199).unwrap();
    steps(bencher, &mdp, &exact::Index::new(&mdp).unwrap().tuned(&mdp, 2).unwrap());
}

#[divan::bench(sample_count = 3)]
fn solving_the_tree() -> f64 {
    exact::solve(&tree()).unwrap().value()
}

#[divan::bench(sample_count = 3)]
fn solving_five_coins() -> f64 {
    let mdp = Selection::new(vec![Bernoulli::UNIFORM; 5], Costs::new(0.01, 0.0).unwrap(), 25).unwrap();
    exact::solve(&mdp).unwrap().value()
}

#[divan::bench(sample_count = 1)]
fn searching_six_gambles() {
    let mdp = Gambles::normal(6, &[0.4, 0.3, 0.2, 0.1], 0.0, 1.0, Costs::new(0.02, 0.0).unwrap()).unwrap();
    optimize_over(&mdp, &mdp.features(), PolicySearch::new(1)).unwrap();
}
