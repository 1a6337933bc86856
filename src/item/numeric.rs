//! Item and full VOI from cdfs alone.

use super::ItemBelief;
use crate::math::{
    argmax::{Leaders, maximum},
    quadrature::tail_area,
};

/// The error allowed in one piece of an integral, in spreads. The estimate of it is pessimistic.
const TOLERANCE: f64 = 1e-8;
/// The width of the first piece of a tail, in spreads.
const BULK: f64 = 2.5;
/// An upper tail that still has mass this many spreads out is too heavy to follow by `1 − cdf`.
const FAR: f64 = 1e3;

/// What is gained when an item believed to be worth `mean` turns out to be worth `value`: nothing
/// unless it crosses `rival`, which changes the choice.
pub(crate) fn gain(mean: f64, value: f64, rival: f64) -> f64 {
    let crossing = if mean > rival { rival - value } else { value - rival };
    if crossing < 0.0 { 0.0 } else { crossing }
}

/// Removes what rounding left below 0 but, unlike [`f64::max`], keeps NaN.
fn at_least(floor: f64, value: f64) -> f64 {
    maximum([floor, value].into_iter())
}

fn area(f: impl Fn(f64) -> f64, start: f64, end: f64, spread: f64) -> f64 {
    if spread == 0.0 { 0.0 } else { tail_area(&f, start, end, BULK * spread, TOLERANCE * spread) }
}

/// E[(level − value)⁺]: the area under the cdf up to `level`.
pub(crate) fn shortfall<I: ItemBelief>(item: &I, level: f64) -> f64 {
    area(|x| item.cdf(x), level, item.support().0.min(level), item.spread())
}

/// E[(value − level)⁺]: the area over the cdf from `level` on.
pub(crate) fn excess<I: ItemBelief>(item: &I, level: f64) -> f64 {
    let (mean, spread) = (item.mean(), item.spread());
    if item.cdf(mean + FAR * spread) < 1.0 - 1e-14 {
        // `1 − cdf` would round to 0 with area still to come, so the mean has to account for that tail.
        let deviation = shortfall(item, mean);
        return deviation - area(|x| 1.0 - item.cdf(x), mean, level, spread);
    }
    area(|x| 1.0 - item.cdf(x), level, item.support().1.max(level), spread)
}

pub(crate) fn voi_item<I: ItemBelief>(item: &I, rival: f64) -> f64 {
    at_least(0.0, if item.mean() > rival { shortfall(item, rival) } else { excess(item, rival) })
}

/// Against a level between the two highest means, the items' VOIs add up to full VOI except where
/// several items end above the level, or none does.
///
/// Both of those take two items in their tails at once, so the integrals of them fade fast even where
/// the tails are heavy. And both integrands are monotone, so no item is too narrow to be noticed.
pub(crate) fn voi_full<I: ItemBelief>(items: &[I]) -> f64 {
    if items.len() < 2 {
        return 0.0;
    }
    let Leaders { leader, best, second } = Leaders::of(items.iter().map(I::mean));
    let (spread, widest) = (items[leader].spread(), maximum(items.iter().map(I::spread)));
    // The level is as many of its own spreads from the leader as it is of the widest from the rest.
    let level = if widest == 0.0 { best } else { best - (best - second) * spread / (spread + widest) };
    let separately: f64 = items.iter().map(|item| item.voi_item(level)).sum();

    let none_above = |x: f64| items.iter().map(|item| item.cdf(x)).product();
    let surplus_above = |x: f64| {
        let add = |(any, surplus), above: f64| (any + above * (1.0 - any), surplus + above * any);
        items.iter().map(|item| 1.0 - item.cdf(x)).fold((0.0, 0.0), add).1
    };
    let floor = maximum(items.iter().map(|item| item.support().0)).min(level);
    let ceiling = maximum(items.iter().map(|item| item.support().1)).max(level);
    at_least(0.0, separately - area(none_above, level, floor, widest) - area(surplus_above, level, ceiling, widest))
}
