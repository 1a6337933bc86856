//! What the pilot shows of a model before any curve is fitted.

use super::{
    fit::TOLERANCE,
    pilot::{PLAIN_WALKS, Pilot, WALKS},
    probe::{Place, Probe},
    shape::Texture,
};
use std::collections::{HashMap, HashSet};

/// The counts at which beliefs are compared.
const COMPARED: [usize; 5] = [1, 2, 3, 8, 32];

pub fn texture(prior: &dyn Probe, pilot: &Pilot) -> Texture {
    let outcomes = (0..PLAIN_WALKS).map(|number| pilot.walk(number, 1).belief().map(|next| next.place().mixed_into(0)));
    let place = prior.place();
    let is_flat = |z: f64| {
        let chance = prior.chance_below(place.level(z));
        0.0 < chance && chance < 1.0 && chance == prior.chance_below(place.level(z + 1e-6))
    };
    // The outcomes that are seen span about five standard deviations of the move, which gives the depth of the
    // kinks that they leave in myopic VOI.
    let seen = outcomes.collect::<HashSet<_>>().len();
    let depth = 4.0 * prior.myopic_against(place.mean) / place.spread / (seen * seen) as f64;
    Texture {
        has_few_outcomes: seen <= 32 || (seen < PLAIN_WALKS / 2 && depth > TOLERANCE),
        has_discrete_values: [-0.37, 0.011, 0.43].into_iter().any(is_flat),
    }
}

/// A few points of a belief's standardised curves.
pub fn signature(belief: &dyn Probe) -> [f64; 4] {
    let place = belief.place();
    let (myopic, item) = (|z| belief.myopic_against(place.level(z)), |z| belief.item_against(place.level(z)));
    [myopic(0.0), myopic(0.3), item(-0.9), item(0.2)].map(|voi| voi / place.spread)
}

/// Whether all beliefs with the same count, below `counts`, have the same shape, as in location and scale families.
pub fn count_settles_shape(pilot: &Pilot, counts: usize) -> bool {
    let last = COMPARED.into_iter().filter(|&count| count < counts).max().unwrap_or(0);
    let mut firsts: HashMap<(usize, usize), f64> = HashMap::new();
    (0..WALKS).all(|number| {
        let mut walk = pilot.walk(number, 0);
        (1..=last).all(|count| {
            walk.step();
            // Only a walk that leans may stray out of reach.
            let Some(belief) = walk.belief() else { return number >= PLAIN_WALKS };
            if !COMPARED.contains(&count) {
                return true;
            }
            let chances = [-0.8, 0.6].map(|z| belief.chance_below(belief.place().level(z)));
            // Integrals are dear, so few walks give them: the first plain ones, and the two that lean most.
            let gains = (!(6..WALKS - 2).contains(&number)).then(|| signature(belief));
            let mut points = chances.into_iter().chain(gains.into_iter().flatten()).enumerate();
            points
                .all(|(point, value)| (*firsts.entry((count, point)).or_insert(value) - value).abs() <= 0.1 * TOLERANCE)
        })
    })
}

/// Whether a belief is known by the one before it together with its own mean and spread, which spares taking its
/// fingerprint.
pub fn steps_settle_beliefs(prior_key: u64, pilot: &Pilot, counts: usize) -> bool {
    let mut known = HashMap::new();
    (0..PLAIN_WALKS / 2).all(|number| {
        let (mut walk, mut key) = (pilot.walk(number, 0), prior_key);
        (1..counts.min(5)).all(|_| {
            walk.step();
            walk.belief().is_none_or(|belief| {
                let step = belief.place().mixed_into(key);
                key = belief.fingerprint();
                *known.entry(step).or_insert(key) == key
            })
        })
    })
}

/// Whether episodes will meet the same beliefs so often that it pays to remember them, to judge by how many pairs
/// of the plain walks are at the same `places`.
pub fn beliefs_recur(places: impl Iterator<Item = Place>) -> bool {
    const MOST_BELIEFS: usize = 1000;
    let (mut met, mut pairs) = (HashMap::new(), 0);
    for place in places {
        let earlier = met.entry(place.mixed_into(0)).or_insert(0);
        pairs += *earlier;
        *earlier += 1;
    }
    pairs * MOST_BELIEFS >= PLAIN_WALKS * PLAIN_WALKS / 2
}
