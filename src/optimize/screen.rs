//! Narrowing the field of a race by a response surface (Box & Wilson, 1951).
//!
//! A race spends most of its rollouts on learning, one by one, that nearly all candidates are poor. Under a softmax,
//! reward is smooth in the weights, so a cubic through a few hundred of them tells that of all.

use super::{PolicySearch, race::Track};
use crate::{error::Result, math::stats::Moments, mdp::Voi, policies::Bmps, rng::SimRng};
use nalgebra::{DMatrix, DVector, SVector};

/// The rollouts of each pass, and how many candidates it keeps for each policy that is wanted in the end.
const PASSES: [(f64, f64); 3] = [(4096.0, 30.0), (6144.0, 12.0), (12_288.0, 3.9)];
/// A narrower field would leave the choice to the surface, which is only roughly right.
const FEWEST_WANTED: usize = 80;
/// The candidates that a pass tries, in squads that meet the same worlds. Small squads meet more worlds in all.
const TRIED: usize = 512;
const SQUAD: usize = 4;
/// The terms of a cubic in three coordinates, less the constant.
const TERMS: usize = 19;
const RIDGE: f64 = 1e-3;

type Place = [f64; 3];

/// The candidates, each placed so that reward varies slowly.
pub(super) struct Screen {
    places: Vec<Place>,
    search: PolicySearch,
}

impl Screen {
    /// Good policies lie in a narrow cone of the weights. Its axis is straight if the cost weight is measured against
    /// the value that the policy gives its first computation.
    pub fn new<M: Voi>(mdp: &M, candidates: &[Bmps], search: PolicySearch) -> Self {
        let prior = mdp.initial_belief();
        let full = mdp.voi_full(&prior);
        let of_first = |first| (mdp.voi_myopic(&prior, first), mdp.voi_item(&prior, first), mdp.cost(&prior, first));
        let net = |(myopic, item, cost): &(f64, f64, f64)| myopic + item - cost;
        let best = mdp.computations(&prior).map(of_first).max_by(|a, b| net(a).total_cmp(&net(b)));
        let (myopic, item, cost) = best.unwrap_or_default();
        let place = |policy: &Bmps| {
            let ([of_myopic, of_item, of_full], cost) = (policy.voi_weights(), cost + policy.cost_weight());
            let whole = cost + of_myopic * myopic + of_item * item + of_full * full;
            [of_item, of_full, if whole > 0.0 { cost / whole } else { 0.0 }]
        };
        Self { places: candidates.iter().map(place).collect(), search }
    }

    /// The rollouts of all passes.
    pub fn rollouts(&self) -> u64 {
        PASSES.iter().map(|&(rollouts, _)| TRIED as u64 * self.each(rollouts)).sum()
    }

    /// The candidates that are left for a race that is to keep so many.
    pub fn survivors(&self, keep: usize) -> usize {
        self.kept(PASSES[PASSES.len() - 1].1, keep)
    }

    /// Those candidates, with the most promising first.
    pub fn run(&self, track: &Track<'_>, keep: usize) -> Result<Vec<usize>> {
        let mut field = Vec::from_iter(0..self.places.len());
        for (pass, (rollouts, kept)) in (0..).zip(PASSES) {
            let (terms, seed) = (self.terms(&field), SimRng::subseed(self.search.seed, u64::MAX - 1 - pass));
            let mut tried = Vec::from_iter((0..TRIED).map(|at| at * field.len() / TRIED));
            SimRng::new(seed).shuffle(&mut tried);

            let (mut rewards, each) = (vec![Moments::default(); TRIED], self.each(rollouts));
            let policies = Vec::from_iter(tried.iter().map(|&at| field[at]));
            let first_world = |position: usize| (position / SQUAD) as u64 * each;
            track.measure(&policies, each, seed, &first_world, &mut |position, part| rewards[position].merge(part))?;

            let surface = fit(DMatrix::from_fn(TRIED, TERMS, |row, term| terms[tried[row]][term]), &rewards);
            let mut ranked = Vec::from_iter(terms.iter().map(|terms| terms.dot(&surface)).zip(field));
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            field = ranked.into_iter().take(self.kept(kept, keep)).map(|(_, index)| index).collect();
        }
        Ok(field)
    }

    fn each(&self, rollouts: f64) -> u64 {
        self.search.scaled(rollouts / TRIED as f64)
    }

    fn kept(&self, for_each: f64, keep: usize) -> usize {
        ((for_each * keep.max(FEWEST_WANTED) as f64) as usize).min(self.places.len())
    }

    /// The terms of the cubic at each of `field`, in coordinates that suit its own spread.
    fn terms(&self, field: &[usize]) -> Vec<SVector<f64, TERMS>> {
        let axes = [0, 1, 2].map(|axis| field.iter().map(|&index| self.places[index][axis]).collect::<Moments>());
        let widths = axes.map(|axis| (2.0 * axis.variance().sqrt()).max(f64::MIN_POSITIVE));
        let terms = |&index: &usize| {
            let [x, y, z] = [0, 1, 2].map(|axis| (self.places[index][axis] - axes[axis].mean) / widths[axis]);
            let [xx, yy, zz, xy, xz, yz] = [x * x, y * y, z * z, x * y, x * z, y * z];
            let cubes = [xx * x, xx * y, xx * z, yy * x, yy * y, yy * z, zz * x, zz * y, zz * z, xy * z];
            SVector::from_iterator([x, y, z, xx, yy, zz, xy, xz, yz].into_iter().chain(cubes))
        };
        field.iter().map(terms).collect()
    }
}

/// Least squares on the differences within squads, from which the luck of their worlds has cancelled.
fn fit(mut terms: DMatrix<f64>, rewards: &[Moments]) -> SVector<f64, TERMS> {
    for squad in terms.as_mut_slice().chunks_mut(SQUAD) {
        let mean = squad.iter().sum::<f64>() / SQUAD as f64;
        squad.iter_mut().for_each(|term| *term -= mean);
    }
    let pull = terms.tr_mul(&DVector::from_iterator(TRIED, rewards.iter().map(|own| own.mean)));
    let factor = (terms.tr_mul(&terms) + DMatrix::identity(TERMS, TERMS) * RIDGE).cholesky();
    factor.map_or(SVector::zeros(), |factor| SVector::from_column_slice(factor.solve(&pull).as_slice()))
}
