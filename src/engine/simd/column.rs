//! How lanes lie in memory: one column for each quantity, read and written sixteen lanes at a time.

use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};
use std::ops::{Index, IndexMut, Range};

/// The lanes in one vector.
pub const WIDTH: usize = 16;

/// The episodes in flight: enough to keep the processor busy in each pass, few enough for its first cache.
pub const CAPACITY: usize = 128;

/// Sixteen neighbouring lanes.
#[derive(Clone, Copy)]
pub struct Group<S> {
    pub simd: S,
    first: usize,
}

impl<S: Simd> Group<S> {
    /// The group after this one, even if this is the last.
    #[inline(always)]
    pub fn ahead(self) -> Self {
        Self { first: self.first + WIDTH, ..self }
    }

    #[inline(always)]
    pub fn splat<T: Element>(self, value: T) -> T::Vector<S> {
        SimdBase::splat(self.simd, value)
    }
}

/// The groups that cover a range of lanes. The last may reach beyond it, into lanes that nobody reads.
#[derive(Clone, Copy)]
pub struct Groups<S> {
    next: Group<S>,
    end: usize,
}

impl<S: Simd> Groups<S> {
    #[inline(always)]
    pub fn new(simd: S, lanes: Range<usize>) -> Self {
        // Stating the limit spares a bounds check in every loop.
        Self { next: Group { simd, first: lanes.start }, end: lanes.end.min(CAPACITY) }
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.next.simd
    }

    #[inline(always)]
    pub fn first(self) -> Group<S> {
        self.next
    }

    /// The end of their lanes.
    #[inline(always)]
    pub fn lanes(self) -> usize {
        self.end
    }
}

#[allow(clippy::copy_iterator, reason = "every pass runs over the same groups")]
impl<S: Simd> Iterator for Groups<S> {
    type Item = Group<S>;

    #[inline(always)]
    fn next(&mut self) -> Option<Group<S>> {
        let group = self.next;
        self.next = group.ahead();
        (group.first < self.end).then_some(group)
    }
}

/// A number that a lane can hold.
pub trait Element: Copy + Default {
    type Vector<S: Simd>: SimdBase<S, Element = Self>;
}

impl Element for f32 {
    type Vector<S: Simd> = f32x16<S>;
}

impl Element for u32 {
    type Vector<S: Simd> = u32x16<S>;
}

/// One number for each lane, with room for the group [ahead](Group::ahead) of the last.
#[derive(Clone)]
#[repr(align(64))]
pub struct Column<T>([T; CAPACITY + WIDTH]);

impl<T: Element> Default for Column<T> {
    fn default() -> Self {
        Self([T::default(); CAPACITY + WIDTH])
    }
}

impl<T: Element> Column<T> {
    #[inline(always)]
    pub fn get<S: Simd>(&self, at: Group<S>) -> T::Vector<S> {
        SimdBase::from_slice(at.simd, &self.0[at.first..at.first + WIDTH])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, at: Group<S>, vector: T::Vector<S>) {
        vector.store_slice(&mut self.0[at.first..at.first + WIDTH]);
    }

    #[inline(always)]
    pub fn copy_lane(&mut self, from: usize, to: usize) {
        self.0[to] = self.0[from];
    }

    #[inline(always)]
    pub fn first(&self, lanes: usize) -> &[T] {
        &self.0[..lanes]
    }
}

impl<T> Index<usize> for Column<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, lane: usize) -> &T {
        &self.0[lane]
    }
}

impl<T> IndexMut<usize> for Column<T> {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut T {
        &mut self.0[lane]
    }
}

/// Some of the lanes, as a bit each.
#[derive(Clone, Copy, Default)]
pub struct LaneSet([u16; CAPACITY / WIDTH]);

impl LaneSet {
    /// Sets which lanes of a group are in. The group must start at a multiple of the width.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, at: Group<S>, chosen: mask32x16<S>) {
        self.0[at.first / WIDTH] = chosen.to_bitmask() as u16;
    }

    /// Those among the first so many `lanes`, from the last down.
    #[inline(always)]
    pub fn among(self, lanes: usize) -> impl Iterator<Item = usize> {
        let mut bits = self.0.iter().rev().fold(0, |bits, &group| bits << WIDTH | u128::from(group));
        bits &= u128::MAX.unbounded_shr((CAPACITY - lanes) as u32);
        std::iter::from_fn(move || {
            let lane = bits.checked_ilog2()?;
            bits ^= 1 << lane;
            Some(lane as usize)
        })
    }
}
