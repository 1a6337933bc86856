//! What a law is, and how a model is put to it.

use super::{Cases, Finding, Findings, claim, reachable};
use crate::{
    error::{Result, within},
    mdp::{Belief, MetalevelMdp, Voi},
    rng::SimRng,
};
use rayon::prelude::*;

/// The longest history that a law is tried on.
const MAX_STEPS: usize = 24;
/// A wrong sampler compounds along a history, into beliefs so absurd that a model may never finish with them.
/// So samplers are tried first on so many histories this short, and all stay short if one fails.
const SCREENING_CASES: u32 = 8;
const SCREENING_STEPS: usize = 3;
/// The most computations that are examined in one belief.
const EXAMINED: usize = 4;

/// `Ok` if a law holds in a belief, and otherwise both sides of it.
pub(super) type Ruling = Result<(), String>;

type Test<'a, M> = dyn Fn(&Examiner<'_, M>, &<M as MetalevelMdp>::Belief) -> Ruling + Sync + 'a;

pub(super) struct Law<'a, M: MetalevelMdp> {
    name: &'static str,
    /// The law is tried on one in so many of the cases.
    thinning: u32,
    is_of_sampler: bool,
    test: Box<Test<'a, M>>,
}

impl<'a, M: MetalevelMdp> Law<'a, M> {
    pub fn new(name: &'static str, test: impl Fn(&Examiner<'_, M>, &M::Belief) -> Ruling + Sync + 'a) -> Self {
        Self { name, thinning: 1, is_of_sampler: false, test: Box::new(test) }
    }

    /// The same law, for a test that simulates or nests integrals.
    pub fn costly(self) -> Self {
        Self { thinning: 16, ..self }
    }

    /// The same law, for a test of the samplers that histories are drawn with.
    pub fn of_sampler(self) -> Self {
        Self { is_of_sampler: true, ..self.costly() }
    }
}

pub(super) struct Examiner<'a, M: MetalevelMdp> {
    pub mdp: &'a M,
    pub cases: Cases,
    /// The size of the values at stake in a belief.
    scale: fn(&M, &M::Belief) -> f64,
}

pub(super) fn prior_scale<M: Voi>(mdp: &M, _: &M::Belief) -> f64 {
    mdp.voi_full(&mdp.initial_belief())
}

impl<'a, M: MetalevelMdp> Examiner<'a, M> {
    pub fn new(mdp: &'a M, cases: Cases, scale: fn(&M, &M::Belief) -> f64) -> Result<Self> {
        within("cases", cases.count, 1..=1_000_000)?;
        within("tolerance", cases.tolerance, 0.0..=1.0)?;
        Ok(Self { mdp, cases, scale })
    }

    pub fn examine<'l>(&self, laws: impl IntoIterator<Item = Law<'l, M>>) -> Result<Findings<M::Belief>> {
        let laws = Vec::from_iter(laws);
        let try_on = |law: &Law<'l, M>, count, steps| {
            claim(reachable(self.mdp, steps), Cases { count, ..self.cases }, |case| (law.test)(self, &case.belief))
        };
        let screen = |law: &Law<'l, M>| {
            let verdict = law.is_of_sampler.then(|| try_on(law, SCREENING_CASES, SCREENING_STEPS)).transpose()?;
            Ok(verdict.filter(|verdict| verdict.counterexample().is_some()))
        };
        let failures: Vec<_> = laws.par_iter().map(screen).collect::<Result<_>>()?;
        let steps = if failures.iter().any(Option::is_some) { SCREENING_STEPS } else { MAX_STEPS };
        let examine = |(law, failure): (&Law<'l, M>, Option<_>)| {
            let verdict = failure.map_or_else(|| try_on(law, self.cases.count.div_ceil(law.thinning), steps), Ok)?;
            Ok(Finding { law: law.name, verdict })
        };
        laws.par_iter().zip(failures).with_max_len(1).map(examine).collect::<Result<_>>().map(Findings)
    }

    /// The error allowed in a value: that of an integral, and that of rounding the utilities themselves.
    pub fn slack(&self, belief: &M::Belief) -> f64 {
        let size = belief.expected_utilities().map(f64::abs).fold(0.0, f64::max);
        self.cases.tolerance * (self.scale)(self.mdp, belief) + 1e-12 * size
    }

    /// The same numbers for every case, so that a failure survives shrinking.
    pub fn rng(&self) -> SimRng {
        SimRng::stream(self.cases.seed, 0)
    }

    /// Puts a few of the computations on offer to `test`, and names the one that fails.
    pub fn each_computation(&self, belief: &M::Belief, test: impl Fn(M::Computation) -> Ruling) -> Ruling {
        let stride = self.mdp.computations(belief).count().div_ceil(EXAMINED).max(1);
        let named = |computation| test(computation).map_err(|reason| format!("for {computation:?}, {reason}"));
        self.mdp.computations(belief).step_by(stride).try_for_each(named)
    }

    /// A belief that `computation` leads to, in a world drawn from `belief`.
    pub fn after(&self, belief: &M::Belief, computation: M::Computation, rng: &mut SimRng) -> M::Belief {
        let (world, mut next) = (belief.sample_world(rng), belief.clone());
        self.mdp.transition(&mut next, computation, &world, rng);
        next
    }
}
