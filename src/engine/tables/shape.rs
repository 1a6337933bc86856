//! What is left of a belief once its mean and spread are taken out: a curve of myopic VOI, and one of item VOI,
//! whose slope is the cdf.

use super::{
    curve::{Crossing, Curve, Piece, Side},
    fit::{self, Area, TOLERANCE},
    likeness::Likeness,
    probe::{Place, Probe},
};
use crate::math::normal::PEAK;
use std::sync::Arc;

/// Which of a model's curves have kinks.
#[derive(Clone, Copy)]
pub struct Texture {
    pub has_few_outcomes: bool,
    pub has_discrete_values: bool,
}

/// The curves of one belief.
pub struct Curves {
    pub myopic: Curve,
    pub item: Curve,
    pub likeness: Likeness,
}

impl Curves {
    /// `None` if the belief gives NaN, disagrees with itself or is too rough.
    pub fn fit(belief: &dyn Probe, texture: Texture) -> Option<Self> {
        let place = Some(belief.place()).filter(|place| place.is_resolved())?;
        let of_cdf = (!texture.has_discrete_values).then(|| item_from_cdf(belief, place)).flatten();
        let item = of_cdf.or_else(|| item_by_lines(belief, place))?;
        Some(Self { myopic: myopic(belief, place, texture)?, likeness: Likeness::of(&item), item })
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.myopic.bytes() + self.item.bytes()
    }
}

fn both_sides<T>(fit: impl Fn(Side) -> Option<T>) -> Option<[T; 2]> {
    Some([fit(Side::Below)?, fit(Side::Above)?])
}

fn item_from_cdf(belief: &dyn Probe, place: Place) -> Option<Curve> {
    let (low, high) = belief.ends();
    let areas = both_sides(|side| {
        let limit = (if side == Side::Above { high - place.mean } else { place.mean - low }) / place.spread;
        let level = |distance: f64| place.level(side.sign() * distance).max(low).min(high);
        fit::integrated(&|distance| belief.chance_beyond(level(distance), side), limit)
    })?;
    // The two sides have equal areas, so one that is whole says what lies beyond the reach of the other.
    let whole = areas.iter().find(|area| area.is_whole).map(|area| area.total);
    let peak = whole.unwrap_or_else(|| belief.item_against(place.mean) / place.spread);
    let is_balanced =
        |area: &Area| area.total <= peak + TOLERANCE && (!area.is_whole || area.total >= peak - TOLERANCE);
    areas.iter().all(is_balanced).then_some(())?;
    let complete = |Area { mut pieces, total, is_whole }| {
        pieces.iter_mut().filter(|_| !is_whole).for_each(|piece| piece.raise(peak - total));
        pieces
    };
    Curve::new(areas.map(complete), 1.0)
}

fn item_by_lines(belief: &dyn Probe, place: Place) -> Option<Curve> {
    let sides = both_sides(|side| {
        let level = |distance: f64| place.level(side.sign() * distance);
        let gain = |distance| belief.item_against(level(distance)) / place.spread;
        fit::polyline(&gain, &|distance| belief.chance_beyond(level(distance), side), 1.0, TOLERANCE)
    })?;
    Curve::new(sides, 1.0)
}

fn myopic(belief: &dyn Probe, place: Place, texture: Texture) -> Option<Curve> {
    let peak = Some(belief.myopic_against(place.mean) / place.spread).filter(|peak| peak.is_finite())?;
    if peak < 1e-9 {
        return Curve::new([(); 2].map(|()| vec![Piece::last(0.0)]), 1.0);
    }
    // A late sample moves the mean by a small part of the spread, and the curve is held to that part.
    let (unit, tolerance) = (peak / PEAK, TOLERANCE.min(1e-3 * peak));
    let sides = both_sides(|side| {
        let level = |distance: f64| place.level(side.sign() * distance);
        let gain =
            |distance| if distance == 0.0 { peak } else { belief.myopic_against(level(distance)) / place.spread };
        let chance = |distance| {
            let level = level(distance);
            belief.over_next_means(&|mean| f64::from((mean - level) * side.sign() > 0.0))
        };
        let smooth = (!texture.has_few_outcomes).then(|| fit::smooth(&gain, unit, tolerance)).flatten();
        smooth.or_else(|| fit::polyline(&gain, &chance, unit, tolerance))
    })?;
    Curve::new(sides, unit)
}

