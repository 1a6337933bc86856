//! The shapes of the beliefs that have one count, interpolated along their mean or their spread.
//!
//! The pilot's beliefs are the knots. A range of them is served by a parabola through three if that predicts two
//! more, and is otherwise halved. Ranges are examined when a belief first falls in them, and what is found depends
//! on the pilot alone.

use super::{
    fit::TOLERANCE,
    pilot::{PLAIN_WALKS, Pilot},
    probe::Place,
    shape::{Blend, Curves, Part, Texture, blended_item, blended_myopic},
    survey::{beliefs_recur, signature},
};
use std::sync::OnceLock;

#[derive(Clone, Copy)]
enum Axis {
    Mean,
    Spread,
}

impl Axis {
    fn of(self, place: Place) -> f64 {
        match self {
            Self::Mean => place.mean,
            Self::Spread => place.spread,
        }
    }
}

/// Where a layer's curves come from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub pilot: &'a Pilot,
    pub texture: Texture,
    pub count: usize,
    /// The most that one belief's curves may take.
    pub bytes: usize,
}

impl Source<'_> {
    pub fn curves(self, walk: usize) -> Option<Curves> {
        let curves = Curves::fit(self.pilot.walk(walk, self.count).belief()?, self.texture);
        curves.filter(|curves| curves.bytes() <= self.bytes)
    }
}

struct Knot {
    position: f64,
    place: Place,
    walk: usize,
    curves: OnceLock<Option<Curves>>,
}

struct Parabola {
    /// Three knots, each with the inverse of the product of its distances from the others.
    knots: [(usize, f64); 3],
    /// Whether their curves of item VOI are lined up by level, and not by z. That suits a few discrete values, which
    /// stay where they are as the mean moves.
    is_by_level: bool,
}

enum Cell {
    Parabola(Parabola),
    /// The knot at which it is split, and the two parts.
    Halves(usize, Box<[OnceLock<Cell>; 2]>),
    Uncovered,
}

pub struct Layer {
    pub beliefs_recur: bool,
    axis: Axis,
    /// In rising order; none if neither axis settles the shape.
    knots: Vec<Knot>,
    root: OnceLock<Cell>,
}

impl Layer {
    /// The layer of walks that are at these `places`, with at most so many `knots`.
    pub fn new(source: Source<'_>, places: &[Option<Place>], knots: usize) -> Self {
        let settled = |axis| Some((axis, sorted(axis, places))).filter(|(_, sorted)| neighbours_agree(source, sorted));
        let axes: &[Axis] = match source.texture {
            Texture { has_few_outcomes: true, .. } => &[],
            // Curves that are lined up by level keep the mean only along this axis.
            Texture { has_discrete_values: true, .. } => &[Axis::Mean],
            _ => &[Axis::Mean, Axis::Spread],
        };
        let (axis, sorted) = axes.iter().copied().find_map(settled).unwrap_or((Axis::Mean, Vec::new()));
        let knot = |(position, walk): (f64, usize)| {
            Some(Knot { position, place: places[walk]?, walk, curves: OnceLock::new() })
        };
        let beliefs_recur = beliefs_recur(places[..PLAIN_WALKS].iter().flatten().copied());
        Self {
            beliefs_recur,
            axis,
            knots: thinned(sorted, knots).into_iter().filter_map(knot).collect(),
            root: OnceLock::new(),
        }
    }

    pub fn has_knots(&self) -> bool {
        !self.knots.is_empty()
    }

    /// The curves of a belief at this `place`, if it lies in a range that is served.
    pub fn blend(&self, source: Source<'_>, place: Place) -> Option<Blend<'_>> {
        let (position, mut range, mut cell) = (self.axis.of(place), [0, self.knots.len().checked_sub(1)?], &self.root);
        (self.knots[range[0]].position..=self.knots[range[1]].position).contains(&position).then_some(())?;
        loop {
            match cell.get_or_init(|| self.examine(source, range)) {
                Cell::Parabola(parabola) => return self.along(source, parabola, place),
                Cell::Halves(middle, halves) => {
                    let half = usize::from(position >= self.knots[*middle].position);
                    (range[1 - half], cell) = (*middle, &halves[half]);
                }
                Cell::Uncovered => return None,
            }
        }
    }

    #[inline]
    fn curves(&self, source: Source<'_>, knot: usize) -> Option<&Curves> {
        let Knot { walk, curves, .. } = &self.knots[knot];
        curves.get_or_init(|| source.curves(*walk)).as_ref()
    }

    #[inline]
    fn along(
        &self,
        source: Source<'_>,
        &Parabola { knots: parabola, is_by_level }: &Parabola,
        place: Place,
    ) -> Option<Blend<'_>> {
        let [a, b, c] = parabola.map(|(knot, _)| self.axis.of(place) - self.knots[knot].position);
        let part = |(knot, scale): (usize, f64), product: f64| {
            let (curves, weight, own) = (self.curves(source, knot)?, (scale * product) as f32, self.knots[knot].place);
            if !is_by_level {
                return Some(Part { curves, weight, scale: 1.0, shift: 0.0 });
            }
            let [scale, shift] = [place.spread, place.mean - own.mean].map(|length| (length / own.spread) as f32);
            Some(Part { curves, weight, scale, shift })
        };
        Some([part(parabola[0], b * c)?, part(parabola[1], a * c)?, part(parabola[2], a * b)?])
    }

