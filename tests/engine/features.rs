//! BMPS over features other than VOI's three.

use crate::common::{assert_agrees, paper_model};
use metamdp::{
    Batch, Bernoulli, Bmps, Costs, Engine, Estimate, Features, GREEDY, MetalevelMdp, Optimizer, PolicySearch,
    Selection, Voi, Worlds, evaluate, exact, optimize, optimize_over,
};

type Coins = Selection<Bernoulli>;

fn coins() -> Coins {
    Selection::new(vec![Bernoulli::UNIFORM; 2], Costs::new(0.004, 0.01).unwrap(), 10).unwrap()
}

fn four() -> Features<Coins> {
    Features::<Coins>::voi().with("run", |mdp, belief, sample| mdp.voi_samples(belief, sample, 3).unwrap()).symmetric()
}

#[test]
fn the_three_named_features_are_the_default_policy() {
    let (mdp, search) = (paper_model(2), PolicySearch::new(3).beta(364.0).effort(0.02).keep(12));
    let (plain, named) = (optimize(&mdp, search).unwrap(), optimize_over(&mdp, &mdp.features(), search).unwrap());
    assert!(plain.iter().map(Bmps::named_weights).eq(named.iter().map(Bmps::named_weights)));
    for engine in [Engine::Simd, Engine::Reference] {
        let batch = Batch::new(300, 1).engine(engine);
        let of_plain = evaluate(&mdp, &plain[0], Worlds::Prior, batch).unwrap();
        assert_eq!(of_plain, evaluate(&mdp, &named[0], Worlds::Prior, batch).unwrap());
    }
}

#[test]
fn a_fourth_feature_is_weighed_and_its_softmax_is_evaluated_exactly() {
    let (mdp, policy) = (coins(), Bmps::over(&four(), &[0.1, 0.2, 0.3, 0.4], 0.05, 100.0).unwrap());
    let prior = mdp.initial_belief();
    // Myopic VOI is 1/12, item VOI 1/8, full VOI 1/6, and three samples are worth 1/10.
    let expected = 0.1 / 12.0 + 0.2 / 8.0 + 0.3 / 6.0 + 0.4 / 10.0 - 0.004 - 0.05;
    approx::assert_relative_eq!(policy.voc(&mdp, &prior).unwrap()[0].1, expected, max_relative = 1e-9);

    let simulated = evaluate(&mdp, &policy, Worlds::Prior, Batch::new(20_000, 1)).unwrap();
    let exact = exact::evaluate(&mdp, &policy).unwrap();
    assert_eq!(simulated.engine, Engine::Reference);
    assert_agrees("reward", simulated.reward, Estimate::new(exact.reward, 0.0));
    assert_agrees("samples", simulated.samples, Estimate::new(exact.samples, 0.0));
}

#[test]
fn both_searches_come_near_the_optimum() {
    let mdp = coins();
    let optimum = exact::solve(&mdp).unwrap().value();
    for (optimizer, effort, loss) in [(Optimizer::Race, 0.05, 0.003), (Optimizer::Ucb, 0.5, 0.015)] {
        let search = PolicySearch::new(1).optimizer(optimizer).effort(effort).keep(20);
        let best = &optimize_over(&mdp, &four(), search).unwrap()[0];
        let reward = exact::reward(&mdp, best).unwrap();
        assert!(reward > optimum - loss, "{optimizer:?} earns {reward} of {optimum}");
    }
}

#[test]
fn bad_features_and_weights_are_named() {
    let message = |features: &Features<Coins>, weights: &[f64]| {
        let policy = Bmps::over(features, weights, 0.0, GREEDY);
        policy.and_then(|policy| evaluate(&coins(), &policy, Worlds::Prior, Batch::new(1, 1))).unwrap_err().to_string()
    };
    assert!(message(&four(), &[0.5, 0.5, 0.0]).contains("myopic, item, full and run"));
    assert!(message(&four(), &[0.5; 4]).contains("sum to 1"));
    assert!(message(&Features::none(), &[]).contains("number of features"));
    assert!(message(&four().with("run", |_, _, _| 0.0), &[0.2; 5]).contains("rename \"run\""));
    assert!(message(&Features::none().with("odd", |_, _, _| f64::NAN), &[1.0]).contains("NaN as its feature \"odd\""));
}

#[cfg(feature = "data")]
#[test]
fn saved_policies_keep_their_features() {
    use metamdp::data::PolicyFile;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("policies.json");
    let file = PolicyFile::new("coins", vec![Bmps::over(&four(), &[0.1, 0.2, 0.3, 0.4], 0.05, GREEDY).unwrap()]);
    file.save(&path).unwrap();
    assert_eq!(PolicyFile::load_over(&path, &four()).unwrap(), file);
    assert!(PolicyFile::load(&path).unwrap_err().to_string().contains("\"run\" is not among the features"));

    PolicyFile::new("coins", vec![Bmps::myopic(5.0).unwrap()]).save(&path).unwrap();
    let widened = Bmps::over(&four(), &[1.0, 0.0, 0.0, 0.0], 0.0, 5.0).unwrap();
    assert_eq!(PolicyFile::load_over(&path, &four()).unwrap().policies(), [widened]);
}
