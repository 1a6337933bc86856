//! The Gaussian optimum, and the policies made from the two-item table.

use crate::{
    common::{assert_agrees, paper_model},
    exactly, reward, rows,
};
use approx::assert_abs_diff_eq;
use metamdp::{
    Batch, Costs, Engine, Estimate, Evaluation, GREEDY, Gaussian, Policy, PolicySearch, Selection, Worlds, evaluate,
    exact::{GaussianOptimum, Pairwise, Tournament, gaussian_value},
    race,
};

type Model = Selection<Gaussian>;

fn model(items: usize, sigma: f64, sample_cost: f64, switch_cost: f64, max_samples: usize) -> Model {
    let costs = Costs::new(sample_cost, switch_cost).unwrap();
    Selection::new(vec![Gaussian::standard(sigma).unwrap(); items], costs, max_samples).unwrap()
}

/// The reward by the race's low-variance score, in so many batches of 80,000 episodes.
fn scored(mdp: &Model, policy: &dyn Policy<Model>, batches: f64) -> Estimate {
    race(mdp, &[policy], PolicySearch::new(1).effort(batches)).unwrap()[0].reward
}

fn gives_the_reference_values(is_wanted: impl Fn(usize, usize) -> bool) {
    for row in rows("gaussian_optimum.csv") {
        let [items, sigma, sample_cost, switch_cost, max_samples, value] =
            std::array::from_fn(|column| row[column].parse::<f64>().unwrap());
        if is_wanted(items as usize, max_samples as usize) {
            let optimum =
                gaussian_value(&model(items as usize, sigma, sample_cost, switch_cost, max_samples as usize)).unwrap();
            println!("{row:?}: {optimum:?}");
            assert_abs_diff_eq!(optimum.value, value, epsilon = 2e-4);
            // The reference is itself good to about 5e-5.
            assert!((optimum.value - value).abs() <= optimum.error + 5e-5, "{optimum:?} understates its error");
        }
    }
}

#[test]
fn small_problems_give_the_reference_values() {
    gives_the_reference_values(|items, max_samples| items == 2 || max_samples <= 20);
}

#[test]
fn three_items_at_the_papers_settings_give_the_reference_value() {
    assert_abs_diff_eq!(gaussian_value(&paper_model(3)).unwrap().value, 0.586083, epsilon = 2e-4);
}

#[test]
#[ignore = "solves three items at the paper's size, many times"]
fn large_problems_give_the_reference_values() {
    gives_the_reference_values(|items, max_samples| items == 3 && max_samples > 20);
}

#[test]
fn rolling_out_the_optimum_earns_its_value() {
    let unequal = [0.4, 0.0, -0.3].map(|mean| Gaussian::new(mean, 2.0, 1.0).unwrap()).to_vec();
    let unequal = Selection::new(unequal, Costs::new(0.004, 0.01).unwrap().charge_first_look(true), 15).unwrap();
    for mdp in [paper_model(2), model(3, 1.5, 0.008, 0.02, 20), unequal, paper_model(1)] {
        let policy = GaussianOptimum::new(&mdp).unwrap();
        assert_agrees("reward", reward(&mdp, &policy, 40_000), exactly(policy.optimum().value));
        assert_agrees("score", scored(&mdp, &policy, 0.5), exactly(policy.optimum().value));
        let noisy = scored(&mdp, &policy.softmax(30.0).unwrap(), 0.1);
        assert!(noisy.mean + 4.0 * noisy.se < policy.optimum().value);
    }
}

#[test]
fn the_two_item_policies_are_optimal_on_two_items() {
    let mdp = paper_model(2);
    let optimal = scored(&mdp, &GaussianOptimum::new(&mdp).unwrap(), 0.2).mean;
    assert_abs_diff_eq!(scored(&mdp, &Pairwise::new(&mdp).unwrap(), 0.2).mean, optimal, epsilon = 1e-12);
    assert_abs_diff_eq!(scored(&mdp, &Tournament::new(&mdp).unwrap(), 0.2).mean, optimal, epsilon = 1e-12);
}

