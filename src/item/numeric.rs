//! Item and full VOI from cdfs alone.

use super::ItemBelief;
use crate::math::{
    argmax::Leaders,
    quadrature::{integrate, integrate_tail},
};

/// The error allowed in one piece of an integral, in spreads. The estimate of it is pessimistic.
const TOLERANCE: f64 = 1e-8;
/// How many spreads from its mean an item's cdf has settled into its tail.
const BULK: f64 = 3.0;

/// What is gained when an item believed to be worth `mean` turns out to be worth `value`: nothing
/// unless it crosses `rival`, which changes the choice.
pub(crate) fn gain(mean: f64, value: f64, rival: f64) -> f64 {
    let crossing = if mean > rival { rival - value } else { value - rival };
    if crossing < 0.0 { 0.0 } else { crossing }
}

/// The area under the cdf's tail beyond `rival`.
pub(crate) fn voi_item<I: ItemBelief>(item: &I, rival: f64) -> f64 {
    let ((low, high), spread) = (item.support(), item.spread());
    if rival <= low || rival >= high || spread == 0.0 {
        return 0.0;
    }
    if item.mean() > rival {
        outwards(&|x| item.cdf(x), rival, low, spread)
    } else {
        outwards(&|x| 1.0 - item.cdf(x), rival, high, spread)
    }
}

/// The area under `f` between `start` and `end`, which may be infinite or very many spreads away.
fn outwards(f: &impl Fn(f64) -> f64, start: f64, end: f64, spread: f64) -> f64 {
    let tolerance = TOLERANCE * spread;
    if (end - start).abs() <= 20.0 * spread {
        return integrate(f, start.min(end), start.max(end), tolerance);
    }
    let inside = |x: f64| if (x - start).abs() < (end - start).abs() { f(x) } else { 0.0 };
    integrate_tail(&inside, start, (2.0 * spread).copysign(end - start), tolerance)
}

/// ∫ F_leader·(1 − ∏ F_others): the chance, at each level, that the leader is below it and another is above.
pub(crate) fn voi_full<I: ItemBelief>(items: &[I]) -> f64 {
    let widest = items.iter().map(I::spread).fold(0.0, f64::max);
    if items.len() < 2 || widest == 0.0 {
        return 0.0;
    }
    let leaders = Leaders::of(items.iter().map(I::mean));
    let leader = &items[leaders.leader];
    let overtaken = |x: f64| {
        let others = items.iter().enumerate().filter(|&(index, _)| index != leaders.leader);
        leader.cdf(x) * others.map(|(_, item)| item.cdf(x)).fold(0.0, |above, below| 1.0 - below + below * above)
    };

    let (floor, ceiling) = (leader.support().0, items.iter().map(|item| item.support().1).fold(f64::MIN, f64::max));
    let contenders = items.iter().filter(|item| item.mean() >= leaders.second);
    let start = contenders.map(|item| item.mean() - BULK * item.spread()).fold(f64::MAX, f64::min).max(floor);
    let end = items.iter().map(|item| item.mean() + BULK * item.spread()).fold(f64::MIN, f64::max).min(ceiling);

    let mut total = outwards(&overtaken, start, floor, leader.spread().max(1e-9 * widest));
    let mut x = start;
    while x < end {
        let next = (x + panel_width(items, x).max(1e-9 * widest)).max(x.next_up()).min(end);
        total += integrate(&overtaken, x, next, TOLERANCE * widest);
        x = next;
    }
    total + outwards(&overtaken, end, ceiling, widest)
}

/// A step from `x` that cannot jump over the rise of any item's cdf, however narrow.
fn panel_width<I: ItemBelief>(items: &[I], x: f64) -> f64 {
    let width = |item: &I| (BULK * item.spread()).max(0.75 * (item.mean() - x)).max(2.0 * (x - item.mean()));
    items.iter().map(width).fold(f64::INFINITY, f64::min)
}
