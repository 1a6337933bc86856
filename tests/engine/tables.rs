//! The tabulated engine against the reference engine and exact figures.

use crate::{
    common::{
        assert_agrees,
        items::{GammaPoisson, counts, heavy_tails, stars, waiting},
    },
    odd_items::{Brittle, Levels, TwoHumps},
};
use metamdp::{
    Agent, Batch, Bernoulli, Bmps, Costs, Engine, Error, Estimate, Evaluation, GREEDY, Gaussian, ItemBelief,
    NormalInverseGamma, PolicySearch, RatingScale, Selection, Simulator, Table, Trial, Worlds, evaluate,
    evaluate_mixture, exact, optimize,
};

fn model<I: ItemBelief>(priors: Vec<I>, max_samples: usize) -> Selection<I> {
    Selection::new(priors, Costs::new(0.004, 0.01).unwrap(), max_samples).unwrap()
}

fn policy() -> Bmps {
    Bmps::new([0.3, 0.2, 0.5], 0.08, 150.0).unwrap()
}

fn run<I: ItemBelief>(mdp: &Selection<I>, policy: &Bmps, engine: Engine, rollouts: u64) -> Evaluation {
    evaluate(mdp, policy, Worlds::Prior, Batch::new(rollouts, 1).engine(engine)).unwrap()
}

fn assert_alike(name: &str, fast: &Evaluation, plain: &Evaluation) {
    assert_eq!(fast.engine, Engine::Tables, "{name}: {}", fast.engine_reason);
    assert_agrees(name, fast.reward, plain.reward);
    assert_agrees(name, fast.samples, plain.samples);
    assert_agrees(name, fast.fixations, plain.fixations);
    assert_agrees(name, fast.choice_probability[0], plain.choice_probability[0]);
}

#[cfg(feature = "laws")]
#[test]
fn every_kind_of_item_obeys_the_laws_of_the_tables() {
    use metamdp::laws;
    fn check(prior: impl ItemBelief, items: usize) {
        let findings = laws::check(&model(vec![prior; items], 12), laws::Cases::new(12, 1)).unwrap();
        assert!(findings.all_held() && findings.to_string().contains("tabulated"), "{findings}");
    }
    check(counts(), 3);
    check(waiting(), 2);
    check(stars(), 2);
    check(heavy_tails(), 2);
    check(TwoHumps::new(), 2);
    check(Levels::new(0.0), 2);
    check(GammaPoisson { shape: 80.0, rate: 2.0 }, 2);
}

#[test]
fn unlike_gaussians_act_as_on_the_reference_engine() {
    let gaussian = |mean, precision, sigma| Gaussian::new(mean, precision, sigma).unwrap();
    let costs = [(0.002, 0.0), (0.02, 0.03), (0.004, 0.1)]
        .map(|(sample, switch)| Costs::new(sample, switch).unwrap().charge_first_look(true));
    let three = vec![gaussian(1e3, 1.0, 1.0), gaussian(1000.5, 400.0, 0.1), gaussian(999.0, 0.3, 4.0)];
    let cases = [
        ("two", model(vec![gaussian(0.0, 1.0, 2.5), gaussian(0.0, 1.0, 2.7)], 199), 3000),
        ("unlike in all", model(three, 30).with_item_costs(&costs).unwrap(), 2000),
        ("seven", model((0..7).map(|item| gaussian(0.0, 1.0, 1.0 + f64::from(item % 2))).collect(), 25), 300),
    ];
    for (name, mdp, rollouts) in cases {
        assert_alike(
            name,
            &run(&mdp, &policy(), Engine::Auto, 5 * rollouts),
            &run(&mdp, &policy(), Engine::Reference, rollouts),
        );
    }
}

/// Exact figures leave only the tables' own noise, so these see far smaller faults.
#[test]
fn finite_items_earn_what_exact_evaluation_gives() {
    fn check<I: metamdp::FiniteItem>(name: &str, mdp: &Selection<I>, policy: Bmps) {
        let (fast, exact) = (run(mdp, &policy, Engine::Tables, 100_000), exact::evaluate(mdp, &policy).unwrap());
        let pairs = [(fast.reward, exact.reward), (fast.samples, exact.samples), (fast.fixations, exact.fixations)];
        pairs.into_iter().for_each(|(fast, exact)| assert_agrees(name, fast, Estimate::new(exact, 0.0)));
    }
    let bmps = |cost, beta| Bmps::new([0.3, 0.2, 0.5], cost, beta).unwrap();
    check("two coins", &model(vec![Bernoulli::UNIFORM; 2], 14), bmps(0.02, 300.0));
    check("greedy", &model(vec![Bernoulli::UNIFORM; 3], 8), bmps(0.04, GREEDY));
    check(
        "skewed",
        &model(vec![Bernoulli::new(0.3, 2.0).unwrap(), Bernoulli::new(1.0, 9.0).unwrap()], 14),
        bmps(0.01, 500.0),
    );
    let table =
        Table::new(&[0.0, 0.4, 1.0], &[0.3, 0.5, 0.2], &[[0.7, 0.2, 0.1], [0.3, 0.4, 0.3], [0.1, 0.3, 0.6]]).unwrap();
    check("a table", &model(vec![table; 2], 8), bmps(0.04, 200.0));
}

