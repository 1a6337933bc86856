//! The optimum for two items of any kind, and the policies made from such lattices.

use crate::{
    bernoulli::coins,
    common::{
        assert_agrees,
        items::{GammaPoisson, counts, heavy_tails, stars, waiting},
    },
    exactly, reward, rows,
};
use approx::assert_abs_diff_eq;
use metamdp::{
    Bernoulli, Bmps, Costs, Error, GREEDY, Gaussian, ItemBelief, MetalevelMdp, Policy, Selection, SimRng, Table,
    exact::{self, Blinkered, OneItem, Pairwise, SelectionOptimum, Tournament, selection_value},
};

fn among<I: ItemBelief>(priors: impl Into<Vec<I>>, max_samples: usize) -> Selection<I> {
    Selection::new(priors.into(), Costs::new(0.004, 0.01).unwrap(), max_samples).unwrap()
}

/// Asserts that the lattice gives the `right` value, which is good to `doubt`, and owns up to its error.
#[track_caller]
fn assert_solved<I: ItemBelief>(mdp: &Selection<I>, right: f64, doubt: f64) {
    let optimum = selection_value(mdp).unwrap();
    assert!(!optimum.is_lower_bound && optimum.error < 1e-3 * mdp.priors()[0].spread(), "{optimum:?}");
    assert!((optimum.value - right).abs() <= optimum.error + doubt, "{optimum:?} should be {right}");
}

#[test]
fn gaussian_items_give_the_reference_values() {
    let few_samples = rows("gaussian_optimum.csv").into_iter().filter(|row| row[0] == "2" && row[4] != "199");
    for row in few_samples {
        let [_, sigma, sample_cost, switch_cost, max_samples, value] =
            std::array::from_fn(|at| row[at].parse().unwrap());
        let (priors, costs) =
            (vec![Gaussian::standard(sigma).unwrap(); 2], Costs::new(sample_cost, switch_cost).unwrap());
        assert_solved(&Selection::new(priors, costs, max_samples as usize).unwrap(), value, 5e-5);
    }
}

#[test]
fn unlike_gaussian_items_give_the_value_of_their_own_solver_in_any_units() {
    for (origin, unit) in [(0.0, 1.0), (3e-20, 1e-22)] {
        let prior = |mean: f64| Gaussian::new(origin + unit * mean, f64::powi(unit, -2), 1.5 * unit).unwrap();
        let costs = Costs::new(0.004 * unit, 0.01 * unit).unwrap().charge_first_look(true);
        let mdp = Selection::new(vec![prior(0.0), prior(0.37)], costs, 6).unwrap();
        let right = exact::gaussian_value(&mdp).unwrap();
        assert_solved(&mdp, right.value, right.error);
    }
}

#[test]
fn finite_items_give_the_exact_value_and_a_policy_that_earns_it() {
    let costs = [Costs::new(0.001, 0.003).unwrap(), Costs::new(0.002, 0.0).unwrap()];
    let unlike = among([Bernoulli::UNIFORM, Bernoulli::new(6.0, 4.5).unwrap()], 20).with_item_costs(&costs).unwrap();
    for mdp in
        [unlike, coins(2, 0.0, 0.0, 9), coins(2, 0.0003, 0.001, 40), coins(1, 0.01, 0.0, 5), coins(2, 0.01, 0.0, 0)]
    {
        let (policy, right) = (SelectionOptimum::new(&mdp).unwrap(), exact::solve(&mdp).unwrap().value());
        assert_abs_diff_eq!(policy.optimum().value, right, epsilon = policy.optimum().error);
        assert_abs_diff_eq!(exact::reward(&mdp, &policy).unwrap(), right, epsilon = 1e-5);
    }
}

