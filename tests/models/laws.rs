//! The law kit passes sound models, and catches broken ones.

use crate::common::items::GammaPoisson;
use metamdp::{
    Bernoulli, Correlated, Costs, Error, FiniteItem, Gaussian, ItemBelief, MetalevelMdp, NormalInverseGamma,
    PlanningTree, PolicySearch, Selection, SimRng, Voi,
    laws::{self, Cases, Findings, Verdict},
    optimize,
};
use std::fmt::Debug;

pub fn among<I: ItemBelief>(priors: impl Into<Vec<I>>) -> Selection<I> {
    Selection::new(priors.into(), Costs::new(0.004, 0.01).unwrap(), 60).unwrap()
}

fn cases() -> Cases {
    Cases::new(48, 1)
}

#[track_caller]
pub fn assert_held<B: Debug>(findings: metamdp::Result<Findings<B>>) {
    let findings = findings.unwrap();
    assert!(findings.all_held() && findings.laws().len() >= 6, "{findings}");
}

#[test]
fn gaussian_items_obey_the_laws() {
    let priors = [(0.0, 1.0, 2.6), (0.5, 4.0, 0.5), (-1.0, 0.2, 5.0), (0.1, 1.0, 1.0)];
    let priors = priors.map(|(mean, precision, sigma)| Gaussian::new(mean, precision, sigma).unwrap());
    (1..=4).for_each(|items| assert_held(laws::check(&among(&priors[..items]), cases())));
}

#[test]
fn bernoulli_items_obey_the_laws() {
    assert_held(laws::check_finite(&among([Bernoulli::UNIFORM; 3]), cases()));
    assert_held(laws::check_finite(&among([Bernoulli::new(0.7, 2.5).unwrap(), Bernoulli::UNIFORM]), cases()));
}

#[test]
fn normal_inverse_gamma_items_obey_the_laws() {
    let priors = [3.0, 1.2].map(|alpha| NormalInverseGamma::new(0.0, 2.0, alpha, 2.0).unwrap());
    assert_held(laws::check(&among(priors), cases()));
}

#[test]
fn normal_inverse_gamma_items_obey_the_laws_at_the_limits_of_their_settings() {
    for (mean, kappa, alpha, beta) in [
        (0.0, 6.76, 0.51, 13.52),
        (0.0, 1.0, 0.50001, 1.0),
        (0.0, 1.0, 0.5_f64.next_up(), 1.0),
        (0.0, 1e-50, 0.501, 1e50),
        (0.0, 1e50, 1e7, 1e-50),
        (0.0, 1e-50, 3.0, 1.0),
        (1e16, 1.0, 3.0, 1.0),
        (-1e50, 1.0, 3.0, 1.0),
    ] {
        let prior = NormalInverseGamma::new(mean, kappa, alpha, beta).unwrap();
        assert_held(laws::check(&among([prior; 2]), Cases::new(8, 1)));
    }
}

#[test]
fn correlated_items_obey_the_laws() {
    let covariance = [[1.0, 0.6, -0.3], [0.6, 2.0, 0.1], [-0.3, 0.1, 0.5]];
    let mdp = Correlated::new(&[0.0, 0.2, 0.1], &covariance, 1.5, Costs::new(0.01, 0.0).unwrap(), 30).unwrap();
    assert_held(laws::check_mdp(&mdp, cases()));
}

fn tree() -> PlanningTree {
    PlanningTree::new(&[(2, &[-2.0, 2.0][..]), (2, &[-6.0, 0.5, 6.0])], 0.3).unwrap()
}

#[test]
fn the_planning_tree_obeys_the_laws() {
    assert_held(laws::check_mdp(&tree(), Cases::new(96, 1)));
    assert_held(laws::check_optimum(&tree(), cases()));
}

#[test]
fn bmps_plans_nearly_optimally_in_the_tree() {
    let (tree, search) = (tree(), PolicySearch::new(1).keep(1).effort(0.05));
    let reward = metamdp::exact::reward(&tree, &optimize(&tree, search).unwrap()[0]).unwrap();
    assert!((0.95..=1.0 + 1e-12).contains(&(reward / metamdp::exact::solve(&tree).unwrap().value())));
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Update,
    RateAsScale,
    Cdf,
    ClosedForm,
    HiddenCost,
    NotANumber,
}

/// Gamma-Poisson, with one mistake.
#[derive(Clone, Copy, Debug)]
struct Broken(GammaPoisson, Fault);

impl ItemBelief for Broken {
    type Observation = f64;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.0.mean()
    }

    fn spread(&self) -> f64 {
        self.0.spread()
    }

    fn cdf(&self, x: f64) -> f64 {
        self.0.cdf(if self.1 == Fault::Cdf { 1.001 * x } else { x })
    }

    fn support(&self) -> (f64, f64) {
        self.0.support()
    }

    fn update(&self, count: f64) -> Self {
        let next = self.0.update(count);
        Self(GammaPoisson { rate: next.rate + if self.1 == Fault::Update { 0.01 } else { 0.0 }, ..next }, self.1)
    }

    fn average(&self, f: impl Fn(f64) -> f64) -> f64 {
        self.0.average(f)
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        rng.gamma(self.0.shape, if self.1 == Fault::RateAsScale { 1.0 / self.0.rate } else { self.0.rate })
    }

    fn sample_nuisance(&self, _: f64, _: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> f64 {
        self.0.sample_observation(value, &(), rng)
    }

    fn voi_myopic(&self, rival: f64) -> f64 {
        match self.1 {
            Fault::HiddenCost => (self.0.voi_myopic(rival) - 0.004).max(0.0),
            Fault::NotANumber if self.0.rate > 2.0 => f64::NAN,
            _ => self.0.voi_myopic(rival),
        }
    }

    /// The Gaussian formula is close, and wrong.
    fn voi_item(&self, rival: f64) -> f64 {
        let gaussian = Gaussian::new(self.mean(), self.spread().powi(-2), 1.0).unwrap();
        if self.1 == Fault::ClosedForm { gaussian.voi_item(rival) } else { self.0.voi_item(rival) }
    }
}

