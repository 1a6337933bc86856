//! A model with finitely many outcomes: check its laws, solve it exactly, and see how near BMPS comes.

use metamdp::{
    Costs, FiniteItem, ItemBelief, PolicySearch, Selection, SimRng, exact,
    laws::{self, Cases},
    optimize,
};

/// How often a review is right.
const ACCURACY: f64 = 0.7;

/// A product that is worth 1 or 0, with so many more good reviews than bad ones.
#[derive(Clone, Copy, Debug)]
struct Product(i32);

impl ItemBelief for Product {
    type Observation = bool;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        1.0 / (1.0 + (1.0 / ACCURACY - 1.0).powi(self.0))
    }

    fn spread(&self) -> f64 {
        0.5
    }

    fn cdf(&self, x: f64) -> f64 {
        f64::from(x >= 0.0) * (1.0 - self.mean()) + f64::from(x >= 1.0) * self.mean()
    }

    fn support(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    fn update(&self, is_good: bool) -> Self {
        Self(self.0 + if is_good { 1 } else { -1 })
    }

    fn average(&self, f: impl Fn(bool) -> f64) -> f64 {
        self.observations().map(|(is_good, probability)| probability * f(is_good)).sum()
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        f64::from(rng.uniform() < self.mean())
    }

    fn sample_nuisance(&self, _value: f64, _rng: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> bool {
        (rng.uniform() < ACCURACY) == (value == 1.0)
    }

    fn voi_full(products: &[Self]) -> f64 {
        let all_bad: f64 = products.iter().map(|product| 1.0 - product.mean()).product();
        (1.0 - all_bad - products.iter().map(Self::mean).fold(0.0, f64::max)).max(0.0)
    }
}

impl FiniteItem for Product {
    type Key = i32;

    fn observations(&self) -> impl Iterator<Item = (bool, f64)> {
        let good = self.mean() * ACCURACY + (1.0 - self.mean()) * (1.0 - ACCURACY);
        [(true, good), (false, 1.0 - good)].into_iter()
    }

    fn key(&self) -> i32 {
        self.0
    }
}

fn main() -> metamdp::Result<()> {
    let mdp = Selection::new(vec![Product(0); 3], Costs::new(0.01, 0.01)?, 15)?;
    let findings = laws::check_finite(&mdp, Cases::new(64, 1))?;
    assert!(findings.all_held(), "{findings}");

    let optimum = exact::solve(&mdp)?;
    let reward = exact::reward(&mdp, &optimize(&mdp, PolicySearch::new(1).effort(0.1))?[0])?;
    println!("All {} laws hold.", findings.laws().len());
    println!("The optimum over {} beliefs is {:.4}, and BMPS earns {reward:.4}", optimum.beliefs(), optimum.value());
    Ok(())
}