#[test]
fn given_values_give_the_same_fixations() {
    let [fast, plain] = [(Engine::Tables, 8000), (Engine::Reference, 1000)].map(|(engine, trials)| {
        let mdp = model(vec![NormalInverseGamma::new(0.0, 4.0, 3.0, 9.0).unwrap(); 2], 40);
        let policy = Bmps::new([0.4, 0.6, 0.0], 0.03, 200.0).unwrap();
        let agent = Agent::new(mdp, vec![policy], 100.0, RatingScale::IDENTITY).unwrap().engine(engine);
        let mut figures = Vec::new();
        let mut note = |trial: &Trial| {
            figures.push([trial.dwell_ms(0), trial.dwell_ms(1), trial.fixations().len() as f64, trial.choice() as f64])
        };
        agent.simulate(&[1.0, 0.3], trials, 1, &mut note).unwrap();
        [0, 1, 2, 3].map(|index| Estimate::of(figures.iter().map(|trial| trial[index])))
    });
    fast.into_iter().zip(plain).for_each(|(fast, plain)| assert_agrees("looks", fast, plain));
}

#[test]
fn results_depend_on_neither_threads_nor_earlier_work() {
    fn check(prior: impl ItemBelief) {
        let on = |threads, work: &(dyn Fn() -> String + Sync)| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
        };
        let search = |mdp: &Selection<_>| {
            let policies = optimize(mdp, PolicySearch::new(7).beta(364.0).effort(0.01).keep(12)).unwrap();
            format!("{policies:?} {:?}", evaluate_mixture(mdp, &policies, Worlds::Prior, Batch::new(2000, 1)).unwrap())
        };
        let used = model(vec![prior.clone(); 3], 6);
        run(&used, &policy(), Engine::Tables, 500);
        let [fresh, other] = [(); 2].map(|()| model(vec![prior.clone(); 2], 6));
        let sharing = fresh.clone().sharing_tables(&used);
        let alone = on(1, &|| search(&fresh));
        assert_eq!([on(5, &|| search(&other)), on(2, &|| search(&sharing))], [alone.clone(), alone]);
    }
    check(stars());
    check(waiting());
    check(TwoHumps::new());
}

#[test]
fn tables_of_other_items_are_not_shared() {
    let (coins, skewed) =
        (model(vec![Bernoulli::UNIFORM; 2], 9), || model(vec![Bernoulli::new(1.0, 3.0).unwrap(); 2], 9));
    run(&coins, &policy(), Engine::Tables, 10);
    assert_eq!(
        run(&skewed().sharing_tables(&coins), &policy(), Engine::Auto, 500),
        run(&skewed(), &policy(), Engine::Auto, 500)
    );
}

#[test]
fn what_the_tables_cannot_serve_is_integrated_and_says_why() {
    let outliers = run(&model(vec![Levels::new(0.1); 2], 10), &policy(), Engine::Auto, 2);
    assert!(outliers.engine == Engine::Reference && outliers.engine_reason.contains("does not settle"), "{outliers:?}");

    let free = Selection::new(vec![Bernoulli::UNIFORM; 2], Costs::new(0.0, 0.0).unwrap(), 12).unwrap();
    let tireless = Bmps::new([0.0, 1.0, 0.0], 0.0, GREEDY).unwrap();
    assert!(run(&free, &tireless, Engine::Auto, 2).engine_reason.contains("too small"));
    let both = [tireless, policy()];
    let [fast, plain] = [Engine::Auto, Engine::Reference]
        .map(|engine| evaluate_mixture(&free, &both, Worlds::Prior, Batch::new(3000, 1).engine(engine)).unwrap());
    assert_alike("a mixture", &fast, &plain);
    assert!(fast.engine_reason.contains("the reference engine runs 1 of the policies"), "{fast:?}");
}

#[test]
fn nan_is_an_error_that_names_the_method_and_the_belief() {
    for method in ["cdf", "average", "spread", "sample_observation"] {
        let mdp = model(vec![Brittle(Gaussian::standard(2.0).unwrap(), method); 2], 10);
        let Err(Error::Model(message)) = evaluate(&mdp, &policy(), Worlds::Prior, Batch::new(300, 1)) else {
            panic!("{method} went unseen")
        };
        assert!(
            message.contains(&format!("`{method}`")) && message.contains("NaN") && message.contains("Brittle("),
            "{message}"
        );
    }
}
