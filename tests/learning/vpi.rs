use crate::{any_belief, assert_digits, assert_refused, belief, common};
use approx::assert_abs_diff_eq;
use metamdp::{
    Bernoulli, Estimate, Gaussian, ItemBelief, NormalInverseGamma, SimRng,
    learning::{ActionRule, Filter, FilterSettings, Forgetting, gain, vpi},
};
use proptest::{collection::vec, prelude::*};
use std::f64::consts::PI;

#[test]
fn vpi_has_its_closed_form() {
    let beliefs = [belief(1.0, 4.0, 3.0, 2.0), belief(0.5, 1.0, 2.0, 2.0), belief(-1.0, 2.0, 2.5, 1.0)];
    for (measured, expected) in vpi(&beliefs).into_iter().zip(["0.040688837", "0.295705156", "0.001921992"]) {
        assert_digits(measured, expected);
    }
    assert_eq!(vpi(&beliefs[..1]), [0.0]);
    assert_eq!(gain(&beliefs[..1], 0, -5.0), Some(0.0));
    assert_eq!(gain(&beliefs, 3, 0.0), None);
}

#[test]
fn tails_too_heavy_for_vpi_are_refused() {
    assert_refused(NormalInverseGamma::new(0.0, 1.0, 0.5, 1.0), "no finite mean");
}

#[test]
fn ties_are_broken_evenly() {
    let (beliefs, rng) = ([Bernoulli::UNIFORM; 3], &mut SimRng::new(1));
    for rule in [ActionRule::Greedy, ActionRule::Thompson, ActionRule::Vpi] {
        let last = Estimate::of((0..3000).map(|_| f64::from(rule.choose(&beliefs, rng) == 2)));
        common::assert_agrees(&rule.to_string(), last, Estimate::new(1.0 / 3.0, 0.0));
    }
}

/// Sums the Gain over thin slices of each belief's cdf, which widen into the tails.
fn assert_gain_integrates_to_vpi<I: ItemBelief>(beliefs: &[I]) {
    for (action, (belief, expected)) in beliefs.iter().zip(vpi(beliefs)).enumerate() {
        let edge = |index: i32| belief.mean() + belief.spread() * (f64::from(index) / 400.0).sinh();
        let edges: Vec<_> = (-3600..=3600).map(edge).map(|x| (x, belief.cdf(x))).collect();
        let slice = |ends: &[(f64, f64)]| {
            (ends[1].1 - ends[0].1) * gain(beliefs, action, 0.5 * (ends[0].0 + ends[1].0)).unwrap()
        };
        assert_abs_diff_eq!(edges.windows(2).map(slice).sum::<f64>(), expected, epsilon = 1e-5 * belief.spread());
    }
}

proptest! {
    #![proptest_config(common::seeded(16))]

    #[test]
    fn the_gain_integrates_to_item_voi_in_every_family(
        students in vec(any_belief(), 2..5),
        gaussians in vec((-2.0..2.0, 0.2..10.0), 2..5),
        betas in vec((1.0..30.0, 1.0..30.0), 2..5),
    ) {
        let gaussians = gaussians.into_iter().map(|(mean, precision)| Gaussian::new(mean, precision, 1.0).unwrap());
        let betas = betas.into_iter().map(|(alpha, beta)| Bernoulli::new(alpha, beta).unwrap());
        assert_gain_integrates_to_vpi(&students);
        assert_gain_integrates_to_vpi(&gaussians.collect::<Vec<_>>());
        assert_gain_integrates_to_vpi(&betas.collect::<Vec<_>>());
    }

    #[test]
    fn under_mean_field_volatility_changes_nothing(
        beliefs in vec(any_belief(), 1..5),
        values in vec(-6.0..6.0, 0..20),
        forgetting in prop_oneof![Just(Forgetting::OneLayer), Just(Forgetting::TwoLayers), Just(Forgetting::Fixed(0.9))],
    ) {
        let mut filter = Filter::with_beliefs(FilterSettings::new(forgetting), &beliefs).unwrap();
        for (step, value) in values.into_iter().enumerate() {
            let forgetting = filter.observe_action(step % beliefs.len(), value).unwrap().forgetting;
            assert_abs_diff_eq!(filter.mean_field_vpi().forgetting, forgetting, epsilon = 1e-9);
        }
        assert_abs_diff_eq!(&filter.mean_field_vpi().vpi[..], &vpi(filter.beliefs())[..], epsilon = 1e-12);
    }
}

