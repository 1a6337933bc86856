//! The BMPS weights that a search chooses among.

use crate::{
    error::Result,
    mdp::{Features, MetalevelMdp, Voi},
    policies::{Bmps, Weighted},
    rng::SimRng,
};

/// Boxes along each edge of the unit cube.
const BOXES: usize = 20;
const CANDIDATES: usize = BOXES.pow(3);

/// The paper's 8,000 candidates: a uniform point in each of 20³ boxes of the unit cube.
///
/// Two coordinates cut the unit interval into the three VOI weights. The third scales the smallest cost
/// weight at which even a policy that values only full VOI would stop at once.
pub fn bmps_candidates<M: Voi>(mdp: &M, beta: f64, seed: u64) -> Result<Vec<Bmps>> {
    let ceiling = cost_ceiling(mdp, &Features::voi())?;
    spread(3, seed)
        .map(|(weights, cost)| Bmps::new([weights[0], weights[1], weights[2]], cost * ceiling, beta))
        .collect()
}

/// As [`bmps_candidates`], over any `features`. Unless there are three, the points are a Sobol sequence.
pub fn candidates_over<M: MetalevelMdp>(
    mdp: &M,
    features: &Features<M>,
    beta: f64,
    seed: u64,
) -> Result<Vec<Bmps<Weighted<M>>>> {
    features.check()?;
    let ceiling = cost_ceiling(mdp, features)?;
    spread(features.names().len(), seed)
        .map(|(weights, cost)| Bmps::over(features, &weights, cost * ceiling, beta))
        .collect()
}

/// Evenly spread weights on so many `features`, each with a share of the highest cost weight.
fn spread(features: usize, seed: u64) -> impl Iterator<Item = (Vec<f64>, f64)> {
    let mut rng = SimRng::new(seed);
    (0..CANDIDATES).map(move |index| {
        let coordinate = |axis: u32| match features {
            3 => ((index / BOXES.pow(axis) % BOXES) as f64 + rng.uniform()) / BOXES as f64,
            _ => f64::from(sobol_burley::sample(index as u32, axis, seed as u32)),
        };
        let mut cuts: Vec<f64> = (0..features as u32).map(coordinate).collect();
        let cost = std::mem::replace(&mut cuts[features - 1], 1.0);
        cuts.sort_by(f64::total_cmp);
        (1..features).rev().for_each(|cut| cuts[cut] -= cuts[cut - 1]);
        (cuts, cost)
    })
}

/// The cost weight beyond which every policy stops at once.
fn cost_ceiling<M: MetalevelMdp>(mdp: &M, features: &Features<M>) -> Result<f64> {
    let (prior, mut ceiling) = (mdp.initial_belief(), 0.0_f64);
    for computation in mdp.computations(&prior) {
        for feature in features.iter() {
            ceiling = ceiling.max(feature.of(mdp, &prior, computation)? - mdp.cost(&prior, computation));
        }
    }
    Ok(ceiling)
}
