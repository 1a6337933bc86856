//! Climbing towards a counterexample.

use super::{
    Cases, Closest, Judgement, Reachable, Verdict,
    claim::{objection, shrunk},
    compare::{Margins, measured},
    reachable::{Draw, random_step},
    shrink::Shrinker,
};
use crate::{error::Result, observer::Progress, rng::SimRng};
use std::{fmt::Debug, ops::RangeInclusive};

/// The random cases from the best of which a climb starts.
const STARTS: u32 = 50;
/// A climb ends after so many tries without a real gain, or after so many in all.
const PATIENCE: u32 = 1000;
const LONGEST_CLIMB: u32 = 20_000;

/// As [`claim`](super::claim()), but each case is a small change to the one that came closest to failing.
///
/// Closeness is the least margin of the [`at_most`](super::at_most) and [`equal`](super::equal) comparisons that
/// `holds` makes, so use those and not `<=`. A claim that holds comes back with its closest case. Climbs measure
/// the margin as a difference and as a ratio in turn, since either can lead to a dead end.
///
/// ```
/// use metamdp::laws::{self, Cases, Verdict};
/// use metamdp::{Sample, Voi};
/// let verdict = laws::search(laws::gaussian_models(2, 10), Cases::new(2000, 1), |case| {
///     let item = ("item VOI", case.mdp.voi_item(&case.belief, Sample(0)));
///     laws::at_most(item, ("full VOI", case.mdp.voi_full(&case.belief)), 0.0)
/// })?;
/// assert!(matches!(verdict, Verdict::Held { closest: Some(closest), .. } if closest.margin < 1e-6));
/// # Ok::<(), metamdp::Error>(())
/// ```
pub fn search<T: Clone + Debug, J: Judgement>(
    space: Reachable<'_, T>,
    cases: Cases,
    holds: impl Fn(&T) -> J,
) -> Result<Verdict<T>> {
    let (count, judge) = (cases.checked()?.count, |case: &T| objection(&|| holds(case).objection()));
    let (progress, rng) =
        (Progress::start("Searching for a counterexample", count.into()), &mut SimRng::new(cases.seed));
    let (mut climb, mut closest) = (Climb::new(true), None::<Closest<T>>);
    for _ in 0..count {
        let (draw, case) = match &climb.best {
            Some((best, _)) if climb.tries >= STARTS => {
                let mut draw = nearby(best, &space.ranges, space.max_steps, rng);
                (space.realise)(&mut draw).map(|case| (draw, case))
            }
            _ => space.random(rng),
        }?;
        let (reason, margins) = measured(|| judge(&case));
        if let Some(reason) = reason {
            return shrunk(Shrinker::new(space, draw, case), reason, &judge, &progress);
        }
        climb.consider(draw, &margins);
        if margins.difference < closest.as_ref().map_or(f64::INFINITY, |closest| closest.margin) {
            closest = Some(Closest { case, margin: margins.difference, comparison: margins.comparison });
        }
        progress.advance(1)?;
    }
    Ok(Verdict::Held { cases: count, closest })
}

struct Climb {
    is_by_ratio: bool,
    best: Option<(Draw, f64)>,
    tries: u32,
    last_gain: u32,
}

impl Climb {
    fn new(is_by_ratio: bool) -> Self {
        Self { is_by_ratio, best: None, tries: 0, last_gain: 0 }
    }

    /// A tie is taken, so that a climb can cross level ground.
    fn consider(&mut self, draw: Draw, margins: &Margins) {
        let margin = if self.is_by_ratio { margins.ratio } else { margins.difference };
        let before = self.best.as_ref().map_or(f64::INFINITY, |best| best.1);
        self.tries += 1;
        if margin <= before {
            self.last_gain = if margin < 0.9999 * before { self.tries } else { self.last_gain };
            self.best = Some((draw, margin));
        }
        if self.tries >= LONGEST_CLIMB.min(self.last_gain + PATIENCE) {
            *self = Self::new(!self.is_by_ratio);
        }
    }
}

/// `draw` with one change, and after each change an even chance of another.
fn nearby(draw: &Draw, ranges: &[RangeInclusive<f64>], max_steps: usize, rng: &mut SimRng) -> Draw {
    let Draw { mut settings, mut steps } = draw.clone();
    loop {
        let (at, fresh) = (rng.index(steps.len()), random_step(rng));
        // An outcome cannot be nudged, so the seed of one that has served well is tried at other steps.
        let other = rng.index(steps.len());
        match (rng.index(if settings.is_empty() { 8 } else { 12 }), steps.get(at).copied()) {
            (0 | 1, Some(_)) => steps[at].1 = fresh.1,
            (2, Some(_)) => steps[at].0 = fresh.0,
            (3, Some(_)) => drop(steps.remove(at)),
            (4, Some(step)) => steps.insert(other, step),
            (5, Some(step)) => steps[other] = step,
            (6, Some(step)) => steps[other].1 = step.1,
            (..8, _) => steps.insert(rng.index(steps.len() + 1), fresh),
            _ => {
                let setting = rng.index(settings.len());
                let (low, high) = ranges[setting].clone().into_inner();
                let stride = (high - low) * 1e-3_f64.powf(rng.uniform());
                settings[setting] = (settings[setting] + stride * rng.normal()).clamp(low, high);
            }
        }
        if rng.uniform() < 0.5 {
            steps.truncate(max_steps);
            return Draw { settings, steps };
        }
    }
}
