//! Whole episodes on the SIMD engine against the reference engine.

use crate::common::{assert_agrees, paper_model};
use metamdp::{
    Agent, Batch, Bernoulli, Bmps, Costs, Engine, Estimate, GREEDY, Gaussian, RatingScale, Selection, Simulator,
    Worlds, evaluate,
};

fn model(priors: &[(f64, f64)], sigma: f64, costs: Costs, max_samples: usize) -> Selection<Gaussian> {
    let priors = priors.iter().map(|&(mean, precision)| Gaussian::new(mean, precision, sigma).unwrap());
    Selection::new(priors.collect(), costs, max_samples).unwrap()
}

#[test]
fn the_engines_agree_on_unusual_problems() {
    let costs = |sample, switch| Costs::new(sample, switch).unwrap();
    let policy = |cost, beta| Bmps::new([0.3, 0.3, 0.4], cost, beta).unwrap();
    let cases = [
        ("one item", paper_model(1), policy(0.0, 100.0)),
        ("four items", paper_model(4), policy(0.12, 364.0)),
        ("nine items", paper_model(9), policy(0.3, GREEDY)),
        (
            "a first look that pays",
            model(&[(0.0, 1.0); 3], 1.0, costs(0.01, 0.3).charge_first_look(true), 50),
            policy(0.1, 20.0),
        ),
        (
            "unlike priors",
            model(&[(1e3, 1.0), (1000.5, 9.0), (999.0, 0.3)], 2.0, costs(0.01, 0.01), 99),
            policy(0.1, GREEDY),
        ),
        ("sharp samples", model(&[(0.0, 1.0); 3], 0.05, costs(0.001, 0.0), 20), policy(0.0, 1000.0)),
        ("a tiny scale", model(&[(0.0, 1e12); 2], 2e-6, costs(4e-9, 1e-8), 199), policy(8e-8, 3e8)),
        ("a low limit", model(&[(0.0, 1.0); 2], 2.6, costs(0.0, 0.0), 3), policy(0.0, 50.0)),
        ("nearly random", paper_model(3), policy(0.1, 0.5)),
        ("a nearly random pair", paper_model(2), policy(0.1, 2.0)),
        ("a greedy pair", paper_model(2), policy(0.08, GREEDY)),
        (
            "an unlike pair whose first look pays",
            model(&[(0.3, 4.0), (0.0, 0.5)], 2.0, costs(0.01, 0.1).charge_first_look(true), 50),
            policy(0.2, 20.0),
        ),
    ];
    for (name, mdp, policy) in cases {
        let run =
            |engine, rollouts| evaluate(&mdp, &policy, Worlds::Prior, Batch::new(rollouts, 1).engine(engine)).unwrap();
        let rollouts = 40_000 / mdp.priors().len().pow(2) as u64;
        let (fast, plain) = (run(Engine::Simd, 10 * rollouts), run(Engine::Reference, rollouts));
        assert_agrees(name, fast.reward, plain.reward);
        assert_agrees(name, fast.samples, plain.samples);
        assert_agrees(name, fast.fixations, plain.fixations);
        assert_agrees(name, fast.choice_probability[0], plain.choice_probability[0]);
    }
}

