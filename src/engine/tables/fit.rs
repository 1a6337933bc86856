//! Ways to fit one side of a curve, according to what is known of it.
//!
//! Each takes functions of the distance from the mean, in spreads, and gives `None` if they give NaN or are too
//! rough for the pieces that a curve may have.

use super::curve::{BUCKET, MAX_PIECES, Piece};
use std::array;

/// The error that a fit aims to stay within, in spreads.
pub const TOLERANCE: f64 = 5e-5;

/// A tail that goes on beyond so many units is held constant from there.
const REACH: f64 = 1e7;
/// The most halvings of one stretch.
const MAX_DEPTH: usize = 40;

type Function<'a> = &'a dyn Fn(f64) -> f64;

/// The ends of the stretches that a fit starts from: so many of `width` each, and then ever longer ones.
fn stretches(width: f64, even: u32) -> impl Iterator<Item = f64> {
    let next = move |&end: &f64| Some(if end < (f64::from(even) - 0.5) * width { end + width } else { 2.0 * end });
    std::iter::successors(Some(width), next).take_while(move |&end| end < REACH * width)
}

/// The largest difference of this `order` among evenly spaced `values`; NaN if any is.
fn roughness<const N: usize>(mut values: [f64; N], order: usize) -> f64 {
    for round in 1..=order {
        (0..N - round).for_each(|index| values[index] = values[index + 1] - values[index]);
    }
    crate::math::argmax::maximum(values[..N - order].iter().map(|difference| difference.abs()))
}

/// The area under a tail of a cdf, from each distance outwards.
pub struct Area {
    pub pieces: Vec<Piece>,
    /// The area from the mean.
    pub total: f64,
    /// Whether the tail has no more area than that.
    pub is_whole: bool,
}

/// Integrates the `chance` to cross each distance, up to the `limit` of the support. The pieces come of
/// Simpson's rule, so a whole side takes about as many calls as one exact integral would.
pub fn integrated(chance: Function<'_>, limit: f64) -> Option<Area> {
    let (mut parabolas, mut start, mut is_whole) = (Vec::new(), (0.0, chance(0.0)), limit <= 0.0);
    for end in stretches(2.0 * BUCKET, 4) {
        if is_whole {
            break;
        }
        let end = end.min(limit);
        let chances = [start.1, chance(0.5 * (start.0 + end)), chance(end)];
        halve_for_parabolas(chance, (start.0, end), chances, 0, &mut parabolas)?;
        (start, is_whole) = ((end, chances[2]), end == limit || chances[2] * end < 1e-8);
    }
    let (mut pieces, mut total) = (vec![Piece::last(0.0)], 0.0);
    for &((start, end), [near, middle, far]) in parabolas.iter().rev() {
        let width = end - start;
        let (slope, bend) = (4.0 * middle - 3.0 * far - near, 2.0 * (near + far) - 4.0 * middle);
        pieces.push(Piece::new(end, [total, far, slope / (2.0 * width), bend / (3.0 * width * width)]));
        total += width * (near + 4.0 * middle + far) / 6.0;
    }
    pieces.reverse();
    Some(Area { pieces, total, is_whole })
}

type Parabola = ((f64, f64), [f64; 3]);

fn halve_for_parabolas(
    chance: Function<'_>,
    (start, end): (f64, f64),
    [near, middle, far]: [f64; 3],
    depth: usize,
    parabolas: &mut Vec<Parabola>,
) -> Option<()> {
    let (width, centre) = (end - start, 0.5 * (start + end));
    let five = [near, chance(start + 0.25 * width), middle, chance(end - 0.25 * width), far];
    // A step in the cdf shows in the fourth difference, and costs a sixth of it. A kink may show only in the third.
    let error = width * (roughness(five, 4) / 6.0 + roughness(five, 3) / 60.0);
    if error.is_nan() || depth > MAX_DEPTH || parabolas.len() > MAX_PIECES / 4 {
        return None;
    }
    // Near a singular point the errors of many small pieces add up.
    let tolerance = if depth < 2 { TOLERANCE } else { 0.25 * TOLERANCE };
    for (half, chances) in [((start, centre), [near, five[1], middle]), ((centre, end), [middle, five[3], far])] {
        if error <= tolerance {
            parabolas.push((half, chances));
        } else {
            halve_for_parabolas(chance, half, chances, depth + 1, parabolas)?;
        }
    }
    Some(())
}

/// Interpolates a smooth `gain`, which fades over a few times `unit`, by cubics.
pub fn smooth(gain: Function<'_>, unit: f64, tolerance: f64) -> Option<Vec<Piece>> {
    let (mut pieces, mut start) = (Vec::new(), (0.0, gain(0.0)));
    for end in stretches(4.0 * BUCKET * unit, 3) {
        let at_third =
            |third: usize| if third == 0 { start.1 } else { gain(start.0 + (end - start.0) * third as f64 / 3.0) };
        let gains: [f64; 4] = array::from_fn(at_third);
        halve_for_cubics(gain, (start.0, end), gains, tolerance, 0, &mut pieces)?;
        start = (end, gains[3]);
        if start.1 <= 0.05 * tolerance {
            start.1 = 0.0;
            break;
        }
    }
    pieces.push(Piece::last(start.1));
    Some(pieces)
}

