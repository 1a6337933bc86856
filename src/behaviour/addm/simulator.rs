//! Simulating the aDDM.

use super::{FixationProcess, Parameters, leaps::Leaps, walk::Walk};
use crate::{
    engine::{Engine, choose},
    error::{Error, Result, within},
    mdp::Offer,
    rng::SimRng,
    trial::{Simulator, Trial},
};

/// The aDDM as a [`Simulator`]: a random walk in steps of 1 ms, as in the original papers.
///
/// A trial that is still undecided after 1,000 fixations ends with the item that leads.
#[derive(Clone, Debug)]
pub struct Addm {
    parameters: Parameters,
    fixations: FixationProcess,
    step_ms: f64,
    engine: Engine,
}

impl Addm {
    /// The model with these parameters, looking as `fixations` does.
    pub fn new(parameters: Parameters, fixations: FixationProcess) -> Self {
        Self { parameters, fixations, step_ms: 1.0, engine: Engine::Auto }
    }

    /// The same model in steps of `step_ms`, from 0.001 to 100. Finer steps overshoot the bound by less.
    pub fn with_step_ms(self, step_ms: f64) -> Result<Self> {
        Ok(Self { step_ms: within("step_ms", step_ms, 0.001..=100.0)?, ..self })
    }

    /// The same model on `engine`. [`Engine::Reference`] takes every step; by default, sixteen trials
    /// walk at once, and steps far from the bound are drawn as one sum.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Its parameters.
    pub fn parameters(&self) -> Parameters {
        self.parameters
    }
}

impl Simulator for Addm {
    fn simulate(&self, ratings: &[f64], count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        if ratings.len() != self.fixations.items() {
            return Err(Error::Data(format!(
                "this aDDM's fixations are among {} items, not {}; draw them from trials of that size",
                self.fixations.items(),
                ratings.len()
            )));
        }
        let (mut trial, scanner) = (Trial::new(ratings, 0, [])?, self.fixations.scanner(ratings));
        let mut walk = Walk { parameters: self.parameters, step_ms: self.step_ms, ratings, scanner };
        let leaps = Offer::new(Engine::Own, "steps far from the bound are drawn as one sum", || Ok(Stride::Leap));
        match choose(self.engine, vec![leaps], || Stride::Step)?.runner {
            Stride::Leap => Leaps::run(walk, trial, count, seed, each),
            Stride::Step => (0..count as u64).for_each(|number| {
                walk.step_through(&mut trial, &mut SimRng::stream(seed, number));
                each(&trial);
            }),
        }
        Ok(())
    }
}

/// How the walk moves on.
enum Stride {
    Step,
    Leap,
}