/// An agent whose first action is about to pay −4.
fn surprised_agent() -> (FilterSettings, [NormalInverseGamma; 2]) {
    let mut settings = FilterSettings::new(Forgetting::OneLayer);
    settings.retention_prior = [4.5, 0.5];
    (settings, [belief(1.0, 20.0, 12.0, 11.0), belief(0.5, 5.0, 4.0, 3.0)])
}

#[test]
fn the_joint_posterior_gives_a_larger_bonus() {
    let (settings, beliefs) = surprised_agent();
    let mut filter = Filter::with_beliefs(settings, &beliefs).unwrap();
    assert_digits(1.0 - filter.observe_action(0, -4.0).unwrap().forgetting, "0.866290");

    let (joint, mean_field) = (filter.volatility_vpi(), filter.mean_field_vpi());
    assert_digits(1.0 - joint.forgetting, "0.847283");
    let expected = ["0.702981", "0.497347", "0.068128", "0.109543", "0.050112", "0.092627"];
    for (measured, expected) in [joint.means, joint.vpi, mean_field.vpi].concat().into_iter().zip(expected) {
        assert_digits(measured, expected);
    }
}

/// Given w, the posterior is that of a filter with fixed forgetting, so a plain sum over w checks the joint one.
#[test]
fn most_of_the_larger_bonus_comes_from_mixing_over_the_retention() {
    let (mut settings, beliefs) = surprised_agent();
    let [p, q] = settings.retention_prior;
    let node = |index: i32| {
        let position = f64::from(index) / 16.0;
        let [kept, lost] = [-1.0, 1.0].map(|sign| (1.0 + (sign * PI * position.sinh()).exp()).recip());
        settings.forgetting = Forgetting::Fixed(kept);
        let mut filter = Filter::with_beliefs(settings, &beliefs).unwrap();
        let likelihood = filter.observe_action(0, -4.0).unwrap().elbo.exp();
        (kept.powf(p) * lost.powf(q) * position.cosh() * likelihood, filter.beliefs().to_vec())
    };
    let nodes: Vec<_> = (-96..=96).map(node).collect();
    let total: f64 = nodes.iter().map(|(weight, _)| weight).sum();
    let average = |f: &dyn Fn(&[NormalInverseGamma]) -> f64| {
        nodes.iter().map(|(weight, given)| weight / total * f(given)).sum::<f64>()
    };
    for (action, sign, conditional, marginal) in [(0, 1.0, "0.068128", "0.068580"), (1, -1.0, "0.109543", "0.104953")] {
        let bonus = |own: NormalInverseGamma, rival: f64| own.voi_item(rival) + (sign * (rival - own.mean())).max(0.0);
        let rival = average(&|given| given[1 - action].mean());
        assert_digits(average(&|given| bonus(given[action], given[1 - action].mean())), conditional);
        assert_digits(average(&|given| bonus(given[action], rival)), marginal);
    }
}

/// With nothing learned yet, w has no bearing on the observation, so its posterior is its prior.
#[test]
fn the_quadrature_resolves_any_belief_about_the_retention() {
    for [p, q] in [[0.9, 0.1], [5.0, 1e-3], [1e-3, 1e-3], [1e-3, 1e6], [1e5, 300.0], [1e6, 1e6]] {
        let mut settings = FilterSettings::new(Forgetting::OneLayer);
        settings.retention_prior = [p, q];
        let mut filter = Filter::new(settings).unwrap();
        filter.observe(1.0).unwrap();
        approx::assert_relative_eq!(filter.volatility_vpi().forgetting, q / (p + q), max_relative = 1e-6);
    }
}
