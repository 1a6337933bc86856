//! The laws of each built-in model, and a search for a model that has only the numerical defaults.

#[path = "../examples/gamma_poisson/model.rs"]
mod model;

use metamdp::{
    Bernoulli, Correlated, Costs, Gaussian, ItemBelief, NormalInverseGamma, PolicySearch, Selection,
    laws::{self, Cases},
    optimize,
};

fn main() {
    divan::main();
}

fn three<I: ItemBelief>(prior: I, cost: f64) -> Selection<I> {
    Selection::new(vec![prior; 3], Costs::new(cost, 2.0 * cost).unwrap(), 75).unwrap()
}

#[divan::bench(args = ["gaussian", "bernoulli", "normal-inverse-gamma", "correlated-gaussian"], sample_count = 3)]
fn all_laws(name: &str) {
    let cases = Cases::new(128, 1);
    let held = match name {
        "gaussian" => laws::check(&three(Gaussian::standard(2.6).unwrap(), 0.004), cases).unwrap().all_held(),
        "bernoulli" => laws::check_finite(&three(Bernoulli::UNIFORM, 0.004), cases).unwrap().all_held(),
        "normal-inverse-gamma" => {
            let prior = NormalInverseGamma::new(0.0, 6.76, 3.0, 13.52).unwrap();
            laws::check(&three(prior, 0.004), cases).unwrap().all_held()
        }
        _ => {
            let covariance = [[1.0, 0.5, 0.5], [0.5, 1.0, 0.5], [0.5, 0.5, 1.0]];
            let mdp = Correlated::new(&[0.0; 3], &covariance, 2.6, Costs::new(0.004, 0.008).unwrap(), 75).unwrap();
            laws::check_mdp(&mdp, cases).unwrap().all_held()
        }
    };
    assert!(held);
}

#[divan::bench(sample_count = 1)]
fn race_for_gamma_poisson() {
    optimize(&three(model::GammaPoisson { shape: 2.0, rate: 1.0 }, 0.01), PolicySearch::new(1)).unwrap();
}
