//! The searches for policies.

use crate::common::paper_model;
use metamdp::{
    Batch, Costs, Engine, Estimate, Gaussian, Optimizer, PolicySearch, Selection, Worlds, evaluate_mixture, optimize,
};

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
fn a_screen_costs_the_mixture_under_a_hundredth_of_its_reward() {
    for (items, sigma, costs, beta) in
        [(2, 2.6, [0.00373, 0.00995], 364.0), (2, 5.0, [0.01, 0.03], 20.0), (5, 1.0, [0.01, 0.003], 5000.0)]
    {
        let costs = Costs::new(costs[0], costs[1]).unwrap();
        let mdp = Selection::new(vec![Gaussian::standard(sigma).unwrap(); items], costs, 199).unwrap();
        let [screened, plain] = [true, false].map(|is_screened| {
            let policies = optimize(&mdp, PolicySearch::new(1).beta(beta).screened(is_screened)).unwrap();
            evaluate_mixture(&mdp, &policies, Worlds::Prior, Batch::new(400_000, 2)).unwrap().reward.mean
        });
        assert!(screened > 0.99 * plain, "{items} items at beta {beta}: {screened} against {plain}");
    }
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
    let (race, on_simd) = (PolicySearch::new(7).beta(364.0).effort(0.01), |search| (search, Engine::Simd));
    let searches = [race, race.screened(true), race.optimizer(Optimizer::Ucb)].map(on_simd);
    for (search, engine) in searches.into_iter().chain([(race, Engine::Reference)]) {
        let run = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let policies = optimize(&mdp, search.engine(engine)).unwrap();
                format!(
                    "{policies:?} {:?}",
                    evaluate_mixture(&mdp, &policies, Worlds::Prior, Batch::new(10_000, 1).engine(engine))
                )
            })
        };
        assert_eq!([run(2), run(5)], [(); 2].map(|()| run(1)));
    }
}