fn broken(fault: Fault) -> Selection<Broken> {
    among([Broken(GammaPoisson { shape: 2.0, rate: 1.0 }, fault); 2])
}

/// Asserts that the law with `words` in its name fails within so many `steps`, and that the failure replays.
#[track_caller]
fn assert_caught<M: MetalevelMdp>(mdp: &M, findings: &Findings<M::Belief>, words: &str, steps: usize) -> String {
    let finding = findings.failures().find(|finding| finding.law.contains(words));
    let Some(Verdict::Failed { counterexample, reason, .. }) = finding.map(|finding| &finding.verdict) else {
        panic!("no law with {words:?} failed:\n{findings}")
    };
    assert!(counterexample.history.0.len() <= steps, "{counterexample:?} is not small");
    assert_eq!(format!("{:?}", counterexample.history.replay(mdp)), format!("{:?}", counterexample.belief));
    assert!(finding.unwrap().to_string().contains("\n    check "), "a failure names the methods to check");
    reason.clone()
}

#[test]
fn each_mistake_in_an_item_is_caught() {
    for (fault, words, steps) in [
        (Fault::Update, "martingales", 0),
        (Fault::RateAsScale, "predictive", 1),
        (Fault::Cdf, "agrees with the mean", 0),
        (Fault::ClosedForm, "item VOI is what the cdf gives", 0),
        (Fault::HiddenCost, "free of costs", 0),
    ] {
        let mdp = broken(fault);
        let reason = assert_caught(&mdp, &laws::check(&mdp, Cases::new(16, 1)).unwrap(), words, steps);
        assert!(reason.contains(", but "), "{reason} should give both sides");
    }
}

#[test]
fn a_model_that_returns_nan_is_told_which_feature_did() {
    let mdp = broken(Fault::NotANumber);
    let reason = assert_caught(&mdp, &laws::check(&mdp, Cases::new(16, 1)).unwrap(), "finite", 2);
    assert!(reason.contains("myopic VOI is NaN"), "{reason}");
    let error = optimize(&mdp, PolicySearch::new(1).effort(0.01)).unwrap_err();
    assert!(matches!(error, Error::Model(_)) && error.to_string().contains("NaN as its myopic VOI"), "{error}");
}

/// Bernoulli, whose list of outcomes loses some probability.
#[derive(Clone, Copy, Debug)]
struct Leaky(Bernoulli);

impl ItemBelief for Leaky {
    type Observation = bool;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.0.mean()
    }

    fn spread(&self) -> f64 {
        self.0.spread()
    }

    fn cdf(&self, x: f64) -> f64 {
        self.0.cdf(x)
    }

    fn update(&self, success: bool) -> Self {
        Self(self.0.update(success))
    }

    fn average(&self, f: impl Fn(bool) -> f64) -> f64 {
        self.0.average(f)
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        self.0.sample_value(rng)
    }

    fn sample_nuisance(&self, _: f64, _: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> bool {
        rng.uniform() < value
    }
}

impl FiniteItem for Leaky {
    type Key = (u64, u64);

    fn observations(&self) -> impl Iterator<Item = (bool, f64)> {
        self.0.observations().map(|(success, probability)| (success, 0.999 * probability))
    }

    fn key(&self) -> Self::Key {
        self.0.key()
    }
}

#[test]
fn outcome_probabilities_that_leak_are_caught() {
    let mdp = among([Leaky(Bernoulli::UNIFORM); 2]);
    assert_caught(&mdp, &laws::check_finite(&mdp, Cases::new(16, 1)).unwrap(), "sum to 1", 0);
}

/// The tree, with the cost of a look taken off its myopic VOI.
struct Taxed(PlanningTree);

type TreeBelief = <PlanningTree as MetalevelMdp>::Belief;

impl MetalevelMdp for Taxed {
    type Belief = TreeBelief;
    type Computation = metamdp::Reveal;

    fn initial_belief(&self) -> TreeBelief {
        self.0.initial_belief()
    }

    fn computations(&self, belief: &TreeBelief) -> impl Iterator<Item = Self::Computation> {
        self.0.computations(belief)
    }

    fn cost(&self, belief: &TreeBelief, look: Self::Computation) -> f64 {
        self.0.cost(belief, look)
    }

    fn transition(&self, belief: &mut TreeBelief, look: Self::Computation, world: &Vec<f64>, rng: &mut SimRng) {
        self.0.transition(belief, look, world, rng);
    }

    fn utility(&self, world: &Vec<f64>, option: usize) -> f64 {
        self.0.utility(world, option)
    }
}

impl Voi for Taxed {
    fn voi_myopic(&self, belief: &TreeBelief, look: Self::Computation) -> f64 {
        (self.0.voi_myopic(belief, look) - self.cost(belief, look)).max(0.0)
    }

    fn voi_item(&self, belief: &TreeBelief, look: Self::Computation) -> f64 {
        self.0.voi_item(belief, look)
    }

    fn voi_full(&self, belief: &TreeBelief) -> f64 {
        self.0.voi_full(belief)
    }
}

#[test]
fn a_hidden_cost_is_caught_in_any_model() {
    let mdp = Taxed(tree());
    assert_caught(&mdp, &laws::check_mdp(&mdp, Cases::new(128, 1)).unwrap(), "free of costs", 0);
}