fn halve_for_cubics(
    gain: Function<'_>,
    (start, end): (f64, f64),
    known: [f64; 4],
    tolerance: f64,
    depth: usize,
    pieces: &mut Vec<Piece>,
) -> Option<()> {
    /// A gain that needs more has kinks, which a polyline follows better.
    const MOST: usize = 64;
    let (step, centre) = ((end - start) / 6.0, 0.5 * (start + end));
    let seven: [f64; 7] = array::from_fn(|at| if at % 2 == 0 { known[at / 2] } else { gain(start + step * at as f64) });
    // The error is a 24th of the fourth difference where the gain is smooth, and more at a kink.
    let error = roughness(seven, 4) / 5.0;
    if error.is_nan() || depth > MAX_DEPTH || pieces.len() > MOST {
        return None;
    }
    for (half, first) in [((start, centre), 0), ((centre, end), 3)] {
        let gains @ [d, c, b, a] = array::from_fn(|at| seven[first + at]);
        if error <= tolerance {
            let [first, second, third] = [b - a, (c - 2.0 * b + a) / 2.0, (d - 3.0 * (c - b) - a) / 6.0];
            let in_steps = [a, first - second + 2.0 * third, second - 3.0 * third, third];
            pieces.push(Piece::new(half.1, array::from_fn(|power| in_steps[power] / step.powi(power as i32))));
        } else {
            halve_for_cubics(gain, half, gains, tolerance, depth + 1, pieces)?;
        }
    }
    Some(())
}

/// A point of a convex gain, with its `chance`, which is minus its slope.
#[derive(Clone, Copy)]
struct Tangent {
    distance: f64,
    gain: f64,
    chance: f64,
}

/// Follows the `gain` of a discrete quantity by straight lines. A convex function lies between its chords and its
/// tangents, so the error is certain; and two tangents meet just at a lone kink between them.
pub fn polyline(gain: Function<'_>, chance: Function<'_>, unit: f64, tolerance: f64) -> Option<Vec<Piece>> {
    let tangent = |distance| Tangent { distance, gain: gain(distance), chance: chance(distance) };
    let (near, mut far) = (tangent(0.0), tangent(8.0 * unit));
    while far.gain > 0.05 * tolerance && far.distance < REACH * unit {
        far = tangent(4.0 * far.distance);
    }
    let mut corners = vec![(0.0, near.gain)];
    find_corners(gain, chance, [near, far], tolerance, 0, &mut corners)?;
    Some(lines(&corners, if far.gain > 0.05 * tolerance { far.gain } else { 0.0 }))
}

/// Follows a `gain` that is straight between these rising `kinks`, until it has all but vanished.
pub fn through_kinks(gain: Function<'_>, kinks: &[f64], tolerance: f64) -> Option<Vec<Piece>> {
    let mut corners = vec![(0.0, gain(0.0))];
    for (index, &kink) in kinks.iter().enumerate() {
        let is_last = index + 1 == kinks.len() || corners[index].1 <= 0.5 * tolerance;
        corners.push((kink, if is_last { 0.0 } else { Some(gain(kink)).filter(|gain| gain.is_finite())? }));
        if is_last {
            break;
        }
    }
    (corners.len() < MAX_PIECES).then(|| lines(&corners, 0.0))
}

/// The pieces between `corners`, and one that holds the `rest` beyond them.
fn lines(corners: &[(f64, f64)], rest: f64) -> Vec<Piece> {
    let line = |pair: &[(f64, f64)]| {
        let ((start, higher), (end, lower)) = (pair[0], pair[1]);
        Piece::new(end, [lower, (higher - lower) / (end - start), 0.0, 0.0])
    };
    corners.windows(2).map(line).chain([Piece::last(rest)]).collect()
}

fn find_corners(
    gain: Function<'_>,
    chance: Function<'_>,
    [near, far]: [Tangent; 2],
    tolerance: f64,
    depth: usize,
    corners: &mut Vec<(f64, f64)>,
) -> Option<()> {
    let width = far.distance - near.distance;
    let chord = (near.gain - far.gain) / width;
    if (chord + near.chance + far.chance).is_nan() || depth > MAX_DEPTH || corners.len() > MAX_PIECES {
        return None;
    }
    let to_meeting = width * (chord - far.chance) / (near.chance - far.chance);
    if near.chance > far.chance && to_meeting < width && (near.chance - chord) * to_meeting > tolerance {
        let distance = near.distance + to_meeting;
        let value = gain(distance);
        if value - (near.gain - near.chance * to_meeting) > tolerance || value.is_nan() {
            let middle = Tangent { distance, gain: value, chance: chance(distance) };
            find_corners(gain, chance, [near, middle], tolerance, depth + 1, corners)?;
            return find_corners(gain, chance, [middle, far], tolerance, depth + 1, corners);
        }
        corners.push((distance, value));
    }
    corners.push((far.distance, far.gain));
    Some(())
}
