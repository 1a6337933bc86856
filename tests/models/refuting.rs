//! The tools that find counterexamples: shrinking, claims over models, climbing, and trying every belief.

use metamdp::{
    Bernoulli, Costs, Gaussian, ItemBelief, MetalevelMdp, PlanningTree, Reveal, Sample, Selection, SelectionBelief,
    Voi,
    exact::{self, Optimum},
    laws::{self, Cases, History, Situation, Verdict, at_most, reachable},
};

/// Asserts that `history` fails, and that no prefix of it does, nor any with one step deleted.
#[track_caller]
fn assert_minimal<M: MetalevelMdp>(mdp: &M, History(steps): &History, holds: impl Fn(&M::Belief) -> bool) {
    let holds = |steps: Vec<_>| holds(&History(steps).replay(mdp));
    assert!(!holds(steps.clone()));
    for cut in 0..steps.len() {
        assert!(
            holds(steps[..cut].to_vec()) && holds([&steps[..cut], &steps[cut + 1..]].concat()),
            "{steps:?} at {cut}"
        );
    }
}

fn gaussians(items: usize) -> Selection<Gaussian> {
    Selection::new(vec![Gaussian::standard(2.0).unwrap(); items], Costs::new(0.01, 0.0).unwrap(), 50).unwrap()
}

#[test]
fn counterexamples_are_minimal() {
    let mdp = gaussians(3);
    let claims: [fn(&SelectionBelief<Gaussian>) -> bool; 3] = [
        |belief| belief.items()[0].mean() < 1.2,
        |belief| belief.items()[0].mean() * belief.items()[1].mean() > -0.5,
        |belief| belief.counts() != [3, 2, 2],
    ];
    let tree = PlanningTree::new(&[(2, [-1.0, 1.0]), (3, [-2.0, 2.0])], 1.0).unwrap().forward_only(true);
    for seed in 0..10 {
        for holds in claims {
            let verdict = laws::claim(reachable(&mdp, 30), Cases::new(5000, seed), |case| holds(&case.belief)).unwrap();
            assert_minimal(&mdp, &verdict.counterexample().unwrap().history, holds);
        }
        let holds = |belief: &metamdp::TreeBelief| belief.rewards()[7].is_none();
        let verdict = laws::claim(reachable(&tree, 8), Cases::new(500, seed), |case| holds(&case.belief)).unwrap();
        assert_minimal(&tree, &verdict.counterexample().unwrap().history, holds);
    }
}

#[test]
fn a_claim_over_models_shrinks_the_model_and_the_history() {
    for seed in 0..10 {
        let verdict = laws::claim(laws::bernoulli_models(2, 20), Cases::new(500, seed), |case| {
            case.mdp.priors()[0].alpha() < 6.25 || case.belief.counts()[0] < 2
        });
        let Situation { settings, mdp, history, .. } = verdict.unwrap().counterexample().unwrap().clone();
        assert_minimal(&*mdp, &history, |belief| belief.counts()[0] < 2);
        assert_eq!(settings, [("alpha", 6.3), ("beta", 0.2), ("sample_cost", 0.0), ("switch_cost", 0.0)]);
    }
    let negative = laws::over_models(
        [("sigma", -2.0..=-1.0)],
        |[sigma]| Selection::new(vec![Gaussian::standard(sigma)?], Costs::new(0.0, 0.0)?, 1),
        1,
    );
    assert!(laws::claim(negative, Cases::new(5, 1), |_| true).unwrap_err().to_string().contains("sigma must be"));
}

#[test]
fn the_search_refutes_a_claim_that_random_cases_miss() {
    let mdp = gaussians(3);
    // False only after a run of very high samples of every item.
    let claim = |case: &laws::Reached<SelectionBelief<Gaussian>>| {
        let best_item = (0..3).map(|item| mdp.voi_item(&case.belief, Sample(item))).fold(0.0, f64::max);
        let lowest = case.belief.items().iter().map(Gaussian::mean).fold(f64::INFINITY, f64::min);
        at_most(("the lowest mean plus the highest item VOI", lowest + best_item), ("a bound", 2.8), 0.0)
    };
    let random = laws::claim(reachable(&mdp, 12), Cases::new(100_000, 1), claim).unwrap();
    assert_eq!(random.to_string(), "held on 100000 cases");
    for seed in 0..5 {
        let verdict = laws::search(reachable(&mdp, 12), Cases::new(100_000, seed), claim).unwrap();
        assert!(claim(verdict.counterexample().unwrap()).is_err());
    }
}

#[test]
fn the_search_says_how_tight_a_true_claim_is() {
    // Full VOI of two items is at most sd/√π, which a prior of the widest sd attains.
    let verdict = laws::search(laws::gaussian_models(2, 10), Cases::new(5000, 1), |case| {
        at_most(("full VOI", case.mdp.voi_full(&case.belief)), ("three", 3.0), 0.0)
    });
    let Ok(Verdict::Held { closest: Some(closest), .. }) = verdict else { panic!("{verdict:?}") };
    assert!((closest.margin - (3.0 - 5.0 / std::f64::consts::PI.sqrt())).abs() < 1e-9, "{closest:?}");
}

#[test]
fn trying_every_belief_proves_a_claim_or_gives_the_shortest_refutation() {
    let tree = PlanningTree::new(&[(2, [-1.0, 1.0]), (1, [-8.0, 8.0])], 1.0).unwrap();
    let verdict =
        laws::exhaust(&tree, |belief| tree.voi_myopic(belief, Reveal(0)) <= tree.voi_full(belief) + 1e-12).unwrap();
    assert_eq!(verdict.to_string(), "proved for this model, in all 81 beliefs that it can reach");

    let mdp = Selection::new(vec![Bernoulli::UNIFORM; 2], Costs::new(0.01, 0.0).unwrap(), 12).unwrap();
    let holds = |belief: &SelectionBelief<Bernoulli>| belief.items()[1].mean() - belief.items()[0].mean() < 0.7;
    let case = laws::exhaust(&mdp, holds).unwrap().counterexample().unwrap().clone();
    assert_eq!(case.history.0.len(), 10);
    assert_minimal(&mdp, &case.history, holds);
}

#[test]
fn an_optimum_that_is_concave_in_its_cost_is_caught() {
    let mdp = Selection::new(vec![Bernoulli::UNIFORM; 2], Costs::new(0.01, 0.0).unwrap(), 4).unwrap();
    let concave = |cost: f64| {
        let mut optimum: Optimum = exact::bernoulli_value(&mdp)?;
        optimum.value -= cost * cost;
        Ok(optimum)
    };
    let findings = laws::check_costs(&mdp, &[("fee", 0.5, &concave)]).unwrap().to_string();
    assert!(
        findings.contains("FAILED: the optimum at a fee of 0.25") && findings.contains("check `cost`"),
        "{findings}"
    );
}
