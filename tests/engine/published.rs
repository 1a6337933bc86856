//! Both engines against rollouts of the paper's own code.

use crate::common::{assert_agrees, estimate, number, numbers, reference_json};
use metamdp::{Batch, Bmps, Costs, Engine, GREEDY, Gaussian, Selection, Worlds, evaluate};

fn matches_the_authors(engine: Engine, rollouts: impl Fn(u64) -> u64) {
    for case in reference_json("gaussian_rollouts.json")["cases"].as_array().unwrap() {
        let of = |name: &str| number(&case[name]);
        let priors = vec![Gaussian::standard(of("sigma")).unwrap(); of("items") as usize];
        let costs = Costs::new(of("sample_cost"), of("switch_cost")).unwrap();
        let mdp = Selection::new(priors, costs, of("max_samples") as usize).unwrap();
        let [myopic, item, full, cost] = ["myopic", "item", "full", "cost"].map(|name| number(&case["weights"][name]));
        let policy = Bmps::new([myopic, item, full], cost, case["beta"].as_f64().unwrap_or(GREEDY)).unwrap();
        let values = case["true_values"].is_array().then(|| numbers(&case["true_values"]));
        let worlds = values.as_deref().map_or(Worlds::Prior, Worlds::Values);

        let batch = Batch::new(rollouts(of("rollouts") as u64), 1).engine(engine);
        let measured = evaluate(&mdp, &policy, worlds, batch).unwrap();
        assert_eq!(measured.engine, engine);
        let check = |what: &str, measured, expected| {
            assert_agrees(&format!("{what} of {}", case["name"]), measured, estimate(expected));
        };
        check("reward", measured.reward, &case["reward"]);
        check("samples", measured.samples, &case["samples"]);
        check("fixations", measured.fixations, &case["fixations"]);
        for (item, &probability) in measured.choice_probability.iter().enumerate() {
            check("choices", probability, &case["choice_probability"][item]);
        }
    }
}

#[test]
fn the_reference_engine_matches_the_authors() {
    matches_the_authors(Engine::Reference, |theirs| theirs / 5);
}

#[test]
fn the_simd_engine_matches_the_authors() {
    matches_the_authors(Engine::Simd, |theirs| theirs * 5);
}
