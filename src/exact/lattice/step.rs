//! Where one sample takes a node.
//!
//! Sharing each outcome between the nodes on either side keeps the mean of a step, but adds to its variance,
//! without limit as steps get short. So part of the probability stays put instead, which restores the variance.

use super::{
    layer::{Layer, bracket},
    pilot::observe,
};
use crate::{engine::tables::probe::draw_truth, error::Result, item::ItemBelief, mdp::checked, rng::SimRng};

/// Outcomes are followed outwards until those beyond are worth this share of a sample.
const NEGLIGIBLE: f64 = 3e-4;

/// A number with its probability.
type Atom = (f64, f64);

pub(super) struct Step {
    /// The next mean, in rising order. It is that of a column, unless it lies beyond them all.
    pub means: Vec<Atom>,
    /// The next node.
    pub nodes: Vec<(u32, f32)>,
}

/// A node with the belief that stands for it, whose moves are taken as moves from the node's own mean.
pub(super) struct Origin<'a, I> {
    pub belief: &'a I,
    pub mean: f64,
    pub next: &'a Layer,
}

/// The mean and spread after one simulated sample.
type Draw = (f64, f64);

impl<I: ItemBelief> Origin<'_, I> {
    /// The next mean, from the second differences of myopic VOI; so the model's closed form is used if it has
    /// one. `margin` is about the spacing of the next layer.
    pub fn integrate(&self, margin: f64) -> Result<Vec<Atom>> {
        let Self { belief, mean, next } = *self;
        let offset = belief.mean() - mean;
        let gain = |rival: f64| {
            let gain = belief.voi_myopic(rival + offset);
            // Unless the model has its own, myopic VOI is an average.
            checked("`voi_myopic`", gain, belief)
                .or_else(|fault| checked("`average`", belief.average(|_| 1.0), belief).and(Err(fault)))
        };
        let (outcomes, radius) = outcomes(&gain, mean, &next.means, margin)?;
        if next.is_exact {
            return Ok(share_out(&next.means, &outcomes));
        }
        let variance = belief.average(|observation| square(belief.update(observation).mean() - belief.mean(), radius));
        Ok(with_variance(&next.means, &outcomes, mean, checked("`average`", variance, belief)?, radius))
    }

    pub fn draw(&self, draws: usize, rng: &mut SimRng) -> Result<Vec<Draw>> {
        let draw = |_| {
            let after = observe(self.belief, &draw_truth(self.belief, rng), rng)?;
            Ok((self.mean + after.mean() - self.belief.mean(), after.spread()))
        };
        (0..draws).map(draw).collect()
    }
}

/// The next mean as the `draws` show it, once they are moved to average `mean`.
pub(super) fn estimate(draws: &[Draw], mean: f64, next: &Layer) -> Vec<Atom> {
    let (count, radius) = (draws.len() as f64, next.means[next.means.len() - 1] - next.means[0]);
    let drawn = draws.iter().map(|draw| draw.0).sum::<f64>() / count;
    let variance = draws.iter().map(|draw| square(draw.0 - drawn, radius)).sum::<f64>() / (count - 1.0);
    let outcomes: Vec<Atom> = draws.iter().map(|draw| (mean + draw.0 - drawn, 1.0 / count)).collect();
    with_variance(&next.means, &outcomes, mean, variance, radius)
}

impl Step {
    /// The step to these `means`, and in each column to the levels of the `draws` that fall near it. A layer of
    /// one level needs no draws.
    pub fn new(means: Vec<Atom>, draws: &[Draw], next: &Layer) -> Self {
        let mut seen = vec![[0.0; 3]; next.means.len()];
        for &(mean, spread) in draws {
            let level = next.level(mean, spread);
            for (column, share) in bracket(&next.means, mean) {
                let [weight, sum, squares] = seen[column];
                seen[column] = [weight + share, sum + share * level, squares + share * level * level];
            }
        }
        let nodes = |&(mean, chance): &Atom| {
            let (column, top) = (bracket(&next.means, mean)[0].0, (next.levels - 1) as f64);
            let [weight, sum, squares] = seen[column];
            let (centre, variance) = if weight > 1e-6 {
                (sum / weight, squares / weight - (sum / weight).powi(2))
            } else {
                (0.5 * top, 0.0)
            };
            let node =
                move |(level, share): Atom| ((column * next.levels) as u32 + level as u32, (chance * share) as f32);
            three_levels(centre.clamp(0.0, top), variance, top).into_iter().filter(|level| level.1 > 1e-9).map(node)
        };
        Self { nodes: means.iter().flat_map(nodes).collect(), means }
    }
}

/// Three adjacent levels from 0 to `top`, with the mean `centre` and as near the `variance` as they can come.
fn three_levels(centre: f64, variance: f64, top: f64) -> [Atom; 3] {
    let middle = centre.round().min(top - 1.0).max(top.min(1.0));
    let offset = centre - middle;
    let moving = (variance + offset * offset).min(top.min(1.0)).max(offset.abs());
    [(middle - 1.0, 0.5 * (moving - offset)), (middle, 1.0 - moving), (middle + 1.0, 0.5 * (moving + offset))]
}

