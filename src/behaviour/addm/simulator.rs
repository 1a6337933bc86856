//! Simulating the aDDM.

use super::{FixationProcess, Parameters};
use crate::{
    engine::{Engine, choose},
    error::{Error, Result, within},
    math::argmax::Leaders,
    mdp::Offer,
    rng::SimRng,
    trial::{Fixation, Simulator, Trial},
};

/// A trial that is still undecided after so many fixations ends with the leader.
const MAX_FIXATIONS: usize = 1000;

/// A leap over many steps keeps the bound this many standard deviations away, so that about one
/// leap in 30,000 touches it unseen, which only delays that choice.
const CLEARANCE: f64 = 4.0;

/// The aDDM as a [`Simulator`]: a random walk in steps of 1 ms, as in the original papers.
///
/// A trial that is still undecided after 1,000 fixations ends with the item that leads.
#[derive(Clone, Debug)]
pub struct Addm {
    parameters: Parameters,
    fixations: FixationProcess,
    step_ms: f64,
    engine: Engine,
}

impl Addm {
    /// The model with these parameters, looking as `fixations` does.
    pub fn new(parameters: Parameters, fixations: FixationProcess) -> Self {
        Self { parameters, fixations, step_ms: 1.0, engine: Engine::Auto }
    }

    /// The same model in steps of `step_ms`, from 0.001 to 100. Finer steps overshoot the bound by less.
    pub fn with_step_ms(self, step_ms: f64) -> Result<Self> {
        Ok(Self { step_ms: within("step_ms", step_ms, 0.001..=100.0)?, ..self })
    }

    /// The same model on `engine`. [`Engine::Reference`] takes every step; by default, steps far from the
    /// bound are drawn as one sum.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Its parameters.
    pub fn parameters(&self) -> Parameters {
        self.parameters
    }

    /// Gathers evidence through `fixation`, `elapsed_ms` into the trial. Returns how long that took, and whether it settled the choice.
    fn attend(
        &self,
        evidence: &mut impl Evidence,
        stride: Stride,
        ratings: &[f64],
        (elapsed_ms, fixation): (f64, Fixation),
        rng: &mut SimRng,
    ) -> (f64, bool) {
        let drift = |(item, &rating)| self.step_ms * self.parameters.drift(rating, item == fixation.item);
        let [closed, closing] = [elapsed_ms, self.step_ms].map(|ms| self.parameters.collapse * ms / 1000.0);
        let widest_drift = evidence.set_drifts(ratings.iter().enumerate().map(drift)) + closing;
        let noise = self.parameters.sigma * self.step_ms.sqrt();
        // In leap·room² steps, drift and CLEARANCE standard deviations of noise together cover at most `room`.
        let leap = match stride {
            Stride::Step => 0.0,
            Stride::Leap => 1.0 / ((CLEARANCE * noise).powi(2) + 2.0 * widest_drift),
        };
        let length = ((fixation.duration_ms / self.step_ms).round() as i64).max(1);
        let (mut taken, mut room) = (0, 1.0 - closed - evidence.lead());
        while taken < length && room > 0.0 {
            let steps = ((leap * room * room) as i64).clamp(1, length - taken);
            evidence.advance(steps as f64, noise * (steps as f64).sqrt(), rng);
            taken += steps;
            room = 1.0 - closed - closing * taken as f64 - evidence.lead();
        }
        (taken as f64 * self.step_ms, room <= 0.0)
    }

    fn run(
        &self,
        start: &impl Evidence,
        stride: Stride,
        mut trial: Trial,
        count: usize,
        seed: u64,
        each: &mut dyn FnMut(&Trial),
    ) {
        let mut scanner = self.fixations.scanner(&trial.ratings);
        for index in 0..count {
            let (mut evidence, mut rng) = (start.clone(), SimRng::stream(seed, index as u64));
            scanner.start_trial();
            trial.fixations.clear();
            let mut elapsed_ms = 0.0;
            for _ in 0..MAX_FIXATIONS {
                let fixation = scanner.next(&mut rng);
                let (duration_ms, is_settled) =
                    self.attend(&mut evidence, stride, &trial.ratings, (elapsed_ms, fixation), &mut rng);
                elapsed_ms += duration_ms;
                trial.look(fixation.item, duration_ms);
                if is_settled {
                    break;
                }
            }
            trial.choice = evidence.leader();
            each(&trial);
        }
    }
}

impl Simulator for Addm {
    fn simulate(&self, ratings: &[f64], count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        if ratings.len() != self.fixations.items() {
            return Err(Error::Data(format!(
                "this aDDM's fixations are among {} items, not {}; draw them from trials of that size",
                self.fixations.items(),
                ratings.len()
            )));
        }
        let trial = Trial::new(ratings, 0, [])?;
        let leaps = Offer::new(Engine::Own, "steps far from the bound are drawn as one sum", || Ok(Stride::Leap));
        let stride = choose(self.engine, vec![leaps], || Stride::Step)?.runner;
        let mut start = vec![Accumulator::default(); ratings.len()];
        start[0].level = self.parameters.start;
        if let (Stride::Leap, 2) = (stride, ratings.len()) {
            self.run(&start[0], stride, trial, count, seed, each);
        } else {
            self.run(&start, stride, trial, count, seed, each);
        }
        Ok(())
    }
}

/// How the walk moves on.
#[derive(Clone, Copy)]
enum Stride {
    Step,
    Leap,
}

/// The state of the race between the items.
trait Evidence: Clone {
    /// Takes each item's drift in a step, and returns the fastest that any gains on another.
    fn set_drifts(&mut self, drifts: impl Iterator<Item = f64>) -> f64;

    /// Moves on by `steps`, which add noise of standard deviation `noise` to any item's lead over another.
    fn advance(&mut self, steps: f64, noise: f64, rng: &mut SimRng);

    fn leader(&self) -> usize;

    /// How far the leader is ahead of all others.
    fn lead(&self) -> f64;
}

#[derive(Clone, Copy, Default)]
struct Accumulator {
    level: f64,
    drift: f64,
}

/// Two items need only the first's lead over the second.
impl Evidence for Accumulator {
    fn set_drifts(&mut self, drifts: impl Iterator<Item = f64>) -> f64 {
        self.drift = drifts.reduce(|left, right| left - right).unwrap_or(0.0);
        self.drift.abs()
    }

    fn advance(&mut self, steps: f64, noise: f64, rng: &mut SimRng) {
        self.level += steps * self.drift + noise * rng.normal();
    }

    fn leader(&self) -> usize {
        usize::from(self.level < 0.0)
    }

    fn lead(&self) -> f64 {
        self.level.abs()
    }
}

impl Evidence for Vec<Accumulator> {
    fn set_drifts(&mut self, drifts: impl Iterator<Item = f64>) -> f64 {
        let (mut slowest, mut fastest) = (f64::INFINITY, f64::NEG_INFINITY);
        for (item, drift) in self.iter_mut().zip(drifts) {
            (item.drift, slowest, fastest) = (drift, slowest.min(drift), fastest.max(drift));
        }
        fastest - slowest
    }

    fn advance(&mut self, steps: f64, noise: f64, rng: &mut SimRng) {
        self.iter_mut().for_each(|item| item.advance(steps, noise * std::f64::consts::FRAC_1_SQRT_2, rng));
    }

    fn leader(&self) -> usize {
        Leaders::of(self.iter().map(|item| item.level)).leader
    }

    fn lead(&self) -> f64 {
        let Leaders { best, second, .. } = Leaders::of(self.iter().map(|item| item.level));
        best - second
    }
}
