//! Making a counterexample as small as it can be.

use super::reachable::{Draw, Reachable};
use proptest::strategy::ValueTree;
use std::{
    fmt,
    iter::successors,
    ops::{Range, RangeInclusive},
};

/// Tries every cut of the smallest case that is known to fail, and starts again whenever one fails too.
pub struct Shrinker<'a, T> {
    space: Reachable<'a, T>,
    failing: (Draw, T),
    /// The case on trial, if it is another.
    trial: Option<(Draw, T)>,
    /// `None` until shrinking starts.
    cuts: Option<std::vec::IntoIter<Cut>>,
}

enum Cut {
    Keep(Range<usize>),
    Delete(Range<usize>),
    Set(usize, f64),
}

impl<'a, T> Shrinker<'a, T> {
    pub(super) fn new(space: Reachable<'a, T>, draw: Draw, case: T) -> Self {
        Self { space, failing: (draw, case), trial: None, cuts: None }
    }

    /// Puts the next cut on trial, if any is left that gives a model.
    fn try_next(&mut self) -> bool {
        let (space, failing) = (&self.space, &self.failing.0);
        self.trial = self.cuts.get_or_insert_with(|| cuts(failing, &space.ranges).into_iter()).find_map(|cut| {
            let mut draw = failing.clone();
            match cut {
                Cut::Keep(steps) => draw.steps = failing.steps[steps].to_vec(),
                Cut::Delete(steps) => drop(draw.steps.drain(steps)),
                Cut::Set(setting, value) => draw.settings[setting] = value,
            }
            let case = (space.realise)(&mut draw).ok()?;
            Some((draw, case))
        });
        self.trial.is_some()
    }
}

/// The boldest first.
fn cuts(Draw { settings, steps }: &Draw, ranges: &[RangeInclusive<f64>]) -> Vec<Cut> {
    let length = steps.len();
    let prefixes = (0..length).map(|end| Cut::Keep(0..end));
    let lone_steps = (1..length).map(|step| Cut::Keep(step..step + 1));
    let sizes = successors(Some(length / 2), |size| Some(size / 2)).take_while(|&size| size > 0);
    let runs =
        sizes.flat_map(|size| (0..length - size).step_by(size).map(move |start| Cut::Delete(start..start + size)));
    let settings = settings.iter().zip(ranges).enumerate();
    let simpler = settings
        .flat_map(|(index, (&value, range))| simpler(value, range).into_iter().map(move |to| Cut::Set(index, to)));
    prefixes.chain(lone_steps).chain(runs).chain(simpler).collect()
}

/// Numbers in `range` that have fewer digits than `value`, or have the fewest and are lower.
fn simpler(value: f64, range: &RangeInclusive<f64>) -> Vec<f64> {
    if value == *range.start() {
        return Vec::new();
    }
    let coarsest = (range.end() - range.start()).log10().floor() as i32 - 1;
    // Dividing by a power of ten gives the number that would be typed, as multiplying by its inverse does not.
    let multiple =
        |count: f64, power: i32| if power < 0 { count / 10_f64.powi(-power) } else { count * 10_f64.powi(power) };
    let count = |number: f64, power: i32| multiple(number, -power);
    let first = count(*range.start(), coarsest).ceil();
    let lower = (0..=100).map(|step| multiple(first + f64::from(step), coarsest)).take_while(|&lower| lower < value);
    let powers =
        (coarsest - 3..=coarsest).rev().take_while(|&power| multiple(count(value, power).round(), power) != value);
    let rounded =
        powers.flat_map(|power| [f64::floor, f64::ceil].map(|round| multiple(round(count(value, power)), power)));
    [*range.start()].into_iter().chain(lower).chain(rounded).filter(|number| range.contains(number)).collect()
}

impl<T: Clone + fmt::Debug> ValueTree for Shrinker<'_, T> {
    type Value = T;

    fn current(&self) -> T {
        self.trial.as_ref().unwrap_or(&self.failing).1.clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(smaller) = self.trial.take() {
            (self.failing, self.cuts) = (smaller, None);
        }
        self.try_next()
    }

    /// After the last cut the failing case is current again, so that the rest of a tuple shrinks beside it.
    fn complicate(&mut self) -> bool {
        let was_on_trial = self.trial.is_some();
        if was_on_trial {
            self.try_next();
        }
        was_on_trial
    }
}