/// One of the three beliefs that another is interpolated from.
#[derive(Clone, Copy)]
pub struct Part<'t> {
    pub curves: &'t Curves,
    pub weight: f32,
    /// The other's z is `z * scale + shift` on its curve of item VOI. Discrete values stay where they are as the mean
    /// moves, so their curves are lined up by level; all others are lined up by z.
    pub scale: f32,
    pub shift: f32,
}

pub type Blend<'t> = [Part<'t>; 3];

pub fn blended_myopic(blend: &Blend<'_>, z: f32) -> f32 {
    blend.iter().map(|part| part.weight * part.curves.myopic.at(z).gain).sum()
}

pub fn blended_item(blend: &Blend<'_>, z: f32) -> Crossing {
    let mut sum = Crossing::default();
    for &Part { curves, weight, scale, shift } in blend {
        let own = z * scale + shift;
        let mut crossing = curves.item.at(own);
        if (own >= 0.0) != (z >= 0.0) {
            crossing = Crossing { gain: crossing.gain + own.abs(), chance: 1.0 - crossing.chance };
        }
        sum =
            Crossing { gain: sum.gain + weight / scale * crossing.gain, chance: sum.chance + weight * crossing.chance };
    }
    sum
}

/// Where a belief's curves are.
#[derive(Clone)]
pub enum Shape<'t> {
    Kept(&'t Curves),
    /// Fitted when there was no room left to keep them.
    Passing(Arc<Curves>),
    Blended(Blend<'t>),
    /// Nowhere: its features must be integrated.
    Unknown,
}

impl Shape<'_> {
    /// Its own curves, if it has them.
    #[inline(always)]
    pub fn curves(&self) -> Option<&Curves> {
        match self {
            Self::Kept(curves) => Some(curves),
            Self::Passing(curves) => Some(curves),
            Self::Blended(_) | Self::Unknown => None,
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    /// A point of the curve of item VOI, if the shape is known.
    #[inline(always)]
    pub fn item_at(&self, z: f32) -> Crossing {
        match self {
            Self::Blended(blend) => blended_item(blend, z),
            _ => self.curves().map_or_else(Crossing::default, |curves| curves.item.at(z)),
        }
    }
}

/// A belief as the tables know it.
#[derive(Clone)]
pub struct Standing<'t> {
    pub place: Place,
    pub shape: Shape<'t>,
    /// Its fingerprint, if beliefs are remembered one by one, and otherwise 0.
    pub key: u64,
    inverse_spread: f64,
}

impl<'t> Standing<'t> {
    #[inline]
    pub fn new(place: Place, shape: Shape<'t>, key: u64) -> Self {
        Self { place, shape, key, inverse_spread: place.spread.recip() }
    }

    #[inline(always)]
    pub fn z(&self, level: f64) -> f32 {
        ((level - self.place.mean) * self.inverse_spread) as f32
    }

    /// Myopic and item VOI against `rival`, if the shape is known.
    #[inline(always)]
    pub fn features(&self, rival: f64) -> Option<[f64; 2]> {
        let z = self.z(rival);
        let [myopic, item] = match (self.shape.curves(), &self.shape) {
            (Some(curves), _) => [curves.myopic.at(z).gain, curves.item.at(z).gain],
            (None, Shape::Blended(blend)) => [blended_myopic(blend, z), blended_item(blend, z).gain],
            (None, _) => return None,
        };
        let in_value = |gain: f32| f64::from(if gain > 0.0 { gain } else { 0.0 }) * self.place.spread;
        Some([in_value(myopic), in_value(item)])
    }
}
