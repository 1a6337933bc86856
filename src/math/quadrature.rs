//! Gauss-Legendre rules and adaptive Gauss-Kronrod integration.

use std::{collections::BinaryHeap, f64::consts::PI, sync::LazyLock};

/// The nodes, in falling order, and weights of the Gauss-Legendre rule on [−1, 1].
pub(crate) fn gauss_legendre(points: usize) -> Vec<(f64, f64)> {
    let n = points as f64;
    let polynomial_and_slope = |x: f64| {
        let (previous, value) = (1..=points)
            .map(|k| k as f64)
            .fold((0.0, 1.0), |(previous, value), k| (value, ((2.0 * k - 1.0) * x * value - (k - 1.0) * previous) / k));
        (value, n * (x * value - previous) / (x * x - 1.0))
    };
    let node = |index: usize| {
        let mut x = (PI * (index as f64 + 0.75) / (n + 0.5)).cos();
        for _ in 0..6 {
            let (value, slope) = polynomial_and_slope(x);
            x -= value / slope;
        }
        (x, 2.0 / ((1.0 - x * x) * polynomial_and_slope(x).1.powi(2)))
    };
    (0..points).map(node).collect()
}

/// The integral of `f` from `low` to `high` by a fixed `rule` on [−1, 1].
pub(crate) fn fixed(rule: &[(f64, f64)], low: f64, high: f64, f: impl Fn(f64) -> f64) -> f64 {
    let (centre, radius) = (0.5 * (low + high), 0.5 * (high - low));
    radius * rule.iter().map(|&(node, weight)| weight * f(centre + radius * node)).sum::<f64>()
}

/// The 15-point Kronrod rule and its embedded Gauss rule: node, Kronrod weight, Gauss weight.
const KRONROD: [(f64, f64, f64); 7] = [
    (0.991_455_371_120_812_6, 0.022_935_322_010_529_224, 0.0),
    (0.949_107_912_342_758_5, 0.063_092_092_629_978_56, 0.129_484_966_168_869_7),
    (0.864_864_423_359_769_1, 0.104_790_010_322_250_19, 0.0),
    (0.741_531_185_599_394_5, 0.140_653_259_715_525_92, 0.279_705_391_489_276_64),
    (0.586_087_235_467_691_1, 0.169_004_726_639_267_9, 0.0),
    (0.405_845_151_377_397_2, 0.190_350_578_064_785_42, 0.381_830_050_505_118_9),
    (0.207_784_955_007_898_48, 0.204_432_940_075_298_89, 0.0),
];
const KRONROD_CENTRE: (f64, f64) = (0.209_482_141_084_727_82, 0.417_959_183_673_469_4);

/// For each pair of Kronrod nodes, the weights of the nearer and the farther in the value at an end of
/// the polynomial through all 15; and the weight of the centre.
static TO_THE_END: LazyLock<([(f64, f64); 7], f64)> = LazyLock::new(|| {
    let nodes = KRONROD.iter().flat_map(|&(node, ..)| [node, -node]).chain([0.0]);
    let weight = |at: f64| nodes.clone().filter(|&node| node != at).map(|node| (1.0 - node) / (at - node)).product();
    (KRONROD.map(|(node, ..)| (weight(node), weight(-node))), weight(0.0))
});

/// The most halvings in one integral, so that a noisy integrand ends too.
const MAX_HALVINGS: usize = 2000;
/// How much wider each piece of a tail is than the last.
const GROWTH: f64 = 3.0;
/// How many first pieces wide a tail can be. Its square must fit an `f64`.
const REACH: f64 = 1e80;
/// The last pieces of a tail, over which the power of its fall is measured.
const BASELINE: usize = 40;

/// A point with the integrand's value there.
type Knot = (f64, f64);

/// One application of the Kronrod rule. Pieces are ordered by their errors.
struct Piece {
    knots: [Knot; 3],
    area: f64,
    error: f64,
}

