//! Full VOI from the items' curves, narrowed only as far as a decision needs.
//!
//! The expected maximum is an integral of the product of the cdfs. Between two levels the curves give each cdf's
//! mean exactly, and cdfs rise together, which bounds the mean of their product on both sides (Chebyshev's and
//! Grüss's inequalities). The bounds hold for steps, heavy tails and any mix of widths, and close fourfold with
//! each halving.

use super::{fit::TOLERANCE, shape::Standing};
use crate::math::argmax::Leaders;

/// The most levels in one integral.
const MAX_LEVELS: usize = 512;

/// One item at one level.
#[derive(Clone, Copy)]
struct Point {
    cdf: f64,
    /// The area under the cdf up to the level.
    shortfall: f64,
}

/// A level, which may be infinite, and where its points start.
#[derive(Clone, Copy)]
struct End {
    level: f64,
    first: usize,
}

/// Bounds on what lies between two levels: below the first level of all, minus the chance that the maximum is
/// lower still, and above it the chance that it is higher.
#[derive(Clone, Copy)]
struct Stretch {
    ends: [End; 2],
    low: f64,
    high: f64,
}

#[derive(Default)]
pub struct FullVoi {
    points: Vec<Point>,
    stretches: Vec<Stretch>,
}

impl FullVoi {
    /// The full VOI of `items`, whose shapes are all known, to the tolerance or until it is plain on which side of `needed` it lies.
    pub fn narrow(
        &mut self,
        items: &[Standing<'_>],
        Leaders { leader, best, second }: Leaders,
        needed: Option<f64>,
    ) -> f64 {
        let (spread, widest) =
            (items[leader].place.spread, items.iter().fold(0.0, |widest, item| item.place.spread.max(widest)));
        let share = spread / (spread + widest);
        let (origin, reach) = (best - (best - second) * share, 1.6 * share * widest);
        self.points.clear();
        self.stretches.clear();
        let [below, above] = [f64::NEG_INFINITY, f64::INFINITY].map(|level| End { level, first: 0 });
        let centre = self.visit(items, origin);
        let tails = [[below, centre], [centre, above]].map(|ends| self.stretch(items, ends, origin));
        self.stretches.extend(tails);
        let (mut low, mut high) =
            (origin - best + tails[0].low + tails[1].low, origin - best + tails[0].high + tails[1].high);
        while needed.is_none_or(|needed| low <= needed && needed < high)
            && high - low > 2.0 * TOLERANCE * reach
            && self.stretches.len() < MAX_LEVELS
        {
            let loosest = self.loosest();
            let old @ Stretch { ends: [start, end], .. } = self.stretches[loosest];
            let level = match (start.level.is_finite(), end.level.is_finite()) {
                (true, true) => 0.5 * (start.level + end.level),
                (true, false) => start.level + reach.max(start.level - origin),
                (false, _) => end.level - reach.max(origin - end.level),
            };
            let middle = self.visit(items, level);
            let (first, second) =
                (self.stretch(items, [start, middle], origin), self.stretch(items, [middle, end], origin));
            low += first.low + second.low - old.low;
            high += first.high + second.high - old.high;
            self.stretches[loosest] = first;
            self.stretches.push(second);
        }
        // Where cdfs are straight, the truth lies a third of the way down from the upper bound.
        high - (high - low) / 3.0
    }

    #[inline(always)]
    fn loosest(&self) -> usize {
        let (mut loosest, mut widest) = (0, 0.0);
        for (index, stretch) in self.stretches.iter().enumerate() {
            let width = stretch.high - stretch.low;
            (loosest, widest) = std::hint::select_unpredictable(width > widest, (index, width), (loosest, widest));
        }
        loosest
    }

    #[inline(always)]
    fn visit(&mut self, items: &[Standing<'_>], level: f64) -> End {
        let first = self.points.len();
        for item in items {
            let z = item.z(level);
            let crossing = item.shape.item_at(z);
            let (gain, chance) = (f64::from(crossing.gain) * item.place.spread, f64::from(crossing.chance));
            let above = Point { cdf: 1.0 - chance, shortfall: gain + (level - item.place.mean) };
            self.points.push(std::hint::select_unpredictable(z >= 0.0, above, Point { cdf: chance, shortfall: gain }));
        }
        End { level, first }
    }

    #[inline(always)]
    fn stretch(&self, items: &[Standing<'_>], ends @ [start, end]: [End; 2], origin: f64) -> Stretch {
        let (at_start, at_end) = (&self.points[start.first..][..items.len()], &self.points[end.first..][..items.len()]);
        let (low, high) = if start.level == f64::NEG_INFINITY {
            (-lower_tail(at_end), 0.0)
        } else if end.level == f64::INFINITY {
            upper_tail(items, at_start, start.level)
        } else {
            let width = end.level - start.level;
            let (least, most) = mean_product(at_start, at_end, width);
            let whole = f64::from(start.level >= origin);
            ((whole - most) * width, (whole - least) * width)
        };
        Stretch { ends, low, high }
    }
}

#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The most area under the product of the cdfs, up to the level of these `points`.
#[inline(always)]
fn lower_tail(points: &[Point]) -> f64 {
    let (mut product, mut area) = (points[0].cdf, points[0].shortfall);
    for point in &points[1..] {
        (product, area) = (product * point.cdf, lesser(area * point.cdf, point.shortfall * product));
    }
    area
}

/// Bounds on the area over the product from `level` on: the items' excesses, less where several exceed at once.
#[inline(always)]
fn upper_tail(items: &[Standing<'_>], points: &[Point], level: f64) -> (f64, f64) {
    let (mut product, mut low, mut high) = (1.0, 0.0, 0.0);
    for (item, point) in items.iter().zip(points) {
        let excess = point.shortfall - (level - item.place.mean);
        low += excess - lesser(low * (1.0 - point.cdf), excess * (1.0 - product));
        (product, high) = (product * point.cdf, high + excess);
    }
    (low, high)
}

/// Bounds on the mean of the product of the cdfs between two levels that are `width` apart.
#[inline(always)]
fn mean_product(at_start: &[Point], at_end: &[Point], width: f64) -> (f64, f64) {
    let inverse_width = width.recip();
    let mean = |start: &Point, end: &Point| (end.shortfall - start.shortfall) * inverse_width;
    let (mut first, mut last, mut low) = (at_start[0].cdf, at_end[0].cdf, mean(&at_start[0], &at_end[0]));
    let mut high = low;
    for (start, end) in at_start.iter().zip(at_end).skip(1) {
        let mean = mean(start, end);
        high = lesser(first * mean + (high - first) * end.cdf, start.cdf * high + (mean - start.cdf) * last);
        (first, last, low) = (first * start.cdf, last * end.cdf, low * mean);
    }
    (low, if high > low { high } else { low })
}
