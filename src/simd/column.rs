//! How lanes lie in memory: one column for each quantity, read and written sixteen lanes at a time.

use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};
use std::ops::{Index, IndexMut, Range};

/// The lanes in one vector.
pub const WIDTH: usize = 16;

/// The episodes in flight: enough to keep the processor busy in each pass, few enough for its first cache.
pub const CAPACITY: usize = 256;

/// Sixteen neighbouring lanes.
#[derive(Clone, Copy)]
pub struct Group<S> {
    pub simd: S,
    first: usize,
}

impl<S: Simd> Group<S> {
    #[inline(always)]
    pub fn splat<T: Element>(self, value: T) -> T::Vector<S> {
        SimdBase::splat(self.simd, value)
    }

    #[inline(always)]
    fn lanes(self) -> u32x16<S> {
        u32x16::load_array(self.simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]) + self.first as u32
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
}

#[allow(clippy::copy_iterator, reason = "every pass runs over the same groups")]
impl<S: Simd> Iterator for Groups<S> {
    type Item = Group<S>;

    #[inline(always)]
    fn next(&mut self) -> Option<Group<S>> {
        let group = self.next;
        self.next.first += WIDTH;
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

/// One number for each lane, with room for a group that starts at the last.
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

/// Some of the lanes, in rising order.
#[derive(Default)]
pub struct LaneList {
    lanes: Column<u32>,
    len: usize,
}

impl LaneList {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends the `chosen` lanes of a group of `groups`, without a branch.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, groups: Groups<S>, at: Group<S>, chosen: mask32x16<S>) {
        let chosen = chosen & at.lanes().simd_lt(groups.end as u32);
        self.lanes.set(Group { first: self.len, ..at }, at.lanes().compress(chosen));
        self.len += chosen.to_bitmask().count_ones() as usize;
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[u32] {
        self.lanes.first(self.len)
    }
}
