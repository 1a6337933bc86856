//! When to stop flipping a coin and call it (Callaway, Gul, Krueger, Griffiths & Lieder, 2018).

use super::{Bernoulli, Costs, MAX_SAMPLES, Sample};
use crate::{
    error::{Error, Result, within},
    item::{FiniteItem, ItemBelief},
    mdp::{Belief, Finite, MetalevelMdp, Voi},
    rng::SimRng,
};

/// The metalevel MDP in which each computation flips one coin, and stopping calls its next flip: +1 if right and
/// −1 if wrong. Option 0 is heads, and option 1 is tails.
///
/// ```
/// use metamdp::{Bernoulli, Stopping, exact};
/// let mdp = Stopping::new(Bernoulli::UNIFORM, 0.1, 29)?;
/// // One flip makes the call right two times in three.
/// assert!((exact::solve(&mdp)?.value() - (1.0 / 3.0 - 0.1)).abs() < 1e-12);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Stopping {
    prior: Bernoulli,
    costs: [Costs; 1],
    max_samples: usize,
}

/// The state of a [`Stopping`] problem.
#[derive(Clone, Debug)]
pub struct StoppingBelief {
    coin: Bernoulli,
    flips: [usize; 1],
}

/// The better call earns |2p − 1|, which gains four times what the higher of p and ½ does.
const STAKES: f64 = 4.0;

impl Stopping {
    /// A coin with this `prior`, which can be flipped up to `max_samples` times at `sample_cost` each.
    pub fn new(prior: Bernoulli, sample_cost: f64, max_samples: usize) -> Result<Self> {
        let max_samples = within("max_samples", max_samples, 0..=MAX_SAMPLES)?;
        Ok(Self { prior, costs: [Costs::new(sample_cost, 0.0)?], max_samples })
    }

    /// The cost of a flip, as that of the only item.
    pub fn costs(&self) -> &[Costs] {
        &self.costs
    }

    /// The most flips.
    pub fn max_samples(&self) -> usize {
        self.max_samples
    }
}

impl StoppingBelief {
    /// The belief about the chance of heads.
    pub fn coin(&self) -> Bernoulli {
        self.coin
    }

    /// The flips so far, as the count of the only item.
    pub fn counts(&self) -> &[usize] {
        &self.flips
    }

    fn after(&self, is_heads: bool) -> Self {
        Self { coin: self.coin.update(is_heads), flips: [self.flips[0] + 1] }
    }
}

fn calls(heads: f64) -> [f64; 2] {
    [2.0 * heads - 1.0, 1.0 - 2.0 * heads]
}

impl Belief for StoppingBelief {
    /// The chance of heads.
    type World = f64;

    fn expected_utilities(&self) -> impl Iterator<Item = f64> {
        calls(self.coin.mean()).into_iter()
    }

    fn sample_world(&self, rng: &mut SimRng) -> f64 {
        self.coin.sample_value(rng)
    }

    fn sample_world_given(&self, values: &[f64], _: &mut SimRng) -> Result<f64> {
        let &[heads] = values else {
            return Err(Error::parameter("values", "must be one number, the chance of heads"));
        };
        within("values", heads, 0.0..=1.0)
    }
}

impl MetalevelMdp for Stopping {
    type Belief = StoppingBelief;
    type Computation = Sample;

    fn initial_belief(&self) -> StoppingBelief {
        StoppingBelief { coin: self.prior, flips: [0] }
    }

    fn computations(&self, belief: &StoppingBelief) -> impl Iterator<Item = Sample> {
        (belief.flips[0] < self.max_samples).then_some(Sample(0)).into_iter()
    }

    fn cost(&self, _: &StoppingBelief, _: Sample) -> f64 {
        self.costs[0].sample_cost()
    }

    fn transition(&self, belief: &mut StoppingBelief, _: Sample, &heads: &f64, rng: &mut SimRng) {
        *belief = belief.after(rng.uniform() < heads);
    }

    fn utility(&self, &heads: &f64, option: usize) -> f64 {
        calls(heads)[option]
    }
}

impl Voi for Stopping {
    fn voi_myopic(&self, belief: &StoppingBelief, _: Sample) -> f64 {
        STAKES * belief.coin.voi_myopic(0.5)
    }

    fn voi_item(&self, belief: &StoppingBelief, _: Sample) -> f64 {
        self.voi_full(belief)
    }

    fn voi_full(&self, belief: &StoppingBelief) -> f64 {
        STAKES * belief.coin.voi_item(0.5)
    }

    fn voi_samples(&self, belief: &StoppingBelief, _: Sample, samples: usize) -> Option<f64> {
        Some(STAKES * belief.coin.voi_samples(0.5, samples)?)
    }
}

impl Finite for Stopping {
    type Key = <Bernoulli as FiniteItem>::Key;

    const SIZES: &'static str = "`max_samples`";

    fn outcomes(&self, belief: &StoppingBelief, _: Sample) -> impl Iterator<Item = (StoppingBelief, f64)> {
        belief.coin.observations().map(|(is_heads, probability)| (belief.after(is_heads), probability))
    }

    fn key(&self, belief: &StoppingBelief) -> Self::Key {
        belief.coin.key()
    }
}
