//! The curves of discrete beliefs, remembered one by one.
//!
//! Curves are a function of the belief, so it cannot show in a result which thread fitted them, or whether there
//! was room to keep them.

use super::{
    probe::Probe,
    shape::{Curves, Shape, Standing, Texture},
};
use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

/// The slots in the first shelf. Each further one has four times as many.
const FIRST_SHELF: usize = 1 << 13;
const SHELVES: usize = 4;
/// The slots of a shelf that a key may lie in.
const TRIES: usize = 4;

#[derive(Clone)]
struct Entry {
    /// What it is found by: its fingerprint, or a step that leads to it.
    key: u64,
    fingerprint: u64,
    curves: Option<Arc<Curves>>,
}

type Shelf = Box<[OnceLock<Entry>]>;

/// A map that only grows, and so is read without a lock. Common beliefs come first, and share the small shelves.
pub struct Memory {
    shelves: [OnceLock<Option<Shelf>>; SHELVES],
    /// In bytes.
    room: AtomicUsize,
    texture: Texture,
}

impl Memory {
    pub fn new(room: usize, texture: Texture) -> Self {
        Self { shelves: Default::default(), room: AtomicUsize::new(room), texture }
    }

    /// Finds the shape and key of `belief`, whose `standing` has its place. That is faster by the key of the belief
    /// `before` it, if that and its place settle it.
    #[inline(always)]
    pub fn recall<'t>(&'t self, standing: &mut Standing<'t>, belief: &dyn Probe, before: Option<u64>) {
        let step = before.map(|before| standing.place.mixed_into(before));
        match step.and_then(|step| self.find(step)) {
            Some(entry) => entry.fill(standing),
            None => self.recall_by_fingerprint(standing, belief, step),
        }
    }

    fn recall_by_fingerprint<'t>(&'t self, standing: &mut Standing<'t>, belief: &dyn Probe, step: Option<u64>) {
        let fingerprint = belief.fingerprint();
        let entry = match self.find(fingerprint) {
            Some(entry) => entry,
            None => {
                let curves = Curves::fit(belief, self.texture).map(Arc::new);
                let has_room = self.take(curves.as_ref().map_or(0, |curves| curves.bytes() + 64));
                let entry = Entry { key: fingerprint, fingerprint, curves };
                let Some(kept) = has_room.then(|| self.keep(&entry)).flatten() else {
                    (standing.shape, standing.key) = (entry.curves.map_or(Shape::Unknown, Shape::Passing), fingerprint);
                    return;
                };
                kept
            }
        };
        if let Some(key) = step {
            self.keep(&Entry { key, ..entry.clone() });
        }
        entry.fill(standing);
    }

    fn take(&self, bytes: usize) -> bool {
        self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(bytes)).is_ok()
    }

    #[inline]
    fn find(&self, key: u64) -> Option<&Entry> {
        for shelf in &self.shelves {
            for slot in slots(shelf.get()?.as_ref()?, key) {
                let entry = slot.get()?;
                if entry.key == key {
                    return Some(entry);
                }
            }
        }
        None
    }

    fn keep(&self, entry: &Entry) -> Option<&Entry> {
        let shelves = self.shelves.iter().enumerate().map_while(|(level, shelf)| {
            let size = (FIRST_SHELF << (2 * level)) + TRIES;
            let build = || self.take(size * size_of::<OnceLock<Entry>>()).then(|| vec![OnceLock::new(); size].into());
            shelf.get_or_init(build).as_ref()
        });
        let mut filled =
            shelves.flat_map(|shelf| slots(shelf, entry.key)).map(|slot| slot.get_or_init(|| entry.clone()));
        filled.find(|kept| kept.key == entry.key)
    }
}

#[inline]
fn slots(shelf: &Shelf, key: u64) -> &[OnceLock<Entry>] {
    &shelf[key as usize & (shelf.len() - TRIES - 1)..][..TRIES]
}

impl Entry {
    #[inline(always)]
    fn fill<'t>(&'t self, standing: &mut Standing<'t>) {
        standing.keep(self.curves.as_deref());
        standing.key = self.fingerprint;
    }
}