#[test]
fn the_mean_settles_a_belief_about_two_values_even_once_it_is_all_but_certain() {
    let coin = Table::new(&[0.25, 0.75], &[0.5, 0.5], &[[0.75, 0.25], [0.25, 0.75]]).unwrap();
    let die = Table::new(&[0.0, 1.0], &[0.6, 0.4], &[[0.7, 0.2, 0.1], [0.2, 0.45, 0.35]]).unwrap();
    // The values are those of `exact::solve_within`, which visits millions of beliefs for them.
    for (item, max_samples, right) in [(coin, 100, 0.593_785_714_3), (die, 36, 0.604_271_965_3)] {
        assert_solved(&among(vec![item; 2], max_samples), right, 1e-10);
    }
}

#[test]
fn where_count_and_mean_do_not_settle_the_belief_the_value_is_what_the_policy_earns() {
    let rows = [[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.3, 0.2, 0.5]];
    let mdp = among(vec![Table::new(&[0.0, 1.0, 3.0], &[0.5, 0.3, 0.2], &rows).unwrap(); 2], 22);
    let policy = SelectionOptimum::new(&mdp).unwrap();
    let (optimum, earned) = (policy.optimum(), exact::reward(&mdp, &policy).unwrap());
    assert!(optimum.is_lower_bound);
    assert_abs_diff_eq!(optimum.value, earned, epsilon = optimum.error);
    assert_abs_diff_eq!(earned, exact::solve(&mdp).unwrap().value(), epsilon = 1e-3);
}

#[test]
fn models_with_only_the_required_methods_earn_their_optimum() {
    fn solves<I: ItemBelief>(prior: I, is_settled: bool) {
        let mdp = among(vec![prior; 2], 4);
        let policy = SelectionOptimum::new(&mdp).unwrap();
        assert_eq!(policy.optimum().is_lower_bound, !is_settled);
        assert_agrees("reward", reward(&mdp, &policy, 100_000), exactly(policy.optimum().value));
    }
    solves(counts(), true);
    solves(waiting(), true);
    solves(stars(), false);
    solves(heavy_tails(), false);
}

#[test]
fn the_policies_serve_any_number_of_alike_items() {
    let (two, four) = (coins(2, 0.003, 0.005, 12), coins(4, 0.003, 0.005, 12));
    let (pairwise, tournament) = (Pairwise::new(&two).unwrap(), Tournament::new(&two).unwrap());
    for policy in [&pairwise as &dyn Policy<_>, &tournament] {
        assert_abs_diff_eq!(exact::reward(&two, policy).unwrap(), exact::solve(&two).unwrap().value(), epsilon = 1e-6);
        assert!(
            exact::reward(&four, policy).unwrap() > exact::reward(&four, &Blinkered::finite(&four).unwrap()).unwrap()
        );
    }
    let blinkered =
        [Blinkered::new(&four), Blinkered::finite(&four)].map(|policy| exact::reward(&four, &policy.unwrap()));
    let [on_the_lattice, exactly] = blinkered.map(Result::unwrap);
    assert_abs_diff_eq!(on_the_lattice, exactly, epsilon = 1e-3);

    let many = among([counts(); 6], 30);
    let myopic = reward(&many, &Bmps::myopic(GREEDY).unwrap(), 40_000);
    assert!(reward(&many, &Tournament::new(&many).unwrap(), 40_000).mean > myopic.mean);
    let unlike = among([counts(), GammaPoisson { shape: 3.0, rate: 1.0 }, counts()], 5);
    assert!(Pairwise::new(&unlike).unwrap_err().to_string().contains("item 2 differs"));
    assert!(exact::reward(&coins(4, 0.004, 0.005, 12), &tournament).is_err());
}

