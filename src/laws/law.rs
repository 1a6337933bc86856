//! What a law is, and how a model is put to it.

use super::{Cases, Finding, Findings, Reached, Verdict, claim::test, exhaustive::everywhere, reachable};
use crate::{
    error::Result,
    mdp::{Belief, Finite, MetalevelMdp, Voi},
    observer::Progress,
    parallel,
    rng::SimRng,
};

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
    methods: &'static str,
    /// The law is tried on one in so many of the cases.
    thinning: u32,
    is_of_sampler: bool,
    test: Box<Test<'a, M>>,
}

impl<'a, M: MetalevelMdp> Law<'a, M> {
    /// The law of this `name`, whose failure points to these `methods`.
    pub fn new(
        name: &'static str,
        methods: &'static str,
        test: impl Fn(&Examiner<'_, M>, &M::Belief) -> Ruling + Sync + 'a,
    ) -> Self {
        Self { name, methods, thinning: 1, is_of_sampler: false, test: Box::new(test) }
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

type Exhaust<M, B> = fn(&M, &dyn Fn(&B) -> Option<String>) -> Result<Verdict<Reached<B>>>;

pub(super) struct Examiner<'a, M: MetalevelMdp> {
    pub mdp: &'a M,
    pub cases: Cases,
    /// The size of the values at stake in a belief.
    scale: fn(&M, &M::Belief) -> f64,
    /// Present if the laws that need no simulation are to be tried in every belief.
    exhaust: Option<Exhaust<M, M::Belief>>,
}

/// The first failure in order is the one reported, whatever the threads.
fn each<T: Send>(count: usize, task: &(dyn Fn(usize) -> Result<T> + Sync)) -> Result<Vec<T>> {
    parallel::map_by(parallel::Grain::Single, 0..count, task).into_iter().collect()
}

pub(super) fn prior_scale<M: Voi>(mdp: &M, _: &M::Belief) -> f64 {
    mdp.voi_full(&mdp.initial_belief())
}

impl<'a, M: MetalevelMdp> Examiner<'a, M> {
    pub fn new(mdp: &'a M, cases: Cases, scale: fn(&M, &M::Belief) -> f64) -> Result<Self> {
        Ok(Self { mdp, cases: cases.checked()?, scale, exhaust: None })
    }

    pub fn exhaustive(self) -> Self
    where
        M: Finite,
    {
        Self { exhaust: Some(everywhere), ..self }
    }

    pub fn examine(&self, laws: Vec<Law<'_, M>>) -> Result<Findings<M::Belief>> {
        let count = |law: &Law<'_, M>| self.cases.count.div_ceil(law.thinning);
        let exhaust = |law: &Law<'_, M>| self.exhaust.filter(|_| law.thinning == 1);
        // A walk through every belief reports its own progress.
        let cases = laws.iter().filter(|law| exhaust(law).is_none()).map(|law| u64::from(count(law))).sum();
        let progress = Progress::start("Checking the laws", cases);
        let try_on = |law: &Law<'_, M>, count, steps| {
            let objects = |case: &Reached<M::Belief>| (law.test)(self, &case.belief).err();
            test(&reachable(self.mdp, steps), Cases { count, ..self.cases }, &objects, &progress)
        };
        let failures = each(laws.len(), &|law| {
            let verdict = laws[law].is_of_sampler.then(|| try_on(&laws[law], SCREENING_CASES, SCREENING_STEPS));
            Ok(verdict.transpose()?.filter(|verdict| verdict.counterexample().is_some()))
        })?;
        let steps = if failures.iter().any(Option::is_some) { SCREENING_STEPS } else { MAX_STEPS };
        let sampled = each(laws.len(), &|index| match (&laws[index], &failures[index]) {
            (law, None) if exhaust(law).is_none() => try_on(law, count(law), steps).map(Some),
            (_, failure) => Ok(failure.clone()),
        })?;
        drop(progress);
        let finding = |(law, verdict): (&Law<'_, M>, Option<_>)| {
            let proof = || exhaust(law).map(|exhaust| exhaust(self.mdp, &|belief| (law.test)(self, belief).err()));
            let verdict = verdict.map(Ok).or_else(proof)?;
            Some(verdict.map(|verdict| Finding { law: law.name, methods: law.methods, verdict }))
        };
        laws.iter().zip(sampled).filter_map(finding).collect::<Result<_>>().map(Findings)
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
        let examined = if self.exhaust.is_some() { usize::MAX } else { EXAMINED };
        let stride = self.mdp.computations(belief).count().div_ceil(examined).max(1);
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