impl Piece {
    fn new(f: &dyn Fn(f64) -> f64, start: Knot, end: Knot) -> Self {
        let (centre, radius) = (0.5 * (start.0 + end.0), 0.5 * (end.0 - start.0));
        let (middle, (pairs_to_the_end, centre_to_the_end)) = (f(centre), &*TO_THE_END);
        let (mut kronrod, mut gauss) = (KRONROD_CENTRE.0 * middle, KRONROD_CENTRE.1 * middle);
        let mut surprises = [start.1, end.1].map(|value| centre_to_the_end * middle - value);
        for ((node, kronrod_weight, gauss_weight), (nearer, farther)) in KRONROD.iter().zip(pairs_to_the_end) {
            let (before, after) = (f(centre - radius * node), f(centre + radius * node));
            kronrod += kronrod_weight * (before + after);
            gauss += gauss_weight * (before + after);
            surprises[0] += nearer * before + farther * after;
            surprises[1] += nearer * after + farther * before;
        }
        // Neither rule sees a step or kink beyond its outermost node, but the value at the end does.
        let unseen: f64 = surprises.iter().filter(|surprise| surprise.is_finite()).map(|surprise| surprise.abs()).sum();
        let error = radius.abs() * ((kronrod - gauss).abs() + (1.0 - KRONROD[0].0) * unseen);
        Self { knots: [start, (centre, middle), end], area: radius.abs() * kronrod, error }
    }

    /// Whether `f` is flat at the centre, although it changes on both sides.
    fn is_staircase(&self, f: &dyn Fn(f64) -> f64) -> bool {
        let [start, (centre, middle), end] = self.knots;
        (middle - start.1).abs().min((middle - end.1).abs()) > 1e-7 && f(centre + 1e-5 * (end.0 - centre)) == middle
    }
}

impl Ord for Piece {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.error.total_cmp(&other.error)
    }
}