/// The square of `distance`, going on as a line beyond `radius` so that its mean is finite for any tails.
fn square(distance: f64, radius: f64) -> f64 {
    if distance.abs() <= radius { distance * distance } else { radius * (2.0 * distance.abs() - radius) }
}

/// The distribution of the next mean that has the given myopic `gain` against each of the `columns` that matter,
/// and the distance to the furthest of those.
fn outcomes(gain: &dyn Fn(f64) -> Result<f64>, mean: f64, columns: &[f64], margin: f64) -> Result<(Vec<Atom>, f64)> {
    let ends = [columns[0].min(mean) - margin, columns[columns.len() - 1].max(mean) + margin];
    let (below, above) = columns.split_at(columns.partition_point(|&column| column <= mean));
    let mut largest = 0.0;
    let mut walk = |rivals: &mut dyn Iterator<Item = &f64>| {
        let mut gains = Vec::new();
        for &rival in rivals {
            let gain = gain(rival)?;
            gains.push((rival, gain));
            largest = gain.max(largest);
            if gain <= NEGLIGIBLE * largest {
                break;
            }
        }
        Result::<_>::Ok(gains)
    };
    let mut gains = walk(&mut below.iter().rev().chain(&ends[..1]))?;
    gains.reverse();
    gains.extend(walk(&mut above.iter().chain(&ends[1..]))?);

    // The expected excess over a rival falls at the rate of the probability of lying beyond it.
    let excess = |(rival, gain): Atom| gain + (mean - rival).max(0.0);
    let (mut outcomes, mut left) = (Vec::with_capacity(gains.len()), 1.0_f64);
    for pair in gains.windows(2) {
        let beyond = ((excess(pair[0]) - excess(pair[1])) / (pair[1].0 - pair[0].0)).min(left).max(0.0);
        outcomes.push((pair[0].0, left - beyond));
        left = beyond;
    }
    let (lowest, highest) = (gains[0], gains[gains.len() - 1]);
    outcomes.push((highest.0, left));
    // Each outermost outcome moves out as far as the tail that it stands for.
    for (at, tail) in [(0, -lowest.1), (gains.len() - 1, highest.1)] {
        outcomes[at].0 += if outcomes[at].1 > 0.0 { tail / outcomes[at].1 } else { 0.0 };
    }
    Ok((outcomes, (mean - lowest.0).max(highest.0 - mean)))
}

/// The `outcomes` shared between the `points` on either side. Those beyond an end are merged at their mean.
fn share_out(points: &[f64], outcomes: &[Atom]) -> Vec<Atom> {
    let (mut inside, mut outside) = (Vec::from_iter(points.iter().map(|&point| (point, 0.0))), [(0.0, 0.0); 2]);
    let ends = [points[0], points[points.len() - 1]];
    for &(value, chance) in outcomes {
        if (ends[0]..=ends[1]).contains(&value) {
            bracket(points, value).into_iter().for_each(|(at, share)| inside[at].1 += share * chance);
        } else {
            let side = usize::from(value > ends[1]);
            outside[side] = (outside[side].0 + chance * (value - ends[side]), outside[side].1 + chance);
        }
    }
    let [below, above] = [0, 1].map(|side| (ends[side] + outside[side].0 / outside[side].1, outside[side].1));
    [below].into_iter().chain(inside).chain([above]).filter(|atom| atom.1 > 1e-12).collect()
}

/// As [`share_out`], with as much probability left at the `centre` as gives the `variance` of [`square`].
fn with_variance(points: &[f64], outcomes: &[Atom], centre: f64, variance: f64, radius: f64) -> Vec<Atom> {
    let (moving, staying) = (share_out(points, outcomes), share_out(points, &[(centre, 1.0)]));
    let of = |atoms: &[Atom]| atoms.iter().map(|&(value, chance)| chance * square(value - centre, radius)).sum::<f64>();
    let (most, least) = (of(&moving), of(&staying));
    let moves = if most > least { ((variance - least) / (most - least)).clamp(0.0, 1.0) } else { 1.0 };
    let scaled = |atoms: Vec<Atom>, by: f64| atoms.into_iter().map(move |(value, chance)| (value, by * chance));
    share_out(points, &Vec::from_iter(scaled(moving, moves).chain(scaled(staying, 1.0 - moves))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::Gaussian;
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    #[test]
    fn steps_keep_their_mean_and_variance_however_short() {
        let next = Layer::of_means((-60..=60).map(|tenths| 0.1 * f64::from(tenths)).collect());
        for sigma in [0.5, 3.0, 20.0, 500.0] {
            let belief = Gaussian::new(0.33, 1.0, sigma).unwrap();
            let means = Origin { belief: &belief, mean: 0.3, next: &next }.integrate(0.1).unwrap();
            let moment = |power| means.iter().map(|(mean, chance)| chance * (mean - 0.3).powi(power)).sum::<f64>();
            assert_abs_diff_eq!([moment(0), moment(1)][..], [1.0, 0.0], epsilon = 1e-9);
            assert_relative_eq!(moment(2), 1.0 / (1.0 + sigma * sigma), max_relative = 1e-3);
        }
    }
}
