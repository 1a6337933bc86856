//! Work on all threads, with results in order.
//!
//! Every use of a parallel iterator compiles a scheduler of its own, and in generic code one for each model. All that
//! goes through here shares one.

use crate::error::Result;
use rayon::prelude::*;
use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicBool, Ordering::Relaxed},
};

/// How many tasks a thread takes at once.
#[derive(Clone, Copy)]
pub(crate) enum Grain {
    /// As many as suits, but at least this many.
    AtLeast(usize),
    /// One, for tasks of very different lengths.
    #[cfg(feature = "laws")]
    Single,
}

fn run(count: usize, grain: Grain, task: &(dyn Fn(usize) + Sync)) {
    let (fewest, most) = match grain {
        Grain::AtLeast(fewest) => (fewest, usize::MAX),
        #[cfg(feature = "laws")]
        Grain::Single => (1, 1),
    };
    (0..count).into_par_iter().with_min_len(fewest).with_max_len(most).for_each(task);
}

/// The result of `work` on each of `items`, in tasks of this `grain`.
pub(crate) fn map_by<I: Send, T: Send>(
    grain: Grain,
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let slots = Vec::from_iter(items.into_iter().map(|item| Mutex::new((Some(item), None))));
    run(slots.len(), grain, &|at| {
        let (item, result) = &mut *slots[at].lock().unwrap_or_else(PoisonError::into_inner);
        *result = item.take().map(&work);
    });
    let mut results = Vec::with_capacity(slots.len());
    for slot in slots {
        results.extend(slot.into_inner().unwrap_or_else(PoisonError::into_inner).1);
    }
    results
}

/// The result of `work` on each of `items`.
pub(crate) fn map<I: Send, T: Send>(items: impl IntoIterator<Item = I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    map_by(Grain::AtLeast(1), items, work)
}

/// As [`map`], but no work starts once some has failed.
pub(crate) fn try_map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let has_failed = AtomicBool::new(false);
    let attempt =
        |item| (!has_failed.load(Relaxed)).then(|| work(item).inspect_err(|_| has_failed.store(true, Relaxed)));
    map(items, attempt).into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;
    use std::sync::atomic::AtomicUsize;

    #[test]
    fn results_are_in_order() {
        assert_eq!(map(0..1000, |at| 2 * at), Vec::from_iter((0..2000).step_by(2)));
    }

    #[test]
    fn a_failure_ends_the_work() {
        let started = AtomicUsize::new(0);
        let fail = |_| Err::<(), _>(Error::Model(started.fetch_add(1, Relaxed).to_string()));
        assert!(try_map(0..100_000, fail).is_err());
        assert!(started.into_inner() <= rayon::current_num_threads());
    }
}