#[test]
fn one_item_agrees_with_the_gaussian_solver_and_reaches_as_far_as_a_sample_pays() {
    let mdp = among([Gaussian::standard(2.0).unwrap(); 2], 25);
    let (solved, special) = (OneItem::new(&mdp.priors()[0], 0.004, 25).unwrap(), Blinkered::gaussian(&mdp).unwrap());
    let (mut belief, rng) = (mdp.initial_belief(), &mut SimRng::new(1));
    for count in 0..20 {
        let (item, (sample, advantage)) = (belief.items()[0], special.advantages(&mdp, &belief).next().unwrap());
        assert_abs_diff_eq!(solved.gain(count, &item, 0.0), advantage + mdp.cost(&belief, sample), epsilon = 1e-3);
        let (above, below) = solved.reach(count, &item, 0.004).unwrap();
        assert_abs_diff_eq!(above, below, epsilon = 0.03);
        assert_abs_diff_eq!(solved.gain(count, &item, item.mean() + above), 0.004, epsilon = 5e-4);
        belief.observe(0, 0.3 + rng.normal());
    }
    assert_eq!(solved.reach(25, &belief.items()[0], 0.004), None);
}

#[test]
fn threads_do_not_change_the_optimum() {
    let mdp = among([counts(); 2], 5);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| selection_value(&mdp))
    };
    assert_eq!(on(1).unwrap(), on(3).unwrap());
}

/// Counts, one of whose methods gives NaN after two samples. Or its spread is a constant, which hides that a
/// coin, flipped with the first count, can make all later ones worthless.
#[derive(Clone, Copy, Debug)]
struct Odd {
    counts: GammaPoisson,
    quirk: &'static str,
    is_spent: bool,
}

impl Odd {
    fn unless(&self, method: &str, value: f64) -> f64 {
        if self.quirk == method && self.counts.rate > 2.0 { f64::NAN } else { value }
    }
}

impl ItemBelief for Odd {
    type Observation = (f64, bool);
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.unless("mean", self.counts.mean())
    }

    fn spread(&self) -> f64 {
        self.unless("spread", 1.0)
    }

    fn cdf(&self, x: f64) -> f64 {
        self.counts.cdf(x)
    }

    fn update(&self, (count, heads): (f64, bool)) -> Self {
        let is_spent = self.quirk == "hidden" && self.counts.rate == 1.0 && heads;
        if self.is_spent { *self } else { Self { counts: self.counts.update(count), is_spent, ..*self } }
    }

    fn average(&self, f: impl Fn((f64, bool)) -> f64) -> f64 {
        self.unless("average", self.counts.average(|count| 0.5 * (f((count, true)) + f((count, false)))))
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        self.counts.sample_value(rng)
    }

    fn sample_nuisance(&self, _: f64, _: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> (f64, bool) {
        (self.counts.sample_observation(value, &(), rng), rng.uniform() < 0.5)
    }
}

fn odd(quirk: &'static str) -> Selection<Odd> {
    among([Odd { counts: counts(), quirk, is_spent: false }; 2], 10)
}

#[test]
fn a_belief_that_holds_more_than_it_shows_is_found_out() {
    let policy = SelectionOptimum::new(&odd("hidden")).unwrap();
    assert_agrees("reward", reward(&odd("hidden"), &policy, 200_000), exactly(policy.optimum().value));
    assert!(policy.optimum().is_lower_bound);
}

#[test]
fn a_model_that_returns_nan_is_told_the_method_and_the_belief() {
    for method in ["mean", "spread", "average"] {
        for error in [selection_value(&odd(method)).unwrap_err(), Tournament::new(&odd(method)).unwrap_err()] {
            let message = error.to_string();
            assert!(matches!(error, Error::Model(_)), "{message}");
            assert!(message.contains(&format!("NaN as its `{method}`")) && message.contains("rate: 3.0"), "{message}");
        }
    }
}

#[test]
fn what_is_too_large_is_refused_with_the_cure() {
    assert!(selection_value(&among([counts(); 3], 5)).unwrap_err().to_string().contains("`items` to 2"));
    assert!(selection_value(&among([counts(); 2], 1001)).unwrap_err().to_string().contains("`max_samples` to 1000"));
}
