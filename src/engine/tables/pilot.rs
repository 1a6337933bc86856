//! Seeded runs of samples of one item, which show what beliefs it can reach.

use super::probe::{Place, Probe, draw_truth};
use crate::{item::ItemBelief, rng::SimRng};

/// The walks that are like those of episodes.
pub const PLAIN_WALKS: usize = 448;
/// All of them. The rest lean up or down, to reach the beliefs that rare or given values lead to.
pub const WALKS: usize = 768;

/// The walk that leans most takes the most extreme of so many first samples, and of ever fewer later ones.
const MOST_TRIES: f64 = 1024.0;
/// So many prior spreads from the prior mean a walk stops leaning, and so many more it is given up.
const FAR: f64 = 64.0;
const ABSURD: f64 = 1e4;

/// A belief that takes one sample after another.
pub trait Walk: Send {
    fn step(&mut self);

    /// `None` once it has become a belief that no curve could be fitted to.
    fn belief(&self) -> Option<&dyn Probe>;
}

/// Makes each walk anew on demand, since beliefs may be too large to keep.
pub struct Pilot(Box<dyn Fn(usize) -> Box<dyn Walk> + Send + Sync>);

impl Pilot {
    pub fn new<I: ItemBelief>(prior: &I) -> Self {
        let prior = prior.clone();
        Self(Box::new(move |number| {
            let rank = if (PLAIN_WALKS..WALKS).contains(&number) { number - PLAIN_WALKS + 2 } else { 0 };
            let lean =
                ((rank / 2 * 2) as f64 / (WALKS - PLAIN_WALKS) as f64).powi(2) * if rank % 2 == 0 { 1.0 } else { -1.0 };
            let (mut rng, origin) = (SimRng::stream(0, number as u64), Place::of(&prior));
            let truth = draw_truth(&prior, &mut rng);
            Box::new(ItemWalk { belief: prior.clone(), place: origin, origin, truth, lean, count: 0.0, rng })
        }))
    }

    /// The walk with this `number`, after so many samples. Numbers beyond [`WALKS`] are plain too.
    pub fn walk(&self, number: usize, count: usize) -> Box<dyn Walk> {
        let mut walk = self.0(number);
        (0..count).for_each(|_| walk.step());
        walk
    }
}

struct ItemWalk<I: ItemBelief> {
    belief: I,
    place: Place,
    origin: Place,
    truth: (f64, I::Nuisance),
    /// From −1 to 1.
    lean: f64,
    count: f64,
    rng: SimRng,
}

impl<I: ItemBelief> ItemWalk<I> {
    fn is_within(&self, spreads: f64) -> bool {
        (self.place.mean - self.origin.mean).abs() < spreads * self.origin.spread
    }
}

impl<I: ItemBelief> Walk for ItemWalk<I> {
    /// Every truth is drawn by the model itself, so a walk meets nothing that the model holds impossible.
    fn step(&mut self) {
        if self.belief().is_none() {
            return;
        }
        self.count += 1.0;
        let leans = self.lean != 0.0 && self.is_within(FAR);
        let Self { belief, truth, lean, count, rng, .. } = self;
        let tries = if leans { (1.0 + MOST_TRIES / count.powi(2)).powf(lean.abs()) + rng.uniform() } else { 1.0 };
        let mut next = belief.update(belief.sample_observation(truth.0, &truth.1, rng));
        for _ in 1..tries as usize {
            let other_truth = draw_truth(belief, rng);
            let other = belief.update(belief.sample_observation(other_truth.0, &other_truth.1, rng));
            if (other.mean() - next.mean()) * *lean > 0.0 {
                (next, *truth) = (other, other_truth);
            }
        }
        (self.place, self.belief) = (Place::of(&next), next);
    }

    fn belief(&self) -> Option<&dyn Probe> {
        (self.place.is_resolved() && self.is_within(ABSURD)).then_some(&self.belief)
    }
}
