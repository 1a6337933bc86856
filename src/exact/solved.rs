//! Knowing a solved model again, since a solver's tables would mislead on any other.

use crate::{
    engine::tables::probe::draw_truth,
    error::{Error, Result},
    item::ItemBelief,
    mdp::Finite,
    models::{Costs, Selection, SelectionBelief},
    rng::SimRng,
};

/// The bits of the numbers by which a solver tells one prior from another.
pub(super) type Traits = [u64; 4];

/// Traits for any item: its mean and spread, now and after a few seeded samples.
pub(super) fn behaviour<I: ItemBelief>(prior: &I) -> Traits {
    let rng = &mut SimRng::new(0);
    let (value, nuisance) = draw_truth(prior, rng);
    let later = (0..3).fold(prior.clone(), |belief, _| belief.update(belief.sample_observation(value, &nuisance, rng)));
    [prior.mean(), prior.spread(), later.mean(), later.spread()].map(f64::to_bits)
}

pub(super) fn another_model(difference: &str) -> Error {
    Error::Unsupported(format!("this policy was solved for a model with {difference}; solve this model instead"))
}

/// The [`Selection`] that a policy was solved for.
#[derive(Clone, Debug)]
pub(super) struct SolvedSelection<I> {
    traits: fn(&I) -> Traits,
    items: Vec<(Traits, Costs)>,
    serves_any_number: bool,
    max_samples: usize,
}

impl<I: ItemBelief> SolvedSelection<I> {
    pub fn new(mdp: &Selection<I>, traits: fn(&I) -> Traits) -> Self {
        let items = mdp.priors().iter().map(traits).zip(mdp.costs().iter().copied()).collect();
        Self { traits, items, serves_any_number: false, max_samples: mdp.max_samples() }
    }

    /// For a policy that serves any number of items like the first.
    pub fn of_any_number(mut self) -> Self {
        self.items.truncate(1);
        Self { serves_any_number: true, ..self }
    }

    /// Priors are dearer to compare than the rest, so they are compared only where an episode starts.
    pub fn check(&self, mdp: &Selection<I>, belief: &SelectionBelief<I>) -> Result<()> {
        let solved = || self.items.iter().cycle();
        let differs = |(prior, solved): (&I, &(Traits, Costs))| (self.traits)(prior) != solved.0;
        if !self.serves_any_number && mdp.priors().len() != self.items.len() {
            Err(another_model(&format!("{} items, not {}", self.items.len(), mdp.priors().len())))
        } else if mdp.max_samples() != self.max_samples {
            Err(another_model(&format!("a sample limit of {}, not {}", self.max_samples, mdp.max_samples())))
        } else if mdp.costs().iter().zip(solved()).any(|(costs, solved)| *costs != solved.1) {
            Err(another_model("other costs"))
        } else if belief.samples() == 0 && mdp.priors().iter().zip(solved()).any(differs) {
            Err(another_model("other priors or other noise"))
        } else {
            Ok(())
        }
    }
}

/// What a [`Finite`] model offers at its prior, and at the end of one episode that never stops early.
pub(super) struct Landmarks<M: Finite> {
    prior: M::Key,
    offers: Vec<(M::Belief, Vec<u64>)>,
}

impl<M: Finite> Landmarks<M> {
    /// `mdp` must be known to run out of computations.
    pub fn new(mdp: &M) -> Self {
        let step = |belief: &M::Belief| {
            let mut outcomes = mdp.outcomes(belief, mdp.computations(belief).next()?);
            Some(outcomes.find(|&(_, probability)| probability > 0.0)?.0)
        };
        let (mut before, mut last) = (None, mdp.initial_belief());
        while let Some(next) = step(&last) {
            before = Some(std::mem::replace(&mut last, next));
        }
        let beliefs = [mdp.initial_belief()].into_iter().chain(before).chain([last]);
        let offers = beliefs.map(|belief| (belief.clone(), offer(mdp, &belief).collect())).collect();
        Self { prior: mdp.symmetric_key(&mdp.initial_belief()), offers }
    }

    pub fn is_prior(&self, key: &M::Key) -> bool {
        *key == self.prior
    }

    /// The prior goes first, since a model of another shape could not read the other beliefs.
    pub fn are_in(&self, mdp: &M) -> bool {
        self.is_prior(&mdp.symmetric_key(&mdp.initial_belief()))
            && self.offers.iter().all(|(belief, known)| offer(mdp, belief).eq(known.iter().copied()))
    }
}

/// The bits of the stop value, and of each computation's cost and chances.
fn offer<M: Finite>(mdp: &M, belief: &M::Belief) -> impl Iterator<Item = u64> {
    let terms = move |computation| {
        let chances = mdp.outcomes(belief, computation).map(|(_, probability)| probability);
        chances.chain([mdp.cost(belief, computation)])
    };
    mdp.computations(belief).flat_map(terms).chain([mdp.stop_value(belief)]).map(f64::to_bits)
}
