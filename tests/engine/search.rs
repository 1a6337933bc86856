//! The searches for policies.

use crate::common::paper_model;
use metamdp::{Batch, Engine, Estimate, Optimizer, PolicySearch, Worlds, evaluate_mixture, optimize};

/// The reward of the top 80 at the paper's settings, with a standard error of 0.0003.
fn top_80(items: usize, optimizer: Optimizer, seed: u64) -> f64 {
    let mdp = paper_model(items);
    let policies = optimize(&mdp, PolicySearch::new(seed).beta(364.0).optimizer(optimizer)).unwrap();
    assert_eq!(policies.len(), 80);
    let reward = evaluate_mixture(&mdp, &policies, Worlds::Prior, Batch::new(3_000_000, 2)).unwrap().reward;
    println!("{items} items, {optimizer:?}: {reward}");
    reward.mean
}

#[test]
fn the_race_reaches_the_papers_rewards() {
    assert!(top_80(2, Optimizer::Race, 1) >= 0.372);
    assert!(top_80(3, Optimizer::Race, 1) >= 0.547);
}

#[test]
#[ignore = "runs the paper's whole search"]
fn ucb_reaches_the_papers_rewards_and_the_race_loses_nothing() {
    for (items, published) in [(2, 0.372), (3, 0.547)] {
        // The reward of either search varies by about 0.0004 from seed to seed.
        let [ucb, race] = [Optimizer::Ucb, Optimizer::Race].map(|by| [1, 2, 3].map(|seed| top_80(items, by, seed)));
        assert!(ucb.iter().all(|&reward| reward >= published));
        // Each mean has a standard error of 0.0004/√3, so this is three of their difference.
        assert!(Estimate::of(race).mean >= Estimate::of(ucb).mean - 0.001, "race {race:?}, ucb {ucb:?}");
    }
}

#[test]
fn one_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let mdp = paper_model(3);
    for (optimizer, engine) in
        [(Optimizer::Race, Engine::Simd), (Optimizer::Ucb, Engine::Simd), (Optimizer::Race, Engine::Reference)]
    {
        let run = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let search = PolicySearch::new(7).beta(364.0).optimizer(optimizer).engine(engine).effort(0.01);
                let policies = optimize(&mdp, search).unwrap();
                format!(
                    "{policies:?} {:?}",
                    evaluate_mixture(&mdp, &policies, Worlds::Prior, Batch::new(10_000, 1).engine(engine))
                )
            })
        };
        assert_eq!([run(2), run(5)], [(); 2].map(|()| run(1)));
    }
}
