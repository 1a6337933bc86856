//! A rival to optimal sampling: glance at the items in turn until one is far enough ahead.

use metamdp::{
    Dataset, Fixation, Result, SimRng, Simulator, Trial,
    fit::{Model, Parameter},
};

const MAX_ROUNDS: usize = 50;

/// The model, for a fit: its parameters, and a simulator for any values of them.
pub struct Glancing;

impl Model for Glancing {
    fn parameters(&self) -> Vec<Parameter> {
        vec![
            Parameter::new("noise", 1.0, 6.0).with_limits(0.1, 60.0).with_meaning("The noise of a glance"),
            Parameter::new("threshold", 1.0, 8.0).with_limits(0.1, 80.0).with_meaning("The lead that ends a trial"),
        ]
    }

    fn simulator(&self, values: &[f64], _dataset: &Dataset, _seed: u64) -> Result<Box<dyn Simulator>> {
        Ok(Box::new(Glancer { noise: values[0], threshold: values[1] }))
    }
}

/// One person under the model.
pub struct Glancer {
    pub noise: f64,
    pub threshold: f64,
}

impl Glancer {
    fn trial(&self, ratings: &[f64], rng: &mut SimRng) -> Result<Trial> {
        let (mut evidence, mut fixations, mut leader) = (vec![0.0; ratings.len()], Vec::new(), 0);
        for _ in 0..MAX_ROUNDS {
            for (item, rating) in ratings.iter().enumerate() {
                evidence[item] += rating + self.noise * rng.normal();
                fixations.push(Fixation::new(item, 200.0 + 400.0 * rng.uniform()));
            }
            leader = (0..ratings.len()).fold(0, |best, item| if evidence[item] > evidence[best] { item } else { best });
            if (0..ratings.len()).all(|item| item == leader || evidence[leader] - evidence[item] >= self.threshold) {
                break;
            }
        }
        Trial::new(ratings, leader, fixations)
    }
}

impl Simulator for Glancer {
    fn simulate(&self, ratings: &[f64], count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        let rng = &mut SimRng::new(seed);
        (0..count).try_for_each(|_| self.trial(ratings, rng).map(|trial| each(&trial)))
    }
}
