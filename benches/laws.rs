//! The laws of each built-in model.

use metamdp::{
    Bernoulli, Correlated, Costs, Gaussian, ItemBelief, NormalInverseGamma, Selection,
    laws::{self, Cases},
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
