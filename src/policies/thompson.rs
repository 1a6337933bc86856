//! Thompson sampling, and its top-two form (Russo, 2016).

use super::sampling::Sampling;
use crate::{
    math::argmax::best,
    mdp::{Action, Belief},
    models::Sample,
    policy::Policy,
    rng::SimRng,
};

/// The worlds that are drawn in search of a challenger.
const MAX_DRAWS: usize = 100;

/// The policy that samples whichever item is best in a world drawn from its belief, until its budget is spent.
/// It serves any [`Sampling`] model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thompson {
    budget: usize,
    top_two: bool,
}

impl Thompson {
    /// The policy that takes `budget` samples.
    pub fn new(budget: usize) -> Self {
        Self { budget, top_two: false }
    }

    /// As [`new`](Self::new), but half of the samples go to a challenger: the best item in the first further
    /// world where that is another. If 100 worlds all agree, it is the runner-up in the last.
    pub fn top_two(budget: usize) -> Self {
        Self { budget, top_two: true }
    }
}

impl<M: Sampling> Policy<M> for Thompson {
    fn act(&self, mdp: &M, belief: &M::Belief, rng: &mut SimRng) -> Action<Sample> {
        if M::counts(belief).iter().sum::<usize>() >= self.budget {
            return Action::Stop;
        }
        let draw = |except: Option<Sample>, rng: &mut SimRng| {
            let world = belief.sample_world(rng);
            let samples = mdp.computations(belief).filter(|&sample| Some(sample) != except);
            best(samples.map(|sample| (sample, mdp.utility(&world, sample.0))), rng).map(|(sample, _)| sample)
        };
        let mut choice = draw(None, rng);
        if self.top_two && rng.uniform() < 0.5 {
            let challenger = (1..MAX_DRAWS).find_map(|_| draw(None, rng).filter(|&other| Some(other) != choice));
            choice = challenger.or_else(|| draw(choice, rng)).or(choice);
        }
        choice.map_or(Action::Stop, Action::Compute)
    }

    fn is_symmetric(&self) -> bool {
        true
    }
}
