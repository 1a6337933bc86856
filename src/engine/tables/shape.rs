//! What is left of a belief once its mean and spread are taken out: a curve of myopic VOI, and one of item VOI,
//! whose slope is the cdf.

use super::{
    curve::{Crossing, Curve, Piece, Side},
    fit::{self, Area, TOLERANCE},
    likeness::Likeness,
    probe::{Place, Probe},
};
use crate::math::normal::PEAK;
use std::{cell::RefCell, sync::Arc};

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

    /// Myopic and item VOI against a rival `z` spreads above the mean, in spreads.
    #[inline(always)]
    pub fn gains(&self, z: f32) -> [f32; 2] {
        [self.myopic.at(z).gain, self.item.at(z).gain]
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
    Some(Curve::new(areas.map(complete), 1.0))
}

fn item_by_lines(belief: &dyn Probe, place: Place) -> Option<Curve> {
    let sides = both_sides(|side| {
        let level = |distance: f64| place.level(side.sign() * distance);
        let gain = |distance| belief.item_against(level(distance)) / place.spread;
        // Chords all err the same way, which adds up over the items in full VOI.
        fit::polyline(&gain, &|distance| belief.chance_beyond(level(distance), side), 1.0, 0.15 * TOLERANCE)
    })?;
    Some(Curve::new(sides, 1.0))
}

fn myopic(belief: &dyn Probe, place: Place, texture: Texture) -> Option<Curve> {
    let peak = Some(belief.myopic_against(place.mean) / place.spread).filter(|peak| peak.is_finite())?;
    if peak < 1e-9 {
        return Some(Curve::new([(); 2].map(|()| vec![Piece::last(0.0)]), 1.0));
    }
    // A late sample moves the mean by a small part of the spread, and the curve is held to that part.
    let (unit, tolerance) = (peak / PEAK, TOLERANCE.min(1e-3 * peak));
    let moves = texture.has_few_outcomes.then(|| possible_moves(belief, place, unit)).flatten();
    let sides = both_sides(|side| {
        let level = |distance: f64| place.level(side.sign() * distance);
        let gain =
            |distance| if distance == 0.0 { peak } else { belief.myopic_against(level(distance)) / place.spread };
        let chance = |distance| {
            let level = level(distance);
            belief.over_next_means(&|mean| f64::from((mean - level) * side.sign() > 0.0))
        };
        let quick = match &moves {
            Some(moves) => {
                let mut kinks: Vec<f64> = moves.iter().map(|z| z * side.sign()).filter(|&kink| kink > 1e-7).collect();
                kinks.sort_by(f64::total_cmp);
                kinks.dedup_by(|next, kept| *next - *kept < 1e-6 * *kept);
                fit::through_kinks(&gain, &kinks, tolerance)
            }
            None => (!texture.has_few_outcomes).then(|| fit::smooth(&gain, unit, tolerance)).flatten(),
        };
        quick.or_else(|| fit::polyline(&gain, &chance, unit, tolerance))
    })?;
    Some(Curve::new(sides, unit))
}

/// Every move that a sample can make in the mean, in spreads; `None` unless they are the terms of a plain sum.
fn possible_moves(belief: &dyn Probe, place: Place, unit: f64) -> Option<Vec<f64>> {
    // An adaptive integral would look more closely at a kink.
    let [flat, kinked] = [0.0, 1.0].map(|slope| {
        let moves = RefCell::new(Vec::with_capacity(64));
        belief.over_next_means(&|mean| {
            let z = (mean - place.mean) / place.spread;
            moves.borrow_mut().push(z);
            1.0 + slope * (z - 0.37 * unit).abs()
        });
        moves.into_inner()
    });
    (flat == kinked).then_some(flat)
}

/// One of the three beliefs that another is interpolated from.
#[derive(Clone, Copy)]
pub struct Part<'t> {
    pub curves: &'t Curves,
    pub weight: f32,
    /// The other's z is `z * scale + shift` on its curve of item VOI.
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

    #[inline(always)]
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    /// As [`Curves::gains`], if the shape is known.
    #[inline]
    pub fn gains(&self, z: f32) -> Option<[f32; 2]> {
        match self {
            Self::Blended(blend) => Some([blended_myopic(blend, z), blended_item(blend, z).gain]),
            _ => self.curves().map(|curves| curves.gains(z)),
        }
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
pub struct Standing<'t> {
    pub place: Place,
    pub shape: Shape<'t>,
    /// Its fingerprint, if beliefs are remembered one by one, and otherwise 0.
    pub key: u64,
}

impl<'t> Standing<'t> {
    /// That of a belief at `place`, before its shape is found.
    pub fn at(place: Place) -> Self {
        Self { place, shape: Shape::Unknown, key: 0 }
    }

    /// Takes the shape of these `curves`, if there are any. Shapes are large, so they are changed in place.
    #[inline(always)]
    pub fn keep(&mut self, curves: Option<&'t Curves>) {
        match curves {
            Some(curves) => self.shape = Shape::Kept(curves),
            None => self.shape = Shape::Unknown,
        }
    }

    #[inline(always)]
    pub fn z(&self, level: f64) -> f32 {
        ((level - self.place.mean) / self.place.spread) as f32
    }

    /// Myopic and item VOI against `rival`, if the shape is known.
    pub fn features(&self, rival: f64) -> Option<[f64; 2]> {
        Some(self.shape.gains(self.z(rival))?.map(|gain| f64::from(gain) * self.place.spread))
    }
}
