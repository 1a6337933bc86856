//! Claims about VOI: the true ones hold, and the kit refutes the false ones.

use crate::laws::among;
use metamdp::{
    Action, Bernoulli, Correlated, Costs, Gaussian, ItemBelief, MetalevelMdp, Sample, Selection, Voi,
    exact::{self, Solution},
    laws::{self, Cases, Judgement, at_most, equal, reachable},
};
use proptest::{collection::vec, prelude::*};

type Ruling = Result<(), String>;

#[track_caller]
fn assert_true<S: Strategy, J: Judgement>(strategy: S, claim: impl Fn(&S::Value) -> J) {
    let verdict = laws::claim(strategy, Cases::new(300, 1), claim).unwrap();
    assert_eq!(verdict.to_string(), "held on 300 cases");
}

#[track_caller]
fn assert_false<S: Strategy, J: Judgement>(strategy: S, claim: impl Fn(&S::Value) -> J) {
    let verdict = laws::claim(strategy, Cases::new(3000, 1), &claim).unwrap();
    assert!(claim(verdict.counterexample().expect("the claim held")).objection().is_some());
}

/// Means and precisions, with the noise of a sample.
#[derive(Clone, Debug)]
struct Items(Vec<(f64, f64)>, f64);

fn items(count: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Items> {
    (vec((-3.0..3.0, 0.2..30.0), count), 0.3..5.0).prop_map(|(items, sigma)| Items(items, sigma))
}

impl Items {
    fn with(&self, change: impl Fn(usize, f64, f64) -> (f64, f64)) -> Self {
        Self(
            self.0.iter().enumerate().map(|(item, &(mean, precision))| change(item, mean, precision)).collect(),
            self.1,
        )
    }

    /// Myopic and item VOI of the first item, and full VOI.
    fn features(&self) -> [f64; 3] {
        let priors: Vec<_> =
            self.0.iter().map(|&(mean, precision)| Gaussian::new(mean, precision, self.1).unwrap()).collect();
        let mdp = among(priors);
        let prior = mdp.initial_belief();
        [mdp.voi_myopic(&prior, Sample(0)), mdp.voi_item(&prior, Sample(0)), mdp.voi_full(&prior)]
    }

    /// Only the full VOI of more than three items is a numerical integral.
    fn slack(&self) -> f64 {
        if self.0.len() > 3 { 1e-7 * self.0.iter().map(|item| item.1.powf(-0.5)).fold(0.0, f64::max) } else { 0.0 }
    }

    fn best(&self) -> f64 {
        self.0.iter().map(|item| item.0).fold(f64::MIN, f64::max)
    }
}

/// Closed forms are good to 1e-9 of themselves, since their inputs are rounded differently.
fn same(after: [f64; 3], before: [f64; 3], slack: f64) -> Ruling {
    after.into_iter().zip(before).try_for_each(|(a, b)| equal(("after", a), ("before", b), slack + 1e-9 * b))
}

fn lower(after: [f64; 3], before: [f64; 3], slack: f64) -> Ruling {
    after.into_iter().zip(before).try_for_each(|(a, b)| at_most(("after", a), ("before", b), slack))
}

#[test]
fn gaussian_features_are_ordered() {
    assert_true(items(1..=6), |items| {
        let [myopic, item, full] = items.features();
        lower([0.0, myopic, item], [myopic, item, full], 0.0)
    });
}

#[test]
fn bernoulli_features_are_ordered() {
    let count = || prop_oneof![(1..40_u8).prop_map(f64::from), 0.5..40.0];
    assert_true(vec((count(), count()), 2..=4), |counts| {
        let mdp = among(counts.iter().map(|&(alpha, beta)| Bernoulli::new(alpha, beta).unwrap()).collect::<Vec<_>>());
        let prior = mdp.initial_belief();
        let [myopic, item] = [Selection::voi_myopic, Selection::voi_item].map(|voi| voi(&mdp, &prior, Sample(0)));
        lower([0.0, myopic, item], [myopic, item, mdp.voi_full(&prior)], 0.0)
    });
}

#[test]
fn shifts_change_nothing_and_scaling_multiplies() {
    assert_true((items(2..=5), -50.0..50.0, 0.01..100.0), |&(ref items, shift, scale): &(Items, f64, f64)| {
        same(items.with(|_, mean, precision| (mean + shift, precision)).features(), items.features(), items.slack())?;
        let scaled =
            Items(items.with(|_, mean, precision| (mean * scale, precision / scale / scale)).0, items.1 * scale);
        same(scaled.features().map(|voi| voi / scale), items.features(), items.slack())
    });
}

#[test]
fn features_fall_with_precision_and_myopic_with_noise() {
    assert_true((items(2..=5), 1.0..5.0), |&(ref items, factor): &(Items, f64)| {
        let sharper =
            items.with(|item, mean, precision| (mean, if item == 0 { precision * factor } else { precision }));
        lower(sharper.features(), items.features(), items.slack())?;
        at_most(
            ("noisier", Items(items.0.clone(), items.1 * factor).features()[0]),
            ("myopic", items.features()[0]),
            0.0,
        )
    });
}

#[test]
fn full_voi_follows_the_means() {
    assert_true((items(2..=5), 0.0..2.0, 0.2..30.0), |&(ref items, step, precision): &(Items, f64, f64)| {
        let (full, slack) = (("full VOI", items.features()[2]), items.slack());
        let moved = items.with(|item, mean, precision| (mean + if item == 0 { step } else { 0.0 }, precision));
        at_most(("the change", (moved.features()[2] - full.1).abs()), ("the step", step), slack)?;
        let ahead = items.with(|_, mean, precision| (mean + if mean == items.best() { step } else { 0.0 }, precision));
        at_most(("with the leader further ahead", ahead.features()[2]), full, slack)?;
        let more = Items([&items.0[..], &[(items.best() - step, precision)]].concat(), items.1);
        at_most(full, ("with one more item", more.features()[2]), more.slack())
    });
}

#[test]
fn with_two_gaussians_only_the_size_of_the_gap_matters() {
    assert_true(items(2..=2), |items| {
        same(items.with(|_, mean, precision| (-mean, precision)).features(), items.features(), 0.0)
    });
}

fn correlated(means: [f64; 3], factors: [[f64; 3]; 3]) -> [f64; 3] {
    let covariance = factors.map(|a| factors.map(|b| (0..3).map(|k| a[k] * b[k]).sum::<f64>()));
    let mdp = Correlated::new(&means, &covariance, 1.0, Costs::new(0.01, 0.0).unwrap(), 5).unwrap();
    let prior = mdp.initial_belief();
    [mdp.voi_myopic(&prior, Sample(1)), mdp.voi_item(&prior, Sample(1)), mdp.voi_full(&prior)]
}

#[test]
fn relabelling_correlated_items_changes_nothing() {
    let three = || [-1.5..1.5, -1.5..1.5, -1.5..1.5];
    assert_true((three(), [three(), three(), three()]), |&([a, b, c], [x, y, z])| {
        same(correlated([c, b, a], [z, y, x]), correlated([a, b, c], [x, y, z]), 1e-7)
    });
}

fn gaussians() -> Selection<Gaussian> {
    among([Gaussian::standard(2.0).unwrap(); 2])
}

#[test]
fn n_sample_voi_is_not_concave() {
    let mdp = gaussians();
    assert_false(reachable(&mdp, 20), |case| {
        let [one, two, three] = [1, 2, 3].map(|samples| mdp.voi_samples(&case.belief, Sample(0), samples).unwrap());
        at_most(("the third's gain", three - two), ("the second's", two - one), 1e-6)
    });
}

#[test]
fn full_voi_can_exceed_the_sum_of_item_vois() {
    let mdp = gaussians();
    assert_false(reachable(&mdp, 20), |case| {
        mdp.voi_full(&case.belief) <= mdp.voi_item(&case.belief, Sample(0)) + mdp.voi_item(&case.belief, Sample(1))
    });
}

#[test]
fn full_voi_can_rise_after_a_sample() {
    let mdp = gaussians();
    assert_false((reachable(&mdp, 20), -4.0..4.0), |(case, observation)| {
        let mut next = case.belief.clone();
        next.observe(1, *observation);
        mdp.voi_full(&next) <= mdp.voi_full(&case.belief)
    });
}

fn solved_coins() -> (Selection<Bernoulli>, Solution<Selection<Bernoulli>>) {
    let mdp = Selection::new(vec![Bernoulli::UNIFORM; 3], Costs::new(0.005, 0.0).unwrap(), 16).unwrap();
    let optimum = exact::solve(&mdp).unwrap();
    (mdp, optimum)
}

#[test]
fn the_optimum_can_go_on_without_myopic_voi_and_can_sample_the_worst_item() {
    let (mdp, optimum) = solved_coins();
    let best_of = |belief: &_, is_among: &dyn Fn(Action<Sample>) -> bool| {
        let values = optimum.action_values(&mdp, belief).unwrap().into_iter();
        values.filter(|&(action, _)| is_among(action)).map(|(_, value)| value).fold(0.0, f64::max)
    };
    assert_false(reachable(&mdp, 10), |case| {
        let is_myopic_zero = (0..3).all(|item| mdp.voi_myopic(&case.belief, Sample(item)) < 1e-15);
        !is_myopic_zero || best_of(&case.belief, &|_| true) <= mdp.stop_value(&case.belief) + 1e-9
    });
    assert_false(reachable(&mdp, 14), |case| {
        let means: Vec<f64> = case.belief.items().iter().map(Bernoulli::mean).collect();
        let is_last = |item: usize| means.iter().filter(|&&mean| mean > means[item] + 1e-9).count() == 2;
        let spares_the_last = |action| !matches!(action, Action::Compute(Sample(item)) if is_last(item));
        best_of(&case.belief, &|_| true) <= best_of(&case.belief, &spares_the_last) + 1e-9
    });
}

#[test]
fn for_beta_beliefs_the_sign_of_the_gap_matters() {
    let mdp = among([Bernoulli::UNIFORM]);
    assert_false(reachable(&mdp, 10), |case| {
        let item = case.belief.items()[0];
        equal(("behind", item.voi_item(item.mean() + 0.05)), ("ahead", item.voi_item(item.mean() - 0.05)), 1e-6)
    });
}

#[test]
fn under_correlation_full_voi_can_fall_with_variance() {
    assert_false((0.0..1.0, 0.1..1.0, 1.0..2.0), |&(correlation, sd, factor): &(f64, f64, f64)| {
        let full = |sd: f64| {
            let covariance = [[1.0, correlation * sd], [correlation * sd, sd * sd]];
            let mdp = Correlated::new(&[0.0; 2], &covariance, 1.0, Costs::new(0.01, 0.0).unwrap(), 5).unwrap();
            mdp.voi_full(&mdp.initial_belief())
        };
        at_most(("full VOI", full(sd)), ("with more variance", full(sd * factor)), 1e-6)
    });
}