/// Priors that differ by a hair keep many items in the pool of episodes, which the test above holds to the reference.
#[test]
fn the_kernel_for_many_alike_items_agrees_with_the_pool() {
    let costs = Costs::new(0.004, 0.01).unwrap();
    let ratings = Vec::from_iter((0..40).map(|item| f64::from(item % 5) - 2.5));
    for (items, sigma, costs, limit, cost, beta) in [
        (19, 2.6, costs, 199, 0.25, 364.0),
        (17, 1.0, costs.charge_first_look(true), 60, 0.05, GREEDY),
        (40, 2.6, costs, 199, 0.4, 150.0),
        (33, 4.0, costs, 3, 0.1, 5.0),
    ] {
        let policy = Bmps::new([0.4, 0.2, 0.4], cost, beta).unwrap();
        let [many, pool] = [1.0, 1.0 + 1e-6].map(|odd| {
            let mdp = model(&[vec![(3.0, 1.0); items - 1], vec![(3.0, odd)]].concat(), sigma, costs, limit);
            let drawn = evaluate(&mdp, &policy, Worlds::Prior, Batch::new(8000, 1)).unwrap();
            let (scale, mut looks) = (RatingScale::new(-3.0, 1.0).unwrap(), Vec::new());
            let mut note = |trial: &metamdp::Trial| {
                looks.push([trial.dwell_ms(4), trial.total_fixation_ms(), trial.ratings()[trial.choice()]]);
            };
            Agent::new(mdp, vec![policy], 100.0, scale)
                .unwrap()
                .simulate(&ratings[..items], 4000, 2, &mut note)
                .unwrap();
            let given = [0, 1, 2].map(|index| Estimate::of(looks.iter().map(|trial| trial[index])));
            [[drawn.reward, drawn.samples, drawn.fixations], given].concat()
        });
        many.into_iter().zip(pool).for_each(|(many, pool)| assert_agrees(&format!("{items} items"), many, pool));
    }
}

#[test]
fn the_engines_give_the_same_fixations() {
    for ratings in [&[1.0, -1.0][..], &[1.0, 0.5, -1.0]] {
        let [fast, plain] = [Engine::Simd, Engine::Reference].map(|engine| {
            let (mdp, policy) = (paper_model(ratings.len()), Bmps::new([0.3, 0.3, 0.4], 0.07, 364.0).unwrap());
            let agent = Agent::new(mdp, vec![policy], 100.0, RatingScale::IDENTITY).unwrap().engine(engine);
            let mut figures = Vec::new();
            let mut note = |trial: &metamdp::Trial| {
                let (first, last) = (trial.dwell_ms(0), trial.dwell_ms(ratings.len() - 1));
                let is_last_chosen = f64::from(trial.chose_last_fixated().unwrap());
                figures.push([first, last, trial.fixations()[0].duration_ms, is_last_chosen]);
            };
            agent.simulate(ratings, 8000, 1, &mut note).unwrap();
            [0, 1, 2, 3].map(|index| Estimate::of(figures.iter().map(|trial| trial[index])))
        });
        fast.into_iter().zip(plain).for_each(|(fast, plain)| assert_agrees("looks", fast, plain));
    }
}

#[test]
fn what_f32_cannot_carry_goes_to_another_engine() {
    let (policy, costs) = (Bmps::new([0.3, 0.3, 0.4], 0.05, 100.0).unwrap(), Costs::new(0.01, 0.01).unwrap());
    for mdp in [model(&[(0.0, 1.0); 3], 1e-8, costs, 20), model(&[(0.0, 1.0); 2], 1e6, costs, 20)] {
        let reason = evaluate(&mdp, &policy, Worlds::Prior, Batch::new(10, 1)).unwrap().engine_reason;
        assert!(reason.contains("32-bit"), "{reason}");
        assert!(evaluate(&mdp, &policy, Worlds::Prior, Batch::new(10, 1).engine(Engine::Simd)).is_err());
    }
    let coins = Selection::new(vec![Bernoulli::UNIFORM; 2], costs, 5).unwrap();
    assert_eq!(evaluate(&coins, &policy, Worlds::Prior, Batch::new(10, 1)).unwrap().engine, Engine::Tables);
}

#[test]
fn generic_code_and_trait_objects_get_the_simd_engine() {
    fn engine<M: metamdp::Voi>(mdp: &M, policy: &dyn metamdp::Policy<M>) -> Engine {
        evaluate(mdp, policy, Worlds::Prior, Batch::new(10, 1)).unwrap().engine
    }
    assert_eq!(engine(&paper_model(3), &Box::new(Bmps::myopic(GREEDY).unwrap())), Engine::Simd);
}
