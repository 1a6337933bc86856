//! The BMPS weights that a search chooses among.

use crate::{
    error::{Error, Result},
    mdp::Voi,
    policies::Bmps,
    rng::SimRng,
};

/// Boxes along each edge of the unit cube.
const BOXES: usize = 20;

/// The paper's 8,000 candidates: a uniform point in each of 20³ boxes of the unit cube.
///
/// Two coordinates cut the unit interval into the three VOI weights. The third scales the smallest cost
/// weight at which even a policy that values only full VOI would stop at once.
pub fn bmps_candidates<M: Voi>(mdp: &M, beta: f64, seed: u64) -> Result<Vec<Bmps>> {
    let ceiling = cost_ceiling(mdp)?;
    let rng = &mut SimRng::new(seed);
    let candidate = |index: usize| {
        let corner = [index % BOXES, index / BOXES % BOXES, index / (BOXES * BOXES)];
        let [x, y, z] = corner.map(|step| (step as f64 + rng.uniform()) / BOXES as f64);
        let (low, high) = (x.min(y), x.max(y));
        Bmps::new([low, high - low, 1.0 - high], z * ceiling, beta)
    };
    (0..BOXES.pow(3)).map(candidate).collect()
}

fn cost_ceiling<M: Voi>(mdp: &M) -> Result<f64> {
    let prior = mdp.initial_belief();
    let full = mdp.voi_full(&prior);
    if !full.is_finite() {
        return Err(Error::Model(format!(
            "the model gave a full VOI of {full} for its prior; run its laws to find the cause"
        )));
    }
    Ok(mdp.computations(&prior).map(|computation| full - mdp.cost(&prior, computation)).fold(0.0, f64::max))
}