    /// The knot nearest to the centre of a range, and whether it is near enough to speak for it.
    fn middle(&self, [first, last]: [usize; 2]) -> Option<(usize, bool)> {
        let (start, end) = (self.knots[first].position, self.knots[last].position);
        let offset = |&knot: &usize| ((self.knots[knot].position - start) / (end - start) - 0.5).abs();
        let middle = (first + 1..last).min_by(|a, b| offset(a).total_cmp(&offset(b)))?;
        Some((middle, offset(&middle) < 0.3))
    }

    #[cold]
    fn examine(&self, source: Source<'_>, [first, last]: [usize; 2]) -> Cell {
        let Some((middle, is_central)) = self.middle([first, last]) else { return Cell::Uncovered };
        let knots = [first, middle, last];
        let knots = knots.map(|knot| {
            let distances = knots
                .iter()
                .filter(|&&other| other != knot)
                .map(|&other| self.knots[knot].position - self.knots[other].position);
            (knot, distances.product::<f64>().recip())
        });
        let predicts = |parabola: &Parabola, half| {
            let (knot, _) = self.middle(half).filter(|&(_, is_central)| is_central)?;
            let (blend, curves) = (self.along(source, parabola, self.knots[knot].place)?, self.curves(source, knot)?);
            let of_myopic = curves.myopic.distance_from(|z| blended_myopic(&blend, z));
            let of_item = curves.item.distance_from(|z| blended_item(&blend, z).gain);
            (f64::from(of_myopic.max(of_item)) <= 1.5 * TOLERANCE).then_some(())
        };
        let tries = usize::from(is_central) * (1 + usize::from(source.texture.has_discrete_values));
        let mut parabolas = [false, true].into_iter().take(tries).map(|is_by_level| Parabola { knots, is_by_level });
        let holds = |parabola: &Parabola| {
            [[first, middle], [middle, last]].into_iter().all(|half| predicts(parabola, half).is_some())
        };
        parabolas.find(holds).map_or_else(|| Cell::Halves(middle, Box::default()), Cell::Parabola)
    }
}

/// The position of each walk along `axis`, with its number, leaving out repeats.
fn sorted(axis: Axis, places: &[Option<Place>]) -> Vec<(f64, usize)> {
    let placed = |(walk, place): (usize, &Option<Place>)| Some((axis.of((*place)?), walk, (*place)?.spread));
    let mut all: Vec<_> = places.iter().enumerate().filter_map(placed).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.dedup_by(|next, kept| next.0 - kept.0 <= 1e-7 * kept.2);
    all.into_iter().map(|(position, walk, _)| (position, walk)).collect()
}

/// At most so many `knots` of those `sorted`, evenly spaced in the bulk and ever further apart in the tails.
fn thinned(mut sorted: Vec<(f64, usize)>, knots: usize) -> Vec<(f64, usize)> {
    if sorted.len() > knots {
        let [lowest, low, middle, high, highest] =
            [0, 1, 2, 3, 4].map(|quarters| sorted[(sorted.len() - 1) * quarters / 4].0);
        let warped = |position: f64| ((position - middle) / (high - low)).asinh();
        let spacing = (warped(highest) - warped(lowest)) / knots.saturating_sub(1).max(1) as f64;
        sorted.dedup_by_key(|&mut (position, _)| ((warped(position) - warped(lowest)) / spacing).round() as usize);
    }
    sorted
}

/// Whether the shape of any of a few beliefs follows from those of its neighbours. If not, no halving will help.
fn neighbours_agree(source: Source<'_>, sorted: &[(f64, usize)]) -> bool {
    let agree = |three: &[(f64, usize)]| {
        let [a, b, c] =
            [0, 1, 2].map(|at| source.pilot.walk(three[at].1, source.count).belief().map_or([f64::NAN; 4], signature));
        let share = (three[1].0 - three[0].0) / (three[2].0 - three[0].0);
        (0..4).all(|point| (a[point] + share * (c[point] - a[point]) - b[point]).abs() <= 2.0 * TOLERANCE)
    };
    sorted.len() >= 10 && [4, 3, 5].into_iter().any(|eighths| agree(&sorted[sorted.len() * eighths / 8..][..3]))
}