impl PartialOrd for Piece {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Piece {}

/// Halves the worst of `pieces` until none has an error above `tolerance`, and sums them.
fn refine(f: &dyn Fn(f64) -> f64, pieces: Vec<Piece>, tolerance: f64) -> f64 {
    let mut pieces = BinaryHeap::from(pieces);
    for _ in 0..MAX_HALVINGS {
        let Some(worst) = pieces.peek().filter(|worst| worst.error > tolerance) else { break };
        let [start, centre, end] = worst.knots;
        pieces.pop();
        pieces.extend([Piece::new(f, start, centre), Piece::new(f, centre, end)]);
    }
    pieces.iter().fold(0.0, |sum, piece| sum + piece.area)
}

/// The integral of `f` over a finite interval, halving each piece until its error is below `tolerance`.
pub(crate) fn integrate(f: &dyn Fn(f64) -> f64, low: f64, high: f64, tolerance: f64) -> f64 {
    (high - low).signum() * refine(f, vec![Piece::new(f, (low, f(low)), (high, f(high)))], tolerance)
}

/// The integral of `f` between `start` and infinity in the direction of `scale`, which is about
/// the distance over which `f` fades. Unlike in [`tail_area`], it may rise first.
pub(crate) fn integrate_tail(f: &dyn Fn(f64) -> f64, start: f64, scale: f64, tolerance: f64) -> f64 {
    integrate(&|t: f64| f(start + scale * (1.0 - t) / t) * scale.abs() / (t * t), 0.0, 1.0, tolerance)
}

/// Ever wider pieces from `start` towards `end`, which may be infinite, as far as `matters` holds. Also the
/// area of a tail that still matters at the furthest reach, where it is taken to fall as a power.
fn outwards(
    f: &dyn Fn(f64) -> f64,
    (start, end): (f64, f64),
    width: f64,
    matters: impl Fn(Knot) -> bool,
) -> (Vec<Piece>, f64) {
    let (mut pieces, mut last, mut distance) = (Vec::new(), (start, f(start)), width);
    while last.0 != end {
        let x = if distance < (end - start).abs() { start + distance.copysign(end - start) } else { end };
        let next = (x, f(x));
        pieces.push(Piece::new(f, last, next));
        if !matters(next) {
            break;
        }
        if distance >= REACH * width {
            let (nearer, value) = pieces[pieces.len().saturating_sub(BASELINE)].knots[0];
            let power = (value / next.1).ln() / ((x - start) / (nearer - start)).ln();
            return (pieces, if power > 1.0 { next.1 * distance / (power - 1.0) } else { 0.0 });
        }
        (last, distance) = (next, GROWTH * distance);
    }
    (pieces, 0.0)
}

/// The area under `f`, which must fade steadily from `start` towards `end`, over some multiples of `width`.
pub(crate) fn tail_area(f: &dyn Fn(f64) -> f64, start: f64, end: f64, width: f64, tolerance: f64) -> f64 {
    // Points cannot be placed more finely than rounding allows.
    let tolerance = tolerance.max(f64::EPSILON * start.abs());
    // A slight chance of a far end may be all that there is.
    let length = |x: f64| (if end.is_finite() { end } else { x } - start).abs();
    let (pieces, beyond) = outwards(f, (start, end), width, |(x, value)| value * length(x) > 0.01 * tolerance);
    if pieces.iter().any(|piece| piece.is_staircase(f)) {
        return pieces.iter().map(|Piece { knots, .. }| staircase(f, knots[0], knots[2], 0.1 * tolerance)).sum();
    }
    refine(f, pieces, tolerance) + beyond
}

/// The area under a monotone `f` by bisection, which is done with a flat part at once. The Kronrod rule would
/// spend thirty points on each halving around each step, and its errors would add up.
fn staircase(f: &dyn Fn(f64) -> f64, start: Knot, end: Knot, tolerance: f64) -> f64 {
    let (centre, width) = (0.5 * (start.0 + end.0), (end.0 - start.0).abs());
    if (end.1 - start.1).abs() * width > tolerance && centre != start.0 && centre != end.0 {
        let middle = (centre, f(centre));
        return staircase(f, start, middle, tolerance) + staircase(f, middle, end, tolerance);
    }
    0.5 * (start.1 + end.1) * width
}

/// The expectation of `f` under a probability `density`, to about nine digits: the
/// [`average`](crate::ItemBelief::average) of a model whose observations are continuous.
///
/// The density is zero outside `support`, whose ends may be infinite, and has its bulk within a few
/// times `spread` of `centre`. It may have heavy tails, and `f` may have kinks and steps.
///
/// ```
/// let exponential = |x: f64| (-x).exp();
/// let excess = metamdp::expectation(exponential, (0.0, f64::INFINITY), 1.0, 1.0, |x| (x - 2.0).max(0.0));
/// assert!((excess - (-2.0_f64).exp()).abs() < 1e-9);
/// ```
pub fn expectation(
    density: impl Fn(f64) -> f64,
    support: (f64, f64),
    centre: f64,
    spread: f64,
    f: impl Fn(f64) -> f64,
) -> f64 {
    if !(spread > 0.0 && (support.0..=support.1).contains(&centre)) {
        return f64::NAN;
    }
    // The ends of the support may be no possible observation, so `f` is not asked there.
    let weighted = |x: f64| match density(x) {
        _ if x <= support.0 || x >= support.1 => 0.0,
        0.0 => 0.0,
        density => density * f(x),
    };
    // `f` may start far out, so the density decides where to stop, allowing `f` to grow like a line.
    let matters = |(x, _): Knot| density(x) * (x - centre).powi(2) > 1e-13 * spread;
    let side = |end| outwards(&weighted, (centre, end), 3.0 * spread, matters);
    let ((mut pieces, below), (upper, above)) = (side(support.0), side(support.1));
    pieces.extend(upper);
    let size: f64 = pieces.iter().map(|piece| piece.area.abs() + piece.error).sum();
    refine(&weighted, pieces, 1e-10 * size) + below + above
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    #[test]
    fn rules_integrate_what_they_should() {
        assert_relative_eq!(fixed(&gauss_legendre(5), 0.0, 2.0, |x| x.powi(9)), 102.4, max_relative = 1e-14);
        assert_relative_eq!(integrate(&f64::sqrt, 0.0, 1.0, 1e-13), 2.0 / 3.0, max_relative = 1e-12);
        assert_relative_eq!(tail_area(&f64::exp, 0.0, f64::NEG_INFINITY, 1.0, 1e-13), 1.0, max_relative = 1e-12);
        assert_relative_eq!(tail_area(&|x| x.powf(-1.2), 1.0, f64::INFINITY, 1.0, 1e-12), 5.0, max_relative = 1e-11);
        assert_relative_eq!(
            tail_area(&|x| x.powf(-1.002), 1.0, f64::INFINITY, 1.0, 1e-12),
            500.0,
            max_relative = 1e-11
        );
    }

    #[test]
    fn hundreds_of_steps_are_summed_as_finely_as_one() {
        let stairs = |x: f64| 1.0 - (500.0 * x).floor() / 500.0;
        assert_abs_diff_eq!(tail_area(&stairs, 0.0, 1.0, 0.7, 1e-9), 0.501, epsilon = 1e-9);
    }

    #[test]
    fn steps_and_kinks_are_found_wherever_they_lie() {
        for at in (1..1000).map(|step| f64::from(step) / 1000.0) {
            assert_abs_diff_eq!(integrate(&|x| f64::from(x < at), 0.0, 1.0, 1e-11), at, epsilon = 1e-9);
            assert_abs_diff_eq!(integrate(&|x| (at - x).max(0.0), 0.0, 1.0, 1e-11), 0.5 * at * at, epsilon = 1e-9);
        }
    }
}