#[test]
#[ignore = "takes millions of episodes to tell the policies apart"]
fn the_two_item_policies_come_near_the_optimum_on_more() {
    for (items, batches) in [(3, 16.0), (4, 2.0), (9, 24.0)] {
        let mdp = paper_model(items);
        let pairwise = scored(&mdp, &Pairwise::new(&mdp).unwrap(), batches);
        let tournament = scored(&mdp, &Tournament::new(&mdp).unwrap(), batches);
        println!("{items} items: pairwise {pairwise}, tournament {tournament}");
        assert!(tournament.mean > pairwise.mean && tournament.standard_errors_from(pairwise) > 3.0);
        assert!(items > 3 || (pairwise.mean >= 0.570 && (0.99..1.0).contains(&(tournament.mean / 0.586083))));
    }
}

/// The same batch on the vector engine and on the reference engine.
fn on_both_engines(
    mdp: &Model,
    policy: &dyn Policy<Model>,
    worlds: Worlds<'_, Model>,
    rollouts: u64,
) -> [Evaluation; 2] {
    [Engine::Simd, Engine::Reference]
        .map(|engine| evaluate(mdp, policy, worlds, Batch::new(rollouts, 1).engine(engine)).unwrap())
}

#[test]
fn one_or_two_items_are_sampled_as_on_the_reference_engine() {
    let costs = Costs::new(0.004, 0.01).unwrap().charge_first_look(true);
    let priors = [0.0, 0.21].map(|mean| Gaussian::new(mean, 0.7, 2.0).unwrap());
    for items in [1, 2] {
        let mdp = Selection::new(priors[..items].to_vec(), costs, 12).unwrap();
        let (pairwise, optimal) = (Pairwise::new(&mdp).unwrap(), GaussianOptimum::new(&mdp).ok());
        for policy in optimal.iter().map(|policy| policy as &dyn Policy<Model>).chain([&pairwise as _]) {
            for worlds in [Worlds::Prior, Worlds::Values(&[1.0, -0.5][..items])] {
                let [own, plain] = on_both_engines(&mdp, policy, worlds, 10_000);
                assert_agrees("reward", own.reward, plain.reward);
                assert_agrees("samples", own.samples, plain.samples);
                assert_agrees("fixations", own.fixations, plain.fixations);
                assert_agrees("first item", own.choice_probability[0], plain.choice_probability[0]);
            }
        }
    }
}

#[test]
fn more_items_of_unlike_means_are_sampled_as_on_the_reference_engine() {
    let priors = [0.0, 0.21, -0.13, 0.08, -0.3].map(|mean| Gaussian::new(mean, 0.7, 2.0).unwrap());
    let [three, five] =
        [3, 5].map(|items| Selection::new(priors[..items].to_vec(), Costs::new(0.01, 0.02).unwrap(), 15).unwrap());
    let (optimal, pairwise) = (GaussianOptimum::new(&three).unwrap(), Pairwise::new(&five).unwrap());
    for (mdp, policy) in [(&three, &optimal as &dyn Policy<Model>), (&three, &pairwise), (&five, &pairwise)] {
        let [own, plain] = on_both_engines(mdp, policy, Worlds::Prior, 20_000);
        assert_agrees("reward", own.reward, plain.reward);
        assert_agrees("samples", own.samples, plain.samples);
        assert_agrees("fixations", own.fixations, plain.fixations);
        assert_agrees("second item", own.choice_probability[1], plain.choice_probability[1]);
    }
}

#[test]
fn ties_and_the_softmax_are_drawn_as_on_the_reference_engine() {
    let greedy = Tournament::new(&model(2, 1.5, 0.008, 0.01, 40)).unwrap();
    for (items, beta) in [(2, 100.0), (3, GREEDY), (3, 200.0), (7, GREEDY), (7, 300.0)] {
        let (mdp, policy) = (model(items, 1.5, 0.008, 0.01, 40), greedy.softmax(beta).unwrap());
        let [own, plain] = on_both_engines(&mdp, &policy, Worlds::Prior, 20_000);
        assert_agrees("reward", own.reward, plain.reward);
        assert_agrees("samples", own.samples, plain.samples);
        assert_agrees("fixations", own.fixations, plain.fixations);
        assert_agrees("first item", own.choice_probability[0], exactly(1.0 / items as f64));
    }
}
