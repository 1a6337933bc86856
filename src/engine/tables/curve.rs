//! A VOI feature as a function of the rival: cubic pieces, in units of the belief's spread.

use crate::math::normal::PEAK;

/// The buckets on each side by which a piece is found. They are as wide as most pieces, so few are searched.
const BUCKETS: usize = 32;
/// A bucket's width, in the curve's own unit.
pub const BUCKET: f64 = 0.3;

/// No rival is further away, and the last piece ends beyond it.
const FURTHEST: f32 = 1e29;

/// The most pieces on one side of a curve.
pub const MAX_PIECES: usize = 600;

/// Where a rival lies, seen from an item's mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Below,
    Above,
}

impl Side {
    pub fn sign(self) -> f64 {
        if self == Self::Above { 1.0 } else { -1.0 }
    }
}

/// A polynomial in what is left of the distance to the piece's `end`.
#[derive(Clone, Copy)]
pub struct Piece {
    end: f32,
    powers: [f32; 4],
}

impl Piece {
    pub fn new(end: f64, powers: [f64; 4]) -> Self {
        Self { end: end as f32, powers: powers.map(|power| power as f32) }
    }

    /// The piece that holds `value` for ever.
    pub fn last(value: f64) -> Self {
        Self::new(f64::from(2.0 * FURTHEST), [value, 0.0, 0.0, 0.0])
    }

    pub fn raise(&mut self, by: f64) {
        self.powers[0] += by as f32;
    }
}

/// The expected distance by which a quantity crosses a rival, and the chance that it does.
#[derive(Clone, Copy, Default)]
pub struct Crossing {
    pub gain: f32,
    pub chance: f32,
}

pub struct Curve {
    /// Those below the mean and then those above, each from the mean outwards.
    pieces: Box<[Piece]>,
    /// The first piece in each bucket.
    guide: [[u16; BUCKETS]; 2],
    buckets_a_spread: f32,
}

impl Curve {
    /// The curve with these `sides`, which fades over a few times `unit`.
    pub fn new([below, above]: [Vec<Piece>; 2], unit: f64) -> Self {
        let guide = [(&below, 0), (&above, below.len())].map(|(side, first)| {
            let start = |bucket: usize| (bucket as f64 * BUCKET * unit * (1.0 + 1e-6)) as f32;
            std::array::from_fn(|bucket| (first + side.partition_point(|piece| piece.end <= start(bucket))) as u16)
        });
        Self { pieces: [below, above].concat().into(), guide, buckets_a_spread: (BUCKET * unit).recip() as f32 }
    }

    /// Against a rival that lies `z` spreads above the mean.
    #[inline(always)]
    pub fn at(&self, z: f32) -> Crossing {
        let ([a, b, c, d], left) = self.locate(z);
        let higher = c + d * left;
        Crossing { gain: a + left * (b + left * higher), chance: b + left * (2.0 * higher + d * left) }
    }

    /// The polynomial at `z`, and its argument.
    #[inline(always)]
    fn locate(&self, z: f32) -> ([f32; 4], f32) {
        /// Adding this rounds to a whole number, and leaves that number in the lowest bits.
        const ROUNDER: f32 = (3 << 22) as f32;
        let distance = if z.abs() < FURTHEST { z.abs() } else { FURTHEST };
        let (place, last) = (distance * self.buckets_a_spread - 0.499_99, (BUCKETS - 1) as f32);
        let bucket = (if place < last { place } else { last } + ROUNDER).to_bits() as usize % BUCKETS;
        let mut index = usize::from(self.guide[usize::from(z >= 0.0)][bucket]);
        // One step without a branch is mostly enough, so that the loop is seldom mispredicted.
        index += usize::from(distance > self.pieces[index].end);
        while distance > self.pieces[index].end {
            index += 1;
        }
        (self.pieces[index].powers, self.pieces[index].end - distance)
    }

    /// The standard deviation of the Gaussian that gains as much against its own mean.
    pub fn gaussian_sd(&self) -> f32 {
        self.at(0.0).gain / PEAK as f32
    }

    /// The most that this differs from `other`, where the pieces end and at places between.
    pub fn distance_from(&self, other: impl Fn(f32) -> f32) -> f32 {
        let step = 0.4 / self.buckets_a_spread;
        let (first_above, regular) =
            (usize::from(self.guide[1][0]), (-24_i8..=24).map(|steps| f32::from(steps) * step));
        let end = |(index, piece): (usize, &Piece)| if index < first_above { -piece.end } else { piece.end };
        let places = self.pieces.iter().enumerate().map(end).chain(regular);
        places.map(|z| (self.at(z).gain - other(z)).abs()).fold(0.0, f32::max)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.pieces)
    }
}
